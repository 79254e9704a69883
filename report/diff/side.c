/* Finds the moment that the user named, and reads the sites as they were then. */
#include "diff/side.h"

#include "diff/side.sql.h"
#include "input/error.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAMES_SHOWN = 12 };

const char *side_usual_mark(struct context *context)
{
    struct query *row = record_query(context->record, SQL_names, "");
    return query_next(row) && query_int(row, 1) > 1 ? context_text(context, query_text(row, 0))
                                                    : NULL;
}

static bool fail_for_lack_of(struct context *context, const char *mark, GError **error)
{
    g_autoptr(GString) known = g_string_new("start, end");
    struct query *row = record_query(context->record, SQL_names, "");
    for (unsigned shown = 0; query_next(row); shown++) {
        if (shown < MOST_NAMES_SHOWN)
            g_string_append_printf(known, ", \"%s\" (%s)", query_text(row, 0),
                                   VIZ_COUNTED(query_int(row, 1), "times"));
        else if (shown == MOST_NAMES_SHOWN)
            g_string_append(known, " and more");
    }
    return fail(error, "%s has no mark \"%s\"; it has %s", context->path, mark, known->str);
}

/* Leaves the side without snapshots if no process has this mark. */
static bool find_marks(struct side *side, const char *name, int64_t number, GError **error)
{
    enum { PROCESS, ID, NUMBER, THINNED, EARLIER, LATER };
    struct query *row = record_query(side->context->record, SQL_occurrences, "si", name, number);
    while (query_next(row)) {
        if (query_int(row, THINNED))
            return fail(error,
                        "%s: the counts at \"%s#%" PRId64 "\" were thinned; the nearest marks that "
                        "have them are #%" PRId64 " and #%" PRId64,
                        side->context->path, name, query_int(row, NUMBER), query_int(row, EARLIER),
                        query_int(row, LATER));
        g_autofree char *moment = g_strdup_printf("%s#%" PRId64, name, query_int(row, NUMBER));
        side->moment = side->moment ?: context_text(side->context, moment);
        g_hash_table_insert(side->snapshots, GUINT_TO_POINTER(query_int(row, PROCESS)),
                            GINT_TO_POINTER(query_int(row, ID)));
    }
    return true;
}

static void take_every_process(struct side *side, bool at_end)
{
    const GArray *processes = side->context->processes;
    for (unsigned i = 0; i < processes->len; i++)
        g_hash_table_insert(side->snapshots,
                            GUINT_TO_POINTER(g_array_index(processes, struct process_info, i).id),
                            GINT_TO_POINTER(at_end ? AT_END : AT_START));
    side->moment = at_end ? "end" : "start";
    side->is_at_end = at_end;
}

/* A mark may itself be named "end" or "level#2", so it is looked for as it stands first. */
static bool find_moment(struct side *side, const char *mark, enum occurrence occurrence,
                        GError **error)
{
    if (mark && !find_marks(side, mark, occurrence == FIRST_OCCURRENCE ? 1 : -1, error))
        return false;
    if (side->moment)
        return true;
    if (!mark || g_str_equal(mark, "start") || g_str_equal(mark, "end")) {
        take_every_process(side, g_strcmp0(mark, "start") != 0);
        return true;
    }
    const char *sign = strrchr(mark, '#');
    gint64 number;
    if (sign && g_ascii_string_to_signed(sign + 1, 10, G_MININT, G_MAXINT, &number, NULL)) {
        g_autofree char *name = g_strndup(mark, sign - mark);
        if (!find_marks(side, name, number, error))
            return false;
    }
    return side->moment || fail_for_lack_of(side->context, mark, error);
}

struct side *side_new(struct context *context, const char *mark, enum occurrence occurrence,
                      GError **error)
{
    struct side *side = g_new(struct side, 1);
    *side = (struct side){.context = context,
                          .snapshots = g_hash_table_new(NULL, NULL),
                          .holdings = g_array_new(FALSE, FALSE, sizeof(struct holding))};
    if (find_moment(side, mark, occurrence, error))
        return side;
    side_free(side);
    return NULL;
}

void side_free(struct side *side)
{
    if (!side)
        return;
    g_hash_table_unref(side->snapshots);
    g_array_unref(side->holdings);
    g_free(side);
}

static void read_holdings(struct side *side, const struct side *other, struct query *row,
                          unsigned figures)
{
    enum { PROCESS, SPACE, NAME, TAG, STACK, FIRST_FIGURE };
    static const struct figures none;
    struct context *context = side->context;
    while (query_next(row)) {
        struct holding holding = {0};
        for (unsigned i = 0; i < figures; i++)
            holding.figures.of[i] = query_int(row, FIRST_FIGURE + (int)i);
        void *process = GUINT_TO_POINTER(query_int(row, PROCESS));
        if (memcmp(&holding.figures, &none, sizeof none) == 0 ||
            (other && !g_hash_table_contains(other->snapshots, process)))
            continue;
        holding.space = context_text(context, query_text(row, SPACE) ?: "");
        holding.name = context_text(context, query_text(row, NAME));
        holding.tag = context_text(context, query_text(row, TAG));
        holding.stack = context_stack(context, query_int(row, STACK));
        g_array_append_val(side->holdings, holding);
    }
}

void side_load(struct side *side, const struct side *other, bool whole_run)
{
    struct context *context = side->context;
    if (side->is_at_end) {
        read_holdings(side, other, record_query(context->record, SQL_at_end, ""),
                      whole_run ? FIGURES : PEAK_BYTES);
        return;
    }
    for (unsigned i = 0; i < context->processes->len; i++) {
        uint32_t process = g_array_index(context->processes, struct process_info, i).id;
        int64_t snapshot =
            GPOINTER_TO_INT(g_hash_table_lookup(side->snapshots, GUINT_TO_POINTER(process)));
        if (snapshot != AT_START)
            read_holdings(side, other,
                          record_query(context->record, SQL_at_mark, "ui", process, snapshot),
                          PEAK_BYTES);
    }
}
