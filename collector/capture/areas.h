/* The address space of another process, as /proc lists it. */
#ifndef COLLECTOR_CAPTURE_AREAS_H
#define COLLECTOR_CAPTURE_AREAS_H

#include "base/spans.h"

#include <sys/types.h>

/* The heaps of glibc's further arenas are aligned to their largest size. */
enum { ARENA_HEAP_BYTES = 64 << 20 };

struct area {
    struct wire_span span;
    bool readable, writable, executable, shared, has_file;
    const char *name;       /* never NULL */
    uint64_t offset, inode; /* of the file */

    /* Only a detailed list has these. */
    bool is_untouched;      /* private, with no page that was written */
    bool is_unforked;       /* a forked child would share it, lack it or find it wiped */
    uint64_t written_bytes; /* at most */
};

struct areas {
    GArray *all; /* struct area, in order */
    char *listing;
};

/* Details cost the kernel a walk of the page tables. False if there is no area to be seen. */
bool areas_list(struct areas *areas, pid_t tid, bool in_detail);
void areas_list_briefly(struct areas *areas, pid_t tid); /* never in detail */
void areas_clear(struct areas *areas);

bool area_is_plain_file(const struct area *area); /* mapped privately, as a module is */
bool area_can_hold_pointers(const struct area *area);

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares variables. */
#define AREAS_EACH(each, areas)                                                      \
    for (const struct area *each = (const struct area *)(void *)(areas)->all->data,  \
                           *each##_end = (each) ? (each) + (areas)->all->len : NULL; \
         (each) != each##_end; (each)++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
