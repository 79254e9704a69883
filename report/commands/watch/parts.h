/* The parts of track watch. */
#ifndef REPORT_WATCH_PARTS_H
#define REPORT_WATCH_PARTS_H

#include "commands/watch/sight.h"

struct trends *trends_new(void);
void trends_free(struct trends *trends);

/* Reads the snapshots that are new, into the sites, the types and the totals. */
void trends_update(struct sight *sight, struct context *context);

void resources_update(struct sight *sight, struct context *context);

/* Prints lines until the run has ended. */
bool watch_plainly(struct sight **sight, const char *filter, GError **error);

/* Gives false, having done nothing, if the terminal cannot show a panel. */
bool watch_in_panel(struct sight **sight, const char *filter);

#endif
