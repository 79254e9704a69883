/* A finding as text. In brief it has what is needed for the fix, and as much evidence as fits. */
#include "text/page.h"
#include "words.h"

#include <string.h>

enum { INDEX_COLUMNS = 100, WIDEST_PLACE = 40, MOST_BRIEF_SUSPECTS = 3 };

static const enum ink severity_inks[] = {INK_RED, INK_YELLOW, INK_CYAN};

/* Shaped like a compiler's diagnostic, so that editors jump to the line. */
static void put_headline(struct page *page, const struct viz_finding *finding)
{
    if (finding->site) {
        g_autofree char *location = words_location(finding->site, page->output->root);
        page_put(page, INK_BOLD, "%s: ", location);
    }
    page_put(page, severity_inks[finding->severity], "%s: ", viz_severity_name(finding->severity));
    page_put(page, INK_BOLD, "%s", finding->message);
    page_put(page, INK_PLAIN, " [%s]", finding->kind);
    page_end_line(page);
}

static void put_muted(struct page *page, const struct viz_finding *finding)
{
    g_autofree char *where = words_value(viz_frame(finding->site), page->output->root);
    page_put(page, INK_PLAIN, "%s at %s, %s", finding->kind, where,
             VIZ_COUNTED(finding->count, finding->unit));
    if (finding->reason)
        page_put(page, INK_DIM, ": %s", finding->reason);
    page_end_line(page);
}

/* Sections without a heading only group their members. */
static void gather_evidence(struct page *page, const struct viz_node *node, GPtrArray *holders,
                            GPtrArray *others)
{
    for (unsigned i = 0; i < node->children->len; i++) {
        struct viz_node *child = node->children->pdata[i];
        if (!page_shows(page, child))
            continue;
        if (child->kind == VIZ_SECTION && !child->label && child->role != VIZ_HOLDERS)
            gather_evidence(page, child, holders, others);
        else
            g_ptr_array_add(child->role == VIZ_HOLDERS ? holders : others, child);
    }
}

static const struct viz_stack *stack_in(const struct viz_node *node)
{
    return node->kind == VIZ_FIELD && node->value.type == VIZ_STACK ? node->value.stack : NULL;
}

static const struct viz_frame *own_line_of(const struct viz_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        if (!stack->frames[i]->foreign)
            return stack->frames[i];
    return stack->count ? stack->frames[0] : NULL;
}

static bool passes(const struct viz_stack *stack, const struct viz_frame *frame)
{
    for (size_t i = 0; stack && i < stack->count; i++)
        if (stack->frames[i] == frame)
            return true;
    return false;
}

static void put_stack(struct page *page, const struct viz_stack *stack,
                      const struct viz_frame *site)
{
    size_t mark = page_indent(page, "  ");
    page_stack(page, stack, site);
    page_outdent(page, mark);
}

/* Takes the stack of the release out of the evidence, so that it is told once. */
static void put_release(struct page *page, const struct viz_finding *finding, GPtrArray *evidence)
{
    const char *label = words_release_label(finding);
    if (!label)
        return;
    page_field(page, label, viz_frame(finding->release_site), INK_PLAIN);
    for (unsigned i = 0; i < evidence->len; i++) {
        const struct viz_stack *stack = stack_in(evidence->pdata[i]);
        if (!passes(stack, finding->release_site) || stack->frames == finding->stack.frames)
            continue;
        if (!page->is_in_brief_finding)
            put_stack(page, stack, finding->release_site);
        page->has_left_out = true;
        g_ptr_array_remove_index(evidence, i);
        return;
    }
}

static void put_piece(struct page *page, const struct viz_finding *finding,
                      const struct viz_node *piece)
{
    const struct viz_stack *stack = stack_in(piece);
    if (stack && stack->count == finding->stack.count &&
        (!stack->count ||
         memcmp(stack->frames, finding->stack.frames, stack->count * sizeof(void *)) == 0))
        return;
    page->has_left_out |= stack != NULL;
    if (stack && page->is_in_brief_finding)
        page_field(page, piece->label, viz_frame(own_line_of(stack)), INK_PLAIN);
    else
        page_node(page, piece);
}

static unsigned lines_of(const struct page *page, const struct viz_finding *finding,
                         const struct viz_node *piece)
{
    struct page trial = *page;
    trial.only_counts = true;
    put_piece(&trial, finding, piece);
    return trial.lines - page->lines;
}

/* Single lines go first, since a table would crowd out several. */
static void put_evidence(struct page *page, const struct viz_finding *finding, GPtrArray *evidence)
{
    g_autofree bool *is_left_out = g_new0(bool, evidence->len + 1);
    unsigned room = page->room;
    for (int round = 0; page->is_in_brief_finding && round < 2; round++) {
        for (unsigned i = 0; i < evidence->len; i++) {
            const struct viz_node *piece = evidence->pdata[i];
            if ((piece->kind == VIZ_TABLE) != round)
                continue;
            unsigned lines = lines_of(page, finding, piece);
            page->has_left_out |= is_left_out[i] = lines > room;
            room -= is_left_out[i] ? 0 : lines;
        }
    }
    for (unsigned i = 0; i < evidence->len; i++)
        if (!is_left_out[i])
            put_piece(page, finding, evidence->pdata[i]);
}

