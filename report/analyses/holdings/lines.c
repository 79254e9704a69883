/* Shows the site chooser how many of each stack's takes or objects are guilty. */
#include "analyses/holdings/lines.h"

#include "core/site.h"

enum { MOST_COMPARISONS = 2000000 };

static bool is_like_source(const struct source *a, const struct source *b)
{
    return a->type == b->type && a->kind == b->kind;
}

/* The sources of one type, and those of other types that go through the same helpers. */
static GArray *relatives_of(const struct holdings *holdings, const struct source *model,
                            const struct viz_frame *const *first_lines)
{
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < holdings->sources->len; i++)
        if (is_like_source(source_at(holdings, i), model))
            g_hash_table_add(lines, (void *)first_lines[i]);
    GArray *relatives = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < holdings->sources->len; i++)
        if (source_at(holdings, i)->kind == model->kind &&
            g_hash_table_contains(lines, first_lines[i]))
            g_array_append_val(relatives, i);
    return relatives;
}

static void choose_lines_of_type(const struct holdings *holdings, const struct source *model,
                                 const struct viz_frame *const *first_lines, const int64_t *harm,
                                 bool *is_chosen)
{
    struct context *context = holdings->context;
    g_autoptr(GArray) relatives = relatives_of(holdings, model, first_lines);
    struct site_chooser *chooser = site_chooser_for_references(context);
    for (unsigned i = 0; i < relatives->len; i++) {
        uint32_t index = g_array_index(relatives, uint32_t, i);
        const struct source *source = source_at(holdings, index);
        site_chooser_count(chooser, context_stack(context, source->stack), harm[index],
                           source->total);
    }
    for (unsigned i = 0; i < relatives->len; i++) {
        uint32_t index = g_array_index(relatives, uint32_t, i);
        struct source *source = source_at(holdings, index);
        if (harm[index] && is_like_source(source, model)) {
            source->line = site_chooser_pick(chooser, context_stack(context, source->stack));
            is_chosen[index] = true;
        }
    }
    site_chooser_free(chooser);
}

int64_t *lines_choose(const struct holdings *holdings, const GArray *roots)
{
    uint32_t count = holdings->sources->len;
    int64_t *harm = g_new0(int64_t, count);
    EACH (const struct root, root, roots)
        harm[root->source] += root_amount(holdings, root);
    g_autofree const struct viz_frame **first_lines = g_new(const struct viz_frame *, count);
    for (uint32_t i = 0; i < count; i++)
        first_lines[i] = source_line(holdings, source_at(holdings, i));
    g_autofree bool *is_chosen = g_new0(bool, count);
    for (uint32_t i = 0; i < count; i++)
        if (harm[i] && !is_chosen[i] && source_at(holdings, i)->kind != SOURCE_INFERRED)
            choose_lines_of_type(holdings, source_at(holdings, i), first_lines, harm, is_chosen);
    return harm;
}

static bool is_from_line(const struct holdings *holdings, const struct source *source,
                         const struct cause *cause)
{
    if (source->process != cause->process ||
        source->kind != source_at(holdings, cause->example.source)->kind)
        return false;
    const struct viz_stack *stack = context_stack(holdings->context, source->stack);
    const struct viz_stack *own =
        context_stack(holdings->context, source_at(holdings, cause->example.source)->stack);
    for (size_t i = 0; i < MIN(stack->count, own->count) && stack->frames[i] == own->frames[i]; i++)
        if (stack->frames[i] == cause->line)
            return true;
    return source->line == cause->line;
}

/* A line that also gives back what other lines took is a helper, not this line's release. */
static void measure_line(const struct holdings *holdings, struct cause *cause, bool is_affordable)
{
    struct context *context = holdings->context;
    const struct source *usual = source_at(holdings, cause->example.source);
    struct site_chooser *chooser = site_chooser_for_references(context);
    for (uint32_t i = 0; is_affordable && i < holdings->sources->len; i++) {
        const struct source *source = source_at(holdings, i);
        bool is_own = is_from_line(holdings, source, cause);
        if (source->end_stack && source->kind == usual->kind)
            site_chooser_add(chooser, context_stack(context, source->end_stack), is_own);
        if (!is_own)
            continue;
        cause->line_total += source->is_total_partial ? 0 : source->total;
        cause->line_released += source->is_total_partial ? 0 : source->total - source->live;
        if (source->end_stack &&
            (!usual->end_stack || source->total - source->live > usual->total - usual->live))
            usual = source;
    }
    cause->release_line =
        usual->release_line ?: site_chooser_pick(chooser, context_stack(context, usual->end_stack));
    site_chooser_free(chooser);
}

void lines_measure(const struct holdings *holdings, const GPtrArray *causes)
{
    for (unsigned i = 0; i < causes->len; i++)
        measure_line(holdings, causes->pdata[i],
                     (uint64_t)i * holdings->sources->len < MOST_COMPARISONS);
}
