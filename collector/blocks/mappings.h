/* The anonymous and file mappings of one process. Unlike heap blocks, they can be freed in parts.
 */
#ifndef COLLECTOR_MAPPINGS_H
#define COLLECTOR_MAPPINGS_H

#include "blocks/blocks.h"
#include "blocks/heap.h"

struct mappings *mappings_new(struct sites *sites);
void mappings_free(struct mappings *mappings);

static inline enum space mappings_space(unsigned traits)
{
    return traits & WIRE_MAPS_FILE ? SPACE_FILE : SPACE_MAPPING;
}

/* `traits` are of enum wire_mapping_trait. */
void mappings_map(struct mappings *mappings, uint64_t start, uint64_t bytes, unsigned traits,
                  struct site *site);
void mappings_unmap(struct mappings *mappings, uint64_t start, uint64_t bytes, stack_id stack);

struct moving_block mappings_begin_remap(struct mappings *mappings, uint64_t start, uint64_t bytes,
                                         stack_id stack);

/* `start` is 0 if it failed. `key` gives the new site, apart from its space. */
void mappings_end_remap(struct mappings *mappings, const struct moving_block *old, uint64_t start,
                        uint64_t bytes, struct site_key key);

/* Stops counting the mapping around `address`, which an allocator carves up. Gives its span. */
struct wire_span mappings_withdraw(struct mappings *mappings, uint64_t address);

/* In order of address. Those of files are left out. */
void mappings_each(const struct mappings *mappings, block_visitor *visit, void *context);

/*
 * In order of address, what one pointer stands for: a mapping with all that was laid over it, under
 * the site of its largest piece. Those with a hole, or at an address that the program chose, are
 * left out, since it can find them without a pointer.
 */
void mappings_each_whole(const struct mappings *mappings, extent_visitor *visit, void *context);

#endif
