/*
 * Finds the stacks that grow together. The stacks of one allocating line fork at its callers:
 *
 *     xmalloc <- add_listener <- 40 handlers, each with a block or two    a thin leak
 *             <- cache_insert                                             evicts after 20 cycles
 *
 * No handler is a stair alone, and in the sum at xmalloc the cache hides them. So at each fork the
 * callers that are unlike the others and do not grow are set aside, and the rest is judged as one.
 */
#include "finders/stairs/members.h"

/* Chosen, well above the 1 to 3% of innocent stacks that get a warning in the stairs benchmark. */
enum { STACKS_PER_LUCKY_ONE = 8 };

/* Chosen: so few callers are told apart even if some only have a warning. */
enum { FEW_STACKS = 7, MOST_WEAK_CAUSES = 3 };

/* Tuned: in a crowd, so few equal steps can always be luck, and over so many never are. */
enum { FEWEST_LUCKY_STEPS = 4, MOST_LUCKY_STEPS = 8 };

/* Chosen: the factor within which the blocks of two stacks are alike, in number and in size. */
enum { ALIKE = 2, MOST_COMPARED = 16 };

/* With 3 degrees of freedom, a G statistic exceeds this by chance once in 2,000 forks. */
static const double UNLIKE = 18;

/* The stacks through one caller of a fork. */
struct branch {
    GPtrArray *members;
    enum strength of_sum, strength; /* the second is that of the best alone, if that is more */
    double fates[FATES];
    bool is_thin, is_cleared;
};

struct fork {
    struct stair_search *search;
    GArray *branches;
    unsigned depth;    /* of the line in which they differ */
    unsigned lifetime; /* of the blocks of the nearest crowd of like stacks, or 0 */
    bool has_idle;     /* a caller that is often here, and keeps nothing */
    bool has_cleared;
};

static void explore(struct stair_search *search, const GPtrArray *members, unsigned depth,
                    unsigned lifetime);

static const struct member *first_of(const GPtrArray *members)
{
    return members->pdata[0];
}

static const struct viz_frame *line_at(const struct member *member, unsigned depth)
{
    return depth < MEMBER_LINES ? member->lines[depth] : NULL;
}

static struct verdict judge_sum(const struct stair_search *search, const GPtrArray *members)
{
    struct staircase *staircase = members->len ? members_sum(search, members) : NULL;
    struct verdict verdict = staircase ? staircase->verdict : (struct verdict){0};
    staircase_free(staircase);
    if (search->lacks_members && members->len)
        verdict.strength = MIN(verdict.strength, first_of(members)->alone);
    return verdict;
}

static void clear_branch(void *branch)
{
    g_ptr_array_unref(((struct branch *)branch)->members);
}

/* A stack that has no further line is a branch of its own. */
static void split(struct fork *fork, const GPtrArray *members)
{
    g_autoptr(GHashTable) by_line = g_hash_table_new(NULL, NULL);
    g_array_set_size(fork->branches, 0);
    EACH_POINTER (struct member, member, members) {
        const void *line = line_at(member, fork->depth);
        GPtrArray *through = g_hash_table_lookup(by_line, line ?: member);
        if (!through) {
            g_hash_table_insert(by_line, (void *)(line ?: member), through = g_ptr_array_new());
            g_array_append_vals(fork->branches, &(struct branch){.members = through}, 1);
        }
        g_ptr_array_add(through, member);
    }
}

static void study_branches(struct fork *fork)
{
    const struct stair_search *search = fork->search;
    EACH (struct branch, branch, fork->branches) {
        int64_t calls = 0;
        EACH_POINTER (const struct member, member, branch->members) {
            calls += member->source->total_count;
            for (enum fate fate = 0; fate < FATES; fate++)
                branch->fates[fate] += member->fates[fate];
        }
        enum strength alone = first_of(branch->members)->alone;
        branch->of_sum =
            branch->members->len > 1 ? judge_sum(search, branch->members).strength : alone;
        branch->strength = MAX(alone, branch->of_sum);
        branch->is_thin = members_are_thin(search, (struct member **)branch->members->pdata,
                                           branch->members->len);
        fork->has_idle |= calls >= search->timeline->waypoints->len && !branch->strength &&
                          branch->fates[FATE_KEPT_MIDWAY] == 0 &&
                          branch->fates[FATE_KEPT_LATE] == 0;
    }
}

static void sum_fates(const struct fork *fork, double all[FATES])
{
    for (enum fate fate = 0; fate < FATES; fate++) {
        all[fate] = 0;
        EACH (const struct branch, branch, fork->branches)
            all[fate] += branch->is_cleared ? 0 : branch->fates[fate];
    }
}

static double x_log_x(double x)
{
    return x > 0 ? x * log(x) : 0;
}

