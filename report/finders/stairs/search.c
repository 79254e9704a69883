/*
 * Finds the lines that grow along one timeline. Stacks are judged alone and then together: a leak
 * may be spread thinly over many, and a vector moves to whichever stack last made it grow.
 */
#include "finders/stairs/members.h"

#include "config/policy/leak_rules.h"
#include "config/policy/policy.h"
#include "core/stack_lines.h"
#include "findings/suppressions.h"

static struct step_rules read_rules(const struct context *context, const struct timeline *timeline)
{
    const double *values = context->settings->thresholds;
    return (struct step_rules){
        .min_steps = (unsigned)MIN(values[THRESHOLD_STAIRS_MIN_STEPS], G_MAXINT),
        .min_equal_cycles = (unsigned)MIN(values[THRESHOLD_STAIRS_MIN_EQUAL_CYCLES], G_MAXINT),
        .min_uneven_cycles = (unsigned)MIN(values[THRESHOLD_STAIRS_MIN_UNEVEN_CYCLES], G_MAXINT),
        .min_doubling_cycles =
            values[THRESHOLD_STAIRS_MIN_DOUBLING_CYCLES] / (double)timeline->stride,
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
    const GPtrArray *rules = suppressions_for(search->context, search->timeline->process);
    struct subject subject = {member->stack, source->type, NULL, source->tag, source->pool};
    GString *key = g_string_new(NULL);
    g_string_printf(key, "%p %p %p ", place, (void *)source->type, (void *)source->pool);
    for (unsigned i = 0; i < rules->len; i++) {
        const struct suppression *rule = rules->pdata[i];
        if (is_leak_rule(rule) ? leak_rule_matches(rule, search->context, member->stack)
                               : selector_matches(&rule->selector, &subject))
            g_string_append_printf(key, "%u,", i);
    }
    return g_string_free(key, FALSE);
}

/* Arrays of what shares a place, and is alike to the policy, in the order of their first. */
struct grouping {
    const struct stair_search *search;
    GHashTable *by_key;
    GPtrArray *all;
};

static struct grouping grouping_new(const struct stair_search *search)
{
    return (struct grouping){search, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                             g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
}

static void grouping_clear(struct grouping *grouping)
{
    g_hash_table_unref(grouping->by_key);
    g_ptr_array_unref(grouping->all);
}

static void join(struct grouping *grouping, const struct member *member, const void *place,
                 void *item)
{
    char *key = group_key(grouping->search, member, place);
    GPtrArray *group = g_hash_table_lookup(grouping->by_key, key);
    if (!group)
        g_ptr_array_add(grouping->all, group = g_ptr_array_new());
    g_hash_table_insert(grouping->by_key, key, group);
    g_ptr_array_add(group, item);
}

static void bundle_by_line(struct stair_search *search)
{
    struct grouping lines = grouping_new(search);
    EACH_POINTER (struct member, member, search->members)
        join(&lines, member, (const void *)member->lines[0] ?: member, member);
    EACH_POINTER (const GPtrArray, members, lines.all)
        bundles_find(search, members);
    grouping_clear(&lines);
}

static void bundle_by_successor(struct stair_search *search)
{
    struct grouping vectors = grouping_new(search);
    members_link_successors(search);
    EACH_POINTER (struct member, member, search->members)
        if (!member->is_claimed && member->source->changes->len)
            join(&vectors, member, member_root(member), member);
    EACH_POINTER (const GPtrArray, members, vectors.all) {
        struct staircase *staircase = members->len > 1 ? members_sum(search, members) : NULL;
        if (staircase)
            bundles_add(search, members, staircase->verdict);
        staircase_free(staircase);
    }
    grouping_clear(&vectors);
}

/* NULL unless the sum of the members is as strong as the best bundle, and begins no later. */
static struct stair *make_stair(const struct stair_search *search, const GPtrArray *members,
                                const struct bundle *best)
{
    struct staircase *staircase = members_sum(search, members);
    if (!staircase || staircase->verdict.strength < best->verdict.strength ||
        staircase->verdict.began > best->verdict.began) {
        staircase_free(staircase);
        return NULL;
    }
    /* Selection bias: stacks that were picked for their steps prove no more together than alone. */
    staircase->verdict.strength = best->verdict.strength;
    struct stair stair = {.timeline = search->timeline,
                          .site = best->cause,
                          .doubt = best->doubt,
                          .sources = g_ptr_array_new(),
                          .staircase = staircase,
                          .strength = best->verdict.strength,
                          .followers = g_ptr_array_new_with_free_func(stair_free)};
    EACH_POINTER (const struct member, member, members)
        g_ptr_array_add(stair.sources, (void *)member->source);
    return g_memdup2(&stair, sizeof stair);
}

static int clearest_first(const void *left, const void *right)
{
    const struct bundle *a = left, *b = right;
    const struct member *of_a = a->members->pdata[0], *of_b = b->members->pdata[0];
    return ORDER(b->verdict.strength, a->verdict.strength)
               ?: amount_compare(of_b->live, of_a->live);
}

/* Adds up all that grows at one cause. If that is less clear than its best bundle, it sums fewer.
 */
static void add_stair(struct stair_search *search, const GPtrArray *bundles, GPtrArray *undecided)
{
    const struct bundle *best = bundles->pdata[0];
    g_autoptr(GPtrArray) all = g_ptr_array_new(), as_strong = g_ptr_array_new();
    EACH_POINTER (const struct bundle, bundle, bundles) {
        g_ptr_array_extend(all, bundle->members, NULL, NULL);
        if (bundle->verdict.strength == best->verdict.strength)
            g_ptr_array_extend(as_strong, bundle->members, NULL, NULL);
    }
    g_autofree char *key = group_key(search, all->pdata[0], NULL);
    for (unsigned i = undecided->len; i-- > 0;) {
        const struct member *member = undecided->pdata[i];
        g_autofree char *own =
            stack_has(member->stack, best->cause) ? group_key(search, member, NULL) : NULL;
        if (own && g_str_equal(own, key))
            g_ptr_array_add(all, g_ptr_array_steal_index_fast(undecided, i));
    }
    g_ptr_array_add(search->found, make_stair(search, all, best)
                                       ?: make_stair(search, as_strong, best)
                                       ?: make_stair(search, best->members, best));
}

static void add_stairs(struct stair_search *search)
{
    struct grouping causes = grouping_new(search);
    g_autoptr(GPtrArray) undecided = g_ptr_array_new();
    EACH_POINTER (struct member, member, search->members)
        if (member_is_undecided(search, member))
            g_ptr_array_add(undecided, member);
    g_array_sort(search->bundles, clearest_first);
    EACH (struct bundle, bundle, search->bundles)
        join(&causes, bundle->members->pdata[0], (const void *)bundle->cause ?: bundle, bundle);
    EACH_POINTER (const GPtrArray, bundles, causes.all)
        add_stair(search, bundles, undecided);
    grouping_clear(&causes);
}

static void clear_bundle(void *bundle)
{
    g_ptr_array_unref(((struct bundle *)bundle)->members);
}

void stairs_search(struct context *context, const struct timeline *timeline,
                   const GPtrArray *sources, GPtrArray *found)
{
    for (enum matter matter = 0; matter < MATTERS; matter++) {
        g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GArray) bundles = g_array_new(FALSE, FALSE, sizeof(struct bundle));
        g_array_set_clear_func(bundles, clear_bundle);
        struct stair_search search = {
            .context = context,
            .timeline = timeline,
            .matter = matter,
            .rules = read_rules(context, timeline),
            .members = members,
            .found = found,
            .bundles = bundles,
            .lacks_members = timeline->left_out > 0,
        };
        members_enlist(&search, sources);
        bundle_by_line(&search);
        if (matter >= MATTER_HEAP && !search.lacks_members)
            bundle_by_successor(&search);
        bundles_blame(&search);
        add_stairs(&search);
    }
}
