/* What the tree and the picture both say of a knot or a tie. */
#ifndef REPORT_LINEAGE_LABELS_H
#define REPORT_LINEAGE_LABELS_H

#include "analyses/lineage/sketch.h"

/* "Entity", "global g_cache"; and the key, or an example of the keys. The latter may be NULL. */
char *knot_name(const struct sketch *sketch, const struct knot *knot);
char *knot_key(const struct sketch *sketch, const struct knot *knot);

/* Where they were made, and where they ended. NULL if unknown. */
const struct viz_frame *knot_made_at(const struct sketch *sketch, const struct knot *knot);
const struct viz_frame *knot_ended_at(const struct sketch *sketch, const struct knot *knot);

/* "119 references never released". */
char *tie_words(const struct sketch *sketch, const struct tie *tie);

/* How a dead knot ended: "freed", "destroyed" or "destroyed by force". */
const char *knot_ending(const struct knot *knot);

#endif
