/*
 * A container of smart pointers that cannot be moved takes each reference anew when it grows, and
 * releases the old one. The new holder is real, but its line only happened to fill the last slot.
 * The line to blame is one whose own references usually end in such a growth.
 */
#include "analyses/holdings/regrowth.h"

#include "core/site.h"

enum { MOST_COMPARISONS = 1000000 };

static bool is_named_like_growth(const struct viz_frame *frame, bool is_release)
{
    /* libstdc++ also adds the new element under _M_realloc, and copies the rest further in. */
    static const char *const words[] = {"reserve", "grow", "circular", "noexcept", NULL};
    g_auto(GStrv) parts = name_words(frame->function);
    for (char **part = parts; *part; part++)
        if (g_strv_contains(words, *part) || (is_release && g_str_equal(*part, "realloc")))
            return true;
    return false;
}

/* The user's line that made a container grow, if the stack is of that; otherwise NULL. */
static const struct viz_frame *growing_line(struct context *context, uint32_t id, bool is_release)
{
    const struct viz_stack *stack = context_stack(context, id);
    const struct viz_frame *own = first_line(context, id);
    for (size_t i = 0; i < stack->count; i++) {
        if (is_named_like_growth(stack->frames[i], is_release))
            return site_of(&(struct viz_stack){stack->count - i - 1, stack->frames + i + 1});
        if (stack->frames[i] == own)
            break;
    }
    return NULL;
}

/* The growths at which a source's references begin and end. */
struct passage {
    uint32_t source;
    const struct viz_frame *begin, *end;
};

static bool is_same_container(const struct holdings *holdings, const struct passage *copy,
                              const struct passage *origin)
{
    const struct source *a = source_at(holdings, copy->source);
    const struct source *b = source_at(holdings, origin->source);
    return a->type == b->type && a->process == b->process &&
           (origin->end == copy->begin || origin->end == copy->end ||
            first_line(holdings->context, b->stack) == copy->begin);
}

/* The busiest of those that filled the container; the others become suspects. */
static uint32_t find_origin(const struct holdings *holdings, const struct passage *copy,
                            const GArray *origins)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new();
    uint32_t best = NO_INDEX;
    EACH (const struct passage, origin, origins) {
        if (!is_same_container(holdings, copy, origin))
            continue;
        struct source *source = source_at(holdings, origin->source);
        bool is_best = best == NO_INDEX || source->total > source_at(holdings, best)->total;
        void *line = (void *)source_line(holdings, source);
        if (line && (is_best || !g_ptr_array_find(lines, line, NULL))) {
            g_ptr_array_remove(lines, line);
            g_ptr_array_insert(lines, is_best ? 0 : -1, line);
        }
        best = is_best ? origin->source : best;
    }
    if (best == NO_INDEX)
        return NO_INDEX;
    struct source *source = source_at(holdings, best);
    source->confidence = MAX(source->confidence, CONFIDENCE_INFERRED);
    if (lines->len > 1 && !source->suspects) {
        source->confidence = CONFIDENCE_AMBIGUOUS;
        source->suspects = g_steal_pointer(&lines);
    }
    return best;
}

static bool has_holders(const struct source *source)
{
    return source->kind == SOURCE_REFERENCES && !source->kept;
}

static GArray *list_origins(const struct holdings *holdings)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(struct passage));
    for (uint32_t i = 0; i < holdings->sources->len; i++) {
        const struct source *source = source_at(holdings, i);
        struct passage origin = {
            i, .end = has_holders(source) ? growing_line(holdings->context, source->end_stack, true)
                                          : NULL};
        if (origin.end && !growing_line(holdings->context, source->stack, false))
            g_array_append_val(origins, origin);
    }
    return origins;
}

void regrowth_undo(struct holdings *holdings)
{
    struct context *context = holdings->context;
    g_autoptr(GArray) origins = NULL;
    g_autofree uint32_t *blamed = g_new(uint32_t, holdings->sources->len);
    size_t comparisons = 0;
    for (uint32_t i = 0; i < holdings->sources->len; i++) {
        struct source *source = source_at(holdings, i);
        struct passage copy = {.source = i};
        blamed[i] = i;
        if (!source->live || !has_holders(source) || comparisons > MOST_COMPARISONS ||
            !(copy.begin = growing_line(context, source->stack, false)))
            continue;
        copy.end = growing_line(context, source->end_stack, true);
        origins = origins ?: list_origins(holdings);
        comparisons += origins->len;
        uint32_t origin = find_origin(holdings, &copy, origins);
        if (origin == NO_INDEX)
            continue;
        blamed[i] = origin;
        source_at(holdings, origin)->live += source->live;
        source_at(holdings, origin)->end_stack = 0;
    }
    for (uint32_t i = 0; origins && i < holdings->holds->len; i++)
        hold_at(holdings, i)->source = blamed[hold_at(holdings, i)->source];
}
