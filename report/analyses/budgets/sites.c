/* Adds up the sites that a budget selects: at the end, at each snapshot and at each cycle. */
#include "analyses/budgets/measure.h"
#include "analyses/budgets/sites.sql.h"

#include <math.h>

struct cycle {
    int64_t marks;
    GArray *totals; /* struct viz_point: a mark's number, and what was alive then */
};

/* The selected sites of one space of one process. */
struct part {
    enum space space;
    uint32_t process;
    struct part *next; /* of the same process */
    int64_t final, at_heap_peak, least_peak, most_peak;
    int64_t now;        /* during the replay */
    GHashTable *cycles; /* by name */
};

struct member {
    struct part *part;
    int64_t now;
};

struct selection {
    struct context *context;
    const struct budget *budget;
    uint32_t wants_bytes;
    GPtrArray *parts;
    GHashTable *by_process; /* to its first part */
    GHashTable *members;    /* by site */
};

static void cycle_free(void *data)
{
    struct cycle *cycle = data;
    g_array_unref(cycle->totals);
    g_free(cycle);
}

static void part_free(void *data)
{
    struct part *part = data;
    g_hash_table_unref(part->cycles);
    g_free(part);
}

static struct part *find_part(struct selection *selection, uint32_t process, enum space space)
{
    struct part *first = g_hash_table_lookup(selection->by_process, GUINT_TO_POINTER(process));
    for (struct part *part = first; part; part = part->next)
        if (part->space == space)
            return part;
    struct part *part = g_new(struct part, 1);
    *part = (struct part){.space = space,
                          .process = process,
                          .next = first,
                          .cycles = g_hash_table_new_full(NULL, NULL, NULL, cycle_free)};
    g_ptr_array_add(selection->parts, part);
    g_hash_table_insert(selection->by_process, GUINT_TO_POINTER(process), part);
    return part;
}

static void select_sites(struct selection *selection)
{
    struct context *context = selection->context;
    const struct selector *selector = &selection->budget->selector;
    EACH_ROW (row, sql_sites(context->record, selection->wants_bytes)) {
        struct subject subject = {.type = row->type, .tag = row->tag, .pool = row->pool};
        if (selector_needs_stack(selector))
            subject.stack = context_stack(context, row->stack);
        if (!measure_includes(selection->budget, row->space) ||
            !selector_matches(selector, &subject))
            continue;
        struct member *member = g_new0(struct member, 1);
        struct part *part = member->part = find_part(selection, (uint32_t)row->process, row->space);
        g_hash_table_insert(selection->members, GINT_TO_POINTER(row->id), member);
        part->final += row->live;
        part->at_heap_peak += row->at_heap_peak;
        part->most_peak += row->most_peak;
        part->least_peak =
            MAX(MAX(part->least_peak, row->least_peak), MAX(part->final, part->at_heap_peak));
    }
}

static void apply_changes(struct selection *selection, int64_t snapshot)
{
    EACH_ROW (row, sql_changes(selection->context->record, selection->wants_bytes, snapshot)) {
        struct member *member = g_hash_table_lookup(selection->members, GINT_TO_POINTER(row->site));
        if (member) {
            member->part->now += row->live - member->now;
            member->now = row->live;
        }
    }
}

static void add_mark(struct part *part, const char *name, bool is_thinned)
{
    struct cycle *cycle = g_hash_table_lookup(part->cycles, name);
    if (!cycle) {
        cycle = g_new(struct cycle, 1);
        *cycle = (struct cycle){.totals = g_array_new(FALSE, FALSE, sizeof(struct viz_point))};
        g_hash_table_insert(part->cycles, (void *)name, cycle);
    }
    struct viz_point total = {cycle->marks++, part->now};
    if (!is_thinned)
        g_array_append_val(cycle->totals, total);
}

static void replay(struct selection *selection)
{
    struct context *context = selection->context;
    EACH_ROW (row, sql_snapshots(context->record)) {
        struct part *part =
            g_hash_table_lookup(selection->by_process, GUINT_TO_POINTER(row->process));
        const char *cycle = context_text(context, row->cycle);
        if (part)
            apply_changes(selection, row->id);
        for (; part; part = part->next) {
            part->least_peak = MAX(part->least_peak, part->now);
            if (cycle)
                add_mark(part, cycle, row->is_thinned);
        }
    }
}

