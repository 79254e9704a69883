/* Writes to symbol tables and global offset tables. No code is changed. */
#include "recorder/hooks/rebind.h"

#include "recorder/system.h"

#if defined __x86_64__
enum { JUMP_SLOT = R_X86_64_JUMP_SLOT, GLOBAL_DATA = R_X86_64_GLOB_DAT, POINTER = R_X86_64_64 };
#elif defined __aarch64__
enum {
    JUMP_SLOT = R_AARCH64_JUMP_SLOT,
    GLOBAL_DATA = R_AARCH64_GLOB_DAT,
    POINTER = R_AARCH64_ABS64
};
#else
#error "libtrack's recorder knows x86-64 and AArch64"
#endif

/* The protection that the loader gave the page, or -1. */
static int protection_at(const struct link_map *image, uintptr_t address, uintptr_t page_bytes)
{
    size_t count;
    const image_segment *segments = image_segments(image, &count);
    int protection = -1;
    for (const image_segment *segment = segments; count; segment++, count--) {
        uintptr_t start = image->l_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && address >= start / page_bytes * page_bytes &&
            address < end / page_bytes * page_bytes)
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static bool overwrite(const struct link_map *image, uintptr_t *word, uintptr_t value)
{
    uintptr_t page_bytes = (uintptr_t)getpagesize(),
              page = (uintptr_t)word / page_bytes * page_bytes;
    int protection = protection_at(image, (uintptr_t)word, page_bytes);
    bool is_protected = !(protection & PROT_WRITE);
    if (protection < 0 ||
        (is_protected && syscall(SYS_mprotect, page, page_bytes, protection | PROT_WRITE) != 0))
        return false;
    *word = value;
    if (is_protected)
        syscall(SYS_mprotect, page, page_bytes, protection);
    return true;
}

bool rebind_definition(const struct link_map *image, image_symbol *symbol, void *replacement)
{
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
           overwrite(image, &symbol->st_value, (uintptr_t)replacement - image->l_addr);
}

bool rebind_withdraw(const struct link_map *image, image_symbol *symbol)
{
    return overwrite(image, &symbol->st_value, 0);
}

static bool rebind_table(const struct link_map *image, long table_tag, long size_tag,
                         replacer *replace)
{
    const ElfW(Rela) *relocations = image_table(image, table_tag);
    const image_symbol *symbols = image_table(image, DT_SYMTAB);
    const char *names = image_table(image, DT_STRTAB);
    size_t count = relocations ? image_number(image, size_tag) / sizeof *relocations : 0;
    bool all_written = true;
    for (size_t i = 0; i < count; i++) {
        const ElfW(Rela) *relocation = &relocations[i];
        size_t type = ELF64_R_TYPE(relocation->r_info);
        if ((type != JUMP_SLOT && type != GLOBAL_DATA && type != POINTER) || relocation->r_addend)
            continue;
        uintptr_t *word = (uintptr_t *)(image->l_addr + relocation->r_offset);
        if ((uintptr_t)word % sizeof *word) /* a member of a packed structure */
            continue;
        void *replacement =
            replace(names + symbols[ELF64_R_SYM(relocation->r_info)].st_name, (void *)*word);
        if (replacement)
            all_written &= overwrite(image, word, (uintptr_t)replacement);
    }
    return all_written;
}

bool rebind_references(const struct link_map *image, replacer *replace)
{
    bool calls = rebind_table(image, DT_JMPREL, DT_PLTRELSZ, replace);
    return rebind_table(image, DT_RELA, DT_RELASZ, replace) && calls;
}
