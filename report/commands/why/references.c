/* Finds annotated objects as `track lineage` does, and turns their holders into paths. */
#include "commands/why/references.h"

#include "analyses/holdings/causes.h"
#include "analyses/holdings/holders.h"
#include "analyses/lineage/labels.h"
#include "commands/lineage/tree.h"
#include "commands/why/references.sql.h"
#include "core/glob.h"

enum { DEPTH = 8, FAN = 12, KNOTS = 400 };

/* The type as it was annotated; a pattern stays one. NULL if there is none such. */
static const char *annotated_type(struct context *context, const char *typed)
{
    const char *found = NULL;
    EACH_ROW (row, sql_types(context->record)) {
        if (glob_matches(typed, row->type))
            return typed;
        if (!found && subject_fits_type(typed, row->type))
            found = context_text(context, row->type);
    }
    return found;
}

static bool try_moment(struct annotated *annotated, struct context *context,
                       const struct choice *choice, const struct named_moment *named)
{
    g_autoptr(GArray) objects = choose_objects(context, named, choice, &annotated->moment, NULL);
    annotated->is_known |= objects != NULL;
    annotated->moment_words = named->words;
    if (objects && objects->len)
        annotated->objects = g_steal_pointer(&objects);
    return annotated->objects;
}

static bool try_snapshot(struct annotated *annotated, struct context *context,
                         const struct choice *choice, const struct heap_snapshot *snapshot)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(struct mark));
    g_array_append_vals(marks, &(struct mark){snapshot->process, .epoch = snapshot->epoch}, 1);
    struct named_moment named = {AT_MARK, snapshot->mark, heap_snapshot_name(context, snapshot),
                                 marks};
    return snapshot->moment == MOMENT_MARK && try_moment(annotated, context, choice, &named);
}

/* Gives the snapshot of the moment at which some are alive, if there is one. */
static const struct heap_snapshot *search(struct annotated *annotated, struct inquiry *inquiry,
                                          const struct choice *choice)
{
    struct context *context = inquiry->context;
    bool starts_at_end = inquiry->named.when == AT_END;
    if ((starts_at_end || !inquiry->candidates->len) &&
        try_moment(annotated, context, choice, &inquiry->named)) {
        const struct holdings *holdings = holdings_at(context, annotated->moment);
        uint32_t first = g_array_index(annotated->objects, uint32_t, 0);
        return starts_at_end ? heap_snapshot_at_end(inquiry->snapshots,
                                                    object_source(holdings, first)->process)
                             : NULL;
    }
    EACH_POINTER (const struct heap_snapshot, snapshot, inquiry->candidates) {
        if (starts_at_end && !annotated->is_known)
            break;
        if (try_snapshot(annotated, context, choice, snapshot))
            return snapshot;
    }
    return NULL;
}

struct annotated annotated_find(struct inquiry *inquiry, const char *typed)
{
    struct context *context = inquiry->context;
    struct choice choice = {.type = annotated_type(context, typed)};
    choice.key = choice.type ? NULL : typed;
    struct annotated annotated = {.is_key = !choice.type, .stacks = g_hash_table_new(NULL, NULL)};
    const struct heap_snapshot *snapshot = search(&annotated, inquiry, &choice);
    if (!annotated.objects)
        return annotated;
    g_ptr_array_set_size(inquiry->candidates, 0);
    if (snapshot)
        g_ptr_array_add(inquiry->candidates, (void *)snapshot);
    const struct holdings *holdings = holdings_at(context, annotated.moment);
    EACH (const uint32_t, object, annotated.objects) {
        const struct source *source = object_source(holdings, *object);
        annotated.type = source->type;
        if (source->block_stack)
            g_hash_table_add(annotated.stacks, (void *)context_stack(context, source->block_stack));
    }
    return annotated;
}

void annotated_clear(struct annotated *annotated)
{
    g_clear_pointer(&annotated->objects, g_array_unref);
    g_clear_pointer(&annotated->stacks, g_hash_table_unref);
}

/* The ties from a chosen knot upwards. */
struct chain {
    const struct sketch *sketch;
    unsigned chosen, length;
    const struct tie *ties[DEPTH];
    bool *is_passed; /* for each knot */
    struct viz_node *owners;
};

