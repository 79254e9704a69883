/* Enemy state machines: one read-only graph for all, and a few bytes of context for each. */
#include "engine.h"

const struct graph *graph_of(track_handle handle)
{
    const struct asset *asset = track_get(handle);
    return (const struct graph *)asset->data;
}

int brain_think(struct brain *brain, const struct graph *graph)
{
    if (++brain->frames_in_mood >= graph->states[brain->mood].frames)
        *brain = (struct brain){.mood = graph->states[brain->mood].next};
    return graph->states[brain->mood].speed;
}
