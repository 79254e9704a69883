/*
 * A forward data-flow analysis of x86-64 code. It follows every path that has not yet called an
 * allocator, into helpers too, and labels each register and variable with its block_source: a
 * constant such as NULL is harmless, the result of an unknown call is unknown, and anything else
 * that is read from memory is an arena's. In `p = next; next += size; return p`, p is the last.
 */
#include "symbols/block_source.h"

#include "symbols/tail_calls.h"

#include <Zydis/Decoder.h>
#include <Zydis/Utils.h>
#include <fnmatch.h>
#include <string.h>

/* Variables share cells by their address modulo the number of cells. */
enum { REGISTERS = 16, LOCALS = 64, GLOBALS = 61, CELLS = REGISTERS + LOCALS + GLOBALS };
enum { RESULT = 0, NO_CELL = -1, NEVER_RETURNS = -1 };

/* Beyond these the answer is unknown. The runtime's own operators take under 100 steps. */
enum { DEEPEST_CALL = 8, MOST_STEPS = 100000 };

struct labels {
    uint8_t cell[CELLS];
    bool has_frame_pointer;
    uint64_t pointer; /* the function behind the pointer that was loaded last, or 0 */
};

struct analysis {
    const struct code_file *file;
    GHashTable *hooked;
    ZydisDecoder decoder;
    int steps_left;
    bool is_annotated;
};

struct instruction {
    uint64_t address, next;
    ZydisDecodedInstruction is;
    ZydisDecodedOperand operand[ZYDIS_MAX_OPERAND_COUNT];
};

/* The walk through one function and what it jumps to. */
struct walk {
    struct analysis *analysis;
    int depth, result;
    GHashTable *labels; /* by address */
    GQueue pending;
};

static bool matches_any(const char *const *patterns, const char *symbol)
{
    for (; symbol && *patterns; patterns++)
        if (fnmatch(*patterns, symbol, 0) == 0)
            return true;
    return false;
}

bool is_operator_new(const char *symbol)
{
    static const char *const forms[] = {"", "RKSt9nothrow_t", "St11align_val_t",
                                        "St11align_val_tRKSt9nothrow_t", NULL};
    return symbol && (g_str_has_prefix(symbol, "_Znwm") || g_str_has_prefix(symbol, "_Znam")) &&
           g_strv_contains(forms, symbol + strlen("_Znwm"));
}

/* An allocator, or a function that never returns. Other forms of new are judged by themselves. */
static bool ends_path(struct analysis *analysis, const char *symbol)
{
    // clang-format off
    static const char *const patterns[] = {
        "malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "memalign",
        "posix_memalign", "valloc", "pvalloc", "mmap", "mmap64", "__libc_*alloc", "__libc_memalign",
        "abort", "exit", "_exit", "_Exit", "__assert_fail", "__stack_chk_fail", "__cxa_*throw*",
        "_Unwind_Resume", "_ZSt*__throw_*", "_ZSt9terminatev", NULL};
    // clang-format on
    analysis->is_annotated |= g_strcmp0(symbol, "track_pool_alloc") == 0;
    return matches_any(patterns, symbol) || is_operator_new(symbol);
}

static bool decode(struct analysis *analysis, uint64_t address, struct instruction *instruction)
{
    const uint8_t *code = code_at(analysis->file->elf, address, ZYDIS_MAX_INSTRUCTION_LENGTH);
    if (!code ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeFull(&analysis->decoder, code, ZYDIS_MAX_INSTRUCTION_LENGTH,
                                             &instruction->is, instruction->operand)))
        return false;
    instruction->address = address;
    instruction->next = address + instruction->is.length;
    return true;
}

/* Of a branch's target or of a global variable; otherwise 0. */
static uint64_t address_of(const struct instruction *instruction,
                           const ZydisDecodedOperand *operand)
{
    ZyanU64 address;
    return ZYAN_SUCCESS(
               ZydisCalcAbsoluteAddress(&instruction->is, operand, instruction->address, &address))
               ? address
               : 0;
}

static uint64_t pointer_in(const struct code_file *file, const struct instruction *instruction,
                           const ZydisDecodedOperand *operand)
{
    void *variable = GSIZE_TO_POINTER(address_of(instruction, operand));
    return GPOINTER_TO_SIZE(g_hash_table_lookup(file->pointers, variable));
}

static int register_cell(ZydisRegister name)
{
    name = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15 ? (int)name - ZYDIS_REGISTER_RAX
                                                                    : NO_CELL;
}

