/* Makes tallies, and reads those of the record. */
#include "analyses/inference/tally.h"

#include "analyses/inference/locals.h"
#include "analyses/inference/tally.sql.h"
#include "core/numbers.h"

/* Leaves room for sums, whatever a damaged record says. */
static const int64_t MOST_CALLS = INT64_MAX >> 20;

struct tally *tally_new(void)
{
    struct tally *tally = g_new0(struct tally, 1);
    tally->calls = g_array_new(FALSE, FALSE, sizeof(struct call_count));
    tally->portions = g_array_new(FALSE, FALSE, sizeof(struct portion));
    return tally;
}

void tally_free(void *tally)
{
    struct tally *parts = tally;
    g_array_unref(parts->calls);
    g_array_unref(parts->portions);
    g_clear_pointer(&parts->history, g_array_unref);
    g_free(parts);
}

void tally_add(struct tally *tally, uint32_t stack, int64_t count)
{
    if (count)
        g_array_append_val(tally->calls, ((struct call_count){stack, count}));
}

int64_t tally_surplus(const struct tally *tally)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < tally->calls->len; i++)
        sum += g_array_index(tally->calls, struct call_count, i).count;
    return sum;
}

int64_t tally_times_objects(const struct tally *tally, int64_t calls)
{
    double product = (double)calls * (double)tally->objects;
    return (int64_t)CLAMP(product, -(double)MOST_CALLS, (double)MOST_CALLS);
}

guint tally_hash(const void *key)
{
    const GArray *calls = ((const struct tally *)key)->calls;
    uint64_t hash = 0;
    EACH (const struct call_count, call, calls)
        hash = (hash * 1000003 + call->stack) * 1000003 + (uint64_t)call->count;
    return (guint)(hash ^ hash >> 32);
}

gboolean tally_equal(const void *left, const void *right)
{
    const GArray *a = ((const struct tally *)left)->calls,
                 *b = ((const struct tally *)right)->calls;
    bool is_same = a->len == b->len;
    for (unsigned i = 0; is_same && i < a->len; i++) {
        struct call_count x = g_array_index(a, struct call_count, i);
        struct call_count y = g_array_index(b, struct call_count, i);
        is_same = x.stack == y.stack && x.count == y.count;
    }
    return is_same;
}

void tally_read(struct tally *tally, const char *text, int sign)
{
    for (int64_t cell[TALLY_FIELDS]; numbers_next_row(&text, cell, G_N_ELEMENTS(cell));)
        tally_add(tally, (uint32_t)cell[TALLY_STACK],
                  sign * CLAMP(cell[TALLY_COUNT], -MOST_CALLS, MOST_CALLS));
}

GArray *tally_load_history(struct context *context, int64_t object)
{
    g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(struct call_count));
    const struct history_row *row = sql_history(context->record, object);
    const char *text = row ? row->history : NULL;
    for (int64_t call[HISTORY_FIELDS]; numbers_next_row(&text, call, G_N_ELEMENTS(call));) {
        if (call[HISTORY_ACTION] != CALL_TAKE && call[HISTORY_ACTION] != CALL_RELEASE)
            return NULL;
        struct call_count entry = {(uint32_t)call[HISTORY_STACK],
                                   call[HISTORY_ACTION] == CALL_TAKE ? 1 : -1};
        g_array_append_val(history, entry);
    }
    return g_steal_pointer(&history);
}

void tallies_load_balances(struct context *context, const char *type, bool over_released,
                           GPtrArray *tallies)
{
    EACH_ROW (row, sql_balances(context->record, type)) {
        struct tally *tally = tally_new();
        tally_read(tally, row->tally, over_released ? -1 : 1);
        if (!over_released)
            tally_drop_locals(tally, context);
        tally->objects = row->count;
        if (tally_surplus(tally) == 0 || (over_released && tally_surplus(tally) > 0))
            g_ptr_array_add(tallies, tally);
        else
            tally_free(tally);
    }
}
