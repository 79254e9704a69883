/* Judges each pointer by its field, and sets aside those in elements that have been destroyed. */
#include "owners/claims.h"

#include "types/standard.h"

struct judging {
    const struct typing *typing;
    struct map used_parts;
    struct map doubted;
    uint32_t previous_target;
};

/* A control block at which a shared_ptr in a union points. */
struct doubted {
    uint64_t key; /* 1 + the node */
    uint32_t sure_owners;
};

static void note_used_part(struct judging *judging, const struct field *field,
                           struct pointer pointer)
{
    uint32_t target = pointer.target;
    /* A full buffer may end where another begins. An empty one follows the pointer to its start. */
    if (!pointer.inside && judging->previous_target != target)
        return;
    /* A container that was destroyed still points at where its buffer was. */
    const struct block_type *buffer = typing_of(judging->typing, target);
    if (!types_are_same(buffer->type, field->pointee))
        return;
    bool is_new = !map_find(&judging->used_parts, (uint64_t)target + 1);
    struct used_part *part = map_insert(&judging->used_parts, (uint64_t)target + 1);
    if (is_new)
        part->until = UINT32_MAX;
    if (field->role == FIELD_USED_FROM)
        part->from = (uint32_t)pointer.inside;
    else
        part->until = MAX(part->until == UINT32_MAX ? 0 : part->until, (uint32_t)pointer.inside);
}

/* A smart pointer in an empty optional keeps its value, while the memory goes to other uses. */
static bool is_of_other_type(const struct typing *typing, const struct field *field,
                             struct pointer pointer)
{
    const struct block_type *target = typing_of(typing, pointer.target);
    struct type *pointee = field->pointee;
    if (!pointee || pointee->kind != TYPE_STRUCT || pointee->size <= sizeof(uint64_t))
        return false;
    return pointer.inside + pointee->size > typing->graph->nodes[pointer.target].bytes ||
           (target->evidence >= EVIDENCE_VTABLE && !pointer.inside &&
            !type_starts_with(target->type, pointee, true));
}

/* The last node of a list points back at the list, which lies in its owner. */
static enum claim claim_of_link(const struct typing *typing, struct pointer pointer)
{
    const struct block_type *target = typing_of(typing, pointer.target);
    if (pointer.inside)
        return target->type ? CLAIM_STALE : CLAIM_INTERIOR;
    return !target->type                                  ? CLAIM_PLAIN
           : standard_role(target->type) == STANDARD_NODE ? CLAIM_STRONG
                                                          : CLAIM_STALE;
}

static enum claim claim_of(const struct typing *typing, const struct field *field,
                           struct pointer pointer)
{
    switch (field->role) {
    case FIELD_NONE:
    case FIELD_WORD:
        return CLAIM_PLAIN;
    case FIELD_BYTES:
        return CLAIM_FAINT;
    case FIELD_RAW:
        return pointer.inside > typing_of(typing, pointer.target)->header ? CLAIM_INTERIOR
                                                                          : CLAIM_PLAIN;
    case FIELD_STRONG:
        return is_of_other_type(typing, field, pointer) ? CLAIM_FAINT : CLAIM_STRONG;
    case FIELD_BUFFER:
        return pointer.inside > typing_of(typing, pointer.target)->header ? CLAIM_INTERIOR
               : is_of_other_type(typing, field, pointer)                 ? CLAIM_FAINT
                                                                          : CLAIM_STRONG;
    case FIELD_LINK:
        return claim_of_link(typing, pointer);
    case FIELD_WEAK:
        return CLAIM_WEAK;
    default:
        return CLAIM_STALE;
    }
}

static bool is_expired(const struct typing *typing, uint32_t node)
{
    if (typing->graph->nodes[node].owners)
        return false;
    struct type *type = typing_of(typing, node)->type;
    enum standard_role role = standard_role(type);
    return role == STANDARD_COUNTS || (role == STANDARD_BOX && strstr(type->bare_name, "_ptr_"));
}

