/* Sorts an ELF symbol table once, and searches it. */
#include "symbols/symtab.h"

#include "symbols/ranges.h"

#include <string.h>

struct symtab {
    Elf *elf;
    Elf_Data *entries;
    size_t names;
    GArray *ranges;  /* to indexes of entries */
    GArray *by_name; /* struct named; made when first needed */
};

struct named {
    const char *name;
    uint64_t address;
};

static bool use_table(struct symtab *symtab, const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, name, &header);
    if (!section || header.sh_type == SHT_NOBITS)
        return false;
    symtab->elf = file->elf;
    symtab->entries = elf_getdata(section, NULL);
    symtab->names = header.sh_link;
    return symtab->entries;
}

struct symtab *symtab_new(const struct elf_file *module, const struct elf_file *debug,
                          bool variables)
{
    struct symtab *symtab = g_new0(struct symtab, 1);
    symtab->ranges = ranges_new();
    if (!use_table(symtab, debug, ".symtab") && !use_table(symtab, module, ".symtab") &&
        !use_table(symtab, module, ".dynsym"))
        return symtab;
    GElf_Sym entry;
    for (int index = 0; gelf_getsym(symtab->entries, index, &entry); index++) {
        int type = GELF_ST_TYPE(entry.st_info);
        bool wanted = variables ? type == STT_OBJECT
                                : type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_NOTYPE;
        if (wanted && entry.st_shndx != SHN_UNDEF && entry.st_shndx != SHN_ABS)
            ranges_add(symtab->ranges, entry.st_value, entry.st_value + entry.st_size, index);
    }
    ranges_sort(symtab->ranges);
    return symtab;
}

void symtab_free(struct symtab *symtab)
{
    g_array_unref(symtab->ranges);
    g_clear_pointer(&symtab->by_name, g_array_unref);
    g_free(symtab);
}

static const char *name_of(const struct symtab *symtab, const struct range *range)
{
    GElf_Sym entry;
    if (!gelf_getsym(symtab->entries, (int)range->value, &entry))
        return NULL;
    const char *name = elf_strptr(symtab->elf, symtab->names, entry.st_name);
    return name && *name ? name : NULL;
}

const char *symtab_find(const struct symtab *symtab, uint64_t address, uint64_t *inside)
{
    const struct range *found = ranges_find(symtab->ranges, address);
    if (!found)
        return NULL;
    if (inside)
        *inside = address - found->low;

    /* Of several aliases, the public one has the fewest underscores: strdup, not __strdup. */
    const char *best = name_of(symtab, found);
    const struct range *first = &g_array_index(symtab->ranges, struct range, 0);
    for (const struct range *alias = found; alias > first && (--alias)->low == found->low;) {
        const char *name = address < alias->high ? name_of(symtab, alias) : NULL;
        if (name && (!best || strspn(name, "_") < strspn(best, "_")))
            best = name;
    }
    return best;
}

char *symtab_aliases(const struct symtab *symtab, uint64_t address, const char *known)
{
    enum { MOST_ALIASES = 8 }; /* a linker may have folded thousands of equal functions into one */
    const struct range *found = ranges_find(symtab->ranges, address);
    const struct range *first = (const struct range *)(const void *)symtab->ranges->data;
    g_autoptr(GString) names = g_string_new(NULL);
    for (ptrdiff_t i = 0; found && i < MOST_ALIASES && i <= found - first; i++) {
        const struct range *alias = found - i;
        const char *name = alias->low == found->low ? name_of(symtab, alias) : NULL;
        if (name && address < alias->high && g_strcmp0(name, known) != 0)
            g_string_append_printf(names, "%s%.*s", names->len ? " " : "", (int)strcspn(name, "@"),
                                   name);
    }
    return names->len ? g_utf8_make_valid(names->str, -1) : NULL;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct named *)left)->name, ((const struct named *)right)->name);
}

static GArray *sort_by_name(const struct symtab *symtab)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(struct named));
    for (unsigned i = 0; i < symtab->ranges->len; i++) {
        const struct range *range = &g_array_index(symtab->ranges, struct range, i);
        struct named named = {name_of(symtab, range), range->low};
        g_array_append_vals(all, &named, named.name != NULL);
    }
    g_array_sort(all, compare_names);
    return all;
}

void symtab_each_with_prefix(struct symtab *symtab, const char *prefix, symbol_visitor *visit,
                             void *context)
{
    symtab->by_name = symtab->by_name ?: sort_by_name(symtab);
    const struct named *all = (const struct named *)(const void *)symtab->by_name->data;
    unsigned low = 0;
    for (unsigned high = symtab->by_name->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (strcmp(all[middle].name, prefix) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < symtab->by_name->len && g_str_has_prefix(all[low].name, prefix) &&
           !visit(all[low].address, context))
        low++;
}
