/* Lays pairs out as rows, with the figures that the comparison has. */
#include "commands/diff/tables.h"

#include "cli/limit.h"
#include "core/tables.h"

enum { FIELDS = 3, OTHER_COLUMNS = 8 };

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
    const char *name; /* the column that has a pair's name; NULL for totals and sites */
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

static void add_figure(struct row *row, const struct pair *pair, enum figure figure, bool is_known)
{
    enum viz_type type = figure_table[figure].type;
    int64_t values[FIELDS] = {pair_change(pair).of[figure], pair->figures[BEFORE].of[figure],
                              pair->figures[AFTER].of[figure]};
    for (unsigned i = 0; i < FIELDS; i++) {
        struct viz_value value = VIZ_VALUE(type, integer, values[i]);
        value.is_change = i == 0;
        add_cell(row, figure_table[figure].keys[i], figure_table[figure].labels[i],
                 is_known ? value : viz_null());
    }
}

static void fill_row(struct row *row, const struct comparison *comparison,
                     const struct layout *layout, const struct pair *pair)
{
    for (enum figure figure = 0; figure < FIGURES; figure++)
        if (figure != PEAK_BYTES || layout->has_sites)
            add_figure(row, pair, figure, comparison->of_whole_runs || (int)figure < LIVE_FIGURES);
    add_cell(row, "space", "space", viz_text(space_words[pair->space]));
    if (layout->name)
        add_cell(row, layout->name, layout->name, viz_text(pair->name));
    if (layout->has_sites) {
        bool is_pool = pair->space == SPACE_POOL;
        add_cell(row, "type", "type", viz_text(is_pool ? NULL : pair->name));
        add_cell(row, "pool", "pool", viz_text(is_pool ? pair->name : NULL));
        add_cell(row, "site", "site", viz_frame(pair->sites[AFTER] ?: pair->sites[BEFORE]));
        add_cell(row, "site_before", NULL, viz_frame(pair->sites[BEFORE]));
        add_cell(row, "site_after", NULL, viz_frame(pair->sites[AFTER]));
        add_cell(row, "stack", NULL, viz_stack(pair->stack));
    }
}

static void add_row(struct viz_node *table, const struct comparison *comparison,
                    const struct layout *layout, const struct pair *pair)
{
    struct row row = {0};
    fill_row(&row, comparison, layout, pair);
    viz_row(table, row.cells, row.count);
}

/* Takes the pairs, and gives how many have changed. */
static int64_t show_pairs(const struct comparison *comparison, struct layout layout,
                          GPtrArray *pairs, struct viz_node *document)
{
    struct row heading = {0};
    fill_row(&heading, comparison, &layout, &(struct pair){0});
    struct viz_node *table = viz_table(document, layout.key, layout.label, heading.columns);
    int64_t changed = 0;
    EACH_POINTER (const struct pair, pair, pairs)
        if (pair_has_changed(pair) && changed++ < comparison->limit)
            add_row(table, comparison, &layout, pair);
    limit_show_omitted(document, layout.key, changed, comparison->limit);
    g_ptr_array_unref(pairs);
    return changed;
}

/* Programs get every space, and people those that changed. */
static void show_totals(const struct comparison *comparison, struct viz_node *document)
{
    const struct layout layout = {0};
    struct row heading = {0};
    fill_row(&heading, comparison, &layout, &(struct pair){0});
    struct viz_node *all = table_for(FOR_PROGRAMS, document, "totals", NULL, heading.columns);
    struct viz_node *changed = viz_table(document, NULL, "In all", heading.columns);
    g_autoptr(GPtrArray) pairs = pairs_by_name(comparison->sides, BY_SPACE);
    EACH_POINTER (const struct pair, pair, pairs) {
        add_row(all, comparison, &layout, pair);
        if (pair_has_changed(pair))
            add_row(changed, comparison, &layout, pair);
    }
}

int64_t tables_show(const struct comparison *comparison, struct viz_node *document)
{
    struct side *const *sides = comparison->sides;
    show_totals(comparison, document);
    int64_t changed = show_pairs(comparison, (struct layout){"sites", "By site", .has_sites = true},
                                 pairs_by_site(sides), document);
    show_pairs(comparison, (struct layout){"types", "By type", .name = "type"},
               pairs_by_name(sides, BY_TYPE), document);
    show_pairs(comparison, (struct layout){"pools", "By pool", .name = "pool"},
               pairs_by_name(sides, BY_POOL), document);
    show_pairs(comparison, (struct layout){"tags", "By tag", .name = "tag"},
               pairs_by_name(sides, BY_TAG), document);
    return changed;
}
