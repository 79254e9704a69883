/* A set of addresses, as sorted ranges that do not touch: a GArray of struct wire_span. */
#ifndef COLLECTOR_SPANS_H
#define COLLECTOR_SPANS_H

#include <glib.h>
#include <stdbool.h>
#include <wire/scan.h>

GArray *spans_new(void);
void spans_add(GArray *spans, struct wire_span span);
void spans_remove(GArray *spans, struct wire_span span);

/* Cuts the first part that is not in the set off `rest`. False if there is none. */
bool spans_next_gap(const GArray *spans, struct wire_span *rest, struct wire_span *gap);

/* Of an array whose elements begin with such ranges, the first that ends after `address`. */
unsigned spans_first_after(const GArray *sorted, uint64_t address);

static inline bool span_contains(struct wire_span span, uint64_t address)
{
    return span.start <= address && address < span.end;
}

static inline struct wire_span span_overlap(struct wire_span a, struct wire_span b)
{
    return (struct wire_span){MAX(a.start, b.start), MIN(a.end, b.end)};
}

/* No address uses the top 16 bits, so programs keep tags and counters there. */
static inline uint64_t without_tag(uint64_t word)
{
    return word & ((UINT64_C(1) << 48) - 1);
}

#endif
