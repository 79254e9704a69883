/* Which pages of another process are in memory. Its page map is read without stopping it. */
#ifndef COLLECTOR_PAGES_H
#define COLLECTOR_PAGES_H

#include "base/spans.h"

enum { PAGES_IN_A_READ = 2048 };

enum page_state {
    PAGE_ABSENT,
    PAGE_OWN,
    PAGE_BORROWED, /* anonymous, and shared since a fork; or the zero page, which costs nothing */
    PAGE_OF_FILE,  /* or of shared memory */
};

/* Gives the states of up to PAGES_IN_A_READ pages. What cannot be read is absent. */
void pages_read(int page_map, uint64_t start, size_t count, enum page_state *states);

struct page_count {
    double own, borrowed, of_file; /* in bytes */
    double variance;               /* of their sum; 0 if every page was looked at */
};

/*
 * Takes a bounded time, by sampling spans that are large or many. Spans that are `alike`, such as
 * stacks, use only a little at one end, so fewer of them are looked at, but whole.
 */
struct page_count pages_count(int page_map, const GArray *spans, bool alike);

#endif
