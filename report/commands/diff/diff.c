/* track diff: two runs, or two marks of one run. */
#include "analyses/overview.h"
#include "analyses/resident.h"
#include "cli/limit.h"
#include "commands/diff/findings.h"
#include "commands/diff/owners.h"
#include "commands/diff/resident.h"
#include "commands/diff/tables.h"
#include "commands/list.h"

enum { DEFAULT_LIMIT = 20 };

static void show_side(const struct comparison *comparison, unsigned index,
                      struct viz_node *document)
{
    const struct side *side = comparison->sides[index];
    const char *key = index == BEFORE ? "before" : "after";
    struct viz_node *section = viz_section(document, key, NULL);
    int64_t peak = 0;
    EACH (const struct process_info, process, side->context->processes)
        peak = MAX(peak, process->peak_heap_bytes);
    g_autofree char *words =
        comparison->of_whole_runs
            ? g_strdup_printf("%s, peak heap %s", side->context->path, VIZ_WORDS(viz_bytes(peak)))
            : g_strdup_printf("%s at %s", side->context->path, side->moment.words);
    viz_field(section, NULL, key, viz_text(words));
    viz_field(section, "record", NULL, viz_text(side->context->path));
    viz_field(section, "mark", NULL, viz_text(side->moment.words));
    viz_field(section, "peak_heap_bytes", NULL, viz_bytes(peak));
    const struct process_info *largest = resident_largest(side->context, NULL);
    viz_field(section, "peak_resident_bytes", NULL,
              largest ? viz_bytes(largest->peak_resident_bytes) : viz_null());
}

/* Gives whether both records are complete. */
static bool show_run(struct side *const *sides, struct viz_node *section)
{
    if (sides[BEFORE]->context == sides[AFTER]->context)
        return overview_show_brief(sides[AFTER]->context, section);
    bool is_estimated = false;
    struct viz_node *list = viz_list(section, "gaps", "A record is incomplete");
    for (unsigned i = 0; i < SIDES; i++) {
        struct context *context = sides[i]->context;
        g_autoptr(GPtrArray) gaps = overview_gaps(context);
        EACH_POINTER (const char, gap, gaps)
            viz_paragraph(list, VIZ_CAUTION, "%s: %s", context->path, gap);
        if (context_is_sampled(context))
            viz_paragraph(section, VIZ_CAUTION, "%s was sampled, so its figures are estimates.",
                          context->path);
        is_estimated |= context_is_sampled(context);
    }
    viz_field(section, "estimated", NULL, viz_flag(is_estimated));
    viz_field(section, "complete", NULL, viz_flag(list->children->len == 0));
    return list->children->len == 0;
}

static struct viz_node *show_comparison(const struct comparison *comparison)
{
    struct side *const *sides = comparison->sides;
    struct viz_node *document = viz_document(NULL);
    show_side(comparison, BEFORE, document);
    show_side(comparison, AFTER, document);
    bool is_complete = show_run(sides, viz_section(document, "run", NULL));
    struct findings_change change =
        diff_findings(sides[BEFORE]->context, sides[AFTER]->context, document);
    g_autofree char *tally = change.tally;
    int64_t changed = tables_show(comparison, document);
    diff_resident(comparison, document);
    diff_owners(comparison, document);

    g_autoptr(GString) verdict = g_string_new(NULL);
    g_string_printf(verdict, "%s changed.", changed ? VIZ_COUNTED(changed, "sites") : "No site");
    if (tally)
        g_string_append_printf(verdict, " Findings: %s.", tally);
    if (!is_complete)
        g_string_append(verdict, " That covers only what was recorded.");
    enum viz_emphasis emphasis =
        is_complete || change.emphasis == VIZ_GUILTY ? change.emphasis : VIZ_CAUTION;
    viz_paragraph(viz_section(document, NULL, NULL), emphasis, "%s", verdict->str)->role =
        VIZ_VERDICT;
    return document;
}

static bool open_two_runs(struct invocation *invocation, struct side **sides, GError **error)
{
    const char *marks[] = {invocation_option(invocation, "from"),
                           invocation_option(invocation, "to")};
    for (unsigned i = 0; i < SIDES; i++) {
        struct context *context =
            invocation_open(invocation, invocation_operand(invocation, i), error);
        if (!context ||
            !(sides[i] = side_new(context, marks[i] ?: marks[!i], LAST_OCCURRENCE, error)))
            return false;
    }
    return true;
}

static bool share_a_process(struct side *const *sides)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, sides[BEFORE]->processes);
    for (void *process; g_hash_table_iter_next(&iterator, &process, NULL);)
        if (g_hash_table_contains(sides[AFTER]->processes, process))
            return true;
    return false;
}

static bool open_two_marks(struct invocation *invocation, struct side **sides, GError **error)
{
    struct context *context = invocation_open(invocation, invocation_operand(invocation, 0), error);
    if (!context)
        return false;
    const char *from = invocation_option(invocation, "from"),
               *to = invocation_option(invocation, "to");
    if (!from && !to && !(from = to = marks_usual_name(context)))
        return fail(error, "%s repeats no mark; give a second record, or --from and --to",
                    context->path);
    if (!(sides[BEFORE] = side_new(context, from ?: "start", FIRST_OCCURRENCE, error)) ||
        !(sides[AFTER] = side_new(context, to, LAST_OCCURRENCE, error)))
        return false;
    return share_a_process(sides) ||
           fail(error, "no process of %s has both \"%s\" and \"%s\"", context->path,
                sides[BEFORE]->moment.words, sides[AFTER]->moment.words);
}

static struct viz_node *diff(struct invocation *invocation, GError **error)
{
    struct comparison comparison = {0};
    struct side **sides = comparison.sides;
    bool has_two = invocation_operand(invocation, 1) != NULL;
    struct viz_node *document = NULL;
    if (invocation_limit(invocation, DEFAULT_LIMIT, &comparison.limit, error) &&
        (has_two ? open_two_runs : open_two_marks)(invocation, sides, error)) {
        comparison.of_whole_runs =
            has_two && sides[BEFORE]->moment.when == AT_END && sides[AFTER]->moment.when == AT_END;
        for (unsigned i = 0; i < SIDES; i++)
            side_load(sides[i], has_two ? NULL : sides[!i], comparison.of_whole_runs);
        document = show_comparison(&comparison);
    }
    side_free(sides[BEFORE]);
    side_free(sides[AFTER]);
    return document;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "A.db [B.db]",
    .summary = "Compare two runs, or two marks of one run",
    .description = "A MARK is the name of a mark or cycle, NAME#3 for its third time, NAME#-2 for\n"
                   "its last but one, start or end. Two runs are compared at their ends, and one\n"
                   "between the first and last of its most frequent cycle.",
    .example = "track diff before.db after.db\n"
               "track diff run.db --from 'menu#2' --to menu",
    .options =
        (const struct command_option[]){
            {.name = "from", .argument = "MARK", .help = "The moment in A.db"},
            {.name = "to",
             .argument = "MARK",
             .help = "The moment in B.db, or a later one in A.db"},
            {.name = "limit",
             .argument = "N",
             .help = "Show N rows of each table (default: 20); 0 lists all"},
            {0},
        },
    .min_operands = 1,
    .max_operands = 2,
    .read = diff,
};
