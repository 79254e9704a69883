/* dead-owner, ref-cycle and unreleased: one finding for each cause. */
#include "analyses/holdings/holders.h"
#include "analyses/holdings/own_types.h"
#include "analyses/lineage/picture.h"
#include "core/next_step.h"
#include "core/site.h"
#include "finders/list.h"
#include "finders/references/evicted_cycles.h"
#include "finders/references/wording.h"

enum { MOST_PINNED_ROWS = 8, MOST_PICTURES = 100 };

static const double MAJORITY = 0.5;

static void show_pinned(const struct holdings *holdings, const struct cause *cause,
                        struct viz_node *details)
{
    static const struct viz_column columns[] = {{"count", "objects"}, {"bytes", "bytes"},
                                                {"type", "type"},     {"key", "such as"},
                                                {"site", "made at"},  {0}};
    struct viz_node *table = viz_table(details, "pins", "pins", columns);
    table->shown = cause->pinned->len > 1 ? VIZ_ALWAYS : cause->bytes ? VIZ_IN_FULL : VIZ_NEVER;
    for (unsigned i = 0; i < MIN(cause->pinned->len, MOST_PINNED_ROWS); i++) {
        const struct pinned *pinned = &g_array_index(cause->pinned, struct pinned, i);
        struct source *source = source_at(holdings, pinned->source);
        bool is_gone = pinned->example == NO_INDEX;
        VIZ_ROW(table, viz_count(pinned->count), viz_bytes(pinned->bytes),
                viz_text((is_gone ? NULL : own_type_of(holdings, pinned->example)) ?: source->type),
                viz_text(is_gone ? pinned->key : holdings_key(holdings, pinned->example)),
                viz_frame(source_line(holdings, source)));
    }
    if (cause->pinned->len > MOST_PINNED_ROWS)
        viz_paragraph(details, VIZ_MUTED, "  and objects from %s",
                      VIZ_COUNTED(cause->pinned->len - MOST_PINNED_ROWS, "more stacks"))
            ->shown = VIZ_IN_FULL;
}

/* Where the holder has died, that is the release site, and the usual one becomes evidence. */
static void show_holder(const struct holdings *holdings, const struct root *example,
                        struct finding *finding)
{
    struct context *context = holdings->context;
    const struct hold *hold = example->hold == NO_INDEX ? NULL : hold_at(holdings, example->hold);
    struct holder holder = hold ? holder_of(holdings, hold) : (struct holder){0};
    uint32_t ended = hold ? holder_end_stack(holdings, hold) : 0;
    uint32_t origin = hold ? holder_origin_stack(holdings, hold) : 0;
    viz_field(finding->details, "holder_kind", NULL, viz_text(holder.kind));
    viz_field(finding->details, "holder_name", NULL, viz_text(holder.name));
    viz_field(finding->details, "usual_release_site", ended ? "usually released at" : NULL,
              viz_frame(finding->release_site));
    if (ended)
        finding->release_site = site_of(context_stack(context, ended));
    finding_add_stack(finding, "holder_origin_stack", ended ? NULL : "holder made",
                      context_stack(context, origin));
    finding_add_stack(finding, "holder_ended_stack", "holder ended", context_stack(context, ended));
    finding_add_stack(finding, "copied_from_stack", "copied from the handle taken at",
                      context_stack(context, hold ? hold->copied_from : 0));
}

static void explain_stack(const struct holdings *holdings, struct finding *finding, uint32_t stack)
{
    if (stack)
        g_ptr_array_add(finding->explained_stacks, (void *)context_stack(holdings->context, stack));
}