/* The first is the site, which has been shown. */
static void put_suspects(struct page *page, const struct viz_stack *suspects)
{
    size_t count = MIN(suspects->count, page->is_in_brief_finding ? MOST_BRIEF_SUSPECTS : SIZE_MAX);
    page->has_left_out |= count < suspects->count;
    for (size_t i = 1; i < count; i++) {
        g_autofree char *label = g_strdup_printf("suspect %zu", i + 1);
        page_field(page, label, viz_frame(suspects->frames[i]), INK_PLAIN);
    }
}

static void put_body(struct page *page, const struct viz_node *node)
{
    const struct viz_finding *finding = &node->finding;
    g_autoptr(GPtrArray) holders = g_ptr_array_new(), evidence = g_ptr_array_new();
    gather_evidence(page, node, holders, evidence);
    page_source(page, finding->site);
    for (unsigned i = 0; i < holders->len; i++)
        page_node(page, holders->pdata[i]);
    g_autofree char *amount = words_amount(finding);
    page_line(page, INK_PLAIN, amount);
    if (finding->reason)
        page_field(page, viz_outcome_name(finding->outcome), viz_text(finding->reason),
                   page_outcome_ink(finding->outcome));
    put_suspects(page, &finding->suspects);
    if (finding->stack.count) {
        page_line(page, INK_DIM, "stack:");
        put_stack(page, &finding->stack, finding->site);
    }
    put_release(page, finding, evidence);
    put_evidence(page, finding, evidence);
    page->wants_gap = false;
    if (finding->advice)
        page_field(page, "advice", viz_text(finding->advice), INK_PLAIN);
    page_field(page, "signature", viz_text(finding->signature), INK_DIM);
}

void page_finding(struct page *page, const struct viz_node *node)
{
    if (node->emphasis == VIZ_MUTED) {
        put_muted(page, &node->finding);
        return;
    }
    page_gap(page);
    put_headline(page, &node->finding);
    size_t mark = page_indent(page, "    ");
    page->is_in_brief_finding = !page->output->verbose;
    put_body(page, node);
    page->is_in_brief_finding = false;
    page_outdent(page, mark);
    page_gap(page);
}

static char *place_of(const struct page *page, const struct viz_finding *finding)
{
    g_autofree char *location =
        finding->site ? words_location(finding->site, page->output->root) : NULL;
    return g_path_get_basename(location ?: "-");
}

/* Not shaped like diagnostics, which an editor would list twice. */
static void put_index(struct page *page, const GPtrArray *findings)
{
    size_t widest = 0;
    for (unsigned i = 0; i < findings->len; i++) {
        g_autofree char *place =
            place_of(page, &((const struct viz_node *)findings->pdata[i])->finding);
        widest = MAX(widest, MIN(viz_width(place), WIDEST_PLACE));
    }
    page_gap(page);
    for (unsigned i = 0; i < findings->len; i++) {
        const struct viz_finding *finding = &((const struct viz_node *)findings->pdata[i])->finding;
        g_autofree char *place = place_of(page, finding);
        g_autofree char *message = viz_fit(finding->message, INDEX_COLUMNS - widest);
        page_put(page, severity_inks[finding->severity], "%-8s",
                 viz_severity_name(finding->severity));
        page_put(page, INK_PLAIN, "%9s  ",
                 finding->bytes ? VIZ_WORDS(viz_bytes(finding->bytes)) : "");
        page_put(page, INK_BOLD, "%s", place);
        page_pad(page, 2 + widest - MIN(widest, viz_width(place)));
        page_line(page, INK_PLAIN, message);
    }
}

void page_findings(struct page *page, const GPtrArray *findings)
{
    g_autoptr(GPtrArray) serious = g_ptr_array_new();
    for (unsigned i = 0; i < findings->len; i++)
        if (((const struct viz_node *)findings->pdata[i])->finding.severity != VIZ_SEVERITY_NOTE)
            g_ptr_array_add(serious, findings->pdata[i]);
    if (serious->len > 1)
        put_index(page, serious);
    for (unsigned i = 0; i < findings->len; i++) {
        const struct viz_node *node = findings->pdata[i];
        /* Beside a fault, a note is only a line. */
        bool is_aside =
            serious->len && node->finding.severity == VIZ_SEVERITY_NOTE && !page->output->verbose;
        page->has_left_out |= is_aside;
        if (is_aside)
            put_headline(page, &node->finding);
        else
            page_finding(page, node);
    }
    if (findings->len)
        page_gap(page);
}
