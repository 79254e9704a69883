/* Reads types from their DWARF entries, no further than they are asked about. */
#include "types/type.h"

#include "types/entries.h"
#include "types/index.h"
#include "types/spelling.h"

static struct type *describe(struct type_module *module, Dwarf_Die die, int depth);

static const char *qualified_name(struct type_module *module, Dwarf_Die *die)
{
    return die_names_qualified(debug_info_names(module->info), die);
}

/* Compilers describe a class only where its constructor or its first virtual function is. */
static struct type *find_definition(struct type_module *module, Dwarf_Die *declaration, int depth)
{
    const char *name = qualified_name(module, declaration);
    const GArray *loads = module->commons->loads;
    for (unsigned i = 0; name && i <= loads->len; i++) {
        struct type_module *other =
            i ? g_array_index(loads, struct typed_load, i - 1).module : module;
        Dwarf_Die *definition = type_index_definition(other->index, name);
        if (definition)
            return describe(other, *definition, depth + 1);
    }
    return NULL;
}

static uint64_t count_elements(Dwarf_Die *array)
{
    uint64_t count = 1;
    EACH_CHILD (range, array)
        if (dwarf_tag(&range) == DW_TAG_subrange_type)
            count *= dwarf_hasattr(&range, DW_AT_upper_bound)
                         ? entry_number(&range, DW_AT_upper_bound) + 1
                         : entry_number(&range, DW_AT_count);
    return count;
}

static enum type_kind kind_of(Dwarf_Die *die)
{
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type:
    case DW_TAG_enumeration_type:
        return TYPE_SCALAR;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return TYPE_POINTER;
    case DW_TAG_array_type:
        return TYPE_ARRAY;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return dwarf_hasattr(die, DW_AT_declaration) ? TYPE_OPAQUE : TYPE_STRUCT;
    case DW_TAG_union_type:
        return dwarf_hasattr(die, DW_AT_declaration) ? TYPE_OPAQUE : TYPE_UNION;
    default:
        return TYPE_OPAQUE;
    }
}

static struct type *make_type(struct type_module *module, Dwarf_Die die, int depth)
{
    struct type *type = g_new(struct type, 1);
    *type = (struct type){kind_of(&die), entry_number(&die, DW_AT_byte_size), dwarf_diename(&die),
                          .module = module, .die = die};
    g_hash_table_insert(module->types, die.addr, type);
    Dwarf_Die element;
    if (type->kind == TYPE_POINTER) {
        type->size = sizeof(uint64_t);
    } else if (type->kind == TYPE_ARRAY && entry_follow(&die, DW_AT_type, &element)) {
        type->target = describe(module, element, depth + 1);
        type->has_target = true;
        type->size = type->target ? type->target->size * count_elements(&die) : 0;
    } else if (is_record_tag(dwarf_tag(&die))) {
        const char *name = qualified_name(module, &die) ?: "";
        type->is_standard = g_str_has_prefix(name, "std::") || g_str_has_prefix(name, "__gnu_");
    }
    return type;
}

static bool is_alias(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

static struct type *describe(struct type_module *module, Dwarf_Die die, int depth)
{
    Dwarf_Die alias = {0}, next;
    for (; is_alias(&die) || dwarf_hasattr(&die, DW_AT_signature); die = next) {
        if (dwarf_tag(&die) == DW_TAG_typedef)
            alias = die;
        if (++depth > DEEPEST_ENTRY ||
            !entry_follow(&die, is_alias(&die) ? DW_AT_type : DW_AT_signature, &next))
            return NULL;
    }
    if (depth > DEEPEST_ENTRY)
        return NULL;
    struct type *type = g_hash_table_lookup(module->types, die.addr);
    if (!type) {
        type = make_type(module, die, depth);
        if (type->kind == TYPE_OPAQUE && is_record_tag(dwarf_tag(&die)))
            type->target = find_definition(module, &die, depth);
    }
    /* As in `typedef struct { ... } Vertex`. */
    if (alias.addr && !type->bare_name && !type->name && type->kind != TYPE_POINTER &&
        type->kind != TYPE_ARRAY && !type_is_lambda(type)) {
        type->name =
            type_commons_keep(module->commons, readable_type_name(qualified_name(module, &alias)));
        type->has_name = true;
    }
    return type->kind == TYPE_OPAQUE && type->target ? type->target : type;
}

struct type *type_described_by(struct type_module *module, Dwarf_Die *die)
{
    return describe(module, *die, 0);
}

struct type *type_of(struct type_module *module, Dwarf_Die *die)
{
    Dwarf_Die type;
    return entry_follow(die, DW_AT_type, &type) ? describe(module, type, 0) : NULL;
}

void type_free(void *pointer)
{
    struct type *type = pointer;
    g_clear_pointer(&type->members, g_array_unref);
    g_free(type);
}

struct type *type_target(struct type *type)
{
    if (!type->has_target && type->kind == TYPE_POINTER)
        type->target = type_of(type->module, &type->die);
    type->has_target = true;
    return type->target;
}

bool type_is_lambda(struct type *type)
{
    if (type->kind != TYPE_STRUCT || type->bare_name)
        return false;
    /* Clang makes it a class without a name. GCC makes it a struct, and names its destructor. */
    return dwarf_tag(&type->die) == DW_TAG_class_type ||
           g_str_has_suffix(qualified_name(type->module, &type->die) ?: "", "{lambda}");
}

/* dwarf_decl_file takes file 0 for none, but from DWARF 5 on it is the unit's own. */
static const char *declared_file(Dwarf_Die *die)
{
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (!dwarf_diecu(die, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return dwarf_filesrc(files, entry_number(die, DW_AT_decl_file), NULL, NULL);
}

/* GCC gives a place only to the captures. */
static char *lambda_name(struct type *type)
{
    Dwarf_Die placed = type->die;
    EACH_CHILD (child, &type->die)
        if (!entry_number(&placed, DW_AT_decl_line))
            placed = child;
    const char *path = entry_number(&placed, DW_AT_decl_line) ? declared_file(&placed) : NULL;
    g_autofree char *file = path ? g_path_get_basename(path) : NULL;
    return file ? g_strdup_printf("lambda at %s:%" G_GUINT64_FORMAT, file,
                                  entry_number(&placed, DW_AT_decl_line))
                : g_strdup("lambda");
}

const char *type_name(struct type *type)
{
    if (type->has_name)
        return type->name;
    type->has_name = true;
    char *name = NULL;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) {
        const char *target = type_target(type) ? type_name(type->target) : "void";
        const char *suffix = type->kind == TYPE_ARRAY ? "[]" : "*";
        name = target ? g_strconcat(target, suffix, NULL) : NULL;
    } else if (type_is_lambda(type)) {
        name = lambda_name(type);
    } else if (type->bare_name) {
        name = readable_type_name(qualified_name(type->module, &type->die));
    }
    return type->name = type_commons_keep(type->module->commons, name);
}

static bool is_empty_class(struct type *type)
{
    return type->kind == TYPE_STRUCT && type->size == 1;
}

static int compare_offsets(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* False for a virtual base, whose place depends on the whole object. */
static bool read_offset(Dwarf_Die *member, uint64_t *offset)
{
    Dwarf_Attribute location;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(member, DW_AT_data_member_location, &location))
        return true;
    if (dwarf_getlocation(&location, &steps, &count) != 0 || count != 1)
        return false;
    *offset = steps->number;
    return true;
}

const GArray *type_members(struct type *type)
{
    if (type->members)
        return type->members;
    type->members = g_array_new(FALSE, FALSE, sizeof(struct member));
    bool is_lambda = type_is_lambda(type);
    EACH_CHILD (die, &type->die) {
        int tag = dwarf_tag(&die);
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&die, DW_AT_declaration) || dwarf_hasattr(&die, DW_AT_bit_size))
            continue;
        struct member member = {dwarf_diename(&die), 0, type_of(type->module, &die),
                                tag == DW_TAG_inheritance};
        if (is_lambda && member.name && g_str_has_prefix(member.name, "__"))
            member.name += strlen("__");
        if (member.type && !is_empty_class(member.type) && read_offset(&die, &member.offset))
            g_array_append_val(type->members, member);
    }
    g_array_sort(type->members, compare_offsets);
    return type->members;
}

