/* What can become of a pointer on the ways from one place to the end of its function. */
#ifndef COLLECTOR_CUSTODY_FATE_H
#define COLLECTOR_CUSTODY_FATE_H

#include "custody/trail.h"

#include <stored.h>

struct last_use {
    uint64_t at;
    enum custody_end how;
};

struct fate {
    unsigned returned_in; /* registers; 0 if no way returns it */
    bool is_stored;       /* on some way */
    bool is_dropped;      /* some way neither returns it, nor stores, releases or passes it on */
    uint64_t written_at;  /* an instruction that stores it as `out->field = pointer` does, or 0 */
    bool writes_first_word;
    unsigned written_through;
    GArray *last_uses;
};

struct inquest {
    struct trail start;
    uint32_t wanted; /* the registers in which the caller looks for a pointer, or gets one */
    uint16_t returns_nothing;
    uint16_t ends_at_store; /* a reference that was taken for a field belongs to that field */
};

/* Lowers `allowance` by the instructions that it looked at. */
struct fate *fate_of(struct code *code, const struct inquest *inquest, int64_t *allowance);
void fate_free(void *fate);

/* The argument register of a function whose value is in `registers` at an instruction, or 0. */
unsigned fate_argument_in(struct code *code, uint64_t function, uint64_t at, unsigned registers,
                          int64_t *allowance);

#endif
