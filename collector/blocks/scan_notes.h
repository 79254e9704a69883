/* What a scan needs to know about a process, besides its blocks. */
#ifndef COLLECTOR_SCAN_NOTES_H
#define COLLECTOR_SCAN_NOTES_H

#include "base/address_set.h"
#include "base/spans.h"
#include "state/process.h"

struct inherited_block {
    uint64_t start, bytes;
};

struct scan_notes {
    uint64_t layout; /* the address of the recorder's wire_layout; 0 if it is not scanned */
    GArray *allocator_spans, *program_spans, *recorder_spans;
    struct address_set ignored;
    GArray *root_regions; /* struct wire_span, as the program registered them */
    GArray *found;
    struct map inherited;
    uint64_t small_inherited_bytes; /* of those that are not huge */
    bool knows_inherited;           /* otherwise any of the allocator's memory may be a block */
    size_t in_large_copies; /* the blocks that its forks, and its ancestors', have cost so far */
    const char *last_mark;  /* its name, as a text of the run */
    int64_t last_scan;      /* the latest that succeeded */
    /* Why the scan was made that stands for the process's end; WIRE_SCAN_AT_MARK if none does. */
    enum wire_scan_reason end_scan;
    uint64_t older_bytes;     /* of an attached process, which a scan must read too */
    bool is_left;             /* its next scan stands for its end, although it goes on */
    uint64_t explained_bytes; /* of the heap, at its latest snapshot of owners */
    bool is_explained_at_exit;
    GQueue unborn;               /* the notes of children that have not introduced themselves */
    uint64_t fork;               /* its number in the parent */
    int64_t allocations_at_fork; /* the parent's; -1 once the fork is over */
};

struct scan_notes *scan_notes_new(bool knows_inherited);
void scan_notes_free(struct scan_notes *notes);

/* The parent may free blocks before the child is heard of, so they are copied at the fork. */
void scan_notes_fork(struct process *parent, uint64_t fork);
void scan_notes_fork_done(struct process *parent, uint64_t fork);
void scan_notes_inherit(struct process *child, struct process *parent, uint64_t fork);

/* Takes LAYOUT, MEMORY_USER, ROOT_REGION, IGNORE and KEEP. */
void scan_notes_apply(struct scan_notes *notes, const struct event *event);

void scan_notes_forget_ignored(struct scan_notes *notes, uint64_t start, uint64_t bytes);

void scan_notes_add_inherited(struct scan_notes *notes, uint64_t start, uint64_t bytes);

/* Forgets the inherited block at `start` and gives it. It starts at 0 if none is known there. */
struct inherited_block scan_notes_take_inherited(struct scan_notes *notes, uint64_t start);

static inline void scan_notes_block_freed(struct scan_notes *notes, uint64_t start, uint64_t bytes)
{
    if (G_UNLIKELY(!address_set_is_empty(&notes->ignored)))
        scan_notes_forget_ignored(notes, start, bytes);
}

#endif
