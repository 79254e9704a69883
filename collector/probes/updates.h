/* The instructions of an x86-64 module that look as if they changed a count, and patches for them.
 */
#ifndef COLLECTOR_PROBES_UPDATES_H
#define COLLECTOR_PROBES_UPDATES_H

#include "symbols/elf_file.h"

#include <glib.h>
#include <wire/probe.h>

struct update {
    uint64_t address;
    struct wire_update is;
    bool is_chosen;
    uint16_t rule;
    const char *function; /* the innermost, once it has been looked up */
};

struct updates {
    const struct elf_file *file;
    GArray *all;           /* struct update, in order of address */
    uint64_t start, bytes; /* of .text */
    const uint8_t *code;
    uint8_t *marks; /* for each byte of it */
    bool has_data;  /* so only what lies in a function is surely code */
};

void updates_find(struct updates *updates, const struct elf_file *file);
void updates_clear(struct updates *updates);

/* Keeps later patches off bytes that another has. */
void updates_reserve(struct updates *updates, uint64_t address, size_t bytes);

/*
 * Appends at most `most` patches for the chosen updates. One is left out if there is no room for a
 * jump, as when both its neighbours are entered by jumps.
 */
void updates_make_patches(struct updates *updates, GArray *patches, size_t most);

/* For update_forms.c, which is given each instruction in turn. */

enum { REMEMBERED_LOADS = 8 };

struct recent_code {
    uint64_t count;                        /* of instructions */
    uint64_t stepped_at[WIRE_NO_REGISTER]; /* when each register got the result of a small sum */
    struct {
        uint64_t at;
        int64_t displacement;
    } loads[REMEMBERED_LOADS];
    unsigned next_load;
};

struct decoded;
bool update_form(struct recent_code *recent, const struct decoded *decoded,
                 struct wire_update *update);

#endif
