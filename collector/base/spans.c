/* Adding ranges to a set, removing them, and finding what lies between. */
#include "base/spans.h"

#define SPAN(spans, index) g_array_index(spans, struct wire_span, index)

GArray *spans_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct wire_span));
}

unsigned spans_first_after(const GArray *sorted, uint64_t address)
{
    size_t size = g_array_get_element_size((GArray *)sorted);
    unsigned low = 0, high = sorted->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (((const struct wire_span *)(const void *)(sorted->data + middle * size))->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/* Takes out the ranges that overlap or touch `span`, and widens it by them. Gives their place. */
static unsigned take_out(GArray *spans, struct wire_span *span)
{
    unsigned first = spans_first_after(spans, span->start - (span->start > 0)), last = first;
    for (; last < spans->len && SPAN(spans, last).start <= span->end; last++)
        *span = (struct wire_span){MIN(span->start, SPAN(spans, last).start),
                                   MAX(span->end, SPAN(spans, last).end)};
    if (last > first)
        g_array_remove_range(spans, first, last - first);
    return first;
}

void spans_add(GArray *spans, struct wire_span span)
{
    if (span.start >= span.end)
        return;
    unsigned place = take_out(spans, &span);
    g_array_insert_val(spans, place, span);
}

void spans_remove(GArray *spans, struct wire_span span)
{
    if (span.start >= span.end)
        return;
    struct wire_span whole = span;
    take_out(spans, &whole);
    spans_add(spans, (struct wire_span){whole.start, span.start});
    spans_add(spans, (struct wire_span){span.end, whole.end});
}

bool spans_next_gap(const GArray *spans, struct wire_span *rest, struct wire_span *gap)
{
    unsigned next = spans_first_after(spans, rest->start);
    if (next < spans->len && SPAN(spans, next).start <= rest->start)
        rest->start = SPAN(spans, next++).end;
    if (rest->start >= rest->end)
        return false;
    *gap = *rest;
    if (next < spans->len)
        gap->end = MIN(gap->end, SPAN(spans, next).start);
    rest->start = gap->end;
    return true;
}
