/*
 * Makes a heap snapshot of one process. The steps, in order:
 *
 *   capture_open         reads what the recorder says about the process
 *   capture_take_threads with the process stopped and all its events applied
 *   capture_take_frames  if variables are to be named
 *   capture_freeze       if the process should go on at once; see freeze.c
 *   capture_check_frames once the stacks have been frozen or read
 *   capture_take_blocks  before any further event is applied
 *   capture_read         on any thread; unless it was frozen, the process must still be stopped
 */
#ifndef COLLECTOR_CAPTURE_H
#define COLLECTOR_CAPTURE_H

#include "base/map.h"
#include "blocks/carving.h"
#include "capture/memory.h"
#include "capture/threads.h"
#include "graph/graph.h"
#include "state/process.h"

/* A thread's stack together with its descriptor and thread-local variables. */
struct thread_home {
    struct wire_span span;
    pid_t tid;
};

struct capture {
    struct memory memory;
    struct areas areas;
    uint64_t layout_address;
    struct wire_layout layout;
    pid_t pid, waiting; /* `waiting` is the thread that asked, or 0 */
    struct wire_caller caller;
    uint64_t start_of_break;
    bool has_died;   /* while it was being frozen */
    GArray *threads; /* struct thread, the one that waits included */
    GArray *kernel_words;
    GArray *frames; /* struct graph_frame, which the graph shares; or NULL */

    /* Copies of what the collector knows, which goes on changing. */
    GArray *modules;         /* struct loaded_module */
    GArray *mappings;        /* struct holder_memory */
    GArray *allocator_spans; /* NULL if any of the allocator's memory may be a block */
    GArray *program_spans;   /* what the program itself took from amid that memory */
    GArray *root_regions;    /* struct wire_span */
    GArray *ignored;         /* addresses in blocks that are leaked on purpose */
    GArray *anchors;         /* addresses of objects that may lie outside the heap; or NULL */
    struct map left_pointers;

    /* Of an attached process whose allocator is the C library's; see older_blocks.c. */
    bool finds_older;
    struct map freed; /* addresses, since attaching */
    uint64_t older_count, older_bytes;

    struct graph *graph;
    GHashTable *root_numbers;
    GArray *no_roots; /* spans that hold none, or whose roots have been taken */
    GArray *homes;    /* struct thread_home */
};

/* `caller` is the address of the waiting thread's wire_caller. False sets errno, or leaves it 0. */
bool capture_open(struct capture *capture, const struct process *process, pid_t waiting,
                  uint64_t caller);
void capture_close(struct capture *capture); /* leaves the graph */

void capture_take_threads(struct capture *capture, const struct threads *stopped);

/* Unwinds the threads that wait, are stopped or are blocked in the kernel. */
void capture_take_frames(struct capture *capture);

/* Drops the frames of blocked threads that have gone on since. */
void capture_check_frames(struct capture *capture);

/* Of the thread that waits. */
stack_id capture_stack(struct capture *capture, struct process *process);

bool capture_is_still_there(struct capture *capture);

/* Has the waiting thread make a copy of its process, and gives the copy's pid or 0. */
typedef pid_t process_copier(void *context);

/* False if that would cost more than reading the stopped process. */
bool capture_freeze(struct capture *capture, size_t blocks, process_copier *copy, void *context);

/* Takes `anchors`. */
void capture_take_blocks(struct capture *capture, const struct process *process, GArray *anchors);

/* Completes capture->graph. Gives why it could not, or NULL. */
const char *capture_read(struct capture *capture);
extern const char capture_process_is_gone[]; /* one such reason */

/*
 * Adds the roots in shared memory that capture_read left unread, since reading it makes the kernel
 * fill its holes. Worth that only if something looks lost. False if there is no such memory.
 */
bool capture_blind_roots(struct capture *capture);

/* For the files of this folder. */

const struct thread *capture_thread(const struct capture *capture, pid_t tid); /* or NULL */
bool capture_edges(struct capture *capture); /* false if there are too many */
void capture_older_blocks(struct capture *capture);
void capture_list_heaps(struct capture *capture, const struct area *area,
                        GArray *spans); /* glibc's */
void capture_exclude_dead_memory(struct capture *capture);
void capture_exclude_dead_stacks(struct capture *capture);
void capture_take_kernel_words(struct capture *capture); /* the first call counts */
void capture_thread_storage(struct capture *capture, uint64_t descriptor);
void capture_roots(struct capture *capture);

uint32_t capture_add_site(struct capture *capture, const struct process *process,
                          const struct site *site);
void capture_add_node(struct capture *capture, uint64_t start, uint64_t bytes, uint32_t site);
void capture_take_stores(struct capture *capture, const struct process *process,
                         GHashTable *site_numbers);

/* Only if there are any. `source` is the node around `address`, or NO_NODE. */
bool capture_is_left_pointer(const struct capture *capture, uint32_t source, uint64_t address,
                             uint64_t word, uint32_t target);

/* The same number for equal roots. Their texts are copied. */
uint32_t capture_root_number(struct capture *capture, struct root root);

#endif
