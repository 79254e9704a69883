/* This process's view of the memory that it shares with the collector. */
#ifndef RECORDER_ARENA_H
#define RECORDER_ARENA_H

#include "recorder/system.h"
#include "wire/arena.h"

enum { ARENA_ADDRESS_BYTES = 128 };

struct arena {
    struct wire_arena *shared;
    struct wire_settings settings; /* a private copy, safe from scribbling */
    bool is_plain;                 /* every block is recorded, and stamps come from the TSC */
    uint32_t collector_id;
    char address[ARENA_ADDRESS_BYTES];
};

extern INTERNAL struct arena arena;

/* `address` is the value of TRACK_COLLECTOR. Takes `file`, the arena's descriptor, or -1. */
bool arena_attach(const char *address, int file);

bool arena_has_collector(void);
void arena_wake_collector(void);

/* Waits, for a moment at most, until the events that were published have been applied. */
void arena_let_collector_catch_up(void);
bool arena_shares_pid_namespace(void);
void arena_report_miss(enum wire_miss miss);

/* Maps only its first WIRE_PAGE_BYTES. Gives NULL if there is none to be had. */
struct wire_ring *arena_claim_ring(uint32_t process, uint32_t *claimed);

/* A second, longer mapping of the same ring, or NULL. */
struct wire_ring *arena_map_more(struct wire_ring *ring, uint32_t index, size_t bytes);

#endif