/* The blocks and the growth of what it pins are the same cause. */
static void explain(const struct holdings *holdings, const struct cause *cause,
                    struct finding *finding)
{
    for (unsigned i = 0; i < cause->pinned->len; i++) {
        const struct pinned *pinned = &g_array_index(cause->pinned, struct pinned, i);
        const struct source *source = source_at(holdings, pinned->source);
        finding->pinned_alike += source->type == finding->type ? pinned->count : 0;
        explain_stack(holdings, finding, source->stack);
        explain_stack(holdings, finding, source->block_stack);
    }
    GHashTableIter iterator;
    void *key;
    for (g_hash_table_iter_init(&iterator, cause->sources);
         g_hash_table_iter_next(&iterator, &key, NULL);)
        explain_stack(holdings, finding, source_at(holdings, GPOINTER_TO_UINT(key))->stack);
    for (g_hash_table_iter_init(&iterator, cause->places);
         g_hash_table_iter_next(&iterator, &key, NULL);) {
        const struct place *place = holdings_place(holdings, GPOINTER_TO_UINT(key));
        if (place && !place->freed_stack)
            explain_stack(holdings, finding, place->allocated_stack);
    }
}

static void add_finding(struct holdings *holdings, struct findings *findings, struct cause *cause,
                        bool with_picture)
{
    struct context *context = holdings->context;
    struct source *source = source_at(holdings, cause->example.source);
    struct finding *finding =
        findings_add(findings, cause->kind, cause->process, context_stack(context, source->stack));
    cause->finding = finding;
    /* What a library keeps for itself is not the user's to fix. */
    bool is_foreign = cause->line && cause->line->foreign;
    finding->severity = is_foreign ? VIZ_SEVERITY_NOTE : cause->severity;
    finding->confidence = cause->confidence;
    finding->site = cause->line;
    finding->release_site = cause->release_line;
    finding->type = source->type ?: object_source(holdings, cause->example.object)->type;
    finding->own_type = own_type_of(holdings, cause->example.object);
    finding->key = cause->objects->len == 1 ? holdings_key(holdings, cause->example.object) : NULL;
    finding->tag = source->tag ?: object_source(holdings, cause->example.object)->tag;
    finding->count = cause->count;
    finding->unit = cause->counts_objects ? "objects" : "references";
    finding->bytes = cause->bytes;
    finding->message = cause_message(holdings, cause);
    finding->advice = cause_advice(holdings, cause);
    if (cause->confidence == CONFIDENCE_AMBIGUOUS && source->suspects)
        g_ptr_array_extend(finding->suspects, source->suspects, NULL, NULL);
    show_holder(holdings, &cause->example, finding);
    viz_field(finding->details, "estimated_count", "estimate without sampling",
              context->object_sample < 1 ? viz_count(context_scale_objects(context, cause->count))
                                         : viz_null());
    show_pinned(holdings, cause, finding->details);
    explain(holdings, cause, finding);
    if (with_picture)
        picture_of_cause(holdings, cause, finding->details);
}

static void suggest_no_teardown(const struct holdings *holdings, struct findings *findings)
{
    enum { FEWEST_OBJECTS = 2 };
    int64_t made = 0, left = 0;
    for (uint32_t i = 0; i < holdings->sources->len; i++) {
        const struct source *source = source_at(holdings, i);
        made += source->kind == SOURCE_OBJECTS && !source->kept ? source->total : 0;
    }
    for (uint32_t i = 0; i < holdings->objects->len; i++) {
        const struct tracked *object = object_at(holdings, i);
        left += object->is_alive && !object->kept && object->origin == ORIGIN_CREATED;
    }
    if (left >= FEWEST_OBJECTS && (double)left > MAJORITY * (double)made)
        findings_note(findings,
                      "%s of %s were still alive at exit. If the program skips its teardown on "
                      "purpose: %s",
                      VIZ_WORDS(viz_count(left)), VIZ_COUNTED(made, "objects"),
                      next_step_reading(holdings->context, "report", "--no-teardown")
                          ?: "say so with --no-teardown");
}

void find_reference_leaks(struct context *context, struct findings *findings)
{
    struct holdings *holdings = holdings_at_end(context);
    const GPtrArray *causes = causes_of(holdings)->all;
    bool has_unreleased = false;
    for (unsigned i = 0; i < causes->len; i++) {
        struct cause *cause = causes->pdata[i];
        add_finding(holdings, findings, cause, i < MOST_PICTURES);
        has_unreleased |= cause->kind == KIND_UNRELEASED && !cause->piles_up;
    }
    find_evicted_cycles(context, findings);
    if (has_unreleased)
        suggest_no_teardown(holdings, findings);
}
