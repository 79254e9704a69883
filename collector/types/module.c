/* Opens a module a second time, since libdw cannot be shared with the thread that names stacks. */
#include "types/module.h"

#include "types/index.h"
#include "types/type.h"

struct type_module *type_module_open(const char *path, const char *build_id,
                                     struct type_commons *commons, size_t *copy_budget)
{
    struct type_module *module = g_new0(struct type_module, 1);
    module->commons = commons;
    module->file = elf_file_new(mapping_open(path, copy_budget), build_id);
    if (module->file && !elf_file_has_dwarf(module->file))
        module->debug_file = elf_file_find_debug(module->file, build_id);
    if (!elf_file_has_dwarf(module->debug_file ?: module->file))
        g_clear_pointer(&module, type_module_free);
    return module;
}

void type_module_free(struct type_module *module)
{
    if (!module)
        return;
    g_clear_pointer(&module->index, type_index_free);
    g_clear_pointer(&module->types, g_hash_table_unref);
    g_clear_pointer(&module->functions, symtab_free);
    g_clear_pointer(&module->variables, symtab_free);
    g_clear_pointer(&module->info, debug_info_free);
    elf_file_free(module->debug_file);
    elf_file_free(module->file);
    g_free(module);
}

bool type_module_read(struct type_module *module)
{
    module->is_rewritten |= mapping_is_spoiled(module->file->mapping) ||
                            (module->debug_file && mapping_is_spoiled(module->debug_file->mapping));
    if (!module->types && !module->is_rewritten) {
        module->types = g_hash_table_new_full(NULL, NULL, NULL, type_free);
        module->info = debug_info_new(module->debug_file ?: module->file, module->commons->strings,
                                      true, NULL);
        module->is_damaged = !module->info;
        module->functions = symtab_new(module->file, module->debug_file, false);
        module->variables = symtab_new(module->file, module->debug_file, true);
        module->index = type_index_new(module);
    }
    return module->info && !module->is_rewritten;
}

const char *type_commons_keep(struct type_commons *commons, char *text)
{
    g_autofree char *taken = text;
    g_autofree char *valid = taken ? g_utf8_make_valid(taken, -1) : NULL;
    return valid ? g_string_chunk_insert_const(commons->strings, valid) : NULL;
}

const struct typed_load *load_around(const GArray *loads, uint64_t address)
{
    unsigned index = spans_first_after(loads, address);
    const struct typed_load *load =
        index < loads->len ? &g_array_index(loads, struct typed_load, index) : NULL;
    return load && span_contains(load->span, address) ? load : NULL;
}
