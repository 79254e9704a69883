/* Knows moves, sums and tests. Any other write to a register or a slot loses the pointer there. */
#include "custody/trail.h"

#include <Zydis/Register.h>
#include <string.h>

/* How far back to read: for a value that was just worked out, and for one from before a loop. */
enum { NEAR_BYTES = 160, FAR_BYTES = 2048 };

enum { POINTER_BITS = 64, POINTER_BYTES = 8, LARGEST_HEADER = 256 };

/* A slot is its offset, and the register that this counts from. */
enum { FROM_RBP = 1, FROM_RSP = 2, PER_BYTE = 4 };

static const unsigned CALL_SPARES =
    BIT_OF(RBX) | BIT_OF(RBP) | BIT_OF(RSP) | BIT_OF(R12) | BIT_OF(R13) | BIT_OF(R14) | BIT_OF(R15);

static unsigned whole_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_bit(operand->reg.value) : 0;
}

static unsigned any_part_of_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
               ? register_bit(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64,
                                                               operand->reg.value))
               : 0;
}

static unsigned base_of(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY ? register_bit(operand->mem.base) : 0;
}

/* Optimized code uses rbp like any other register, and then seldom with a negative offset. */
static int32_t slot_of(const ZydisDecodedOperand *operand)
{
    if (!base_of(operand) || operand->mem.index ||
        ABS(operand->mem.disp.value) > INT32_MAX / PER_BYTE / 2)
        return 0;
    int32_t offset = (int32_t)operand->mem.disp.value * PER_BYTE;
    return base_of(operand) == BIT_OF(RSP)                 ? offset + FROM_RSP
           : base_of(operand) == BIT_OF(RBP) && offset < 0 ? offset + FROM_RBP
                                                           : 0;
}

/* TRAIL_SLOTS if it is not there. */
static size_t find_slot(const struct trail *trail, int32_t slot)
{
    size_t index = 0;
    while (index < TRAIL_SLOTS && trail->slots[index] != slot)
        index++;
    return index;
}

static bool has_pointer(const struct trail *trail, const ZydisDecodedOperand *operand)
{
    return whole_register(operand) & trail->registers ||
           (operand->size == POINTER_BITS && slot_of(operand) &&
            operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
            find_slot(trail, slot_of(operand)) < TRAIL_SLOTS);
}

static void put_pointer(struct trail *trail, const ZydisDecodedOperand *operand)
{
    trail->registers |= (uint16_t)whole_register(operand);
    size_t unused = find_slot(trail, 0);
    if (unused < TRAIL_SLOTS && !has_pointer(trail, operand))
        trail->slots[unused] = slot_of(operand);
}

static bool is_in_object(const struct trail *trail, const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
           operand->mem.type == ZYDIS_MEMOP_TYPE_MEM &&
           (base_of(operand) | register_bit(operand->mem.index)) & trail->registers;
}

static bool is_move(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    return mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
           mnemonic == ZYDIS_MNEMONIC_MOVZX || instruction->is.meta.category == ZYDIS_CATEGORY_CMOV;
}

