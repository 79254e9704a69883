/* Reads the sites as they were at the moment that the user named. */
#include "commands/diff/side.h"

#include "commands/diff/side.sql.h"

#include <inttypes.h>
#include <string.h>

static bool check_not_thinned(const struct side *side, GError **error)
{
    EACH (const struct mark, mark, side->moment.marks)
        if (mark->is_thinned)
            return fail(error,
                        "%s: the counts at \"%s#%" PRId64 "\" were thinned; the nearest marks that "
                        "have them are #%" PRId64 " and #%" PRId64,
                        side->context->path, side->moment.name, mark->number, mark->earlier,
                        mark->later);
    return true;
}

struct side *side_new(struct context *context, const char *mark, enum occurrence occurrence,
                      GError **error)
{
    struct named_moment moment;
    if (!marks_find(context, mark, occurrence, &moment, error))
        return NULL;
    struct side *side = g_new(struct side, 1);
    *side = (struct side){context, moment, g_hash_table_new(NULL, NULL),
                          g_array_new(FALSE, FALSE, sizeof(struct holding))};
    EACH (const struct mark, found, moment.marks)
        g_hash_table_add(side->processes, GUINT_TO_POINTER(found->process));
    EACH (const struct process_info, process, context->processes)
        if (moment.when != AT_MARK)
            g_hash_table_add(side->processes, GUINT_TO_POINTER(process->id));
    if (!check_not_thinned(side, error))
        g_clear_pointer(&side, side_free);
    return side;
}

void side_free(struct side *side)
{
    if (!side)
        return;
    g_array_unref(side->moment.marks);
    g_hash_table_unref(side->processes);
    g_array_unref(side->holdings);
    g_free(side);
}

static void read_holdings(struct side *side, const struct side *other,
                          const struct at_end_row *first, bool whole_run)
{
    static const struct figures none;
    struct context *context = side->context;
    EACH_ROW (row, first) {
        struct holding holding = {
            .space = row->space,
            .figures.of = {[LIVE_BYTES] = row->live_bytes, [LIVE_COUNT] = row->live_count}};
        if (whole_run) {
            holding.figures.of[PEAK_BYTES] = row->peak_bytes;
            holding.figures.of[TOTAL_COUNT] = row->total_count;
            holding.figures.of[TOTAL_BYTES] = row->total_bytes;
        }
        void *process = GUINT_TO_POINTER(row->process);
        if (memcmp(&holding.figures, &none, sizeof none) == 0 ||
            (other && !g_hash_table_contains(other->processes, process)))
            continue;
        holding.name = context_text(context, row->name);
        holding.tag = context_text(context, row->tag);
        holding.stack = context_stack(context, row->stack);
        g_array_append_val(side->holdings, holding);
    }
}

void side_load(struct side *side, const struct side *other, bool whole_run)
{
    struct record *record = side->context->record;
    if (side->moment.when == AT_END)
        read_holdings(side, other, sql_at_end(record), whole_run);
    EACH (const struct mark, mark, side->moment.marks)
        read_holdings(side, other, sql_at_mark(record, mark->process, mark->snapshot), false);
}
