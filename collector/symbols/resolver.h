/* The thread that names addresses. One other thread calls these functions. */
#ifndef COLLECTOR_RESOLVER_H
#define COLLECTOR_RESOLVER_H

#include "symbols/image.h"

struct resolver;
struct resolver_module;

/* The resolver owns a question from resolver_ask until resolver_answer gives it back. */
struct question {
    struct resolver_module *module;
    uint64_t offset;
    struct source_frame *frames; /* for the asker to free; their text lasts as the resolver does */
    uint32_t frame_count;
    uint8_t jumps; /* how many tail calls lead to this one; 0 for an address on a stack */
    struct callee callee;
    const char *aliases, *debug_problem; /* see image.h */
};

struct resolver *resolver_new(void);

/* Abandons the questions that are still open. */
void resolver_free(struct resolver *resolver);

/* Takes hold of the file at once, but reads it only when it is asked about. */
struct resolver_module *resolver_add(struct resolver *resolver, const char *path,
                                     const char *build_id);

/* Has another file taken the place of the one that was added? */
bool resolver_is_outdated(const struct resolver_module *module);

void resolver_ask(struct resolver *resolver, struct question *question);

/* The next answered question. Without `wait`, NULL if there is none yet. */
struct question *resolver_answer(struct resolver *resolver, bool wait);

/* As symbols_result. */
enum result_kind resolver_result(struct resolver *resolver, struct resolver_module *module,
                                 uint64_t offset);

/* As symbols_variable. */
char *resolver_variable(struct resolver *resolver, struct resolver_module *module, uint64_t offset,
                        uint64_t *inside);

#endif
