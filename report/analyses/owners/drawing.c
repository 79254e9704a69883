/* A box stands for what one path holds, and an arrow for a field. Red closes a cycle. */
#include "analyses/owners/drawing.h"

#include "analyses/owners/merged.h"
#include "core/arrays.h"

enum { MOST_CHOSEN = 6, FAN = 4, MOST_BOXES = 32 };

enum legend { LEGEND_CHOSEN, LEGEND_EXPIRED, LEGEND_OWNS, LEGEND_LOOKS, LEGEND_CYCLE, LEGENDS };

static const struct viz_legend_entry legend[LEGENDS] = {
    [LEGEND_CHOSEN] = {"the objects in question", .emphasis = VIZ_CAUTION},
    [LEGEND_EXPIRED] = {"no owner is left", .emphasis = VIZ_DEAD},
    [LEGEND_OWNS] = {"owns", VIZ_PLAIN, .is_edge = true},
    [LEGEND_LOOKS] = {"only points at", VIZ_MUTED, .is_edge = true, .dashed = true},
    [LEGEND_CYCLE] = {"closes a cycle", VIZ_GUILTY, .is_edge = true},
};

struct drawing {
    struct owners *owners;
    struct viz_node *graph;
    GHashTable *chosen; /* an owner to those of its groups that were asked about */
    GHashTable *boxes;  /* an owner to its number + 1 */
    GHashTable *arrows; /* of shares, so that like ones are drawn once */
    bool is_explained[LEGENDS];
};

/* Storage between a container and its elements gets no box. */
static const struct owner *visible(const struct drawing *drawing, const struct owner *owner)
{
    while (owner->parent->field && !g_hash_table_contains(drawing->chosen, owner)) {
        struct content content = contents_main(owner->groups);
        if (content.count && !content.is_storage)
            break;
        owner = owner->parent;
    }
    return owner;
}

static const char *field_words(const struct drawing *drawing, const struct owner *owner,
                               const struct owner *holder)
{
    g_autoptr(GArray) path = heap_path(drawing->owners->heap, owner->field);
    const struct heap_step *last = &g_array_index(path, struct heap_step, path->len - 1);
    if (owner == holder || !last->holder)
        return NULL;
    /* A lambda that lies inside its std::function has no box, so the arrow names it. */
    bool has_box = !heap_is_lambda(last->holder) || last->holder->count;
    return has_box ? last->field : owner_label(drawing->owners, owner, holder);
}

static void add_arrow(struct drawing *drawing, unsigned from, unsigned to, const char *label,
                      enum legend style)
{
    drawing->is_explained[style] = true;
    viz_graph_edge(drawing->graph,
                   (struct viz_edge){from, to, label, .emphasis = legend[style].emphasis,
                                     .dashed = legend[style].dashed});
}

static unsigned add_contents(struct drawing *drawing, const struct owner *owner)
{
    const GPtrArray *chosen = g_hash_table_lookup(drawing->chosen, owner);
    struct content content = contents_main(chosen ?: owner->groups);
    struct viz_vertex vertex = {content.type
                                    ?: content.count == 1 ? "block"
                                                          : "blocks",
                                .frame = content.site, .count = content.count,
                                .bytes = content.total_bytes};
    g_autofree char *storage = content.is_storage ? content_words(&content) : NULL;
    if (storage)
        vertex = (struct viz_vertex){storage, .frame = content.site, .bytes = content.total_bytes};
    if (!owner->parent->field && (!content.count || content.is_storage))
        vertex =
            (struct viz_vertex){owner->words, storage ?: content.type, .bytes = owner->total_bytes};
    vertex.emphasis = owner->is_expired ? VIZ_DEAD : chosen ? VIZ_CAUTION : VIZ_PLAIN;
    drawing->is_explained[LEGEND_EXPIRED] |= vertex.emphasis == VIZ_DEAD;
    drawing->is_explained[LEGEND_CHOSEN] |= vertex.emphasis == VIZ_CAUTION;
    unsigned box = viz_graph_vertex(drawing->graph, vertex);
    enum root_kind root = owner->field->root;
    if (root && vertex.label != owner->words) {
        bool is_lost = root == ROOT_LOST || root == ROOT_CYCLE;
        struct viz_vertex start = {owner->words, .emphasis = is_lost ? VIZ_MUTED : VIZ_PLAIN};
        viz_graph_edge(drawing->graph,
                       (struct viz_edge){viz_graph_vertex(drawing->graph, start), box,
                                         .emphasis = start.emphasis, .dashed = is_lost});
    }
    return box;
}

/* Draws its holders first, if they are not there yet. */
static unsigned box_of(struct drawing *drawing, const struct owner *owner)
{
    unsigned known = GPOINTER_TO_UINT(g_hash_table_lookup(drawing->boxes, owner));
    if (known)
        return known - 1;
    const struct owner *holder = owner->parent->field ? visible(drawing, owner->parent) : NULL;
    unsigned from = holder ? box_of(drawing, holder) : 0, box = add_contents(drawing, owner);
    g_hash_table_insert(drawing->boxes, (void *)owner, GUINT_TO_POINTER(box + 1));
    if (holder)
        add_arrow(drawing, from, box, field_words(drawing, owner, holder),
                  owner->field->grip == GRIP_WEAK ? LEGEND_LOOKS : LEGEND_OWNS);
    return box;
}

