/* Adds up like groups, which differ only in the callers of their line. */
#include "analyses/owners/contents.h"

#include "core/arrays.h"
#include "core/site.h"

enum { WIDEST_TYPE = 72 };

static int by_identity(const void *left, const void *right)
{
    const struct content *a = left, *b = right;
    return ORDER(a->is_storage, b->is_storage) ?: g_strcmp0(a->type, b->type)
           ?: ORDER((uintptr_t)a->site, (uintptr_t)b->site);
}

/* A variable, or a lambda inside a std::function, has no blocks to count. */
static int rank_of(const struct content *content)
{
    return !content->count ? 2 : content->is_storage;
}

static int most_telling_first(const void *left, const void *right)
{
    const struct content *a = left, *b = right;
    return ORDER(rank_of(a), rank_of(b))                                   ?:
           ORDER(a->is_storage && !a->type, b->is_storage && !b->type)     ?:
           ORDER(b->total_bytes, a->total_bytes)                           ?:
           ORDER(a->site ? a->site->line : 0, b->site ? b->site->line : 0);
}

static void add_to(struct content *sum, const struct content *more)
{
    sum->count += more->count;
    sum->bytes += more->bytes;
    sum->total_bytes += more->total_bytes;
}

GArray *contents_of(const GPtrArray *groups)
{
    GArray *contents = g_array_new(FALSE, FALSE, sizeof(struct content));
    EACH_POINTER (const struct heap_group, group, groups) {
        struct content content = {group->type,       site_of_memory(group->stack),
                                  group->is_storage, group->count,
                                  group->bytes,      group->total_bytes};
        g_array_append_val(contents, content);
    }
    g_array_sort(contents, by_identity);
    struct content *sums = (struct content *)(void *)contents->data;
    unsigned count = 0;
    EACH (const struct content, content, contents) {
        if (count && by_identity(&sums[count - 1], content) == 0)
            add_to(&sums[count - 1], content);
        else
            sums[count++] = *content;
    }
    g_array_sort(g_array_set_size(contents, count), most_telling_first);
    return contents;
}

struct content contents_main(const GPtrArray *groups)
{
    g_autoptr(GArray) contents = contents_of(groups);
    struct content sum = {0};
    EACH (const struct content, content, contents) {
        if (content == &g_array_index(contents, struct content, 0))
            sum = *content;
        else if (content->type == sum.type && content->is_storage == sum.is_storage)
            add_to(&sum, content);
    }
    return sum;
}

char *content_words(const struct content *content)
{
    g_autofree char *type = content->type ? viz_fit(content->type, WIDEST_TYPE) : NULL;
    if (!content->count)
        return g_strdup(type ?: "");
    if (type && !content->is_storage)
        return g_strdup_printf("%s × %s", VIZ_WORDS(viz_count(content->count)), type);
    return g_strconcat(VIZ_COUNTED(content->count, "blocks"), type ? " of " : NULL, type, NULL);
}
