/*
 * The ways in which compilers add to a word: in place, or by a load, a sum and a store. It does no
 * harm to take too many, since the recorder sees by how much the word really changes.
 */
#include "probes/decoded.h"
#include "probes/updates.h"

#include <Zydis/Register.h>
#include <limits.h>

enum { NEARBY_INSTRUCTIONS = 24, STACK_POINTER = 4, FRAME_POINTER = 5 };

static uint8_t number_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? (uint8_t)ZydisRegisterGetId(whole)
                                                                : WIRE_NO_REGISTER;
}

static uint8_t register_in(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? number_of(operand->reg.value)
                                                        : WIRE_NO_REGISTER;
}

/* Not a global, a local or a thread's own variable. */
static bool may_be_on_heap(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
        decoded->is.address_width != 64 || operand->mem.segment == ZYDIS_REGISTER_FS ||
        operand->mem.segment == ZYDIS_REGISTER_GS)
        return false;
    uint8_t base = number_of(operand->mem.base);
    return base != WIRE_NO_REGISTER && base != STACK_POINTER &&
           (base != FRAME_POINTER || operand->mem.disp.value >= 0) &&
           (operand->size == 16 || operand->size == 32 || operand->size == 64);
}

static bool is_recent(const struct recent_code *recent, uint64_t at)
{
    return at && recent->count - at <= NEARBY_INSTRUCTIONS;
}

/* Within a bit-field, adding all ones subtracts one. */
static bool is_small_summand(int64_t number, unsigned bytes)
{
    return wire_is_step(number, bytes) || (number > UINT8_MAX && !(number & (number + 1)));
}

static bool makes_small_sum(const struct recent_code *recent, const struct decoded *decoded)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    unsigned bytes = decoded->operands[0].size / CHAR_BIT;
    switch (decoded->is.mnemonic) {
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return true;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        /* Unoptimized, the step is a parameter. */
        return source->type != ZYDIS_OPERAND_TYPE_IMMEDIATE ||
               is_small_summand(source->imm.value.s, bytes);
    case ZYDIS_MNEMONIC_LEA:
        return is_small_summand(source->mem.disp.value, bytes) ||
               (source->mem.index && !source->mem.disp.value);
    case ZYDIS_MNEMONIC_AND: /* these put a bit-field back in its place */
    case ZYDIS_MNEMONIC_SHL:
        return is_recent(recent, recent->stepped_at[register_in(&decoded->operands[0])]);
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
        return register_in(source) != WIRE_NO_REGISTER &&
               is_recent(recent, recent->stepped_at[register_in(source)]);
    default:
        return false;
    }
}

static void remember(struct recent_code *recent, const struct decoded *decoded)
{
    const ZydisDecodedOperand *target = &decoded->operands[0], *source = &decoded->operands[1];
    if (decoded->is.operand_count_visible > 1 && may_be_on_heap(decoded, source)) {
        unsigned slot = recent->next_load++ % REMEMBERED_LOADS;
        recent->loads[slot].at = recent->count;
        recent->loads[slot].displacement = source->mem.disp.value;
    }
    if (register_in(target) != WIRE_NO_REGISTER &&
        target->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        recent->stepped_at[register_in(target)] =
            makes_small_sum(recent, decoded) ? recent->count : 0;
}

/* GCC also stores the value that it loaded, to undo an increment. */
static bool stores_back(const struct recent_code *recent, const ZydisDecodedOperand *target,
                        uint8_t source)
{
    bool has_sum = false;
    for (size_t i = 0; i < WIRE_NO_REGISTER; i++)
        has_sum |= is_recent(recent, recent->stepped_at[i]);
    for (size_t i = 0; source != WIRE_NO_REGISTER && has_sum && i < REMEMBERED_LOADS; i++)
        if (is_recent(recent, recent->loads[i].at) &&
            recent->loads[i].displacement == target->mem.disp.value)
            return true;
    return false;
}

static bool read_form(const struct recent_code *recent, const struct decoded *decoded,
                      struct wire_update *update)
{
    const ZydisDecodedOperand *source = &decoded->operands[1];
    ZydisMnemonic mnemonic = decoded->is.mnemonic;
    int sign = mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_DEC ? -1 : 1;
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        update->number = sign;
        return true;
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_XADD:
        if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            update->number = (int32_t)(sign * source->imm.value.s);
            return wire_is_step(update->number, update->bytes);
        }
        update->form = sign < 0 ? WIRE_UPDATE_SUBTRACT : WIRE_UPDATE_ADD;
        return true;
    case ZYDIS_MNEMONIC_CMPXCHG:
        update->form = WIRE_UPDATE_EXCHANGE;
        return true;
    case ZYDIS_MNEMONIC_MOV:
        /* The compiler may have added the first take to the count of a new object. */
        if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            update->form = WIRE_UPDATE_SET_NUMBER;
            update->number = (int32_t)source->imm.value.s;
            return update->number == 1 || update->number == 2;
        }
        update->form = WIRE_UPDATE_STORE;
        return stores_back(recent, &decoded->operands[0], update->source);
    default:
        return false;
    }
}

bool update_form(struct recent_code *recent, const struct decoded *decoded,
                 struct wire_update *update)
{
    const ZydisDecodedOperand *target = &decoded->operands[0];
    recent->count++;
    if (!decoded->is.operand_count_visible)
        return false;
    remember(recent, decoded);
    if (!may_be_on_heap(decoded, target))
        return false;
    *update = (struct wire_update){.displacement = (int32_t)target->mem.disp.value,
                                   .base = number_of(target->mem.base),
                                   .index = number_of(target->mem.index),
                                   .scale = target->mem.scale,
                                   .bytes = (uint8_t)(target->size / 8),
                                   .source = register_in(&decoded->operands[1])};
    return read_form(recent, decoded, update);
}
