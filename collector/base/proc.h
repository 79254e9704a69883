/* What /proc says about a thread. */
#ifndef COLLECTOR_PROC_H
#define COLLECTOR_PROC_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

char *thread_path(pid_t tid, const char *name);

/* The contents of the file at that path, or NULL. */
char *thread_file(pid_t tid, const char *name);

/* The numbers of its descriptors that are open on `target`, as a GStrv that is never NULL. */
char **thread_descriptors(pid_t tid, const char *target);

/* A field of the thread's stat file, numbered as in proc(5) and from 3 on; NULL if it is gone. */
char *thread_stat_field(pid_t tid, unsigned number);

/* The value of a line of its status file, such as "State"; NULL or 0 if there is none. */
char *thread_status(pid_t tid, const char *name);
int64_t thread_status_number(pid_t tid, const char *name);

bool thread_has_ended(pid_t tid);

/* The ids of its threads, as pid_t. Empty if they cannot be listed. */
GArray *process_threads(pid_t pid);

/* Mostly the pid itself, but the main thread can end before the others. 0 if all have ended. */
pid_t process_live_thread(pid_t pid);

/* A descriptor of ours for what one of its own is open on, or -1. */
int process_copy_descriptor(pid_t pid, int descriptor);

bool paths_are_one_file(const char *first, const char *second);

/* Yama's limit on ptrace: 0 for none, 1 to descendants, 2 to administrators, 3 to nobody. */
int yama_scope(void);

#endif
