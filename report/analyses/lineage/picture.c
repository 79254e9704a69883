/* Red is guilty, grey and dashed is dead, and green is what the guilty line did get back. */
#include "analyses/lineage/picture.h"

#include "analyses/lineage/labels.h"

enum { MOST_WORK = 3000000, MOST_CONTRASTS = 3 };

enum legend {
    LEGEND_CHOSEN,
    LEGEND_DEAD,
    LEGEND_GUILTY,
    LEGEND_HOLDS,
    LEGEND_RELEASED,
    LEGEND_PARENT,
    LEGEND_FORCED,
    LEGEND_LIMIT
};

static const struct viz_legend_entry legend[LEGEND_LIMIT] = {
    [LEGEND_CHOSEN] = {"the objects in question", .emphasis = VIZ_CAUTION},
    [LEGEND_DEAD] = {"destroyed or freed", .emphasis = VIZ_DEAD},
    [LEGEND_GUILTY] = {"guilty references", VIZ_GUILTY, .is_edge = true},
    [LEGEND_HOLDS] = {"holds", VIZ_PLAIN, .is_edge = true},
    [LEGEND_RELEASED] = {"not leaked", VIZ_GOOD, .is_edge = true, .dashed = true},
    [LEGEND_PARENT] = {"parent, or presumed owner", VIZ_MUTED, .is_edge = true, .dashed = true},
    [LEGEND_FORCED] = {"By force: it was still held when a teardown, such as freeing its table, "
                       "destroyed it.",
                       VIZ_MUTED, .is_remark = true},
};

static void draw_knot(const struct sketch *sketch, const struct knot *knot, struct viz_node *graph,
                      bool *explained)
{
    g_autofree char *name = knot_name(sketch, knot);
    g_autofree char *key = knot_key(sketch, knot);
    g_autofree char *detail =
        knot->is_dead ? g_strjoin(", ", knot_ending(knot), key, NULL) : g_strdup(key);
    struct viz_vertex vertex = {name, detail, .count = knot->count, .bytes = knot->bytes};
    vertex.frame = knot->is_dead ? knot_ended_at(sketch, knot) : knot_made_at(sketch, knot);
    vertex.emphasis = knot->kind == KNOT_OTHERS            ? VIZ_MUTED
                      : knot->is_dead && !knot->was_forced ? VIZ_DEAD
                      : knot->distance == 0                ? VIZ_CAUTION
                                                           : VIZ_PLAIN;
    explained[LEGEND_FORCED] |= knot->was_forced;
    explained[LEGEND_DEAD] |= vertex.emphasis == VIZ_DEAD;
    explained[LEGEND_CHOSEN] |= vertex.emphasis == VIZ_CAUTION;
    viz_graph_vertex(graph, vertex);
}

static void draw_tie(const struct sketch *sketch, const struct tie *tie, struct viz_node *graph,
                     bool *explained)
{
    g_autofree char *words = tie_words(sketch, tie);
    enum legend style = tie->is_guilty                         ? LEGEND_GUILTY
                        : tie->hold && !tie->hold->is_presumed ? LEGEND_HOLDS
                                                               : LEGEND_PARENT;
    explained[style] = true;
    viz_graph_edge(graph, (struct viz_edge){tie->from, tie->to, words, tie->line, tie->count,
                                            legend[style].emphasis, legend[style].dashed,
                                            .names_tail = tie_is_parenthood(sketch, tie)});
}

/* Where one tie is all that a line leaked, its other takes show what should have happened. */
static bool draw_contrast(const struct sketch *sketch, const struct tie *tie,
                          struct viz_node *graph)
{
    const struct holdings *holdings = sketch->holdings;
    for (unsigned i = 0; tie->is_guilty && tie->hold && i < holdings->causes->all->len; i++) {
        const struct cause *cause = holdings->causes->all->pdata[i];
        if (cause->line != tie->line || cause->count != tie->count || cause->counts_objects ||
            cause->process != source_at(holdings, tie->hold->source)->process ||
            cause->line_released == 0 || cause->line_total - cause->line_released < cause->count)
            continue;
        g_autofree char *label =
            g_strdup_printf("%s of %s", VIZ_WORDS(viz_count(cause->line_released)),
                            VIZ_WORDS(viz_count(cause->line_total)));
        unsigned vertex =
            viz_graph_vertex(graph, (struct viz_vertex){label, "from the same line were released",
                                                        cause->release_line, .emphasis = VIZ_GOOD});
        viz_graph_edge(graph, (struct viz_edge){vertex, tie->to, .count = cause->line_released,
                                                .emphasis = VIZ_GOOD, .dashed = true});
        return true;
    }
    return false;
}

void picture_draw(const struct sketch *sketch, struct viz_node *parent)
{
    struct viz_node *graph = viz_graph(parent, "graph", "who holds what");
    bool explained[LEGEND_LIMIT] = {0};
    for (unsigned i = 0; i < sketch->knots->len; i++)
        draw_knot(sketch, sketch_knot(sketch, i), graph, explained);
    unsigned contrasts = 0;
    EACH (const struct tie, tie, sketch->ties) {
        draw_tie(sketch, tie, graph, explained);
        contrasts += contrasts < MOST_CONTRASTS && draw_contrast(sketch, tie, graph);
    }
    explained[LEGEND_RELEASED] = contrasts > 0;
    for (unsigned i = 0; i < LEGEND_LIMIT; i++)
        if (explained[i])
            viz_graph_legend(graph, legend[i]);
}

void picture_of_cause(struct holdings *holdings, const struct cause *cause, struct viz_node *parent)
{
    if (holdings->drawing_work > MOST_WORK)
        return;
    holdings->drawing_work += holdings->children->len;
    struct sketch *sketch = sketch_new(holdings, cause->objects, PICTURE_LIMITS);
    picture_draw(sketch, parent);
    sketch_free(sketch);
}
