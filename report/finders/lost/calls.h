/*
 * The program's calls into libraries, as far as the stacks of blocks show them. One call stands for
 * all that were made from the same stack of the program.
 */
#ifndef REPORT_HEAP_CALLS_H
#define REPORT_HEAP_CALLS_H

#include "core/context.h"

/* A stack, cut at the innermost frame of the program. */
struct cut_stack {
    struct viz_stack inside;       /* ends with `entry`; empty if no library took part */
    struct viz_stack caller;       /* empty if the program took no part */
    const struct viz_frame *entry; /* the outermost frame of a library but the runtime, or NULL */
};

struct cut_stack cut_stack(const struct viz_stack *stack, const char *executable);

/* Of the blocks that a call allocated and did not lose, those of each sort nearest to its entry. */
struct call_summary {
    struct viz_stack any;
    struct viz_stack scratch;  /* freed by the call itself */
    struct viz_stack survivor; /* outlived the call */
    struct viz_stack never_freed;
    struct viz_stack given_back; /* the called library's, and freed by a call that ends something */
    int64_t any_count, scratch_count; /* allocations, which tell how often the call was made */
};

struct library_calls *library_calls_new(struct context *context);
void library_calls_free(struct library_calls *calls);
struct call_summary library_calls_summary(struct library_calls *calls, uint32_t process,
                                          struct viz_stack caller);

/* What the name of a library's function says about it. NULL is plain. */
enum call_verb {
    VERB_PLAIN,
    VERB_MAKES,   /* cairo_create, xmlReadMemory */
    VERB_ENDS,    /* SDL_DestroyWindow, a destructor */
    VERB_ACTS,    /* cairo_show_text, glXSwapBuffers */
    VERB_SETS_UP, /* gtk_init, but also deflateInit, which fills in the caller's structure */
    VERB_LOOPS,   /* gtk_main */
};
enum call_verb call_verb(const char *function);

#endif
