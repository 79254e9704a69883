/* The parents, tags and keep scopes that one thread has open. */
#ifndef COLLECTOR_SCOPES_H
#define COLLECTOR_SCOPES_H

#include "state/process.h"

/* A program that never pops must not exhaust us, so levels past a limit are only counted. */
struct nesting {
    GArray *outer; /* struct scope: what each pop goes back to */
    uint64_t ignored;
};

/* Starts out zero. */
struct scopes {
    struct scope current;
    struct nesting parents, tags;
    uint64_t keeps;
};

void scopes_clear(struct scopes *scopes);
void scopes_apply(struct scopes *scopes, struct process *process, const struct event *event);

#endif
