/* Turns an address into source frames, with a file's DWARF. */
#include "symbols/debug_info.h"

#include "symbols/text.h"
#include "symbols/units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>

struct debug_info {
    struct sections *sections;
    Dwarf *dwarf;
    struct elf_file *shared_file;
    struct sections *shared_sections;
    Dwarf *shared_dwarf;
    struct units *units;
    struct die_names *names;
    GStringChunk *strings;
    GHashTable *paths; /* the address of libdw's string to the stored form */
};

/* False if a dwz file is needed and missing: libdw would go on with one of another build. */
static bool attach_shared(struct debug_info *info, const struct elf_file *file)
{
    const char *name;
    const void *build_id;
    ssize_t size = dwelf_dwarf_gnu_debugaltlink(info->dwarf, &name, &build_id);
    if (size <= 0)
        return true;
    info->shared_file = elf_file_find_shared(file, name, build_id, size);
    if (!info->shared_file)
        return false;
    info->shared_sections = sections_new(info->shared_file, false);
    sections_reach_end(info->shared_sections, SECTION_INFO);
    info->shared_dwarf = dwarf_begin_elf(info->shared_file->elf, DWARF_C_READ, NULL);
    if (info->shared_dwarf)
        dwarf_setalt(info->dwarf, info->shared_dwarf);
    return true;
}

struct debug_info *debug_info_new(struct elf_file *file, GStringChunk *strings, bool is_whole,
                                  const char **problem)
{
    struct debug_info *info = g_new0(struct debug_info, 1);
    info->sections = sections_new(file, is_whole);
    info->dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    if (!info->dwarf || !attach_shared(info, file)) {
        if (problem)
            *problem = info->dwarf ? "the debug file that dwz made for it was not found"
                                   : sections_problem(info->sections) ?: DEBUG_INFO_IS_DAMAGED;
        debug_info_free(info);
        return NULL;
    }
    info->units = units_new(file, info->dwarf, info->sections);
    info->names = die_names_new(info->sections, strings);
    info->strings = strings;
    info->paths = g_hash_table_new(NULL, NULL);
    return info;
}

void debug_info_free(struct debug_info *info)
{
    g_clear_pointer(&info->paths, g_hash_table_unref);
    g_clear_pointer(&info->names, die_names_free);
    g_clear_pointer(&info->units, units_free);
    dwarf_end(info->dwarf);
    dwarf_end(info->shared_dwarf);
    g_clear_pointer(&info->shared_sections, sections_free);
    elf_file_free(info->shared_file);
    sections_free(info->sections);
    g_free(info);
}

static const char *stored_path(struct debug_info *info, const struct unit *unit, const char *file)
{
    if (!file || g_str_equal(file, "???"))
        return NULL;
    char *kept = g_hash_table_lookup(info->paths, file);
    if (!kept) {
        g_autofree char *path = source_path(unit->folder, file);
        kept = g_string_chunk_insert_const(info->strings, path);
        g_hash_table_insert(info->paths, (char *)file, kept);
    }
    return kept;
}

static struct source_frame line_at(struct debug_info *info, struct unit *unit, uint64_t address)
{
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line;
    if (!row || dwarf_lineno(row, &line) != 0)
        return (struct source_frame){0};
    return (struct source_frame){
        .file = stored_path(info, unit, dwarf_linesrc(row, NULL, NULL)),
        .line = line,
    };
}

static struct source_frame call_site(struct debug_info *info, struct unit *unit, Dwarf_Die *call)
{
    struct source_frame frame = {.line = die_names_number(info->names, call, DW_AT_call_line)};
    Dwarf_Files *files;
    if (dwarf_hasattr(call, DW_AT_call_file) && dwarf_getsrcfiles(&unit->die, &files, NULL) == 0) {
        uint64_t index = die_names_number(info->names, call, DW_AT_call_file);
        frame.file = stored_path(info, unit, dwarf_filesrc(files, index, NULL, NULL));
    }
    return frame;
}

/* GCC splits a function, inlines the part back, and shows it as a call from its own heading. */
static bool is_rejoined_part(struct die_names *names, struct code_scope *scope)
{
    Dwarf_Die *call = &scope->die;
    return die_names_function(names, call) == die_names_function(names, &scope->caller->die) &&
           die_names_number(names, call, DW_AT_call_line) ==
               die_names_number(names, call, DW_AT_decl_line) &&
           die_names_number(names, call, DW_AT_call_column) ==
               die_names_number(names, call, DW_AT_decl_column);
}

/* With -gline-tables-only, Clang gives bare names and no declarations. The symbol says more. */
static const char *outermost_name(struct die_names *names, struct unit *unit, Dwarf_Die *function)
{
    const char *name = die_names_function(names, function);
    bool is_bare = name && !strstr(name, "::") &&
                   !die_names_number(names, function, DW_AT_decl_line) &&
                   dwarf_srclang(&unit->die) != DW_LANG_Mips_Assembler;
    return is_bare ? NULL : name;
}

void debug_info_frames(struct debug_info *info, uint64_t address, GArray *frames)
{
    struct unit *unit = units_find(info->units, address);
    if (!unit)
        return;
    struct source_frame frame = line_at(info, unit, address);
    struct code_scope *scope = scopes_find(unit->scopes, address);
    for (; scope && scope->caller; scope = scope->caller) {
        if (is_rejoined_part(info->names, scope))
            continue;
        frame.function = die_names_function(info->names, &scope->die);
        frame.linkage_name = die_names_linkage(info->names, &scope->die);
        g_array_append_val(frames, frame);
        frame = call_site(info, unit, &scope->die);
    }
    frame.function = scope ? outermost_name(info->names, unit, &scope->die) : NULL;
    frame.linkage_name = frame.function ? die_names_linkage(info->names, &scope->die) : NULL;
    g_array_append_val(frames, frame);
}

const char *debug_info_problem(struct debug_info *info, uint64_t address)
{
    struct unit *unit = units_find(info->units, address);
    Dwarf_Lines *lines;
    size_t count;
    bool is_damaged =
        units_are_damaged(info->units) || (unit && dwarf_getsrclines(&unit->die, &lines, &count));
    return sections_problem(info->sections) ?: is_damaged ? DEBUG_INFO_IS_DAMAGED : NULL;
}

struct code_scope *debug_info_scope(struct debug_info *info, uint64_t address)
{
    struct unit *unit = units_find(info->units, address);
    return unit ? scopes_find(unit->scopes, address) : NULL;
}

Dwarf_Die *debug_info_unit(struct debug_info *info, uint64_t address)
{
    struct unit *unit = units_find(info->units, address);
    return unit ? &unit->die : NULL;
}

Dwarf *debug_info_dwarf(const struct debug_info *info)
{
    return info->dwarf;
}

struct die_names *debug_info_names(const struct debug_info *info)
{
    return info->names;
}

Dwarf_Die *debug_info_function(struct debug_info *info, uint64_t address)
{
    struct code_scope *scope = debug_info_scope(info, address);
    while (scope && scope->caller)
        scope = scope->caller;
    return scope ? &scope->die : NULL;
}
