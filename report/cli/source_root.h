/* The folder that paths are written relative to. */
#ifndef REPORT_SOURCE_ROOT_H
#define REPORT_SOURCE_ROOT_H

#include <viz.h>

/* The top of the checkout that we are in, or else where we are. */
char *source_root_here(void);

/* `here`, unless the first finding lies in another checkout; then the top of that. */
char *source_root_for(const struct viz_node *document, const char *here);

#endif