static bool points_at_counts(const struct field *field)
{
    return field->role == FIELD_STRONG && standard_role(field->pointee) == STANDARD_COUNTS;
}

static struct claimed judge(struct judging *judging, const struct field *field,
                            struct pointer pointer)
{
    if (field->role == FIELD_USED_FROM || field->role == FIELD_USED_UNTIL)
        note_used_part(judging, field, pointer);
    if (field->may_be_unused && points_at_counts(field))
        map_insert(&judging->doubted, (uint64_t)pointer.target + 1);
    judging->previous_target = pointer.target;
    enum claim claim = claim_of(judging->typing, field, pointer);
    /* Only weak pointers keep the memory of an object that has no owner left. */
    if (claim != CLAIM_WEAK && is_expired(judging->typing, pointer.target))
        claim = CLAIM_STALE;
    return (struct claimed){.field = field->id, .claim = claim};
}

/* A list with links both ways is owned forward, or else each end would get half of it. */
static bool is_back_link(const struct graph *graph, const struct field *field, uint32_t node,
                         uint32_t target)
{
    enum { CHECKED_POINTERS = 32 };
    if (!field->is_named_previous)
        return false;
    uint32_t first = graph->first_edge[target];
    for (uint32_t i = first; i < MIN(graph->first_edge[target + 1], first + CHECKED_POINTERS); i++)
        if (graph->edges[i].target == node)
            return true;
    return false;
}

static void judge_entries(struct claims *claims, struct judging *judging)
{
    const struct typing *typing = claims->typing;
    for (unsigned i = 0; i < typing->entries->len; i++) {
        const struct entry *entry = &g_array_index(typing->entries, struct entry, i);
        struct claimed *claimed = &claims->of_entry[i];
        *claimed = judge(judging, typing_field_of(typing, entry),
                         (struct pointer){entry->address, entry->target, entry->inside});
        if (entry->variable == NO_VARIABLE &&
            graph_root(typing->graph, entry->root)->kind == ROOT_THREAD)
            claimed->claim = MIN(claimed->claim, CLAIM_FAINT);
        if (entry->variable != NO_VARIABLE &&
            g_array_index(typing->variables, struct variable, entry->variable).may_be_moved)
            claimed->claim = MIN(claimed->claim, CLAIM_PLAIN);
        /* A raw local is mostly an argument, so it must not outrank a global's pointer into the
         * block. */
        if (claimed->claim == CLAIM_PLAIN && entry->variable != NO_VARIABLE &&
            g_array_index(typing->variables, struct variable, entry->variable).function)
            claimed->is_modest = true;
    }
}

static void set_destroyed_aside(struct claims *claims, const struct judging *judging, uint32_t node)
{
    const struct graph *graph = claims->typing->graph;
    const struct used_part *part = typing_of(claims->typing, node)->is_storage
                                       ? map_find(&judging->used_parts, (uint64_t)node + 1)
                                       : NULL;
    if (!part && !is_expired(claims->typing, node))
        return;
    GRAPH_EACH_EDGE (edge, graph, node)
        if (!part || edge->offset < part->from || edge->offset >= part->until)
            claims->of_edge[edge - graph->edges].claim = CLAIM_STALE;
}

typedef void pointer_visitor(struct claims *claims, struct judging *judging,
                             struct claimed *claimed, uint32_t target);

static inline __attribute__((always_inline)) void
each_pointer(struct claims *claims, struct judging *judging, pointer_visitor *visit)
{
    const struct graph *graph = claims->typing->graph;
    const GArray *entries = claims->typing->entries;
    for (unsigned i = 0; i < entries->len; i++)
        visit(claims, judging, &claims->of_entry[i],
              g_array_index(entries, struct entry, i).target);
    for (uint32_t edge = 0; edge < graph->first_edge[graph->count]; edge++) {
        __builtin_prefetch(&claims->best[graph->edges[graph_edge_ahead(graph, edge)].target], 1);
        visit(claims, judging, &claims->of_edge[edge], graph->edges[edge].target);
    }
}

