/*
 * Tells a signal sent to our process group, which the program got too, from one sent to us alone.
 * Nothing in a signal says which it was, so an idle process in the group is asked whether it came.
 */
#ifndef COLLECTOR_WITNESS_H
#define COLLECTOR_WITNESS_H

#include <stdbool.h>
#include <sys/types.h>

struct witness {
    pid_t pid;
    int channel;
};

/* The signals to ask about must be blocked. If this fails, the witness sees nothing. */
struct witness witness_start(void);
bool witness_saw(struct witness *witness, int signal);
void witness_stop(struct witness *witness);

#endif
