/* A sketch as the document's graph element, under the key "graph". */
#ifndef REPORT_LINEAGE_PICTURE_H
#define REPORT_LINEAGE_PICTURE_H

#include "analyses/holdings/causes.h"
#include "analyses/lineage/sketch.h"

#define PICTURE_LIMITS ((struct sketch_limits){.objects = 6, .depth = 3, .fan = 6, .knots = 24})

void picture_draw(const struct sketch *sketch, struct viz_node *parent);

/* Adds nothing once a record's pictures have taken too long. */
void picture_of_cause(struct holdings *holdings, const struct cause *cause,
                      struct viz_node *parent);

#endif
