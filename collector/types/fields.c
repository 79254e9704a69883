/*
 * Goes down through members to the word at an offset, and on the way back lets each class say what
 * it makes of that word. So `_M_h._M_before_begin._M_nxt` in a map `handlers` becomes a link with
 * the label ".handlers[]".
 */
#include "types/fields.h"

#include "base/map.h"
#include "types/entries.h"
#include "types/standard.h"

enum { WORD = sizeof(uint64_t), REMEMBERED_OFFSETS = 4096, MOST_ALTERNATIVES = 24 };

/* Unions of unions could make one question take very many. */
enum { MOST_STEPS = 4096 };

struct remembered {
    uint64_t key;
    const struct field *field;
};

struct fields {
    struct type_commons *commons;
    GPtrArray *all;
    struct map by_content, by_place, by_wrapping;
    unsigned steps_left;
};

static uint64_t key_of_pointers(const void *first, const void *second)
{
    return key_of_two((uintptr_t)first, (uintptr_t)second);
}

static bool is_named_previous(const char *label)
{
    const char *member = label ? strrchr(label, '.') : NULL;
    return member && strcasestr(member, "prev") && !strcasestr(member, "preview");
}

const struct field *fields_intern(struct fields *fields, struct field field)
{
    const uint64_t parts[] = {(uint64_t)field.role << 3 | field.may_be_unused << 2 |
                                  field.is_settled << 1 | field.erased.is_virtual,
                              (uintptr_t)field.label,
                              (uintptr_t)field.pointee,
                              (uintptr_t)field.closure,
                              (uintptr_t)field.closure_label,
                              (uint64_t)(uint32_t)field.erased.tag_distance << 32 |
                                  field.erased.offset,
                              field.erased.room,
                              (uintptr_t)field.leaf,
                              (uintptr_t)field.other};
    uint64_t key = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        key = key_of_two(key, parts[i]);
    struct remembered *known = map_insert(&fields->by_content, key);
    if (!known->field) {
        field.id = fields->all->len;
        field.is_named_previous = is_named_previous(field.label);
        known->field = g_memdup2(&field, sizeof field);
        g_ptr_array_add(fields->all, (void *)known->field);
    }
    return known->field;
}

struct fields *fields_new(struct type_commons *commons)
{
    struct fields *fields = g_new(struct fields, 1);
    *fields = (struct fields){commons,
                              g_ptr_array_new_with_free_func(g_free),
                              MAP_OF(struct remembered),
                              MAP_OF(struct remembered),
                              MAP_OF(struct remembered),
                              0};
    fields_intern(fields, (struct field){.role = FIELD_NONE});
    return fields;
}

void fields_free(struct fields *fields)
{
    g_ptr_array_unref(fields->all);
    map_clear(&fields->by_content);
    map_clear(&fields->by_place);
    map_clear(&fields->by_wrapping);
    g_free(fields);
}

const struct field *fields_by_id(const struct fields *fields, uint32_t id)
{
    return fields->all->pdata[id];
}

static const char *joined(struct fields *fields, const char *a, const char *b, const char *c)
{
    return type_commons_keep(fields->commons, g_strconcat(a, b, c, NULL));
}

static const struct field *leaf(struct fields *fields, enum field_role role, struct type *pointee)
{
    return fields_intern(
        fields,
        (struct field){.role = role, .label = joined(fields, "", "", ""), .pointee = pointee});
}

/* Maps hold pairs, but users know a value as `map[]`. */
static void name_map_entry(struct fields *fields, struct type *node, struct field *field)
{
    struct type *entry = standard_content(node);
    const char *name = standard_role(entry) == STANDARD_PAIR ? type_name(entry) : NULL;
    if (!name || (!g_str_has_prefix(name, "std::pair<const ") && !strstr(name, " const, ")))
        return;
    if (g_str_has_prefix(field->label, ".second"))
        field->label = joined(fields, field->label + strlen(".second"), "", "");
    else if (g_str_has_prefix(field->label, ".first"))
        field->label = joined(fields, ".key", field->label + strlen(".first"), "");
}

static void apply_standard_class(struct fields *fields, struct type *holder, struct field *field)
{
    enum standard_role role = standard_role(holder);
    if (role == STANDARD_NODE)
        name_map_entry(fields, holder, field);
    bool is_container = role == STANDARD_BUFFERED || role == STANDARD_LINKED;
    /* libc++ keeps the buckets of a hash table in a unique_ptr. */
    if (is_container && field->role == FIELD_STRONG && !*field->label)
        *field =
            (struct field){.role = FIELD_RAW, .pointee = field->pointee, .other = field->other};
    if (field->is_settled || role == STANDARD_NONE || role > STANDARD_OBSERVER)
        return;
    field->is_settled = true;
    if (is_container)
        field->label = joined(fields, "[]", "", "");
    /* A class that is only declared has no members to tell its pointers from its numbers. */
    bool is_declared = field->role == FIELD_WORD && field->pointee;
    bool is_pointer = field->role == FIELD_RAW || field->role == FIELD_LINK || is_declared;
    if (is_declared)
        field->pointee =
            role == STANDARD_STRING ? template_argument(holder->module, &holder->die, NULL) : NULL;
    if (field->role == FIELD_WORD && !is_pointer)
        field->role = FIELD_BYTES;
    else if (is_pointer && role == STANDARD_OWNER)
        field->role = FIELD_STRONG;
    else if (is_pointer && role == STANDARD_OBSERVER)
        field->role = FIELD_WEAK;
    else if (is_pointer && field->role != FIELD_LINK)
        field->role = FIELD_BUFFER;
}

