/* What the panel of track watch shows, shared by its keys and its drawing. */
#ifndef REPORT_PANEL_H
#define REPORT_PANEL_H

#include "commands/watch/sight.h"

struct panel {
    const struct sight *sight;
    enum listing listing;
    enum order order;
    GString *filter;
    bool is_typing, is_paused;
    char *trouble;           /* why the latest update failed, or NULL */
    struct panel_scan *scan; /* the one under way, or NULL */
    char *scan_news;         /* shown until the next key; or NULL */

    GPtrArray *items; /* as listed */
    int selected, top;
    GPtrArray *holders; /* lines about the selected resource, while they are shown in its place */
    int first_holder;
};

void panel_prepare_colours(void);
void panel_draw(struct panel *panel);

/* How many items fit the terminal. */
int panel_rows(void);

#endif
