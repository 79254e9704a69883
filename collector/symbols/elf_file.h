/* An ELF file in memory, and the search for the debug files that belong to it. */
#ifndef COLLECTOR_ELF_FILE_H
#define COLLECTOR_ELF_FILE_H

#include "symbols/mapping.h"

#include <elfutils/libdw.h>
#include <gelf.h>

struct elf_file {
    struct mapping *mapping;
    Elf *elf;
};

/* Takes over `mapping`, which may be NULL. NULL unless it is ELF with `build_id`, if one is given.
 */
struct elf_file *elf_file_new(struct mapping *mapping, const char *build_id);
void elf_file_free(struct elf_file *file);

/* The first section with this name, or NULL. `file` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);
const char *elf_file_section_name(const struct elf_file *file, const GElf_Shdr *header);
bool elf_file_has_dwarf(const struct elf_file *file);

/* The separate debug file of a module, of which only the build id may be left. */
struct elf_file *elf_file_find_debug(const struct elf_file *module, const char *build_id);

/* The file into which dwz moved what `file` shares with others. */
struct elf_file *elf_file_find_shared(const struct elf_file *file, const char *name,
                                      const void *build_id, size_t build_id_size);

#endif
