/* Evaluates a probe's expressions on a call. Keeps to the general registers. */
#ifndef RECORDER_PROBES_VALUES_H
#define RECORDER_PROBES_VALUES_H

#include "recorder/probes/board.h"
#include "recorder/probes/counters.h"
#include "recorder/probes/entry.h"
#include "recorder/system.h"

struct inputs {
    const struct call *call;
    uint64_t object, index;
    bool has_saved_vectors;
};

/* An expression's helper may call hooked functions, which must not be taken for the program's. */
extern THREAD_LOCAL bool inside_helper;

ALWAYS_INLINE bool read_memory(uint64_t address, int64_t bytes, uint64_t *value)
{
    enum { LOWEST_ADDRESS = 4096 };
    const union __attribute__((packed, may_alias)) {
        uint8_t one;
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } *at = (const void *)address;
    if (address < LOWEST_ADDRESS)
        return false;
    *value = bytes == 8 ? at->eight : bytes == 4 ? at->four : bytes == 2 ? at->two : at->one;
    return true;
}

ALWAYS_INLINE bool read_fields(const struct wire_step *step, uint64_t object, uint64_t *value)
{
    uint64_t field = object;
    do {
        if (!read_memory(field + (uint64_t)step->operand, step->key, &field))
            return false;
    } while ((++step)->operation == WIRE_OP_FIELD);
    *value = field;
    return true;
}

/* False if there is no value: a read through NULL, or a helper that is not loaded. */
bool values_run(wire_expression expression, const struct inputs *inputs, uint64_t *value);

/* The same, but false for an absent expression too, and quick for the usual ones of one step. */
ALWAYS_INLINE bool value_of(wire_expression expression, const struct inputs *inputs,
                            uint64_t *value)
{
    if (!expression)
        return false;
    const struct wire_step *step = &board->steps[expression];
    bool is_alone = step[1].operation == WIRE_OP_END;
    if (step->operation == WIRE_OP_FIELD)
        return read_fields(step, inputs->object, value);
    if (step->operation == WIRE_OP_COUNTER)
        return counter_read((size_t)step->operand, inputs->object, value);
    if (is_alone && step->operation == WIRE_OP_ARGUMENT && step->operand < REGISTER_ARGUMENTS)
        *value = inputs->call->before[step->operand];
    else if (is_alone && step->operation == WIRE_OP_RESULT)
        *value = inputs->call->after[RESULT_REGISTER];
    else
        return values_run(expression, inputs, value);
    return true;
}

#endif
