/* Grows outwards from the chosen objects: up through holders and parents, down through the rest. */
#include "analyses/lineage/sketch.h"

#include "analyses/holdings/causes.h"
#include "core/site.h"

/* Ties that are alike, and whose far ends are alike. All up to `hold` is its identity. */
struct bundle {
    uint32_t knot; /* 1 + that of the far end, if it has one */
    const char *name;
    const struct viz_frame *made_at, *line;
    unsigned traits;

    const struct hold *hold;
    GArray *members;
    int64_t count, holders;
};

enum {
    IS_OBJECT = 1,
    IS_DEAD = 2,
    IS_GUILTY = 4,
    IS_PARENT = 8,
    IS_PRESUMED = 16,
    WAS_FORCED = 32,
    HELD_WITH = 64
};

struct growth {
    struct sketch *sketch;
    struct sketch_limits limits;
    uint32_t *knot_of; /* for each object, 1 + its knot */
    GHashTable *known;
    GPtrArray *bundles;
    struct bundle *latest;
};

static guint hash_bundle(const void *key)
{
    const struct bundle *b = key;
    guint hash = g_direct_hash(b->name) * 31 + g_direct_hash(b->made_at);
    hash = hash * 31 + g_direct_hash(b->line);
    return hash * 31 + b->knot * 256 + b->traits;
}

static gboolean is_same_bundle(const void *left, const void *right)
{
    const struct bundle *a = left, *b = right;
    return a->knot == b->knot && a->name == b->name && a->made_at == b->made_at &&
           a->line == b->line && a->traits == b->traits;
}

static void free_bundle(void *bundle)
{
    g_array_unref(((struct bundle *)bundle)->members);
    g_free(bundle);
}

static void free_knot(void *knot)
{
    g_array_unref(((struct knot *)knot)->members);
    g_free(knot);
}

/* `far` is the object at the other end, if it is one. `hold` is NULL for a parent or child. */
static struct bundle identify(const struct growth *growth, uint32_t far, const struct hold *hold)
{
    const struct holdings *holdings = growth->sketch->holdings;
    struct bundle key = {.traits = hold ? 0 : IS_PARENT, .hold = hold};

    if (hold) {
        key.line = source_line(holdings, source_at(holdings, hold->source));
        bool is_guilty =
            holdings->causes && holdings->causes->is_guilty[hold - hold_at(holdings, 0)];
        key.traits = is_guilty * IS_GUILTY + hold->is_presumed * IS_PRESUMED;
    }
    if (far != NO_INDEX && growth->knot_of[far]) {
        key.knot = growth->knot_of[far];
    } else if (far != NO_INDEX) {
        key.name = object_source(holdings, far)->type;
        key.made_at = source_line(holdings, object_source(holdings, far));
        const struct tracked *object = object_at(holdings, far);
        key.traits += IS_OBJECT;
        if (!object->is_alive)
            key.traits += IS_DEAD + (object->references > 0) * WAS_FORCED;
    } else if (hold) {
        const struct place *place = holdings_place(holdings, hold->place);
        key.name = place ? place->name : NULL;
        key.made_at =
            place ? site_of(context_stack(holdings->context, place->allocated_stack)) : NULL;
        key.traits += hold->is_dead * IS_DEAD + hold->with * HELD_WITH;
    }
    return key;
}

static void gather(struct growth *growth, uint32_t far, const struct hold *hold)
{
    growth->sketch->holdings->drawing_work++;
    struct bundle key = identify(growth, far, hold);
    struct bundle *bundle = growth->latest && is_same_bundle(growth->latest, &key)
                                ? growth->latest
                                : g_hash_table_lookup(growth->known, &key);
    if (!bundle) {
        bundle = g_memdup2(&key, sizeof key);
        bundle->members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        g_hash_table_add(growth->known, bundle);
        g_ptr_array_add(growth->bundles, bundle);
    }
    growth->latest = bundle;
    bundle->count += hold ? hold->count : 1;
    bundle->holders += hold ? hold->holders : 1;
    if (key.traits & IS_OBJECT)
        g_array_append_val(bundle->members, far);
}

static unsigned add_knot(struct sketch *sketch, struct knot model)
{
    model.members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_ptr_array_add(sketch->knots, g_memdup2(&model, sizeof model));
    return sketch->knots->len - 1;
}

