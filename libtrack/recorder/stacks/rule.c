/* Runs a function's DWARF call frame program up to an address, following only sp, fp and pc. */
#include "recorder/stacks/rule.h"

#include <stddef.h>

#ifdef __aarch64__
enum { REGISTER_FP = 29, REGISTER_SP = 31, REGISTER_RETURN = 30 };
#else
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_RETURN = 16 };
#endif

enum { REMEMBERED_ROWS = 4, WORD_BYTES = 8, LARGEST_OFFSET = (1 << 26) - 1 };

/* DWARF 5, section 7.24. The first three keep an operand in their low six bits. */
enum instruction {
    ADVANCE_LOC = 0x40,
    OFFSET = 0x80,
    RESTORE = 0xc0,
    NOP = 0x00,
    ADVANCE_LOC1 = 0x02,
    ADVANCE_LOC2 = 0x03,
    ADVANCE_LOC4 = 0x04,
    OFFSET_EXTENDED = 0x05,
    RESTORE_EXTENDED = 0x06,
    UNDEFINED = 0x07,
    SAME_VALUE = 0x08,
    REGISTER = 0x09,
    REMEMBER_STATE = 0x0a,
    RESTORE_STATE = 0x0b,
    DEF_CFA = 0x0c,
    DEF_CFA_REGISTER = 0x0d,
    DEF_CFA_OFFSET = 0x0e,
    DEF_CFA_EXPRESSION = 0x0f,
    EXPRESSION = 0x10,
    OFFSET_EXTENDED_SF = 0x11,
    DEF_CFA_SF = 0x12,
    DEF_CFA_OFFSET_SF = 0x13,
    AARCH64_NEGATE_RA_STATE = 0x2d, /* the walk strips every return address of its signature */
    GNU_ARGS_SIZE = 0x2e,
};

enum { OPERATION_DEREFERENCE = 0x06, OPERATION_FROM_FP = 0x70 + REGISTER_FP };

struct place {
    enum { PLACE_UNCHANGED, PLACE_UNDEFINED, PLACE_AT_CFA, PLACE_AT_FP, PLACE_ELSEWHERE } kind;
    int64_t offset;
};

struct row {
    enum rule_shape cfa_shape;
    int64_t cfa_offset;
    struct place fp, return_address;
};

struct machine {
    const struct frame_description *description;
    uintptr_t location;
    struct row row, initial, remembered[REMEMBERED_ROWS];
    size_t remembered_count;
};

static void set_place(struct machine *machine, uint64_t number, struct place place)
{
    if (number == REGISTER_FP)
        machine->row.fp = place;
    else if (number == REGISTER_RETURN)
        machine->row.return_address = place;
    else if (number == REGISTER_SP)
        machine->row.cfa_shape = RULE_UNUSUAL;
}

/* Offsets are stored divided by the data alignment. Those of a damaged table may wrap. */
static int64_t scaled(const struct machine *machine, int64_t factor)
{
    return (int64_t)((uint64_t)factor * (uint64_t)machine->description->data_alignment);
}

static void set_saved(struct machine *machine, uint64_t number, int64_t factor)
{
    set_place(machine, number, (struct place){PLACE_AT_CFA, scaled(machine, factor)});
}

static void restore(struct machine *machine, uint64_t number)
{
    set_place(machine, number,
              number == REGISTER_FP ? machine->initial.fp : machine->initial.return_address);
}

static enum rule_shape shape_from(uint64_t number)
{
    return number == REGISTER_SP ? RULE_SP : number == REGISTER_FP ? RULE_FP : RULE_UNUSUAL;
}

/* Skips an expression. True if it is fp + *offset, read through if `dereferenced`. */
static bool read_expression(struct bytes *program, bool dereferenced, int64_t *offset)
{
    struct bytes expression = read_bytes(program, read_unsigned(program));
    bool from_fp = read_fixed(&expression, 1) == OPERATION_FROM_FP;
    *offset = read_signed(&expression);
    return from_fp && (!dereferenced || read_fixed(&expression, 1) == OPERATION_DEREFERENCE) &&
           expression.at == expression.end;
}

static bool step_register(struct machine *machine, uint64_t instruction, struct bytes *program)
{
    uint64_t number = read_unsigned(program);
    struct place place = {PLACE_ELSEWHERE, 0};
    switch (instruction) {
    case OFFSET_EXTENDED:
        set_saved(machine, number, (int64_t)read_unsigned(program));
        return true;
    case OFFSET_EXTENDED_SF:
        set_saved(machine, number, read_signed(program));
        return true;
    case RESTORE_EXTENDED:
        restore(machine, number);
        return true;
    case UNDEFINED:
        place.kind = PLACE_UNDEFINED;
        break;
    case SAME_VALUE:
        place.kind = PLACE_UNCHANGED;
        break;
    case REGISTER:
        read_unsigned(program);
        break;
    case EXPRESSION:
        if (read_expression(program, false, &place.offset))
            place.kind = PLACE_AT_FP;
        break;
    default:
        return false;
    }
    set_place(machine, number, place);
    return true;
}