static void apply_standard_member(struct fields *fields, struct type *holder,
                                  const struct member *member, struct field *field)
{
    field->leaf = field->leaf ?: member->name;
    enum member_role role = standard_member_role(holder, member->name, field->leaf);
    if (!field->is_settled && field->role == FIELD_RAW)
        field->role = role == MEMBER_SPARE        ? FIELD_SPARE
                      : role == MEMBER_USED_FROM  ? FIELD_USED_FROM
                      : role == MEMBER_USED_UNTIL ? FIELD_USED_UNTIL
                                                  : FIELD_RAW;
    apply_standard_class(fields, holder, field);
}

/* A template around one pointer, such as `Ref<Mesh>`, whose member users never name. */
static bool is_handle(struct type *holder)
{
    return holder->bare_name && strchr(holder->bare_name, '<') && holder->size == WORD &&
           type_has_destructor(holder);
}

static bool is_called_weak(struct type *holder)
{
    const char *name = holder->bare_name ?: "";
    const char *arguments = strchr(name, '<'), *weak = strcasestr(name, "weak");
    return arguments && weak && weak < arguments;
}

static void apply_own_member(struct fields *fields, struct type *holder,
                             const struct member *member, struct field *field)
{
    bool is_pointer = field->role == FIELD_RAW || field->role == FIELD_STRONG;
    if (is_pointer && is_called_weak(holder)) {
        field->role = FIELD_WEAK;
        field->label = joined(fields, "", "", "");
    } else if (is_pointer && is_handle(holder)) {
        field->role = FIELD_STRONG;
        field->label = joined(fields, "", "", "");
    } else if (member->name) {
        field->label = joined(fields, ".", member->name, field->label);
    }
    field->is_settled = true;
    field->leaf = NULL;
}

/* `member` is NULL for an array's element. */
static const struct field *wrap(struct fields *fields, struct type *holder,
                                const struct member *member, const struct field *inner)
{
    if (!inner || !inner->label)
        return inner;
    uint64_t key = key_of_pointers(member, inner);
    const struct remembered *known = map_find(&fields->by_wrapping, key);
    if (known)
        return known->field;
    struct field field = *inner;
    field.other = wrap(fields, holder, member, inner->other);
    if (!member)
        field.label = joined(fields, "[]", field.label, "");
    else if (holder->is_standard && standard_role(holder) != STANDARD_PAIR)
        apply_standard_member(fields, holder, member, &field);
    else
        apply_own_member(fields, holder, member, &field);
    const struct field *outer = fields_intern(fields, field);
    return ((struct remembered *)map_insert(&fields->by_wrapping, key))->field = outer;
}

const struct field *fields_in_array(struct fields *fields, const struct field *field)
{
    return wrap(fields, NULL, NULL, field);
}

static const struct field *find(struct fields *fields, struct type *type, uint64_t offset,
                                int depth);

static const struct field *erased_field(struct fields *fields, struct type *holder,
                                        const struct member *storage, uint64_t offset,
                                        bool is_virtual)
{
    uint64_t tag = storage->offset;
    for (unsigned i = 0; !is_virtual && i < holder->members->len; i++)
        if (g_strcmp0(g_array_index(holder->members, struct member, i).name, "_M_manager") == 0)
            tag = g_array_index(holder->members, struct member, i).offset;
    struct field field = *leaf(fields, FIELD_ERASED, NULL);
    field.is_settled = true;
    field.erased.tag_distance = (int32_t)(tag - offset);
    field.erased.offset = (uint32_t)(offset - storage->offset);
    field.erased.room = (uint32_t)storage->type->size;
    field.erased.is_virtual = is_virtual;
    return fields_intern(fields, field);
}

static const struct field *find_in_member(struct fields *fields, struct type *holder,
                                          const struct member *member, uint64_t offset, int depth)
{
    enum member_role role = standard_member_role(holder, member->name, NULL);
    if ((role == MEMBER_ERASED || role == MEMBER_VIRTUAL) &&
        offset - member->offset < member->type->size)
        return erased_field(fields, holder, member, offset, role == MEMBER_VIRTUAL);
    struct type *type = role == MEMBER_ARGUMENT ? standard_content(holder) : member->type;
    return wrap(fields, holder, member, find(fields, type, offset - member->offset, depth + 1));
}

