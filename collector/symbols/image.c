/* Combines a module's DWARF and symbol tables, and leaves out libtrack's own frames. */
#include "symbols/image.h"

#include "symbols/symtab.h"
#include "symbols/text.h"

#include <string.h>

struct image {
    struct elf_file *module;
    struct elf_file *debug;
    GStringChunk *strings;
    GElf_Shdr own_code;
    bool has_read_dwarf;
    struct debug_info *dwarf;
    struct symtab *functions;
    struct symtab *variables;
};

struct image *image_new(struct mapping *mapping, const char *build_id, GStringChunk *strings)
{
    struct image *image = g_new0(struct image, 1);
    image->strings = strings;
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
        image->dwarf = debug_info_new(file, image->strings);
    image->has_read_dwarf = true;
    return image->dwarf;
}

static const char *function_symbol(struct image *image, uint64_t address)
{
    if (!image->functions)
        image->functions = symtab_new(image->module, image->debug, false);
    const char *symbol = symtab_find(image->functions, address, NULL);
    if (!symbol)
        return NULL;
    g_autofree char *name = source_name(symbol);
    return g_string_chunk_insert_const(image->strings, name);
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
        outermost->function = function_symbol(image, address);
    if (is_runtime_operator(image, outermost->function))
        g_array_set_size(frames, 0);
    for (size_t i = frames->len; i-- > 0;)
        if (is_from_our_header(&g_array_index(frames, struct source_frame, i)))
            g_array_remove_index(frames, i);
}

char *image_variable(struct image *image, uint64_t address, uint64_t *inside)
{
    if (!image->variables)
        image->variables = symtab_new(image->module, image->debug, true);
    const char *symbol = symtab_find(image->variables, address, inside);
    return symbol ? source_name(symbol) : NULL;
}
