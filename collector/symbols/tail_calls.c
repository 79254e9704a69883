/* DWARF says where the tail calls are, and the x86-64 instruction where each goes. */
#include "symbols/tail_calls.h"

#include <dwarf.h>
#include <string.h>

enum { CALL = 0xe8, JUMP = 0xe9, SHORT_JUMP = 0xeb, BRANCH_BYTES = 5, SHORT_JUMP_BYTES = 2 };
enum { DEEPEST_NESTING = 64 };

const uint8_t *code_at(const struct elf_file *module, uint64_t address, size_t bytes)
{
    GElf_Ehdr file;
    GElf_Phdr segment;
    if (!module || !gelf_getehdr(module->elf, &file) || file.e_machine != EM_X86_64)
        return NULL;
    for (int i = 0; gelf_getphdr(module->elf, i, &segment); i++) {
        uint64_t inside = address - segment.p_vaddr, offset = segment.p_offset + inside;
        if (segment.p_type == PT_LOAD && inside < segment.p_filesz &&
            offset < module->mapping->size && bytes <= module->mapping->size - offset)
            return (const uint8_t *)module->mapping->bytes + offset;
    }
    return NULL;
}

uint64_t branch_target(const struct elf_file *module, uint64_t last_byte, bool is_jump)
{
    uint64_t next = last_byte + 1;
    const uint8_t *code = code_at(module, next - BRANCH_BYTES, BRANCH_BYTES);
    if (code && code[0] == (is_jump ? JUMP : CALL)) {
        int32_t distance;
        memcpy(&distance, code + 1, sizeof distance);
        return next + (uint64_t)(int64_t)distance;
    }
    if (code && is_jump && code[BRANCH_BYTES - SHORT_JUMP_BYTES] == SHORT_JUMP)
        return next + (uint64_t)(int64_t)(int8_t)code[BRANCH_BYTES - 1];
    return 0;
}

static bool address_of(Dwarf_Die *die, unsigned name, Dwarf_Addr *address)
{
    Dwarf_Attribute attribute;
    return dwarf_formaddr(dwarf_attr(die, name, &attribute), address) == 0;
}

static bool goes_to_allocator(Dwarf_Die *call)
{
    static const char *const allocators[] = {
        "malloc",   "calloc",       "realloc",         "reallocarray",   "aligned_alloc",
        "memalign", "operator new", "operator new []", "operator new[]", NULL};
    Dwarf_Attribute attribute;
    Dwarf_Die callee;
    if (!dwarf_formref_die(dwarf_attr(call, DW_AT_call_origin, &attribute), &callee) &&
        !dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &callee))
        return false;
    const char *name = dwarf_diename(&callee) ?: "";
    return g_strv_contains(
        allocators, name + (g_str_has_prefix(name, "__builtin_") ? strlen("__builtin_") : 0));
}

/* GCC gives the address after the jump, and Clang that of its start. */
static void add_call(const struct elf_file *module, Dwarf_Die *call, GArray *calls)
{
    Dwarf_Addr next;
    if (address_of(call, DW_AT_call_pc, &next)) {
        const uint8_t *code = code_at(module, next, 1);
        next += code && *code == JUMP ? BRANCH_BYTES : SHORT_JUMP_BYTES;
    } else if (!address_of(call, DW_AT_call_return_pc, &next) &&
               !address_of(call, DW_AT_low_pc, &next)) {
        return;
    }
    g_array_append_val(calls, ((struct tail_call){next - 1, goes_to_allocator(call)}));
}

static void list_within(const struct elf_file *module, Dwarf_Die *parent, GArray *calls, int depth)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if ((tag == DW_TAG_call_site && dwarf_hasattr(&die, DW_AT_call_tail_call)) ||
            (tag == DW_TAG_GNU_call_site && dwarf_hasattr(&die, DW_AT_GNU_tail_call)))
            add_call(module, &die, calls);
        else if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
                 depth < DEEPEST_NESTING)
            list_within(module, &die, calls, depth + 1);
    }
}

void tail_calls_list(const struct elf_file *module, Dwarf_Die *function, GArray *calls)
{
    list_within(module, function, calls, 0);
}
