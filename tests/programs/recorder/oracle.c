/*
 * Preloaded behind the recorder, this is the allocator that it forwards to. It writes libunwind's
 * view of each distinct allocating stack to $ORACLE_OUTPUT, as offsets into modules.
 */
#define UNW_LOCAL_ONLY
#include <dlfcn.h>
#include <fcntl.h>
#include <libunwind.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 512, OWN_FRAMES = 8, SEEN_SLOTS = 1 << 20 };

void *__libc_malloc(size_t bytes);
void *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes);

static bool is_new(void *const *pcs, int depth)
{
    static uint64_t seen[SEEN_SLOTS];
    uint64_t hash = 1;
    for (int i = 0; i < depth; i++)
        hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15U + (uintptr_t)pcs[i];
    uint64_t *slot = &seen[(hash ^ hash >> 32) % SEEN_SLOTS];
    bool was_seen = *slot == hash;
    *slot = hash;
    return !was_seen;
}

static void write_stack(void)
{
    static void *pcs[MOST_FRAMES + OWN_FRAMES];
    static char line[MOST_FRAMES * 20];
    static int output;
    int depth = unw_backtrace(pcs, MOST_FRAMES + OWN_FRAMES), kept = 0;
    if (!is_new(pcs, depth))
        return;
    char *end = line;
    for (int i = 0; i < depth && kept < MOST_FRAMES; i++) {
        struct dl_find_object found;
        char *call = (char *)pcs[i] - 1;
        /* An emulator returns from signals through code that lies in no module. */
        static const struct link_map nowhere = {.l_name = ""};
        const struct link_map *module =
            _dl_find_object(call, &found) == 0 ? found.dlfo_link_map : &nowhere;
        bool is_recorder = strstr(module->l_name, "libtrack");
        if (is_recorder && kept == 1)
            return; /* it has called the C library, for a block of its own */
        if (is_recorder || strstr(module->l_name, "oracle"))
            continue;
        end += sprintf(end, "%lu ", (uintptr_t)call - module->l_addr);
        kept++;
    }
    *end++ = '\n';
    output = output ?: open(getenv("ORACLE_OUTPUT") ?: "", O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(output, line, (size_t)(end - line)) < 0)
        abort();
}

void *malloc(size_t bytes)
{
    write_stack();
    return __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    write_stack();
    return __libc_calloc(count, bytes);
}

void *realloc(void *block, size_t bytes)
{
    if (bytes)
        write_stack();
    return __libc_realloc(block, bytes);
}
