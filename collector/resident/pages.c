/* Reads /proc/PID/pagemap. Unlike smaps, that can be sampled, and holds no lock for long. */
#include "resident/pages.h"

#include "base/map.h"

#include <unistd.h>

enum {
    MOST_PAGES = 1 << 16, /* that are all looked at */
    MOST_WINDOWS = 512,
    SAMPLE_PAGES = 32,
    MOST_ALIKE_WINDOWS = 64,
};

void pages_read(int page_map, uint64_t start, size_t count, enum page_state *states)
{
    enum { PRESENT = 63, FILE_OR_SHARED = 61, EXCLUSIVE = 56 };
    uint64_t entries[PAGES_IN_A_READ];
    ssize_t bytes = pread(page_map, entries, count * sizeof *entries,
                          (off_t)(start / (uint64_t)getpagesize() * sizeof *entries));
    for (size_t i = 0; i < count; i++) {
        uint64_t entry = (ssize_t)(i * sizeof *entries) < bytes ? entries[i] : 0;
        states[i] = !(entry >> PRESENT)           ? PAGE_ABSENT
                    : entry >> FILE_OR_SHARED & 1 ? PAGE_OF_FILE
                    : entry >> EXCLUSIVE & 1      ? PAGE_OWN
                                                  : PAGE_BORROWED;
    }
}

struct tally {
    double pages[PAGE_OF_FILE + 1];
    double windows, shares, squared_shares; /* a share is how much of a window is in memory */
};

static void tally_window(int page_map, uint64_t start, size_t count, struct tally *tally)
{
    enum page_state states[PAGES_IN_A_READ];
    pages_read(page_map, start, count, states);
    double share = 0;
    for (size_t i = 0; i < count; i++) {
        tally->pages[states[i]]++;
        share += states[i] == PAGE_ABSENT ? 0 : 1 / (double)count;
    }
    tally->windows++;
    tally->shares += share;
    tally->squared_shares += share * share;
}

static uint64_t pages_in(const GArray *spans, unsigned index)
{
    struct wire_span span = g_array_index(spans, struct wire_span, index);
    return (span.end - span.start) / (uint64_t)getpagesize();
}

static uint64_t count_windows(const GArray *spans, uint64_t window)
{
    uint64_t windows = 0;
    for (unsigned i = 0; i < spans->len; i++)
        windows += (pages_in(spans, i) + window - 1) / window;
    return windows;
}

/* One window of each `stride`, at a place that is scattered so as not to meet a pattern. */
static struct tally tally_windows(int page_map, const GArray *spans, uint64_t window,
                                  uint64_t stride)
{
    struct tally tally = {0};
    uint64_t turn = 0, next = stride / 2, first = 0;
    for (unsigned i = 0; i < spans->len; i++) {
        uint64_t pages = pages_in(spans, i), end = first + (pages + window - 1) / window;
        for (; next < end; turn++, next = turn * stride + (hash_word(turn) >> 24) % stride) {
            uint64_t skipped = (next - first) * window;
            tally_window(page_map,
                         g_array_index(spans, struct wire_span, i).start +
                             skipped * (uint64_t)getpagesize(),
                         MIN(window, pages - skipped), &tally);
        }
        first = end;
    }
    return tally;
}

struct page_count pages_count(int page_map, const GArray *spans, bool alike)
{
    uint64_t pages = count_windows(spans, 1);
    uint64_t window = alike || pages <= MOST_PAGES ? PAGES_IN_A_READ : SAMPLE_PAGES;
    uint64_t most = alike && pages > MOST_PAGES ? MOST_ALIKE_WINDOWS : MOST_WINDOWS;
    uint64_t stride = (count_windows(spans, window) + most - 1) / most;
    struct tally tally = tally_windows(page_map, spans, window, stride);
    if (tally.windows == 0)
        return (struct page_count){0};
    const double *seen = tally.pages;
    double bytes = (double)pages * getpagesize();
    double scale =
        bytes / (seen[PAGE_ABSENT] + seen[PAGE_OWN] + seen[PAGE_BORROWED] + seen[PAGE_OF_FILE]);
    double mean = tally.shares / tally.windows;
    /* Even if all windows agree, something as large as the space between two may be missed. */
    double spread = tally.squared_shares / tally.windows - mean * mean + !alike / tally.windows;
    return (struct page_count){seen[PAGE_OWN] * scale, seen[PAGE_BORROWED] * scale,
                               seen[PAGE_OF_FILE] * scale,
                               stride > 1 ? bytes * bytes * MAX(spread, 0) / tally.windows : 0};
}
