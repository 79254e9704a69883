/*
 * A survivor is a member if it lacks only releases that destructors make, and as many survivors
 * with such destructors point at it. A pointer alone proves nothing, since it may be weak. But
 * where no object like it was ever destroyed, pointers are all the evidence that there is.
 */
#include "analyses/holdings/members.h"

#include "analyses/holdings/members.sql.h"
#include "analyses/inference/births.h"
#include "analyses/inference/destructors.h"
#include "analyses/probe_evidence.h"

struct candidate {
    struct survivor *survivor;
    uint32_t first_target, end_target;
    int64_t unclaimed;   /* references that no pointer answers for yet; 0 once it is settled */
    int64_t pointers_in; /* from other types */
    int64_t all_pointers_in;
    uint32_t leak; /* the candidate at which its chain of holders starts */
};

struct search {
    const struct holdings *holdings;
    GArray *candidates; /* one for each survivor */
    GArray *targets;    /* uint32_t: the candidates that each points at */
    GHashTable *destructions;
};

static struct candidate *candidate_at(const struct search *search, uint32_t index)
{
    return &g_array_index(search->candidates, struct candidate, index);
}

static int by_object(const void *object, const void *candidate)
{
    return ORDER(*(const uint32_t *)object,
                 ((const struct candidate *)candidate)->survivor->object);
}

static struct candidate *find_candidate(const struct search *search, int64_t id)
{
    uint32_t object = holdings_find_object(search->holdings, id);
    struct candidate *found = bsearch(&object, search->candidates->data, search->candidates->len,
                                      sizeof *found, by_object);
    return found && found->survivor->population->standing == STANDING_LEAKED ? found : NULL;
}

static struct destruction *destruction_of(struct search *search, struct population *population)
{
    struct destruction *destruction = g_hash_table_lookup(search->destructions, population);
    if (destruction)
        return destruction;
    destruction = destruction_new(search->holdings->context, population->type, population->tallies);
    EACH (const struct source, source, search->holdings->sources)
        if (source->kind == SOURCE_OBJECTS && source->type == population->type)
            destruction_add_end(destruction, source->end_stack);
    g_hash_table_insert(search->destructions, population, destruction);
    return destruction;
}

static const struct source *source_of(const struct search *search,
                                      const struct candidate *candidate)
{
    return object_source(search->holdings, candidate->survivor->object);
}

/* No object from its stack was destroyed. */
static bool has_no_peer(const struct search *search, const struct candidate *candidate)
{
    return source_of(search, candidate)->live == source_of(search, candidate)->total;
}

static bool may_hold(struct search *search, const struct candidate *from,
                     const struct candidate *to)
{
    struct population *holders = from->survivor->population, *held = to->survivor->population;
    bool is_released_by_destructor =
        destruction_add_holder(destruction_of(search, held), destruction_of(search, holders));
    if (!has_no_peer(search, to))
        return is_released_by_destructor;
    /* Objects that were made alike are leaks alike, though a list may link them. */
    return source_of(search, from) != source_of(search, to) &&
           (is_released_by_destructor || has_no_peer(search, from));
}

/* Keeps the pointers that may stand for references. */
static void load_pointers(struct search *search)
{
    struct context *context = search->holdings->context;
    EACH_ROW (row, sql_pointers(context->record)) {
        struct candidate *from = find_candidate(search, row->holder);
        struct candidate *to = find_candidate(search, row->object);
        if (!from || !to)
            continue;
        struct population *holders = from->survivor->population, *held = to->survivor->population;
        if (probes_found_holders(context, held->process, held->type) || !may_hold(search, from, to))
            continue;
        uint32_t target = (uint32_t)(to - candidate_at(search, 0));
        from->first_target = from->end_target ? from->first_target : search->targets->len;
        from->end_target = g_array_append_val(search->targets, target)->len;
        to->pointers_in += holders != held;
        to->all_pointers_in++;
    }
}

/* Breadth first from `queue`, so that no cycle of holders can form. */
static void claim_members(const struct search *search, GArray *queue, bool of_own_type)
{
    for (unsigned next = 0; next < queue->len; next++) {
        const struct candidate *from = candidate_at(search, g_array_index(queue, uint32_t, next));
        for (uint32_t i = from->first_target; i < from->end_target; i++) {
            uint32_t target = g_array_index(search->targets, uint32_t, i);
            struct candidate *to = candidate_at(search, target);
            if (!to->unclaimed ||
                (!of_own_type && to->survivor->population == from->survivor->population &&
                 !has_no_peer(search, to)) ||
                --to->unclaimed)
                continue;
            to->survivor->holder = from->survivor->object;
            to->leak = from->leak;
            g_array_append_val(queue, target);
        }
    }
    g_array_set_size(queue, 0);
}

struct cycle_start {
    uint32_t candidate;
    bool is_pointed_at_weakly, was_let_go;
    int64_t order;
};

