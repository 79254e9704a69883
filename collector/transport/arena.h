/* The collector's side of the memory that it shares with the run's processes. */
#ifndef COLLECTOR_ARENA_H
#define COLLECTOR_ARENA_H

#include <collector.h>
#include <wire/arena.h>

struct arena {
    struct wire_arena *shared;
    struct wire_settings settings; /* a copy that no program can reach */
    char *address;                 /* the value of TRACK_COLLECTOR */
    int file;
    uint32_t collector_id;
};

/* Must be called on the thread whose death is to tell the programs that we are gone. */
struct arena *arena_new(const struct collector_options *options, GError **error);
void arena_free(struct arena *arena);

/* False if a program wrote over the header. */
bool arena_is_intact(const struct arena *arena);

/* Tells every program to stop recording. */
void arena_resign(struct arena *arena);

/* Gives back the memory of all rings, which a process that goes on may still have mapped. */
void arena_empty_rings(struct arena *arena);

/* Succeeds if no process is attached, and then makes new ones wait until arena_unlock. */
bool arena_lock_if_unused(struct arena *arena);
void arena_unlock(struct arena *arena);

struct wire_ring *arena_map_ring(struct arena *arena, uint32_t index);
void arena_unmap_ring(struct arena *arena, struct wire_ring *ring);

/* Lets another process claim a ring that has carried `words`. */
void arena_free_ring(struct arena *arena, uint32_t index, struct wire_ring *ring, uint64_t words);

#endif
