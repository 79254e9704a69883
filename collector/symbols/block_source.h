/* Reads from a function's machine code where the blocks that it returns come from. */
#ifndef COLLECTOR_BLOCK_SOURCE_H
#define COLLECTOR_BLOCK_SOURCE_H

#include "symbols/code_file.h"

/* Of two paths through a function, the later of these counts. */
enum block_source {
    SOURCE_RECORDED, /* each comes from an allocator that is seen, or is annotated */
    SOURCE_UNKNOWN,  /* from a call through a pointer or into another module */
    SOURCE_ARENA,    /* some are carved from memory that the function already has */
};

/* `hooked` has the addresses of further allocators that are seen. It may be NULL. */
enum block_source block_source_of(const struct code_file *file, uint64_t function,
                                  GHashTable *hooked);

/* Whether this is a global, replaceable form of operator new. Takes NULL. */
bool is_operator_new(const char *symbol);

#endif
