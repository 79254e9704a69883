/* The high-water marks of one process. */
#ifndef REPORT_FRAMES_PEAK_H
#define REPORT_FRAMES_PEAK_H

#include "commands/waste_page.h"

/* Without a `history`, it is only a summary: it has no frame, and offers no --limit. */
void peak_show_heap(struct context *context, uint32_t process, const struct history *history,
                    unsigned limit, struct viz_node *section);
void peak_show_objects(const struct waste_page *page, const struct history *history,
                       struct viz_node *section);
void peak_show_pools(const struct waste_page *page, const struct history *history,
                     struct viz_node *section);

#endif
