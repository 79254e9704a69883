/* Borrows one thread of a process for one errand. */
#ifndef COLLECTOR_ATTACH_VISIT_H
#define COLLECTOR_ATTACH_VISIT_H

#include "attach/target.h"

#include <wire/attach.h>

struct errand {
    enum wire_errand what;
    const char *recorder;         /* its path as the process sees it, in case it is not loaded */
    const char *address;          /* the value of TRACK_COLLECTOR */
    int arena_file, board_file;   /* for a process that cannot open them; the board's may be -1 */
    int64_t patience_us;          /* for finding a thread that is safe to borrow */
    void (*serve)(void *context); /* applies events and serves scans, while the thread is away */
    void *context;
};

/* Gives WIRE_VISIT_DONE or WIRE_VISIT_TOO_EARLY. Any other outcome comes with an error. */
enum wire_outcome visit_make(struct target *target, const struct errand *errand, GError **error);

#endif
