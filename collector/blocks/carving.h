/*
 * The program's own allocators, whose blocks join the heap's table. A heap block or mapping that
 * turns out to hold one of them becomes a store: it leaves the counts, so that nothing is counted
 * twice and no two blocks overlap.
 */
#ifndef COLLECTOR_CARVING_H
#define COLLECTOR_CARVING_H

#include "base/spans.h"
#include "blocks/sites.h"

#include <wire/heap_call.h>

struct blocks;

struct left_pointer {
    uint64_t address, value;
};

/* `site` is NULL for an inherited block. */
typedef void store_visitor(struct wire_span span, const struct site *site, bool is_empty,
                           void *context);

/* Made by the first call, as blocks->heap.carving. */
struct carving *carving_of(struct blocks *blocks);
void carving_free(struct carving *carving);

/* For every block that enters the heap. */
void carving_note_block(struct carving *carving, uint64_t start, uint64_t bytes);

/* Before an allocator's block enters the heap. `latest` is the block that its thread got last. */
void carving_make_room(struct carving *carving, unsigned allocator, uint64_t start, uint64_t bytes,
                       uint64_t latest);

/*
 * Before an allocator frees or moves what starts at `address`. True if that is a block of the heap;
 * otherwise all is done. `moves` keeps the contents, which blocks in a store cannot follow.
 */
bool carving_take_back(struct carving *carving, unsigned allocator, uint64_t address,
                       stack_id stack, bool may_be_unknown, bool moves);

/* Ends the blocks in memory that is gone. */
void carving_unmap(struct carving *carving, uint64_t start, uint64_t bytes, stack_id stack);

void carving_note_left_pointer(struct carving *carving, uint64_t address, uint64_t value);

/* A copy of those, by their address. */
struct map carving_left_pointers(const struct carving *carving);

const GArray *carving_mapped_stores(const struct carving *carving); /* as spans */
size_t carving_store_count(const struct carving *carving);          /* takes NULL */

/* In order of address. */
void carving_each_store(const struct carving *carving, store_visitor *visit, void *context);

/* Whether an allocator whose frees may have been inlined has had none. Takes NULL. */
bool carving_misses_frees(const struct carving *carving);

/* At the process's end, before heap_judge_unknowns. */
void carving_judge(struct carving *carving);

#endif
