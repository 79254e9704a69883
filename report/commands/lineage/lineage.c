/* track lineage: who made some objects, and who holds them. */
#include "analyses/lineage/picture.h"
#include "analyses/overview.h"
#include "commands/lineage/choice.h"
#include "commands/lineage/facts.h"
#include "commands/lineage/lineage.sql.h"
#include "commands/lineage/plain.h"
#include "commands/lineage/tree.h"
#include "commands/list.h"

enum { DEFAULT_CALLS = 8, TREE_OBJECTS = 12, TREE_FAN = 12, TREE_KNOTS = 200, MOST_DEPTH = 1000 };

struct request {
    struct choice choice;
    struct named_moment at;
    double objects, depth, calls; /* `objects` is negative for each form's default */
};

static bool read_request(const struct invocation *invocation, struct request *request,
                         GError **error)
{
    *request =
        (struct request){{invocation_operand(invocation, 1), invocation_option(invocation, "type"),
                          invocation_option(invocation, "finding")},
                         .objects = -1,
                         .depth = PICTURE_LIMITS.depth,
                         .calls = DEFAULT_CALLS};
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
    viz_field(document, "mark", moment.process ? "at the mark" : NULL, viz_text(request->at.words));
    struct viz_node *notes = viz_list(document, "notes", NULL);
    if (request->at.marks->len > 1 && !is_empty)
        viz_paragraph(notes, VIZ_PLAIN,
                      "%u processes have this mark. This is the first with such objects, pid "
                      "%" G_GINT64_FORMAT ".",
                      request->at.marks->len,
                      context_process(holdings->context, moment.process)->pid);
    if (sql_is_past_limit(holdings->context->record, moment.process, moment.epoch))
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

static struct viz_node *show(struct holdings *holdings, const struct request *request,
                             const GArray *chosen)
{
    bool is_at_end = !holdings->moment.process;
    if (is_at_end)
        causes_of(holdings); /* which tells the guilty references */
    struct viz_node *document = viz_document(NULL);
    overview_show_brief(holdings->context, viz_section(document, "run", NULL));
    show_remarks(holdings, request, chosen->len == 0, document);
    struct sketch *sketch = sketch_new(holdings, chosen, adjusted(PICTURE_LIMITS, request));
    picture_draw(sketch, document);
    sketch_free(sketch);
    struct sketch_limits limits = {TREE_OBJECTS, .fan = TREE_FAN, .knots = TREE_KNOTS};
    sketch = sketch_new(holdings, chosen, adjusted(limits, request));
    unsigned calls = is_at_end ? (unsigned)MIN(request->calls, G_MAXINT) : 0;
    tree_show(sketch, calls, document);
    facts_show(sketch, calls, document);
    sketch_free(sketch);
    return document;
}

static struct viz_node *lineage(struct invocation *invocation, GError **error)
{
    struct request request;
    if (!read_request(invocation, &request, error))
        return NULL;
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context || !marks_find(context, invocation_option(invocation, "at"), LAST_OCCURRENCE,
                                &request.at, error))
        return NULL;
    struct moment moment;
    g_autoptr(GArray) chosen = NULL;
    if (request.at.when == AT_START)
        set_error(error, "nothing is alive at the start; name a mark or the end");
    else
        chosen = choose_objects(context, &request.at, &request.choice, &moment, error);
    struct viz_node *document = NULL;
    if (!chosen || !chosen->len) {
        struct sketch_limits limits =
            adjusted((struct sketch_limits){.objects = TREE_OBJECTS}, &request);
        document = plain_lineage(context, &request.choice, invocation_option(invocation, "at"),
                                 limits.objects, limits.depth);
    }
    if (document) {
        g_clear_error(error);
    } else if (chosen) {
        document = show(holdings_at(context, moment), &request, chosen);
    } else if (request.at.when != AT_START && plain_is_known(context, &request.choice)) {
        g_clear_error(error);
        set_error(error,
                  "no snapshot at %s has such an object; without --at, the last that has is shown",
                  request.at.words);
    }
    g_array_unref(request.at.marks);
    return document;
}

const struct command command_lineage = {
    .name = "lineage",
    .operands = "RUN.db [KEY]",
    .summary = "Show who made an object and who holds it",
    .description = "KEY may be a pattern, or for plain heap objects a type or FILE:LINE. With no\n"
                   "choice it shows the findings' objects. Images need Graphviz.",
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
             .help = "Show a mark, not the end: its last time, NAME#3 or NAME#-2"},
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
