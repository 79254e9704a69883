/* Says which field a pointer lies in, also where that depends on what it points at. */
#include "owners/typing.h"

#include "types/standard.h"
#include "types/tags.h"

struct edge_walk edge_walk_begin(const struct graph *graph, uint32_t node)
{
    return (struct edge_walk){graph, graph->nodes[node].start, graph->first_edge[node],
                              graph->first_edge[node + 1], .interior = UINT32_MAX};
}

static uint32_t find_interior(const struct graph *graph, uint32_t edge)
{
    uint32_t low = 0;
    for (uint32_t high = graph->interiors->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (g_array_index(graph->interiors, struct interior, middle).edge < edge)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool edge_walk_next(struct edge_walk *walk)
{
    if (walk->edge == walk->end)
        return false;
    const struct edge *edge = &walk->graph->edges[walk->edge];
    walk->pointer = (struct pointer){walk->start + edge->offset, edge->target, 0};
    if (edge->is_interior) {
        if (walk->interior == UINT32_MAX)
            walk->interior = find_interior(walk->graph, walk->edge);
        walk->pointer.inside =
            g_array_index(walk->graph->interiors, struct interior, walk->interior++).offset;
    }
    walk->edge++;
    return true;
}

struct type *typing_tag(const struct typing *typing, uint64_t value, bool is_vtable)
{
    const struct typed_load *load = load_around(typing->loads, value);
    if (!load)
        return NULL;
    uint64_t address = value - load->bias;
    uint64_t key = key_of_two((uintptr_t)load->module + is_vtable, address);
    const struct known_tag *known = map_find(&typing->knowledge->tags, key);
    if (known)
        return known->type;
    struct type *type =
        is_vtable ? type_of_vtable(load->module, address) : type_of_manager(load->module, address);
    return ((struct known_tag *)map_insert(&typing->knowledge->tags, key))->type = type;
}

static bool is_known_as(const struct typing *typing, uint32_t node, struct type *type)
{
    return types_are_same(typing_of(typing, node)->type, type);
}

/* libstdc++ keeps a small object in place only if copying its bytes copies it. */
static bool is_kept_apart(const struct typing *typing, const struct field *erased,
                          struct type *object, struct pointer pointer)
{
    if (object->size > erased->erased.room || is_known_as(typing, pointer.target, object))
        return true;
    enum field_role first = fields_at(typing->knowledge->fields, object, 0)->role;
    return first != FIELD_RAW && first != FIELD_WORD && !erased->erased.offset;
}

/* What the bytes of a std::function or std::any hold. */
static const struct field *unerase(const struct typing *typing, const struct field *erased,
                                   struct pointer pointer)
{
    struct fields *fields = typing->knowledge->fields;
    bool is_virtual = erased->erased.is_virtual;
    uint64_t tag = graph_tag_at(typing->graph, pointer.address + erased->erased.tag_distance);
    struct type *object = pointer.address ? typing_tag(typing, tag, is_virtual) : NULL;
    struct field field = {.role = FIELD_WORD, .label = erased->label};
    if (!object) {
        struct type *held = typing_of(typing, pointer.target)->type;
        field.role = held && type_is_lambda(held) && !is_virtual ? FIELD_STRONG : FIELD_WORD;
    } else if (!is_virtual && is_kept_apart(typing, erased, object, pointer)) {
        field.role = erased->erased.offset ? FIELD_BYTES : FIELD_STRONG;
        field.pointee = object;
    } else {
        const struct field *inner = fields_at(fields, object, erased->erased.offset);
        bool is_plain = !inner->other && inner->role != FIELD_ERASED;
        field.role = is_plain && inner->label ? inner->role : FIELD_WORD;
        field.pointee = is_plain ? inner->pointee : NULL;
        field.closure = standard_content(object);
        field.closure_label = inner->label;
    }
    return fields_intern(fields, field);
}

/* Could this member of a union be the one in use? */
static bool fits(const struct typing *typing, const struct field *field, struct pointer pointer)
{
    const struct block_type *known = typing_of(typing, pointer.target);
    struct type *pointee = field->pointee;
    if (!pointee)
        return false;
    if (known->evidence < EVIDENCE_ARRAY || !known->type) {
        uint64_t bytes = typing->graph->nodes[pointer.target].bytes;
        const uint32_t *edges = &typing->graph->first_edge[pointer.target];
        bool may_be_array =
            field->role == FIELD_BUFFER || (pointee->size == 1 && edges[0] == edges[1]);
        return !pointer.inside && pointee->size &&
               (may_be_array ? bytes % pointee->size == 0
                             : graph_bytes_near(typing->graph, pointer.target, pointee->size) ==
                                   pointee->size);
    }
    if (pointer.inside && !known->is_array)
        return type_starts_with(standard_content(known->type), pointee, false);
    return type_starts_with(known->type, pointee, false);
}

static const struct field *decide(const struct typing *typing, const struct field *field,
                                  struct pointer pointer)
{
    if (!field->other)
        return field->role == FIELD_ERASED ? unerase(typing, field, pointer) : field;
    const struct field *chosen = NULL;
    for (const struct field *each = field; each; each = each->other) {
        const struct field *one =
            each->role == FIELD_ERASED ? unerase(typing, each, pointer) : each;
        if (!fits(typing, one, pointer))
            continue;
        if (chosen && (chosen->label != one->label || chosen->role != one->role))
            return fields_undecided(typing->knowledge->fields, field);
        chosen = chosen ?: one;
    }
    return chosen ?: fields_undecided(typing->knowledge->fields, field);
}

const struct field *typing_field_at(const struct typing *typing, const struct block_type *type,
                                    uint64_t offset)
{
    struct fields *fields = typing->knowledge->fields;
    if (!type->type || offset < type->header || offset >= UINT32_MAX)
        return fields_by_id(fields, 0);
    offset -= type->header;
    if (!type->is_array)
        return offset < type->type->size ||
                       (type->evidence > EVIDENCE_PREFIX && type_has_open_end(type->type))
                   ? fields_at(fields, type->type, offset)
                   : fields_by_id(fields, 0);
    const struct field *field = fields_at(fields, type->type, offset % type->type->size);
    /* A container has said "[]" already. */
    return type->is_storage ? field : fields_in_array(fields, field);
}

const struct field *typing_field_in(const struct typing *typing, uint32_t node,
                                    struct pointer pointer)
{
    uint64_t offset = pointer.address - typing->graph->nodes[node].start;
    return decide(typing, typing_field_at(typing, typing_of(typing, node), offset), pointer);
}

const struct field *typing_field_of(const struct typing *typing, const struct entry *entry)
{
    struct fields *fields = typing->knowledge->fields;
    if (entry->variable == NO_VARIABLE)
        return fields_by_id(fields, 0);
    struct type *type = g_array_index(typing->variables, struct variable, entry->variable).type;
    return decide(typing, fields_at(fields, type, entry->offset),
                  (struct pointer){entry->address, entry->target, entry->inside});
}
