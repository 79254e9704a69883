/* Counts the calls of one process that were wrong when they were made. */
#ifndef COLLECTOR_MISUSES_H
#define COLLECTOR_MISUSES_H

#include "state/run.h"

/* A row of the misuse table. The texts are constants or come from run_text. */
struct misuse {
    enum misuse_kind kind;
    const char *type, *key;
    stack_id stack, ended_stack, origin_stack;
    uint64_t bytes;
};

struct misuses;

struct misuses *misuses_new(struct run *run, uint32_t process);
void misuses_free(struct misuses *misuses);
void misuses_add(struct misuses *misuses, const struct misuse *misuse);
void misuses_store(struct misuses *misuses);

#endif
