/*
 * fragmentation: the allocator holds far more than is live, because of blocks that stay. Most
 * programs leave much free space for a moment, as they tear down. So it must either have lasted, or
 * lie in many small holes between the survivors of a few stacks.
 */
#include "core/site.h"
#include "core/tables.h"
#include "finders/fragmentation.sql.h"
#include "finders/list.h"

enum {
    MOST_ROWS = 8,
    LARGE_ANYWHERE = 4, /* times the least size; less must be most of the process */
    /* At the end, a stack's survivors count only if they are many, and no mere traces. */
    FEWEST_HOLES = 32,
    MOST_PINNED_PER_BYTE = 4096,
};

/* The survivors of one line. */
struct line {
    const struct viz_frame *site;
    const struct viz_stack *stack; /* the one that pins most */
    const char *tag;
    uint64_t live_count, live_bytes, holes, bytes;
};

struct pins {
    GPtrArray *lines; /* those that pin most first */
    double bytes, scattered_bytes;
};

static int pinning_most_first(const void *a, const void *b)
{
    return ORDER((*(struct line *const *)b)->bytes, (*(struct line *const *)a)->bytes);
}

static struct pins read_pins(struct context *context, int64_t fragmentation)
{
    struct pins pins = {.lines = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GHashTable) by_site = g_hash_table_new(NULL, NULL);
    EACH_ROW (row, sql_pins(context->record, fragmentation)) {
        const struct viz_stack *stack = context_stack(context, row->stack);
        const struct viz_frame *site = site_of_memory(stack);
        struct line *line = g_hash_table_lookup(by_site, site);
        if (!line) {
            line = g_new(struct line, 1);
            *line = (struct line){site, stack, .tag = context_text(context, row->tag)};
            g_hash_table_insert(by_site, (void *)site, line);
            g_ptr_array_add(pins.lines, line);
        }
        line->live_count += (uint64_t)row->live_count;
        line->live_bytes += (uint64_t)row->live_bytes;
        line->holes += (uint64_t)row->holes;
        line->bytes += (uint64_t)row->bytes;
        pins.bytes += (double)row->bytes;
        if (row->holes >= FEWEST_HOLES)
            pins.scattered_bytes +=
                MIN((double)row->scattered_bytes, (double)row->live_bytes * MOST_PINNED_PER_BYTE);
    }
    g_ptr_array_sort(pins.lines, pinning_most_first);
    return pins;
}

/* For how long the process had about as much free space, and did not use it again. */
static int64_t time_lasted(struct context *context, const struct fragmentations_row *row)
{
    const struct time_with_free_space_row *time =
        row->used_until_ns > row->time_ns
            ? NULL
            : sql_time_with_free_space(context->record, row->process, row->used_until_ns,
                                       row->ended_ns, row->free_bytes / 2,
                                       context_threshold(context, THRESHOLD_FRAGMENTATION_FACTOR));
    return time ? (int64_t)CLAMP(time->ns, 0, 0x1p62) : 0;
}

static bool is_fragmented(struct context *context, const struct fragmentations_row *row,
                          const struct pins *pins)
{
    double half = (double)row->free_bytes / 2,
           life = (double)row->ended_ns - (double)row->started_ns;
    if (row->at_end)
        return pins->scattered_bytes > half;
    return pins->bytes > half &&
           (double)time_lasted(context, row) >=
               MAX(context_threshold(context, THRESHOLD_FRAGMENTATION_MIN_TIME),
                   context_threshold(context, THRESHOLD_FRAGMENTATION_MIN_SPAN) * life);
}

/* A runtime with a heap of its own, or a driver, leaves some tens of MiB as it starts. */
static bool matters(const struct context *context, const struct fragmentations_row *row)
{
    return row->free_bytes > row->resident_bytes / 2 ||
           (double)row->free_bytes >=
               LARGE_ANYWHERE * context_threshold(context, THRESHOLD_FRAGMENTATION_MIN_BYTES);
}

static void show_lines(struct finding *finding, const GPtrArray *lines)
{
    static const struct viz_column columns[] = {{"pinned_bytes", "pinned"}, {"holes", "holes"},
                                                {"live_count", "blocks"},   {"live_bytes", "live"},
                                                {"site", "allocated by"},   {0}};
    struct viz_node *table = table_for(lines->len > 1 ? FOR_BOTH : FOR_PROGRAMS, finding->details,
                                       "survivors", "The survivors that pin most", columns);
    for (unsigned i = 0; i < MIN(lines->len, MOST_ROWS); i++) {
        const struct line *line = lines->pdata[i];
        VIZ_ROW(table, viz_bytes(line->bytes), viz_count(line->holes), viz_count(line->live_count),
                viz_bytes(line->live_bytes), viz_frame(line->site));
    }
}

static char *advise(const struct fragmentations_row *row)
{
    GString *advice = g_string_new("Allocate what stays apart from what is freed: earlier, in one "
                                   "piece or from a pool of its own; or copy it afterwards.");
    if (row->empty_bytes > row->free_bytes / 4)
        g_string_append_printf(advice,
                               " %s is in empty pages, which malloc_trim(0) or your allocator's "
                               "purge would give back.",
                               VIZ_WORDS(viz_bytes(row->empty_bytes)));
    return g_string_free(advice, FALSE);
}

static void add_finding(struct context *context, struct findings *findings,
                        const struct fragmentations_row *row, const GPtrArray *lines)
{
    const struct line *worst = lines->pdata[0];
    struct finding *finding =
        findings_add(findings, KIND_FRAGMENTATION, (uint32_t)row->process, worst->stack);
    finding->site = worst->site;
    finding->tag = worst->tag;
    finding->confidence = CONFIDENCE_INFERRED;
    finding->count = worst->live_count;
    finding->bytes = row->free_bytes;
    int64_t lasted_ns = time_lasted(context, row);
    g_autofree char *when = row->at_end
                                ? g_strdup("at the end")
                                : g_strconcat("for ", VIZ_WORDS(viz_duration(lasted_ns)), NULL);
    finding->message = g_strdup_printf(
        "the allocator kept %s of free space in memory beside %s in use, %s; %s of it is pinned by "
        "%s allocated here",
        VIZ_WORDS(viz_bytes(row->free_bytes)), VIZ_WORDS(viz_bytes(row->used_bytes)), when,
        VIZ_WORDS(viz_bytes(worst->bytes)), VIZ_COUNTED(worst->live_count, "blocks"));
    finding->advice = advise(row);
    viz_field(finding->details, "time_ns", NULL, viz_duration(row->time_ns));
    viz_field(finding->details, "lasted_ns", NULL, viz_duration(lasted_ns));
    viz_field(finding->details, "used_bytes", NULL, viz_bytes(row->used_bytes));
    viz_field(finding->details, "empty_bytes", NULL, viz_bytes(row->empty_bytes));
    show_lines(finding, lines);
}

void find_fragmentation(struct context *context, struct findings *findings)
{
    int64_t reported = 0;
    EACH_ROW (row, sql_fragmentations(
                       context->record,
                       (int64_t)context_threshold(context, THRESHOLD_FRAGMENTATION_MIN_BYTES),
                       context_threshold(context, THRESHOLD_FRAGMENTATION_FACTOR))) {
        if (row->process == reported || !matters(context, row))
            continue;
        struct pins pins = read_pins(context, row->id);
        if (pins.lines->len && is_fragmented(context, row, &pins)) {
            add_finding(context, findings, row, pins.lines);
            reported = row->process;
        }
        g_ptr_array_unref(pins.lines);
    }
}
