/* A tree of ranges that never overlap. */
#include "blocks/mappings.h"

#include <unistd.h>

struct mapping {
    uint64_t start, bytes;
    struct birth birth;
    bool is_part; /* it was laid over another, or is left of one that was, or that got a hole */
};

struct mappings {
    struct sites *sites;
    GTree *by_start;
};

static int by_start(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct mapping *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

struct mappings *mappings_new(struct sites *sites)
{
    struct mappings *mappings = g_new(struct mappings, 1);
    *mappings = (struct mappings){sites, g_tree_new_full(by_start, NULL, g_free, NULL)};
    return mappings;
}

void mappings_free(struct mappings *mappings)
{
    g_tree_destroy(mappings->by_start);
    g_free(mappings);
}

static void insert(struct mappings *mappings, struct mapping mapping)
{
    g_tree_insert(mappings->by_start, g_memdup2(&mapping, sizeof mapping), NULL);
}

static bool is_range(uint64_t start, uint64_t bytes)
{
    return start && bytes && start < (uint64_t)1 << 62 && bytes < (uint64_t)1 << 62;
}

static uint64_t page_end(uint64_t start, uint64_t bytes)
{
    uint64_t page = (uint64_t)getpagesize();
    return (start + bytes + page - 1) / page * page;
}

static struct mapping *last_overlapping(const struct mappings *mappings, uint64_t start,
                                        uint64_t end)
{
    GTreeNode *after = g_tree_lower_bound(mappings->by_start, &(struct mapping){.start = end});
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(mappings->by_start);
    struct mapping *mapping = node ? g_tree_node_key(node) : NULL;
    return mapping && mapping->start + mapping->bytes > start ? mapping : NULL;
}

static struct holder_memory memory_of(const struct mappings *mappings, struct mapping mapping)
{
    return (struct holder_memory){mapping.start, mapping.bytes,
                                  mappings->sites->cohorts[mapping.birth.cohort].site->key.stack,
                                  0};
}

/* Takes the part within start and end out of the tree. It still counts, as a block of its own. */
static struct mapping cut(struct mappings *mappings, struct mapping *from, uint64_t start,
                          uint64_t end)
{
    struct mapping whole = *from;
    uint64_t whole_end = whole.start + whole.bytes;
    g_tree_remove(mappings->by_start, from);
    whole.is_part |= whole.start < start && end < whole_end;
    if (whole.start < start)
        insert(mappings,
               (struct mapping){whole.start, start - whole.start, whole.birth, whole.is_part});
    if (end < whole_end)
        insert(mappings, (struct mapping){end, whole_end - end, whole.birth, whole.is_part});
    int64_t new_parts = (whole.start < start) + (end < whole_end);
    sites_free(mappings->sites, SPACE_MAPPING, whole.birth, (struct block_count){-new_parts, 0}, 0);
    start = MAX(start, whole.start);
    return (struct mapping){start, MIN(end, whole_end) - start, whole.birth, whole.is_part};
}

void mappings_unmap(struct mappings *mappings, uint64_t start, uint64_t bytes, stack_id stack)
{
    if (!is_range(start, bytes))
        return;
    uint64_t end = page_end(start, bytes);
    for (struct mapping *mapping; (mapping = last_overlapping(mappings, start, end));) {
        struct mapping part = cut(mappings, mapping, start, end);
        struct holder_memory memory = memory_of(mappings, part);
        sites_free(mappings->sites, SPACE_MAPPING, part.birth,
                   (struct block_count){1, (int64_t)part.bytes}, stack);
        mappings->sites->watcher.freed(mappings->sites->watcher.context, &memory, stack);
    }
}

void mappings_map(struct mappings *mappings, uint64_t start, uint64_t bytes, struct site *site)
{
    if (!is_range(start, bytes))
        return;
    struct mapping *first = last_overlapping(mappings, start, start + 1);
    struct mapping *last = last_overlapping(mappings, start, page_end(start, bytes));
    if (first)
        first->is_part = true;
    if (last)
        last->is_part = true;
    bool is_part = last != NULL;
    mappings_unmap(mappings, start, bytes, site->key.stack);
    struct birth birth = sites_allocate(mappings->sites, SPACE_MAPPING, site,
                                        (struct block_count){1, (int64_t)bytes});
    insert(mappings, (struct mapping){start, bytes, birth, is_part});
}

struct moving_block mappings_begin_remap(struct mappings *mappings, uint64_t start, uint64_t bytes,
                                         stack_id stack)
{
    struct moving_block old = {.stack = stack};
    struct mapping *first =
        is_range(start, bytes) ? last_overlapping(mappings, start, start + 1) : NULL;
    if (!first)
        return old;
    struct mapping part = cut(mappings, first, start, page_end(start, bytes));
    /* The kernel joins neighbours into one, and those may move together. */
    mappings_unmap(mappings, start, bytes, stack);
    old.birth = part.birth;
    old.memory = memory_of(mappings, part);
    old.contents = mappings->sites->watcher.lifted(mappings->sites->watcher.context, &old.memory);
    return old;
}

void mappings_end_remap(struct mappings *mappings, const struct moving_block *old, uint64_t start,
                        uint64_t bytes, struct site *site)
{
    if (!old->memory.start) {
        mappings_unmap(mappings, start, bytes, old->stack); /* a file's mapping moved there */
        return;
    }
    if (is_range(start, bytes)) {
        sites_free(mappings->sites, SPACE_MAPPING, old->birth,
                   (struct block_count){1, (int64_t)old->memory.bytes}, old->stack);
        mappings_map(mappings, start, bytes, site);
    } else {
        start = old->memory.start;
        bytes = old->memory.bytes;
        mappings_unmap(mappings, start, bytes, old->stack);
        insert(mappings, (struct mapping){start, bytes, old->birth, true});
    }
    const struct block_watcher *watcher = &mappings->sites->watcher;
    if (old->contents)
        watcher->placed(watcher->context, old->contents, start, bytes, old->stack);
}

void mappings_each(const struct mappings *mappings, block_visitor *visit, void *context)
{
    for (GTreeNode *node = g_tree_node_first(mappings->by_start); node;
         node = g_tree_node_next(node)) {
        struct holder_memory memory = memory_of(mappings, *(struct mapping *)g_tree_node_key(node));
        visit(&memory, context);
    }
}

void mappings_each_whole(const struct mappings *mappings, extent_visitor *visit, void *context)
{
    for (GTreeNode *node = g_tree_node_first(mappings->by_start); node;
         node = g_tree_node_next(node)) {
        const struct mapping *mapping = g_tree_node_key(node);
        if (!mapping->is_part)
            visit((struct wire_span){mapping->start, mapping->start + mapping->bytes},
                  mappings->sites->cohorts[mapping->birth.cohort].site, context);
    }
}
