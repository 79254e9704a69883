/* A sketch for programs, under the key "objects". */
#ifndef REPORT_LINEAGE_FACTS_H
#define REPORT_LINEAGE_FACTS_H

#include "analyses/lineage/sketch.h"

/* A single object also gets its last `calls` takes and releases. */
void facts_show(const struct sketch *sketch, unsigned calls, struct viz_node *document);

#endif
