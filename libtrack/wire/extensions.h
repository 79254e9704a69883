/*
 * The further entry points of allocators, beside malloc and its relatives.
 * X(name, action, block, size, count): see struct wire_heap_call. None takes over five arguments.
 */
#ifndef WIRE_EXTENSIONS_H
#define WIRE_EXTENSIONS_H

#include "heap_call.h"

// clang-format off
#define WIRE_EXTENSIONS(X) \
    WIRE_C_EXTENSIONS(X) WIRE_JEMALLOC_EXTENSIONS(X) WIRE_TCMALLOC_EXTENSIONS(X) \
    WIRE_MIMALLOC_EXTENSIONS(X) WIRE_RPMALLOC_EXTENSIONS(X)

#define WIRE_C_EXTENSIONS(X) \
    X(strdup, STRING, 0, 0, 0) \
    X(strndup, STRING, 0, 0, 0) \
    X(realpath, STRING, 2, 0, 0) \
    X(cfree, FREE, 1, 0, 0) \
    X(free_sized, FREE, 1, 0, 0) \
    X(free_aligned_sized, FREE, 1, 0, 0)

#define WIRE_JEMALLOC_EXTENSIONS(X) \
    X(mallocx, ALLOC, 0, 1, 0) \
    X(rallocx, REALLOC, 1, 2, 0) \
    X(xallocx, RESIZE, 1, 0, 0) \
    X(sallocx, GRANT, 0, 0, 0) \
    X(nallocx, GRANT, 0, 0, 0) \
    X(dallocx, FREE, 1, 0, 0) \
    X(sdallocx, FREE, 1, 0, 0)

#define WIRE_TCMALLOC_EXTENSIONS(X) \
    X(tc_malloc, ALLOC, 0, 1, 0) \
    X(tc_malloc_skip_new_handler, ALLOC, 0, 1, 0) \
    X(tc_calloc, ALLOC, 0, 2, 1) \
    X(tc_memalign, ALLOC, 0, 2, 0) \
    X(tc_valloc, ALLOC, 0, 1, 0) \
    X(tc_new, ALLOC, 0, 1, 0) \
    X(tc_newarray, ALLOC, 0, 1, 0) \
    X(tc_new_nothrow, ALLOC, 0, 1, 0) \
    X(tc_newarray_nothrow, ALLOC, 0, 1, 0) \
    X(tc_new_aligned, ALLOC, 0, 1, 0) \
    X(tc_newarray_aligned, ALLOC, 0, 1, 0) \
    X(tc_pvalloc, ALLOC_PAGES, 0, 1, 0) \
    X(tc_posix_memalign, ALLOC_INTO, 1, 3, 0) \
    X(tc_realloc, REALLOC, 1, 2, 0) \
    X(tc_malloc_size, GRANT, 0, 0, 0) \
    X(tc_nallocx, GRANT, 0, 0, 0) \
    X(MallocExtension_GetAllocatedSize, GRANT, 0, 0, 0) \
    X(tc_free, FREE, 1, 0, 0) \
    X(tc_free_sized, FREE, 1, 0, 0) \
    X(tc_cfree, FREE, 1, 0, 0) \
    X(tc_delete, FREE, 1, 0, 0) \
    X(tc_delete_sized, FREE, 1, 0, 0) \
    X(tc_deletearray, FREE, 1, 0, 0) \
    X(tc_delete_nothrow, FREE, 1, 0, 0) \
    X(tc_delete_aligned, FREE, 1, 0, 0) \
    X(tc_deletearray_sized, FREE, 1, 0, 0) \
    X(tc_deletearray_aligned, FREE, 1, 0, 0)

