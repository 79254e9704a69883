/* Judges each stack alone, and notes what the search needs to know of it. */
#include "finders/stairs/members.h"

#include "core/site.h"
#include "core/stack_lines.h"

#include <string.h>

/* Naming a stack is slow, so of those that do not grow alone, only the busiest are looked at. */
enum { MOST_BYSTANDERS = 4000 };

/* A call that hands its block to the user, such as asprintf, goes no deeper in the library. */
enum { DEPTH_OF_ASPRINTF = 2 };

/* Chosen: stacks are thin if they made lasting things in under a quarter of the cycles. */
enum { CYCLES_PER_THIN_BIRTH = 4 };

static void count_fates(struct member *member, unsigned cycles)
{
    struct cohort {
        int64_t count;
        bool has_ended;
    };
    g_autofree struct cohort *cohorts = g_new0(struct cohort, cycles + 1);
    EACH (const struct change, change, member->source->changes) {
        amount_add(&member->live, change->amount, 1);
        cohorts[change->born].count += change->amount.count;
        cohorts[change->born].has_ended |= change->amount.count < 0;
    }
    for (unsigned cycle = 1; cycle <= cycles; cycle++) {
        member->fates[FATE_ENDED] += cohorts[cycle].has_ended;
        member->fates[FATE_KEPT_EARLY + (cycle - 1) * 3 / cycles] += cohorts[cycle].count > 0;
    }
}

static struct member *judge_alone(const struct stair_search *search,
                                  const struct stair_source *source)
{
    unsigned cycles = search->timeline->waypoints->len;
    struct staircase *staircase = staircase_find(source->changes, cycles, &search->rules);
    struct member member = {
        .source = source,
        .alone = staircase ? staircase->verdict.strength : STRENGTH_NONE,
        .has_step = staircase || staircase_has_step(source->changes, cycles),
    };
    if (source->changes->len)
        count_fates(&member, cycles);
    staircase_free(staircase);
    return g_memdup2(&member, sizeof member);
}

static int likeliest_first(const void *left, const void *right)
{
    const struct member *a = *(struct member *const *)left, *b = *(struct member *const *)right;
    int by_evidence = ORDER(b->alone, a->alone) ?: ORDER(b->has_step, a->has_step);
    int by_traffic = ORDER(b->source->total_count, a->source->total_count);
    return by_evidence ?: amount_compare(b->live, a->live) ?: by_traffic;
}

/* With neither marks nor frames, one call of setlocale or dlopen can fill a short run. */
static bool is_start_of_c_library(const struct stair_search *search, const struct viz_stack *stack)
{
    if (!timeline_is_guessed(search->timeline))
        return false;
    size_t depth = 0;
    while (depth < stack->count && frame_owner(stack->frames[depth]) == OWNER_RUNTIME &&
           !strstr(stack->frames[depth]->module ?: "", "c++"))
        depth++;
    const char *called = depth ? stack->frames[depth - 1]->function : NULL;
    return depth > DEPTH_OF_ASPRINTF || (called && g_str_has_suffix(called, "setlocale"));
}

/* Leaves the members empty if nothing of this matter is kept after the first cycle. */
void members_enlist(struct stair_search *search, const GPtrArray *sources)
{
    GPtrArray *members = search->members;
    bool may_grow = false;
    EACH_POINTER (const struct stair_source, source, sources) {
        if (source->matter != search->matter)
            continue;
        struct member *member = judge_alone(search, source);
        may_grow |= member->has_step || source->changes->len > 2;
        g_ptr_array_add(members, member);
    }
    g_ptr_array_sort(members, likeliest_first);
    unsigned suspects = 0, bystanders = 0, kept = 0;
    for (unsigned i = 0; may_grow && i < members->len; i++) {
        struct member *member = members->pdata[i];
        if (!member->alone && ++*(member->has_step ? &suspects : &bystanders) > MOST_BYSTANDERS) {
            search->lacks_members |= member->source->changes->len > 1 || member->has_step;
            continue;
        }
        member->stack = context_stack(search->context, member->source->stack);
        if (is_start_of_c_library(search, member->stack))
            continue;
        site_lines(member->stack, false, member->lines, MEMBER_LINES);
        members->pdata[i] = members->pdata[kept];
        members->pdata[kept++] = member;
    }
    g_ptr_array_set_size(members, (int)kept);
}

struct staircase *members_sum(const struct stair_search *search, const GPtrArray *members)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    EACH_POINTER (const struct member, member, members)
        g_array_append_vals(changes, member->source->changes->data, member->source->changes->len);
    return staircase_find(changes, search->timeline->waypoints->len, &search->rules);
}

bool members_are_thin(const struct stair_search *search, struct member *const *members,
                      unsigned count)
{
    unsigned cycles = search->timeline->waypoints->len, births = 0;
    g_autofree bool *has_birth = g_new0(bool, cycles + 1);
    for (unsigned i = 0; i < count; i++) {
        EACH (const struct change, change, members[i]->source->changes) {
            births += !has_birth[change->born];
            has_birth[change->born] = true;
        }
    }
    return births * CYCLES_PER_THIN_BIRTH < cycles;
}

struct member *member_root(const struct member *member)
{
    while (member->successor)
        member = member->successor;
    return (struct member *)member;
}

void members_link_successors(struct stair_search *search)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    EACH_POINTER (struct member, member, search->members)
        if (member->source->changes->len && stack_user_path(member->stack))
            g_hash_table_insert(by_path, stack_user_path(member->stack), member);
    EACH_POINTER (struct member, member, search->members) {
        if (member->source->changes->len < 2)
            continue;
        const struct viz_stack *end = context_stack(search->context, member->source->end_stack);
        const struct member *next = g_hash_table_lookup(by_path, stack_user_path(end));
        struct member *from = member_root(member);
        if (next && member_root(next) != from)
            from->successor = member_root(next);
    }
}
