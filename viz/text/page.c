/* Lays out lines, with margins and colour. */
#include "text/page.h"

#include "seen.h"
#include "source.h"
#include "words.h"

#include <string.h>

enum { LONGEST_SOURCE = 120, WIDEST_NAME = 40, BRIEF_FRAMES = 4 };

void page_open(struct page *page, const struct viz_output *output)
{
    *page = (struct page){.output = output,
                          .sources = sources_new(),
                          .margin = g_string_new(NULL),
                          .line = g_string_new(NULL)};
}

void page_close(struct page *page)
{
    sources_free(page->sources);
    g_string_free(page->margin, TRUE);
    g_string_free(page->line, TRUE);
}

enum ink page_ink(enum viz_emphasis emphasis)
{
    static const enum ink inks[] = {
        [VIZ_PLAIN] = INK_PLAIN,    [VIZ_MUTED] = INK_DIM,  [VIZ_GOOD] = INK_GREEN,
        [VIZ_CAUTION] = INK_YELLOW, [VIZ_GUILTY] = INK_RED, [VIZ_DEAD] = INK_DIM};
    return inks[emphasis];
}

void page_put(struct page *page, enum ink ink, const char *format, ...)
{
    static const char *const codes[] = {"", "1", "2", "1;31", "1;33", "1;32", "36"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *printable = viz_printable(text);
    bool colour = page->output->colour && ink != INK_PLAIN;
    if (colour)
        g_string_append_printf(page->line, "\033[%sm", codes[ink]);
    g_string_append(page->line, printable);
    if (colour)
        g_string_append(page->line, "\033[0m");
}

void page_pad(struct page *page, size_t columns)
{
    while (columns--)
        g_string_append_c(page->line, ' ');
}

void page_end_line(struct page *page)
{
    bool has_gap = page->wants_gap && page->has_text;
    if (!page->only_counts)
        fprintf(page->output->file, "%s%s%s\n", has_gap ? "\n" : "", page->margin->str,
                g_strchomp(page->line->str));
    page->lines += 1 + has_gap;
    g_string_truncate(page->line, 0);
    page->has_text = true;
    page->wants_gap = false;
}

void page_line(struct page *page, enum ink ink, const char *text)
{
    page_put(page, ink, "%s", text);
    page_end_line(page);
}

enum ink page_outcome_ink(enum viz_outcome outcome)
{
    return outcome == VIZ_FAILED       ? INK_RED
           : outcome == VIZ_INCOMPLETE ? INK_YELLOW
           : outcome == VIZ_PASSED     ? INK_GREEN
                                       : INK_DIM;
}

bool page_shows(struct page *page, const struct viz_node *node)
{
    bool is_shown = is_seen(node, page->output->verbose ? IN_TEXT : IN_BRIEF_TEXT);
    page->has_left_out |= !is_shown && page->is_in_brief_finding && is_seen(node, IN_TEXT);
    return is_shown;
}

void page_gap(struct page *page)
{
    page->wants_gap = true;
}

size_t page_indent(struct page *page, const char *margin)
{
    size_t mark = page->margin->len;
    g_string_append(page->margin, margin);
    return mark;
}

void page_outdent(struct page *page, size_t mark)
{
    g_string_truncate(page->margin, mark);
}

void page_source(struct page *page, const struct viz_frame *frame)
{
    const char *line = frame ? sources_line(page->sources, frame->file, frame->line) : NULL;
    if (!line)
        return;
    g_autofree char *text = g_utf8_make_valid(line, -1);
    g_strdelimit(g_strchug(text), "\t", ' ');
    bool is_long = g_utf8_strlen(text, -1) > LONGEST_SOURCE;
    if (is_long)
        *g_utf8_offset_to_pointer(text, LONGEST_SOURCE) = '\0';
    page_put(page, INK_DIM, "%u | ", frame->line);
    page_put(page, INK_CYAN, "%s%s", text, is_long ? "..." : "");
    page_end_line(page);
}

void page_stack(struct page *page, const struct viz_stack *stack, const struct viz_frame *site)
{
    size_t left_out, widest = 0;
    size_t most = page->output->verbose       ? SIZE_MAX
                  : page->is_in_brief_finding ? BRIEF_FRAMES
                                              : SHORT_STACK_FRAMES;
    g_autoptr(GPtrArray) frames = words_short_stack(stack, site, most, &left_out);
    /* The site, and what is next to it, tell most. */
    if (page->is_in_brief_finding && frames->len > most) {
        page->has_left_out = true;
        g_ptr_array_remove_range(frames, 0, frames->len - (guint)most);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; i < frames->len; i++) {
        const struct viz_frame *frame = frames->pdata[i];
        g_ptr_array_add(names, viz_readable_name(frame->function ? frame->function : "?"));
        size_t width = viz_width(names->pdata[i]);
        widest = width <= WIDEST_NAME ? MAX(widest, width) : widest;
    }
    for (unsigned i = 0; i < frames->len; i++) {
        const struct viz_frame *frame = frames->pdata[i];
        enum ink ink = frame == site ? INK_BOLD : frame->foreign ? INK_DIM : INK_PLAIN;
        g_autofree char *location = words_location(frame, page->output->root);
        size_t width = viz_width(names->pdata[i]);
        page_put(page, ink, "%s", (char *)names->pdata[i]);
        page_pad(page, 2 + widest - MIN(widest, width));
        page_put(page, ink, "%s", location);
        page_end_line(page);
    }
    page->has_left_out |= left_out > 0;
    if (left_out && !page->is_in_brief_finding) {
        page_put(page, INK_DIM, "... %s", VIZ_COUNTED((int64_t)left_out, "more callers"));
        page_end_line(page);
    }
}

void page_field(struct page *page, const char *label, struct viz_value value, enum ink ink)
{
    page_put(page, INK_DIM, "%s:", label);
    g_autofree char *text = words_value(value, page->output->root);
    page_put(page, ink, " %s", text);
    page_end_line(page);

    size_t mark = page_indent(page, "  ");
    if (value.type == VIZ_FRAME)
        page_source(page, value.frame);
    if (value.type == VIZ_STACK)
        page_stack(page, value.stack, NULL);
    page_outdent(page, mark);
}
