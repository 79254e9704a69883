/*
 * A suspect is a node that took enough to explain the surplus of every row. Its score is a log
 * posterior: the weight of the groups that can be formed without it, plus the likelihood of the
 * surplus, less penalties. For a surplus of 0,2,0, takes of 0,2,0 are likelier than 5,5,5.
 */
#include "analyses/inference/suspects.h"

#include "analyses/inference/births.h"
#include "analyses/receivers.h"
#include "core/site.h"

#include <math.h>
#include <string.h>

enum { MOST_RANKED = 24 };

/* Tuned: the chance of leaking has the prior Beta(RARE_RATES, 1), and odds of ALWAYS to be 1. */
static const double RARE_RATES = 0.25, ALWAYS = 0.5;

/*
 * Chosen: the penalties for a maker, whose reference is the first and seldom the forgotten one; for
 * a storer, whose container releases for it (see similarity.h); and for a line that is not the
 * user's.
 */
static const double MAKER = 0.5, STORER = 3, NOT_THE_USERS = 5;

/* Chosen: the penalty for a first reference that its owner seems to have given back. */
static const double GIVEN_BACK = 2;

static bool covers(const struct table *table, const int64_t *takes, const int64_t *surplus)
{
    for (unsigned row = 0; row < table->rows->len; row++)
        if (takes[row] < surplus[row])
            return false;
    return true;
}

double suspect_likelihood(const struct table *table, const int64_t *takes, const int64_t *surplus)
{
    double taken = table_total(table, takes), leaked = table_total(table, surplus), ways = 0;
    for (unsigned row = 0; row < table->rows->len; row++) {
        double n = (double)takes[row], k = (double)surplus[row];
        if (k > 0)
            ways += table_objects(table, row) * (lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1));
    }
    double sometimes = ways + log(RARE_RATES) + lgamma(leaked + RARE_RATES) +
                       lgamma(taken - leaked + 1) - lgamma(taken + RARE_RATES + 1);
    return leaked < taken ? sometimes : log(ALWAYS + exp(sometimes));
}

/*
 * The line to show for some takes, by the same choice as in exact blame. False if they are several
 * lines that only share a helper.
 */
static bool find_line(const struct table *table, struct suspect *suspect, double leaked)
{
    double takes = (double)table_calls(table, &suspect->takes);
    bool has_creation = false;
    for (unsigned i = 0; i < table->columns->len; i++)
        has_creation |= set_has(&suspect->takes, i) && table_column(table, i)->is_creation;
    struct site_chooser *chooser = site_chooser_for_references(table->context);
    for (unsigned i = 0; i < table->columns->len && !table_column(table, i)->is_release; i++) {
        const struct column *column = table_column(table, i);
        double share = set_has(&suspect->takes, i) ? (double)column->calls / takes : 0;
        /* A retain() is known by serving every take, and creations do not go through it. */
        if (column->is_creation && !has_creation)
            continue;
        site_chooser_count(chooser, context_stack(table->context, column->stack),
                           (int64_t)ceil(leaked * share), column->calls);
    }
    bool is_one = true, is_first = true;
    for (unsigned i = 0; i < table->columns->len && is_one; i++) {
        if (!set_has(&suspect->takes, i))
            continue;
        const struct viz_frame *line = site_chooser_pick(
            chooser, context_stack(table->context, table_column(table, i)->stack));
        if (table_column(table, i)->is_birth)
            line = birth_line(table, &suspect->takes, table_column(table, i), line);
        else
            line = receiver_of(table->context,
                               context_stack(table->context, table_column(table, i)->stack), line,
                               RECEIVED_TAKE);
        is_one = is_first || line == suspect->line;
        suspect->line = line;
        is_first = false;
    }
    site_chooser_free(chooser);
    return is_one;
}

static int by_score(const void *a, const void *b)
{
    return ORDER(((const struct suspect *)b)->score, ((const struct suspect *)a)->score);
}

static int by_probability(const void *a, const void *b)
{
    return ORDER(((const struct suspect *)b)->probability,
                 ((const struct suspect *)a)->probability);
}

