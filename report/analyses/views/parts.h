/* What views.c puts together. */
#ifndef REPORT_VIEW_PARTS_H
#define REPORT_VIEW_PARTS_H

#include "analyses/owners/snapshots.h"
#include "analyses/views/leaks.h"

void timeline_show(struct context *context, const struct leaks *leaks, bool is_page,
                   struct viz_node *parent);

/* The table "frames" of a VIZ_TIMELINE or VIZ_LIFECYCLE; empty for process 0. */
void timeline_show_frames(struct context *context, uint32_t process, struct viz_node *view);

void flames_show(struct context *context, const struct leaks *leaks, struct viz_node *parent);
void lifecycle_show(struct context *context, struct viz_node *parent);
void site_table_show(struct context *context, const struct leaks *leaks, struct viz_node *parent);
void object_tables_show(struct context *context, struct viz_node *parent);

/* It opens on `first`, or with NULL on the snapshot that tells most. */
void owners_view_show(struct context *context, const struct heap_snapshot *first,
                      struct viz_node *parent);

#endif
