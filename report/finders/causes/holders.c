/* Finds the holders that are being filled, and gives each of them all that grows below it. */
#include "core/stack_lines.h"
#include "finders/causes/study.h"

struct cause *cause_new(struct study *study, const struct heap_tree *heap)
{
    struct cause cause = {heap, g_ptr_array_new(), .suspects = g_ptr_array_new()};
    g_ptr_array_add(study->causes, g_memdup2(&cause, sizeof cause));
    return study->causes->pdata[study->causes->len - 1];
}

void cause_free(struct cause *cause)
{
    g_ptr_array_unref(cause->groups);
    g_ptr_array_unref(cause->suspects);
    g_free(cause);
}

struct cause *cause_root(struct cause *cause)
{
    while (cause && cause->into)
        cause = cause->into;
    return cause;
}

void cause_join(struct cause *into, struct cause *part)
{
    part->into = into;
    g_ptr_array_extend(into->groups, part->groups, NULL, NULL);
    g_ptr_array_set_size(part->groups, 0);
}

struct cause *cause_of(const struct study *study, const struct heap_group *group)
{
    while (group && is_inline_lambda(group))
        group = group->field->holder;
    struct cause *cause = cause_root(gain_of(study, group)->cause);
    return cause && cause->groups->len ? cause : NULL;
}

int64_t cause_bytes(const struct study *study, const struct cause *cause)
{
    int64_t bytes = 0;
    EACH_POINTER (const struct heap_group, group, cause->groups)
        bytes += gain_of(study, group)->bytes;
    return bytes;
}

GArray *cause_portions(const struct study *study, const struct cause *cause)
{
    GArray *portions = g_array_new(FALSE, TRUE, sizeof(struct portion));
    EACH_POINTER (const struct heap_group, group, cause->groups) {
        const struct gain *gain = gain_of(study, group);
        if (!gain->growth)
            continue;
        unsigned i = 0;
        while (i < portions->len &&
               g_array_index(portions, struct portion, i).growth != gain->growth)
            i++;
        g_array_set_size(portions, MAX(portions->len, i + 1));
        struct portion *portion = &g_array_index(portions, struct portion, i);
        portion->growth = gain->growth;
        portion->count += MAX(gain->count, 0);
        portion->bytes += gain->bytes;
        portion->step_count = gain->step_count;
        for (unsigned k = 0; k < gain->step_count; k++)
            portion->steps[k] += gain->steps[k];
    }
    return portions;
}

static bool is_array(const char *type_or_field)
{
    return type_or_field && g_str_has_suffix(type_or_field, "[]");
}

/* A piece of a deque gets many elements, so the line that made it says little about them. */
static bool is_chunk(const struct study *study, const struct heap_group *group)
{
    for (const struct heap_field *field = group->fields; field; field = field->next) {
        int64_t elements = 0;
        for (const struct heap_group *held = field->groups; held; held = held->next)
            if (!held->is_storage)
                elements = MAX(elements, gain_of(study, held)->count);
        if (group->is_storage && !is_array(field->name) &&
            elements >= 2 * gain_of(study, group)->count && elements > 2)
            return true;
    }
    return false;
}

static bool piles_up(const struct study *study, const struct heap_group *group, int64_t least)
{
    const struct gain *gain = gain_of(study, group);
    return gain->multiplies && gain->count >= least && !heap_is_expired(group->field) &&
           !is_chunk(study, group);
}

static const struct heap_group *entry_above(const struct study *study,
                                            const struct heap_group *group)
{
    const struct heap_group *entry = piles_up(study, group, 1) ? group : NULL;
    while ((group = group->field->holder))
        if (piles_up(study, group, 2))
            entry = group;
    return entry;
}

/* Storage, buckets and the head of a list are all the container's own. */
static const struct heap_field *container_of(const struct study *study,
                                             const struct heap_group *group)
{
    const struct heap_field *field = group->field;
    for (const struct heap_group *holder; (holder = field->holder) && holder->site;
         field = holder->field) {
        const struct gain *gain = gain_of(study, holder);
        if (!holder->is_storage && !is_array(holder->type) &&
            !(holder->type && holder->type == group->type) && (!gain->growth || gain->multiplies))
            break;
    }
    const struct heap_group *lambda = field->holder;
    return lambda && is_inline_lambda(lambda) ? container_of(study, lambda) : field;
}

