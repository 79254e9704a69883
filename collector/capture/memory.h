/* The memory of another process. Parts of it may be copies, which no longer follow the process. */
#ifndef COLLECTOR_CAPTURE_MEMORY_H
#define COLLECTOR_CAPTURE_MEMORY_H

#include "base/proc.h"
#include "capture/areas.h"

/* The padding lets a search read a little past the end of what it was given. */
enum { MEMORY_WINDOW_BYTES = 256 << 10, MEMORY_PADDING_BYTES = 32 };

enum { MEMORY_MOST_PAGED_IN_BYTES = 256 << 20 };

struct memory {
    pid_t tid; /* of a thread that is alive, which the main thread need not be */
    int file, pagemap;
    uint64_t *window;
    GArray *copied_spans;    /* in these, whatever has no copy is zero */
    GArray *copies;          /* struct memory_copy, in order */
    uint64_t paged_in_bytes; /* of shared areas */
    GArray *blind_spans;     /* large, shared and left unread, since they may be only holes */
    bool may_fill_holes;     /* from now on those are read too */
};

struct memory_copy {
    struct wire_span span;
    char *bytes;
};

void memory_open(struct memory *memory, pid_t tid);
void memory_close(struct memory *memory);

/* From now on, an area reads as it is at this moment. Areas must be copied in order. */
void memory_copy_area(struct memory *memory, const struct area *area);

/* From now on, what was not copied is read from this process. */
void memory_switch(struct memory *memory, pid_t tid);

/* Sets errno if it fails. */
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

/* Whether a read has left out shared pages that may hold pointers. */
static inline bool memory_has_unread_pages(const struct memory *memory)
{
    return memory->paged_in_bytes > MEMORY_MOST_PAGED_IN_BYTES ||
           (memory->blind_spans && memory->blind_spans->len);
}

/* For the files of this pair. */
int memory_file(const struct memory *memory, int *file, const char *name);
GArray *memory_written_spans(struct memory *memory, struct wire_span span, const struct area *area);

#endif