static struct doubted *doubted_at(const struct claims *claims, const struct judging *judging,
                                  struct claimed claimed, uint32_t target)
{
    return claimed.claim == CLAIM_STRONG && points_at_counts(claimed_field(claims, claimed))
               ? map_find(&judging->doubted, (uint64_t)target + 1)
               : NULL;
}

static void count_sure_owner(struct claims *claims, struct judging *judging,
                             struct claimed *claimed, uint32_t target)
{
    struct doubted *doubted = doubted_at(claims, judging, *claimed, target);
    if (doubted)
        doubted->sure_owners += !claimed_field(claims, *claimed)->may_be_unused;
}

/* An optional that was reset keeps both words. The count shows that others are all the owners. */
static void set_unused_aside(struct claims *claims, struct judging *judging,
                             struct claimed *claimed, uint32_t target)
{
    const struct doubted *doubted = doubted_at(claims, judging, *claimed, target);
    const struct field *field = claimed_field(claims, *claimed);
    unsigned owners = doubted ? claims->typing->graph->nodes[target].owners : MANY_OWNERS;
    if (!field->may_be_unused || owners == MANY_OWNERS || doubted->sure_owners < owners)
        return;
    claimed->claim = CLAIM_STALE;
    const struct field *before = claimed != claims->of_entry && claimed != claims->of_edge
                                     ? claimed_field(claims, claimed[-1])
                                     : NULL;
    if (before && before->may_be_unused && before->label == field->label &&
        !points_at_counts(before))
        claimed[-1].claim = CLAIM_STALE;
}

static void raise_best(struct claims *claims, struct judging *judging, struct claimed *claimed,
                       uint32_t target)
{
    (void)judging;
    claims->best[target] =
        MAX(claims->best[target], claimed->is_modest ? CLAIM_INTERIOR : claimed->claim);
}

void claims_find(struct claims *claims, const struct typing *typing)
{
    const struct graph *graph = typing->graph;
    *claims = (struct claims){typing, g_new(struct claimed, graph->first_edge[graph->count] + 1),
                              g_new(struct claimed, typing->entries->len),
                              .best = g_new0(uint8_t, graph->count)};
    ask_for_huge_pages(claims->of_edge, graph->first_edge[graph->count] * sizeof *claims->of_edge);
    ask_for_huge_pages(claims->best, graph->count);
    struct judging judging = {typing, MAP_OF(struct used_part), MAP_OF(struct doubted), NO_NODE};
    judge_entries(claims, &judging);
    for (uint32_t node = 0; node < graph->count; node++) {
        for (struct edge_walk walk = edge_walk_begin(graph, node); edge_walk_next(&walk);) {
            typing_prefetch(typing, graph->edges[graph_edge_ahead(graph, walk.edge)].target);
            const struct field *field = typing_field_in(typing, node, walk.pointer);
            struct claimed claimed = judge(&judging, field, walk.pointer);
            if (claimed.claim == CLAIM_PLAIN &&
                is_back_link(graph, field, node, walk.pointer.target))
                claimed.claim = CLAIM_INTERIOR;
            claims->of_edge[walk.edge - 1] = claimed;
        }
    }
    for (uint32_t node = 0; node < graph->count; node++)
        if (graph->first_edge[node] < graph->first_edge[node + 1])
            set_destroyed_aside(claims, &judging, node);
    if (judging.doubted.count) {
        each_pointer(claims, &judging, count_sure_owner);
        each_pointer(claims, &judging, set_unused_aside);
    }
    each_pointer(claims, &judging, raise_best);
    claims->used_parts = judging.used_parts;
    map_clear(&judging.doubted);
}

void claims_clear(struct claims *claims)
{
    g_free(claims->of_edge);
    g_free(claims->of_entry);
    g_free(claims->best);
    map_clear(&claims->used_parts);
}
