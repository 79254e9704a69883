/* The survivors of one type in one process are one problem; those kept on purpose are another. */
#include "holdings/anonymous.h"

#include "core/numbers.h"
#include "core/stack_lines.h"
#include "holdings/anonymous.sql.h"

enum { MOST_HISTORIES = 32 };
enum { CALL_TAKE, CALL_RELEASE };

struct problem {
    uint32_t process;
    const char *type;
    bool kept;
    GPtrArray *tallies;
    GHashTable *distinct;
    uint32_t first_source; /* that of its first blame */
};

struct survivor {
    uint32_t object;
    struct problem *problem;
    const struct tally *tally;
};

struct anonymous {
    struct holdings *holdings;
    GPtrArray *problems;
    GHashTable *by_identity;
    GArray *survivors;
    struct tally *draft;
};

static guint hash_tally(const void *key)
{
    const GArray *calls = ((const struct tally *)key)->calls;
    uint64_t hash = 0;
    for (unsigned i = 0; i < calls->len; i++) {
        struct call_count call = g_array_index(calls, struct call_count, i);
        hash = (hash * 1000003 + call.stack) * 1000003 + (uint64_t)call.count;
    }
    return (guint)(hash ^ hash >> 32);
}

static gboolean is_same_tally(const void *left, const void *right)
{
    const GArray *a = ((const struct tally *)left)->calls,
                 *b = ((const struct tally *)right)->calls;
    bool is_same = a->len == b->len;
    for (unsigned i = 0; is_same && i < a->len; i++) {
        struct call_count x = g_array_index(a, struct call_count, i);
        struct call_count y = g_array_index(b, struct call_count, i);
        is_same = x.stack == y.stack && x.count == y.count;
    }
    return is_same;
}

static guint hash_problem(const void *key)
{
    const struct problem *problem = key;
    return g_direct_hash(problem->type) + problem->process * 2 + problem->kept;
}

static gboolean is_same_problem(const void *left, const void *right)
{
    const struct problem *a = left, *b = right;
    return a->process == b->process && a->type == b->type && a->kept == b->kept;
}

static void free_problem(void *data)
{
    struct problem *problem = data;
    g_hash_table_unref(problem->distinct);
    g_ptr_array_unref(problem->tallies);
    g_free(problem);
}

struct anonymous *anonymous_new(struct holdings *holdings)
{
    struct anonymous *anonymous = g_new(struct anonymous, 1);
    *anonymous =
        (struct anonymous){holdings, g_ptr_array_new_with_free_func(free_problem),
                           g_hash_table_new(hash_problem, is_same_problem),
                           g_array_new(FALSE, FALSE, sizeof(struct survivor)), tally_new()};
    return anonymous;
}

static struct problem *problem_of(struct anonymous *anonymous, uint32_t object)
{
    const struct source *source = object_source(anonymous->holdings, object);
    struct problem key = {source->process, source->type,
                          .kept = object_at(anonymous->holdings, object)->kept};
    struct problem *problem = g_hash_table_lookup(anonymous->by_identity, &key);
    if (!problem) {
        problem = g_memdup2(&key, sizeof key);
        problem->tallies = g_ptr_array_new_with_free_func(tally_free);
        problem->distinct = g_hash_table_new(hash_tally, is_same_tally);
        g_hash_table_add(anonymous->by_identity, problem);
        g_ptr_array_add(anonymous->problems, problem);
    }
    return problem;
}

/* Where a release had to be guessed, the holders that are left may be the wrong ones. */
static bool is_in_doubt(const struct holdings *holdings, const struct hold *hold)
{
    const struct source *source = source_at(holdings, hold->source);
    if (source->kind == SOURCE_ANONYMOUS)
        return !source->kept;
    enum guess guess = object_at(holdings, hold->object)->guessed;
    bool is_address = hold->place || hold->holder == NO_INDEX || hold->is_presumed;
    return hold->with == HELD_WITH_HOLDER && !source->kept &&
           guess >= (is_address ? GUESSED_AMONG_ADDRESSES : GUESSED_AMONG_ALL);
}

static void read_tally(struct tally *tally, const char *text, int sign)
{
    for (int64_t cell[2]; numbers_next_row(&text, cell, G_N_ELEMENTS(cell));)
        tally_add(tally, (uint32_t)cell[0],
                  sign * CLAMP(cell[1], -(INT64_MAX >> 20), INT64_MAX >> 20));
}

static void forget_takes(struct tally *tally, uint32_t stack, int64_t count)
{
    for (unsigned i = 0; i < tally->calls->len; i++) {
        struct call_count *call = &g_array_index(tally->calls, struct call_count, i);
        if (call->stack == stack && call->count > 0 && (call->count -= count) <= 0)
            g_array_remove_index(tally->calls, i--);
    }
}

