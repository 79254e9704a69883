/* Infers blame for the survivors of each population, and rewrites their holds to match. */
#include "analyses/holdings/anonymous.h"

#include "analyses/holdings/members.h"
#include "analyses/inference/inference.h"
#include "analyses/inference/locals.h"
#include "core/site.h"
#include "core/stack_lines.h"

#include <string.h>

enum { MOST_HISTORIES = 32 };

struct anonymous {
    struct holdings *holdings;
    GPtrArray *populations;
    GHashTable *by_identity;
    GArray *survivors;
    struct tally *draft;
};

static guint hash_population(const void *key)
{
    const struct population *population = key;
    return g_direct_hash(population->type) + population->process * 3 + population->standing;
}

static gboolean is_same_population(const void *left, const void *right)
{
    const struct population *a = left, *b = right;
    return a->process == b->process && a->type == b->type && a->standing == b->standing;
}

static void free_population(void *data)
{
    struct population *population = data;
    g_hash_table_unref(population->distinct);
    g_ptr_array_unref(population->tallies);
    g_free(population);
}

struct anonymous *anonymous_new(struct holdings *holdings)
{
    struct anonymous *anonymous = g_new(struct anonymous, 1);
    *anonymous =
        (struct anonymous){holdings, g_ptr_array_new_with_free_func(free_population),
                           g_hash_table_new(hash_population, is_same_population),
                           g_array_new(FALSE, FALSE, sizeof(struct survivor)), tally_new()};
    return anonymous;
}

static struct population *population_of(struct anonymous *anonymous, uint32_t object,
                                        enum standing standing)
{
    const struct source *source = object_source(anonymous->holdings, object);
    struct population key = {source->process, source->type, .standing = standing};
    struct population *population = g_hash_table_lookup(anonymous->by_identity, &key);
    if (!population) {
        population = g_memdup2(&key, sizeof key);
        population->tallies = g_ptr_array_new_with_free_func(tally_free);
        population->distinct = g_hash_table_new(tally_hash, tally_equal);
        g_hash_table_add(anonymous->by_identity, population);
        g_ptr_array_add(anonymous->populations, population);
    }
    return population;
}

/* Where a release had to be guessed, the holders that are left may be the wrong ones. */
static bool is_in_doubt(const struct holdings *holdings, const struct hold *hold)
{
    const struct source *source = source_at(holdings, hold->source);
    if (source->kind == SOURCE_ANONYMOUS)
        return !source->kept;
    enum holder_guess guess = object_at(holdings, hold->object)->guessed;
    bool is_address = hold->place || hold->holder == NO_INDEX || hold->is_presumed;
    return hold->with == PAIRED_BY_HOLDER && !source->kept &&
           guess >= (is_address ? GUESSED_AMONG_ADDRESSES : GUESSED_AMONG_ALL);
}

static void forget_takes(struct tally *tally, uint32_t stack, int64_t count)
{
    for (unsigned i = 0; i < tally->calls->len; i++) {
        struct call_count *call = &g_array_index(tally->calls, struct call_count, i);
        if (call->stack == stack && call->count > 0 && (call->count -= count) <= 0)
            g_array_remove_index(tally->calls, i--);
    }
}

/* The take that was made with the object: by the same call, or on the nearest line beside it. */
static uint32_t find_birth(struct context *context, const struct tally *tally, uint32_t creation)
{
    enum { COMPARED_LINES = 4, MOST_LINES_APART = 8 };
    const struct viz_frame *made[COMPARED_LINES] = {0};
    site_lines(context_stack(context, creation), false, made, COMPARED_LINES);
    uint32_t birth = 0;
    int64_t least = MOST_LINES_APART;
    EACH (const struct call_count, call, tally->calls) {
        const struct viz_frame *taken[COMPARED_LINES] = {0};
        if (call->count <= 0 || !made[0])
            continue;
        if (call->stack == creation)
            return creation;
        site_lines(context_stack(context, call->stack), false, taken, COMPARED_LINES);
        if (!taken[0] || taken[0]->function != made[0]->function ||
            memcmp(taken + 1, made + 1, sizeof made - sizeof *made) != 0)
            continue;
        int64_t apart = ABS((int64_t)taken[0]->line - made[0]->line);
        birth = apart < least ? call->stack : birth;
        least = MIN(least, apart);
    }
    return birth;
}