static int cell_of(const struct labels *labels, const struct instruction *instruction,
                   const ZydisDecodedOperand *operand)
{
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_cell(operand->reg.value)
                                                            : NO_CELL;
    ZydisRegister base = operand->mem.base;
    if (base == ZYDIS_REGISTER_RSP || (base == ZYDIS_REGISTER_RBP && labels->has_frame_pointer))
        return REGISTERS + (int)((uint64_t)operand->mem.disp.value / sizeof(uint64_t) % LOCALS);
    uint64_t global = address_of(instruction, operand);
    return global ? REGISTERS + LOCALS + (int)(global % GLOBALS) : NO_CELL;
}

/* An unknown block with a header's size added is still unknown. */
static uint8_t combine(uint8_t a, uint8_t b)
{
    return a == SOURCE_UNKNOWN || b == SOURCE_UNKNOWN ? SOURCE_UNKNOWN : MAX(a, b);
}

static uint8_t label_of_register(const struct labels *labels, ZydisRegister name)
{
    int cell = register_cell(name);
    return cell != NO_CELL              ? labels->cell[cell]
           : name == ZYDIS_REGISTER_RIP ? SOURCE_ARENA
                                        : SOURCE_RECORDED;
}

static uint8_t read_operand(struct labels *labels, const struct instruction *instruction,
                            const ZydisDecodedOperand *operand)
{
    int cell = cell_of(labels, instruction, operand);
    bool is_memory = operand->type == ZYDIS_OPERAND_TYPE_MEMORY;
    if (is_memory && operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        /* Whoever is given a local's address may put a block there. */
        if (cell >= REGISTERS && cell < REGISTERS + LOCALS)
            labels->cell[cell] = MAX(labels->cell[cell], SOURCE_UNKNOWN);
        return combine(label_of_register(labels, operand->mem.base),
                       label_of_register(labels, operand->mem.index));
    }
    if (!(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
        return SOURCE_RECORDED;
    return cell != NO_CELL ? labels->cell[cell] : is_memory ? SOURCE_ARENA : SOURCE_RECORDED;
}

static bool has_same_registers(const struct instruction *instruction)
{
    const ZydisDecodedOperand *operand = instruction->operand;
    return operand[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operand[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           operand[0].reg.value == operand[1].reg.value;
}

static void compute(struct labels *labels, const struct instruction *instruction)
{
    const ZydisDecodedOperand *operand = instruction->operand;
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    uint8_t label = SOURCE_RECORDED;
    if (mnemonic != ZYDIS_MNEMONIC_XOR || !has_same_registers(instruction))
        for (int i = 0; i < instruction->is.operand_count; i++)
            label = combine(label, read_operand(labels, instruction, &operand[i]));
    for (int i = 0; i < instruction->is.operand_count; i++) {
        int cell = cell_of(labels, instruction, &operand[i]);
        if (cell == NO_CELL || (cell >= REGISTERS + LOCALS && label == SOURCE_RECORDED))
            continue;
        if (operand[i].actions & ZYDIS_OPERAND_ACTION_WRITE)
            labels->cell[cell] = label;
        else if (operand[i].actions & ZYDIS_OPERAND_ACTION_CONDWRITE)
            labels->cell[cell] = MAX(labels->cell[cell], label);
    }
    labels->has_frame_pointer |=
        mnemonic == ZYDIS_MNEMONIC_MOV && operand[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operand[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operand[0].reg.value == ZYDIS_REGISTER_RBP && operand[1].reg.value == ZYDIS_REGISTER_RSP;
}

static void reach(struct walk *walk, uint64_t address, const struct labels *labels)
{
    struct labels *known = g_hash_table_lookup(walk->labels, GSIZE_TO_POINTER(address));
    bool has_changed = !known;
    if (!known)
        g_hash_table_insert(walk->labels, GSIZE_TO_POINTER(address),
                            g_memdup2(labels, sizeof *labels));
    for (int i = 0; known && i < CELLS; i++) {
        has_changed |= labels->cell[i] > known->cell[i];
        known->cell[i] = MAX(known->cell[i], labels->cell[i]);
    }
    if (has_changed)
        g_queue_push_head(&walk->pending, GSIZE_TO_POINTER(address));
}

static int walk_function(struct analysis *analysis, uint64_t start, struct labels labels,
                         int depth);

/* Gives the label of the callee's result. A jump within the module is followed instead. */
static int branch(struct walk *walk, const struct instruction *instruction,
                  const struct labels *labels)
{
    const struct code_file *file = walk->analysis->file;
    const ZydisDecodedOperand *operand = &instruction->operand[0];
    uint64_t target = address_of(instruction, operand);
    const struct import *import = NULL;
    if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        import = g_hash_table_lookup(file->imports, GSIZE_TO_POINTER(target));
        target = import ? import->address : 0;
    }
    GHashTable *hooked = walk->analysis->hooked;
    if (ends_path(walk->analysis, import ? import->name : code_file_function(file, target)) ||
        (hooked && g_hash_table_contains(hooked, GSIZE_TO_POINTER(target))))
        return NEVER_RETURNS;
    if (walk->depth == DEEPEST_CALL)
        return SOURCE_UNKNOWN;
    if (!target) {
        /* The pointer may have been changed since, so its first value proves only an arena. */
        uint64_t first = import ? 0 : pointer_in(file, instruction, operand) ?: labels->pointer;
        int result = first ? walk_function(walk->analysis, first, *labels, walk->depth + 1) : 0;
        return MAX(result, SOURCE_UNKNOWN);
    }
    if (instruction->is.meta.category == ZYDIS_CATEGORY_CALL)
        return walk_function(walk->analysis, target, *labels, walk->depth + 1);
    reach(walk, target, labels);
    return NEVER_RETURNS;
}

/* After `test %rax, %rax; je`, a compiler may return %rax for NULL. `tested` may be NO_CELL. */
static void branch_on(struct walk *walk, const struct instruction *instruction,
                      const struct labels *labels, int tested)
{
    struct labels if_zero = *labels;
    if (tested != NO_CELL)
        if_zero.cell[tested] = SOURCE_RECORDED;
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    int result = branch(walk, instruction, mnemonic == ZYDIS_MNEMONIC_JZ ? &if_zero : labels);
    walk->result = MAX(walk->result, result);
    if (instruction->is.meta.category == ZYDIS_CATEGORY_COND_BR)
        reach(walk, instruction->next, mnemonic == ZYDIS_MNEMONIC_JNZ ? &if_zero : labels);
}

static void step(struct walk *walk, const struct instruction *instruction, struct labels labels)
{
    ZydisInstructionCategory category = instruction->is.meta.category;
    ZydisMnemonic mnemonic = instruction->is.mnemonic;
    struct instruction second;
    if (category == ZYDIS_CATEGORY_RET) {
        walk->result = MAX(walk->result, labels.cell[RESULT]);
    } else if (category == ZYDIS_CATEGORY_CALL) {
        int result = branch(walk, instruction, &labels);
        labels.cell[RESULT] = (uint8_t)result;
        labels.pointer = 0;
        if (result != NEVER_RETURNS)
            reach(walk, instruction->next, &labels);
    } else if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) {
        branch_on(walk, instruction, &labels, NO_CELL);
    } else if (mnemonic == ZYDIS_MNEMONIC_TEST && has_same_registers(instruction) &&
               decode(walk->analysis, instruction->next, &second) &&
               second.is.meta.category == ZYDIS_CATEGORY_COND_BR) {
        branch_on(walk, &second, &labels, register_cell(instruction->operand[0].reg.value));
    } else if (mnemonic != ZYDIS_MNEMONIC_UD2 && mnemonic != ZYDIS_MNEMONIC_INT3) {
        if (mnemonic == ZYDIS_MNEMONIC_MOV)
            labels.pointer = pointer_in(walk->analysis->file, instruction, &instruction->operand[1])
                                 ?: labels.pointer;
        if (category != ZYDIS_CATEGORY_PUSH && category != ZYDIS_CATEGORY_POP)
            compute(&labels, instruction);
        reach(walk, instruction->next, &labels);
    }
}

static int walk_function(struct analysis *analysis, uint64_t start, struct labels labels, int depth)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct walk walk = {analysis, depth, NEVER_RETURNS, known, G_QUEUE_INIT};
    memset(labels.cell + REGISTERS, SOURCE_RECORDED, LOCALS);
    labels.has_frame_pointer = false;
    labels.pointer = 0;
    reach(&walk, start, &labels);
    while (walk.pending.length) {
        void *address = g_queue_pop_head(&walk.pending);
        struct instruction instruction;
        if (analysis->steps_left-- > 0 && decode(analysis, GPOINTER_TO_SIZE(address), &instruction))
            step(&walk, &instruction, *(struct labels *)g_hash_table_lookup(known, address));
        else
            walk.result = MAX(walk.result, SOURCE_UNKNOWN);
    }
    return walk.result;
}

enum block_source block_source_of(const struct code_file *file, uint64_t function,
                                  GHashTable *hooked)
{
    struct analysis analysis = {file, hooked, .steps_left = MOST_STEPS};
    ZydisDecoderInit(&analysis.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct labels labels = {0};
    memset(labels.cell + REGISTERS + LOCALS, SOURCE_ARENA, GLOBALS);
    int result = walk_function(&analysis, function, labels, 0);
    return analysis.is_annotated || result == NEVER_RETURNS ? SOURCE_RECORDED
                                                            : (enum block_source)result;
}
