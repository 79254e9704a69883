/*
 * Finds the lines that grow along one timeline. Stacks are judged alone and then together: a leak
 * may be spread thinly over many, and a vector moves to whichever stack last made it grow.
 */
#include "stairs/stairs.h"

#include "core/site.h"
#include "policy/leak_rules.h"
#include "policy/policy.h"

#include <string.h>

/* Naming a stack is slow, so of those that do not grow alone, only the busiest are looked at. */
enum { MOST_BYSTANDERS = 4000 };

enum { DEPTH_OF_ASPRINTF = 2 };

struct member {
    const struct source *source;
    const struct viz_stack *stack;
    enum strength alone;
    unsigned began;
    bool has_step, is_claimed;
    struct amount live;            /* at the last mark */
    const struct viz_frame *cause; /* if it has a step */
    struct member *successor;      /* where its blocks are reallocated */
};

struct search {
    struct context *context;
    const struct timeline *timeline;
    struct step_rules rules;
    GPtrArray *members, *found;
    struct site_chooser *chooser;
    GHashTable *causes; /* the sites of the members that have a step */
    bool lacks_members; /* so a sum of stacks is biased towards those that kept most */
};

static struct step_rules read_rules(const struct context *context)
{
    const double *values = context->settings->thresholds;
    return (struct step_rules){
        .min_steps = (unsigned)MIN(values[THRESHOLD_STAIRS_MIN_STEPS], G_MAXINT),
        .equal_cycles = (unsigned)MIN(values[THRESHOLD_STAIRS_EQUAL_CYCLES], G_MAXINT),
        .uneven_cycles = (unsigned)MIN(values[THRESHOLD_STAIRS_UNEVEN_CYCLES], G_MAXINT),
        .min_span = values[THRESHOLD_STAIRS_MIN_SPAN],
        .equal_chance = values[THRESHOLD_STAIRS_EQUAL_CHANCE],
        .tail_chance = values[THRESHOLD_STAIRS_TAIL_CHANCE],
        .record_chance = values[THRESHOLD_STAIRS_RECORD_CHANCE],
        .warning_chance = values[THRESHOLD_STAIRS_WARNING_CHANCE],
        .error_score = values[THRESHOLD_STAIRS_ERROR_SCORE],
        .warning_score = values[THRESHOLD_STAIRS_WARNING_SCORE],
    };
}

static struct member *judge_alone(const struct search *search, const struct source *source)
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
    return ORDER(b->alone, a->alone) ?: ORDER(b->has_step, a->has_step)
           ?: ORDER(amount_size(b->live), amount_size(a->live)) ?: ORDER(b->live.count, a->live.count) ?: ORDER(b->source->total_count, a->source->total_count);
}

/* With neither marks nor frames, one call of setlocale or dlopen can fill a short run. */
static bool is_start_of_c_library(const struct search *search, const struct viz_stack *stack)
{
    const struct timeline *timeline = search->timeline;
    if (timeline->has_marks || timeline_waypoint(timeline, timeline->waypoints->len)->frame > 0)
        return false;
    size_t depth = 0;
    while (depth < stack->count && frame_owner(stack->frames[depth]) == OWNER_RUNTIME &&
           !strstr(stack->frames[depth]->module ?: "", "c++"))
        depth++;
    const char *called = depth ? stack->frames[depth - 1]->function : NULL;
    return depth > DEPTH_OF_ASPRINTF || (called && g_str_has_suffix(called, "setlocale"));
}

/* Leaves the members empty if nothing of this matter is kept after the first cycle. */
static void enlist(struct search *search, const GPtrArray *sources, enum matter matter)
{
    GPtrArray *members = search->members;
    bool may_grow = false;
    for (unsigned i = 0; i < sources->len; i++) {
        const struct source *source = sources->pdata[i];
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

/* Among stacks that each leak once, the first cycle's is one more, and no innocent caller. */
static void tell_chooser(struct search *search)
{
    g_autoptr(GHashTable) single = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < search->members->len; i++) {
        struct member *member = search->members->pdata[i];
        bool is_single = member->live.count == 1 && member->source->total_count == 1;
        g_autofree char *likeness = is_single ? likeness_of(member) : NULL;
        if (is_single && member->has_step)
            g_hash_table_add(single, g_steal_pointer(&likeness));
        else if (is_single)
            member->has_step = g_hash_table_contains(single, likeness);
        site_chooser_add(search->chooser, member->stack, member->has_step);
    }
    for (unsigned i = 0; i < search->members->len; i++) {
        struct member *member = search->members->pdata[i];
        member->cause = member->has_step ? site_chooser_pick(search->chooser, member->stack) : NULL;
        g_hash_table_add(search->causes, (void *)member->cause);
    }
}

/* Stacks that the policy treats differently must not end up in one finding. */
static char *group_key(const struct search *search, const struct member *member, const void *place)
{
    const struct source *source = member->source;
    const GPtrArray *rules = search->context->settings->policy->suppressions;
    struct subject subject = {member->stack, source->type, NULL, source->tag, source->pool};
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%p %p %p ", place, (void *)source->type, (void *)source->pool);
    for (unsigned i = 0; i < rules->len; i++) {
        const struct suppression *rule = rules->pdata[i];
        if (rule->leak_pattern ? leak_pattern_matches_stack(rule->leak_pattern, member->stack)
                               : selector_matches(&rule->selector, &subject))
            g_string_append_printf(key, "%u,", i);
    }
    return g_string_free(key, FALSE);
}

static bool is_as_clear(struct verdict verdict, const struct member *best)
{
    return verdict.strength > best->alone ||
           (verdict.strength == best->alone && verdict.began <= best->began);
}

/* Tries the members of at least this strength together. */
static struct stair *judge_together(const struct search *search, const GPtrArray *group,
                                    enum strength least, unsigned most)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    for (unsigned i = 0; i < group->len && i < most; i++) {
        const struct member *member = group->pdata[i];
        if (member->alone < least)
            continue;
        g_array_append_vals(changes, member->source->changes->data, member->source->changes->len);
        g_ptr_array_add(sources, (void *)member->source);
    }
    struct staircase *staircase =
        staircase_find(changes, search->timeline->waypoints->len, &search->rules);
    if (!staircase || !is_as_clear(staircase->verdict, group->pdata[0])) {
        staircase_free(staircase);
        return NULL;
    }
    struct stair stair = {.timeline = search->timeline,
                          .sources = g_steal_pointer(&sources),
                          .staircase = staircase,
                          .strength = staircase->verdict.strength,
                          .followers = g_ptr_array_new_with_free_func(stair_free)};
    return g_memdup2(&stair, sizeof stair);
}