static int by_value(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/*
 * The median slope between marks half the run apart, which neither one large level nor a buffer
 * that grows in rare jumps can fool. The first mark is left out as warm-up.
 */
static int64_t growth_of(const GArray *totals)
{
    unsigned lag = (totals->len - 1) / 2;
    g_autoptr(GArray) slopes = g_array_new(FALSE, FALSE, sizeof(double));
    for (unsigned i = 1; i + lag < totals->len; i++) {
        const struct viz_point *from = &g_array_index(totals, struct viz_point, i),
                               *to = from + lag;
        double slope = (double)(to->y - from->y) / (double)(to->x - from->x);
        g_array_append_val(slopes, slope);
    }
    g_array_sort(slopes, by_value);
    return (int64_t)ceil(g_array_index(slopes, double, (slopes->len - 1) / 2));
}

static struct reading measure_growth(struct selection *selection)
{
    struct context *context = selection->context;
    double needed = MAX(context_threshold(context, THRESHOLD_BUDGET_MIN_CYCLES), 3);
    struct reading reading = {.state = MEASURE_NO_MATCH};
    unsigned most_marks = 0;
    replay(selection);
    for (unsigned i = 0; i < selection->parts->len; i++) {
        const struct part *part = selection->parts->pdata[i];
        g_autoptr(GList) cycles = g_hash_table_get_values(part->cycles);
        for (const GList *cycle = cycles; cycle; cycle = cycle->next) {
            const GArray *totals = ((const struct cycle *)cycle->data)->totals;
            most_marks = MAX(most_marks, totals->len);
            if (totals->len < needed)
                continue;
            int64_t growth = growth_of(totals);
            measure_offer(&reading, context, part->process, part->space, growth, growth);
        }
    }
    if (selection->parts->len == 0 || most_marks >= needed)
        return reading;
    g_autofree char *why = g_strdup_printf("the run has %s of one name, and %.0f are needed",
                                           VIZ_COUNTED(most_marks, "cycle marks"), needed);
    return (struct reading){.why = context_text(context, why)};
}

static struct reading bound_peak(const struct selection *selection)
{
    struct reading reading = {.state = MEASURE_NO_MATCH};
    for (unsigned i = 0; i < selection->parts->len; i++) {
        const struct part *part = selection->parts->pdata[i];
        int64_t least = part->least_peak, most = MAX(part->most_peak, least);
        const struct process_info *process = context_process(selection->context, part->process);
        if (selector_is_empty(&selection->budget->selector) && part->space == SPACE_HEAP)
            least = most =
                selection->wants_bytes ? process->peak_heap_bytes : process->peak_heap_count;
        measure_offer(&reading, selection->context, part->process, part->space, least, most);
    }
    return reading;
}

/* What the groups say narrows what the sites say. Groups leave out the heap as a whole. */
static struct reading narrow_peak(const struct selection *selection, struct reading sites)
{
    struct reading groups = {.state = MEASURE_NO_MATCH};
    if (!measure_groups(selection->context, selection->budget, &groups) ||
        groups.state != MEASURE_KNOWN)
        return sites;
    if (groups.least >= sites.least) {
        sites.least = groups.least;
        sites.space = groups.space;
    }
    sites.most = MAX(sites.least, MIN(sites.most, groups.most));
    return sites;
}

static struct reading measure_peak(struct selection *selection)
{
    struct reading reading = narrow_peak(selection, bound_peak(selection));
    if (reading.least == reading.most)
        return reading;
    replay(selection);
    return narrow_peak(selection, bound_peak(selection));
}

static struct reading measure_final(const struct selection *selection)
{
    struct reading reading = {.state = MEASURE_NO_MATCH};
    for (unsigned i = 0; i < selection->parts->len; i++) {
        const struct part *part = selection->parts->pdata[i];
        measure_offer(&reading, selection->context, part->process, part->space, part->final,
                      part->final);
    }
    return reading;
}

struct reading measure_sites(struct context *context, const struct budget *budget)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(part_free);
    g_autoptr(GHashTable) by_process = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct selection selection = {.context = context,
                                  .budget = budget,
                                  .wants_bytes = metric_table[budget->metric].unit == UNIT_BYTES,
                                  .parts = parts,
                                  .by_process = by_process,
                                  .members = members};
    select_sites(&selection);
    if (budget->metric == METRIC_GROWTH_PER_CYCLE)
        return measure_growth(&selection);
    return budget->metric == METRIC_PEAK_BYTES || budget->metric == METRIC_PEAK_COUNT
               ? measure_peak(&selection)
               : measure_final(&selection);
}
