/* What the findings say about stacks and types, so that the views can point at the same things. */
#ifndef REPORT_VIEW_LEAKS_H
#define REPORT_VIEW_LEAKS_H

#include "findings/finding.h"

struct leak {
    const struct viz_frame *site;
    bool is_error, steps;
};

struct leaks {
    GPtrArray *causes;    /* the findings about memory that was kept */
    GHashTable *by_stack; /* to struct leak */
    GHashTable *by_type;  /* likewise, by the pointer that context_text gives */
};

struct leaks *leaks_of(const struct findings *findings);
void leaks_free(struct leaks *leaks);

/* These give zeroes for what no finding names. */
struct leak leaks_at(const struct leaks *leaks, const struct viz_stack *stack);
struct leak leaks_in_type(const struct leaks *leaks, const char *type);

/* The line that a finding blames for this stack, or else site_of_memory. */
const struct viz_frame *leaks_site(const struct leaks *leaks, const struct viz_stack *stack);

#endif
