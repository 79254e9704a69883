/* Follows glibc's tables to the thread-local variables that each module has in a thread. */
#include "capture/capture.h"

enum { MOST_MODULES = 1024, DYNAMIC_SECTION_AT = 16 /* in a link_map */ };

/* The loader lists such modules in chained arrays, and numbers them by their place in those. */
struct slots {
    uint64_t count, next;
};

struct slot {
    uint64_t generation, link_map;
};

/* A thread's table begins with its generation, and has its length just before that. */
struct table_entry {
    uint64_t value, unused;
};

static uint64_t word_at(struct capture *capture, uint64_t address)
{
    uint64_t word;
    return memory_read(&capture->memory, address, &word, sizeof word) ? word : 0;
}

/* A module that dlopen has loaded gets its place on the heap, once the thread uses it. */
static uint64_t late_start(struct capture *capture, uint64_t descriptor, uint64_t number,
                           uint64_t generation)
{
    uint64_t table = word_at(capture, descriptor + capture->layout.thread_storage_table);
    if (number > word_at(capture, table - sizeof(struct table_entry)) ||
        generation > word_at(capture, table))
        return 0;
    uint64_t start = word_at(capture, table + number * sizeof(struct table_entry));
    return start == UINT64_MAX ? 0 : start;
}

static uint64_t start_of(struct capture *capture, uint64_t descriptor, uint64_t number,
                         struct slot slot)
{
    uint64_t offset = word_at(capture, slot.link_map + capture->layout.module_storage_offset);
    if ((int64_t)offset <= 0)
        return late_start(capture, descriptor, number, slot.generation);
#if defined __x86_64__
    return descriptor - offset;
#else
    return descriptor + capture->layout.thread_bytes + offset;
#endif
}

void capture_thread_storage(struct capture *capture, uint64_t descriptor)
{
    struct memory *memory = &capture->memory;
    struct slots slots = {.next = word_at(capture, capture->layout.storage_list)};
    uint64_t number = 0;
    for (uint64_t at; number < MOST_MODULES && (at = slots.next) &&
                      memory_read(memory, at, &slots, sizeof slots) &&
                      slots.count - 1 < MOST_MODULES;) {
        g_autofree struct slot *all = g_new(struct slot, slots.count);
        if (!memory_read(memory, at + sizeof slots, all, slots.count * sizeof *all))
            return;
        for (const struct slot *slot = all; slot < all + slots.count; slot++, number++) {
            if (!slot->link_map)
                continue;
            struct thread_storage storage = {word_at(capture, slot->link_map + DYNAMIC_SECTION_AT),
                                             start_of(capture, descriptor, number, *slot)};
            g_array_append_vals(capture->graph->storages, &storage, storage.start != 0);
        }
    }
}
