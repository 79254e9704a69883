/* The files of an attached process's modules, which need not be at their paths any more. */
#ifndef COLLECTOR_ATTACH_FILES_H
#define COLLECTOR_ATTACH_FILES_H

#include "state/process.h"

/* Takes MODULE, before anything else opens the file. */
void attached_files_see_module(struct process *process, const struct event *event);

#endif
