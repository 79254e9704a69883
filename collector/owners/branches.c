/* Finds the branch for a block. Like blocks share one, so that the tree stays small. */
#include "owners/tree.h"

/* Beyond this, new kinds of blocks go straight under their root. */
enum { MOST_BRANCHES = 1 << 19 };

/* A type with several links to its own kind would have a branch for each order of them. */
enum { MOST_LIKES = 2 };

struct known_branch {
    uint64_t key;
    uint32_t index;
    uint8_t likes;
};

void tree_init(struct tree *tree, const struct typing *typing)
{
    *tree = (struct tree){typing,
                          g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct branch)), 1),
                          g_new0(uint32_t, typing->graph->count),
                          g_new0(uint32_t, typing->entries->len),
                          MAP_OF(struct share),
                          MAP_OF(struct known_branch),
                          MAP_OF(struct known_branch),
                          0};
    ask_for_huge_pages(tree->group_of, typing->graph->count * sizeof *tree->group_of);
}

void tree_clear(struct tree *tree)
{
    g_array_unref(tree->branches);
    g_free(tree->group_of);

    g_free(tree->entry_holders);
    map_clear(&tree->shares);
    map_clear(&tree->by_content);
    map_clear(&tree->by_way);
}

static uint32_t find_or_add(struct tree *tree, struct branch branch)
{
    uint64_t numbers = (uint64_t)branch.parent << 32 | (uint64_t)branch.site << 8 |
                       branch.root << 4 | (branch.grip == GRIP_WEAK) << 1 | branch.is_storage;
    uint64_t key = key_of_two(key_of_two(numbers, (uintptr_t)(branch.name ?: branch.type)),
                              (uintptr_t)branch.function);
    struct known_branch *known = map_insert(&tree->by_content, key);
    if (!known->index) {
        branch.depth = tree_branch(tree, branch.parent)->depth + 1;
        known->index = g_array_append_val(tree->branches, branch)->len - 1;
    }
    return known->index;
}

static const char *keep(const struct tree *tree, const char *text)
{
    return type_commons_keep(&tree->typing->knowledge->commons, g_strdup(text));
}

uint32_t tree_root(struct tree *tree, enum root_kind kind, const char *name)
{
    return find_or_add(
        tree, (struct branch){.root = kind, .name = keep(tree, name), .grip = GRIP_UNKNOWN});
}

static uint32_t blockless_group(struct tree *tree, uint32_t field, struct type *type)
{
    return find_or_add(tree, (struct branch){field, .type = type_name(type), .site = NO_SITE});
}

uint32_t tree_variable(struct tree *tree, const struct variable *variable)
{
    struct branch root = {.root = variable->function ? ROOT_LOCAL : ROOT_GLOBAL,
                          .name = variable->name,
                          .function = variable->function,
                          .grip = GRIP_STRONG};
    return blockless_group(tree, find_or_add(tree, root), variable->type);
}

static enum grip grip_of(struct way way)
{
    if (way.claim == CLAIM_STRONG)
        return GRIP_STRONG;
    if (way.claim == CLAIM_WEAK)
        return GRIP_WEAK;
    return way.field->role == FIELD_RAW && way.claim > CLAIM_FAINT ? GRIP_RAW : GRIP_UNKNOWN;
}

/* Where a word is no pointer by its type, naming that field would mislead. */
static const char *label_of(struct way way)
{
    return way.claim == CLAIM_STALE ? NULL : way.field->label;
}

static uint32_t ancestor_at(const struct tree *tree, uint32_t index, unsigned depth)
{
    while (tree_branch(tree, index)->depth > depth)
        index = tree_branch(tree, index)->parent;
    return index;
}

uint32_t tree_field_of(struct tree *tree, struct way way)
{
    enum { FIRST_GROUP = 2, LEVELS_OF_A_CLOSURE = 4 };
    struct branch field = {way.holder, .name = label_of(way), .grip = grip_of(way),
                           .pointee = way.field->pointee};
    if (tree->branches->len >= MOST_BRANCHES ||
        tree_branch(tree, way.holder)->depth + LEVELS_OF_A_CLOSURE > DEEPEST_BRANCH) {
        field.parent = ancestor_at(tree, way.holder, FIRST_GROUP);
        field.name = keep(tree, "...");
    } else if (field.name && way.field->closure) {
        struct branch function = {way.holder, .name = field.name, .grip = GRIP_STRONG};
        field.parent = blockless_group(tree, find_or_add(tree, function), way.field->closure);
        field.name = way.field->closure_label;
    }
    return find_or_add(tree, field);
}