struct type *template_argument(struct type_module *module, Dwarf_Die *die, const char *parameter)
{
    Dwarf_Die at = *die;
    for (int links = 0; links < DEEPEST_ENTRY; links++) {
        EACH_CHILD (child, &at)
            if (dwarf_tag(&child) == DW_TAG_template_type_parameter &&
                (!parameter || g_strcmp0(dwarf_diename(&child), parameter) == 0))
                return type_of(module, &child);
        if (!entry_follow(&at, DW_AT_abstract_origin, &at) &&
            !entry_follow(&at, DW_AT_specification, &at))
            break;
    }
    return NULL;
}

bool type_has_destructor(struct type *type)
{
    EACH_CHILD (die, &type->die)
        if (dwarf_tag(&die) == DW_TAG_subprogram && (dwarf_diename(&die) ?: "")[0] == '~')
            return true;
    return false;
}

bool types_are_same(struct type *a, struct type *b)
{
    return a == b || (a && b && a->size == b->size && type_name(a) && a->name == type_name(b));
}

static bool starts_with(struct type *type, struct type *inner, bool members, int depth)
{
    if (types_are_same(type, inner))
        return true;
    if (!type || depth == DEEPEST_ENTRY)
        return false;
    if (type->kind == TYPE_ARRAY)
        return members && starts_with(type->target, inner, members, depth + 1);
    const GArray *all = type->kind >= TYPE_STRUCT ? type_members(type) : NULL;
    /* Only the first: in a damaged file, trying each could take for ever. */
    const struct member *first = all && all->len ? &g_array_index(all, struct member, 0) : NULL;
    return first && !first->offset && (members || first->is_base) &&
           starts_with(first->type, inner, members, depth + 1);
}

bool type_starts_with(struct type *type, struct type *inner, bool members)
{
    return starts_with(type, inner, members, 0);
}

bool type_has_open_end(struct type *type)
{
    const GArray *members = type->kind == TYPE_STRUCT ? type_members(type) : NULL;
    struct type *last = members && members->len
                            ? g_array_index(members, struct member, members->len - 1).type
                            : NULL;
    return last && last->kind == TYPE_ARRAY && last->target && last->size <= last->target->size;
}

static bool looks_counted(struct type *type, int depth)
{
    enum { DEEPEST_BASE = 6 };
    static const char pattern[] = "^_*(m_?)?(n_?)?(ob_|use_|shared_)?(refs?|references?|rc|owners_|"
                                  "(?<=use_)count)_?(co?u?nt(er)?)?_*$";
    const GArray *members =
        type && type->kind == TYPE_STRUCT && depth < DEEPEST_BASE ? type_members(type) : NULL;
    for (unsigned i = 0; members && i < members->len; i++) {
        const struct member *member = &g_array_index(members, struct member, i);
        if ((member->name && member->type->kind != TYPE_POINTER &&
             g_regex_match_simple(pattern, member->name, G_REGEX_CASELESS | G_REGEX_RAW, 0)) ||
            (i == 0 && looks_counted(member->type, depth + 1)))
            return true;
    }
    return false;
}

bool type_looks_counted(struct type *type)
{
    return looks_counted(type, 0);
}
