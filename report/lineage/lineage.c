/* track lineage: who made some objects, and who holds them. */
#include "cli/commands.h"
#include "lineage/choice.h"
#include "lineage/lineage.sql.h"
#include "lineage/picture.h"
#include "lineage/tree.h"
#include "run/overview.h"

enum { DEFAULT_CALLS = 8, TREE_OBJECTS = 12, TREE_FAN = 12, TREE_KNOTS = 200, MOST_DEPTH = 1000 };

struct request {
    struct choice choice;
    const char *mark;
    double objects, depth, calls; /* `objects` is negative for each form's default */
};

static bool read_request(const struct invocation *invocation, struct request *request,
                         GError **error)
{
    *request =
        (struct request){{invocation_operand(invocation, 1), invocation_option(invocation, "type"),
                          invocation_option(invocation, "finding")},
                         invocation_option(invocation, "at"),
                         -1,
                         PICTURE_LIMITS.depth,
                         DEFAULT_CALLS};
    return invocation_quantity(invocation, "limit", UNIT_COUNT, &request->objects, error) &&
           invocation_quantity(invocation, "depth", UNIT_COUNT, &request->depth, error) &&
           invocation_quantity(invocation, "calls", UNIT_COUNT, &request->calls, error);
}

static struct sketch_limits adjusted(struct sketch_limits limits, const struct request *request)
{
    limits.depth = (unsigned)MIN(request->depth, MOST_DEPTH);
    if (request->objects >= 0) {
        limits.objects =
            request->objects > 0 ? (unsigned)MIN(request->objects, G_MAXINT) : G_MAXINT;
        limits.fan = MAX(limits.fan, limits.objects);
        limits.knots = (unsigned)MIN(limits.knots + 4.0 * limits.objects, G_MAXINT);
    }
    return limits;
}

static void show_remarks(struct holdings *holdings, const struct request *request, bool is_empty,
                         struct viz_node *document)
{
    struct moment moment = holdings->moment;
    const struct choice *choice = &request->choice;
    viz_field(document, "at", moment.process ? "at the mark" : NULL,
              viz_text(moment.process ? request->mark : NULL));
    struct viz_node *notes = viz_list(document, "notes", NULL);
    if (query_next(record_query(holdings->context->record, SQL_is_past_limit, "ui", moment.process,
                                moment.epoch)))
        viz_paragraph(notes, VIZ_CAUTION,
                      "The run's history had reached its limit by this mark, so what ended before "
                      "the last mark may be missing.");
    if (is_empty && holdings->sources->len == 0)
        viz_paragraph(notes, VIZ_PLAIN,
                      "The run has no tracked objects; they come from annotations, the handle "
                      "table or --probe.");
    else if (is_empty && !choice->key && !choice->type && !choice->finding)
        viz_paragraph(notes, VIZ_PLAIN,
                      "No finding concerns a live object. Choose objects by key or with --type.");
    else if (is_empty)
        viz_paragraph(notes, VIZ_PLAIN,
                      "No such object was alive at %s; --at MARK chooses another moment.",
                      moment.process ? "that mark" : "the end");
}

static struct viz_node *lineage(struct invocation *invocation, GError **error)
{
    struct request request;
    struct moment moment;
    struct context *context =
        read_request(invocation, &request, error)
            ? invocation_open(invocation, invocation_operand(invocation, 0), error)
            : NULL;
    if (!context || !choose_moment(context, request.mark, &moment, error))
        return NULL;
    g_autoptr(GArray) chosen = choose_objects(context, moment, &request.choice, error);
    if (!chosen)
        return NULL;
    struct holdings *holdings = holdings_at(context, moment);
    if (!moment.process)
        causes_of(holdings);

    struct viz_node *document = viz_document(NULL);
    overview_show_brief(context, viz_section(document, "run", NULL));
    show_remarks(holdings, &request, chosen->len == 0, document);
    struct sketch *sketch = sketch_new(holdings, chosen, adjusted(PICTURE_LIMITS, &request));
    picture_draw(sketch, document);
    sketch_free(sketch);
    struct sketch_limits limits = {TREE_OBJECTS, .fan = TREE_FAN, .knots = TREE_KNOTS};
    sketch = sketch_new(holdings, chosen, adjusted(limits, &request));
    tree_show(sketch, moment.process ? 0 : (unsigned)MIN(request.calls, G_MAXINT), document);
    sketch_free(sketch);
    return document;
}

const struct command command_lineage = {
    .name = "lineage",
    .operands = "RUN.db [KEY]",
    .summary = "Show who made an object and who holds it",
    .description = "KEY may be a pattern. With no choice it shows the findings' objects. Images\n"
                   "need Graphviz.",
    .example = "track lineage run.db textures/goblin.png\n"
               "track lineage run.db --type Material --at 'menu#3'\n"
               "track lineage run.db --finding 1 -o leak.svg",
    .options =
        (const struct command_option[]){
            {.name = "type", .argument = "GLOB", .help = "Choose the objects of a type"},
            {.name = "finding",
             .argument = "WHICH",
             .help = "Choose a finding's objects, by its number, kind or signature"},
            {.name = "at",
             .argument = "MARK",
             .help = "Show the last mark or cycle of this name, or NAME#N, not the end"},
            {.name = "limit",
             .argument = "N",
             .help = "Merge like objects if more than N are chosen; 0 never does"},
            {.name = "depth", .argument = "N", .help = "Follow N steps each way (default: 3)"},
            {.name = "calls",
             .argument = "N",
             .help = "Show an object's last N takes and releases (default: 8; 16 are kept)"},
            {0},
        },
    .min_operands = 1,
    .max_operands = 2,
    .offers = VIZ_NEEDS_GRAPH,
    .read = lineage,
};
