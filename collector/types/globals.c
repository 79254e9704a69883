/* Finds the variable that a root's pointer lies in. */
#include "types/variables.h"

#include "symbols/text.h"
#include "types/entries.h"
#include "types/index.h"
#include "types/spelling.h"

/* Its only member is bytes, as in a character array or a std::aligned_storage. */
static bool is_plain_bytes(struct type *type)
{
    for (int depth = 0; type && depth < DEEPEST_ENTRY; depth++) {
        if (type->kind == TYPE_ARRAY)
            return type_target(type) && type_target(type)->size == 1;
        const GArray *members = type->kind >= TYPE_STRUCT ? type_members(type) : NULL;
        if (!members || !members->len || (type->kind == TYPE_STRUCT && members->len > 1))
            return false;
        type = g_array_index(members, struct member, 0).type;
    }
    return false;
}

/* A `NoDestructor<T>` is just the bytes of a T, so that the T outlives exit. */
static struct type *placed_type(struct type *type)
{
    struct type *placed =
        type->kind == TYPE_STRUCT ? template_argument(type->module, &type->die, NULL) : NULL;
    return placed && placed->size == type->size && is_plain_bytes(type) ? placed : type;
}

bool variables_find_global(const GArray *loads, uint64_t address, struct variable_place *place)
{
    const struct typed_load *load = load_around(loads, address);
    struct type_module *module = load ? load->module : NULL;
    struct static_variable *found =
        module ? type_index_variable(module->index, address - load->bias) : NULL;
    struct type *type = found ? type_of(module, &found->die) : NULL;
    if (!type)
        return false;
    /* The symbol knows the size of a class that is only declared, and a static's function. */
    uint64_t inside = address - load->bias - found->address, inside_symbol;
    const char *symbol = symtab_find(module->variables, address - load->bias, &inside_symbol);
    if (symbol ? inside != inside_symbol : inside >= type->size)
        return false;
    g_autofree char *whole =
        symbol && g_str_has_prefix(symbol, "_Z")
            ? source_name(symbol)
            : g_strdup(die_names_qualified(debug_info_names(module->info), &found->die));
    *place = (struct variable_place){
        {type_commons_keep(module->commons, readable_type_name(whole)), .type = placed_type(type)},
        .address = address - inside,
        .bytes = MAX(type->size, inside + 1)};
    return place->variable.name;
}
