/* Evaluates a probe's expressions on a call. Keeps to the general registers. */
#ifndef RECORDER_PROBES_VALUES_H
#define RECORDER_PROBES_VALUES_H

#include "recorder/probes/board.h"
#include "recorder/probes/entry.h"
#include "recorder/system.h"

struct inputs {
    const struct call *call;
    uint64_t object, index;
    bool has_saved_vectors;
};

/* An expression's helper may call hooked functions, which must not be taken for the program's. */
extern THREAD_LOCAL bool inside_helper;

/* False if there is no value: a read through NULL, or a helper that is not loaded. */
bool values_run(wire_expression expression, const struct inputs *inputs, uint64_t *value);

/* The same, but false for an absent expression too, and quick for a bare argument. */
ALWAYS_INLINE bool value_of(wire_expression expression, const struct inputs *inputs,
                            uint64_t *value)
{
    if (!expression)
        return false;
    const struct wire_step *step = &board->steps[expression];
    if (step[0].operation != WIRE_OP_ARGUMENT || step[1].operation != WIRE_OP_END ||
        step->operand >= REGISTER_ARGUMENTS)
        return values_run(expression, inputs, value);
    *value = inputs->call->before[step->operand];
    return true;
}

#endif