static int likeliest_first(const void *left, const void *right)
{
    const struct cycle_start *a = left, *b = right;
    return ORDER(b->is_pointed_at_weakly, a->is_pointed_at_weakly)
               ?: ORDER(b->was_let_go, a->was_let_go) ?: ORDER(a->order, b->order);
}

static bool is_unsettled(const struct search *search, const struct candidate *candidate)
{
    return candidate->unclaimed && has_no_peer(search, candidate);
}

static bool points_at_unsettled(const struct search *search, const struct candidate *from)
{
    for (uint32_t i = from->first_target; i < from->end_target; i++)
        if (is_unsettled(search, candidate_at(search, g_array_index(search->targets, uint32_t, i))))
            return true;
    return false;
}

/*
 * For those without peers that only hold each other. A cycle starts at a parent, known by having
 * more pointers than references; or else where the last take closed it before its maker let go; or
 * at its oldest.
 */
static void open_cycles(const struct search *search, GArray *queue)
{
    g_autoptr(GHashTable) parents = g_hash_table_new(NULL, NULL);
    EACH (const struct candidate, candidate, search->candidates)
        if (candidate->unclaimed &&
            candidate->all_pointers_in > tally_surplus(candidate->survivor->tally))
            g_hash_table_add(parents, (void *)source_of(search, candidate));
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(struct cycle_start));
    for (uint32_t i = 0; i < search->candidates->len; i++) {
        const struct candidate *candidate = candidate_at(search, i);
        if (!is_unsettled(search, candidate) || !points_at_unsettled(search, candidate))
            continue;
        const struct tracked *object = object_at(search->holdings, candidate->survivor->object);
        bool was_let_go = maker_let_go(search->holdings->context, candidate->survivor->tally);
        struct cycle_start start = {i, g_hash_table_contains(parents, source_of(search, candidate)),
                                    was_let_go, was_let_go ? -object->newest_take : object->id};
        g_array_append_val(starts, start);
    }
    g_array_sort(starts, likeliest_first);
    EACH (const struct cycle_start, start, starts) {
        struct candidate *candidate = candidate_at(search, start->candidate);
        if (!candidate->unclaimed)
            continue;
        candidate->unclaimed = 0;
        candidate->survivor->population->has_guess |= !start->is_pointed_at_weakly;
        claim_members(search, g_array_append_val(queue, start->candidate), true);
    }
}

/* A leak's own members may point back at it weakly, and so may its neighbours in a list. */
static void count_held_by_leaks(const struct search *search)
{
    EACH (const struct candidate, from, search->candidates) {
        for (uint32_t i = from->first_target; i < from->end_target; i++) {
            uint32_t target = g_array_index(search->targets, uint32_t, i);
            const struct candidate *to = candidate_at(search, target);
            struct survivor *held = to->survivor;
            held->held_by_leaks += held->holder == NO_INDEX && from->leak != target &&
                                   source_of(search, from) != source_of(search, to) &&
                                   held->held_by_leaks + 1 < tally_surplus(held->tally);
        }
    }
}

static void find_holders(const struct search *search)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < search->candidates->len; i++) {
        struct candidate *candidate = candidate_at(search, i);
        const struct survivor *survivor = candidate->survivor;
        struct destruction *destruction =
            g_hash_table_lookup(search->destructions, survivor->population);
        candidate->leak = i;
        int64_t surplus = tally_surplus(survivor->tally);
        /* One holder is then enough, since the others may lie on a cycle with it. */
        if (has_no_peer(search, candidate))
            candidate->unclaimed = candidate->all_pointers_in >= surplus;
        else if (destruction && destruction_explains(destruction, survivor->tally))
            candidate->unclaimed = surplus;
        g_array_append_vals(queue, &i, !candidate->unclaimed);
    }
    claim_members(search, queue, true);
    open_cycles(search, queue);

    /* A destructor skipped the rest, or their holders. Among themselves they may just be listed. */
    for (uint32_t i = 0; i < search->candidates->len; i++) {
        struct candidate *candidate = candidate_at(search, i);
        if (candidate->unclaimed > candidate->pointers_in && !has_no_peer(search, candidate)) {
            candidate->unclaimed = 0;
            g_array_append_val(queue, i);
        }
    }
    claim_members(search, queue, false);
    count_held_by_leaks(search);
}

void members_find(const struct holdings *holdings, GArray *survivors)
{
    /* Survivors are then no errors, so a holder among them could hide references that pile up. */
    if (holdings->context->no_teardown || survivors->len < 2)
        return;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GHashTable) destructions = g_hash_table_new_full(NULL, NULL, NULL, destruction_free);
    EACH (struct survivor, survivor, survivors)
        g_array_append_val(candidates, ((struct candidate){.survivor = survivor}));
    struct search search = {holdings, candidates, targets, destructions};
    load_pointers(&search);
    if (targets->len)
        find_holders(&search);
}