/* Counts one more object with the draft's calls, and keeps the draft if it is the first. */
static struct tally *count_draft(struct anonymous *anonymous, struct population *population)
{
    struct tally *known = g_hash_table_lookup(population->distinct, anonymous->draft);
    if (!known) {
        known = anonymous->draft;
        anonymous->draft = tally_new();
        g_hash_table_add(population->distinct, known);
        g_ptr_array_add(population->tallies, known);
    }
    known->objects++;
    return known;
}

void anonymous_add(struct anonymous *anonymous, uint32_t object, const char *tally)
{
    const struct holdings *holdings = anonymous->holdings;
    const struct tracked *tracked = object_at(holdings, object);
    if (!tally)
        return;
    struct tally *draft = anonymous->draft;
    g_array_set_size(draft->calls, 0);
    draft->birth = 0;
    tally_read(draft, tally, 1);
    tally_drop_locals(draft, holdings->context);
    bool has_doubts = false, is_plain = !tracked->guessed;
    for (uint32_t i = tracked->first_hold; i < tracked->end_hold; i++) {
        const struct hold *hold = hold_at(holdings, i);
        const struct source *source = source_at(holdings, hold->source);
        has_doubts |= is_in_doubt(holdings, hold);
        if (source->kind == SOURCE_ANONYMOUS && source->kept) {
            forget_takes(draft, source->stack, hold->count);
            is_plain = false;
        } else if (source->kind != SOURCE_ANONYMOUS && is_in_doubt(holdings, hold)) {
            tally_add(draft, source->stack, hold->count);
        }
    }
    if (!has_doubts || tally_surplus(draft) <= 0)
        return;
    struct population *population =
        population_of(anonymous, object, tracked->kept ? STANDING_KEPT : STANDING_LEAKED);
    struct tally *known = count_draft(anonymous, population);
    if (known == draft && tracked->origin == ORIGIN_CREATED) {
        uint32_t creation = object_source(holdings, object)->stack;
        known->birth = find_birth(holdings->context, known, creation);
        known->is_birth_annotated = known->birth != creation;
    }
    if (known == draft && is_plain && population->tallies->len <= MOST_HISTORIES)
        known->history = tally_load_history(holdings->context, tracked->id);
    g_array_append_val(anonymous->survivors,
                       ((struct survivor){object, NO_INDEX, population, .tally = known}));
}

static void set_members_apart(struct anonymous *anonymous)
{
    members_find(anonymous->holdings, anonymous->survivors);
    EACH (struct survivor, survivor, anonymous->survivors) {
        if (survivor->holder == NO_INDEX && !survivor->held_by_leaks)
            continue;
        struct tally *old = survivor->tally;
        g_array_append_vals(g_array_set_size(anonymous->draft->calls, 0), old->calls->data,
                            old->calls->len);
        old->objects--;
        anonymous->draft->birth = old->birth;
        anonymous->draft->is_birth_annotated = old->is_birth_annotated;
        if (survivor->holder != NO_INDEX)
            survivor->population = population_of(anonymous, survivor->object, STANDING_MEMBER);
        else
            tally_add(anonymous->draft, 0, -survivor->held_by_leaks);
        survivor->tally = count_draft(anonymous, survivor->population);
    }
    EACH_POINTER (struct population, population, anonymous->populations) {
        g_hash_table_remove_all(population->distinct);
        for (unsigned i = population->tallies->len; i-- > 0;)
            if (((struct tally *)population->tallies->pdata[i])->objects == 0)
                g_ptr_array_remove_index_fast(population->tallies, i);
    }
}

static void count_takes(struct anonymous *anonymous)
{
    EACH (const struct source, source, anonymous->holdings->sources) {
        struct population key = {source->process, source->type, .standing = 0};
        for (; source->kind == SOURCE_ANONYMOUS && key.standing < STANDINGS; key.standing++) {
            struct population *population = g_hash_table_lookup(anonymous->by_identity, &key);
            if (population)
                population->takes_of_type += source->total;
        }
    }
}

/* The record keeps only so many tallies. */
static bool has_every_take(const struct population *population)
{
    int64_t missing = population->takes_of_type;
    EACH_POINTER (const struct tally, tally, population->tallies) {
        EACH (const struct call_count, call, tally->calls)
            missing -= tally_times_objects(tally, MAX(call->count, 0));
    }
    return missing == 0;
}

