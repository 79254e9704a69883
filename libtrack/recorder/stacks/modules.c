/* The process's rule cache and its list of announced modules. Both work without a lock. */
#include "recorder/stacks/modules.h"

#include "recorder/hooks/next.h"
#include "recorder/image.h"
#include "recorder/send.h"

#include <dlfcn.h>
#include <string.h>

enum { CACHE_BITS = 12, CACHE_WAYS = 4, MOST_MODULES = 4096, LONGEST_BUILD_ID = 64 };

/* `check` is the key mixed with the rule, so an entry torn between two writers matches nothing. */
struct cached_rule {
    _Atomic uint64_t check, rule;
};

static struct {
    _Alignas(64) struct cached_rule ways[CACHE_WAYS];
} cache[1 << CACHE_BITS];

static struct {
    const struct link_map *_Atomic image;
    _Atomic uintptr_t start;
} announced[MOST_MODULES];
static _Atomic size_t announced_count;

static size_t count_announced(void)
{
    size_t count = announced_count;
    return count < MOST_MODULES ? count : MOST_MODULES;
}

static bool is_announced(const struct link_map *image, uintptr_t start)
{
    for (size_t i = 0, count = count_announced(); i < count; i++)
        if (announced[i].image == image && announced[i].start == start)
            return true;
    return false;
}

static void remember(const struct link_map *image, uintptr_t start)
{
    for (size_t i = 0; i < MOST_MODULES; i++) {
        const struct link_map *none = NULL;
        if (announced[i].image ||
            !atomic_compare_exchange_strong(&announced[i].image, &none, image))
            continue;
        announced[i].start = start;
        size_t count = announced_count;
        while (count <= i && !atomic_compare_exchange_weak(&announced_count, &count, i + 1)) {
        }
        return;
    }
}

/* A new namespace gets a C library of its own, and nothing that is preloaded. */
static void report_new_namespace(void)
{
    const struct r_debug_extended *last = next.last_namespace;
    if (last && image_has_later_namespace(last) && atomic_exchange(&next.last_namespace, NULL))
        send_words(WIRE_GAP, WIRE_GAP_NAMESPACE, 0, 0);
}

void modules_loader_freed(const void *block)
{
    report_new_namespace();
    for (size_t i = 0, count = count_announced(); i < count; i++) {
        if (announced[i].image != block)
            continue;
        send_words(WIRE_MODULE_GONE, atomic_exchange(&announced[i].start, 0), 0, 0);
        announced[i].image = NULL;
        session_forget_code();
    }
}

void modules_forget(void)
{
    for (size_t i = 0, count = count_announced(); i < count; i++)
        announced[i].image = NULL;
    announced_count = 0;
}

/* What was loaded at the start is never unloaded, so that part of the list needs no lock. */
static bool was_loaded_at_start(const struct link_map *image)
{
    const struct link_map *each = next.last_at_start;
    while (each && each != image)
        each = each->l_prev;
    return each;
}

/* A plugin's file may be replaced or deleted at any moment, so the collector opens it first. */
static void let_collector_open(const struct link_map *image, const char *path, const char *id)
{
    enum { OPENED_BITS = 8 };
    static _Atomic uint64_t opened[1 << OPENED_BITS];
    if (is_visiting || was_loaded_at_start(image) || strstr(path, "/usr/") == path ||
        strstr(path, "/lib") == path)
        return;
    uint64_t hash = mix(hash_text(path) + hash_text(id ?: ""));
    if (atomic_exchange(&opened[hash >> (64 - OPENED_BITS)], hash) != hash || !id)
        arena_let_collector_catch_up();
}

