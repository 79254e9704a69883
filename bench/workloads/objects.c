/*
 * objects graph N:     N live objects with five references each, all pinned by one leaked root.
 * objects anonymous N: the same references without holders.
 * objects keys N:      N short-lived objects with distinct keys. Prints its own peak memory in KiB.
 */
#include "peak_memory.h"

#include <track.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REFERENCES = 5 };

static const void *node(uint64_t number)
{
    return track_id("Node", number);
}

static void create_nodes(uint64_t count)
{
    for (uint64_t i = 0; i < count; i++)
        track_create(node(i), "Node", NULL, 64);
}

/* Each node's first holder makes a tree; the others are any nodes at all. */
static void link_nodes(uint64_t count, bool with_holders)
{
    uint64_t state = 1;
    for (uint64_t i = 0; i < count; i++) {
        track_ref(node(i), with_holders && i ? node((i - 1) / 4) : NULL);
        for (int k = 1; k < REFERENCES; k++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            track_ref(node(i), with_holders ? node((state >> 33) % count) : NULL);
        }
    }
}

static void use_keys(uint64_t count)
{
    char text[128];
    for (uint64_t i = 0; i < count; i++) {
        snprintf(text, sizeof text, "generated/chunks/%llu.mesh", (unsigned long long)i);
        track_create(node(i), "Chunk", text, 64);
        track_ref(node(i), text);
        track_unref(node(i), text);
        track_destroy(node(i));
    }
    print_peak_memory();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    uint64_t count = strtoull(argv[2], NULL, 10);
    if (strcmp(argv[1], "keys") == 0) {
        use_keys(count);
    } else {
        create_nodes(count);
        link_nodes(count, strcmp(argv[1], "graph") == 0);
    }
    return 0;
}
