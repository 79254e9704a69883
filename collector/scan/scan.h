/* One scan of one stopped process: the state that the files of this folder share. */
#ifndef COLLECTOR_SCAN_H
#define COLLECTOR_SCAN_H

#include "blocks/scan_notes.h"
#include "scan/graph.h"
#include "scan/threads.h"

/* From the best answer to "who holds it?" to the worst. */
enum root_kind {
    ROOT_GLOBAL,
    ROOT_MODULE, /* a global without a name */
    ROOT_THREAD,
    ROOT_MAPPING,
    ROOT_KEPT,
    ROOT_RUNTIME,
    ROOT_PARENT,
};

struct root {
    enum root_kind kind;
    const char *name; /* a text of the run, or NULL */
    stack_id stack;
    const char *module; /* the path of a global's module, while the scan lasts; or NULL */
};

/* The blocks of one site that one root reaches. */
struct holding {
    uint64_t key; /* see holding_key */
    uint64_t count, bytes;
    uint32_t from_site; /* of the block that led to the first of them, or NO_SITE */
};

enum { INHERITED_SITE = 0, NO_SITE = (1 << NODE_SITE_BITS) - 1 };

/* A thread's stack together with its descriptor and thread-local variables. */
struct thread_home {
    struct wire_span span;
    pid_t tid;
};

struct scan {
    struct process *process;
    int64_t id;
    struct memory memory;
    struct wire_layout layout;
    struct threads threads; /* the one that waits included */
    bool caller_is_fiber, is_at_exit;
    struct wire_span handler_stack; /* of the signal handler that waits */
    bool has_losses;

    struct graph graph;
    GPtrArray *sites; /* struct site, oldest first, after NULL for inherited blocks */

    GArray *roots; /* struct root; 0 is none */
    GHashTable *root_numbers;
    GArray *no_roots; /* spans that hold none, or whose roots have been taken */
    GArray *homes;    /* struct thread_home */
    uint32_t *queue;  /* of nodes; each enters once */
    uint32_t queued, followed;
    bool *is_in_a_root; /* for each node, whether a root points straight at it */
    struct map holdings;
};

static inline uint64_t holding_key(uint32_t site, uint32_t root)
{
    return (uint64_t)site << 32 | root;
}

/* Scans, and stores the result under scan->id. Gives why it could not, or NULL. */
const char *scan_run(struct scan *scan);
extern const char scan_process_is_gone[]; /* one such reason */

/* The steps, in order. */
void scan_exclude_dead_memory(struct scan *scan);
void scan_exclude_dead_stacks(struct scan *scan);
void scan_take_roots(struct scan *scan);
void scan_take_exempt_blocks(struct scan *scan); /* the last of the roots */
void scan_judge_probed(struct scan *scan);
void scan_find_parts(struct scan *scan);
void scan_store_holders(struct scan *scan);
void scan_store_losses(struct scan *scan);

/* The same number for equal roots. */
uint32_t scan_root_number(struct scan *scan, struct root root);

/* A root reaches this block, unless an earlier one has. scan_follow then goes on, breadth first. */
void scan_reach(struct scan *scan, uint32_t node, uint32_t root);
void scan_follow(struct scan *scan);

#endif
