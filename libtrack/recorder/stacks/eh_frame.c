/* The .eh_frame and .eh_frame_hdr formats of the Linux Standard Base. */
#include "recorder/stacks/eh_frame.h"

#include <stddef.h>

enum {
    ENCODING_FORMAT = 0x0f,
    ENCODING_POINTER = 0x00,
    ENCODING_UDATA4 = 0x03,
    ENCODING_UDATA8 = 0x04,
    ENCODING_SDATA4 = 0x0b,
    ENCODING_SDATA8 = 0x0c,
    ENCODING_DATA_RELATIVE = 0x30,
};

/* The only layout that linkers write. */
struct search_table {
    uint8_t version, frame_pointer_encoding, count_encoding, entry_encoding;
    int32_t frame_pointer;
    uint32_t count;
    struct {
        int32_t start, description;
    } entries[];
};

static uint64_t read_leb128(struct bytes *bytes, bool is_signed)
{
    uint64_t value = 0, byte;
    unsigned shift = 0;
    do {
        byte = read_fixed(bytes, 1);
        value |= (byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80 && shift < 64);
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

uint64_t read_unsigned(struct bytes *bytes)
{
    return read_leb128(bytes, false);
}

int64_t read_signed(struct bytes *bytes)
{
    return (int64_t)read_leb128(bytes, true);
}

/* 0 for the encodings that no compiler uses here. */
static unsigned size_of_encoding(uint64_t encoding)
{
    switch (encoding & ENCODING_FORMAT) {
    case ENCODING_UDATA4:
    case ENCODING_SDATA4:
        return 4;
    case ENCODING_POINTER:
    case ENCODING_UDATA8:
    case ENCODING_SDATA8:
        return 8;
    default:
        return 0;
    }
}

static bool lies_in(struct bytes module, uintptr_t start, uint64_t size)
{
    return start >= (uintptr_t)module.at && start <= (uintptr_t)module.end &&
           size <= (uintptr_t)module.end - start;
}

/* Gives what follows an entry's length: nothing in the 64-bit format. False if it is damaged. */
static bool open_entry(struct bytes module, uintptr_t entry, struct bytes *contents)
{
    if (!lies_in(module, entry, 4))
        return false;
    struct bytes rest = {(const uint8_t *)entry, module.end};
    uint64_t length = read_fixed(&rest, 4);
    *contents = read_bytes(&rest, length == UINT32_MAX ? 0 : length);
    return length == UINT32_MAX || lies_in(module, entry + 4, length);
}

struct common_entry {
    unsigned address_size;
    bool has_augmentation_data;
};

static bool read_augmentation(struct bytes letters, struct bytes data, struct common_entry *common,
                              struct frame_description *description)
{
    for (uint64_t letter; (letter = read_fixed(&letters, 1));) {
        if (letter == 'R')
            common->address_size = size_of_encoding(read_fixed(&data, 1));
        else if (letter == 'P')
            read_fixed(&data, size_of_encoding(read_fixed(&data, 1)));
        else if (letter == 'L')
            read_fixed(&data, 1);
        else if (letter == 'S')
            description->is_signal_frame = true;
        else
            return false;
    }
    return common->address_size != 0;
}

static bool read_common_entry(struct bytes bytes, struct common_entry *common,
                              struct frame_description *description)
{
    read_fixed(&bytes, 4);
    uint64_t version = read_fixed(&bytes, 1);
    if (version != 1 && version != 3)
        return false;
    struct bytes letters = bytes;
    while (read_fixed(&bytes, 1)) {
    }
    description->code_alignment = read_unsigned(&bytes);
    description->data_alignment = read_signed(&bytes);
    read_unsigned(&bytes); /* the return address's column is fixed by the ABI */
    *common = (struct common_entry){sizeof(void *), letters.at < letters.end && *letters.at == 'z'};
    letters.at += common->has_augmentation_data;
    struct bytes data =
        read_bytes(&bytes, common->has_augmentation_data ? read_unsigned(&bytes) : 0);
    description->common_program = bytes;
    return read_augmentation(letters, data, common, description);
}

static enum frame_lookup read_description(struct bytes module, uintptr_t entry, uintptr_t pc,
                                          struct frame_description *description)
{
    struct bytes bytes, common_bytes;
    if (!open_entry(module, entry, &bytes))
        return FRAME_ABSENT;
    uint64_t distance = read_fixed(&bytes, 4);
    if (distance && !open_entry(module, entry + 4 - distance, &common_bytes))
        return FRAME_ABSENT;
    struct common_entry common;
    if (!distance || !read_common_entry(common_bytes, &common, description))
        return FRAME_UNREADABLE;
    read_fixed(&bytes, common.address_size); /* the start, which the search table also has */
    if (pc - description->start >= read_fixed(&bytes, common.address_size))
        return FRAME_ABSENT;
    read_bytes(&bytes, common.has_augmentation_data ? read_unsigned(&bytes) : 0);
    description->own_program = bytes;
    return FRAME_FOUND;
}

enum frame_lookup eh_frame_find(struct bytes module, const void *eh_frame_hdr, uintptr_t pc,
                                struct frame_description *description)
{
    const struct search_table *table = eh_frame_hdr;
    uintptr_t base = (uintptr_t)table;
    if (!lies_in(module, base, offsetof(struct search_table, count)))
        return FRAME_ABSENT;
    if (table->version != 1 || size_of_encoding(table->frame_pointer_encoding) != 4 ||
        table->count_encoding != ENCODING_UDATA4 ||
        table->entry_encoding != (ENCODING_DATA_RELATIVE | ENCODING_SDATA4))
        return FRAME_UNREADABLE;
    if (!lies_in(module, base, sizeof *table) ||
        !lies_in(module, base + sizeof *table, table->count * sizeof *table->entries))
        return FRAME_ABSENT;
    intptr_t wanted = (intptr_t)(pc - base);
    size_t low = 0, high = table->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (table->entries[middle].start <= wanted)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0)
        return FRAME_ABSENT;
    *description = (struct frame_description){.start = base + table->entries[low - 1].start};
    return read_description(module, base + table->entries[low - 1].description, pc, description);
}