/* The register whose value gets a small number added, or 0. */
static unsigned summand(const struct instruction *instruction, int64_t *number)
{
    const ZydisDecodedOperand *to = &instruction->operands[0], *from = to + 1;
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    bool is_sum = mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB;
    *number = 0;
    if (mnemonic == ZYDIS_MNEMONIC_LEA && !from->mem.index)
        *number = from->mem.disp.value;
    else if (is_sum && from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        *number = mnemonic == ZYDIS_MNEMONIC_ADD ? from->imm.value.s : -from->imm.value.s;
    else if (mnemonic == ZYDIS_MNEMONIC_DEC)
        *number = -1;
    if (!*number || ABS(*number) > LARGEST_HEADER)
        return 0;
    return mnemonic == ZYDIS_MNEMONIC_LEA ? base_of(from) : any_part_of_register(to);
}

static enum question question_of(const struct trail *trail, const struct instruction *instruction)
{
    const ZydisDecodedOperand *left = &instruction->operands[0], *right = left + 1;
    bool is_with_zero = right->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && !right->imm.value.u;
    if (has_pointer(trail, left) &&
        (instruction->is.mnemonic == ZYDIS_MNEMONIC_TEST ? has_pointer(trail, right)
                                                         : is_with_zero))
        return ASKS_IF_NULL;
    enum question question = ASKS_OTHER;
    for (const ZydisDecodedOperand *each = left;
         each < left + instruction->is.operand_count_visible; each++) {
        /* A new object is never at the address of a constant, such as an error value. */
        if (any_part_of_register(each) & trail->tags || has_pointer(trail, each) ||
            (each->type == ZYDIS_OPERAND_TYPE_MEMORY && each->mem.segment == ZYDIS_REGISTER_FS))
            return ASKS_OF_NOTHING_TO_KEEP;
        if (any_part_of_register(each) & trail->loaded || is_in_object(trail, each))
            question = ASKS_OF_CONTENTS;
    }
    return question;
}

static bool releases(const struct trail *trail, const struct instruction *instruction)
{
    const ZydisDecodedOperand *to = &instruction->operands[0], *from = to + 1;
    int64_t number;
    summand(instruction, &number);
    return is_in_object(trail, to) &&
           (number == -1 || instruction->is.mnemonic == ZYDIS_MNEMONIC_XADD ||
            (is_move(instruction) && any_part_of_register(from) & trail->lowered));
}

static enum handling handling_of(const struct trail *trail, const struct instruction *instruction)
{
    const ZydisDecodedOperand *to = &instruction->operands[0], *from = to + 1;
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    if (instruction->is.meta.category == ZYDIS_CATEGORY_RET)
        return trail->registers & RESULT_REGISTERS ? HANDLING_RETURNED : HANDLING_NONE;
    if ((mnemonic == ZYDIS_MNEMONIC_CALL && trail_has_argument(trail)) ||
        (mnemonic == ZYDIS_MNEMONIC_PUSH && has_pointer(trail, to)))
        return HANDLING_PASSED;
    if (mnemonic == ZYDIS_MNEMONIC_NOP)
        return HANDLING_NONE;
    if (releases(trail, instruction))
        return HANDLING_RELEASED;
    bool is_read = false;
    for (size_t i = 0; i < instruction->is.operand_count_visible; i++) {
        is_read |= is_in_object(trail, &to[i]);
        /* Pairs of pointers are stored by way of a vector register. */
        bool goes_far = to->type == ZYDIS_OPERAND_TYPE_MEMORY
                            ? !slot_of(to) && !is_in_object(trail, to)
                            : to->type == ZYDIS_OPERAND_TYPE_REGISTER && !any_part_of_register(to);
        if (to + i >= from && has_pointer(trail, &to[i]) && goes_far &&
            to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            return HANDLING_STORED;
    }
    return is_read ? HANDLING_READ : HANDLING_NONE;
}

/* By how much the instruction raises rsp, if that is known. */
static int64_t rise_of_stack(const struct instruction *instruction)
{
    int64_t number;
    return instruction->is.mnemonic == ZYDIS_MNEMONIC_PUSH  ? -POINTER_BYTES
           : instruction->is.mnemonic == ZYDIS_MNEMONIC_POP ? POINTER_BYTES
           : summand(instruction, &number) == BIT_OF(RSP)   ? number
                                                            : 0;
}

static void forget_slots(struct trail *trail, const struct instruction *instruction,
                         unsigned written)
{
    const ZydisDecodedOperand *to = &instruction->operands[0];
    int32_t overwritten = to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? slot_of(to) : 0;
    int32_t rise = (int32_t)rise_of_stack(instruction) * PER_BYTE;
    for (int32_t *slot = trail->slots; slot < trail->slots + TRAIL_SLOTS; slot++) {
        bool has_moved = written & (*slot & FROM_RSP ? BIT_OF(RSP) : BIT_OF(RBP));
        if (*slot & FROM_RSP && has_moved && rise && *slot > rise)
            *slot -= rise;
        else if (*slot == overwritten || has_moved)
            *slot = 0;
    }
}

enum handling trail_step(struct trail *trail, const struct instruction *instruction)
{
    const struct trail was = *trail;
    const ZydisDecodedOperand *to = &instruction->operands[0], *from = to + 1;
    enum handling handling = handling_of(&was, instruction);
    unsigned written = registers_written(instruction);
    if (instruction->is.cpu_flags && instruction->is.cpu_flags->modified)
        trail->question = question_of(&was, instruction);
    if (instruction->is.meta.category == ZYDIS_CATEGORY_CALL) {
        written = ~CALL_SPARES;
        trail->question = ASKS_OTHER;
    }
    forget_slots(trail, instruction, written);
    trail->registers &= (uint16_t)~written;
    trail->loaded &= (uint16_t)~written;
    trail->lowered &= (uint16_t)~written;
    trail->tags &= (uint16_t)~written;

    int64_t number;
    unsigned summed = summand(instruction, &number);
    uint16_t target = (uint16_t)any_part_of_register(to);
    bool is_copy = is_move(instruction) ? has_pointer(&was, from)
                                        : summed & was.registers && whole_register(to);
    if (is_copy)
        put_pointer(trail, to);
    if (is_move(instruction) && is_in_object(&was, from))
        trail->loaded |= target;
    if (is_move(instruction) && any_part_of_register(from) & was.tags)
        trail->tags |= target;
    if (summed & was.loaded && number == -1)
        trail->lowered |= target;
    if (written & BIT_OF(RAX) || (base_of(to) | base_of(from) | whole_register(from)) & BIT_OF(RAX))
        trail->is_put_in_rax = is_copy && target == BIT_OF(RAX) && is_move(instruction);
    trail->at = instruction->end;
    return handling;
}

bool trail_has_argument(const struct trail *trail)
{
    return trail->registers & ARGUMENT_REGISTERS;
}

bool trail_is_cold(const struct trail *trail)
{
    int32_t slots = 0;
    for (size_t i = 0; i < TRAIL_SLOTS; i++)
        slots |= trail->slots[i];
    return !trail->registers && !slots;
}

struct trail trail_of_result(uint64_t return_address, unsigned registers)
{
    return (struct trail){return_address, .registers = (uint16_t)registers,
                          .tags = (uint16_t)(RESULT_REGISTERS & ~registers)};
}

/* Decoding that starts in the middle of an instruction soon falls into step. */
static GArray *instructions_between(struct code *code, uint64_t first, uint64_t end)
{
    enum { TRIES = 16 };
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct instruction));
    for (uint64_t start = first, at = 0; at != end && start < first + TRIES; start++) {
        struct instruction instruction;
        g_array_set_size(all, 0);
        for (at = start; at < end && instruction_decode(code, at, &instruction);
             at = instruction.end)
            g_array_append_val(all, instruction);
        g_array_set_size(all, at == end ? all->len : 0);
    }
    return all;
}

