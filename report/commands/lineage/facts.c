/* Nests the holders of each chosen knot, and what it holds. docs/json.md has the fields. */
#include "commands/lineage/facts.h"

#include "analyses/holdings/holders.h"
#include "analyses/lineage/labels.h"
#include "commands/lineage/calls.h"

static void add_knot(const struct sketch *sketch, const struct knot *knot, struct viz_node *entry)
{
    const struct holdings *holdings = sketch->holdings;
    bool is_objects = knot->kind == KNOT_OBJECTS;
    struct holder holder = {.kind = is_objects ? "object" : "others"};
    if (knot->kind == KNOT_HOLDERS)
        holder = holder_of(holdings, knot->hold);
    uint32_t example = is_objects ? knot_example(knot) : NO_INDEX;
    viz_field(entry, "kind", NULL, viz_text(holder.kind));
    viz_field(entry, "name", NULL, viz_text(holder.name));
    viz_field(entry, "type", NULL,
              viz_text(is_objects ? object_source(holdings, example)->type : NULL));
    viz_field(entry, "key", NULL,
              viz_text(is_objects && knot->count == 1 ? holdings_key(holdings, example) : NULL));
    viz_field(entry, "count", NULL, knot->count ? viz_count(knot->count) : viz_null());
    viz_field(entry, "bytes", NULL, is_objects ? viz_bytes(knot->bytes) : viz_null());
    viz_field(entry, "dead", NULL, viz_flag(knot->is_dead));
    viz_field(entry, "origin_site", NULL, viz_frame(knot_made_at(sketch, knot)));
    viz_field(entry, "ended_site", NULL, viz_frame(knot_ended_at(sketch, knot)));
}

static void add_tie(const struct sketch *sketch, const struct tie *tie, const struct knot *far,
                    struct viz_node *entry)
{
    const struct hold *hold = tie->hold;
    bool is_parent = !hold && far->kind != KNOT_OTHERS;
    viz_field(entry, "relation", NULL, viz_text(is_parent ? "parent" : "reference"));
    viz_field(entry, "references", NULL, viz_count(is_parent ? 0 : tie->count));
    viz_field(entry, "site", NULL, viz_frame(tie->line));
    viz_field(entry, "confidence", NULL,
              viz_text(hold ? confidence_name(source_at(sketch->holdings, hold->source)->confidence)
                            : NULL));
    viz_field(entry, "presumed", NULL, viz_flag(hold && hold->is_presumed));
    viz_field(entry, "guilty", NULL, viz_flag(tie->is_guilty));
}

/* `is_listed` ends the walk on a cycle, and spares repeating what two paths lead to. */
static void add_ties(const struct sketch *sketch, unsigned near, bool is_upward, bool *is_listed,
                     struct viz_node *entry)
{
    const char *key = is_upward ? "held_by" : "holds";
    if (is_listed[near]) {
        viz_field(entry, key, NULL, viz_null());
        return;
    }
    is_listed[near] = true;
    struct viz_node *list = viz_list(entry, key, NULL);
    EACH (const struct tie, tie, sketch->ties) {
        if ((is_upward ? tie->to : tie->from) != near)
            continue;
        unsigned far = is_upward ? tie->from : tie->to;
        struct viz_node *next = viz_section(list, NULL, NULL);
        add_knot(sketch, sketch_knot(sketch, far), next);
        add_tie(sketch, tie, sketch_knot(sketch, far), next);
        add_ties(sketch, far, is_upward, is_listed, next);
    }
}

static void add_calls(const struct holdings *holdings, uint32_t object, unsigned most,
                      struct viz_node *entry)
{
    static const struct viz_column columns[] = {
        {"action", NULL}, {"frame", NULL}, {"site", NULL}, {"stack", NULL}, {0}};
    struct viz_node *table = viz_table(entry, "calls", NULL, columns);
    g_autoptr(GArray) calls = calls_load(holdings, object, most);
    EACH (const struct call, call, calls)
        VIZ_ROW(table, viz_text(call->action), viz_id(call->frame), viz_frame(call->line),
                viz_stack(call->stack));
}

void facts_show(const struct sketch *sketch, unsigned calls, struct viz_node *document)
{
    const struct holdings *holdings = sketch->holdings;
    struct viz_node *list = viz_list(document, "objects", NULL);
    int64_t omitted = 0;
    for (unsigned i = 0; i < sketch->knots->len && sketch_knot(sketch, i)->distance == 0; i++) {
        const struct knot *knot = sketch_knot(sketch, i);
        if (knot->kind == KNOT_OTHERS) {
            omitted += knot->count;
            continue;
        }
        struct viz_node *entry = viz_section(list, NULL, NULL);
        add_knot(sketch, knot, entry);
        viz_field(entry, "references", NULL, viz_count(knot_references(sketch, knot)));
        viz_field(entry, "process", NULL,
                  viz_id(object_source(holdings, knot_example(knot))->process));
        for (int is_upward = 1; is_upward >= 0; is_upward--) {
            g_autofree bool *is_listed = g_new0(bool, sketch->knots->len);
            add_ties(sketch, i, is_upward, is_listed, entry);
        }
        add_calls(holdings, knot_example(knot), knot->count == 1 ? calls : 0, entry);
    }
    viz_field(document, "objects_omitted", NULL, viz_count(omitted));
}