/* Gives the knot of a bundle's far end, and makes one like `model` if there is none. */
static unsigned knot_for(struct growth *growth, const struct bundle *bundle, struct knot model)
{
    struct sketch *sketch = growth->sketch;
    if (bundle->knot)
        return bundle->knot - 1;
    model.is_dead = bundle->traits & IS_DEAD;
    model.was_forced = bundle->traits & WAS_FORCED;
    if (!(bundle->traits & IS_OBJECT)) {
        const struct hold *hold = model.hold = bundle->hold;
        bool is_global = place_is_global(holdings_place(sketch->holdings, hold->place));
        for (unsigned i = 0; is_global && i < sketch->knots->len; i++)
            if (sketch_knot(sketch, i)->hold && sketch_knot(sketch, i)->hold->place == hold->place)
                return i;
        model.kind = KNOT_HOLDERS;
        model.count = is_global || hold->with == PAIRED_BY_NOTHING ? 1 : bundle->holders;
        return add_knot(sketch, model);
    }
    unsigned index = NO_INDEX;
    for (unsigned i = 0; i < bundle->members->len; i++) {
        uint32_t member = g_array_index(bundle->members, uint32_t, i);
        if (growth->knot_of[member])
            continue;
        index = index == NO_INDEX ? add_knot(sketch, model) : index;
        struct knot *knot = sketch_knot(sketch, index);
        growth->knot_of[member] = index + 1;
        g_array_append_val(knot->members, member);
        knot->count++;
        knot->bytes += knot->is_dead ? 0 : object_at(sketch->holdings, member)->bytes;
    }
    return index != NO_INDEX ? index
                             : growth->knot_of[g_array_index(bundle->members, uint32_t, 0)] - 1;
}

static int most_telling_first(const void *left, const void *right)
{
    const struct bundle *a = *(struct bundle *const *)left, *b = *(struct bundle *const *)right;
    return ORDER(b->traits & IS_GUILTY, a->traits & IS_GUILTY) ?: ORDER(b->count, a->count);
}

static void forget_bundles(struct growth *growth)
{
    g_hash_table_remove_all(growth->known);
    g_ptr_array_set_size(growth->bundles, 0);
    growth->latest = NULL;
}

static void tie_bundles(struct growth *growth, unsigned near, bool is_upward)
{
    struct sketch *sketch = growth->sketch;
    struct knot model = {.distance = sketch_knot(sketch, near)->distance + 1,
                         .looks_up = is_upward,
                         .looks_down = !is_upward};
    struct tie rest = {0};
    g_ptr_array_sort(growth->bundles, most_telling_first);
    for (unsigned i = 0; i < growth->bundles->len; i++) {
        const struct bundle *bundle = growth->bundles->pdata[i];
        bool has_room = bundle->knot || i == 0 || sketch->knots->len < growth->limits.knots;
        if (i >= growth->limits.fan || !has_room) {
            rest.count += bundle->count;
            rest.is_guilty |= (bundle->traits & IS_GUILTY) != 0;
            continue;
        }
        unsigned far = knot_for(growth, bundle, model);
        struct tie tie = {is_upward ? far : near, is_upward ? near : far,
                          bundle->hold,           bundle->line,
                          bundle->count,          bundle->traits & IS_GUILTY};
        g_array_append_val(sketch->ties, tie);
    }
    if (rest.count) {
        unsigned far = add_knot(sketch, (struct knot){KNOT_OTHERS, .distance = model.distance});
        rest.from = is_upward ? far : near;
        rest.to = is_upward ? near : far;
        g_array_append_val(sketch->ties, rest);
    }
    forget_bundles(growth);
}

static bool is_held_by(const struct holdings *holdings, const struct tracked *object,
                       uint32_t holder)
{
    for (uint32_t i = object->first_hold; i < object->end_hold; i++)
        if (hold_at(holdings, i)->holder == holder && hold_at(holdings, i)->count)
            return true;
    return false;
}

static void grow_up(struct growth *growth, unsigned index)
{
    const struct holdings *holdings = growth->sketch->holdings;
    const struct knot *knot = sketch_knot(growth->sketch, index);
    for (unsigned i = 0; i < knot->members->len; i++) {
        const struct tracked *object =
            object_at(holdings, g_array_index(knot->members, uint32_t, i));
        for (uint32_t k = object->first_hold; k < object->end_hold; k++)
            if (hold_at(holdings, k)->count)
                gather(growth, hold_at(holdings, k)->holder, hold_at(holdings, k));
        if (object->parent != NO_INDEX && !is_held_by(holdings, object, object->parent))
            gather(growth, object->parent, NULL);
    }
    tie_bundles(growth, index, true);
}

