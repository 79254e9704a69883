/*
 * Names functions from their DWARF entries. A mangled name is used where there is one. GCC gives
 * none to static functions and lambdas, whose names are put together from the enclosing scopes.
 */
#include "symbols/die_names.h"

#include "symbols/text.h"

#include <dwarf.h>

/* Bounds chains of references and nesting, which a damaged file can make endless. */
enum { MOST_LINKS = 16, DEEPEST_SCOPE = 64 };

struct die_names {
    struct sections *sections;
    GStringChunk *strings;
    GHashTable *names;    /* an entry's address to its qualified name */
    GHashTable *children; /* an entry's address to an array of its children */
};

struct die_names *die_names_new(struct sections *sections, GStringChunk *strings)
{
    struct die_names *names = g_new(struct die_names, 1);
    *names = (struct die_names){
        .sections = sections,
        .strings = strings,
        .names = g_hash_table_new(NULL, NULL),
        .children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    return names;
}

void die_names_free(struct die_names *names)
{
    g_hash_table_unref(names->names);
    g_hash_table_unref(names->children);
    g_free(names);
}

/* Moves `die` to the entry that it refers to. */
static bool follow(struct die_names *names, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (!dwarf_attr(die, name, &attribute))
        return false;
    if (attribute.form == DW_FORM_ref_addr || attribute.form == DW_FORM_ref_sig8)
        sections_reach_end(names->sections, SECTION_INFO);
    if (!dwarf_formref_die(&attribute, &target))
        return false;
    *die = target;
    return true;
}

static bool to_declaration(struct die_names *names, Dwarf_Die *die)
{
    return follow(names, die, DW_AT_abstract_origin) || follow(names, die, DW_AT_specification) ||
           follow(names, die, DW_AT_signature);
}

uint64_t die_names_number(struct die_names *names, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Die at = *die;
    Dwarf_Attribute found;
    Dwarf_Word number;
    for (int links = 0; !dwarf_attr(&at, attribute, &found); links++)
        if (links == MOST_LINKS || !to_declaration(names, &at))
            return 0;
    return dwarf_formudata(&found, &number) == 0 ? number : 0;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

/* With -g1, no function has a type, and none has variables. */
static bool is_fully_described(Dwarf_Die *function)
{
    Dwarf_Die child;
    for (int end = dwarf_child(function, &child); !end; end = dwarf_siblingof(&child, &child))
        if (dwarf_tag(&child) == DW_TAG_formal_parameter || dwarf_tag(&child) == DW_TAG_variable)
            return true;
    return dwarf_hasattr(function, DW_AT_prototyped);
}

enum result_kind die_names_result(struct die_names *names, Dwarf_Die *function)
{
    Dwarf_Die at = *function;
    for (int links = 0; !dwarf_hasattr(&at, DW_AT_type); links++)
        if (links == MOST_LINKS || !to_declaration(names, &at))
            return is_fully_described(function) ? RETURNS_NOTHING : RETURNS_UNKNOWN;
    for (int links = 0; links < MOST_LINKS && follow(names, &at, DW_AT_type); links++) {
        int tag = dwarf_tag(&at);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type)
            return tag == DW_TAG_pointer_type ? RETURNS_POINTER : RETURNS_UNKNOWN;
    }
    return RETURNS_UNKNOWN;
}

static const char *symbol_of(Dwarf_Die *die)
{
    return text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_MIPS_linkage_name);
}

static GArray *children_of(struct die_names *names, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (children)
        return children;
    children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
        g_array_append_val(children, child);
    g_hash_table_insert(names->children, parent->addr, children);
    return children;
}

/* Entries have no link to their parent, but they are laid out in order, so it can be searched. */
static bool find_parent(struct die_names *names, Dwarf_Die *die, Dwarf_Die *parent)
{
    if (!dwarf_diecu(die, parent, NULL, NULL))
        return false;
    for (;;) {
        GArray *children = children_of(names, parent);
        size_t begin = 0, end = children->len;
        while (begin < end) {
            size_t middle = begin + (end - begin) / 2;
            if (g_array_index(children, Dwarf_Die, middle).addr <= die->addr)
                begin = middle + 1;
            else
                end = middle;
        }
        if (end == 0)
            return false;
        if (g_array_index(children, Dwarf_Die, end - 1).addr == die->addr)
            return true;
        *parent = g_array_index(children, Dwarf_Die, end - 1);
    }
}

