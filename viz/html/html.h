/* The parts of the HTML writer. The page is readable as it is; its script adds to it. */
#ifndef VIZ_HTML_H
#define VIZ_HTML_H

#include "markup.h"

enum { SITE_LINES = 3 }; /* of source on each side of a finding's own site; others have fewer */

struct html {
    GString *out;
    const char *root;
    struct sources *sources;
    struct script_data *data;
    unsigned heading; /* the level of the next one */
    unsigned findings, graphs;
    size_t table_bytes;
};

/* A node and all below it. */
void html_node(struct html *html, const struct viz_node *node);
void html_children(struct html *html, const struct viz_node *node);

void html_note(struct html *html, const char *format, ...) G_GNUC_PRINTF(2, 3);

void html_frame(struct html *html, const struct viz_frame *frame);

/* A labelled frame with `around` lines of source on each side, and a labelled stack. */
void html_site(struct html *html, const char *label, const struct viz_frame *frame,
               unsigned around);
void html_stack(struct html *html, const char *label, const struct viz_stack *stack,
                const struct viz_frame *site);

void html_table(struct html *html, const struct viz_table *table);
void html_graph(struct html *html, const struct viz_node *graph);

void html_finding(struct html *html, const struct viz_node *node);

/* Links to the findings, which `findings` lists in the order of the page. */
void html_finding_index(struct html *html, const GPtrArray *findings);

/* Says how many findings the page had no room for, if any. */
void html_findings_left_out(struct html *html);

#endif
