/* Combines a module's DWARF and symbol tables, and leaves out libtrack's own frames. */
#include "symbols/image.h"

#include "symbols/symtab.h"
#include "symbols/tail_calls.h"
#include "symbols/text.h"

#include <elfutils/libdwelf.h>
#include <string.h>

/* A function with more is a dispatcher, whose way to the next frame is seldom certain. */
enum { MOST_TAIL_CALLS = 12 };

struct image {
    struct elf_file *module;
    struct elf_file *debug;
    GStringChunk *strings;
    GElf_Shdr own_code;
    bool has_read_dwarf;
    struct debug_info *dwarf;
    const char *dwarf_problem;
    struct symtab *functions;
    struct symtab *variables;
    GHashTable *callees; /* by address */
};

static void free_callee(void *callee)
{
    g_clear_pointer(&((struct callee *)callee)->tail_calls, g_array_unref);
    g_free(callee);
}

struct image *image_new(struct mapping *mapping, const char *build_id, GStringChunk *strings)
{
    struct image *image = g_new0(struct image, 1);
    image->strings = strings;
    image->callees = g_hash_table_new_full(NULL, NULL, NULL, free_callee);
    if (mapping && !mapping_is_spoiled(mapping))
        image->module = elf_file_new(mapping_share(mapping), build_id);
    if (!elf_file_has_dwarf(image->module))
        image->debug = elf_file_find_debug(image->module, build_id);
    GElf_Shdr header;
    if (elf_file_section(image->module ? image->module : image->debug, "libtrack_text", &header))
        image->own_code = header;
    return image;
}

void image_free(struct image *image)
{
    g_hash_table_unref(image->callees);
    g_clear_pointer(&image->dwarf, debug_info_free);
    g_clear_pointer(&image->functions, symtab_free);
    g_clear_pointer(&image->variables, symtab_free);
    elf_file_free(image->debug);
    elf_file_free(image->module);
    g_free(image);
}

bool image_is_spoiled(const struct image *image)
{
    return (image->module && mapping_is_spoiled(image->module->mapping)) ||
           (image->debug && mapping_is_spoiled(image->debug->mapping));
}

static struct debug_info *dwarf_of(struct image *image)
{
    struct elf_file *file = image->debug ? image->debug : image->module;
    if (!image->has_read_dwarf && elf_file_has_dwarf(file))
        image->dwarf = debug_info_new(file, image->strings, false, &image->dwarf_problem);
    image->has_read_dwarf = true;
    return image->dwarf;
}

static const struct symtab *functions_of(struct image *image)
{
    if (!image->functions)
        image->functions = symtab_new(image->module, image->debug, false);
    return image->functions;
}

static void name_by_symbol(struct image *image, uint64_t address, struct source_frame *frame)
{
    const char *symbol = symtab_find(functions_of(image), address, NULL);
    if (!symbol)
        return;
    g_autofree char *name = source_name(symbol);
    g_autofree char *raw = g_utf8_make_valid(symbol, (gssize)strcspn(symbol, "@"));
    frame->function = g_string_chunk_insert_const(image->strings, name);
    frame->linkage_name = g_string_chunk_insert_const(image->strings, raw);
}

/* A program may have a namespace `track` of its own, so the file decides. */
static bool is_from_our_header(const struct source_frame *frame)
{
    if (!frame->function)
        return false;
    return g_str_has_prefix(frame->function, "track_inline_") ||
           (g_str_has_prefix(frame->function, "track::") && frame->file &&
            g_str_has_suffix(frame->file, "/track.hpp"));
}

/* The recorder stands in for these, except in a program that loads the runtime later. */
static bool is_runtime_operator(const struct image *image, const char *function)
{
    const char *path = image->module ? image->module->mapping->path : "";
    return function &&
           (g_str_has_prefix(function, "operator new") ||
            g_str_has_prefix(function, "operator delete")) &&
           (strstr(path, "/libstdc++.so") || strstr(path, "/libc++.so") ||
            strstr(path, "/libc++abi.so"));
}

