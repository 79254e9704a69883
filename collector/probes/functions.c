/* Reads a symbol table once, and searches it by name. */
#include "probes/functions.h"

#include "symbols/text.h"

#include <dwarf.h>
#include <fnmatch.h>
#include <string.h>

struct functions {
    const struct elf_file *file, *debug;
    GArray *all;         /* struct function */
    GHashTable *by_stem; /* a symbol without its suffixes, to 1 + the index of its last function */
    GArray *previous;    /* likewise, for each function, the one before it of the same stem */
    Dwarf *dwarf;
    bool are_only_exported;
};

static const char mangled_prefix[] = "_Z";

static unsigned stem_hash(const void *symbol)
{
    unsigned hash = 0;
    for (const char *at = symbol; *at && *at != '.' && *at != '@'; at++)
        hash = hash * 31 + (unsigned char)*at;
    return hash;
}

static gboolean stem_equal(const void *a, const void *b)
{
    size_t length = strcspn(a, ".@");
    return length == strcspn(b, ".@") && memcmp(a, b, length) == 0;
}

static void add(struct functions *functions, struct function function)
{
    g_array_append_val(functions->all, function);
    bool is_plain = !g_str_has_prefix(function.symbol, mangled_prefix);
    unsigned previous =
        is_plain ? GPOINTER_TO_UINT(g_hash_table_lookup(functions->by_stem, function.symbol)) : 0;
    g_array_append_val(functions->previous, previous);
    if (is_plain)
        g_hash_table_insert(functions->by_stem, (char *)function.symbol,
                            GUINT_TO_POINTER(functions->all->len));
}

static bool read_table(struct functions *functions, const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, name, &header);
    Elf_Data *entries = section && header.sh_type != SHT_NOBITS ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;
    for (int index = 0; entries && gelf_getsym(entries, index, &entry); index++) {
        int type = GELF_ST_TYPE(entry.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || entry.st_shndx == SHN_UNDEF)
            continue;
        const char *symbol = elf_strptr(file->elf, header.sh_link, entry.st_name);
        if (symbol)
            add(functions,
                (struct function){symbol, entry.st_value, entry.st_size, type == STT_GNU_IFUNC,
                                  GELF_ST_BIND(entry.st_info) != STB_LOCAL});
    }
    return entries;
}

struct functions *functions_new(const struct elf_file *file, const struct elf_file *debug)
{
    struct functions *functions = g_new(struct functions, 1);
    *functions = (struct functions){file,
                                    debug,
                                    g_array_new(false, false, sizeof(struct function)),
                                    g_hash_table_new(stem_hash, stem_equal),
                                    g_array_new(false, false, sizeof(unsigned)),
                                    NULL,
                                    false};
    functions->are_only_exported =
        !read_table(functions, debug, ".symtab") && !read_table(functions, file, ".symtab");
    if (functions->are_only_exported)
        read_table(functions, file, ".dynsym");
    return functions;
}

void functions_free(struct functions *functions)
{
    g_array_unref(functions->all);
    g_hash_table_unref(functions->by_stem);
    g_array_unref(functions->previous);
    dwarf_end(functions->dwarf);
    g_free(functions);
}

/* The longest run of letters that any match must contain, mangled or not. */
static char *longest_word(const char *pattern)
{
    const char *best = pattern;
    size_t best_length = 0;
    for (const char *at = pattern; *at && *at != '[' && !g_str_has_prefix(at, "operator");) {
        size_t length = 0;
        while (g_ascii_isalnum(at[length]) || at[length] == '_')
            length++;
        if (length > best_length) {
            best = at;
            best_length = length;
        }
        at += MAX(length, 1);
    }
    return g_strndup(best, best_length);
}

void drop_template_arguments(char *name)
{
    char *to = name;
    int depth = 0;
    for (const char *from = name; *from; from++) {
        depth += *from == '<';
        if (!depth)
            *to++ = *from;
        depth -= depth && *from == '>';
    }
    *to = '\0';
}

static bool matches_some_scope(const char *pattern, const char *name)
{
    for (; name; name = strstr(name, "::"), name = name ? name + 2 : NULL)
        if (g_str_equal(pattern, name) || fnmatch(pattern, name, 0) == 0)
            return true;
    return false;
}

bool function_name_matches(const char *pattern, const char *name)
{
    if (matches_some_scope(pattern, name))
        return true;
    g_autofree char *plain = strchr(name, '<') ? g_strdup(name) : NULL;
    if (plain)
        drop_template_arguments(plain);
    return plain && matches_some_scope(pattern, plain);
}

static bool matches(const char *pattern, const char *symbol)
{
    g_autofree char *stem = g_strndup(symbol, strcspn(symbol, ".@"));
    if (fnmatch(pattern, stem, 0) == 0)
        return true;
    /* Thunks and wrappers, "_ZT..." and "_ZG...", lead to the function that they are named for. */
    bool is_special = g_str_has_prefix(stem, "_ZT") || g_str_has_prefix(stem, "_ZG");
    g_autofree char *name = is_special ? NULL : demangled_name(stem);
    return name && function_name_matches(pattern, name);
}

