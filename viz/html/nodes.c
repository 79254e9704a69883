/* Writes each kind of node as HTML. */
#include "chart/chart.h"
#include "html/data.h"
#include "html/html.h"
#include "seen.h"
#include "words.h"

void html_note(struct html *html, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    markup(html->out, "<p class='muted'>%s</p>\n", text);
}

void html_children(struct html *html, const struct viz_node *node)
{
    for (unsigned i = 0; i < node->children->len; i++)
        html_node(html, node->children->pdata[i]);
}

static void put_field(struct html *html, const struct viz_node *node)
{
    if (node->value.type == VIZ_FRAME) {
        html_site(html, node->label, node->value.frame, 1);
    } else if (node->value.type == VIZ_STACK) {
        html_stack(html, node->label, node->value.stack, NULL);
    } else {
        g_autofree char *text = words_value(node->value, html->root);
        markup(html->out,
               "<div class='field'><span class='label'>%s</span><div class='%s'>%s</div></div>\n",
               node->label, viz_emphasis_name(node->emphasis), text);
    }
}

static void put_tree(struct html *html, const struct viz_node *node)
{
    bool branches = false;
    for (unsigned i = 0; i < node->children->len; i++)
        branches |= is_seen(node->children->pdata[i], ON_PAGE);
    markup(html->out,
           branches ? "<details class='tree' open><summary>" : "<div class='tree leaf'>");
    markup(html->out, "<span class='%s'>%s</span>", viz_emphasis_name(node->emphasis), node->label);
    if (node->value.type == VIZ_FRAME) {
        markup(html->out, " <span class='muted'>at</span> ");
        html_frame(html, node->value.frame);
    }
    markup(html->out, branches ? "</summary><div>" : "");
    html_children(html, node);
    markup(html->out, branches ? "</div></details>\n" : "</div>\n");
}

static void put_chart(struct html *html, const struct viz_node *node)
{
    g_autoptr(GString) drawing = g_string_new(NULL);
    int height = chart_draw(drawing, &node->chart);
    markup(html->out, "<figure class='chart'><svg viewBox='0 0 %d %d' role='img' aria-label='%s'>",
           CHART_WIDTH, height, node->label ?: node->chart.y.label);
    g_string_append(html->out, drawing->str);
    markup(html->out, "</svg></figure>\n");
}

static void put_check(struct html *html, const struct viz_node *node)
{
    const char *outcome = viz_outcome_name(node->check.outcome);
    markup(html->out, "<p><span class='badge %s'>%s</span> <strong>%s</strong>: %s</p>\n", outcome,
           outcome, node->label, node->check.message);
}

/* The script draws it from the tables; the prose stays below. */
static void put_widget(struct html *html, const struct viz_node *node, const char *name)
{
    markup(
        html->out,
        "<div class='%s' data-widget='%u'><noscript>This view needs JavaScript.</noscript></div>",
        name, data_add_widget(html->data, node));
    for (unsigned i = 0; i < node->children->len; i++)
        if (((const struct viz_node *)node->children->pdata[i])->kind == VIZ_PARAGRAPH)
            html_node(html, node->children->pdata[i]);
}

static void put_contents(struct html *html, const struct viz_node *node)
{
    if (node->kind == VIZ_TABLE)
        html_table(html, &node->table);
    else if (node->kind == VIZ_CHART)
        put_chart(html, node);
    else if (node->kind == VIZ_GRAPH)
        html_graph(html, node);
    else if (node->role == VIZ_TIMELINE)
        put_widget(html, node, "timeline");
    else if (node->role == VIZ_FLAMES)
        put_widget(html, node, "flames");
    else if (node->role == VIZ_LIFECYCLE)
        put_widget(html, node, "lifecycle");
    else if (node->role == VIZ_OWNERS)
        put_widget(html, node, "owners");
    else
        html_children(html, node);
}

/* A label is a heading, or inside a finding a word in the margin. */
static void put_block(struct html *html, const struct viz_node *node)
{
    unsigned level = html->heading;
    if (node->role == VIZ_CHOICE) {
        markup(html->out, "<div class='choice'>");
        html_children(html, node);
        markup(html->out, "</div>\n");
    } else if (!node->label) {
        put_contents(html, node);
    } else if (level == 0) {
        markup(html->out, "<div class='field'><span class='label'>%s</span><div>", node->label);
        put_contents(html, node);
        markup(html->out, "</div></div>\n");
    } else {
        markup(html->out, "<section><h%u>%s</h%u>\n", level, node->label, level);
        html->heading = MIN(level + 1, 6);
        put_contents(html, node);
        html->heading = level;
        markup(html->out, "</section>\n");
    }
}

void html_node(struct html *html, const struct viz_node *node)
{
    bool is_elsewhere =
        node->role == VIZ_VERDICT || node->role == VIZ_FIGURES || node->role == VIZ_VIEW;
    if (is_elsewhere || !is_seen(node, ON_PAGE))
        return;
    switch (node->kind) {
    case VIZ_PARAGRAPH:
        markup(html->out, "<p class='%s'>%s</p>\n", viz_emphasis_name(node->emphasis),
               node->value.text);
        break;
    case VIZ_FIELD:
        put_field(html, node);
        break;
    case VIZ_TREE:
        put_tree(html, node);
        break;
    case VIZ_FINDING:
        html_finding(html, node);
        break;
    case VIZ_CHECK:
        put_check(html, node);
        break;
    default:
        put_block(html, node);
    }
}
