/* Whether a process's seccomp filters allow what the loader and the recorder would do in it. */
#ifndef COLLECTOR_ATTACH_SECCOMP_H
#define COLLECTOR_ATTACH_SECCOMP_H

#include "attach/target.h"

/* Stops each thread that has a filter, for a moment. */
bool seccomp_check(const struct target *target, bool has_probes, GError **error);

#endif
