/* A table from address ranges to numbers. */
#include "symbols/ranges.h"

/* Ranges seldom nest, so an enclosing one is looked for only this far back. */
enum { NESTED_RANGES = 8 };

GArray *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct range));
}

void ranges_add(GArray *ranges, uint64_t low, uint64_t high, uint64_t value)
{
    struct range range = {low, high, value};
    if (low != 0 && low < high)
        g_array_append_val(ranges, range);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

void ranges_sort(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
}

const struct range *ranges_find(const GArray *ranges, uint64_t address)
{
    size_t begin = 0, end = ranges->len;
    while (begin < end) {
        size_t middle = begin + (end - begin) / 2;
        if (g_array_index(ranges, struct range, middle).low <= address)
            begin = middle + 1;
        else
            end = middle;
    }
    for (size_t back = 1; back <= end && back <= NESTED_RANGES; back++) {
        const struct range *range = &g_array_index(ranges, struct range, end - back);
        if (address < range->high)
            return range;
    }
    return NULL;
}