#define WIRE_MIMALLOC_EXTENSIONS(X) \
    X(mi_malloc, ALLOC, 0, 1, 0) \
    X(mi_zalloc, ALLOC, 0, 1, 0) \
    X(mi_calloc, ALLOC, 0, 2, 1) \
    X(mi_mallocn, ALLOC, 0, 2, 1) \
    X(mi_malloc_small, ALLOC, 0, 1, 0) \
    X(mi_zalloc_small, ALLOC, 0, 1, 0) \
    X(mi_malloc_aligned, ALLOC, 0, 1, 0) \
    X(mi_malloc_aligned_at, ALLOC, 0, 1, 0) \
    X(mi_zalloc_aligned, ALLOC, 0, 1, 0) \
    X(mi_calloc_aligned, ALLOC, 0, 2, 1) \
    X(mi_aligned_alloc, ALLOC, 0, 2, 0) \
    X(mi_memalign, ALLOC, 0, 2, 0) \
    X(mi_new, ALLOC, 0, 1, 0) \
    X(mi_new_n, ALLOC, 0, 2, 1) \
    X(mi_new_nothrow, ALLOC, 0, 1, 0) \
    X(mi_new_aligned, ALLOC, 0, 1, 0) \
    X(mi_new_aligned_nothrow, ALLOC, 0, 1, 0) \
    X(mi_heap_malloc, ALLOC, 0, 2, 0) \
    X(mi_heap_zalloc, ALLOC, 0, 2, 0) \
    X(mi_heap_calloc, ALLOC, 0, 3, 2) \
    X(mi_heap_malloc_aligned, ALLOC, 0, 2, 0) \
    X(mi_valloc, ALLOC, 0, 1, 0) \
    X(mi_zalloc_aligned_at, ALLOC, 0, 1, 0) \
    X(mi_calloc_aligned_at, ALLOC, 0, 2, 1) \
    X(mi_heap_mallocn, ALLOC, 0, 3, 2) \
    X(mi_heap_malloc_small, ALLOC, 0, 2, 0) \
    X(mi_heap_zalloc_small, ALLOC, 0, 2, 0) \
    X(mi_heap_malloc_aligned_at, ALLOC, 0, 2, 0) \
    X(mi_heap_zalloc_aligned, ALLOC, 0, 2, 0) \
    X(mi_heap_calloc_aligned, ALLOC, 0, 3, 2) \
    X(mi_heap_alloc_new, ALLOC, 0, 2, 0) \
    X(mi_heap_alloc_new_n, ALLOC, 0, 3, 2) \
    X(mi_pvalloc, ALLOC_PAGES, 0, 1, 0) \
    X(mi_posix_memalign, ALLOC_INTO, 1, 3, 0) \
    X(mi_strdup, STRING, 0, 0, 0) \
    X(mi_strndup, STRING, 0, 0, 0) \
    X(mi_heap_strdup, STRING, 0, 0, 0) \
    X(mi_heap_strndup, STRING, 0, 0, 0) \
    X(mi_mbsdup, STRING, 0, 0, 0) \
    X(mi_realpath, STRING, 2, 0, 0) \
    X(mi_realloc, REALLOC, 1, 2, 0) \
    X(mi_rezalloc, REALLOC, 1, 2, 0) \
    X(mi_reallocn, REALLOC, 1, 3, 2) \
    X(mi_recalloc, REALLOC, 1, 3, 2) \
    X(mi_realloc_aligned, REALLOC, 1, 2, 0) \
    X(mi_heap_realloc, REALLOC, 2, 3, 0) \
    X(mi_reallocf, REALLOC, 1, 2, 0) \
    X(mi_reallocarray, REALLOC, 1, 3, 2) \
    X(mi_realloc_aligned_at, REALLOC, 1, 2, 0) \
    X(mi_rezalloc_aligned, REALLOC, 1, 2, 0) \
    X(mi_recalloc_aligned, REALLOC, 1, 3, 2) \
    X(mi_new_realloc, REALLOC, 1, 2, 0) \
    X(mi_new_reallocn, REALLOC, 1, 3, 2) \
    X(mi_heap_reallocn, REALLOC, 2, 4, 3) \
    X(mi_heap_rezalloc, REALLOC, 2, 3, 0) \
    X(mi_heap_recalloc, REALLOC, 2, 4, 3) \
    X(mi_heap_realloc_aligned, REALLOC, 2, 3, 0) \
    X(mi_usable_size, GRANT, 0, 0, 0) \
    X(mi_malloc_size, GRANT, 0, 0, 0) \
    X(mi_malloc_usable_size, GRANT, 0, 0, 0) \
    X(mi_good_size, GRANT, 0, 0, 0) \
    X(mi_expand, GRANT, 0, 0, 0) \
    X(mi_malloc_good_size, GRANT, 0, 0, 0) \
    X(mi_free, FREE, 1, 0, 0) \
    X(mi_cfree, FREE, 1, 0, 0) \
    X(mi_free_size, FREE, 1, 0, 0) \
    X(mi_free_aligned, FREE, 1, 0, 0) \
    X(mi_free_size_aligned, FREE, 1, 0, 0) \
    X(mi_free_small, FREE, 1, 0, 0) \
    X(mi_ufree, FREE, 1, 0, 0) \
    X(mi_heap_destroy, FREE_MANY, 0, 0, 0)

#define WIRE_RPMALLOC_EXTENSIONS(X) \
    X(rpmalloc, ALLOC, 0, 1, 0) \
    X(rpzalloc, ALLOC, 0, 1, 0) \
    X(rpcalloc, ALLOC, 0, 2, 1) \
    X(rpmemalign, ALLOC, 0, 2, 0) \
    X(rpaligned_alloc, ALLOC, 0, 2, 0) \
    X(rpaligned_zalloc, ALLOC, 0, 2, 0) \
    X(rpaligned_calloc, ALLOC, 0, 3, 2) \
    X(rpmalloc_heap_alloc, ALLOC, 0, 2, 0) \
    X(rpmalloc_heap_calloc, ALLOC, 0, 3, 2) \
    X(rpmalloc_heap_aligned_alloc, ALLOC, 0, 3, 0) \
    X(rpmalloc_heap_aligned_zalloc, ALLOC, 0, 3, 0) \
    X(rpmalloc_heap_aligned_calloc, ALLOC, 0, 4, 3) \
    X(rpposix_memalign, ALLOC_INTO, 1, 3, 0) \
    X(rprealloc, REALLOC, 1, 2, 0) \
    X(rpaligned_realloc, REALLOC, 1, 3, 0) \
    X(rpmalloc_heap_realloc, REALLOC, 2, 3, 0) \
    X(rpmalloc_heap_aligned_realloc, REALLOC, 2, 4, 0) \
    X(rpmalloc_usable_size, GRANT, 0, 0, 0) \
    X(rpfree, FREE, 1, 0, 0) \
    X(rpmalloc_heap_free, FREE, 2, 0, 0) \
    X(rpmalloc_heap_free_all, FREE_MANY, 0, 0, 0)
// clang-format on

#endif
