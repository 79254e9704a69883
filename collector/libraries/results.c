/*
 * Follows a call's result through registers and stack slots along every path, to see if the
 * function always returns it. Whatever is not understood counts as a path that does not.
 */
#include "libraries/instructions.h"

enum { MOST_STEPS = 2000, MOST_SLOTS = 5, POINTER_BITS = 64 };

static const unsigned CALL_SPARES =
    BIT_OF(RBX) | BIT_OF(RBP) | BIT_OF(R12) | BIT_OF(R13) | BIT_OF(R14) | BIT_OF(R15);

/* A place in the code, and where the result is there. Compared as bytes. */
struct trail {
    uint64_t at;
    uint32_t slots[MOST_SLOTS]; /* see slot_of; 0 is none */
    uint16_t registers;
    uint16_t was_tested; /* the flags say whether it is NULL */
};

enum { FROM_RBP = 1, FROM_RSP = 2, BASE_BITS = 2 };

/* A word of the stack frame, as its offset and the register that this counts from; or 0. */
static uint32_t slot_of(const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->size != POINTER_BITS ||
        operand->mem.index != ZYDIS_REGISTER_NONE)
        return 0;
    uint32_t offset = (uint32_t)operand->mem.disp.value << BASE_BITS;
    return operand->mem.base == ZYDIS_REGISTER_RBP   ? offset | FROM_RBP
           : operand->mem.base == ZYDIS_REGISTER_RSP ? offset | FROM_RSP
                                                     : 0;
}

/* MOST_SLOTS if it is not there. */
static size_t find_slot(const struct trail *trail, uint32_t slot)
{
    size_t index = 0;
    while (index < MOST_SLOTS && trail->slots[index] != slot)
        index++;
    return index;
}

static bool has_result(const struct trail *trail, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return register_bit(operand->reg.value) & trail->registers;
    return slot_of(operand) && find_slot(trail, slot_of(operand)) < MOST_SLOTS;
}

static bool tests_for_null(const struct trail *trail, const struct instruction *instruction)
{
    const ZydisDecodedOperand *left = &instruction->operands[0], *right = left + 1;
    if (instruction->is.mnemonic == ZYDIS_MNEMONIC_TEST)
        return has_result(trail, left) && has_result(trail, right);
    return instruction->is.mnemonic == ZYDIS_MNEMONIC_CMP && has_result(trail, left) &&
           right->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && right->imm.value.u == 0;
}

static struct trail step_over(struct trail trail, const struct instruction *instruction)
{
    const ZydisDecodedOperand *to = &instruction->operands[0], *from = to + 1;
    bool is_copy = instruction->is.mnemonic == ZYDIS_MNEMONIC_MOV && has_result(&trail, from);
    unsigned written = registers_written(instruction);
    if (instruction->is.cpu_flags && instruction->is.cpu_flags->modified)
        trail.was_tested = tests_for_null(&trail, instruction);
    if (instruction->is.meta.category == ZYDIS_CATEGORY_CALL) {
        written = ~(CALL_SPARES | BIT_OF(RSP));
        trail.was_tested = false;
    }
    uint32_t written_slot = to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? slot_of(to) : 0;
    unsigned moved =
        (written & BIT_OF(RBP) ? FROM_RBP : 0) | (written & BIT_OF(RSP) ? FROM_RSP : 0);
    for (size_t i = 0; i < MOST_SLOTS; i++)
        if (trail.slots[i] == written_slot || (trail.slots[i] & moved))
            trail.slots[i] = 0;
    trail.registers &= (uint16_t)~written;
    size_t unused = find_slot(&trail, 0);
    if (is_copy && to->type == ZYDIS_OPERAND_TYPE_REGISTER)
        trail.registers |= (uint16_t)register_bit(to->reg.value);
    else if (is_copy && unused < MOST_SLOTS)
        trail.slots[unused] = written_slot;
    trail.at = instruction->end;
    return trail;
}

/* Leaves out the way that a NULL takes. */
static void add_successors(struct code *code, struct trail trail,
                           const struct instruction *instruction, GArray *trails)
{
    ZydisInstructionCategory category = instruction->is.meta.category;
    bool null_jumps = trail.was_tested && instruction->is.mnemonic == ZYDIS_MNEMONIC_JZ;
    bool null_stays = trail.was_tested && instruction->is.mnemonic == ZYDIS_MNEMONIC_JNZ;
    trail = step_over(trail, instruction);
    if (category != ZYDIS_CATEGORY_UNCOND_BR && !null_stays)
        g_array_append_val(trails, trail);
    if (category == ZYDIS_CATEGORY_UNCOND_BR ||
        (category == ZYDIS_CATEGORY_COND_BR && !null_jumps)) {
        trail.at = instruction_target(code, instruction);
        g_array_append_val(trails, trail);
    }
}

bool code_hands_result_on(struct code *code, uint64_t return_address)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autoptr(GArray) trails = g_array_new(FALSE, FALSE, sizeof(struct trail));
    g_array_append_val(trails, ((struct trail){return_address, .registers = BIT_OF(RAX)}));
    bool returns = false;
    for (unsigned done = 0; done < trails->len; done++) {
        struct trail trail = g_array_index(trails, struct trail, done);
        if (!g_hash_table_add(seen, g_bytes_new(&trail, sizeof trail)))
            continue;
        struct instruction instruction = {0};
        if (done >= MOST_STEPS || !instruction_decode(code, trail.at, &instruction))
            return false;
        if (instruction.is.meta.category != ZYDIS_CATEGORY_RET)
            add_successors(code, trail, &instruction, trails);
        else if (trail.registers & BIT_OF(RAX))
            returns = true;
        else
            return false;
    }
    return returns;
}