/* As the nodes of a list are. Without types, the size has to do. */
static bool are_alike(const struct tree *tree, uint32_t from, uint32_t target)
{
    if (from == NO_NODE)
        return false;
    const struct node *nodes = tree->typing->graph->nodes;
    const char *a = typing_of(tree->typing, from)->name, *b = typing_of(tree->typing, target)->name;
    return a || b
               ? a == b
               : nodes[from].site == nodes[target].site || nodes[from].bytes == nodes[target].bytes;
}

/*
 * The field further up that is this one again, as in a scene graph. With an untyped pointer in
 * between it may be another use of a generic container, unless it has the same site.
 */
static uint32_t find_recursion(const struct tree *tree, struct way way)
{
    const char *type = typing_of(tree->typing, way.target)->name;
    uint32_t site = tree->typing->graph->nodes[way.target].site;
    const char *holder_type = tree_branch(tree, way.holder)->type;
    bool is_typed = way.field->pointee;
    for (uint32_t at = way.holder; at != TOP;) {
        const struct branch *group = tree_branch(tree, at),
                            *field = tree_branch(tree, group->parent);
        /* In C, structs of several types may start with the same link. */
        bool is_same_link = is_typed && way.field->role == FIELD_RAW && field->grip == GRIP_RAW &&
                            way.field->pointee->kind == TYPE_STRUCT &&
                            types_are_same(field->pointee, way.field->pointee);
        bool is_again = !field->root && field->name == label_of(way) &&
                        tree_branch(tree, field->parent)->site != NO_SITE &&
                        (is_same_link || (tree_branch(tree, field->parent)->type == holder_type &&
                                          (holder_type || !is_typed)));
        if (is_again && (is_typed || (group->site == site && group->type == type)))
            return group->parent;
        is_typed &= field->pointee != NULL;
        at = field->parent;
    }
    return TOP;
}

static struct known_branch choose_field(struct tree *tree, struct way way, bool is_alike)
{
    const struct branch holder = *tree_branch(tree, way.holder);
    const char *label = label_of(way);
    bool is_owned = way.claim > CLAIM_WEAK && !way.field->closure;
    bool is_internal =
        way.field->role == FIELD_LINK || typing_of(tree->typing, way.target)->is_storage;
    /* The nodes and buffers of one container are all in its field. */
    if (is_owned && holder.is_storage && is_internal && label && !*label &&
        way.field->role != FIELD_BUFFER && way.field->role != FIELD_STRONG)
        return (struct known_branch){.index = holder.parent};
    if (!is_owned || holder.is_storage)
        return (struct known_branch){.index = tree_field_of(tree, way)};
    uint8_t likes = !is_alike ? 0 : label ? holder.likes + 1 : MOST_LIKES;
    uint32_t above = find_recursion(tree, way);
    if (is_alike && holder.likes == MOST_LIKES)
        way.holder = tree_branch(tree, holder.parent)->parent;
    return (struct known_branch){0, above ?: tree_field_of(tree, way), MIN(likes, MOST_LIKES)};
}

uint32_t tree_field_for(struct tree *tree, struct way way, uint8_t *likes)
{
    const struct typing *typing = tree->typing;
    bool is_alike = are_alike(tree, way.from, way.target);
    uint64_t key = key_of_two(
        (uint64_t)way.holder << 32 | (uint64_t)way.field->id << 4 | way.claim << 1 | is_alike,
        (uint64_t)typing->of_block[way.target] << 32 | typing->graph->nodes[way.target].site);
    const struct known_branch *known = map_find(&tree->by_way, key);
    struct known_branch found = known ? *known : choose_field(tree, way, is_alike);
    found.key = key;
    if (!known && tree->by_way.count < (size_t)MOST_BRANCHES * 4)
        *(struct known_branch *)map_insert(&tree->by_way, key) = found;
    *likes = found.likes;
    return found.index;
}

void tree_put(struct tree *tree, uint32_t field, uint32_t node, uint8_t likes)
{
    const struct node *block = &tree->typing->graph->nodes[node];
    const struct block_type *type = typing_of(tree->typing, node);
    uint32_t index =
        find_or_add(tree, (struct branch){field, .type = type->name, .site = block->site,
                                          .is_storage = type->is_storage,
                                          .looks_counted = type->looks_counted, .likes = likes});
    struct branch *group = tree_branch(tree, index);
    const struct branch *holder = tree_branch(tree, field);
    group->count += block->site != ANCHOR_SITE;
    group->bytes += block->bytes;
    if (type->name || (!holder->root && holder->name && strcmp(holder->name, "...") != 0))
        tree->explained_bytes += block->bytes;
    tree->group_of[node] = index;
}
