/* What /proc says about a thread. */
#ifndef COLLECTOR_PROC_H
#define COLLECTOR_PROC_H

#include <sys/types.h>

char *thread_path(pid_t tid, const char *name);

/* The contents of the file at that path, or NULL. */
char *thread_file(pid_t tid, const char *name);

/* The numbers of its descriptors that are open on `target`, as a GStrv that is never NULL. */
char **thread_descriptors(pid_t tid, const char *target);

/* A field of the thread's stat file, numbered as in proc(5) and from 3 on; NULL if it is gone. */
char *thread_stat_field(pid_t tid, unsigned number);

/* Yama's limit on ptrace: 0 for none, 1 to descendants, 2 to administrators, 3 to nobody. */
int yama_scope(void);

#endif
