/* Adds probe files, and built-in probes, to a set. */
#ifndef REPORT_PROBE_FILE_H
#define REPORT_PROBE_FILE_H

#include "input/json_file.h"

#include <probe_set.h>

/*
 * Adds a built-in probe, or else the file at that path, with those that it includes. One that the
 * set has already is not added again. Gives the probe, or NULL.
 */
const struct probe *probe_file_add(struct probe_set *set, const char *name, GError **error);

/* The same for a file that is parsed already, which this frees. `source` says where it is from. */
const struct probe *probe_file_add_parsed(struct probe_set *set, struct json_file *file,
                                          const char *source, GError **error);

#endif
