/* Unwinds stacks of a process by the tables in its memory, so before that is frozen. */
#ifndef COLLECTOR_CAPTURE_UNWINDER_H
#define COLLECTOR_CAPTURE_UNWINDER_H

#include "capture/memory.h"
#include "graph/graph.h"

/* An ELF file, as a process has loaded it. */
struct unwound_module {
    struct wire_span span;
    uint64_t bias;
    const char *path;        /* or NULL */
    uint64_t index, entries; /* its .eh_frame_hdr, and how many functions that lists */
    uint64_t entry, dynamic; /* the addresses of its entry point and its dynamic section */
    uint64_t code_end;       /* of a segment of code that has its last page to itself, or 0 */
};

struct unwinder *unwinder_new(struct memory *memory);
void unwinder_free(struct unwinder *unwinder);

/* The mappings, as they were when it was made. */
const struct areas *unwinder_areas(const struct unwinder *unwinder);

/* For when the process has run since the last walk. */
void unwinder_forget_memory(struct unwinder *unwinder);

/* Appends up to `most` struct graph_frame, innermost first. It ends where it would have to guess.
 */
void unwinder_walk(struct unwinder *unwinder, struct wire_frame first, unsigned most,
                   GArray *frames);

/* Valid until the next call. NULL if the address is in no module. */
const struct unwound_module *unwinder_module(struct unwinder *unwinder, uint64_t address);

#endif