void image_frames(struct image *image, uint64_t address, GArray *frames)
{
    if (address - image->own_code.sh_addr < image->own_code.sh_size)
        return;
    if (dwarf_of(image))
        debug_info_frames(image->dwarf, address, frames);
    if (frames->len == 0)
        g_array_append_vals(frames, &(struct source_frame){0}, 1);

    struct source_frame *outermost = &g_array_index(frames, struct source_frame, frames->len - 1);
    if (!outermost->function)
        name_by_symbol(image, address, outermost);
    if (is_runtime_operator(image, outermost->function))
        g_array_set_size(frames, 0);
    for (size_t i = frames->len; i-- > 0;)
        if (is_from_our_header(&g_array_index(frames, struct source_frame, i)))
            g_array_remove_index(frames, i);
}

const char *image_aliases(struct image *image, uint64_t address, const char *known)
{
    g_autofree char *aliases = symtab_aliases(functions_of(image), address, known);
    return aliases ? g_string_chunk_insert_const(image->strings, aliases) : NULL;
}

const char *image_debug_problem(struct image *image, uint64_t address)
{
    GElf_Word checksum;
    if (dwarf_of(image))
        return debug_info_problem(image->dwarf, address);
    if (image->dwarf_problem || image->debug)
        return image->dwarf_problem;
    if (!image->module)
        return "its file could not be opened, or had been replaced";
    return dwelf_elf_gnu_debuglink(image->module->elf, &checksum)
               ? "its separate debug file was not found beside it or in TRACK_DEBUG_PATH"
               : NULL;
}

static struct callee describe_callee(struct image *image, uint64_t address)
{
    Dwarf_Die *function = debug_info_function(image->dwarf, address);
    g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(struct source_frame));
    if (function)
        image_frames(image, address, frames);
    if (frames->len == 0)
        return (struct callee){0};
    g_autoptr(GArray) calls = g_array_new(FALSE, FALSE, sizeof(struct tail_call));
    tail_calls_list(image->module, function, calls);
    return (struct callee){g_array_index(frames, struct source_frame, frames->len - 1).function,
                           calls->len && calls->len <= MOST_TAIL_CALLS ? g_array_ref(calls) : NULL};
}

struct callee image_callee(struct image *image, uint64_t address, bool is_jump)
{
    /* The system's libraries have no line that could be a site. */
    bool is_system =
        image->debug && g_str_has_prefix(image->debug->mapping->path, "/usr/lib/debug/");
    uint64_t target =
        is_system || !dwarf_of(image) ? 0 : branch_target(image->module, address, is_jump);
    if (!target)
        return (struct callee){0};
    struct callee *known = g_hash_table_lookup(image->callees, GSIZE_TO_POINTER(target));
    if (!known) {
        known = g_new(struct callee, 1);
        *known = describe_callee(image, target);
        g_hash_table_insert(image->callees, GSIZE_TO_POINTER(target), known);
    }
    return (struct callee){known->name, known->tail_calls ? g_array_copy(known->tail_calls) : NULL};
}

bool image_goes_to_part(struct image *image, uint64_t address, bool is_jump)
{
    uint64_t target = branch_target(image->module, address, is_jump);
    const char *symbol = target ? symtab_find(functions_of(image), target, NULL) : NULL;
    return symbol && strstr(symbol, ".part.");
}

enum result_kind image_result(struct image *image, uint64_t address)
{
    Dwarf_Die *function = dwarf_of(image) ? debug_info_function(image->dwarf, address) : NULL;
    return function ? die_names_result(debug_info_names(image->dwarf), function) : RETURNS_UNKNOWN;
}

char *image_variable(struct image *image, uint64_t address, uint64_t *inside)
{
    if (!image->variables)
        image->variables = symtab_new(image->module, image->debug, true);
    const char *symbol = symtab_find(image->variables, address, inside);
    return symbol ? source_name(symbol) : NULL;
}
