/* The parts that the documents of `track churn` and `track frames` share. */
#ifndef REPORT_WASTE_PAGE_H
#define REPORT_WASTE_PAGE_H

#include "analyses/waste/waste.h"
#include "cli/limit.h"

struct waste_page {
    struct context *context;
    GPtrArray *histories;
    struct viz_node *document;
    unsigned limit; /* on the rows of each table */
};

extern const struct command_option waste_options[];

/* Opens the record, and starts a document with what the command's finders find. */
bool waste_page_open(struct waste_page *page, struct invocation *invocation, GError **error);

/* The section of one process, in `list`. */
struct viz_node *waste_page_process(const struct waste_page *page, struct viz_node *list,
                                    const struct history *history);

#endif