static void solve(struct holdings *holdings, struct population *population)
{
    if (population->tallies->len == 0)
        return;
    tallies_load_balances(holdings->context, population->type, false, population->tallies);
    bool is_partial = !has_every_take(population);
    g_autoptr(GArray) blames = infer_blame(holdings->context, population->tallies);
    population->first_source = holdings->sources->len;
    EACH (const struct blame, blame, blames) {
        struct source source = {.process = population->process,
                                .kind = SOURCE_INFERRED,
                                .type = population->type,
                                .stack = blame->stack,
                                .end_stack = blame->release_stack,
                                .total = blame->takes,
                                .line = blame->line,
                                .release_line = blame->release_line,
                                .confidence = population->has_guess ? CONFIDENCE_AMBIGUOUS
                                                                    : blame->confidence,
                                .suspects = g_ptr_array_ref(blame->suspects),
                                .is_total_partial = is_partial};
        g_array_append_val(holdings->sources, source);
    }
}

/* Holds of the blamed line keep what is known of their holders; the rest have a presumed one at
 * most. */
static void add_portion(struct holdings *holdings, const struct survivor *survivor, uint32_t source,
                        int64_t count, GArray *holds)
{
    const struct tracked *tracked = object_at(holdings, survivor->object);
    struct source *inferred = source_at(holdings, source);
    inferred->live += count;
    for (uint32_t i = tracked->first_hold; i < tracked->end_hold && count > 0; i++) {
        struct hold *old = hold_at(holdings, i);
        const struct source *guess = source_at(holdings, old->source);
        if (!is_in_doubt(holdings, old))
            continue;
        inferred->tag = inferred->tag ?: guess->tag;
        bool may_have_let_go = old->is_dead && guess->guessed;
        if (!old->count || may_have_let_go ||
            !stack_has(context_stack(holdings->context, guess->stack), inferred->line))
            continue;
        struct hold hold = *old;
        hold.source = source;
        hold.count = (uint32_t)MIN(count, old->count);
        hold.holders = MIN(hold.holders, hold.count);
        g_array_append_val(holds, hold);
        old->count -= hold.count;
        count -= hold.count;
    }
    struct hold rest = {survivor->object, source,
                        survivor->holder, .count = (uint32_t)MIN(count, UINT32_MAX),
                        .holders = 1,     .is_presumed = survivor->holder != NO_INDEX};
    g_array_append_vals(holds, &rest, count > 0);
}

static void rewrite_survivor(struct holdings *holdings, const struct survivor *survivor,
                             GArray *holds)
{
    const struct tracked *object = object_at(holdings, survivor->object);
    int64_t doubted = 0;
    for (uint32_t i = object->first_hold; i < object->end_hold; i++) {
        const struct hold *hold = hold_at(holdings, i);
        if (is_in_doubt(holdings, hold))
            doubted += hold->count;
        else
            g_array_append_val(holds, *hold);
    }
    EACH (const struct portion, portion, survivor->tally->portions) {
        add_portion(holdings, survivor, survivor->population->first_source + portion->blame,
                    MIN(portion->count, doubted), holds);
        doubted -= MIN(portion->count, doubted);
    }
}

static void rewrite_holds(struct holdings *holdings, const GArray *survivors)
{
    GArray *holds = g_array_sized_new(FALSE, FALSE, sizeof(struct hold), holdings->holds->len);
    for (uint32_t i = 0, next = 0; i < holdings->objects->len; i++) {
        struct tracked *object = object_at(holdings, i);
        uint32_t first = holds->len;
        if (next < survivors->len && g_array_index(survivors, struct survivor, next).object == i)
            rewrite_survivor(holdings, &g_array_index(survivors, struct survivor, next++), holds);
        else
            g_array_append_vals(holds, hold_at(holdings, object->first_hold),
                                object->end_hold - object->first_hold);
        object->first_hold = first;
        object->end_hold = holds->len;
    }
    g_array_unref(holdings->holds);
    holdings->holds = holds;
}

void anonymous_finish(struct anonymous *anonymous)
{
    set_members_apart(anonymous);
    count_takes(anonymous);
    for (unsigned i = 0; i < anonymous->populations->len; i++)
        solve(anonymous->holdings, anonymous->populations->pdata[i]);
    if (anonymous->survivors->len)
        rewrite_holds(anonymous->holdings, anonymous->survivors);
    g_hash_table_unref(anonymous->by_identity);
    g_ptr_array_unref(anonymous->populations);
    g_array_unref(anonymous->survivors);
    tally_free(anonymous->draft);
    g_free(anonymous);
}
