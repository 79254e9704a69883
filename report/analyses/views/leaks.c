/* Looks up the findings of kept memory by stack and by type. */
#include "analyses/views/leaks.h"

#include "core/site.h"

static void note(GHashTable *table, const void *key, struct leak news)
{
    struct leak *leak = g_hash_table_lookup(table, key);
    if (!leak) {
        g_hash_table_insert(table, (void *)key, g_memdup2(&news, sizeof news));
        return;
    }
    leak->is_error |= news.is_error;
    leak->steps |= news.steps;
}

static void add_finding(struct leaks *leaks, const struct finding *finding,
                        const struct finding *shown)
{
    if (finding->severity == VIZ_SEVERITY_NOTE)
        return;
    struct leak leak = {shown->site, shown->severity == VIZ_SEVERITY_ERROR,
                        finding->kind == KIND_STAIR_STEP};
    if (finding->stack->count)
        note(leaks->by_stack, finding->stack, leak);
    if (finding->type && !finding->parts->len)
        note(leaks->by_type, finding->type, leak);
    for (unsigned i = 0; i < finding->parts->len; i++)
        add_finding(leaks, finding->parts->pdata[i], shown);
    for (unsigned i = 0; i < finding->merged->len; i++)
        add_finding(leaks, finding->merged->pdata[i], shown);
    for (unsigned i = 0; i < finding->folded->len; i++)
        add_finding(leaks, finding->folded->pdata[i], shown);
}

struct leaks *leaks_of(const struct findings *findings)
{
    struct leaks *leaks = g_new(struct leaks, 1);
    *leaks = (struct leaks){g_ptr_array_new(), g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (unsigned i = 0; i < findings->all->len; i++) {
        struct finding *finding = findings->all->pdata[i];
        if (!(kind_table[finding->kind].traits & KIND_IS_LEAK) ||
            finding->severity == VIZ_SEVERITY_NOTE)
            continue;
        g_ptr_array_add(leaks->causes, finding);
        add_finding(leaks, finding, finding);
    }
    return leaks;
}

void leaks_free(struct leaks *leaks)
{
    g_ptr_array_unref(leaks->causes);
    g_hash_table_unref(leaks->by_stack);
    g_hash_table_unref(leaks->by_type);
    g_free(leaks);
}

static struct leak look_up(GHashTable *table, const void *key)
{
    const struct leak *leak = g_hash_table_lookup(table, key);
    return leak ? *leak : (struct leak){0};
}

struct leak leaks_at(const struct leaks *leaks, const struct viz_stack *stack)
{
    return look_up(leaks->by_stack, stack);
}

struct leak leaks_in_type(const struct leaks *leaks, const char *type)
{
    return look_up(leaks->by_type, type);
}

const struct viz_frame *leaks_site(const struct leaks *leaks, const struct viz_stack *stack)
{
    return leaks_at(leaks, stack).site ?: site_of_memory(stack);
}