static void show_step(const struct sketch *sketch, const struct knot *knot, struct viz_node *path)
{
    struct holder holder = {"object", NULL};
    if (knot->kind == KNOT_HOLDERS)
        holder = holder_of(sketch->holdings, knot->hold);
    else if (knot->kind == KNOT_OBJECTS)
        holder.name = object_source(sketch->holdings, knot_example(knot))->type;
    bool is_global = g_str_equal(holder.kind, "global");
    struct viz_node *step = viz_section(path, NULL, NULL);
    viz_field(step, "type", NULL, viz_text(is_global ? NULL : holder.name));
    viz_field(step, "field", NULL, viz_text(is_global ? holder.name : NULL));
}

static void show_chain(const struct chain *chain)
{
    const struct sketch *sketch = chain->sketch;
    const struct knot *knot = sketch_knot(sketch, chain->chosen);
    unsigned holders = 0;
    EACH (const struct tie, tie, sketch->ties)
        holders += tie->to == chain->chosen;
    struct viz_node *entry = viz_section(chain->owners, NULL, NULL);
    struct viz_node *path = viz_list(entry, "path", NULL);
    for (unsigned i = chain->length; i-- > 0;)
        show_step(sketch, sketch_knot(sketch, chain->ties[i]->from), path);
    const struct tie *own = chain->length ? chain->ties[0] : NULL;
    viz_field(entry, "type", NULL,
              viz_text(object_source(sketch->holdings, knot_example(knot))->type));
    viz_field(entry, "count", NULL, viz_count(knot->count));
    viz_field(entry, "bytes", NULL, viz_bytes(holders > 1 ? 0 : knot->bytes));
    viz_field(entry, "held_bytes", NULL, viz_bytes(knot->bytes));
    viz_field(entry, "root", NULL, viz_text("reference"));
    viz_field(entry, "site", NULL, viz_frame(knot_made_at(sketch, knot)));
    viz_field(entry, "filled_site", NULL, viz_frame(own ? own->line : NULL));
    viz_field(entry, "shared", NULL, viz_flag(holders > 1));
    viz_field(entry, "certain", NULL, viz_flag(!(own && own->hold && own->hold->is_presumed)));
    viz_list(entry, "cycle", NULL);
    viz_list(entry, "onlookers", NULL);
}

/* Each knot is followed once, so that a dense graph gives few chains. */
static void climb(struct chain *chain, unsigned knot)
{
    bool goes_on = false, is_new = !chain->is_passed[knot];
    chain->is_passed[knot] = true;
    EACH (const struct tie, tie, chain->sketch->ties) {
        if (tie->to != knot || !is_new || chain->length == DEPTH)
            continue;
        goes_on = true;
        chain->ties[chain->length++] = tie;
        climb(chain, tie->from);
        chain->length--;
    }
    if (!goes_on && chain->length)
        show_chain(chain);
}

void annotated_show(struct context *context, const struct annotated *annotated, unsigned limit,
                    struct viz_node *parent, struct viz_node *owners)
{
    struct holdings *holdings = holdings_at(context, annotated->moment);
    if (!annotated->moment.process)
        causes_of(holdings); /* which tells the guilty references */
    struct sketch *sketch = sketch_new(holdings, annotated->objects,
                                       (struct sketch_limits){MIN(limit, FAN), DEPTH, FAN, KNOTS});
    g_autofree char *label = g_strdup_printf("References at %s", annotated->moment_words);
    tree_show(sketch, 0, viz_section(parent, NULL, label));
    for (unsigned i = 0; i < sketch->knots->len && sketch_knot(sketch, i)->distance == 0; i++) {
        g_autofree bool *is_passed = g_new0(bool, sketch->knots->len);
        if (sketch_knot(sketch, i)->kind == KNOT_OBJECTS)
            climb(&(struct chain){sketch, i, .is_passed = is_passed, .owners = owners}, i);
    }
    sketch_free(sketch);
}

void annotated_show_hint(struct context *context, struct viz_node *notes)
{
    const struct largest_type_row *row = sql_largest_type(context->record);
    if (row)
        viz_paragraph(notes, VIZ_PLAIN,
                      "This is only the heap. For the holders of annotated objects, name a key or "
                      "a type, such as \"%s\".",
                      row->type);
}
