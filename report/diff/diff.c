/* track diff: two runs, or two marks of one run. */
#include "cli/commands.h"
#include "diff/findings.h"
#include "diff/pairs.h"
#include "run/overview.h"

enum { DEFAULT_LIMIT = 20, FIELDS = 3, OTHER_COLUMNS = 7 };

struct comparison {
    struct side *sides[SIDES];
    bool of_whole_runs;
    double limit;
};

/* Programs get before, after and the change of each figure. People get fewer. */
static const struct {
    const char *keys[FIELDS], *labels[FIELDS];
    enum viz_type type;
} figure_table[FIGURES] = {
    [LIVE_BYTES] = {{"live_bytes_change", "live_bytes_before", "live_bytes_after"},
                    {"live", "from", "to"},
                    VIZ_BYTES},
    [LIVE_COUNT] = {{"live_count_change", "live_count_before", "live_count_after"},
                    {"count"},
                    VIZ_COUNT},
    [PEAK_BYTES] = {{"peak_bytes_change", "peak_bytes_before", "peak_bytes_after"},
                    {"peak"},
                    VIZ_BYTES},
    [TOTAL_COUNT] = {{"total_count_change", "total_count_before", "total_count_after"},
                     {"made"},
                     VIZ_COUNT},
    [TOTAL_BYTES] = {{"total_bytes_change", "total_bytes_before", "total_bytes_after"},
                     {"allocated"},
                     VIZ_BYTES},
};

struct layout {
    const char *key, *label;
    const char *name_key, *name_label; /* NULL for the totals */
    bool has_sites;
};

struct row {
    struct viz_column columns[FIGURES * FIELDS + OTHER_COLUMNS];
    struct viz_value cells[FIGURES * FIELDS + OTHER_COLUMNS];
    size_t count;
};

static void add_cell(struct row *row, const char *key, const char *label, struct viz_value value)
{
    row->columns[row->count] = (struct viz_column){key, label};
    row->cells[row->count++] = value;
}

static void add_figure(struct row *row, const struct pair *pair, enum figure figure)
{
    enum viz_type type = figure_table[figure].type;
    int64_t values[FIELDS] = {pair_change(pair).of[figure], pair->figures[BEFORE].of[figure],
                              pair->figures[AFTER].of[figure]};
    for (unsigned i = 0; i < FIELDS; i++) {
        struct viz_value value = VIZ_VALUE(type, integer, values[i]);
        value.is_change = i == 0;
        add_cell(row, figure_table[figure].keys[i], figure_table[figure].labels[i], value);
    }
}

static void fill_row(struct row *row, const struct comparison *comparison,
                     const struct layout *layout, const struct pair *pair)
{
    for (enum figure figure = 0; figure < FIGURES; figure++)
        if (figure < PEAK_BYTES ||
            (comparison->of_whole_runs && (figure != PEAK_BYTES || layout->has_sites)))
            add_figure(row, pair, figure);
    add_cell(row, "space", "space", viz_text(pair->space));
    if (layout->name_key)
        add_cell(row, layout->name_key, layout->name_label, viz_text(pair->name));
    if (layout->has_sites) {
        add_cell(row, "site", "site", viz_frame(pair->sites[AFTER] ?: pair->sites[BEFORE]));
        add_cell(row, "site_before", NULL, viz_frame(pair->sites[BEFORE]));
        add_cell(row, "site_after", NULL, viz_frame(pair->sites[AFTER]));
        add_cell(row, "stack", NULL, viz_stack(pair->stack));
    }
}

/* Takes the pairs, and gives how many have changed. */
static int64_t show_pairs(const struct comparison *comparison, struct layout layout,
                          GPtrArray *pairs, struct viz_node *document)
{
    struct row heading = {0};
    fill_row(&heading, comparison, &layout, &(struct pair){0});
    struct viz_node *table = viz_table(document, layout.key, layout.label, heading.columns);
    int64_t changed = 0, omitted = 0;
    for (unsigned i = 0; i < pairs->len; i++) {
        bool is_total = !layout.name_key;
        if (!is_total && !pair_has_changed(pairs->pdata[i]))
            continue;
        if (!is_total && comparison->limit > 0 && (double)changed >= comparison->limit) {
            omitted++;
            continue;
        }
        struct row row = {0};
        fill_row(&row, comparison, &layout, pairs->pdata[i]);
        viz_row(table, row.cells, row.count);
        changed++;
    }
    if (omitted)
        viz_paragraph(document, VIZ_MUTED, "%s; --limit 0 lists all.",
                      VIZ_COUNTED(omitted, "more rows"));
    g_ptr_array_unref(pairs);
    return changed + omitted;
}