static bool step_extended(struct machine *machine, uint64_t instruction, struct bytes *program)
{
    struct row *row = &machine->row;
    switch (instruction) {
    case NOP:
    case AARCH64_NEGATE_RA_STATE:
        return true;
    case GNU_ARGS_SIZE:
        read_unsigned(program);
        return true;
    case ADVANCE_LOC1:
    case ADVANCE_LOC2:
    case ADVANCE_LOC4:
        machine->location += read_fixed(program, 1U << (instruction - ADVANCE_LOC1)) *
                             machine->description->code_alignment;
        return true;
    case REMEMBER_STATE:
        if (machine->remembered_count == REMEMBERED_ROWS)
            return false;
        machine->remembered[machine->remembered_count++] = *row;
        return true;
    case RESTORE_STATE:
        if (machine->remembered_count == 0)
            return false;
        *row = machine->remembered[--machine->remembered_count];
        return true;
    case DEF_CFA:
    case DEF_CFA_SF:
        row->cfa_shape = shape_from(read_unsigned(program));
        row->cfa_offset = instruction == DEF_CFA ? (int64_t)read_unsigned(program)
                                                 : scaled(machine, read_signed(program));
        return true;
    case DEF_CFA_REGISTER:
        row->cfa_shape = shape_from(read_unsigned(program));
        return true;
    case DEF_CFA_OFFSET:
        row->cfa_offset = (int64_t)read_unsigned(program);
        return true;
    case DEF_CFA_OFFSET_SF:
        row->cfa_offset = scaled(machine, read_signed(program));
        return true;
    case DEF_CFA_EXPRESSION:
        row->cfa_shape =
            read_expression(program, true, &row->cfa_offset) ? RULE_REALIGNED : RULE_UNUSUAL;
        return true;
    default:
        return step_register(machine, instruction, program);
    }
}

/* False at an instruction that we leave to the general unwinder. */
static bool run(struct machine *machine, struct bytes program, uintptr_t pc)
{
    while (program.at < program.end && machine->location <= pc) {
        uint64_t instruction = read_fixed(&program, 1), operand = instruction & 0x3f;
        if (instruction >= RESTORE)
            restore(machine, operand);
        else if (instruction >= OFFSET)
            set_saved(machine, operand, (int64_t)read_unsigned(&program));
        else if (instruction >= ADVANCE_LOC)
            machine->location += operand * machine->description->code_alignment;
        else if (!step_extended(machine, instruction, &program))
            return false;
    }
    return true;
}

static struct rule rule_from_row(const struct row *row)
{
    static const enum rule_fp fp_rules[] = {
        [PLACE_UNCHANGED] = RULE_FP_UNCHANGED, [PLACE_UNDEFINED] = RULE_FP_LOST,
        [PLACE_AT_CFA] = RULE_FP_SAVED,        [PLACE_AT_FP] = RULE_FP_SAVED_AT_FP,
        [PLACE_ELSEWHERE] = RULE_FP_LOST,
    };
    if (row->return_address.kind == PLACE_UNDEFINED)
        return (struct rule){.shape = RULE_OUTERMOST};
    struct rule rule = {.shape = row->cfa_shape,
                        .fp = fp_rules[row->fp.kind],
                        .offset = (int)(row->cfa_offset % (LARGEST_OFFSET + 1)),
                        .fp_words = (int16_t)(row->fp.offset / WORD_BYTES),
                        .return_words = (int16_t)(row->return_address.offset / WORD_BYTES)};
    if ((int64_t)rule.fp_words * WORD_BYTES != row->fp.offset)
        rule.fp = RULE_FP_LOST;
    bool finds_return = row->return_address.kind == PLACE_UNCHANGED ||
                        (row->return_address.kind == PLACE_AT_CFA && rule.return_words < 0);
    if (rule.offset != row->cfa_offset || !finds_return ||
        (int64_t)rule.return_words * WORD_BYTES != row->return_address.offset)
        rule.shape = RULE_UNUSUAL;
    return rule;
}

struct rule rule_from_unwind_tables(struct bytes module, const void *eh_frame_hdr, uintptr_t pc)
{
    struct frame_description description;
    enum frame_lookup lookup = eh_frame_find(module, eh_frame_hdr, pc, &description);
    if (lookup != FRAME_FOUND)
        return (struct rule){.shape = lookup == FRAME_ABSENT ? RULE_OUTERMOST : RULE_UNUSUAL};
    if (description.is_signal_frame)
        return (struct rule){.shape = RULE_SIGNAL};
    struct machine machine = {.description = &description, .location = description.start};
    machine.row.cfa_shape = RULE_UNUSUAL;
    bool understood = run(&machine, description.common_program, pc);
    machine.initial = machine.row;
    if (!understood || !run(&machine, description.own_program, pc))
        return (struct rule){.shape = RULE_UNUSUAL};
    return rule_from_row(&machine.row);
}
