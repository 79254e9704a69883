/* A tree of pieces that never overlap. A call of mmap counts once, for as long as any is left. */
#include "blocks/mappings.h"

#include <unistd.h>

struct call {
    struct birth birth;
    struct site *site;
    uint64_t bytes; /* at first */
    unsigned pieces;
    bool is_counted;
};

struct piece {
    uint64_t start, bytes;
    struct call *call;
    uint64_t
        whole; /* the same for what is laid over one mapping; 0 if the program chose the place */
    unsigned traits;
};

struct mappings {
    struct sites *sites;
    GTree *by_start;
    GPtrArray *moving; /* the pieces that are between the two halves of a remap */
    uint64_t last_whole;
};

static int by_start(const void *left, const void *right, G_GNUC_UNUSED void *context)
{
    const struct piece *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void piece_free(void *data)
{
    struct piece *piece = data;
    if (--piece->call->pieces == 0)
        g_free(piece->call);
    g_free(piece);
}

static struct piece *piece_new(struct piece like, uint64_t start, uint64_t end)
{
    like.start = start;
    like.bytes = end - start;
    like.call->pieces++;
    return g_memdup2(&like, sizeof like);
}

struct mappings *mappings_new(struct sites *sites)
{
    struct mappings *mappings = g_new(struct mappings, 1);
    *mappings = (struct mappings){sites, g_tree_new_full(by_start, NULL, piece_free, NULL),
                                  g_ptr_array_new(), 0};
    return mappings;
}

void mappings_free(struct mappings *mappings)
{
    g_tree_destroy(mappings->by_start);
    g_ptr_array_set_free_func(mappings->moving, piece_free);
    g_ptr_array_unref(mappings->moving);
    g_free(mappings);
}

static void insert(struct mappings *mappings, struct piece *piece)
{
    g_tree_insert(mappings->by_start, piece, NULL);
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

static struct piece *last_overlapping(const struct mappings *mappings, uint64_t start, uint64_t end)
{
    GTreeNode *after = g_tree_lower_bound(mappings->by_start, &(struct piece){.start = end});
    GTreeNode *node = after ? g_tree_node_previous(after) : g_tree_node_last(mappings->by_start);
    struct piece *piece = node ? g_tree_node_key(node) : NULL;
    return piece && piece->start + piece->bytes > start ? piece : NULL;
}

static struct holder_memory memory_of(const struct piece *piece)
{
    return (struct holder_memory){piece->start, piece->bytes, piece->call->site->key.stack, 0};
}

/* Takes the part within start and end out of the tree. It counts until it is dropped. */
static struct piece *cut(struct mappings *mappings, struct piece *from, uint64_t start,
                         uint64_t end)
{
    uint64_t from_end = from->start + from->bytes;
    g_tree_steal(mappings->by_start, from);
    if (from->start < start)
        insert(mappings, piece_new(*from, from->start, start));
    if (end < from_end)
        insert(mappings, piece_new(*from, end, from_end));
    from->start = MAX(start, from->start);
    from->bytes = MIN(end, from_end) - from->start;
    return from;
}

static void drop(struct mappings *mappings, struct piece *piece, stack_id stack)
{
    const struct call *call = piece->call;
    if (call->is_counted)
        sites_free(mappings->sites, call->site->key.space, call->birth,
                   (struct block_count){call->pieces == 1, (int64_t)piece->bytes}, stack);
    piece_free(piece);
}

void mappings_unmap(struct mappings *mappings, uint64_t start, uint64_t bytes, stack_id stack)
{
    if (!is_range(start, bytes))
        return;
    uint64_t end = page_end(start, bytes);
    for (struct piece *piece; (piece = last_overlapping(mappings, start, end));) {
        struct holder_memory memory = memory_of(cut(mappings, piece, start, end));
        drop(mappings, piece, stack);
        mappings->sites->watcher.freed(mappings->sites->watcher.context, &memory, stack);
    }
}

/* Fresh pages within anonymous memory that is in use only fill it with zeros. */
static bool clears(const struct piece *under, const struct piece *over)
{
    return !((under->traits | over->traits) & (WIRE_MAPS_FILE | WIRE_MAPS_NO_ACCESS));
}

/* As for a stack with a guard, or a ring that is mapped twice: the calls make one thing. */
static bool completes(const struct piece *under, const struct piece *over)
{
    enum { MOST_PARTS = 4 };
    return under->traits & WIRE_MAPS_NO_ACCESS && under->call->is_counted &&
           over->bytes >= under->call->bytes / MOST_PARTS;
}

static void place(struct mappings *mappings, struct piece like, struct site *site, bool is_counted)
{
    mappings_unmap(mappings, like.start, like.bytes, site->key.stack);
    like.call = g_new(struct call, 1);
    *like.call = (struct call){.site = site, .bytes = like.bytes, .is_counted = is_counted};
    if (is_counted)
        like.call->birth = sites_allocate(mappings->sites, site->key.space, site,
                                          (struct block_count){1, (int64_t)like.bytes});
    insert(mappings, piece_new(like, like.start, like.start + like.bytes));
}

void mappings_map(struct mappings *mappings, uint64_t start, uint64_t bytes, unsigned traits,
                  struct site *site)
{
    if (!is_range(start, bytes))
        return;
    struct piece piece = {start, bytes, .traits = traits};
    struct piece *under = last_overlapping(mappings, start, start + 1);
    bool is_fixed = traits & WIRE_MAPS_FIXED;
    bool is_within = is_fixed && under && start + bytes <= page_end(under->start, under->bytes);
    if (is_within && clears(under, &piece))
        return;
    if (is_within && completes(under, &piece)) {
        cut(mappings, under, start, page_end(start, bytes))->traits = traits;
        insert(mappings, under);
        return;
    }
    piece.whole = !is_fixed ? ++mappings->last_whole : under ? under->whole : 0;
    /* This is how a program gives memory back but keeps the addresses, at ever new places. */
    bool gives_back = is_fixed && under && traits & WIRE_MAPS_NO_ACCESS;
    place(mappings, piece, site, !gives_back);
}

struct moving_block mappings_begin_remap(struct mappings *mappings, uint64_t start, uint64_t bytes,
                                         stack_id stack)
{
    struct moving_block old = {.stack = stack};
    struct piece *first =
        is_range(start, bytes) ? last_overlapping(mappings, start, start + 1) : NULL;
    if (!first)
        return old;
    old.piece = cut(mappings, first, start, page_end(start, bytes));
    g_ptr_array_add(mappings->moving, old.piece);
    /* The kernel joins neighbours into one, and those may move together. */
    mappings_unmap(mappings, start, bytes, stack);
    old.memory = memory_of(old.piece);
    old.contents = mappings->sites->watcher.lifted(mappings->sites->watcher.context, &old.memory);
    return old;
}

void mappings_end_remap(struct mappings *mappings, const struct moving_block *old, uint64_t start,
                        uint64_t bytes, struct site_key key)
{
    if (!old->piece) {
        mappings_unmap(mappings, start, bytes, old->stack); /* an unknown mapping moved there */
        return;
    }
    g_ptr_array_remove_fast(mappings->moving, old->piece);
    if (is_range(start, bytes)) {
        const struct piece *under = last_overlapping(mappings, start, start + 1);
        struct piece moved = {start, bytes, .traits = old->piece->traits};
        moved.whole = start == old->piece->start ? old->piece->whole
                      : under                    ? under->whole
                                                 : ++mappings->last_whole;
        key.space = mappings_space(moved.traits);
        drop(mappings, old->piece, old->stack);
        place(mappings, moved, sites_get(mappings->sites, key), true);
    } else {
        start = old->memory.start;
        bytes = old->memory.bytes;
        mappings_unmap(mappings, start, bytes, old->stack);
        insert(mappings, old->piece);
    }
    const struct block_watcher *watcher = &mappings->sites->watcher;
    if (old->contents)
        watcher->placed(watcher->context, old->contents, start, bytes, old->stack);
}

struct wire_span mappings_withdraw(struct mappings *mappings, uint64_t address)
{
    struct piece *piece = last_overlapping(mappings, address, address + 1);
    if (!piece)
        return (struct wire_span){0, 0};
    struct wire_span span = {piece->start, piece->start + piece->bytes};
    drop(mappings, cut(mappings, piece, span.start, span.end), 0);
    return span;
}

void mappings_each(const struct mappings *mappings, block_visitor *visit, void *context)
{
    for (GTreeNode *node = g_tree_node_first(mappings->by_start); node;
         node = g_tree_node_next(node)) {
        const struct piece *piece = g_tree_node_key(node);
        struct holder_memory memory = memory_of(piece);
        if (!(piece->traits & WIRE_MAPS_FILE))
            visit(&memory, context);
    }
}

/* Pieces of one whole that touch. */
struct stretch {
    struct wire_span span;
    const struct piece *largest;
};

static GArray *list_stretches(const struct mappings *mappings)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    struct stretch *last = NULL;
    for (GTreeNode *node = g_tree_node_first(mappings->by_start); node;
         node = g_tree_node_next(node)) {
        const struct piece *piece = g_tree_node_key(node);
        if (!last || last->largest->whole != piece->whole ||
            page_end(last->span.end, 0) != piece->start) {
            g_array_append_vals(stretches, &(struct stretch){{piece->start, 0}, piece}, 1);
            last = &g_array_index(stretches, struct stretch, stretches->len - 1);
        }
        last->span.end = piece->start + piece->bytes;
        if (piece->call->is_counted &&
            (piece->bytes > last->largest->bytes || !last->largest->call->is_counted))
            last->largest = piece;
    }
    return stretches;
}

void mappings_each_whole(const struct mappings *mappings, extent_visitor *visit, void *context)
{
    g_autoptr(GArray) stretches = list_stretches(mappings);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) holed = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < stretches->len; i++) {
        void *whole = GSIZE_TO_POINTER(g_array_index(stretches, struct stretch, i).largest->whole);
        if (!g_hash_table_add(seen, whole))
            g_hash_table_add(holed, whole);
    }
    for (unsigned i = 0; i < stretches->len; i++) {
        const struct stretch *stretch = &g_array_index(stretches, struct stretch, i);
        uint64_t whole = stretch->largest->whole;
        if (whole && !g_hash_table_contains(holed, GSIZE_TO_POINTER(whole)))
            visit(stretch->span, stretch->largest->call->site, context);
    }
}