/* The likeliest member is first. The others must not blur its verdict, as its container would. */
static void judge_group(struct search *search, const GPtrArray *group)
{
    const struct member *best = group->pdata[0];
    if (!best->alone && (group->len == 1 || search->lacks_members))
        return;
    struct stair *stair = judge_together(search, group, STRENGTH_NONE, group->len);
    if (!stair && best->alone)
        stair = judge_together(search, group, best->alone, group->len)
                    ?: judge_together(search, group, best->alone, 1);
    if (!stair)
        return;
    stair->site = best->cause ?: site_of(best->stack);
    for (unsigned i = 0; i < group->len; i++) {
        struct member *member = group->pdata[i];
        member->is_claimed = true;
        if (member->has_step && member->cause != stair->site)
            stair->site = site_of(best->stack);
    }
    g_ptr_array_add(search->found, stair);
}

/* What the members of a group share; NULL for a member that is in none. */
typedef const void *grouping(const struct search *search, const struct member *member);

static void judge_groups(struct search *search, grouping *place_of)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < search->members->len; i++) {
        struct member *member = search->members->pdata[i];
        bool is_open = !member->is_claimed && member->source->changes->len;
        const void *place = is_open ? place_of(search, member) : NULL;
        if (!place)
            continue;
        char *key = group_key(search, member, place);
        GPtrArray *group = g_hash_table_lookup(by_key, key);
        if (!group)
            g_ptr_array_add(groups, group = g_ptr_array_new());
        g_hash_table_insert(by_key, key, group);
        g_ptr_array_add(group, member);
    }
    for (unsigned i = 0; i < groups->len; i++)
        judge_group(search, groups->pdata[i]);
}

/* The stacks through a line that kept nothing count too, or the sum would be of lucky survivors. */
static const void *by_cause(const struct search *search, const struct member *member)
{
    if (member->has_step)
        return (const void *)member->cause ?: member;
    for (size_t i = 0; i < member->stack->count; i++)
        if (g_hash_table_contains(search->causes, member->stack->frames[i]))
            return member->stack->frames[i];
    return NULL;
}

static const void *by_line(G_GNUC_UNUSED const struct search *search, const struct member *member)
{
    return site_of(member->stack);
}

static const void *by_successor(G_GNUC_UNUSED const struct search *search,
                                const struct member *member)
{
    while (member->successor)
        member = member->successor;
    return member;
}

/* The same for a container's free and its allocation, which differ only inside the library. */
static void *user_path(const struct viz_stack *stack)
{
    size_t hash = 0;
    for (size_t i = 0; i < stack->count; i++)
        if (frame_owner(stack->frames[i]) < OWNER_LIBRARY)
            hash = hash * 1000003 + GPOINTER_TO_SIZE(stack->frames[i]);
    return GSIZE_TO_POINTER(hash);
}

static void link_successors(struct search *search)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < search->members->len; i++) {
        struct member *member = search->members->pdata[i];
        if (member->source->changes->len && user_path(member->stack))
            g_hash_table_insert(by_path, user_path(member->stack), member);
    }
    for (unsigned i = 0; i < search->members->len; i++) {
        struct member *member = search->members->pdata[i];
        if (member->source->changes->len < 2)
            continue;
        const struct viz_stack *end = context_stack(search->context, member->source->end_stack);
        const struct member *next = g_hash_table_lookup(by_path, user_path(end));
        struct member *from = (struct member *)by_successor(search, member);
        if (next && by_successor(search, next) != from)
            from->successor = (struct member *)by_successor(search, next);
    }
}

void stairs_search(struct context *context, const struct timeline *timeline,
                   const GPtrArray *sources, GPtrArray *found)
{
    for (enum matter matter = 0; matter < MATTERS; matter++) {
        g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
        struct search search = {
            .context = context,
            .timeline = timeline,
            .rules = read_rules(context),
            .members = members,
            .found = found,
            .chooser = matter == MATTER_REFERENCES ? site_chooser_for_references(context)
                                                   : site_chooser_new(context),
            .causes = causes,
            .lacks_members = timeline->left_out > 0,
        };
        enlist(&search, sources, matter);
        tell_chooser(&search);
        judge_groups(&search, by_cause);
        if (matter == MATTER_HEAP || matter == MATTER_MAPPING) {
            link_successors(&search);
            judge_groups(&search, by_successor);
        }
        judge_groups(&search, by_line);
        site_chooser_free(search.chooser);
    }
}
