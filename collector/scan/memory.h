/* The memory of another process. */
#ifndef COLLECTOR_SCAN_MEMORY_H
#define COLLECTOR_SCAN_MEMORY_H

#include "base/proc.h"
#include "base/spans.h"

#include <sys/types.h>

enum { MEMORY_WINDOW_BYTES = 256 << 10 };

/* A line of /proc/PID/maps. */
struct area {
    struct wire_span span;
    bool readable, writable, shared, has_file;
    const char *name; /* never NULL */
};

struct memory {
    pid_t tid;     /* of a thread that is alive, which the main thread need not be */
    GArray *areas; /* struct area, in order */
    char *listing;
    int file, pagemap;
    uint64_t *window;
};

void memory_open(struct memory *memory, pid_t tid);
void memory_close(struct memory *memory);

/* These set errno if they fail. */
bool memory_list_areas(struct memory *memory);
bool memory_read(struct memory *memory, uint64_t address, void *to, size_t bytes);

/* Gives the words of a span no larger than the window, with zeros for pages that are unreadable. */
const uint64_t *memory_window(struct memory *memory, struct wire_span span);

/*
 * Visits the whole words of a span, a window at a time. It leaves out pages that the process never
 * wrote to, since reading them could cost it terabytes.
 */
typedef void word_visitor(uint64_t address, const uint64_t *words, size_t count, void *context);
void memory_each_window(struct memory *memory, struct wire_span span, bool is_shared,
                        word_visitor *visit, void *context);

#endif
