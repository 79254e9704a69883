/* A horde arrives in one frame. That costs nothing as long as its members share their graph. */
#include "engine.h"

#include <stdlib.h>

enum { HORDE_SIZE = 486 };

#define GRAPH_KEY "ai/goblin.graph"

static struct member {
    int position;
    struct brain brain;
    struct graph *own_graph;
} members[HORDE_SIZE];

static track_handle shared_graph;

static struct graph *clone_graph(const struct graph *graph)
{
    struct graph *clone = duplicate(graph, sizeof *graph);
    /* Annotations cover what is in no table. The key says which asset this is a copy of. */
    track_create(clone, "Graph", GRAPH_KEY, sizeof *clone); /* BUG: graph-clones */
    return clone;
}

void horde_arrive(void)
{
    track_tag_push("ai");
    shared_graph = track_acquire(assets[GRAPH], GRAPH_KEY);
    for (int i = 0; i < HORDE_SIZE; i++) {
        members[i] = (struct member){.position = LEVEL_WIDTH + i, .brain.mood = i % MOODS};
        if (has_bug(GRAPH_CLONES))
            members[i].own_graph = clone_graph(graph_of(shared_graph));
    }
    track_tag_pop();
}

void horde_update(void)
{
    if (!shared_graph.bits)
        return;
    const struct graph *graph = graph_of(shared_graph);
    for (struct member *member = members; member < members + HORDE_SIZE; member++)
        member->position -=
            brain_think(&member->brain, member->own_graph ? member->own_graph : graph);
}

void horde_leave(void)
{
    for (struct member *member = members; member < members + HORDE_SIZE; member++) {
        if (member->own_graph)
            track_destroy(member->own_graph);
        free(member->own_graph);
        member->own_graph = NULL;
    }
    track_release(shared_graph);
    shared_graph = (track_handle){0};
}