static const struct field *find_in_struct(struct fields *fields, struct type *type, uint64_t offset,
                                          int depth)
{
    const GArray *members = type_members(type);
    unsigned low = 0;
    for (unsigned high = members->len; low < high;) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(members, struct member, middle).offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    const struct member *member = low ? &g_array_index(members, struct member, low - 1) : NULL;
    if (!member)
        return fields_by_id(fields, 0);
    uint64_t inside = offset - member->offset;
    if (inside < member->type->size || !member->type->size ||
        (low == members->len && type_has_open_end(type)))
        return find_in_member(fields, type, member, offset, depth);
    /* After the last member may come a virtual base. */
    return low == members->len && offset >= member->offset + member->type->size + WORD - 1
               ? fields_by_id(fields, 0)
               : leaf(fields, FIELD_BYTES, NULL);
}

static const struct field *find_in_union(struct fields *fields, struct type *type, uint64_t offset,
                                         int depth)
{
    const GArray *members = type_members(type);
    const struct field *pointers = NULL, *number = leaf(fields, FIELD_BYTES, NULL);
    unsigned count = 0;
    for (unsigned i = members->len; i-- > 0;) {
        const struct member *member = &g_array_index(members, struct member, i);
        if (member->type->size && offset >= member->type->size)
            continue;
        for (const struct field *field = find_in_member(fields, type, member, offset, depth); field;
             field = field->other) {
            struct field alternative = *field;
            alternative.other = pointers;
            alternative.may_be_unused = true;
            if (field->role == FIELD_WORD)
                number = leaf(fields, FIELD_WORD, NULL);
            else if (field->role > FIELD_WORD && count++ < MOST_ALTERNATIVES)
                pointers = fields_intern(fields, alternative);
        }
    }
    return count > MOST_ALTERNATIVES ? leaf(fields, FIELD_WORD, NULL) : pointers ?: number;
}

static const struct field *find_anew(struct fields *fields, struct type *type, uint64_t offset,
                                     int depth)
{
    if (standard_role(type) == STANDARD_RAW_BYTES)
        return find(fields, template_argument(type->module, &type->die, NULL), offset, depth + 1);
    switch (type->kind) {
    case TYPE_POINTER: {
        enum standard_role role = standard_role(type_target(type));
        bool is_link = role == STANDARD_LINKS || role == STANDARD_NODE;
        return offset ? leaf(fields, FIELD_BYTES, NULL)
                      : leaf(fields, is_link ? FIELD_LINK : FIELD_RAW, type->target);
    }
    case TYPE_SCALAR:
        return leaf(fields, type->size >= WORD ? FIELD_WORD : FIELD_BYTES, NULL);
    case TYPE_ARRAY:
        return type->target && type->target->size
                   ? fields_in_array(
                         fields, find(fields, type->target, offset % type->target->size, depth + 1))
                   : leaf(fields, FIELD_WORD, NULL);
    case TYPE_STRUCT:
        return find_in_struct(fields, type, offset, depth);
    case TYPE_UNION:
        return find_in_union(fields, type, offset, depth);
    default: {
        struct field field = *leaf(fields, FIELD_WORD, type);
        apply_standard_class(fields, type, &field);
        return fields_intern(fields, field);
    }
    }
}

static const struct field *find(struct fields *fields, struct type *type, uint64_t offset,
                                int depth)
{
    uint64_t key = key_of_two((uintptr_t)type, offset);
    const struct remembered *known = map_find(&fields->by_place, key);
    if (known)
        return known->field;
    if (!type || depth == DEEPEST_ENTRY || !fields->steps_left)
        return fields_by_id(fields, 0);
    fields->steps_left--;
    const struct field *field = find_anew(fields, type, offset, depth);
    if (offset < REMEMBERED_OFFSETS)
        ((struct remembered *)map_insert(&fields->by_place, key))->field = field;
    return field;
}

const struct field *fields_at(struct fields *fields, struct type *type, uint64_t offset)
{
    fields->steps_left = MOST_STEPS;
    return find(fields, type, offset, 0);
}

const struct field *fields_undecided(struct fields *fields, const struct field *field)
{
    uint64_t key = key_of_pointers(field, NULL);
    const struct remembered *known = map_find(&fields->by_wrapping, key);
    if (known)
        return known->field;
    size_t length = strlen(field->label);
    for (const struct field *other = field->other; other; other = other->other)
        while (length &&
               (strncmp(field->label, other->label, length) != 0 ||
                !strchr(".[", field->label[length]) || !strchr(".[", other->label[length])))
            length--;
    struct field common = {.role = FIELD_WORD,
                           .label =
                               type_commons_keep(fields->commons, g_strndup(field->label, length))};
    const struct field *found = fields_intern(fields, common);
    return ((struct remembered *)map_insert(&fields->by_wrapping, key))->field = found;
}
