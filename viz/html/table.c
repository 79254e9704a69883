/* Tables as HTML. Rows after the first few wait in a template, which costs a browser no layout. */
#include "html/data.h"
#include "html/html.h"
#include "words.h"

#include <inttypes.h>

enum { FIRST_ROWS = 50, MOST_ROWS = 5000, TABLE_BYTES = 1500000, ALL_TABLE_BYTES = 3000000 };

/* The first cell of each column that has a value; VIZ_NULL for a column that people do not see. */
static struct viz_value *column_samples(const struct viz_table *table)
{
    unsigned columns = table->columns->len;
    struct viz_value *samples = g_new0(struct viz_value, columns);
    for (unsigned i = 0; i < table->cells->len; i++)
        if (!samples[i % columns].type &&
            g_array_index(table->columns, struct viz_column, i % columns).label)
            samples[i % columns] = g_array_index(table->cells, struct viz_value, i);
    return samples;
}

static bool is_numeric(enum viz_type type)
{
    return type >= VIZ_ID && type <= VIZ_SHARE;
}

static void put_cell(struct html *html, struct viz_value cell)
{
    if (cell.type == VIZ_FRAME) {
        markup(html->out, "<td>");
        html_frame(html, cell.frame);
    } else if (cell.type == VIZ_STACK) {
        markup(html->out, "<td data-stack='%u'>", data_add_stack(html->data, cell.stack));
    } else {
        g_autofree char *text = words_value(cell, html->root);
        bool is_real = cell.type == VIZ_NUMBER || cell.type == VIZ_SHARE;
        if (is_real) /* markup keeps one decimal, and the script only sorts by this */
            markup(html->out, "<td data-n='%.1f'>%s", cell.number * 1e6, text);
        else if (is_numeric(cell.type))
            markup(html->out, "<td data-n='%" PRId64 "'>%s", cell.integer, text);
        else
            markup(html->out, "<td>%s", text);
    }
    markup(html->out, "</td>");
}

static void put_head(struct html *html, const struct viz_table *table,
                     const struct viz_value *samples)
{
    markup(html->out, "<thead><tr>");
    for (unsigned i = 0; i < table->columns->len; i++) {
        enum viz_type type = samples[i].type;
        if (!type)
            continue;
        markup(html->out, "<th scope='col' class='%s'>",
               is_numeric(type)    ? "number"
               : type == VIZ_STACK ? "stacks"
                                   : "");
        markup(html->out, samples[i].is_change ? "change in\n%s</th>" : "%s</th>",
               g_array_index(table->columns, struct viz_column, i).label);
    }
    markup(html->out, "</tr></thead>\n");
}

static size_t page_bytes(const struct html *html)
{
    return html->out->len + data_stack_bytes(html->data);
}

void html_table(struct html *html, const struct viz_table *table)
{
    unsigned columns = table->columns->len, rows = table->cells->len / columns, row = 0;
    g_autofree struct viz_value *samples = column_samples(table);
    size_t start = page_bytes(html);
    size_t room = MIN(TABLE_BYTES, ALL_TABLE_BYTES - MIN(html->table_bytes, ALL_TABLE_BYTES));
    markup(html->out, "<div class='table'><table>");
    put_head(html, table, samples);
    markup(html->out, "<tbody>");
    for (; row < MIN(rows, MOST_ROWS) && (row < FIRST_ROWS || page_bytes(html) - start < room);
         row++) {
        markup(html->out, row == FIRST_ROWS ? "<template><tr>" : "<tr>");
        for (unsigned i = 0; i < columns; i++)
            if (samples[i].type)
                put_cell(html, g_array_index(table->cells, struct viz_value, row * columns + i));
        markup(html->out, "</tr>\n");
    }
    markup(html->out,
           row > FIRST_ROWS ? "</template></tbody></table></div>\n" : "</tbody></table></div>\n");
    html->table_bytes += page_bytes(html) - start;
    if (row < rows)
        html_note(html, "The first %s of %s fit this page; text and JSON have them all.",
                  VIZ_WORDS(viz_count(row)), VIZ_COUNTED(rows, "rows"));
}
