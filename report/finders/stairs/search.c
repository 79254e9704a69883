/*
 * Finds the lines that grow along one timeline. Stacks are judged alone and then together: a leak
 * may be spread thinly over many, and a vector moves to whichever stack last made it grow.
 */
#include "finders/stairs/members.h"

#include "config/policy/leak_rules.h"
#include "config/policy/policy.h"
#include "core/site.h"

/* Chosen, well above the 1 to 3% of innocent stacks that get a warning in the stairs benchmark. */
enum { STACKS_PER_LUCKY_ONE = 8 };

static struct step_rules read_rules(const struct context *context)
{
    const double *values = context->settings->thresholds;
    return (struct step_rules){
        .min_steps = (unsigned)MIN(values[THRESHOLD_STAIRS_MIN_STEPS], G_MAXINT),
        .min_equal_cycles = (unsigned)MIN(values[THRESHOLD_STAIRS_MIN_EQUAL_CYCLES], G_MAXINT),
        .min_uneven_cycles = (unsigned)MIN(values[THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES], G_MAXINT),
        .min_span = values[THRESHOLD_STAIRS_MIN_SPAN],
        .max_equal_chance = values[THRESHOLD_STAIRS_MAX_EQUAL_CHANCE],
        .max_tail_chance = values[THRESHOLD_STAIRS_MAX_TAIL_CHANCE],
        .max_record_chance = values[THRESHOLD_STAIRS_MAX_RECORD_CHANCE],
        .max_warning_chance = values[THRESHOLD_STAIRS_MAX_WARNING_CHANCE],
        .min_error_score = values[THRESHOLD_STAIRS_MIN_ERROR_SCORE],
        .min_warning_score = values[THRESHOLD_STAIRS_MIN_WARNING_SCORE],
    };
}

/* Stacks that the policy treats differently must not end up in one finding. */
static char *group_key(const struct stair_search *search, const struct member *member,
                       const void *place)
{
    const struct stair_source *source = member->source;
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

/* As strong as the best member alone, and beginning no later. */
static bool is_as_clear(struct verdict verdict, const struct member *best)
{
    return verdict.strength > best->alone ||
           (verdict.strength == best->alone && verdict.began <= best->began);
}

/* Tries the members of at least this strength together. */
static struct stair *judge_together(const struct stair_search *search, const GPtrArray *group,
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
    /* Selection bias: stacks that were picked for their steps prove no more together than alone. */
    if (least != STRENGTH_NONE)
        staircase->verdict.strength = least;
    struct stair stair = {.timeline = search->timeline,
                          .sources = g_steal_pointer(&sources),
                          .staircase = staircase,
                          .strength = staircase->verdict.strength,
                          .followers = g_ptr_array_new_with_free_func(stair_free)};
    return g_memdup2(&stair, sizeof stair);
}

/* Multiple comparisons: among many like stacks, a few pass the test for a warning by luck. */
static bool is_chance(const GPtrArray *group)
{
    unsigned flagged = 0;
    EACH_POINTER (const struct member, member, group)
        flagged += member->alone != STRENGTH_NONE;
    return ((const struct member *)group->pdata[0])->alone == STRENGTH_WEAK &&
           flagged * STACKS_PER_LUCKY_ONE <= group->len;
}

/* Judges the sum of all members. If that is less clear than the first alone, it sums fewer. */
static void judge_group(struct stair_search *search, const GPtrArray *group)
{
    const struct member *best = group->pdata[0];
    if (!best->alone && (group->len == 1 || search->lacks_members))
        return;
    struct stair *stair = judge_together(search, group, STRENGTH_NONE, group->len);
    if (!stair && is_chance(group))
        EACH_POINTER (struct member, member, group)
            member->alone = STRENGTH_NONE;
    if (!stair && best->alone)
        stair = judge_together(search, group, best->alone, group->len)
                    ?: judge_together(search, group, best->alone, 1);
    if (!stair)
        return;
    stair->site = best->cause ?: site_of(best->stack);
    EACH_POINTER (struct member, member, group) {
        member->is_claimed = true;
        if (member->has_step && member->cause != stair->site)
            stair->site = site_of(best->stack);
    }
    g_ptr_array_add(search->found, stair);
}

struct grouping {
    const struct stair_search *search;
    GHashTable *by_key;
    GPtrArray *all;
};

/* `place` is what the members of the group share. */
static void join(struct grouping *grouping, const struct member *member, const void *place)
{
    char *key = group_key(grouping->search, member, place);
    GPtrArray *group = g_hash_table_lookup(grouping->by_key, key);
    if (!group)
        g_ptr_array_add(grouping->all, group = g_ptr_array_new());
    g_hash_table_insert(grouping->by_key, key, group);
    if (!group->len || group->pdata[group->len - 1] != member)
        g_ptr_array_add(group, (void *)member);
}

/* The stacks through a line that kept nothing count too, or the sum would be of lucky survivors. */
static void by_cause(struct grouping *grouping, const struct member *member)
{
    if (member->has_step)
        join(grouping, member, (const void *)member->cause ?: member);
    for (size_t i = 0; !member->has_step && i < member->stack->count; i++)
        if (g_hash_table_contains(grouping->search->causes, member->stack->frames[i]))
            join(grouping, member, member->stack->frames[i]);
}

static void by_line(struct grouping *grouping, const struct member *member)
{
    if (member->stack->count)
        join(grouping, member, site_of(member->stack));
}

static void by_successor(struct grouping *grouping, const struct member *member)
{
    join(grouping, member, member_root(member));
}

static void judge_groups(struct stair_search *search,
                         void (*place)(struct grouping *grouping, const struct member *member))
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) all = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    EACH_POINTER (const struct member, member, search->members) {
        if (!member->is_claimed && member->source->changes->len)
            place(&(struct grouping){search, by_key, all}, member);
    }
    for (unsigned i = 0; i < all->len; i++)
        judge_group(search, all->pdata[i]);
}

void stairs_search(struct context *context, const struct timeline *timeline,
                   const GPtrArray *sources, GPtrArray *found)
{
    for (enum matter matter = 0; matter < MATTERS; matter++) {
        g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GHashTable) causes = g_hash_table_new(NULL, NULL);
        struct stair_search search = {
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
        members_enlist(&search, sources, matter);
        judge_groups(&search, by_cause);
        if (matter >= MATTER_HEAP) {
            members_link_successors(&search);
            judge_groups(&search, by_successor);
        }
        judge_groups(&search, by_line);
        site_chooser_free(search.chooser);
    }
}
