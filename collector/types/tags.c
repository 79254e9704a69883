/*
 * DWARF does not say whose a vtable is, and spells names differently from symbols. But the symbols
 * of a class's methods start like that of its vtable, and a method's code leads to its class.
 */
#include "types/tags.h"

#include "types/entries.h"

/* Some symbols belong to nested classes, or share their code with another class's. */
enum { MOST_METHODS = 64 };

struct search {
    struct type_module *module;
    const char *prefix, *encoding;
    struct type *found;
    int methods_left;
};

struct type *class_of_method(struct type_module *module, Dwarf_Die *function)
{
    Dwarf_Die parent;
    return function && die_names_parent(debug_info_names(module->info), function, &parent) &&
                   is_record_tag(dwarf_tag(&parent))
               ? type_described_by(module, &parent)
               : NULL;
}

/* A symbol spells each name after its length. */
static bool is_named_in(struct type *type, const char *encoding)
{
    int length = type->bare_name ? (int)strcspn(type->bare_name, "<") : 0;
    g_autofree char *part = g_strdup_printf("%d%.*s", length, length, type->bare_name ?: "");
    return length && strstr(encoding, part);
}

static bool try_method(uint64_t address, void *context)
{
    struct search *search = context;
    Dwarf_Die *method = debug_info_function(search->module->info, address);
    struct type *type = class_of_method(search->module, method);
    Dwarf_Attribute attribute;
    const char *symbol =
        type ? dwarf_formstring(dwarf_attr_integrate(method, DW_AT_linkage_name, &attribute))
             : NULL;
    if (type && is_named_in(type, search->encoding) &&
        (!symbol || g_str_has_prefix(symbol, search->prefix)))
        search->found = type;
    return search->found || --search->methods_left <= 0;
}

struct type *type_of_vtable(struct type_module *module, uint64_t address)
{
    const char *symbol = symtab_find(module->variables, address, NULL);
    if (!symbol || !g_str_has_prefix(symbol, "_ZTV"))
        return NULL;
    g_autofree char *whole =
        g_strndup(symbol + strlen("_ZTV"), strcspn(symbol, ".@") - strlen("_ZTV"));
    /* A class in a function is Z, the function, E and its name; one in a scope is N, those, E. */
    char *name = *whole == 'Z' ? strrchr(whole, 'E') : NULL;
    g_autofree char *function = name ? g_strndup(whole, (size_t)(++name - whole)) : g_strdup("");
    name = name ?: whole;
    if (*name == 'N') {
        name[strlen(name) - 1] = '\0';
        name++;
    }
    static const char *const starts[][2] = {{"N", "D"}, {"N", ""}, {"NK", ""}};
    struct search search = {module, .encoding = name};
    for (size_t i = 0; i < G_N_ELEMENTS(starts) && !search.found; i++) {
        g_autofree char *prefix =
            g_strconcat("_Z", function, starts[i][0], name, starts[i][1], NULL);
        search.prefix = prefix;
        search.methods_left = MOST_METHODS;
        symtab_each_with_prefix(module->functions, prefix, try_method, &search);
    }
    return search.found;
}

struct type *type_managed_by(struct type_module *module, Dwarf_Die *function)
{
    static const struct {
        const char *manager, *parameter;
    } managers[] = {{"_Function_handler", "_Functor"},
                    {"_Base_manager", "_Functor"},
                    {"_Manager_internal", "_Tp"},
                    {"_Manager_external", "_Tp"}};
    struct type *manager = class_of_method(module, function);
    for (size_t i = 0; manager && manager->is_standard && i < G_N_ELEMENTS(managers); i++)
        if (has_head(manager->bare_name, managers[i].manager))
            return template_argument(manager->module, &manager->die, managers[i].parameter);
    return NULL;
}

struct type *type_of_manager(struct type_module *module, uint64_t address)
{
    return type_managed_by(module, debug_info_function(module->info, address));
}
