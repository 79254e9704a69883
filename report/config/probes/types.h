/* Reads the types of a probe file. */
#ifndef REPORT_PROBE_TYPES_H
#define REPORT_PROBE_TYPES_H

#include "config/probes/reader.h"

void read_type(const struct reader *reader, struct item item);

#endif
