/* Frames, stacks and source lines as HTML. */
#include "html/html.h"
#include "source.h"
#include "words.h"

#include <string.h>

enum { OPEN_FRAMES = 7, LONGEST_SOURCE = 240, TAB_WIDTH = 4 };

void html_frame(struct html *html, const struct viz_frame *frame)
{
    g_autofree char *location = words_location(frame, html->root);
    if (frame->function) {
        g_autofree char *name = viz_readable_name(frame->function);
        if (g_str_equal(name, frame->function))
            markup(html->out, "<code>%s</code> ", name);
        else
            markup(html->out, "<code title='%s'>%s</code> ", VIZ_WORDS(viz_text(frame->function)),
                   name);
    }
    markup(html->out, "<span class='where'>%s</span>", location);
}

static char *without_tabs(const char *line)
{
    GString *text = g_string_new(NULL);
    for (; *line && text->len < LONGEST_SOURCE; line++) {
        size_t spaces = *line == '\t' ? TAB_WIDTH - text->len % TAB_WIDTH : 0;
        g_string_append_len(text, spaces ? "    " : line, spaces ? (gssize)spaces : 1);
    }
    g_string_append(text, *line ? "…" : "");
    return g_string_free(text, FALSE);
}

static void put_source(struct html *html, const struct viz_frame *frame, unsigned around)
{
    if (!sources_line(html->sources, frame->file, frame->line))
        return;
    markup(html->out, "<pre class='source%s'>", around < SITE_LINES ? "" : " blamed");
    for (uint32_t number = MAX(frame->line, around + 1) - around; number <= frame->line + around;
         number++) {
        const char *line = sources_line(html->sources, frame->file, number);
        if (!line)
            break;
        g_autofree char *text = without_tabs(line);
        const char *tag = number == frame->line ? "mark" : "span";
        markup(html->out, "<%s data-line='%u'>%s\n</%s>", tag, number, text, tag);
    }
    markup(html->out, "</pre>");
}

void html_site(struct html *html, const char *label, const struct viz_frame *frame, unsigned around)
{
    markup(html->out, "<div class='field'><span class='label'>%s</span><div>", label);
    html_frame(html, frame);
    put_source(html, frame, around);
    markup(html->out, "</div></div>\n");
}

static void put_frames(struct html *html, const struct viz_stack *stack, size_t from, size_t to,
                       const struct viz_frame *site)
{
    markup(html->out, "<ol class='stack'>");
    for (size_t i = from; i < to; i++) {
        const struct viz_frame *frame = stack->frames[i];
        markup(html->out, "<li class='%s'>",
               site && frame == site ? "site"
               : frame->foreign      ? "muted"
                                     : "");
        html_frame(html, frame);
        markup(html->out, "</li>");
    }
    markup(html->out, "</ol>");
}

/* Down to the site at least, and not into the runtime's frames below main. */
static size_t count_open_frames(const struct viz_stack *stack, const struct viz_frame *site)
{
    size_t open = OPEN_FRAMES, own = 0;
    for (size_t i = 0; i < stack->count; i++) {
        own = stack->frames[i]->foreign ? own : i + 1;
        if (stack->frames[i] == site) {
            open = MAX(open, i + 2);
            site = NULL;
        }
    }
    return MIN(open, own ?: stack->count);
}

void html_stack(struct html *html, const char *label, const struct viz_stack *stack,
                const struct viz_frame *site)
{
    size_t open = count_open_frames(stack, site);
    markup(html->out, "<div class='field'><span class='label'>%s</span><div>", label);
    put_frames(html, stack, 0, open, site);
    if (open < stack->count) {
        markup(html->out, "<details><summary class='muted'>%s</summary>",
               VIZ_COUNTED((int64_t)(stack->count - open), "more callers"));
        put_frames(html, stack, open, stack->count, NULL);
        markup(html->out, "</details>");
    }
    markup(html->out, "</div></div>\n");
}