/* One vector has one buffer at a time. Several in a field, that other lines enlarge, are others. */
static bool swells_beside_others(const struct study *study, const struct heap_group *group)
{
    for (const struct heap_group *other = group->field->groups; other; other = other->next) {
        const struct gain *gain = gain_of(study, other);
        if ((!group->is_storage || (gain->growth && !gain->multiplies)) &&
            other->type == group->type &&
            stack_user_path(other->stack) != stack_user_path(group->stack))
            return true;
    }
    return false;
}

static struct cause *cause_for(struct study *study, const struct heap_tree *heap,
                               const struct heap_group *group, GHashTable *by_filling)
{
    const struct heap_group *top = group;
    while (top->field->holder)
        top = top->field->holder;
    struct growth *growth = gain_of(study, group)->growth;
    if (top->field->root == ROOT_LOST || top->field->root == ROOT_CYCLE) {
        if (!growth)
            return NULL;
        growth->is_lost = true;
        return loss_of(study, heap, top);
    }
    const struct heap_group *entry = entry_above(study, group);
    if (!entry && !growth)
        return NULL;
    const struct heap_field *holder = container_of(study, entry ?: group);
    const struct heap_group *above = entry ? entry->field->holder : NULL;
    const struct heap_group *filler = entry ?: swells_beside_others(study, group) ? group : NULL;
    g_autofree char *key =
        g_strdup_printf("%" G_GUINT64_FORMAT " %p %p", place_of(holder),
                        filler ? stack_user_path(filler->stack) ?: (void *)filler->stack : NULL,
                        above && is_inline_lambda(above) ? (void *)above->type : NULL);
    struct cause *cause = g_hash_table_lookup(by_filling, key);
    if (!cause) {
        cause = cause_new(study, heap);
        cause->holder = holder;
        cause->entry = entry;
        cause->is_one_of_many = filler && !entry;
        g_hash_table_insert(by_filling, g_steal_pointer(&key), cause);
    }
    return cause;
}

/* How a growth is spread over the holders. */
struct spread {
    int64_t bytes, most;
    bool has_steady_holder;
};

/*
 * A site also serves innocent holders, whose level goes up and down. So a holder must have risen
 * from each snapshot to the next, or else be the best that there is. A buffer rises only in leaps.
 */
static bool is_telling(const struct portion *portion, const struct spread *spread)
{
    bool has_good_share = portion->bytes * 4 >= spread->bytes;
    if (!portion->count)
        return has_good_share || portion->bytes == spread->most;
    if (rises_steadily(portion->steps, portion->step_count))
        return has_good_share || portion->step_count >= ENOUGH_STEPS ||
               portion->bytes == spread->most;
    return portion->bytes == spread->most && !spread->has_steady_holder;
}

static void drop_chance_holders(struct study *study)
{
    g_autoptr(GHashTable) spreads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < study->causes->len; i++) {
        GArray *portions = cause_portions(study, study->causes->pdata[i]);
        g_ptr_array_add(all, portions);
        EACH (const struct portion, portion, portions) {
            struct spread *spread = g_hash_table_lookup(spreads, portion->growth);
            if (!spread)
                g_hash_table_insert(spreads, portion->growth, spread = g_new0(struct spread, 1));
            spread->bytes += portion->bytes;
            spread->has_steady_holder |= portion->step_count >= ENOUGH_STEPS &&
                                         rises_steadily(portion->steps, portion->step_count);
            spread->most = MAX(spread->most, portion->bytes);
        }
    }
    for (unsigned i = 0; i < all->len; i++) {
        const GArray *portions = all->pdata[i];
        struct cause *cause = study->causes->pdata[i];
        bool tells = cause->lost != NULL;
        EACH (const struct portion, portion, portions)
            tells |= is_telling(portion, g_hash_table_lookup(spreads, portion->growth));
        if (!tells)
            g_ptr_array_set_size(cause->groups, 0);
    }
}

void holders_find(struct study *study, const struct heap_tree *heap)
{
    g_autoptr(GHashTable) by_filling = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_POINTER (struct heap_group, group, heap->groups) {
        struct gain *gain = g_hash_table_lookup(study->gains, group);
        gain->cause = gain->bytes > 0 ? cause_for(study, heap, group, by_filling) : NULL;
        if (gain->cause)
            g_ptr_array_add(gain->cause->groups, group);
    }
    drop_chance_holders(study);
    EACH_POINTER (struct heap_group, group, heap->groups) {
        const struct gain *gain = gain_of(study, group);
        if (gain->growth && gain->cause && gain->cause->groups->len) {
            gain->growth->is_explained = true;
            gain->growth->count += MAX(gain->count, 0);
            gain->growth->bytes += gain->bytes;
        }
    }
}