/* A G-test of whether the branch's fates are a random sample of `all`, which includes them. */
static bool stands_out(const struct fork *fork, const struct branch *branch,
                       const double all[FATES])
{
    double statistic = 0, own = 0, total = 0;
    for (enum fate fate = 0; fate < FATES; fate++) {
        double count = branch->fates[fate];
        statistic += x_log_x(count) + x_log_x(all[fate] - count) - x_log_x(all[fate]);
        own += count;
        total += all[fate];
    }
    statistic += x_log_x(total) - x_log_x(own) - x_log_x(total - own);
    return 2 * statistic > UNLIKE + 2 * log(fork->branches->len);
}

/* Once the busiest are set aside, others may stand out from what is left. */
static void clear_innocents(struct fork *fork)
{
    for (bool is_changing = true; is_changing;) {
        double all[FATES];
        sum_fates(fork, all);
        is_changing = false;
        EACH (struct branch, branch, fork->branches)
            if (!branch->is_cleared && !branch->is_thin && !branch->strength &&
                stands_out(fork, branch, all))
                branch->is_cleared = fork->has_cleared = is_changing = true;
    }
}

enum selection { ALL_LEFT, THIN_ONES, WITHOUT_VERDICT };

static int likeliest_first(const void *left, const void *right)
{
    return ORDER((*(struct member *const *)right)->alone, (*(struct member *const *)left)->alone);
}

/* The members of some of the branches that are not cleared. */
static GPtrArray *select_members(const struct fork *fork, enum selection selection)
{
    GPtrArray *members = g_ptr_array_new();
    EACH (const struct branch, branch, fork->branches)
        if (!branch->is_cleared && (selection != THIN_ONES || branch->is_thin) &&
            (selection != WITHOUT_VERDICT || !branch->strength))
            g_ptr_array_extend(members, branch->members, NULL, NULL);
    g_ptr_array_sort(members, likeliest_first);
    return members;
}

static enum strength strength_of(const struct fork *fork, enum selection selection)
{
    g_autoptr(GPtrArray) members = select_members(fork, selection);
    return judge_sum(fork->search, members).strength;
}

struct census {
    enum strength best;
    unsigned branches, weak_branches; /* that are not cleared, and made something that lasted */
    unsigned stacks, flagged_stacks;
    const struct branch *widest; /* of that strength, the one with most stacks */
    unsigned stacks_of_widest;
};

static struct census take_census(const struct fork *fork)
{
    struct census census = {0};
    EACH (const struct branch, branch, fork->branches) {
        unsigned stacks = 0;
        EACH_POINTER (const struct member, member, branch->members) {
            stacks += !branch->is_cleared && member->source->changes->len;
            census.flagged_stacks += member->alone != STRENGTH_NONE;
        }
        census.stacks += stacks;
        census.branches += stacks > 0;
        census.weak_branches += branch->strength == STRENGTH_WEAK;
        if ((ORDER(branch->strength, census.best) ?: ORDER(stacks, census.stacks_of_widest)) > 0) {
            census.widest = branch;
            census.best = branch->strength;
            census.stacks_of_widest = stacks;
        }
    }
    return census;
}

static bool resembles(const struct member *member, const struct branch *branch)
{
    struct amount own = member->live;
    EACH_POINTER (const struct member, other, branch->members) {
        double ratio = (double)amount_size(own) * (double)other->live.count /
                       ((double)amount_size(other->live) * (double)own.count);
        if (own.count <= other->live.count * ALIKE && !(ratio > ALIKE || ratio * ALIKE < 1))
            return other->live.count > 0;
    }
    return false;
}

/* Nearly all stacks come through one caller, and the others are not just more of their kind. */
static bool has_main_caller(const struct fork *fork, struct census census)
{
    if (census.stacks_of_widest * 4 < census.stacks * 3)
        return false;
    unsigned others = 0;
    EACH (const struct branch, branch, fork->branches)
        for (unsigned i = 0; branch != census.widest && i < branch->members->len; i++)
            if (++others > MOST_COMPARED || !resembles(branch->members->pdata[i], census.widest))
                return true;
    return false;
}

/* How many functions call here and surely grow by themselves. */
static unsigned count_guilty_callers(const struct fork *fork)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    EACH (const struct branch, branch, fork->branches) {
        const struct viz_frame *line = line_at(first_of(branch->members), fork->depth);
        if (line && branch->strength == STRENGTH_STRONG)
            g_hash_table_add(functions, (void *)line->function);
    }
    return g_hash_table_size(functions);
}

/* Whether the sum grows only because some callers do, and not because the line itself does. */
static bool is_due_to_callers(const struct fork *fork, struct census census, enum strength sum)
{
    unsigned guilty = count_guilty_callers(fork);
    bool may_be_helper = fork->has_cleared ||
                         (census.best == sum && (fork->has_idle || census.stacks <= FEW_STACKS ||
                                                 guilty > 1 || has_main_caller(fork, census)));
    return census.best > sum ||
           (may_be_helper && census.weak_branches <= MAX(MOST_WEAK_CAUSES, guilty) &&
            strength_of(fork, WITHOUT_VERDICT) < (guilty > 1 ? STRENGTH_STRONG : STRENGTH_WEAK));
}

