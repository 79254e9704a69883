/* The collector's helper threads. */
#ifndef COLLECTOR_THREAD_H
#define COLLECTOR_THREAD_H

#include <glib.h>

/* Starts one that takes no signals and yields to the draining of rings. NULL if none can be had. */
GThread *thread_start_helper(const char *name, GThreadFunc work, void *argument);

#endif
