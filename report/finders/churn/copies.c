/* Sorts assets by the stems of their keys, and sweeps over the stays of each stem. */
#include "finders/churn/copies.h"

#include "core/keys.h"

#include <string.h>

struct spelling {
    const struct asset *asset;
    char *normalized;
    size_t stem;
};

static void clear_spelling(void *spelling)
{
    g_free(((struct spelling *)spelling)->normalized);
}

static void clear_duplicate(void *duplicate)
{
    g_ptr_array_unref(((struct duplicate *)duplicate)->copies);
}

static int by_stem(const struct spelling *a, const struct spelling *b)
{
    return strcmp(a->asset->type, b->asset->type)
               ?: strncmp(a->normalized, b->normalized, MIN(a->stem, b->stem))
               ?: ORDER(a->stem, b->stem);
}

/* Within a stem, those without an extension come first. */
static int by_name(const void *left, const void *right)
{
    const struct spelling *a = left, *b = right;
    return by_stem(a, b) ?: strcmp(a->normalized + a->stem, b->normalized + b->stem);
}

static int by_load(const void *a, const void *b)
{
    const struct stay *first = *(struct stay *const *)a, *second = *(struct stay *const *)b;
    return ORDER(first, second); /* they lie in one array, in the order of their loads */
}

/* A hot reload makes the new copy first, and lets go of the old one as soon as that is ready. */
static bool is_replaced(const struct history *history, const struct stay *old,
                        const struct stay *new)
{
    int64_t tick = history_tick(history, &new->filled);
    bool has_time = history->frames->count || new->unloaded.ns != NEVER;
    return has_time && history_tick(history, &old->unloaded) <= tick &&
           history_tick(history, &new->unloaded) > tick;
}

struct edge {
    int64_t ns;
    int change;
};

static int by_time(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    return ORDER(a->ns, b->ns) ?: ORDER(a->change, b->change);
}

static int64_t end_of_copy(const struct history *history, const GPtrArray *stays, unsigned index)
{
    const struct stay *stay = stays->pdata[index];
    const struct stay *next = index + 1 < stays->len ? stays->pdata[index + 1] : NULL;
    return next && is_replaced(history, stay, next) ? MIN(stay->unloaded.ns, next->filled.ns)
                                                    : stay->unloaded.ns;
}

static struct duplicate most_together(const struct history *history, GPtrArray *stays)
{
    g_ptr_array_sort(stays, by_load);
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    for (unsigned i = 0; i < stays->len; i++) {
        struct edge both[] = {{((struct stay *)stays->pdata[i])->filled.ns, 1},
                              {end_of_copy(history, stays, i), -1}};
        g_array_append_vals(edges, both, both[0].ns < both[1].ns ? 2 : 0);
    }
    g_array_sort(edges, by_time);
    int64_t live = 0, most = 0, when = 0, largest = 0;
    EACH (const struct edge, edge, edges) {
        live += edge->change;
        when = live > most ? edge->ns : when;
        most = MAX(most, live);
    }
    struct duplicate found = {.copies = g_ptr_array_new(), .count = most};
    for (unsigned i = 0; i < stays->len; i++) {
        struct stay *stay = stays->pdata[i];
        if (stay->filled.ns > when || end_of_copy(history, stays, i) <= when)
            continue;
        g_ptr_array_add(found.copies, stay);
        found.wasted_bytes += stay->bytes;
        largest = MAX(largest, stay->bytes);
    }
    found.wasted_bytes -= largest;
    return found;
}

static void add_stays(GPtrArray *stays, const struct spelling *spellings, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (struct stay *stay = spellings[i].asset->first; stay; stay = stay->next)
            if (stay->ready_ns != NEVER)
                g_ptr_array_add(stays, stay);
}

static bool look_among(const struct history *history, GPtrArray *stays, GArray *duplicates)
{
    struct duplicate found = most_together(history, stays);
    if (found.copies->len < 2) {
        clear_duplicate(&found);
        return false;
    }
    /* The totals know of copies whose stays were not kept. */
    const struct asset *asset = duplicate_copy(&found, 1)->asset;
    if (asset->stays < asset->loads && asset->most_copies > found.count) {
        found.wasted_bytes += (asset->most_copies - found.count) * asset->bytes;
        found.count = asset->most_copies;
    }
    g_array_append_val(duplicates, found);
    return true;
}

/* A key without an extension joins the first extension that it was in memory with. */
static void look_at_stem(const struct history *history, const struct spelling *group, size_t count,
                         GArray *duplicates)
{
    enum { MOST_EXTENSIONS = 16 };
    g_autoptr(GPtrArray) stays = g_ptr_array_new();
    size_t bare = 0, tried = 0;
    while (bare < count && !group[bare].normalized[group[bare].stem])
        bare++;
    bool is_bare_free = true;
    for (size_t first = bare, end = bare; first < count; first = end) {
        while (end < count && by_name(&group[first], &group[end]) == 0)
            end++;
        g_ptr_array_set_size(stays, 0);
        add_stays(stays, group, is_bare_free && tried++ < MOST_EXTENSIONS ? bare : 0);
        add_stays(stays, group + first, end - first);
        if (!look_among(history, stays, duplicates))
            continue;
        const GPtrArray *copies =
            g_array_index(duplicates, struct duplicate, duplicates->len - 1).copies;
        for (unsigned i = 0; i < copies->len; i++)
            for (size_t k = 0; k < bare; k++)
                is_bare_free &= ((struct stay *)copies->pdata[i])->asset != group[k].asset;
    }
    g_ptr_array_set_size(stays, 0);
    add_stays(stays, group, is_bare_free ? bare : 0);
    look_among(history, stays, duplicates);
}

GArray *copies_find(const struct history *history)
{
    g_autoptr(GArray) spellings = g_array_new(FALSE, FALSE, sizeof(struct spelling));
    g_array_set_clear_func(spellings, clear_spelling);
    EACH (const struct asset, asset, history->assets) {
        if (!*asset->key || asset_has_instances(history, asset))
            continue;
        struct spelling spelling = {asset, .normalized = key_normalize(asset->key)};
        spelling.stem = key_stem_length(spelling.normalized);
        g_array_append_val(spellings, spelling);
    }
    g_array_sort(spellings, by_name);
    GArray *duplicates = g_array_new(FALSE, FALSE, sizeof(struct duplicate));
    g_array_set_clear_func(duplicates, clear_duplicate);
    for (unsigned first = 0, end = 0; first < spellings->len; first = end) {
        const struct spelling *group = &g_array_index(spellings, struct spelling, first);
        while (end < spellings->len && by_stem(group, group + (end - first)) == 0)
            end++;
        if (end - first > 1 || group->asset->most_copies > 1)
            look_at_stem(history, group, end - first, duplicates);
    }
    return duplicates;
}
