/*
 * A survivor is a member if it lacks only releases that destructors make, and as many survivors
 * with such destructors point at it. A pointer alone proves nothing, since it may be weak.
 */
#include "analyses/holdings/members.h"

#include "analyses/holdings/members.sql.h"
#include "analyses/inference/destructors.h"
#include "analyses/probe_evidence.h"

struct candidate {
    struct survivor *survivor;
    uint32_t first_target, end_target;
    int64_t unclaimed;   /* references that no pointer answers for yet; 0 once it is settled */
    int64_t pointers_in; /* from other types */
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

/* Keeps the pointers from types whose destructors are known to release the target's type. */
static void load_pointers(struct search *search)
{
    struct context *context = search->holdings->context;
    EACH_ROW (row, sql_pointers(context->record)) {
        struct candidate *from = find_candidate(search, row->holder);
        struct candidate *to = find_candidate(search, row->object);
        if (!from || !to)
            continue;
        struct population *holders = from->survivor->population, *held = to->survivor->population;
        if (probes_found_holders(context, held->process, held->type) ||
            !destruction_add_holder(destruction_of(search, held), destruction_of(search, holders)))
            continue;
        uint32_t target = (uint32_t)(to - candidate_at(search, 0));
        from->first_target = from->end_target ? from->first_target : search->targets->len;
        from->end_target = g_array_append_val(search->targets, target)->len;
        to->pointers_in += holders != held;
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
                (!of_own_type && to->survivor->population == from->survivor->population) ||
                --to->unclaimed)
                continue;
            to->survivor->holder = from->survivor->object;
            g_array_append_val(queue, target);
        }
    }
    g_array_set_size(queue, 0);
}

static void find_holders(const struct search *search)
{
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < search->candidates->len; i++) {
        struct candidate *candidate = candidate_at(search, i);
        const struct survivor *survivor = candidate->survivor;
        struct destruction *destruction =
            g_hash_table_lookup(search->destructions, survivor->population);
        if (destruction && destruction_explains(destruction, survivor->tally))
            candidate->unclaimed = tally_surplus(survivor->tally);
        else
            g_array_append_val(queue, i);
    }
    claim_members(search, queue, true);

    /* A destructor skipped the rest, or their holders. Among themselves they may just be listed. */
    for (uint32_t i = 0; i < search->candidates->len; i++) {
        struct candidate *candidate = candidate_at(search, i);
        if (candidate->unclaimed > candidate->pointers_in) {
            candidate->unclaimed = 0;
            g_array_append_val(queue, i);
        }
    }
    claim_members(search, queue, false);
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