/* A knot that looks up has its own ties to those above it. */
static bool is_tied_already(const struct growth *growth, uint32_t object)
{
    return growth->knot_of[object] &&
           sketch_knot(growth->sketch, growth->knot_of[object] - 1)->looks_up;
}

static void grow_down(struct growth *growth, unsigned index)
{
    const struct holdings *holdings = growth->sketch->holdings;
    const struct knot *knot = sketch_knot(growth->sketch, index);
    for (unsigned i = 0; i < knot->members->len; i++) {
        uint32_t holder = g_array_index(knot->members, uint32_t, i);
        for (uint32_t k = holdings->first_held[holder]; k < holdings->first_held[holder + 1]; k++) {
            const struct hold *hold = hold_at(holdings, holdings->held[k].hold);
            if (hold->count && !is_tied_already(growth, hold->object))
                gather(growth, hold->object, hold);
        }
    }
    for (unsigned i = 0; i < holdings->children->len; i++) {
        uint32_t child = g_array_index(holdings->children, uint32_t, i);
        const struct tracked *object = object_at(holdings, child);
        if (growth->knot_of[object->parent] == index + 1 && !is_tied_already(growth, child) &&
            !is_held_by(holdings, object, object->parent))
            gather(growth, child, NULL);
    }
    tie_bundles(growth, index, false);
}

static void place_chosen(struct growth *growth, const GArray *chosen)
{
    struct knot model = {.looks_up = true, .looks_down = true};
    unsigned rest = NO_INDEX;
    for (unsigned next = 0; next < chosen->len;) {
        do
            gather(growth, g_array_index(chosen, uint32_t, next++), NULL);
        while (next < chosen->len && chosen->len > growth->limits.objects);
        g_ptr_array_sort(growth->bundles, most_telling_first);
        for (unsigned i = 0; i < growth->bundles->len; i++) {
            const struct bundle *bundle = growth->bundles->pdata[i];
            if (i < growth->limits.objects) {
                knot_for(growth, bundle, model);
                continue;
            }
            rest = rest == NO_INDEX ? add_knot(growth->sketch, (struct knot){.kind = KNOT_OTHERS})
                                    : rest;
            sketch_knot(growth->sketch, rest)->count += bundle->count;
        }
        forget_bundles(growth);
    }
}

struct sketch *sketch_new(struct holdings *holdings, const GArray *chosen,
                          struct sketch_limits limits)
{
    struct sketch *sketch = g_new(struct sketch, 1);
    *sketch = (struct sketch){holdings, g_ptr_array_new_with_free_func(free_knot),
                              g_array_new(FALSE, FALSE, sizeof(struct tie))};
    g_autofree uint32_t *knot_of = g_new0(uint32_t, holdings->objects->len);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_bundle, is_same_bundle);
    g_autoptr(GPtrArray) bundles = g_ptr_array_new_with_free_func(free_bundle);
    struct growth growth = {sketch, limits, knot_of, known, bundles, NULL};
    place_chosen(&growth, chosen);
    for (unsigned i = 0; i < sketch->knots->len; i++) {
        struct knot *knot = sketch_knot(sketch, i);
        bool has_room = !knot->distance || sketch->knots->len < limits.knots;
        knot->looks_up &= knot->distance < limits.depth && has_room;
        if (knot->looks_up)
            grow_up(&growth, i);
    }
    for (unsigned i = 0; i < sketch->knots->len; i++) {
        const struct knot *knot = sketch_knot(sketch, i);
        if (knot->looks_down && knot->distance < limits.depth &&
            (!knot->distance || sketch->knots->len < limits.knots))
            grow_down(&growth, i);
    }
    return sketch;
}

void sketch_free(struct sketch *sketch)
{
    g_ptr_array_unref(sketch->knots);
    g_array_unref(sketch->ties);
    g_free(sketch);
}

int64_t knot_references(const struct sketch *sketch, const struct knot *knot)
{
    int64_t references = 0;
    for (unsigned i = 0; i < knot->members->len; i++)
        references +=
            object_at(sketch->holdings, g_array_index(knot->members, uint32_t, i))->references;
    return references;
}
