/* Everything that names the addresses of one module. Each part is read when first needed. */
#ifndef COLLECTOR_IMAGE_H
#define COLLECTOR_IMAGE_H

#include "symbols/debug_info.h"

struct image;

/* `mapping` may be NULL. The text of frames is kept in `strings`. */
struct image *image_new(struct mapping *mapping, const char *build_id, GStringChunk *strings);
void image_free(struct image *image);

/* Was one of its files rewritten? It can then only be freed. */
bool image_is_spoiled(const struct image *image);

/* Fills the empty `frames` with at least one frame, unless all are libtrack's own. */
void image_frames(struct image *image, uint64_t address, GArray *frames);

/* As symtab_aliases. */
const char *image_aliases(struct image *image, uint64_t address, const char *known);

/* Why `address` has no line, unless it was simply compiled without; else NULL. */
const char *image_debug_problem(struct image *image, uint64_t address);

/* A function of the module, and the jumps by which it may leave the stack. */
struct callee {
    const char *name;
    GArray *tail_calls; /* struct tail_call, for the caller to free; NULL if there are none */
};

/* Where the call or jump that ends at `address` goes. The name is NULL if that is unknown. */
struct callee image_callee(struct image *image, uint64_t address, bool is_jump);

/* Whether the call or jump goes to a part that GCC split off a function. */
bool image_goes_to_part(struct image *image, uint64_t address, bool is_jump);

/* As symbols_result. */
enum result_kind image_result(struct image *image, uint64_t address);

/* As symbols_variable. */
char *image_variable(struct image *image, uint64_t address, uint64_t *inside);

#endif
