/* A judged document, taken apart for the formats that CI systems read. */
#ifndef VIZ_VERDICT_H
#define VIZ_VERDICT_H

#include <viz.h>

struct verdict {
    const char *summary;
    GPtrArray *findings, *checks; /* nodes */
    GPtrArray *remarks;           /* labelled lists of paragraphs, such as the run's notes */
};

struct verdict verdict_open(const struct viz_node *document);
void verdict_close(struct verdict *verdict);

/* The value of a node's field, or null. */
struct viz_value verdict_field(const struct viz_node *node, const char *key);

/* A node as the text writer shows it. */
char *verdict_text(const struct viz_node *node, const char *root);

/* For services that demand a file: the site, or else the best that its stack or process offers. */
struct viz_frame verdict_place(const struct viz_finding *finding);

/* Suppressed, or in the baseline. */
static inline bool verdict_excuses(const struct viz_finding *finding)
{
    return finding->outcome == VIZ_SUPPRESSED || finding->outcome == VIZ_KNOWN;
}

/* What fails the gate is an error to a CI system, whatever its own severity. */
static inline enum viz_severity verdict_severity(const struct viz_finding *finding)
{
    return finding->outcome == VIZ_FAILED ? VIZ_SEVERITY_ERROR : finding->severity;
}

#endif
