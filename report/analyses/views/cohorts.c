/* Gives a page what it needs to say what was born between any two marks and is still alive. */
#include "analyses/views/cohorts.sql.h"
#include "analyses/views/course.h"

enum { MOST_ORIGINS = 300, MOST_CELLS = 30000 };

/* The sources that share a space, a name and a line. */
struct origin {
    const struct source *source; /* any one of them */
    int64_t weight;
    unsigned cells, row;
};

struct cell {
    unsigned origin, born, at;
    int64_t count, bytes;
};

static guint hash_origin(const void *key)
{
    const struct source *source = key;
    return g_direct_hash(source->site) * 31 + g_direct_hash(source->name);
}

static gboolean is_same_origin(const void *left, const void *right)
{
    const struct source *a = left, *b = right;
    return a->space == b->space && a->site == b->site && a->name == b->name;
}

static GArray *group_origins(const struct course *course)
{
    GArray *origins = g_array_new(FALSE, FALSE, sizeof(struct origin));
    g_autoptr(GHashTable) firsts = g_hash_table_new(hash_origin, is_same_origin);
    for (unsigned i = 0; i < course->sources->len; i++) {
        struct source *source = course->sources->pdata[i];
        const struct source *first = g_hash_table_lookup(firsts, source);
        source->group = first ? first->group : origins->len;
        if (!first) {
            g_hash_table_add(firsts, source);
            g_array_append_vals(origins, &(struct origin){.source = source}, 1);
        }
    }
    return origins;
}

/* The row of the first shown mark that closes `epoch` or a later one. Row 0 is the start. */
static unsigned mark_after(const GArray *epochs, int64_t epoch)
{
    unsigned low = 0, high = epochs->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(epochs, int64_t, middle) < epoch)
            low = middle + 1;
        else
            high = middle;
    }
    return low + 1;
}

static void load_cells(const struct block_cohorts_row *first, const struct course *course,
                       const GArray *epochs, GArray *cells)
{
    struct {
        int64_t site, born, count, bytes;
    } before = {0};
    EACH_ROW (row, first) {
        if (row->site != before.site || row->born_epoch != before.born)
            before = (typeof(before)){row->site, row->born_epoch, 0, 0};
        const struct source *source = course_source(course, before.site);
        if (!source)
            continue;
        struct cell cell = {source->group, mark_after(epochs, before.born),
                            mark_after(epochs, row->epoch), row->live_count - before.count,
                            row->live_bytes - before.bytes};
        before.count += cell.count;
        before.bytes += cell.bytes;
        g_array_append_val(cells, cell);
    }
}

static int by_place(const void *left, const void *right)
{
    const struct cell *a = left, *b = right;
    return ORDER(a->origin, b->origin) ?: ORDER(a->born, b->born) ?: ORDER(a->at, b->at);
}

static void merge_cells(GArray *cells)
{
    g_array_sort(cells, by_place);
    struct cell *all = (struct cell *)cells->data;
    unsigned kept = 0;
    for (unsigned i = 0; i < cells->len;) {
        struct cell sum = all[i];
        for (i++; i < cells->len && by_place(&sum, &all[i]) == 0; i++) {
            sum.count += all[i].count;
            sum.bytes += all[i].bytes;
        }
        if (sum.count || sum.bytes)
            all[kept++] = sum;
    }
    g_array_set_size(cells, kept);
}

static int leaks_and_largest_first(const void *left, const void *right)
{
    const struct origin *a = *(struct origin *const *)left, *b = *(struct origin *const *)right;
    return ORDER(b->source->leak.is_error, a->source->leak.is_error) ?: ORDER(b->weight, a->weight);
}

static GPtrArray *rank_origins(GArray *origins, const GArray *cells)
{
    GPtrArray *ranked = g_ptr_array_new();
    for (unsigned i = 0; i < cells->len; i++) {
        const struct cell *cell = &g_array_index(cells, struct cell, i);
        struct origin *origin = &g_array_index(origins, struct origin, cell->origin);
        origin->weight += MAX(cell->bytes, 0) + MAX(cell->count, 0);
        if (origin->cells++ == 0)
            g_ptr_array_add(ranked, origin);
    }
    g_ptr_array_sort(ranked, leaks_and_largest_first);
    return ranked;
}

static void show_origin(const struct source *source, struct viz_node *table)
{
    static const char *const nouns[SPACES] = {[SPACE_HEAP] = "heap blocks",
                                              [SPACE_MAPPING] = "mappings",
                                              [SPACE_FILE] = "mapped files",
                                              [SPACE_THREAD] = "threads",
                                              [SPACE_POOL] = "pool blocks"};
    const char *noun = nouns[source->space] ?: space_words[source->space];
    g_autofree char *what = g_strjoin(": ", noun, source->name, NULL);
    VIZ_ROW(table, viz_text(what), viz_frame(source->site));
}

/* Gives each origin its row. Those that the page has no room for share the last. */
static void show_origins(const GPtrArray *ranked, struct viz_node *timeline)
{
    static const struct viz_column columns[] = {{"what", NULL}, {"site", NULL}, {0}};
    struct viz_node *table = viz_table(timeline, "origins", NULL, columns);
    unsigned shown = 0, cells = 0;
    for (unsigned i = 0; i < ranked->len; i++) {
        struct origin *origin = ranked->pdata[i];
        origin->row = shown;
        cells += origin->cells;
        if (shown < MOST_ORIGINS && cells <= MOST_CELLS) {
            show_origin(origin->source, table);
            shown++;
        }
    }
    if (shown < ranked->len)
        VIZ_ROW(table, viz_text(VIZ_COUNTED(ranked->len - shown, "smaller sites")), viz_null());
}

void course_show_cohorts(struct context *context, const struct course *course,
                         struct viz_node *timeline)
{
    g_autoptr(GArray) epochs = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (unsigned i = 0; i < course->moments->len; i++)
        if (course_moment(course, i)->name)
            g_array_append_val(epochs, course_moment(course, i)->epoch);

    g_autoptr(GArray) origins = group_origins(course);
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(struct cell));
    load_cells(sql_block_cohorts(context->record, course->process), course, epochs, cells);
    load_cells(sql_object_cohorts(context->record, course->process), course, epochs, cells);
    merge_cells(cells);
    g_autoptr(GPtrArray) ranked = rank_origins(origins, cells);
    show_origins(ranked, timeline);
    for (unsigned i = 0; i < cells->len; i++) {
        struct cell *cell = &g_array_index(cells, struct cell, i);
        cell->origin = g_array_index(origins, struct origin, cell->origin).row;
    }
    merge_cells(cells);

    static const struct viz_column columns[] = {{"origin", NULL}, {"born", NULL},  {"at", NULL},
                                                {"count", NULL},  {"bytes", NULL}, {0}};
    struct viz_node *table = viz_table(timeline, "cohorts", NULL, columns);
    for (unsigned i = 0; i < cells->len; i++) {
        const struct cell *cell = &g_array_index(cells, struct cell, i);
        VIZ_ROW(table, viz_id(cell->origin), viz_id(cell->born), viz_id(cell->at),
                viz_count(cell->count), viz_bytes(cell->bytes));
    }
}
