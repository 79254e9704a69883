/* Stands in for the program: passes signals on, once, and stops when its job stops. */
#ifndef COLLECTOR_RELAY_H
#define COLLECTOR_RELAY_H

#include "launch/witness.h"

#include <signal.h>

struct relay {
    int signals; /* readable when relay_work has something to do */
    pid_t program;
    bool has_ended;
    int wait_status;
    bool is_interrupted; /* asked to quit after the program ended */

    struct witness witness;
    bool is_asked_to_stop;
    int stopped_by;
    sigset_t old_mask;
    struct sigaction old_child_action;
};

/* Blocks signals from here on. Set `program` before relay_work. False sets errno. */
bool relay_begin(struct relay *relay);

/* In the program's process, before its exec. */
void relay_restore_signals(const struct relay *relay);

void relay_work(struct relay *relay);
void relay_end(struct relay *relay);

#endif
