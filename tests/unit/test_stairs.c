/* The verdicts on rows of steps. */
#include "suite.h"

#include "stairs/steps.h"

#include <glib.h>
#include <string.h>

static const struct step_rules rules = {.min_steps = 3,
                                        .min_equal_cycles = 8,
                                        .min_uneven_cycles = 20,
                                        .min_span = 1.0 / 3,
                                        .max_equal_chance = 1e-4,
                                        .max_tail_chance = 2e-5,
                                        .max_record_chance = 1e-5,
                                        .max_warning_chance = 0.15,
                                        .min_error_score = 2.7,
                                        .min_warning_score = 0.5};

/* One digit for each cycle. */
static const struct {
    const char *sizes;
    enum strength strength;
    unsigned began;
} rows[] = {
    {"11111111", STRENGTH_STRONG, 2},
    {"1111111", STRENGTH_WEAK, 2},
    {"111", STRENGTH_NONE, 0},
    {"001001001001001001001001001001", STRENGTH_STRONG, 3},
    {"000000000000000222222222222222", STRENGTH_STRONG, 16},
    {"999991111111111111111111111111", STRENGTH_STRONG, 6},
    {"352413524425131542353214425334", STRENGTH_STRONG, 2},
    {"352413524425", STRENGTH_WEAK, 2},
    {"000010000100000001000100000010", STRENGTH_WEAK, 5},
    {"111111111111111111111111000000", STRENGTH_NONE, 0}, /* a cache that is full */
    {"997654332211101100100010000100", STRENGTH_NONE, 0}, /* one that fills at random */
    {"530200001000000000200000000000", STRENGTH_NONE, 0}, /* a high-water mark */
    {"000000000000000000000000000111", STRENGTH_NONE, 0},
};

START_TEST(judges_a_row)
{
    int64_t sizes[32] = {0};
    unsigned cycles = (unsigned)strlen(rows[_i].sizes);
    for (unsigned i = 0; i < cycles; i++)
        sizes[i + 1] = rows[_i].sizes[i] - '0';
    struct verdict verdict = steps_judge(&(struct steps){sizes, cycles, cycles}, &rules);
    ck_assert_int_eq(verdict.strength, rows[_i].strength);
    ck_assert_uint_eq(verdict.began, rows[_i].began);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, judges_a_row, 0, G_N_ELEMENTS(rows));
}
