/* Names knots and ties, and finds their lines. */
#include "analyses/lineage/labels.h"

#include "analyses/holdings/holders.h"
#include "core/site.h"

char *knot_name(const struct sketch *sketch, const struct knot *knot)
{
    if (knot->kind == KNOT_OTHERS)
        return g_strdup(knot->count ? "other objects" : "others");
    if (knot->kind == KNOT_HOLDERS)
        return words_for_holder(sketch->holdings, knot->hold);
    return g_strdup(object_source(sketch->holdings, knot_example(knot))->type ?: "object");
}

char *knot_key(const struct sketch *sketch, const struct knot *knot)
{
    const char *key =
        knot->kind == KNOT_OBJECTS ? holdings_key(sketch->holdings, knot_example(knot)) : NULL;
    return key ? g_strdup_printf("%s\"%s\"", knot->count > 1 ? "such as " : "", key) : NULL;
}

const struct viz_frame *knot_made_at(const struct sketch *sketch, const struct knot *knot)
{
    const struct holdings *holdings = sketch->holdings;
    if (knot->kind == KNOT_OBJECTS)
        return source_line(holdings, object_source(holdings, knot_example(knot)));
    uint32_t stack = knot->hold ? holder_origin_stack(holdings, knot->hold) : 0;
    return site_of(context_stack(holdings->context, stack));
}

const struct viz_frame *knot_ended_at(const struct sketch *sketch, const struct knot *knot)
{
    const struct holdings *holdings = sketch->holdings;
    uint32_t stack = !knot->is_dead ? 0
                     : knot->hold   ? holder_end_stack(holdings, knot->hold)
                                    : object_at(holdings, knot_example(knot))->ended_stack;
    return site_of(context_stack(holdings->context, stack));
}

const char *knot_ending(const struct knot *knot)
{
    return knot->hold ? "freed" : knot->was_forced ? "destroyed by force" : "destroyed";
}

char *tie_words(const struct sketch *sketch, const struct tie *tie)
{
    if (tie_is_parenthood(sketch, tie))
        return g_strdup("parent");
    if (!tie->hold)
        return g_strdup_printf("%s more", VIZ_WORDS(viz_count(tie->count)));
    enum confidence confidence = source_at(sketch->holdings, tie->hold->source)->confidence;
    return g_strdup_printf("%s%s%s", VIZ_COUNTED(tie->count, "references"),
                           tie->is_guilty ? " never released" : "",
                           confidence == CONFIDENCE_AMBIGUOUS  ? " (line ambiguous)"
                           : confidence == CONFIDENCE_INFERRED ? " (line inferred)"
                                                               : "");
}
