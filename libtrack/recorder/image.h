/*
 * Reads the ELF images that the loader has mapped. dlsym and dl_iterate_phdr will not do in a
 * hook: they take the loader's lock, and they allocate.
 */
#ifndef RECORDER_IMAGE_H
#define RECORDER_IMAGE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

typedef ElfW(Sym) image_symbol;
typedef ElfW(Phdr) image_segment;

struct address_range {
    uintptr_t start, bytes;
};

static inline bool range_contains(struct address_range range, uintptr_t address)
{
    return address - range.start < range.bytes;
}

static inline bool image_has_later_namespace(const struct r_debug_extended *list)
{
    return list->base.r_version >= 2 && list->r_next;
}

/* The list is safe to follow only at start-up, or under the loader's lock. */
const struct link_map *image_first(void);
const struct link_map *image_at(const void *address);
struct address_range image_range(const struct link_map *image);

const image_segment *image_segments(const struct link_map *image, size_t *count);
const uint8_t *image_note(const struct link_map *image, const char *owner, uint32_t type,
                          size_t *bytes);

/* Absolute if possible; it may be built in `buffer`. */
const char *image_path(const struct link_map *image, char *buffer, size_t size);

/* Entries of the dynamic section; 0 or NULL if absent. */
uintptr_t image_number(const struct link_map *image, long tag);
void *image_table(const struct link_map *image, long tag);

/* The default version of a function that the image defines. */
image_symbol *image_find_function(const struct link_map *image, const char *name);
const void *image_find_variable(const struct link_map *image, const char *name);

#endif
