/* Adds up images as they lie without padding. A driver needs somewhat more. */
#include "probes/sizes.h"

enum { MOST_PARTS = 1024, MOST_LEVELS = 32, CUBE_FACES = 6, FACE_NUMBERS = 8 };

struct image {
    uint32_t block;
    uint32_t width, height, depth; /* each level halves these */
    uint32_t level, face;
    uint64_t copies; /* layers and samples */
};

struct part {
    uint64_t number, bytes;
    struct image image; /* of width 0 unless mipmaps can be made from it */
};

static void read_details(const struct probed_call *call, uint32_t details[IMAGE_DETAILS])
{
    char *at = (char *)(call->event->text[1] ?: "");
    for (size_t i = 0; i < IMAGE_DETAILS; i++) {
        uint32_t number = (uint32_t)g_ascii_strtoull(at, &at, 10);
        details[i] = number > INT32_MAX ? 0 : number; /* negative, which the library refuses */
    }
    for (size_t i = IMAGE_WIDTH; i <= IMAGE_LAYERS; i++)
        details[i] = call->rule->image[i] ? details[i] : 1;
}

static struct image image_of(const uint32_t details[IMAGE_DETAILS], const struct probe_type *type,
                             uint32_t slot)
{
    struct image image = {.block = details[IMAGE_BLOCK],
                          .width = details[IMAGE_WIDTH],
                          .height = details[IMAGE_HEIGHT],
                          .depth = details[IMAGE_DEPTH],
                          .level = details[IMAGE_LEVEL],
                          .face = details[IMAGE_FACE],
                          .copies =
                              (uint64_t)details[IMAGE_LAYERS] * MAX(details[IMAGE_SAMPLES], 1)};
    if (!slot || !type->shapes[SHAPE_VOLUME] || slot == type->shapes[SHAPE_VOLUME])
        return image;
    uint32_t *layers = slot == type->shapes[SHAPE_ROWS] ? &image.height : &image.depth;
    image.copies *= slot == type->shapes[SHAPE_CUBE] && !image.face ? CUBE_FACES : *layers;
    *layers = 1;
    return image;
}

static uint64_t blocks_over(uint64_t texels, uint32_t block_texels)
{
    return block_texels ? (texels + block_texels - 1) / block_texels : texels;
}

static uint64_t bytes_of_level(const struct image *image)
{
    return blocks_over(image->width, image->block / 10000) *
           blocks_over(image->height, image->block / 100 % 100) * (image->block % 100) *
           image->depth * image->copies;
}

/* Goes on to the next level, if there is one. */
static bool halve(struct image *image)
{
    if (!bytes_of_level(image) || (image->width | image->height | image->depth) == 1)
        return false;
    image->width = MAX(image->width / 2, 1);
    image->height = MAX(image->height / 2, 1);
    image->depth = MAX(image->depth / 2, 1);
    image->level++;
    return true;
}

static uint64_t bytes_of_levels(struct image image, uint32_t levels)
{
    uint64_t bytes = bytes_of_level(&image);
    for (uint32_t level = 1; level < levels && halve(&image); level++)
        bytes += bytes_of_level(&image);
    return bytes;
}

uint64_t sizes_of_new_image(const struct probed_call *call)
{
    uint32_t details[IMAGE_DETAILS];
    read_details(call, details);
    return bytes_of_levels(image_of(details, call->type, 0), details[IMAGE_LEVELS]);
}

static void set_part(GArray *parts, struct part changed)
{
    for (unsigned i = 0; i < parts->len; i++) {
        if (g_array_index(parts, struct part, i).number == changed.number) {
            g_array_index(parts, struct part, i) = changed;
            return;
        }
    }
    if (parts->len < MOST_PARTS)
        g_array_append_val(parts, changed);
}

static void set_level(GArray *parts, const struct image *image, uint64_t bytes)
{
    set_part(parts,
             (struct part){(uint64_t)image->level * FACE_NUMBERS + image->face, bytes, *image});
}

static void set_image(const struct probed_call *call)
{
    struct probed_object *object = call->object;
    uint32_t details[IMAGE_DETAILS];
    read_details(call, details);
    object->slot = object->slot ?: details[IMAGE_SLOT];
    struct image image = image_of(details, call->type, object->slot);
    if (call->rule->image[IMAGE_LEVELS])
        set_part(g_array_set_size(object->parts, 0),
                 (struct part){.bytes = bytes_of_levels(image, details[IMAGE_LEVELS])});
    else
        set_level(object->parts, &image, call->bytes ?: bytes_of_level(&image));
}

/* Each face gets all levels below the largest. */
static void add_mipmaps(GArray *parts)
{
    uint32_t base = MOST_LEVELS;
    for (unsigned i = 0; i < parts->len; i++) {
        const struct image *image = &g_array_index(parts, struct part, i).image;
        base = image->width ? MIN(base, image->level) : base;
    }
    for (unsigned i = 0; i < parts->len; i++) {
        struct image image = g_array_index(parts, struct part, i).image;
        for (bool is_base = image.level == base; is_base && halve(&image);)
            set_level(parts, &image, bytes_of_level(&image));
    }
}

uint64_t sizes_resize(const struct probed_call *call)
{
    struct probed_object *object = call->object;
    object->parts = object->parts ?: g_array_new(false, false, sizeof(struct part));
    if (call->rule->adds_mipmaps)
        add_mipmaps(object->parts);
    else if (call->rule->image[0])
        set_image(call);
    else
        set_part(object->parts, (struct part){.number = call->other, .bytes = call->bytes});
    uint64_t total = 0;
    for (unsigned i = 0; i < object->parts->len; i++)
        total += g_array_index(object->parts, struct part, i).bytes;
    return total;
}
