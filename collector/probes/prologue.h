/* Moves the first instructions of an x86-64 function out of the way of a jump. */
#ifndef COLLECTOR_PROLOGUE_H
#define COLLECTOR_PROLOGUE_H

#include <stddef.h>
#include <wire/probe.h>

struct function_code {
    const uint8_t *bytes;
    size_t size; /* 0 if the symbol does not say */
    size_t room; /* up to the next symbol or the section's end; at least `size` */
};

/* Fills in the patch's code. Gives why that cannot be done safely, or NULL. */
const char *prologue_move(struct function_code function, struct wire_patch *patch);

/*
 * The same for whole instructions around the patch's update, with no way into their
 * middle. The code also reports the update.
 */
const char *prologue_move_update(struct function_code code, struct wire_patch *patch);

bool function_is_empty(struct function_code function);

/* Whether all that the function does is to jump to another. */
bool function_is_jump(struct function_code function);

/* Whether the function calls nothing and uses only the general registers. */
bool function_is_plain(struct function_code function);

#endif