static void add_match(GArray *found, const struct function *function)
{
    if (!strstr(function->symbol, ".cold"))
        g_array_append_val(found, *function);
}

void functions_find(struct functions *functions, const char *pattern, bool may_be_cxx,
                    GArray *found)
{
    const struct function *all = (const void *)functions->all->data;
    bool is_literal = !strpbrk(pattern, "*?[.@");
    unsigned next =
        is_literal ? GPOINTER_TO_UINT(g_hash_table_lookup(functions->by_stem, pattern)) : 0;
    for (; next; next = g_array_index(functions->previous, unsigned, next - 1))
        add_match(found, &all[next - 1]);
    if (is_literal && !may_be_cxx)
        return;
    g_autofree char *word = longest_word(pattern);
    for (unsigned i = 0; i < functions->all->len; i++) {
        const char *symbol = all[i].symbol;
        if ((!is_literal || g_str_has_prefix(symbol, mangled_prefix)) && strstr(symbol, word) &&
            matches(pattern, symbol))
            add_match(found, &all[i]);
    }
}

void functions_find_symbol(struct functions *functions, const char *pattern, GArray *found)
{
    if (!strpbrk(pattern, "*?[") && !g_str_has_prefix(pattern, mangled_prefix)) {
        functions_find(functions, pattern, false, found);
        return;
    }
    size_t start_bytes = strcspn(pattern, "*?[");
    g_autofree char *word = longest_word(pattern);
    for (unsigned i = 0; i < functions->all->len; i++) {
        const struct function *function = &g_array_index(functions->all, struct function, i);
        if (strncmp(function->symbol, pattern, start_bytes) != 0 || !strstr(function->symbol, word))
            continue;
        g_autofree char *stem = g_strndup(function->symbol, strcspn(function->symbol, ".@"));
        if (fnmatch(pattern, stem, 0) == 0)
            add_match(found, function);
    }
}

bool functions_are_only_exported(const struct functions *functions)
{
    return functions->are_only_exported;
}

Dwarf *functions_dwarf(struct functions *functions)
{
    const struct elf_file *file = functions->debug ?: functions->file;
    if (!functions->dwarf && elf_file_has_dwarf(file))
        functions->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    return functions->dwarf;
}

enum function_form function_form(const struct function *function)
{
    const char *symbol = function->symbol;
    if (strstr(symbol, ".part."))
        return FORM_PART;
    return strstr(symbol, ".isra.") || strstr(symbol, ".constprop.") ||
                   strstr(symbol, ".specialized.")
               ? FORM_CHANGED
               : FORM_WHOLE;
}

struct function_code functions_code(const struct functions *functions,
                                    const struct function *function)
{
    const struct mapping *mapping = functions->file->mapping;
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(functions->file->elf, i, &segment); i++) {
        uint64_t inside = function->address - segment.p_vaddr;
        if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) || inside >= segment.p_filesz ||
            segment.p_offset > mapping->size || segment.p_filesz > mapping->size - segment.p_offset)
            continue;
        uint64_t room = segment.p_filesz - inside;
        if (function->size > room)
            break;
        for (unsigned k = 0; k < functions->all->len; k++) {
            uint64_t distance =
                g_array_index(functions->all, struct function, k).address - function->address;
            if (distance && distance < WIRE_JUMP_BYTES)
                room = MIN(room, distance);
        }
        return (struct function_code){(const uint8_t *)mapping->bytes + segment.p_offset + inside,
                                      MIN(function->size, room), room};
    }
    return (struct function_code){NULL, 0, 0};
}

bool functions_may_describe(const struct functions *functions, const char *pattern)
{
    const struct elf_file *file = functions->debug ?: functions->file;
    GElf_Shdr header;
    const Elf_Data *names = elf_rawdata(elf_file_section(file, ".debug_str", &header), NULL);
    g_autofree char *word = longest_word(pattern);
    return names && names->d_buf &&
           (header.sh_flags & SHF_COMPRESSED || strlen(word) < sizeof(uint32_t) ||
            memmem(names->d_buf, names->d_size, word, strlen(word)));
}

struct inlining {
    uint64_t address;
    bool was_inlined;
};

static int check_inlining(Dwarf_Die *die, void *data)
{
    struct inlining *inlining = data;
    if (dwarf_haspc(die, inlining->address) != 1)
        return DWARF_CB_OK;
    Dwarf_Attribute attribute;
    Dwarf_Word how = DW_INL_not_inlined;
    dwarf_formudata(dwarf_attr_integrate(die, DW_AT_inline, &attribute), &how);
    inlining->was_inlined = how == DW_INL_inlined || how == DW_INL_declared_inlined;
    return DWARF_CB_ABORT;
}

bool functions_was_inlined(struct functions *functions, const struct function *function)
{
    functions_dwarf(functions);
    struct inlining inlining = {function->address, false};
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; functions->dwarf && dwarf_get_units(functions->dwarf, unit, &unit,
                                                                    NULL, NULL, &die, NULL) == 0;)
        if (dwarf_haspc(&die, function->address) == 1)
            dwarf_getfuncs(&die, check_inlining, &inlining, 0);
    return inlining.was_inlined;
}
