/*
 * Goes up through the allocator's pages. A hole is the resident free space in a page that has a
 * block, with that of the empty pages just below it. It counts against that block's site.
 */
#include "resident/survivors.h"

#include "blocks/blocks.h"
#include "resident/pages.h"
#include "resident/survivors.sql.h"

#include <unistd.h>

enum {
    MOST_PAGES = 1 << 26,
    SMALL_HOLE_BYTES = 256 << 10,
    SMALL_HOLE_SHARE = 128, /* of all the free space, if that is more */
    LEAST_STORED_SHARE = 1000,
    /* What glibc adds to a block; other allocators round up by about as much. */
    HEADER_BYTES = 8,
    ALIGNMENT = 16,
    SMALLEST_CHUNK = 32,
};

struct page {
    uint32_t used_bytes;
    cohort_id cohort; /* of one of its blocks; 0 if they are inherited */
};

struct census {
    const GArray *spans;
    uint64_t page_bytes;
    uint64_t *first_page; /* of each span */
    struct page *pages;

    uint64_t small_hole_bytes, largest_hole_bytes;
    uint64_t used_bytes, free_bytes, empty_bytes;
    struct map pins;
};

struct pin {
    uint64_t site; /* its address */
    uint64_t holes, bytes, scattered_bytes;
};

static void mark_block(const struct census *census, uint64_t start, uint64_t bytes,
                       cohort_id cohort)
{
    unsigned index = spans_first_after(census->spans, start);
    if (index == census->spans->len)
        return;
    struct wire_span span = g_array_index(census->spans, struct wire_span, index);
    if (start < span.start)
        return;
    bytes = MAX((bytes + HEADER_BYTES + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, SMALLEST_CHUNK);
    uint64_t at = start - span.start, end = at + MIN(bytes, span.end - start);
    for (uint64_t number = at / census->page_bytes, limit; at < end; number++, at = limit) {
        struct page *page = &census->pages[census->first_page[index] + number];
        limit = MIN(end, (number + 1) * census->page_bytes);
        page->used_bytes = (uint32_t)MIN(page->used_bytes + limit - at, census->page_bytes);
        page->cohort = cohort;
    }
}

static void add_hole(struct census *census, const struct site *site, uint64_t bytes)
{
    if (!site || !bytes)
        return;
    struct pin *pin = map_insert(&census->pins, (uintptr_t)site);
    pin->holes += bytes >= census->page_bytes / 4;
    pin->bytes += MIN(bytes, census->largest_hole_bytes);
    pin->scattered_bytes += MIN(bytes, census->small_hole_bytes);
}

static void walk_span(struct census *census, unsigned index, const struct sites *sites,
                      int page_map)
{
    struct wire_span span = g_array_index(census->spans, struct wire_span, index);
    uint64_t count = (span.end - span.start) / census->page_bytes, hole = 0;
    enum page_state states[PAGES_IN_A_READ];
    for (uint64_t i = 0; i < count; i++) {
        if (i % PAGES_IN_A_READ == 0)
            pages_read(page_map, span.start + i * census->page_bytes,
                       MIN(count - i, PAGES_IN_A_READ), states);
        struct page page = census->pages[census->first_page[index] + i];
        if (states[i % PAGES_IN_A_READ] != PAGE_ABSENT) {
            census->used_bytes += page.used_bytes;
            census->free_bytes += census->page_bytes - page.used_bytes;
            census->empty_bytes += page.used_bytes ? 0 : census->page_bytes;
            hole += census->page_bytes - page.used_bytes;
        }
        if (page.used_bytes) {
            add_hole(census, sites->cohorts[page.cohort].site, hole);
            hole = 0;
        }
    }
}

static void store(const struct census *census, const struct resident *resident, bool at_end)
{
    const struct process *process = resident->process;
    struct run *run = process->run;
    uint32_t id = ++run->last.fragmentation;
    int64_t bytes = 0;
    for (enum resident_part part = 0; part < RESIDENT_PARTS; part++)
        bytes += resident->parts[part];
    sql_add_fragmentation(run->record, id, process->id, run->clock.now_ns, at_end, bytes,
                          MAX((int64_t)census->used_bytes, resident->parts[RESIDENT_HEAP]),
                          census->free_bytes, census->empty_bytes);
    MAP_EACH (struct pin, pin, &census->pins) {
        const struct site *site = (const struct site *)(uintptr_t)pin->site;
        if (pin->bytes >= census->free_bytes / LEAST_STORED_SHARE)
            sql_add_pin(run->record, id, site->id, site->live.count, site->live.bytes, pin->holes,
                        pin->bytes, pin->scattered_bytes);
    }
}

void survivors_store(const struct resident *resident, const GArray *spans, int page_map,
                     bool at_end)
{
    const struct process *process = resident->process;
    uint64_t page_bytes = (uint64_t)getpagesize(), count = 0;
    g_autofree uint64_t *first_page = g_new(uint64_t, spans->len);
    for (unsigned i = 0; i < spans->len; i++) {
        struct wire_span span = g_array_index(spans, struct wire_span, i);
        first_page[i] = count;
        count += (span.end - span.start) / page_bytes;
    }
    g_autofree struct page *pages = count <= MOST_PAGES ? g_try_new0(struct page, count) : NULL;
    if (!pages)
        return;
    uint64_t small =
        (uint64_t)MAX(SMALL_HOLE_BYTES, resident->parts[RESIDENT_FREE] / SMALL_HOLE_SHARE);
    /* glibc shrinks a heap only from its top. Other allocators can give back any long run. */
    uint64_t largest = process->scan_notes->allocator_spans->len ? small : UINT64_MAX;
    struct census census = {
        spans, page_bytes, first_page, pages, small, largest, .pins = MAP_OF(struct pin)};
    const struct block_table *table = &process->blocks->heap.table;
    MAP_EACH (struct inherited_block, block, &process->scan_notes->inherited)
        mark_block(&census, block->start, block->bytes, 0);
    MAP_EACH (struct block, block, &table->blocks)
        if (block->state == BLOCK_LIVE)
            mark_block(&census, block->address, block_bytes(table, block), block->cohort);
    for (unsigned i = 0; i < spans->len; i++)
        walk_span(&census, i, &process->blocks->sites, page_map);
    store(&census, resident, at_end);
    map_clear(&census.pins);
}
