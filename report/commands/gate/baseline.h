/* The findings that a team has accepted for now. docs/gate.md describes the file. */
#ifndef REPORT_BASELINE_H
#define REPORT_BASELINE_H

#include "findings/finding.h"
#include "input/json_file.h"

/* Takes the file; NULL gives an empty baseline. */
struct baseline *baseline_load(struct json_file *file, GError **error);
void baseline_free(struct baseline *baseline);

/* Marks each finding that is no worse than its entry as known, and gives the others a reason. */
void baseline_apply(struct baseline *baseline, struct findings *findings);

/* After baseline_apply: lists the entries that no finding needs, as fixed or as not looked for. */
void baseline_show_unused(const struct baseline *baseline, const GPtrArray *searches,
                          struct viz_node *document);

/*
 * The file that accepts these findings, and what `previous` accepts of those that the searches may
 * have missed. Comments stay with their entries. This uses up `previous`.
 */
char *baseline_text(struct baseline *previous, struct findings *findings,
                    const GPtrArray *searches);

#endif
