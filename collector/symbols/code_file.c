/* Names the targets of x86-64 calls, from the symbol table and the relocations. */
#include "symbols/code_file.h"

#include "symbols/tail_calls.h"

#include <string.h>

static void read_relocations(struct code_file *file, Elf_Scn *section, const GElf_Shdr *header)
{
    Elf *elf = file->elf->elf;
    Elf_Scn *table = elf_getscn(elf, header->sh_link);
    Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    GElf_Shdr table_header;
    GElf_Rela relocation;
    GElf_Sym symbol;
    if (!gelf_getshdr(table, &table_header))
        return;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        if (type == R_X86_64_RELATIVE && code_file_function(file, (uint64_t)relocation.r_addend))
            g_hash_table_insert(file->pointers, GSIZE_TO_POINTER(relocation.r_offset),
                                GSIZE_TO_POINTER(relocation.r_addend));
        if ((type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT) ||
            !gelf_getsym(symbols, (int)GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        struct import import = {elf_strptr(elf, table_header.sh_link, symbol.st_name) ?: "",
                                symbol.st_shndx == SHN_UNDEF ? 0 : symbol.st_value};
        g_hash_table_insert(file->imports, GSIZE_TO_POINTER(relocation.r_offset),
                            g_memdup2(&import, sizeof import));
    }
}

struct code_file *code_file_new(struct elf_file *elf)
{
    struct code_file *file = g_new(struct code_file, 1);
    *file = (struct code_file){elf, symtab_new(elf, NULL, false),
                               g_hash_table_new_full(NULL, NULL, NULL, g_free),
                               g_hash_table_new(NULL, NULL)};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA)
            read_relocations(file, section, &header);
    return file;
}

void code_file_free(struct code_file *file)
{
    if (!file)
        return;
    g_hash_table_unref(file->imports);
    g_hash_table_unref(file->pointers);
    symtab_free(file->functions);
    elf_file_free(file->elf);
    g_free(file);
}

const char *code_file_function(const struct code_file *file, uint64_t address)
{
    uint64_t inside;
    const char *name = symtab_find(file->functions, address, &inside);
    return name && inside == 0 ? name : NULL;
}

/* For `call *slot(%rip)` or `jmp *slot(%rip)` at `address`. */
static const char *imported_by(const struct code_file *file, uint64_t address, const char *opcode)
{
    enum { OPCODE_BYTES = 2, BYTES = 6 };
    const uint8_t *code = code_at(file->elf, address, BYTES);
    if (!code || memcmp(code, opcode, OPCODE_BYTES) != 0)
        return NULL;
    int32_t distance;
    memcpy(&distance, code + OPCODE_BYTES, sizeof distance);
    const struct import *import = g_hash_table_lookup(
        file->imports, GSIZE_TO_POINTER(address + BYTES + (uint64_t)(int64_t)distance));
    return import ? import->name : NULL;
}

const char *code_file_callee(const struct code_file *file, uint64_t last_byte)
{
    /* A stub of the PLT may begin with endbr64, and its jump with the prefix bnd. */
    enum { INDIRECT_CALL_BYTES = 6, LONGEST_STUB_PREFIX = 5 };
    uint64_t target = branch_target(file->elf, last_byte, false);
    if (!target)
        return imported_by(file, last_byte + 1 - INDIRECT_CALL_BYTES, "\xff\x15");
    const char *name = code_file_function(file, target);
    for (unsigned skipped = 0; !name && skipped <= LONGEST_STUB_PREFIX; skipped++)
        name = imported_by(file, target + skipped, "\xff\x25");
    return name;
}
