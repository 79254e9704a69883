/* Writes a document as text. */
#include "seen.h"
#include "text/page.h"
#include "words.h"
#include "writers.h"

static void put_node(struct page *page, const struct viz_node *node);

static void put_children(struct page *page, const struct viz_node *node)
{
    for (unsigned i = 0; i < node->children->len; i++)
        put_node(page, node->children->pdata[i]);
}

static void put_details(struct page *page, const struct viz_node *finding, bool holders)
{
    for (unsigned i = 0; i < finding->children->len; i++) {
        const struct viz_node *child = finding->children->pdata[i];
        if ((child->role == VIZ_HOLDERS) == holders)
            put_node(page, child);
    }
}

static void put_line(struct page *page, enum ink ink, const char *text)
{
    page_put(page, ink, "%s", text);
    page_end_line(page);
}

static void put_field(struct page *page, const char *label, struct viz_value value, enum ink ink,
                      const struct viz_frame *site)
{
    page_put(page, INK_DIM, "%s:", label);
    g_autofree char *text = words_value(value, page->output->root);
    page_put(page, ink, " %s", text);
    page_end_line(page);

    size_t mark = page_indent(page, "  ");
    if (value.type == VIZ_FRAME)
        page_source(page, value.frame);
    if (value.type == VIZ_STACK)
        page_stack(page, value.stack, site);
    page_outdent(page, mark);
}

static enum ink outcome_ink(enum viz_outcome outcome)
{
    return outcome == VIZ_FAILED       ? INK_RED
           : outcome == VIZ_INCOMPLETE ? INK_YELLOW
           : outcome == VIZ_PASSED     ? INK_GREEN
                                       : INK_DIM;
}

/* Shaped like a compiler's diagnostic, so that editors jump to the line. */
static void put_headline(struct page *page, const struct viz_finding *finding)
{
    static const enum ink inks[] = {INK_RED, INK_YELLOW, INK_CYAN};
    if (finding->site) {
        g_autofree char *location = words_location(finding->site, page->output->root);
        page_put(page, INK_BOLD, "%s: ", location);
    }
    page_put(page, inks[finding->severity], "%s: ", viz_severity_name(finding->severity));
    page_put(page, INK_BOLD, "%s", finding->message);
    page_put(page, INK_PLAIN, " [%s]", finding->kind);
    page_end_line(page);
}

static void put_brief_finding(struct page *page, const struct viz_finding *finding)
{
    g_autofree char *where = words_value(viz_frame(finding->site), page->output->root);
    page_put(page, INK_PLAIN, "%s at %s, %s", finding->kind, where,
             VIZ_COUNTED(finding->count, finding->unit));
    if (finding->reason)
        page_put(page, INK_DIM, ": %s", finding->reason);
    page_end_line(page);
}

static void put_finding(struct page *page, const struct viz_node *node)
{
    const struct viz_finding *finding = &node->finding;
    if (node->emphasis == VIZ_MUTED) {
        put_brief_finding(page, finding);
        return;
    }
    page_gap(page);
    put_headline(page, finding);

    size_t mark = page_indent(page, "    ");
    page_source(page, finding->site);
    put_details(page, node, true);
    g_autofree char *amount = words_amount(finding);
    put_line(page, INK_PLAIN, amount);
    if (finding->reason)
        put_field(page, viz_outcome_name(finding->outcome), viz_text(finding->reason),
                  outcome_ink(finding->outcome), NULL);
    for (size_t i = 0; finding->suspects.count > 1 && i < finding->suspects.count; i++) {
        g_autofree char *label = g_strdup_printf("suspect %zu", i + 1);
        put_field(page, label, viz_frame(finding->suspects.frames[i]), INK_PLAIN, NULL);
    }
    if (finding->stack.count)
        put_field(page, "stack", viz_stack(&finding->stack), INK_PLAIN, finding->site);
    const char *release_label = words_release_label(finding);
    if (release_label)
        put_field(page, release_label, viz_frame(finding->release_site), INK_PLAIN, NULL);
    put_details(page, node, false);
    page->wants_gap = false;
    if (finding->advice)
        put_field(page, "advice", viz_text(finding->advice), INK_PLAIN, NULL);
    put_field(page, "signature", viz_text(finding->signature), INK_DIM, NULL);
    page_outdent(page, mark);
    page_gap(page);
}

static void put_tree(struct page *page, const struct viz_node *node, const char *branch,
                     const char *trunk)
{
    page_put(page, INK_PLAIN, "%s", branch);
    page_put(page, page_ink(node->emphasis), "%s", node->label);
    if (node->value.type == VIZ_FRAME) {
        g_autofree char *where = words_frame(node->value.frame, page->output->root);
        page_put(page, INK_DIM, "  at %s", where);
    }
    page_end_line(page);

    unsigned last = node->children->len;
    while (last && ((struct viz_node *)node->children->pdata[last - 1])->kind != VIZ_TREE)
        last--;
    size_t mark = page_indent(page, trunk);
    for (unsigned i = 0; i < node->children->len; i++) {
        const struct viz_node *child = node->children->pdata[i];
        bool more = i + 1 < last;
        if (child->kind == VIZ_TREE) {
            put_tree(page, child, more ? "├─ " : "└─ ", more ? "│  " : "   ");
            continue;
        }
        size_t inner = page_indent(page, more ? "│  " : "   ");
        put_node(page, child);
        page_outdent(page, inner);
    }
    page_outdent(page, mark);
}

/* Something that may have a heading. Inside a finding or a tree it is kept close. */
static void put_block(struct page *page, const struct viz_node *node)
{
    bool is_nested = page->margin->len > 0;
    bool stands_apart = !is_nested && (node->label || node->kind == VIZ_TABLE);
    if (stands_apart)
        page_gap(page);
    if (node->label) {
        page_put(page, is_nested ? INK_DIM : INK_BOLD, "%s%s", node->label, is_nested ? ":" : "");
        page_end_line(page);
    }
    size_t mark = page_indent(page, node->label ? "  " : "");
    if (node->kind == VIZ_TABLE)
        page_table(page, &node->table);
    else if (node->kind == VIZ_CHART)
        page_chart(page, &node->chart);
    else
        put_children(page, node);
    page_outdent(page, mark);
    if (stands_apart)
        page_gap(page);
}

static void put_node(struct page *page, const struct viz_node *node)
{
    if (!is_seen(node, IN_TEXT))
        return;
    switch (node->kind) {
    case VIZ_PARAGRAPH:
        put_line(page, page_ink(node->emphasis), node->value.text);
        break;
    case VIZ_FIELD:
        put_field(page, node->label, node->value, page_ink(node->emphasis), NULL);
        break;
    case VIZ_TREE:
        put_tree(page, node, "", "");
        break;
    case VIZ_FINDING:
        put_finding(page, node);
        break;
    case VIZ_CHECK:
        page_put(page, outcome_ink(node->check.outcome), "%s",
                 viz_outcome_name(node->check.outcome));
        page_put(page, INK_PLAIN, ": %s: %s", node->label, node->check.message);
        page_end_line(page);
        break;
    default:
        put_block(page, node);
    }
}

bool write_text(const struct viz_node *document, const struct viz_output *output,
                G_GNUC_UNUSED GError **error)
{
    struct page page;
    page_open(&page, output);
    if (document->label)
        put_line(&page, INK_BOLD, document->label);
    put_children(&page, document);
    page_close(&page);
    return true;
}
