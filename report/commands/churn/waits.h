/* The tables of `track churn` on where loads spent their time. */
#ifndef REPORT_CHURN_WAITS_H
#define REPORT_CHURN_WAITS_H

#include "commands/waste_page.h"

void waits_show_states(const struct history *history, struct viz_node *section);

/* The loads during play that no prefetch had ready. */
void waits_show_misses(const struct waste_page *page, const struct history *history,
                       struct viz_node *section);

#endif
