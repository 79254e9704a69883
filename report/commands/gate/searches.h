/* What the search of each record could have found. Only that can be called fixed when it is gone.
 */
#ifndef REPORT_SEARCHES_H
#define REPORT_SEARCHES_H

#include "findings/finding.h"

struct search;

/* Of the record that was searched last. `is_partial` if it has gaps or its program failed. */
struct search *search_new(struct context *context, const struct findings *findings,
                          bool is_partial);
void search_free(struct search *search);

/*
 * The conditions of a finding are the probes that it may need, and the limits that did not keep it
 * from being found, such as "no-teardown". Adds them to `conditions`, as borrowed strings.
 */
void searches_add_conditions(const GPtrArray *searches, const struct finding *finding,
                             GPtrArray *conditions);

/* Why a finding that was once made under these conditions may have been missed, or NULL. */
const char *searches_why_missed(const GPtrArray *searches, const char *signature,
                                const GPtrArray *conditions);

#endif