/*
 * Adds the other places that have the pointer when the last of `before` is reached. It goes back to
 * where the pointer came from, and from there forwards again.
 */
static void add_copies(struct trail *trail, const GArray *before)
{
    struct trail origin = *trail;
    unsigned first = before->len - 1;
    for (; first > 0; first--) {
        const struct instruction *last = &g_array_index(before, struct instruction, first - 1);
        const ZydisDecodedOperand *to = &last->operands[0], *from = to + 1;
        ZydisInstructionCategory category = last->is.meta.category;
        unsigned written = category == ZYDIS_CATEGORY_CALL ? ~CALL_SPARES : registers_written(last);
        if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_RET)
            break;
        if (!(written & origin.registers) &&
            !(has_pointer(&origin, to) && to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        int64_t number;
        struct trail earlier = {.registers = (uint16_t)summand(last, &number)};
        if (last->is.mnemonic == ZYDIS_MNEMONIC_MOV)
            put_pointer(&earlier, from);
        if (trail_is_cold(&earlier))
            break;
        origin = earlier;
    }
    for (; first + 1 < before->len; first++)
        trail_step(&origin, &g_array_index(before, struct instruction, first));
    trail->registers |= origin.registers;
    memcpy(trail->slots, origin.slots, sizeof origin.slots);
}

static struct trail trail_through(struct code *code, uint64_t end, unsigned registers)
{
    struct trail trail = {.registers = (uint16_t)registers};
    g_autoptr(GArray) before = instructions_between(code, end - NEAR_BYTES, end);
    if (before->len) {
        add_copies(&trail, before);
        trail_step(&trail, &g_array_index(before, struct instruction, before->len - 1));
    }
    trail.at = end;
    return trail;
}

struct trail trail_of_update(struct code *code, uint64_t address)
{
    struct instruction update;
    return instruction_decode(code, address, &update)
               ? trail_through(code, update.end, base_of(&update.operands[0]))
               : (struct trail){0};
}

struct trail trail_of_argument(struct code *code, uint64_t return_address)
{
    struct trail trail = trail_through(code, return_address, BIT_OF(RDI));
    trail.registers |= BIT_OF(RAX);
    return trail;
}

bool trail_find_address(struct code *code, uint64_t function, uint64_t return_address,
                        unsigned argument, struct instruction *found)
{
    uint64_t first = function && function < return_address
                         ? MAX(function, return_address - FAR_BYTES)
                         : return_address - NEAR_BYTES;
    g_autoptr(GArray) before = instructions_between(code, first, return_address);
    for (unsigned i = MAX(before->len, 1) - 1; argument && i-- > 0;) {
        *found = g_array_index(before, struct instruction, i);
        const ZydisDecodedOperand *to = &found->operands[0], *from = to + 1;
        ZydisInstructionCategory category = found->is.meta.category;
        if ((category == ZYDIS_CATEGORY_RET || category == ZYDIS_CATEGORY_CALL) &&
            argument & ~CALL_SPARES)
            return false;
        /* A pop belongs to a way out that lies in between. */
        if (!(registers_written(found) & argument) || category == ZYDIS_CATEGORY_POP)
            continue;
        int64_t number;
        if (found->is.mnemonic == ZYDIS_MNEMONIC_LEA || summand(found, &number))
            return true;
        argument = found->is.mnemonic == ZYDIS_MNEMONIC_MOV ? whole_register(from) : 0;
        if (argument == BIT_OF(RSP))
            return true;
    }
    return false;
}

struct trail trail_of_variable(uint64_t return_address, const struct instruction *address)
{
    const ZydisDecodedOperand *from = &address->operands[1];
    /* The result is then a status, which says whether the variable was written. */
    return (struct trail){return_address,
                          {whole_register(from) == BIT_OF(RSP) ? FROM_RSP : slot_of(from)},
                          .tags = BIT_OF(RAX)};
}

unsigned written_through(const struct instruction *instruction, bool *is_first_word)
{
    const ZydisDecodedOperand *to = &instruction->operands[0];
    *is_first_word = !to->mem.disp.value;
    return base_of(to) && !to->mem.index ? base_of(to) : 0;
}