/* Gives whether its record is complete. */
static bool show_side(const struct comparison *comparison, unsigned index,
                      struct viz_node *document)
{
    const struct side *side = comparison->sides[index];
    const char *key = index == BEFORE ? "before" : "after";
    struct viz_node *section = viz_section(document, key, NULL);
    int64_t peak = 0;
    for (unsigned i = 0; i < side->context->processes->len; i++)
        peak = MAX(peak,
                   g_array_index(side->context->processes, struct process_info, i).peak_heap_bytes);
    g_autofree char *words =
        comparison->of_whole_runs
            ? g_strdup_printf("%s, peak heap %s", side->context->path, VIZ_WORDS(viz_bytes(peak)))
            : g_strdup_printf("%s at %s", side->context->path, side->moment);
    viz_field(section, NULL, key, viz_text(words));
    viz_field(section, "record", NULL, viz_text(side->context->path));
    viz_field(section, "mark", NULL, viz_text(side->moment));
    viz_field(section, "peak_heap_bytes", NULL, viz_bytes(peak));
    if (index == BEFORE && side->context == comparison->sides[AFTER]->context)
        return true;
    return overview_show_brief(side->context, viz_section(section, "run", NULL));
}

static struct viz_node *show_comparison(const struct comparison *comparison)
{
    struct side *const *sides = comparison->sides;
    struct viz_node *document = viz_document(NULL);
    bool is_complete = show_side(comparison, BEFORE, document);
    is_complete &= show_side(comparison, AFTER, document);
    show_pairs(comparison, (struct layout){.key = "totals", .label = "In all"},
               pairs_by_name(sides, BY_SPACE), document);
    int64_t changed =
        show_pairs(comparison, (struct layout){"sites", "By site", "type", "type or pool", true},
                   pairs_by_site(sides), document);
    show_pairs(comparison, (struct layout){"types", "By type or pool", "type", "name", false},
               pairs_by_name(sides, BY_TYPE), document);
    show_pairs(comparison, (struct layout){"tags", "By tag", "tag", "tag", false},
               pairs_by_name(sides, BY_TAG), document);
    viz_field(document, "changed_sites", NULL, viz_count(changed));

    g_autoptr(GString) verdict = g_string_new(NULL);
    g_string_printf(verdict, "%s changed.", changed ? VIZ_COUNTED(changed, "sites") : "No site");
    if (sides[BEFORE]->context != sides[AFTER]->context) {
        g_autofree char *tally =
            diff_findings(sides[BEFORE]->context, sides[AFTER]->context, document);
        g_string_append_printf(verdict, " Findings: %s.", tally);
    }
    if (!is_complete)
        g_string_append(verdict, " That covers only what was recorded.");
    viz_paragraph(viz_section(document, NULL, NULL), is_complete ? VIZ_PLAIN : VIZ_CAUTION, "%s",
                  verdict->str)
        ->role = VIZ_VERDICT;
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
    g_hash_table_iter_init(&iterator, sides[BEFORE]->snapshots);
    for (void *process; g_hash_table_iter_next(&iterator, &process, NULL);)
        if (g_hash_table_contains(sides[AFTER]->snapshots, process))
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
    if (!from && !to && !(from = to = side_usual_mark(context)))
        return fail(error, "%s repeats no mark; give a second record, or --from and --to",
                    context->path);
    if (!(sides[BEFORE] = side_new(context, from ?: "start", FIRST_OCCURRENCE, error)) ||
        !(sides[AFTER] = side_new(context, to, LAST_OCCURRENCE, error)))
        return false;
    return share_a_process(sides) ||
           fail(error, "no process of %s has both \"%s\" and \"%s\"", context->path,
                sides[BEFORE]->moment, sides[AFTER]->moment);
}

static struct viz_node *diff(struct invocation *invocation, GError **error)
{
    struct comparison comparison = {.limit = DEFAULT_LIMIT};
    struct side **sides = comparison.sides;
    bool has_two = invocation_operand(invocation, 1) != NULL;
    struct viz_node *document = NULL;
    if (invocation_quantity(invocation, "limit", UNIT_COUNT, &comparison.limit, error) &&
        (has_two ? open_two_runs : open_two_marks)(invocation, sides, error)) {
        comparison.of_whole_runs = has_two && sides[BEFORE]->is_at_end && sides[AFTER]->is_at_end;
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