/* NULL where a move makes the order of takes and releases unclear. */
static GArray *load_history(struct context *context, int64_t object)
{
    g_autoptr(GArray) history = g_array_new(FALSE, FALSE, sizeof(struct call_count));
    struct query *row = record_query(context->record, SQL_history, "i", object);
    const char *text = query_next(row) ? query_text(row, 0) : NULL;
    for (int64_t call[2]; numbers_next_row(&text, call, G_N_ELEMENTS(call));) {
        if (call[0] != CALL_TAKE && call[0] != CALL_RELEASE)
            return NULL;
        struct call_count entry = {(uint32_t)call[1], call[0] == CALL_TAKE ? 1 : -1};
        g_array_append_val(history, entry);
    }
    return g_steal_pointer(&history);
}

void anonymous_add(struct anonymous *anonymous, uint32_t object, const char *tally)
{
    const struct holdings *holdings = anonymous->holdings;
    const struct tracked *tracked = object_at(holdings, object);
    if (!tally)
        return;
    struct tally *draft = anonymous->draft;
    g_array_set_size(draft->calls, 0);
    read_tally(draft, tally, 1);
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
    struct problem *problem = problem_of(anonymous, object);
    struct tally *known = g_hash_table_lookup(problem->distinct, draft);
    if (!known) {
        known = draft;
        anonymous->draft = tally_new();
        if (is_plain && problem->tallies->len < MOST_HISTORIES)
            known->history = load_history(holdings->context, tracked->id);
        g_hash_table_add(problem->distinct, known);
        g_ptr_array_add(problem->tallies, known);
    }
    known->objects++;
    g_array_append_val(anonymous->survivors, ((struct survivor){object, problem, known}));
}

void anonymous_load_balances(struct context *context, const char *type, bool over_released,
                             GPtrArray *tallies)
{
    for (struct query *row = record_query(context->record, SQL_balances, "s", type);
         query_next(row);) {
        struct tally *tally = tally_new();
        read_tally(tally, query_text(row, 0), over_released ? -1 : 1);
        tally->objects = query_int(row, 1);
        if (tally_surplus(tally) == 0 || (over_released && tally_surplus(tally) > 0))
            g_ptr_array_add(tallies, tally);
        else
            tally_free(tally);
    }
}

/* The record keeps only so many tallies. */
static bool has_every_take(const struct holdings *holdings, const struct problem *problem)
{
    int64_t missing = 0;
    for (uint32_t i = 0; i < holdings->sources->len; i++) {
        const struct source *source = source_at(holdings, i);
        if (source->kind == SOURCE_ANONYMOUS && source->process == problem->process &&
            source->type == problem->type)
            missing += source->total;
    }
    for (unsigned i = 0; i < problem->tallies->len; i++) {
        const struct tally *tally = problem->tallies->pdata[i];
        for (unsigned k = 0; k < tally->calls->len; k++)
            missing -=
                MAX(g_array_index(tally->calls, struct call_count, k).count, 0) * tally->objects;
    }
    return missing == 0;
}

static void solve(struct holdings *holdings, struct problem *problem)
{
    anonymous_load_balances(holdings->context, problem->type, false, problem->tallies);
    bool is_partial = !has_every_take(holdings, problem);
    g_autoptr(GArray) blames = infer_blame(holdings->context, problem->tallies);
    problem->first_source = holdings->sources->len;
    for (unsigned i = 0; i < blames->len; i++) {
        const struct blame *blame = &g_array_index(blames, struct blame, i);
        struct source source = {.process = problem->process,
                                .kind = SOURCE_INFERRED,
                                .type = problem->type,
                                .stack = blame->stack,
                                .end_stack = blame->release_stack,
                                .total = blame->takes,
                                .line = blame->line,
                                .confidence = blame->confidence,
                                .suspects = g_ptr_array_ref(blame->suspects),
                                .is_total_partial = is_partial};
        g_array_append_val(holdings->sources, source);
    }
}

/* Holds of the blamed line keep what is known of their holders; the rest have none. */
static void add_share(struct holdings *holdings, uint32_t object, uint32_t source, int64_t count,
                      GArray *holds)
{
    const struct tracked *tracked = object_at(holdings, object);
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
    struct hold rest = {object, source, NO_INDEX, .count = (uint32_t)MIN(count, UINT32_MAX),
                        .holders = 1};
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
    for (unsigned i = 0; i < survivor->tally->shares->len; i++) {
        struct share share = g_array_index(survivor->tally->shares, struct share, i);
        add_share(holdings, survivor->object, survivor->problem->first_source + share.blame,
                  MIN(share.count, doubted), holds);
        doubted -= MIN(share.count, doubted);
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
    for (unsigned i = 0; i < anonymous->problems->len; i++)
        solve(anonymous->holdings, anonymous->problems->pdata[i]);
    if (anonymous->survivors->len)
        rewrite_holds(anonymous->holdings, anonymous->survivors);
    g_hash_table_unref(anonymous->by_identity);
    g_ptr_array_unref(anonymous->problems);
    g_array_unref(anonymous->survivors);
    tally_free(anonymous->draft);
    g_free(anonymous);
}
