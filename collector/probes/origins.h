/* Whose call a stack is: the user's, or a library's. */
#ifndef COLLECTOR_ORIGINS_H
#define COLLECTOR_ORIGINS_H

#include "probes/model.h"

struct origin {
    bool is_known;
    bool has_user;    /* somewhere in the stack */
    bool is_internal; /* it passes through what a probe calls the library's own business */
    uint16_t depth; /* how many frames of libraries, the C and C++ ones aside, precede the user's */
};

void origins_init(struct probes *probes);
void origins_clear(struct probes *probes);

struct probed_module *origins_module(struct probes *probes, const char *path);
struct origin origin_of(struct probes *probes, stack_id stack);

/* Whether `inner` was taken during the call that `outer` returned from. */
bool origin_is_nested(const struct probes *probes, stack_id inner, stack_id outer);

/* `patterns` are for the file's name without its folder. */
bool module_is_among(const char *path, const GPtrArray *patterns);

#endif
