/* Walks the outer entries of every unit, for static variables and for definitions of types. */
#include "types/index.h"

#include "base/map.h"
#include "types/entries.h"

struct definition {
    uint64_t key; /* see hash_more */
    Dwarf_Die die;
    bool is_ambiguous;
};

struct type_index {
    struct type_module *module;
    GArray *variables, *thread_locals;
    struct map definitions;
    bool has_definitions;
};

typedef void unit_visitor(struct type_index *index, Dwarf_Die *unit);

struct type_index *type_index_new(struct type_module *module)
{
    struct type_index *index = g_new(struct type_index, 1);
    *index = (struct type_index){module, .definitions = MAP_OF(struct definition)};
    return index;
}

void type_index_free(struct type_index *index)
{
    g_clear_pointer(&index->variables, g_array_unref);
    g_clear_pointer(&index->thread_locals, g_array_unref);
    map_clear(&index->definitions);
    g_free(index);
}

static void each_unit(struct type_index *index, Dwarf *dwarf, unit_visitor *visit)
{
    Dwarf_Die unit, split;
    uint8_t type;
    int end = 1;
    for (Dwarf_CU *at = NULL;
         dwarf && !(end = dwarf_get_units(dwarf, at, &at, NULL, &type, &unit, &split));) {
        if (unit.addr && dwarf_tag(&unit) != DW_TAG_invalid)
            visit(index, type == DW_UT_skeleton && split.addr ? &split : &unit);
        else
            index->module->is_damaged = true;
    }
    index->module->is_damaged |= end < 0;
}

static void add_variable(struct type_index *index, Dwarf_Die *die)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Op *steps;
    size_t count;
    /* A list of locations is a local's, and costly to read. */
    if (!dwarf_attr(die, DW_AT_location, &location) ||
        (location.form != DW_FORM_exprloc && location.form != DW_FORM_block1) ||
        dwarf_getlocation(&location, &steps, &count) != 0 || count == 0)
        return;
    struct static_variable variable = {steps->number, *die};
    bool is_indexed = steps->atom == DW_OP_addrx || steps->atom == DW_OP_GNU_addr_index;
    if (is_indexed && (dwarf_getlocation_attr(&location, steps, &indexed) != 0 ||
                       dwarf_formaddr(&indexed, &variable.address) != 0))
        return;
    if (count == 1 && variable.address && (is_indexed || steps->atom == DW_OP_addr))
        g_array_append_val(index->variables, variable);
    else if (count == 2 && steps->atom >= DW_OP_const1u && steps->atom <= DW_OP_consts &&
             (steps[1].atom == DW_OP_form_tls_address ||
              steps[1].atom == DW_OP_GNU_push_tls_address))
        g_array_append_val(index->thread_locals, variable);
}

static void add_variables_in(struct type_index *index, Dwarf_Die *parent, int depth)
{
    EACH_CHILD (die, parent) {
        int tag = dwarf_tag(&die);
        index->module->is_damaged |= tag == DW_TAG_invalid;
        if (tag == DW_TAG_variable)
            add_variable(index, &die);
        else if (depth < DEEPEST_ENTRY &&
                 (tag == DW_TAG_namespace || tag == DW_TAG_lexical_block ||
                  (tag == DW_TAG_subprogram && !dwarf_hasattr(&die, DW_AT_declaration))))
            add_variables_in(index, &die, depth + 1);
    }
}

static void add_variables(struct type_index *index, Dwarf_Die *unit)
{
    add_variables_in(index, unit, 0);
}

static int compare_addresses(const void *left, const void *right)
{
    const struct static_variable *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static void index_variables(struct type_index *index)
{
    if (index->variables)
        return;
    index->variables = g_array_new(FALSE, FALSE, sizeof(struct static_variable));
    index->thread_locals = g_array_new(FALSE, FALSE, sizeof(struct static_variable));
    each_unit(index, debug_info_dwarf(index->module->info), add_variables);
    g_array_sort(index->variables, compare_addresses);
}

struct static_variable *type_index_variable(struct type_index *index, uint64_t address)
{
    index_variables(index);
    unsigned low = 0;
    for (unsigned high = index->variables->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(index->variables, struct static_variable, middle).address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &g_array_index(index->variables, struct static_variable, low - 1) : NULL;
}

GArray *type_index_thread_locals(struct type_index *index)
{
    index_variables(index);
    return index->thread_locals;
}

/* FNV-1a, so that a name's hash goes on from its scope's and no name need be put together. */
#define EMPTY_HASH UINT64_C(0xcbf29ce484222325)

static uint64_t hash_more(uint64_t hash, const char *text)
{
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    return hash ?: 1;
}

/* False if it is known already, and so what is nested in it mostly is too. */
static bool add_definition(struct type_index *index, Dwarf_Die *die, uint64_t key)
{
    struct definition *known = map_insert(&index->definitions, key);
    if (!known->die.addr) {
        known->die = *die;
        return true;
    }
    /* In C, each file may have a struct of its own under one name. */
    known->is_ambiguous |=
        entry_number(die, DW_AT_byte_size) != entry_number(&known->die, DW_AT_byte_size) ||
        entry_number(die, DW_AT_decl_line) != entry_number(&known->die, DW_AT_decl_line);
    return false;
}

static void add_definitions_in(struct type_index *index, Dwarf_Die *parent, uint64_t scope,
                               bool is_library, int depth)
{
    EACH_CHILD (die, parent) {
        int tag = dwarf_tag(&die);
        const char *name =
            tag == DW_TAG_namespace || is_record_tag(tag) ? dwarf_diename(&die) : NULL;
        if (!name)
            continue;
        uint64_t key = hash_more(scope, name);
        if (dwarf_hasattr(&die, DW_AT_specification)) {
            const char *whole = die_names_qualified(debug_info_names(index->module->info), &die);
            key = hash_more(EMPTY_HASH, whole ?: name);
        }
        bool is_new = tag == DW_TAG_namespace || dwarf_hasattr(&die, DW_AT_declaration) ||
                      add_definition(index, &die, key);
        /* A class of the user's may have a nested one that only a single unit defines. */
        if ((is_new || !is_library) && depth < DEEPEST_ENTRY)
            add_definitions_in(index, &die, hash_more(key, "::"),
                               is_library || strcmp(name, "std") == 0, depth + 1);
    }
}

static void add_definitions(struct type_index *index, Dwarf_Die *unit)
{
    add_definitions_in(index, unit, EMPTY_HASH, false, 0);
}

Dwarf_Die *type_index_definition(struct type_index *index, const char *name)
{
    if (!index->has_definitions) {
        Dwarf *dwarf = debug_info_dwarf(index->module->info);
        each_unit(index, dwarf, add_definitions);
        each_unit(index, dwarf_getalt(dwarf), add_definitions);
        index->has_definitions = true;
    }
    struct definition *found = map_find(&index->definitions, hash_more(EMPTY_HASH, name));
    return found && !found->is_ambiguous ? &found->die : NULL;
}
