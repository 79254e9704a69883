/* Looks marks up by name and number. */
#include "core/marks.h"

#include "core/marks.sql.h"

#include <string.h>

enum { MOST_NAMES_SHOWN = 12 };

const char *marks_usual_name(struct context *context)
{
    const struct names_row *row = sql_names(context->record);
    return row && row->uses > 1 ? context_text(context, row->name) : NULL;
}

static bool fail_for_lack_of(struct context *context, const char *mark, GError **error)
{
    g_autoptr(GString) known = g_string_new("start, end");
    const struct names_row *row = sql_names(context->record);
    for (unsigned shown = 0; row; row = NEXT_ROW(row), shown++) {
        if (shown < MOST_NAMES_SHOWN)
            g_string_append_printf(known, ", \"%s\" (%s)", row->name,
                                   VIZ_COUNTED(row->uses, "times"));
        else if (shown == MOST_NAMES_SHOWN)
            g_string_append(known, " and more");
    }
    return fail(error, "%s has no mark \"%s\"; it has %s", context->path, mark, known->str);
}

static bool load_marks(struct context *context, const char *name, int64_t number,
                       struct named_moment *moment)
{
    EACH_ROW (row, sql_occurrences(context->record, name, number)) {
        struct mark mark = {(uint32_t)row->process, row->id,      row->epoch, row->number,
                            row->is_thinned,        row->earlier, row->later};
        g_array_append_val(moment->marks, mark);
    }
    if (!moment->marks->len)
        return false;
    g_autofree char *words = g_strdup_printf("%s#%" G_GINT64_FORMAT, name,
                                             g_array_index(moment->marks, struct mark, 0).number);
    moment->name = context_text(context, name);
    moment->words = context_text(context, words);
    return true;
}

static bool load_numbered(struct context *context, const char *text, struct named_moment *moment)
{
    const char *sign = strrchr(text, '#');
    gint64 number;
    if (!sign || !g_ascii_string_to_signed(sign + 1, 10, G_MININT, G_MAXINT, &number, NULL))
        return false;
    g_autofree char *name = g_strndup(text, sign - text);
    return load_marks(context, name, number, moment);
}

/* A mark may itself be named "end" or "level#2", so it is looked for as it stands first. */
bool marks_find(struct context *context, const char *text, enum occurrence occurrence,
                struct named_moment *moment, GError **error)
{
    *moment =
        (struct named_moment){AT_MARK, .marks = g_array_new(FALSE, FALSE, sizeof(struct mark))};
    if (text &&
        (load_marks(context, text, occurrence, moment) || load_numbered(context, text, moment)))
        return true;
    if (text && !g_str_equal(text, "start") && !g_str_equal(text, "end")) {
        g_clear_pointer(&moment->marks, g_array_unref);
        return fail_for_lack_of(context, text, error);
    }
    moment->when = g_strcmp0(text, "start") == 0 ? AT_START : AT_END;
    moment->words = moment->when == AT_START ? "start" : "end";
    return true;
}
