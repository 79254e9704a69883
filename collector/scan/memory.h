/* The memory of another process. */
#ifndef COLLECTOR_SCAN_MEMORY_H
#define COLLECTOR_SCAN_MEMORY_H

#include "base/proc.h"
#include "base/spans.h"

#include <sys/types.h>

/* The padding lets a search read a little past the end of what it was given. */
enum { MEMORY_WINDOW_BYTES = 256 << 10, MEMORY_PADDING_BYTES = 32 };

/* A line of /proc/PID/maps. */
struct area {
    struct wire_span span;
    bool readable, writable, shared, has_file;
    const char *name;       /* never NULL */
    uint64_t offset, inode; /* of the file */
};

struct memory {
    pid_t tid;     /* of a thread that is alive, which the main thread need not be */
    GArray *areas; /* struct area, in order */
    char *listing;
    int file, pagemap;
    uint64_t *window;
    GArray *untouched;       /* spans; NULL until a huge area calls for them */
    uint64_t paged_in_bytes; /* of shared areas */
    bool has_unread_pages;   /* there was too much of that */
};

void memory_open(struct memory *memory, pid_t tid);
void memory_close(struct memory *memory);

/* These set errno if they fail. */
bool memory_list_areas(struct memory *memory);
bool memory_read(struct memory *memory, uint64_t address, void *to, size_t bytes);

/* Gives the words of a span no larger than the window, with zeros for pages that are unreadable. */
const uint64_t *memory_window(struct memory *memory, struct wire_span span);

/*
 * Visits a span from its first whole word, a window at a time. A window's last word may be partial,
 * and the next window then begins with it. Pages that the process never wrote to are left out,
 * since reading them could cost it terabytes. `area` holds the span, or is NULL for a heap block.
 */
typedef void word_visitor(uint64_t address, const uint64_t *words, size_t bytes, void *context);
void memory_each_window(struct memory *memory, struct wire_span span, const struct area *area,
                        word_visitor *visit, void *context);

#endif