static int shortest_first(const void *left, const void *right)
{
    return ORDER(*(const unsigned *)left, *(const unsigned *)right);
}

static unsigned longest_life(const struct member *member)
{
    unsigned longest = 0;
    EACH (const struct change, change, member->source->changes)
        longest = MAX(longest, change->amount.count < 0 ? change->seen - change->born : 0);
    return longest;
}

/* If many stacks here have ended blocks, the median of their longest lives. */
static unsigned crowd_lifetime(const struct fork *fork)
{
    g_autoptr(GArray) lives = g_array_new(FALSE, FALSE, sizeof(unsigned));
    EACH (const struct branch, branch, fork->branches)
        EACH_POINTER (const struct member, member, branch->members)
            if (!branch->is_cleared && member->fates[FATE_ENDED])
                g_array_append_vals(lives, &(unsigned){longest_life(member)}, 1);
    g_array_sort(lives, shortest_first);
    return lives->len > FEW_STACKS ? g_array_index(lives, unsigned, lives->len / 2)
                                   : fork->lifetime;
}

/* Multiple comparisons: among many like callers, a few pass the test for a warning by luck. */
static void explore_branches(const struct fork *fork, struct census census)
{
    double all[FATES];
    sum_fates(fork, all);
    bool trusts_sums = census.weak_branches * STACKS_PER_LUCKY_ONE > census.branches;
    bool trusts_stacks = census.flagged_stacks * STACKS_PER_LUCKY_ONE > census.stacks;
    unsigned lifetime = crowd_lifetime(fork);
    EACH (const struct branch, branch, fork->branches) {
        bool is_by_a_stack = first_of(branch->members)->alone != STRENGTH_NONE;
        if (!branch->is_cleared &&
            (branch->strength == STRENGTH_STRONG || stands_out(fork, branch, all) ||
             (branch->of_sum && !branch->is_thin && trusts_sums) ||
             (is_by_a_stack && trusts_stacks)))
            explore(fork->search, branch->members, fork->depth + 1, lifetime);
    }
}

/* In a crowd, some stack may happen to end on a few equal steps that are too young to have ended.
 */
static void add_bundle(struct stair_search *search, const GPtrArray *members,
                       struct verdict verdict, unsigned lifetime)
{
    unsigned cycles = search->timeline->waypoints->len;
    if (lifetime && verdict.began * 2 > cycles + 2 &&
        verdict.began + CLAMP(lifetime, FEWEST_LUCKY_STEPS, MOST_LUCKY_STEPS) > cycles)
        verdict.strength = STRENGTH_WEAK;
    bundles_add(search, members, verdict);
}

static void judge_fork(struct fork *fork)
{
    study_branches(fork);
    clear_innocents(fork);
    EACH (const struct branch, branch, fork->branches)
        if (branch->is_cleared)
            explore(fork->search, branch->members, fork->depth + 1, 0);
    g_autoptr(GPtrArray) left = select_members(fork, ALL_LEFT);
    struct census census = take_census(fork);
    struct verdict sum = judge_sum(fork->search, left);
    /* Selection bias: callers that were left for their steps prove no more together than alone. */
    if (fork->has_cleared && sum.strength > census.best)
        sum.strength = MIN(sum.strength, MAX(census.best, strength_of(fork, THIN_ONES)));
    if (sum.strength && census.branches > 1 && !is_due_to_callers(fork, census, sum.strength))
        add_bundle(fork->search, left, sum, fork->lifetime);
    else
        explore_branches(fork, census);
}

static void explore(struct stair_search *search, const GPtrArray *members, unsigned depth,
                    unsigned lifetime)
{
    if (members->len == 1) {
        if (first_of(members)->alone)
            add_bundle(search, members, judge_sum(search, members), lifetime);
        return;
    }
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(struct branch));
    g_array_set_clear_func(branches, clear_branch);
    struct fork fork = {search, branches, .depth = depth, .lifetime = lifetime};
    for (split(&fork, members); branches->len == 1; split(&fork, members))
        fork.depth++;
    judge_fork(&fork);
}

void bundles_add(struct stair_search *search, const GPtrArray *members, struct verdict verdict)
{
    struct bundle bundle = {g_ptr_array_new(), .verdict = verdict};
    EACH_POINTER (struct member, member, members) {
        member->is_claimed = member->source->changes->len > 0;
        if (member->is_claimed)
            g_ptr_array_add(bundle.members, member);
    }
    g_array_append_val(search->bundles, bundle);
}

void bundles_find(struct stair_search *search, const GPtrArray *members)
{
    explore(search, members, 0, 0);
}
