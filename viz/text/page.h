/* Lines of text for a terminal or a log. Everything that is put on a page is made harmless. */
#ifndef VIZ_PAGE_H
#define VIZ_PAGE_H

#include <viz.h>

enum ink { INK_PLAIN, INK_BOLD, INK_DIM, INK_RED, INK_YELLOW, INK_GREEN, INK_CYAN };

struct page {
    const struct viz_output *output;
    struct sources *sources;
    GString *margin; /* starts each line */
    GString *line;
    bool has_text, wants_gap;
    unsigned lines;           /* so far */
    bool only_counts;         /* nothing is written */
    bool is_in_brief_finding; /* so stacks and tables are cut short */
    bool has_left_out;        /* something that --verbose shows */
    unsigned room;            /* the lines for a brief finding's evidence */
    const struct viz_node *waiting_notes;
};

void page_open(struct page *page, const struct viz_output *output);
void page_close(struct page *page);

enum ink page_ink(enum viz_emphasis emphasis);

void page_put(struct page *page, enum ink ink, const char *format, ...) G_GNUC_PRINTF(3, 4);
void page_pad(struct page *page, size_t columns);
void page_end_line(struct page *page);

/* Asks for one empty line before the next, unless that is the first. */
void page_gap(struct page *page);

/* Widens the margin; give the result to page_outdent. */
size_t page_indent(struct page *page, const char *margin);
void page_outdent(struct page *page, size_t mark);

/* Whole lines: the source text of a frame, if it is there, and a short stack. */
void page_source(struct page *page, const struct viz_frame *frame);
void page_stack(struct page *page, const struct viz_stack *stack, const struct viz_frame *site);

/* Any node, and a finding. */
void page_node(struct page *page, const struct viz_node *node);
void page_finding(struct page *page, const struct viz_node *node);
void page_findings(struct page *page, const GPtrArray *findings); /* after an index of them */
void page_field(struct page *page, const char *label, struct viz_value value, enum ink ink);
void page_line(struct page *page, enum ink ink, const char *text);
enum ink page_outcome_ink(enum viz_outcome outcome);
bool page_shows(struct page *page, const struct viz_node *node);

void page_table(struct page *page, const struct viz_table *table);
void page_chart(struct page *page, const struct viz_chart *chart);

#endif
