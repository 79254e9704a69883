/* Follows every path from an address until the registers in question are read or overwritten. */
#include "libraries/code.h"

#include "base/map.h"
#include "libraries/instructions.h"

#include <Zydis/Decoder.h>
#include <Zydis/Register.h>
#include <Zydis/Utils.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096, MOST_INSTRUCTIONS = 2000, POINTER_BITS = 64 };

enum {
    RESULT = BIT_OF(RAX),
    /* Functions with variable arguments store the later ones unasked, so those say nothing. */
    FIRST_ARGUMENTS = BIT_OF(RDI) | BIT_OF(RSI) | BIT_OF(RDX),
};

struct code {
    struct memory *memory;
    const struct areas *areas;
    ZydisDecoder decoder;
    GHashTable *pages; /* each with the start of the next; zeros where unreadable */
};

/* The registers, as bits, that still hold what they held at the beginning. */
struct path {
    uint64_t at;
    unsigned registers;
};

struct code *code_new(struct memory *memory, const struct areas *areas)
{
    struct code *code = g_new(struct code, 1);
    *code = (struct code){memory, areas, .pages = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    ZydisDecoderInit(&code->decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return code;
}

void code_free(struct code *code)
{
    g_hash_table_unref(code->pages);
    g_free(code);
}

/* Probes write jumps over the code in the process, so its file tells more. */
static bool read_from_file(const struct code *code, uint64_t start, uint8_t *page, size_t bytes)
{
    AREAS_EACH (area, code->areas) {
        if (!span_contains(area->span, start) || !area->executable || area->writable ||
            !area_is_plain_file(area))
            continue;
        int file = open(area->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        struct stat status;
        bool is_read =
            file >= 0 && fstat(file, &status) == 0 && status.st_ino == area->inode &&
            pread(file, page, bytes, (off_t)(area->offset + start - area->span.start)) > 0;
        if (file >= 0)
            close(file);
        return is_read;
    }
    return false;
}

static const uint8_t *bytes_at(struct code *code, uint64_t address)
{
    uint64_t start = address - address % PAGE_BYTES;
    uint8_t *page = g_hash_table_lookup(code->pages, GSIZE_TO_POINTER(start));
    if (!page) {
        page = g_malloc0(PAGE_BYTES + ZYDIS_MAX_INSTRUCTION_LENGTH);
        if (!read_from_file(code, start, page, PAGE_BYTES + ZYDIS_MAX_INSTRUCTION_LENGTH))
            memory_read(code->memory, start, page, PAGE_BYTES + ZYDIS_MAX_INSTRUCTION_LENGTH);
        g_hash_table_insert(code->pages, GSIZE_TO_POINTER(start), page);
    }
    return page + (address - start);
}

bool instruction_decode(struct code *code, uint64_t address, struct instruction *instruction)
{
    if (!address || !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&code->decoder, bytes_at(code, address),
                                                         ZYDIS_MAX_INSTRUCTION_LENGTH,
                                                         &instruction->is, instruction->operands)))
        return false;
    instruction->start = address;
    instruction->end = address + instruction->is.length;
    return true;
}

uint64_t instruction_target(struct code *code, const struct instruction *branch)
{
    ZyanU64 target;
    if (!ZYAN_SUCCESS(
            ZydisCalcAbsoluteAddress(&branch->is, &branch->operands[0], branch->start, &target)))
        return 0;
    if (branch->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
        memcpy(&target, bytes_at(code, target), sizeof target);
    return target;
}

static bool decode_first(struct code *code, uint64_t function, struct instruction *first)
{
    return instruction_decode(code, function, first) &&
           (first->is.mnemonic != ZYDIS_MNEMONIC_ENDBR64 ||
            instruction_decode(code, first->end, first));
}

static uint64_t past_plt(struct code *code, uint64_t function)
{
    struct instruction first;
    return decode_first(code, function, &first) && first.is.mnemonic == ZYDIS_MNEMONIC_JMP &&
                   first.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY
               ? instruction_target(code, &first)
               : function;
}

uint64_t code_callee(struct code *code, uint64_t return_address)
{
    enum { DIRECT_BYTES = 5, THROUGH_VARIABLE_BYTES = 6 };
    for (unsigned bytes = DIRECT_BYTES; bytes <= THROUGH_VARIABLE_BYTES; bytes++) {
        struct instruction call;
        if (instruction_decode(code, return_address - bytes, &call) && call.end == return_address &&
            call.is.mnemonic == ZYDIS_MNEMONIC_CALL)
            return bytes == DIRECT_BYTES ? past_plt(code, instruction_target(code, &call))
                                         : instruction_target(code, &call);
    }
    return 0;
}

unsigned register_bit(ZydisRegister name)
{
    return name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15
               ? 1U << (name - ZYDIS_REGISTER_RAX)
               : 0;
}

static unsigned read_whole(const struct instruction *instruction)
{
    unsigned read = 0;
    if (instruction->is.mnemonic == ZYDIS_MNEMONIC_NOP)
        return 0;
    for (unsigned i = 0; i < instruction->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
            read |= register_bit(operand->reg.value);
        /* Compilers add small numbers with lea. */
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (instruction->is.mnemonic != ZYDIS_MNEMONIC_LEA ||
             instruction->is.operand_width == POINTER_BITS))
            read |= register_bit(operand->mem.base) | register_bit(operand->mem.index);
    }
    return read;
}

unsigned registers_written(const struct instruction *instruction)
{
    unsigned registers = 0;
    for (unsigned i = 0; i < instruction->is.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            (operand->actions & ZYDIS_OPERAND_ACTION_WRITE))
            registers |= register_bit(
                ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value));
    }
    return registers;
}

