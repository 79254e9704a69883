/* Where a run and its manifest disagree, and what is wrong with the manifest itself. */
#ifndef REPORT_MANIFEST_AUDIT_H
#define REPORT_MANIFEST_AUDIT_H

#include "analyses/history/history.h"
#include "config/manifest/manifest.h"

/* People see `limit` rows of each list; programs get them all. */
void audit_show(const struct settings *settings, const GPtrArray *histories, unsigned limit,
                struct viz_node *section);

#endif
