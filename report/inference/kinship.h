/* How much a take and a release look like a pair by their names and places. It only breaks ties. */
#ifndef REPORT_INFERENCE_KINSHIP_H
#define REPORT_INFERENCE_KINSHIP_H

#include "inference/table.h"

struct kinship *kinship_new(const struct table *table);
void kinship_free(struct kinship *kinship);

/* From 0 to 1: the mean, over the columns of a set, of their closest tie to the other side. */
double kinship_within(const struct kinship *kinship, const struct column_set *columns);

/* Whether one is named as if it handed a new reference to its caller, like texture_load. */
bool kinship_has_maker(const struct kinship *kinship, const struct column_set *columns);

/* Whether all call library functions that keep what they take, as g_list_store_append does. */
bool kinship_are_storers(const struct kinship *kinship, const struct column_set *columns);

#endif