static void announce(struct lane *lane, const struct dl_find_object *found)
{
    const struct link_map *image = found->dlfo_link_map;
    uintptr_t start = (uintptr_t)found->dlfo_map_start;
    if (is_announced(image, start))
        return;
    size_t id_bytes = 0;
    const uint8_t *id = image_note(image, "GNU", NT_GNU_BUILD_ID, &id_bytes);
    char *hex = lane->text[1];
    for (size_t i = 0; i < id_bytes && i < LONGEST_BUILD_ID; i++)
        hex = write_number(write_number(hex, id[i] >> 4, 16), id[i] & 15, 16);
    struct wire_call call = {
        .argument = {start, (uintptr_t)found->dlfo_map_end, image->l_addr},
        .text = {image_path(image, lane->text[0], sizeof lane->text[0]),
                 id_bytes ? lane->text[1] : NULL},
    };
    lane_send(lane, WIRE_MODULE, 0, &call);
    remember(image, start);
    let_collector_open(image, call.text[0], call.text[1]);
}

void modules_announce_own(void)
{
    struct lane *lane = lane_enter(__builtin_frame_address(0));
    if (!lane)
        return;
    struct dl_find_object found;
    const struct link_map *last = next.last_at_start;
    for (const struct link_map *each = image_first(); is_visiting && each; each = each->l_next)
        last = each;
    for (const struct link_map *image = last; image; image = image->l_prev) {
        const char *path = image->l_name;
        bool is_system = strstr(path, "/usr/lib") == path || strstr(path, "/lib") == path;
        bool is_file = !image->l_prev || strchr(path, '/');
        if (is_file && !is_system && (is_visiting || image->l_ld != _DYNAMIC) &&
            _dl_find_object(image->l_ld, &found) == 0)
            announce(lane, &found);
    }
    lane_leave(lane);
}

/* An empty way, or else any. */
static struct cached_rule *way_to_fill(struct cached_rule *ways, const struct lane *lane)
{
    for (struct cached_rule *way = ways; way < ways + CACHE_WAYS; way++)
        if (!atomic_load_explicit(&way->check, memory_order_relaxed))
            return way;
    return &ways[(mix(lane->head + (uintptr_t)ways) >> 32) % CACHE_WAYS];
}

/* Where an executable's segments are not adjacent, the loader gives only the one with the code. */
static struct bytes extent_of(const struct dl_find_object *found)
{
    uintptr_t start = (uintptr_t)found->dlfo_map_start, end = (uintptr_t)found->dlfo_map_end;
    size_t count;
    const image_segment *segments = image_segments(found->dlfo_link_map, &count);
    for (size_t i = 0; i < count; i++) {
        uintptr_t at = found->dlfo_link_map->l_addr + segments[i].p_vaddr;
        if (segments[i].p_type != PT_LOAD)
            continue;
        start = at < start ? at : start;
        end = at + segments[i].p_memsz > end ? at + segments[i].p_memsz : end;
    }
    return (struct bytes){(const uint8_t *)start, (const uint8_t *)end};
}

struct rule modules_rule(struct lane *lane, uintptr_t pc)
{
    union {
        struct rule rule;
        uint64_t bits;
    } known;
    struct cached_rule *ways = cache[mix(pc) >> (64 - CACHE_BITS)].ways;
    uint64_t key = pc ^ mix(lane->generation);
    for (struct cached_rule *way = ways; way < ways + CACHE_WAYS; way++) {
        known.bits = atomic_load_explicit(&way->rule, memory_order_relaxed);
        /* Acquire: whoever sees the entry must stamp later than its module's announcement. */
        if (atomic_load_explicit(&way->check, memory_order_acquire) == (key ^ mix(known.bits)))
            return known.rule;
    }

    struct dl_find_object found;
    /* Not cached: a module may be loaded there later. */
    if (_dl_find_object((void *)pc, &found) != 0)
        return (struct rule){.shape = RULE_OUTERMOST};
    announce(lane, &found);
    known.rule = rule_from_unwind_tables(extent_of(&found), found.dlfo_eh_frame, pc);
    struct cached_rule *way = way_to_fill(ways, lane);
    atomic_store_explicit(&way->rule, known.bits, memory_order_relaxed);
    atomic_store_explicit(&way->check, key ^ mix(known.bits), memory_order_release);
    return known.rule;
}
