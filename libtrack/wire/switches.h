/*
 * Environment variables that make a library take each block from malloc, instead of carving it from
 * slabs of its own in which a leak cannot be seen. A recorded program gets those that are not set.
 */
#ifndef WIRE_SWITCHES_H
#define WIRE_SWITCHES_H

#define WIRE_ALLOCATOR_SWITCHES(X)                                           \
    X("G_SLICE", "always-malloc")            /* GLib before 2.76 */          \
    X("PYTHONMALLOC", "malloc")              /* CPython */                   \
    X("GLIBCXX_FORCE_NEW", "1")              /* libstdc++'s pools */         \
    X("USE_ZEND_ALLOC", "0")                 /* PHP, */                      \
    X("USE_TRACKED_ALLOC", "1")              /* which still frees in bulk */ \
    X("EINA_MEMPOOL", "pass_through")        /* EFL */                       \
    X("ARROW_DEFAULT_MEMORY_POOL", "system") /* Apache Arrow */

#endif