static bool is_in_c(Dwarf_Die *die)
{
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

static bool is_closure(Dwarf_Die *type)
{
    Dwarf_Die member;
    for (int end = dwarf_child(type, &member); !end; end = dwarf_siblingof(&member, &member)) {
        const char *name = text_of(&member, DW_AT_name);
        if (name && (g_str_has_prefix(name, "operator()") || g_str_has_prefix(name, "~<lambda")))
            return true;
    }
    return false;
}

static const char *stand_in_name(Dwarf_Die *die)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_namespace:
        return "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return is_closure(die) ? "{lambda}" : "{unnamed type}";
    default:
        return NULL;
    }
}

static const char *qualified_name(struct die_names *names, Dwarf_Die *die, int depth);

static const char *scope_name(struct die_names *names, Dwarf_Die die, int depth)
{
    Dwarf_Die parent;
    if (depth == DEEPEST_SCOPE || is_in_c(&die))
        return NULL;
    for (; find_parent(names, &die, &parent); die = parent) {
        int tag = dwarf_tag(&parent);
        if (tag == DW_TAG_compile_unit || tag == DW_TAG_partial_unit || tag == DW_TAG_type_unit)
            break;
        if (tag != DW_TAG_lexical_block)
            return qualified_name(names, &parent, depth + 1);
    }
    return NULL;
}

static char *compose_name(struct die_names *names, Dwarf_Die die, int depth)
{
    const char *name = NULL;
    int links = 0;
    do {
        const char *symbol = symbol_of(&die);
        char *demangled = symbol ? demangled_name(symbol) : NULL;
        if (demangled)
            return demangled;
        if (!name)
            name = text_of(&die, DW_AT_name);
    } while (links++ < MOST_LINKS && to_declaration(names, &die));

    if (!name && !(name = stand_in_name(&die)))
        return NULL;
    const char *scope = scope_name(names, die, depth);
    g_autofree char *whole = scope ? g_strconcat(scope, "::", name, NULL) : NULL;
    return whole ? g_utf8_make_valid(whole, -1) : source_name(name);
}

static const char *qualified_name(struct die_names *names, Dwarf_Die *die, int depth)
{
    char *kept = g_hash_table_lookup(names->names, die->addr);
    if (kept)
        return kept;
    g_autofree char *name = compose_name(names, *die, depth);
    if (!name)
        return NULL;
    kept = g_string_chunk_insert_const(names->strings, name);
    g_hash_table_insert(names->names, die->addr, kept);
    return kept;
}

const char *die_names_function(struct die_names *names, Dwarf_Die *function)
{
    Dwarf_Die origin = *function;
    follow(names, &origin, DW_AT_abstract_origin);
    return qualified_name(names, &origin, 0);
}

const char *die_names_linkage(struct die_names *names, Dwarf_Die *function)
{
    Dwarf_Die die = *function;
    const char *symbol, *name = NULL;
    int links = 0;
    do {
        symbol = symbol_of(&die);
        name = symbol ?: name ?: text_of(&die, DW_AT_name);
    } while (!symbol && links++ < MOST_LINKS && to_declaration(names, &die));
    return name && g_utf8_validate(name, -1, NULL)
               ? g_string_chunk_insert_const(names->strings, name)
               : NULL;
}

const char *die_names_qualified(struct die_names *names, Dwarf_Die *die)
{
    return qualified_name(names, die, 0);
}

bool die_names_parent(struct die_names *names, Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Die declaration = *die;
    for (int links = 0; links < MOST_LINKS && to_declaration(names, &declaration); links++) {
    }
    return find_parent(names, &declaration, parent);
}
