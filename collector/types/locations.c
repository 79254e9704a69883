/* Only registers and sums are known here. The graph has no memory to read a value from. */
#include "types/locations.h"

#include "types/entries.h"

enum { WORD = sizeof(uint64_t), DEEPEST_STACK = 8 };

struct result {
    enum { IS_UNKNOWN, IS_ADDRESS, IS_VALUE } kind;
    uint64_t number;
};

struct machine {
    uint64_t stack[DEEPEST_STACK];
    unsigned depth;
};

static bool push(struct machine *machine, uint64_t value)
{
    if (machine->depth == DEEPEST_STACK)
        return false;
    machine->stack[machine->depth++] = value;
    return true;
}

static bool push_register(struct machine *machine, const struct wire_frame *state, uint64_t number,
                          uint64_t offset)
{
    return wire_frame_knows(state, number) && push(machine, state->registers[number] + offset);
}

static bool combine(struct machine *machine, uint8_t atom)
{
    if (machine->depth < 2)
        return false;
    uint64_t right = machine->stack[--machine->depth], *left = &machine->stack[machine->depth - 1];
    *left = atom == DW_OP_plus    ? *left + right
            : atom == DW_OP_minus ? *left - right
                                  : *left & right;
    return true;
}

static bool run_step(struct machine *machine, const struct activation *activation,
                     const Dwarf_Op *step)
{
    const struct graph_frame *frame = activation->frame;
    switch (step->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return push(machine, step->atom - DW_OP_lit0);
    case DW_OP_const1u ... DW_OP_consts:
        return push(machine, step->number);
    case DW_OP_breg0 ... DW_OP_breg31:
        return push_register(machine, &frame->state, step->atom - DW_OP_breg0, step->number);
    case DW_OP_bregx:
        return push_register(machine, &frame->state, step->number, step->number2);
    case DW_OP_fbreg:
        return activation->base && push(machine, activation->base + step->number);
    case DW_OP_call_frame_cfa:
        return frame->cfa && push(machine, frame->cfa);
    case DW_OP_plus_uconst:
        return push(machine, step->number) && combine(machine, DW_OP_plus);
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_and:
        return combine(machine, step->atom);
    default:
        return false;
    }
}

/* Of the steps for one piece. */
static struct result evaluate(const struct activation *activation, const Dwarf_Op *steps,
                              size_t count)
{
    const struct wire_frame *state = &activation->frame->state;
    const struct result unknown = {IS_UNKNOWN, 0};
    if (count == 1 &&
        (steps->atom == DW_OP_regx || (steps->atom >= DW_OP_reg0 && steps->atom <= DW_OP_reg31))) {
        uint64_t number =
            steps->atom == DW_OP_regx ? steps->number : (uint64_t)steps->atom - DW_OP_reg0;
        return wire_frame_knows(state, number) ? (struct result){IS_VALUE, state->registers[number]}
                                               : unknown;
    }
    bool is_value = count && steps[count - 1].atom == DW_OP_stack_value;
    struct machine machine = {0};
    for (size_t i = 0; i < count - is_value; i++)
        if (!run_step(&machine, activation, &steps[i]))
            return unknown;
    return machine.depth
               ? (struct result){is_value ? IS_VALUE : IS_ADDRESS, machine.stack[machine.depth - 1]}
               : unknown;
}

uint64_t location_of_base(const struct activation *activation, Dwarf_Die *function)
{
    Dwarf_Attribute base;
    Dwarf_Op *steps;
    size_t count;
    return dwarf_attr(function, DW_AT_frame_base, &base) &&
                   dwarf_getlocation_addr(&base, activation->pc, &steps, &count, 1) > 0
               ? evaluate(activation, steps, count).number
               : 0;
}

static void add_piece(struct variable_place piece, struct result result, GArray *places)
{
    uint64_t size = variable_bytes(piece.variable);
    if (!result.number || piece.offset >= size || piece.bytes > size - piece.offset ||
        piece.bytes < WORD || (result.kind == IS_VALUE && piece.bytes != WORD))
        return;
    *(result.kind == IS_VALUE ? &piece.value : &piece.address) = result.number;
    g_array_append_val(places, piece);
}

void location_of_variable(const struct activation *activation, Dwarf_Attribute *location,
                          struct variable variable, GArray *places)
{
    Dwarf_Op *steps;
    size_t count, first = 0;
    if (dwarf_getlocation_addr(location, activation->pc, &steps, &count, 1) <= 0)
        return;
    struct variable_place piece = {variable, .bytes = variable_bytes(variable)};
    for (size_t i = 0; i < count; i++) {
        if (steps[i].atom == DW_OP_bit_piece)
            return;
        if (steps[i].atom != DW_OP_piece)
            continue;
        piece.bytes = steps[i].number;
        add_piece(piece, evaluate(activation, steps + first, i - first), places);
        piece.offset += piece.bytes;
        first = i + 1;
    }
    if (!first)
        add_piece(piece, evaluate(activation, steps, count), places);
}
