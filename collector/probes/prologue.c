/*
 * Decodes functions with Zydis, and moves their first instructions. Offsets count from the
 * function's start, as do those of the moved code.
 */
#include "probes/prologue.h"

#include <Zydis/Decoder.h>
#include <glib.h>
#include <string.h>

enum {
    OPCODE_JUMP = 0xe9,
    OPCODE_TWO_BYTES = 0x0f,
    OPCODE_NEAR_CONDITION = 0x80,
    OPCODE_SHORT_CONDITION = 0x70,
    CONDITION_BITS = 0x0f,
    MODRM_MEMORY_AT_RIP = 5,
    MODRM_REGISTER_MODE = 3,
    MODRM_STACK_BASE = 4,
    MODRM_CALL_TO_JUMP = 0x10 ^ 0x20,
};

struct instruction {
    ZydisDecodedInstruction is;
    size_t start, end;
};

static bool decode(struct function_code function, size_t start, struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, function.bytes + start,
                                                    function.room - start, &instruction->is)))
        return false;
    instruction->start = start;
    instruction->end = start + instruction->is.length;
    return true;
}

static bool is_direct_branch(const struct instruction *instruction)
{
    return instruction->is.raw.imm[0].is_relative;
}

static int64_t branch_target(const struct instruction *instruction)
{
    return (int64_t)instruction->end + instruction->is.raw.imm[0].value.s;
}

static bool is_padding(const struct instruction *instruction)
{
    return instruction->is.mnemonic == ZYDIS_MNEMONIC_NOP ||
           instruction->is.mnemonic == ZYDIS_MNEMONIC_INT3;
}

/* The jump's five bytes span at most five instructions, which bounds the code and its fixups. */
static void put(struct wire_patch *patch, const uint8_t *bytes, size_t count)
{
    memcpy(patch->moved + patch->moved_bytes, bytes, count);
    patch->moved_bytes += (uint8_t)count;
}

