/* How much a take and a release look like a pair by their names and places. It only breaks ties. */
#ifndef REPORT_INFERENCE_SIMILARITY_H
#define REPORT_INFERENCE_SIMILARITY_H

#include "analyses/inference/table.h"

struct similarity *similarity_new(const struct table *table);
void similarity_free(struct similarity *similarity);

/* From 0 to 1: the mean, over the columns of a set, of their closest tie to the other side. */
double similarity_within(const struct similarity *similarity, const struct column_set *columns);

/* Whether one is a maker: named as if it handed its caller a new reference, like texture_load. */
bool similarity_has_maker(const struct similarity *similarity, const struct column_set *columns);

/* Whether all are storers: calls into a library that keep the object, like g_list_store_append. */
bool similarity_are_storers(const struct similarity *similarity, const struct column_set *columns);

#endif
