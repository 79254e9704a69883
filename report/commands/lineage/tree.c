/* Each item is a sentence for people; facts.c has the same for programs. */
#include "commands/lineage/tree.h"

#include "analyses/lineage/labels.h"
#include "commands/lineage/calls.h"

struct walk {
    const struct sketch *sketch;
    bool *is_shown; /* for each knot, within the current tree */
};

static char *describe(const struct sketch *sketch, const struct knot *knot)
{
    g_autofree char *name = knot_name(sketch, knot);
    g_autofree char *key = knot_key(sketch, knot);
    GString *text = g_string_new(NULL);
    if (knot->count > 1)
        g_string_printf(text, "%s × ", VIZ_WORDS(viz_count(knot->count)));
    g_string_append_printf(text, "%s%s%s", name, key ? " " : "", key ?: "");
    if (knot->bytes)
        g_string_append_printf(text, ", %s", VIZ_WORDS(viz_bytes(knot->bytes)));
    if (knot->is_dead)
        g_string_append(text, " (dead)");
    /* The record has only the latest state. */
    if (knot->kind == KNOT_OBJECTS && knot->count == 1 && !knot->is_dead &&
        !sketch->holdings->moment.process) {
        const struct tracked *object = object_at(sketch->holdings, knot_example(knot));
        g_string_append(text, object->kept                      ? " (kept on purpose)"
                              : state_is_loading(object->state) ? " (loading)"
                              : object->state == STATE_IDLE     ? " (idle)"
                                                                : "");
    }
    return g_string_free(text, FALSE);
}

static void add_life(const struct sketch *sketch, const struct knot *knot, bool with_birth,
                     struct viz_node *item)
{
    if (with_birth && knot_made_at(sketch, knot))
        viz_tree(item, VIZ_MUTED, knot_made_at(sketch, knot), "made");
    if (knot_ended_at(sketch, knot))
        viz_tree(item, VIZ_MUTED, knot_ended_at(sketch, knot), "%s", knot_ending(knot));
}

static void add_ties(struct walk *walk, unsigned near, bool is_upward, struct viz_node *parent)
{
    static const char *const relations[2][2] = {{"child", "holds"}, {"parent", "held by"}};
    const struct sketch *sketch = walk->sketch;
    EACH (const struct tie, tie, sketch->ties) {
        if ((is_upward ? tie->to : tie->from) != near)
            continue;
        unsigned far = is_upward ? tie->from : tie->to;
        const struct knot *knot = sketch_knot(sketch, far);
        bool is_reference = tie->hold || knot->kind == KNOT_OTHERS;
        const char *relation = relations[is_upward][is_reference];
        g_autofree char *what = describe(sketch, knot);
        g_autofree char *words = tie_words(sketch, tie);
        struct viz_node *item =
            viz_tree(parent,
                     tie->is_guilty  ? VIZ_GUILTY
                     : knot->is_dead ? VIZ_DEAD
                                     : VIZ_PLAIN,
                     is_reference ? tie->line : knot_made_at(sketch, knot), "%s%s %s%s%s%s",
                     tie->hold && tie->hold->is_presumed ? "presumably " : "", relation, what,
                     walk->is_shown[far] ? " (see above)" : "", is_reference ? ": " : "",
                     is_reference ? words : "");
        if (walk->is_shown[far])
            continue;
        walk->is_shown[far] = true;
        add_life(sketch, knot, knot->hold, item);
        add_ties(walk, far, is_upward, item);
    }
}

static void add_calls(const struct holdings *holdings, uint32_t object, unsigned most,
                      struct viz_node *parent)
{
    g_autoptr(GArray) calls = calls_load(holdings, object, most);
    struct viz_node *list =
        calls->len ? viz_tree(parent, VIZ_PLAIN, NULL, "last calls, oldest first") : NULL;
    EACH (const struct call, call, calls)
        viz_tree(list, VIZ_PLAIN, call->line, "%s in frame %s", call->action,
                 VIZ_WORDS(viz_count(call->frame)));
}

void tree_show(const struct sketch *sketch, unsigned calls, struct viz_node *parent)
{
    struct holdings *holdings = sketch->holdings;
    struct viz_node *list = viz_list(parent, NULL, NULL);
    for (unsigned i = 0; i < sketch->knots->len && sketch_knot(sketch, i)->distance == 0; i++) {
        const struct knot *knot = sketch_knot(sketch, i);
        g_autofree char *what = describe(sketch, knot);
        if (knot->kind == KNOT_OTHERS) {
            viz_tree(list, VIZ_MUTED, NULL, "%s", what);
            continue;
        }
        int64_t references = knot_references(sketch, knot);
        struct viz_node *root = viz_tree(list, knot->is_dead ? VIZ_DEAD : VIZ_CAUTION, NULL,
                                         "%s, %s", what, VIZ_COUNTED(references, "references"));
        add_life(sketch, knot, true, root);
        for (int is_upward = 1; is_upward >= 0; is_upward--) {
            g_autofree bool *is_shown = g_new0(bool, sketch->knots->len);
            is_shown[i] = true;
            add_ties(&(struct walk){sketch, is_shown}, i, is_upward, root);
        }
        if (knot->count == 1)
            add_calls(holdings, knot_example(knot), calls, root);
    }
}
