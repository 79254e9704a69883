/* The stack machine that runs expressions. The collector has checked their depth and jumps. */
#include "recorder/probes/values.h"

#include "recorder/probes/counters.h"
#include "recorder/probes/hooks.h"

#include <errno.h>

enum { LOWEST_ADDRESS = 4096 };

THREAD_LOCAL bool inside_helper;

static uint64_t argument(const struct call *call, int64_t number)
{
    const uint64_t *on_stack = (const uint64_t *)(call + 1);
    return number < REGISTER_ARGUMENTS ? call->before[number]
                                       : on_stack[number - REGISTER_ARGUMENTS];
}

static uint64_t read_memory(uint64_t address, int64_t bytes)
{
    const union __attribute__((packed, may_alias)) {
        uint8_t one;
        uint16_t two;
        uint32_t four;
        uint64_t eight;
    } *at = (const void *)address;
    return bytes == 8 ? at->eight : bytes == 4 ? at->four : bytes == 2 ? at->two : at->one;
}

struct helper_call {
    uint64_t (*function)(uint64_t);
    uint64_t value;
};

static void run_helper(void *data)
{
    struct helper_call *call = data;
    int saved_errno = errno;
    inside_helper = true;
    call->value = call->function(call->value);
    inside_helper = false;
    errno = saved_errno;
}

static bool call_helper(int64_t number, const struct inputs *inputs, uint64_t *value)
{
    struct helper_call call = {helpers[number].function, *value};
    if (!call.function)
        return false;
    if (helpers[number].is_plain || inputs->has_saved_vectors)
        run_helper(&call);
    else
        call_saving_vectors(run_helper, &call);
    *value = call.value;
    return true;
}

static uint64_t look_up(const struct wire_step *step, uint64_t key)
{
    const struct wire_step *entry = &board->steps[step->operand], *end = entry + step->key;
    while (entry < end && entry->key != (uint32_t)key)
        entry++;
    return (uint64_t)entry->operand;
}

static uint64_t combine(enum wire_operation operation, uint64_t left, uint64_t right)
{
    switch (operation) {
    case WIRE_OP_ADD:
        return left + right;
    case WIRE_OP_SUBTRACT:
        return left - right;
    case WIRE_OP_MULTIPLY:
        return left * right;
    case WIRE_OP_DIVIDE:
        return right ? left / right : 0;
    case WIRE_OP_AND:
        return left & right;
    case WIRE_OP_EQUAL:
        return left == right;
    case WIRE_OP_UNEQUAL:
        return left != right;
    case WIRE_OP_LESS:
        return (int64_t)left < (int64_t)right;
    case WIRE_OP_LESS_OR_EQUAL:
        return (int64_t)left <= (int64_t)right;
    case WIRE_OP_GREATER:
        return (int64_t)left > (int64_t)right;
    default:
        return (int64_t)left >= (int64_t)right;
    }
}

ALWAYS_INLINE bool produce(const struct wire_step *step, const struct inputs *inputs,
                           uint64_t *value)
{
    switch (step->operation) {
    case WIRE_OP_NUMBER:
        *value = (uint64_t)step->operand;
        return true;
    case WIRE_OP_ARGUMENT:
        *value = argument(inputs->call, step->operand);
        return true;
    case WIRE_OP_RESULT:
        *value = inputs->call->after[RESULT_REGISTER];
        return true;
    case WIRE_OP_OBJECT:
        *value = inputs->object;
        return true;
    case WIRE_OP_INDEX:
        *value = inputs->index;
        return true;
    default:
        return counter_read((size_t)step->operand, inputs->object, value);
    }
}

ALWAYS_INLINE bool transform(const struct wire_step *step, const struct inputs *inputs,
                             uint64_t *value)
{
    switch (step->operation) {
    case WIRE_OP_READ:
        if (*value < LOWEST_ADDRESS)
            return false;
        *value = read_memory(*value, step->operand);
        return true;
    case WIRE_OP_SIGNED:
        *value = (uint64_t)(int32_t)*value;
        return true;
    case WIRE_OP_UNSIGNED:
        *value = (uint32_t)*value;
        return true;
    case WIRE_OP_CALL:
        return call_helper(step->operand, inputs, value);
    default:
        *value = look_up(step, *value);
        return true;
    }
}

bool values_run(wire_expression expression, const struct inputs *inputs, uint64_t *value)
{
    /* The top is kept apart from the rest, in a register. */
    uint64_t below[WIRE_MAX_OPERANDS], top = 0;
    size_t depth = 0;
    for (const struct wire_step *step = &board->steps[expression];; step++) {
        if (step->operation == WIRE_OP_END) {
            *value = top;
            return true;
        }
        if (step->operation <= WIRE_OP_COUNTER) {
            below[depth++] = top;
            if (!produce(step, inputs, &top))
                return false;
        } else if (step->operation <= WIRE_OP_LOOK_UP) {
            if (!transform(step, inputs, &top))
                return false;
        } else if (step->operation == WIRE_OP_JUMP) {
            step = &board->steps[step->operand - 1];
        } else if (!depth) {
            return false;
        } else if (step->operation == WIRE_OP_JUMP_IF_ZERO) {
            step = top ? step : &board->steps[step->operand - 1];
            top = below[--depth];
        } else {
            top = combine(step->operation, below[--depth], top);
        }
    }
}
