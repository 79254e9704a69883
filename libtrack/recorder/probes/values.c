/* The stack machine that runs expressions. The collector has checked their depth and jumps. */
#include "recorder/probes/values.h"

#include "recorder/probes/hooks.h"
#include "recorder/probes/lua.h"

#include <errno.h>

THREAD_LOCAL bool inside_helper;

static uint64_t argument(const struct call *call, int64_t number)
{
    const uint64_t *on_stack = (const uint64_t *)(call + 1);
    return number < REGISTER_ARGUMENTS ? call->before[number]
                                       : on_stack[number - REGISTER_ARGUMENTS];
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

/* The processor traps on the lowest number over -1, as on division by 0. */
static uint64_t divide(int64_t left, int64_t right)
{
    return right == -1 ? -(uint64_t)left : right ? (uint64_t)(left / right) : 0;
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
        return divide((int64_t)left, (int64_t)right);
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

ALWAYS_INLINE uint64_t produce(const struct wire_step *step, const struct inputs *inputs)
{
    if (step->operation == WIRE_OP_NUMBER)
        return (uint64_t)step->operand;
    if (step->operation == WIRE_OP_ARGUMENT)
        return argument(inputs->call, step->operand);
    if (step->operation == WIRE_OP_RESULT)
        return inputs->call->after[RESULT_REGISTER];
    return step->operation == WIRE_OP_OBJECT ? inputs->object : inputs->index;
}

ALWAYS_INLINE bool transform(const struct wire_step *step, const struct inputs *inputs,
                             uint64_t *value)
{
    switch (step->operation) {
    case WIRE_OP_READ:
        return read_memory(*value, step->operand, value);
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
        if (step->operation <= WIRE_OP_INDEX) {
            below[depth++] = top;
            top = produce(step, inputs);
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
        } else if (step->operation == WIRE_OP_LUA_REGISTRY) {
            struct lua_question question = {inputs->call, below[--depth], (int)top, 0};
            call_saving_vectors(lua_find_registry, &question);
            top = question.registry;
        } else {
            top = combine(step->operation, below[--depth], top);
        }
    }
}
