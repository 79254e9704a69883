/* Cycles of handles that lasted until their table was freed, and then came apart. */
#ifndef REPORT_REFERENCES_EVICTED_CYCLES_H
#define REPORT_REFERENCES_EVICTED_CYCLES_H

#include "findings/finding.h"

void find_evicted_cycles(struct context *context, struct findings *findings);

#endif
