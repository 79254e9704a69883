/* Judges each stack alone, and chooses the line to blame for it. */
#include "finders/stairs/members.h"

#include "core/site.h"
#include "core/stack_lines.h"

#include <string.h>

/* Naming a stack is slow, so of those that do not grow alone, only the busiest are looked at. */
enum { MOST_BYSTANDERS = 4000 };

/* A call that hands its block to the user, such as asprintf, goes no deeper in the library. */
enum { DEPTH_OF_ASPRINTF = 2 };

static struct member *judge_alone(const struct stair_search *search,
                                  const struct stair_source *source)
{
    unsigned cycles = search->timeline->waypoints->len;
    struct staircase *staircase = staircase_find(source->changes, cycles, &search->rules);
    struct member member = {
        .source = source,
        .alone = staircase ? staircase->verdict.strength : STRENGTH_NONE,
        .began = staircase ? staircase->verdict.began : 0,
        .has_step = staircase || staircase_has_step(source->changes, cycles),
    };
    for (unsigned i = 0; i < source->changes->len; i++)
        amount_add(&member.live, g_array_index(source->changes, struct change, i).amount, 1);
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
static void enlist(struct stair_search *search, const GPtrArray *sources, enum matter matter)
{
    GPtrArray *members = search->members;
    bool may_grow = false;
    EACH_POINTER (const struct stair_source, source, sources) {
        if (source->matter != matter)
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
        members->pdata[i] = members->pdata[kept];
        members->pdata[kept++] = member;
    }
    g_ptr_array_set_size(members, (int)kept);
}

static char *likeness_of(const struct member *member)
{
    return g_strdup_printf("%p %" G_GINT64_FORMAT, (void *)site_of(member->stack),
                           amount_size(member->live));
}

/*
 * Tells the chooser which stacks do harm. If each cycle leaks one like block through a new stack,
 * the first cycle's has no step, but it must not pass for an innocent caller of the line.
 */
static void tell_chooser(struct stair_search *search)
{
    g_autoptr(GHashTable) single = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    EACH_POINTER (struct member, member, search->members) {
        bool is_single = member->live.count == 1 && member->source->total_count == 1;
        g_autofree char *likeness = is_single ? likeness_of(member) : NULL;
        if (is_single && member->has_step)
            g_hash_table_add(single, g_steal_pointer(&likeness));
        else if (is_single)
            member->has_step = g_hash_table_contains(single, likeness);
        site_chooser_add(search->chooser, member->stack, member->has_step);
    }
    EACH_POINTER (struct member, member, search->members) {
        member->cause = member->has_step ? site_chooser_pick(search->chooser, member->stack) : NULL;
        g_hash_table_add(search->causes, (void *)member->cause);
    }
}

/* If the choice fell on a line like xmalloc, chooses again with only a verdict as harm. */
static void look_past_allocators(struct stair_search *search)
{
    struct site_chooser *strict = site_chooser_new(search->context);
    EACH_POINTER (const struct member, member, search->members)
        site_chooser_add(strict, member->stack, member->alone != STRENGTH_NONE);
    EACH_POINTER (struct member, member, search->members) {
        if (!member->alone || member->cause != site_of(member->stack) ||
            member->cause == site_of_memory(member->stack))
            continue;
        member->cause = site_chooser_pick(strict, member->stack);
        g_hash_table_add(search->causes, (void *)member->cause);
    }
    site_chooser_free(strict);
}

void members_enlist(struct stair_search *search, const GPtrArray *sources, enum matter matter)
{
    enlist(search, sources, matter);
    tell_chooser(search);
    if (matter_is_block(matter))
        look_past_allocators(search);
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