/* A PLT entry that is not yet bound pushes its number. No call has gone that way. */
static bool was_never_called(struct code *code, uint64_t function)
{
    struct instruction first;
    return decode_first(code, past_plt(code, function), &first) &&
           first.is.mnemonic == ZYDIS_MNEMONIC_PUSH &&
           first.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static bool is_trap(const struct instruction *instruction)
{
    return instruction->is.mnemonic == ZYDIS_MNEMONIC_UD2 ||
           instruction->is.mnemonic == ZYDIS_MNEMONIC_INT3;
}

/* Compilers put nothing after a call of abort() or its like, so the next function may follow. */
static bool is_last_of_function(struct code *code, const struct instruction *call)
{
    enum { FUNCTION_ALIGNMENT = 16 };
    struct instruction next = {.end = call->end};
    while (instruction_decode(code, next.end, &next) && next.is.mnemonic == ZYDIS_MNEMONIC_NOP) {
    }
    bool is_padded = next.start > call->end && next.start % FUNCTION_ALIGNMENT == 0;
    bool saves_register = next.is.mnemonic == ZYDIS_MNEMONIC_PUSH &&
                          next.operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
    return next.is.mnemonic == ZYDIS_MNEMONIC_ENDBR64 ||
           (saves_register && (is_padded || next.operands[0].reg.value == ZYDIS_REGISTER_RBP));
}

bool instruction_is_dead_end(struct code *code, const struct instruction *instruction)
{
    return is_trap(instruction) || (instruction->is.meta.category == ZYDIS_CATEGORY_CALL &&
                                    is_last_of_function(code, instruction));
}

bool instruction_leaves_function(struct code *code, const struct instruction *jump)
{
    uint64_t target = instruction_target(code, jump);
    return jump->is.meta.category == ZYDIS_CATEGORY_UNCOND_BR && target &&
           (jump->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY ||
            past_plt(code, target) != target);
}

/* In malloc and its like, so many paths leave the later registers alone that none ends in time. */
static unsigned worth_following_into(const struct code *code, uint64_t function)
{
    const GArray *areas = code->areas->all;
    for (unsigned i = 0; i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        if (span_contains(area->span, function) &&
            (strstr(area->name, "/libc.so") || strstr(area->name, "/libtrack-recorder.so")))
            return BIT_OF(RDI);
    }
    return FIRST_ARGUMENTS;
}

static void add_path(GArray *paths, uint64_t at, unsigned registers)
{
    if (registers)
        g_array_append_val(paths, ((struct path){at, registers}));
}

/* A branch to an unknown place adds a path at 0, which cannot be decoded. */
static void add_successors(struct code *code, const struct instruction *instruction,
                           unsigned registers, GArray *paths)
{
    ZydisInstructionCategory category = instruction->is.meta.category;
    if (category == ZYDIS_CATEGORY_CALL) {
        uint64_t callee = instruction_target(code, instruction);
        if (!was_never_called(code, callee))
            add_path(paths, callee, registers & worth_following_into(code, past_plt(code, callee)));
        /* The compiler may know that a function of the same file spares a register. */
        if (instruction->is.raw.imm[0].is_relative && past_plt(code, callee) == callee)
            add_path(paths, instruction->end, registers & ~(unsigned)RESULT);
        return;
    }
    if (category == ZYDIS_CATEGORY_UNCOND_BR || category == ZYDIS_CATEGORY_COND_BR) {
        uint64_t target = instruction_target(code, instruction);
        unsigned target_registers = registers;
        if (past_plt(code, target) != target && (registers & FIRST_ARGUMENTS))
            target_registers &= worth_following_into(code, past_plt(code, target));
        if (!was_never_called(code, target))
            add_path(paths, target, target_registers);
    }
    if (category != ZYDIS_CATEGORY_UNCOND_BR && category != ZYDIS_CATEGORY_RET)
        add_path(paths, instruction->end, registers);
}

static enum result_use follow(struct code *code, uint64_t start, unsigned registers)
{
    struct map seen = MAP_OF(struct path);
    g_autoptr(GArray) paths = g_array_new(FALSE, FALSE, sizeof(struct path));
    add_path(paths, start, registers);
    enum result_use use = RESULT_DROPPED;
    for (unsigned done = 0; done < paths->len; done++) {
        struct path path = g_array_index(paths, struct path, done);
        struct instruction instruction;
        if (done == MOST_INSTRUCTIONS || !instruction_decode(code, path.at, &instruction) ||
            (read_whole(&instruction) & path.registers)) {
            use = RESULT_KEPT;
            break;
        }
        struct path *earlier = map_insert(&seen, path.at);
        path.registers &= ~earlier->registers;
        earlier->registers |= path.registers;
        if (instruction.is.meta.category == ZYDIS_CATEGORY_RET && path.registers)
            use = RESULT_RETURNED;
        if (instruction.is.meta.category == ZYDIS_CATEGORY_CALL && registers != FIRST_ARGUMENTS)
            continue;
        add_successors(code, &instruction, path.registers & ~registers_written(&instruction),
                       paths);
    }
    map_clear(&seen);
    return use;
}

bool code_takes_pointer(struct code *code, uint64_t function)
{
    return follow(code, function, FIRST_ARGUMENTS) == RESULT_KEPT;
}

enum result_use code_result_use(struct code *code, uint64_t return_address, unsigned register_bit)
{
    return follow(code, return_address, register_bit);
}