/* Turns the best scores into probabilities (softmax), summed over suspects with the same line. */
static GArray *rank_by_line(const struct table *table, GArray *suspects, const int64_t *surplus)
{
    g_array_sort(suspects, by_score);
    struct suspect *all = (struct suspect *)(void *)suspects->data;
    double leaked = table_total(table, surplus), sum = 0, sum_by_counts = 0;
    unsigned kept = 0;
    for (unsigned i = 0; i < MIN(suspects->len, MOST_RANKED); i++) {
        struct suspect suspect = all[i];
        if (!find_line(table, &suspect, leaked))
            continue;
        unsigned same = 0;
        while (same < kept && all[same].line != suspect.line)
            same++;
        if (same == kept)
            all[kept++] = suspect;
        double odds = exp(suspect.score - all->score);
        double odds_by_counts =
            exp(MIN(suspect.score_by_counts - all->score_by_counts, DBL_MAX_10_EXP));
        all[same].probability += odds;
        all[same].probability_by_counts += odds_by_counts;
        sum += odds;
        sum_by_counts += odds_by_counts;
    }
    for (unsigned i = 0; i < kept; i++) {
        all[i].probability /= sum;
        all[i].probability_by_counts /= sum_by_counts;
    }
    g_array_sort(g_array_set_size(suspects, kept), by_probability);
    return suspects;
}

/* Each node's takes outside `excluded`, unless they are none or were listed before. */
static void list_takes(const struct search *search, const struct column_set *excluded, GArray *list)
{
    const struct table *table = search->table;
    for (unsigned i = 0; i < table->nodes->len && !table_node(table, i)->is_release; i++) {
        const struct node *node = table_node(table, i);
        const struct viz_frame *line = table_column(table, node->first)->lines[0];
        bool is_unlikely = !line || line->foreign;
        struct suspect suspect = {.score = -node->penalty - is_unlikely * NOT_THE_USERS};
        bool is_new = false;
        for (unsigned k = node->first; k < node->end; k++) {
            if (!set_has(excluded, k)) {
                set_add(&suspect.takes, k);
                is_new = true;
            }
        }
        for (unsigned k = 0; is_new && k < list->len; k++)
            is_new = memcmp(&g_array_index(list, struct suspect, k).takes, &suspect.takes,
                            sizeof suspect.takes) != 0;
        g_array_append_vals(list, &suspect, is_new);
    }
}

GArray *suspects_for_all(const struct search *balanced, const int64_t *surplus,
                         struct column_set others)
{
    const struct table *table = balanced->table;
    set_join(&others, &balanced->closed);
    /* A line that seldom leaks has callers that balance; it is tried with and without them. */
    struct partition best = groups_partition(balanced, &others, &(struct column_set){0});
    struct column_set cleared = table_all_but(table, &best.leaking);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct suspect));
    list_takes(balanced, &others, candidates);
    list_takes(balanced, &cleared, candidates);

    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect));
    g_autofree int64_t *takes = g_new(int64_t, table->rows->len);
    for (unsigned i = 0; i < candidates->len; i++) {
        struct suspect suspect = g_array_index(candidates, struct suspect, i);
        table_sum_rows(table, &suspect.takes, takes);
        if (!covers(table, takes, surplus))
            continue;
        suspect.partition = groups_partition(balanced, &others, &suspect.takes);
        suspect.score += suspect.partition.weight + suspect_likelihood(table, takes, surplus);
        suspect.score_by_counts = suspect.score - suspect.partition.similarity;
        suspect.score -= MAKER * similarity_has_maker(balanced->similarity, &suspect.takes) +
                         STORER * similarity_are_storers(balanced->similarity, &suspect.takes);
        suspect.score -= GIVEN_BACK * births_were_given_back(table, &suspect.takes);
        g_array_append_val(suspects, suspect);
    }
    return rank_by_line(table, suspects, surplus);
}

GArray *suspects_for_some(const struct search *balanced, const int64_t *surplus,
                          const struct column_set *others)
{
    const struct table *table = balanced->table;
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(struct suspect));
    list_takes(balanced, others, candidates);
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect));
    g_autofree int64_t *takes = g_new(int64_t, table->rows->len);
    for (unsigned i = 0; i < candidates->len; i++) {
        struct suspect suspect = g_array_index(candidates, struct suspect, i);
        table_sum_rows(table, &suspect.takes, takes);
        double taken = table_total(table, takes);
        for (unsigned row = 0; row < table->rows->len; row++)
            takes[row] = MIN(takes[row], surplus[row]);
        double explained = table_total(table, takes);
        /* Precision times recall, up to a factor that all share. */
        suspect.score = suspect.score_by_counts = log(explained * explained / (taken + 1));
        suspect.partition.leaking = table_all_but(table, others);
        g_array_append_vals(suspects, &suspect, explained > 0);
    }
    return rank_by_line(table, suspects, surplus);
}
