/* A running process, as far as attaching must know it. Nothing here changes it. */
#ifndef COLLECTOR_ATTACH_TARGET_H
#define COLLECTOR_ATTACH_TARGET_H

#include "capture/unwinder.h"

/* The functions of the C library that a visit calls. */
#define TARGET_FUNCTIONS(X) \
    X(__errno_location)     \
    X(pthread_mutex_trylock) X(pthread_mutex_unlock) X(dlopen) X(dlsym) X(dlerror)

struct target_functions {
#define X(name) uint64_t name;
    TARGET_FUNCTIONS(X)
#undef X
};

struct target {
    pid_t pid;
    struct memory memory;
    int image;        /* its memory too, of which nothing can be read after an exec */
    bool is_stranger; /* its user, its rights or its view of files differ from ours */

    struct unwound_module program, c_library, loader, recorder; /* with no paths */
    struct wire_span kernel_code;
    GArray *allocators; /* the spans of other modules that define malloc */

    struct target_functions functions;
    uint64_t load_lock, list_lock; /* the loader's, for dlopen and for dl_iterate_phdr */
    int64_t dlerror_offset;        /* from a thread's errno to its pending message */
    uint64_t visit, attachment;    /* what the recorder exports; 0 if it is not loaded */
};

/* Checks all that /proc can tell. If it refuses, the error names the cause and the remedy. */
bool target_check(pid_t pid, GError **error);

/* The same, and then reads its modules. Clear it in either case. */
bool target_open(struct target *target, pid_t pid, GError **error);
void target_clear(struct target *target);

/* False once it has ended or runs another program, in which all these addresses mean nothing. */
bool target_is_there(const struct target *target);

/* Reads the modules again. */
bool target_read_modules(struct target *target, GError **error);

/* For the errno with which the kernel refused to trace it. */
bool target_refuse_tracing(pid_t pid, int cause, GError **error);

/* Sets the error, and gives false. */
bool target_refuse(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