static bool has_room(const struct drawing *drawing)
{
    return g_hash_table_size(drawing->boxes) < MOST_BOXES;
}

static void add_held(struct drawing *drawing, const struct owner *owner, unsigned depth)
{
    unsigned drawn = 0;
    EACH_POINTER (const struct owner, child, owner->children) {
        if (!depth || !child->total_bytes || child->is_expired || drawn++ >= FAN ||
            !has_room(drawing))
            continue;
        bool is_storage = visible(drawing, child) != child;
        if (!is_storage)
            box_of(drawing, child);
        add_held(drawing, child, depth - !is_storage);
    }
}

static void add_share(struct drawing *drawing, const struct heap_share *share, unsigned to)
{
    const struct owner *owner = owners_find(drawing->owners, share->field);
    const struct heap_group *group = share->field->holder;
    const struct owner *holder =
        group ? visible(drawing, owners_find(drawing->owners, group->field)) : owner;
    if (holder->is_expired ||
        !g_hash_table_add(drawing->arrows, g_strdup_printf("%p %u", (void *)owner, to)))
        return;
    enum legend style = share->closes_cycle                 ? LEGEND_CYCLE
                        : share->owns && !owner->is_expired ? LEGEND_OWNS
                                                            : LEGEND_LOOKS;
    /* A root that holds nothing else has no contents to draw. */
    unsigned from =
        holder->groups->len
            ? box_of(drawing, holder)
            : viz_graph_vertex(drawing->graph, (struct viz_vertex){holder->words, .count = 0});
    add_arrow(drawing, from, to, field_words(drawing, owner, holder), style);
}

/* The other owners of everything on the way up, and the onlookers of the chosen. */
static void add_shares(struct drawing *drawing, const struct heap_group *chosen)
{
    for (const struct heap_group *group = chosen; group; group = group->field->holder) {
        unsigned drawn = 0;
        const struct owner *held = visible(drawing, owners_find(drawing->owners, group->field));
        for (const struct heap_share *share = group->shares; share; share = share->next)
            if (share->closes_cycle ||
                ((share->owns || group == chosen) && drawn++ < FAN && has_room(drawing)))
                add_share(drawing, share, box_of(drawing, held));
    }
}

static int heaviest_first(const void *left, const void *right)
{
    const struct heap_group *a = *(struct heap_group *const *)left,
                            *b = *(struct heap_group *const *)right;
    return ORDER(heap_is_expired(a->field), heap_is_expired(b->field))
               ?: ORDER(b->total_bytes, a->total_bytes);
}

/* Gives the groups that are drawn. */
static GPtrArray *choose(struct drawing *drawing, const GPtrArray *groups)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    g_ptr_array_extend(sorted, (GPtrArray *)groups, NULL, NULL);
    g_ptr_array_sort(sorted, heaviest_first);
    GPtrArray *drawn = g_ptr_array_new();
    EACH_POINTER (struct heap_group, group, sorted) {
        struct owner *owner = owners_find(drawing->owners, group->field);
        GPtrArray *own = g_hash_table_lookup(drawing->chosen, owner);
        if (!own && g_hash_table_size(drawing->chosen) == MOST_CHOSEN)
            continue;
        if (!own)
            g_hash_table_insert(drawing->chosen, owner, own = g_ptr_array_new());
        g_ptr_array_add(own, group);
        g_ptr_array_add(drawn, group);
    }
    return drawn;
}

void owners_draw(const struct heap_tree *heap, const GPtrArray *groups, unsigned depth,
                 struct viz_node *parent)
{
    g_autoptr(GHashTable) chosen =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) boxes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) arrows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct drawing drawing = {owners_merge(heap), viz_graph(parent, "graph", "who holds what"),
                              chosen, boxes, .arrows = arrows};
    g_autoptr(GPtrArray) drawn = choose(&drawing, groups);
    EACH_POINTER (const struct heap_group, group, drawn)
        box_of(&drawing, owners_find(drawing.owners, group->field));
    EACH_POINTER (const struct heap_group, group, drawn)
        add_shares(&drawing, group);
    g_autoptr(GHashTable) followed = g_hash_table_new(NULL, NULL);
    EACH_POINTER (const struct heap_group, group, drawn) {
        struct owner *owner = owners_find(drawing.owners, group->field);
        if (g_hash_table_add(followed, owner))
            add_held(&drawing, owner, depth);
    }
    for (unsigned i = 0; i < LEGENDS; i++)
        if (drawing.is_explained[i])
            viz_graph_legend(drawing.graph, legend[i]);
    owners_free(drawing.owners);
}
