/* Writes a document as text. */
#include "text/page.h"
#include "words.h"
#include "writers.h"

/* A terminal's usual height, and the most evidence that a brief finding has. */
enum { SCREEN_LINES = 24, MOST_ROOM = 8 };

static void put_children(struct page *page, const struct viz_node *node)
{
    for (unsigned i = 0; i < node->children->len; i++)
        page_node(page, node->children->pdata[i]);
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
        page_node(page, child);
        page_outdent(page, inner);
    }
    page_outdent(page, mark);
}

static void put_findings(struct page *page, const struct viz_node *list)
{
    page_findings(page, list->children);
    const struct viz_node *notes = g_steal_pointer(&page->waiting_notes);
    for (unsigned i = 0; notes && i < notes->children->len; i++) {
        page_put(page, INK_DIM, "Note: ");
        page_node(page, notes->children->pdata[i]);
    }
}

static void put_remarks(struct page *page)
{
    bool hints = page->has_left_out && !page->output->verbose;
    if (page->output->is_root_elsewhere)
        page_put(page, INK_DIM, "Paths are relative to %s. ", page->output->root);
    if (hints || page->output->is_root_elsewhere)
        page_line(page, INK_DIM, hints ? "--verbose shows more." : "");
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
    else if (node->role == VIZ_FINDINGS)
        put_findings(page, node);
    else
        put_children(page, node);
    page_outdent(page, mark);
    if (stands_apart)
        page_gap(page);
}

void page_node(struct page *page, const struct viz_node *node)
{
    if (!page_shows(page, node) || node == page->waiting_notes)
        return;
    if (node->role == VIZ_VERDICT)
        put_remarks(page);
    switch (node->kind) {
    case VIZ_PARAGRAPH:
        page_line(page, page_ink(node->emphasis), node->value.text);
        break;
    case VIZ_FIELD:
        page_field(page, node->label, node->value, page_ink(node->emphasis));
        break;
    case VIZ_TREE:
        put_tree(page, node, "", "");
        break;
    case VIZ_FINDING:
        page_finding(page, node);
        break;
    case VIZ_CHECK:
        page_put(page, page_outcome_ink(node->check.outcome), "%s",
                 viz_outcome_name(node->check.outcome));
        page_put(page, INK_PLAIN, ": %s: %s", node->label, node->check.message);
        page_end_line(page);
        break;
    default:
        put_block(page, node);
    }
}

static const struct viz_node *with_role(const struct viz_node *node, enum viz_role role)
{
    const struct viz_node *found = node->role == role ? node : NULL;
    for (unsigned i = 0; !found && node->kind == VIZ_SECTION && i < node->children->len; i++)
        found = with_role(node->children->pdata[i], role);
    return found;
}

/* Gives the number of its lines. */
static unsigned put_document(const struct viz_node *document, const struct viz_output *output,
                             unsigned room, bool only_counts)
{
    struct page page;
    page_open(&page, output);
    page.room = room;
    page.only_counts = only_counts;
    const struct viz_node *findings = with_role(document, VIZ_FINDINGS);
    if (findings && findings->children->len && !output->verbose)
        page.waiting_notes = with_role(document, VIZ_NOTES);
    if (document->label)
        page_line(&page, INK_BOLD, document->label);
    put_children(&page, document);
    page_close(&page);
    return page.lines;
}

static bool has_one_fault(const struct viz_node *findings)
{
    const GPtrArray *all = findings ? findings->children : NULL;
    return all && all->len &&
           (all->len == 1 ||
            ((const struct viz_node *)all->pdata[1])->finding.severity == VIZ_SEVERITY_NOTE);
}

bool write_text(const struct viz_node *document, const struct viz_output *output,
                G_GNUC_UNUSED GError **error)
{
    unsigned room = MOST_ROOM;
    bool must_fit = !output->verbose && has_one_fault(with_role(document, VIZ_FINDINGS));
    while (must_fit && room > 0 && put_document(document, output, room, true) > SCREEN_LINES)
        room--;
    put_document(document, output, room, false);
    return true;
}
