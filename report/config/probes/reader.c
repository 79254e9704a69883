/* Reads the names and expressions of a probe file. */
#include "config/probes/reader.h"

#include <string.h>

static bool is_invisible(gunichar letter)
{
    return g_unichar_isspace(letter) || !g_unichar_isprint(letter);
}

/* A name that matches nothing is skipped, so a stray character would go unnoticed. */
static const char *read_name(struct item item)
{
    const char *name = item_text(item);
    if (!name || !*name)
        return "";
    if (is_invisible(g_utf8_get_char(name)) ||
        is_invisible(g_utf8_get_char(g_utf8_prev_char(name + strlen(name)))))
        item_fail(item, "\"%s\" begins or ends with a space or an invisible character", name);
    return name;
}

void read_names(struct probe_set *set, struct item item, GPtrArray *names)
{
    bool is_one = item_is_text(item);
    for (size_t i = 0; i < (is_one ? 1 : item_length(item)); i++) {
        const char *name = read_name(is_one ? item : item_at(item, i));
        g_ptr_array_add(names, (char *)probe_set_text(set, name));
    }
}

void read_functions(const struct reader *reader, struct item call, struct probe_rule *rule)
{
    struct item functions = item_need(call, "functions");
    read_names(reader->set, functions, rule->functions);
    if (!rule->functions->len)
        item_fail(functions, "the list is empty");
}

probe_expression reader_compile(const struct reader *reader, struct item place, const char *text,
                                unsigned inputs, struct probe_rule *rule)
{
    GError *error = NULL;
    probe_expression expression = probe_compile(reader->set, rule, text, inputs, &error);
    item_take_error(place, &error);
    return expression;
}

probe_expression read_expression(const struct reader *reader, struct item item, unsigned inputs,
                                 struct probe_rule *rule)
{
    if (!item_exists(item))
        return 0;
    g_autofree char *number =
        item_is_number(item) ? g_strdup_printf("%.0f", item_quantity(item, UNIT_COUNT, 0)) : NULL;
    return reader_compile(reader, item, number ?: item_text(item) ?: "", inputs, rule);
}