#define PUT(patch, ...) \
    put(patch, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* Aims the displacement at `place`, in the instruction that was put last, at `target`. */
static void aim(struct wire_patch *patch, size_t place, int64_t target)
{
    int32_t displacement = (int32_t)(target - patch->moved_bytes);
    memcpy(patch->moved + place, &displacement, sizeof displacement);
    patch->fixups[patch->fixup_count++] = (uint8_t)place;
}

static void put_displacement(struct wire_patch *patch, int64_t target)
{
    PUT(patch, 0, 0, 0, 0);
    aim(patch, patch->moved_bytes - sizeof(int32_t), target);
}

static void put_jump(struct wire_patch *patch, int64_t target)
{
    PUT(patch, OPCODE_JUMP);
    put_displacement(patch, target);
}

/* The callee must return into the function, where stack walks and exceptions find their tables. */
static void put_return_address(struct wire_patch *patch, int64_t address)
{
    PUT(patch, 0x50, 0x50, 0x48, 0x8d, 0x05); /* push %rax, twice; lea address(%rip), %rax */
    put_displacement(patch, address);
    PUT(patch, 0x48, 0x89, 0x44, 0x24, 0x08, 0x58); /* mov %rax, 8(%rsp); pop %rax */
}

static void put_copy(struct wire_patch *patch, struct function_code function,
                     const struct instruction *instruction)
{
    const ZydisDecodedInstruction *is = &instruction->is;
    size_t start = patch->moved_bytes;
    put(patch, function.bytes + instruction->start, is->length);
    if (is->attributes & ZYDIS_ATTRIB_HAS_MODRM && is->raw.modrm.mod == 0 &&
        is->raw.modrm.rm == MODRM_MEMORY_AT_RIP)
        aim(patch, start + is->raw.disp.offset, (int64_t)instruction->end + is->raw.disp.value);
}

static const char *move_call(struct wire_patch *patch, struct function_code function,
                             const struct instruction *instruction)
{
    const ZydisDecodedInstruction *is = &instruction->is;
    bool may_use_stack = !is_direct_branch(instruction) && is->raw.modrm.rm == MODRM_STACK_BASE &&
                         is->raw.modrm.mod != MODRM_REGISTER_MODE;
    if ((instruction->end < WIRE_JUMP_BYTES && !patch->update.is_continuation) || may_use_stack)
        return "it begins with a call that cannot be moved";
    put_return_address(patch, (int64_t)instruction->end);
    if (is_direct_branch(instruction)) {
        put_jump(patch, branch_target(instruction));
    } else {
        size_t modrm = patch->moved_bytes + is->raw.modrm.offset;
        put_copy(patch, function, instruction);
        patch->moved[modrm] ^= MODRM_CALL_TO_JUMP;
    }
    return NULL;
}

static const char *move(struct wire_patch *patch, struct function_code function,
                        const struct instruction *instruction)
{
    const ZydisDecodedInstruction *is = &instruction->is;
    uint8_t family = is->opcode & ~CONDITION_BITS;
    if (is->mnemonic == ZYDIS_MNEMONIC_INT3)
        return "it has a breakpoint";
    if (is->mnemonic == ZYDIS_MNEMONIC_CALL)
        return move_call(patch, function, instruction);
    if (!is_direct_branch(instruction)) {
        put_copy(patch, function, instruction);
    } else if (is->mnemonic == ZYDIS_MNEMONIC_JMP) {
        put_jump(patch, branch_target(instruction));
    } else if (family == OPCODE_SHORT_CONDITION || family == OPCODE_NEAR_CONDITION) {
        PUT(patch, OPCODE_TWO_BYTES, OPCODE_NEAR_CONDITION | (is->opcode & CONDITION_BITS));
        put_displacement(patch, branch_target(instruction));
    } else {
        return "it begins with a branch that cannot be moved";
    }
    return NULL;
}

/* A jump to the start is a new call if the frame has just been taken down, and else a loop. */
static const char *check_branches(struct function_code function)
{
    struct instruction instruction;
    bool follows_pop = false;
    for (size_t at = 0; at < function.size; at = instruction.end) {
        if (!decode(function, at, &instruction))
            return "its code cannot be decoded";
        ZydisMnemonic mnemonic = instruction.is.mnemonic;
        int64_t target = is_direct_branch(&instruction) ? branch_target(&instruction) : -1;
        bool is_call =
            mnemonic == ZYDIS_MNEMONIC_CALL || (mnemonic == ZYDIS_MNEMONIC_JMP && follows_pop);
        if (target >= is_call && target < WIRE_JUMP_BYTES)
            return "it jumps into its own first five bytes";
        follows_pop = mnemonic == ZYDIS_MNEMONIC_POP || mnemonic == ZYDIS_MNEMONIC_LEAVE;
    }
    return NULL;
}

/* Hand-written stubs may lack a size. One ends at the first exit that no branch leads past. */
static size_t measure(struct function_code function)
{
    enum { LONGEST_STUB = 256 };
    struct instruction instruction;
    int64_t furthest = 0;
    for (size_t at = 0; at < LONGEST_STUB && decode(function, at, &instruction);
         at = instruction.end) {
        ZydisMnemonic mnemonic = instruction.is.mnemonic;
        if (instruction.is.meta.category == ZYDIS_CATEGORY_COND_BR)
            furthest = MAX(furthest, branch_target(&instruction));
        if ((mnemonic == ZYDIS_MNEMONIC_JMP || mnemonic == ZYDIS_MNEMONIC_RET) &&
            furthest <= (int64_t)at)
            return instruction.end;
    }
    return 0;
}

const char *prologue_move(struct function_code function, struct wire_patch *patch)
{
    static const char too_short[] = "it is shorter than a jump, and has no padding after it";
    function.size = function.size ?: measure(function);
    if (!function.size)
        return "its symbol has no size, and its end cannot be found";
    const char *refusal = check_branches(function);
    size_t at = 0;
    while (!refusal && at < WIRE_JUMP_BYTES) {
        struct instruction instruction;
        if (at >= function.room || !decode(function, at, &instruction))
            return too_short;
        if (at < function.size)
            refusal = move(patch, function, &instruction);
        else if (!is_padding(&instruction))
            return too_short;
        at = instruction.end;
    }
    if (refusal)
        return refusal;
    put_jump(patch, (int64_t)at);
    memcpy(patch->original, function.bytes, WIRE_JUMP_BYTES);
    return NULL;
}

static void put_report(struct wire_patch *patch)
{
    PUT(patch, 0x48, 0x8d, 0x64, 0x24, 0x80, 0xff,
        0x15); /* lea -128(%rsp), %rsp; call *entry(%rip) */
    int32_t entry = -(int32_t)(sizeof(uint64_t) + patch->moved_bytes + sizeof entry);
    put(patch, (const uint8_t *)&entry, sizeof entry);
    PUT(patch, 0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0); /* lea 128(%rsp), %rsp */
}

const char *prologue_move_update(struct function_code code, struct wire_patch *patch)
{
    enum { REPORT_BYTES = 19, MOST_ADDED_BYTES = 15 };
    bool is_after = patch->update.form == WIRE_UPDATE_EXCHANGE;
    struct instruction instruction;
    for (size_t at = 0; at < code.size; at = instruction.end) {
        if (!decode(code, at, &instruction))
            return "its code cannot be decoded";
        bool is_update = at == patch->update.offset;
        if (patch->moved_bytes + instruction.is.length +
                (is_update ? REPORT_BYTES : MOST_ADDED_BYTES) + WIRE_JUMP_BYTES >
            WIRE_MOVED_BYTES)
            return "it is too long to be moved";
        if (is_update && !is_after)
            put_report(patch);
        const char *refusal = move(patch, code, &instruction);
        if (refusal)
            return refusal;
        if (is_update && is_after)
            put_report(patch);
    }
    if (!patch->update.is_continued)
        put_jump(patch, (int64_t)code.size);
    if (!patch->update.is_continuation)
        memcpy(patch->original, code.bytes, WIRE_JUMP_BYTES);
    return NULL;
}

static bool decode_first(struct function_code function, struct instruction *instruction)
{
    return decode(function, 0, instruction) &&
           (instruction->is.mnemonic != ZYDIS_MNEMONIC_ENDBR64 ||
            decode(function, instruction->end, instruction));
}

bool function_is_empty(struct function_code function)
{
    struct instruction instruction;
    return decode_first(function, &instruction) && instruction.is.mnemonic == ZYDIS_MNEMONIC_RET;
}

bool function_is_jump(struct function_code function)
{
    struct instruction instruction;
    return decode_first(function, &instruction) && instruction.is.mnemonic == ZYDIS_MNEMONIC_JMP &&
           is_direct_branch(&instruction) && instruction.end == function.size;
}

bool function_is_plain(struct function_code function)
{
    struct instruction instruction;
    for (size_t at = 0; at < function.size; at = instruction.end) {
        if (!decode(function, at, &instruction))
            return false;
        ZydisISAExt set = instruction.is.meta.isa_ext;
        ZydisMnemonic mnemonic = instruction.is.mnemonic;
        bool leaves = is_direct_branch(&instruction)
                          ? (uint64_t)branch_target(&instruction) >= function.size
                          : mnemonic == ZYDIS_MNEMONIC_JMP;
        if (leaves || mnemonic == ZYDIS_MNEMONIC_CALL ||
            (set != ZYDIS_ISA_EXT_BASE && set != ZYDIS_ISA_EXT_LONGMODE &&
             set != ZYDIS_ISA_EXT_CET))
            return false;
    }
    return function.size;
}
