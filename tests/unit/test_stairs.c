/* The verdicts on rows of steps, and on the births and frees of one source. */
#include "suite.h"

#undef fail /* check and the report both have one */

#include "finders/stairs/staircase.h"

#include <glib.h>
#include <string.h>

static const struct step_rules rules = {.min_steps = 3,
                                        .min_equal_cycles = 8,
                                        .min_uneven_cycles = 20,
                                        .min_doubling_cycles = 100,
                                        .min_span = 1.0 / 3,
                                        .max_equal_chance = 1e-4,
                                        .max_tail_chance = 2e-5,
                                        .max_record_chance = 1e-5,
                                        .max_warning_chance = 0.15,
                                        .min_error_score = 2.7,
                                        .min_warning_score = 0.5};

/* One digit for each cycle. Those after a slash are too young to judge. */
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

    /* Equal steps */
    {"010101010101", STRENGTH_STRONG, 2},                 /* every other cycle */
    {"0101010101", STRENGTH_WEAK, 2},                     /* as few could be records */
    {"721051312312", STRENGTH_WEAK, 2},                   /* a pattern must come four times */
    {"000000000000000000000000001111", STRENGTH_NONE, 0}, /* too short a span */
    {"11111111/00", STRENGTH_NONE, 0},                    /* young cycles show that it stopped */
    {"7111111111", STRENGTH_STRONG, 2},                   /* start-up is no larger step */
    {"763303131111", STRENGTH_NONE, 0},                   /* the tail of a cache */
    {"7511111111111111", STRENGTH_STRONG, 3},             /* too long for a tail */

    /* Uneven steps as errors */
    {"4333134312", STRENGTH_WEAK, 2},                      /* too few cycles */
    {"01100113010010000221", STRENGTH_WEAK, 2},            /* too few steps to rule out records */
    {"55553510003030110030", STRENGTH_NONE, 0},            /* fading */
    {"94645553552554146250", STRENGTH_WEAK, 2},            /* it may just have stopped */
    {"955341661922332/111212200201001", STRENGTH_WEAK, 2}, /* short beside a lifetime */

    /* Uneven steps as warnings */
    {"3115251400", STRENGTH_NONE, 0},           /* it has stopped */
    {"111111/1100", STRENGTH_NONE, 0},          /* so say the young cycles */
    {"3655/321112", STRENGTH_NONE, 0},          /* short beside a lifetime */
    {"00000000000000000111", STRENGTH_NONE, 0}, /* too short a span */
    {"9687143231", STRENGTH_NONE, 0},           /* fading */
    {"0300200600", STRENGTH_NONE, 0},           /* records */
    {"0010010010", STRENGTH_WEAK, 3},           /* records are seldom of one size */
    {"2100110000", STRENGTH_NONE, 0},           /* of one size, but fading */
    {"6654210101", STRENGTH_NONE, 0},           /* of one size only at the end */
    {"7872000111", STRENGTH_NONE, 0},           /* so little variance proves no trend */
    {"0000898262", STRENGTH_WEAK, 5},           /* ages count from the first use */
    {"7900100011", STRENGTH_WEAK, 5},           /* after a short warm-up */
    {"7891111111", STRENGTH_WEAK, 6},           /* after a long one */
};

static struct steps read_steps(const char *text, int64_t *sizes)
{
    unsigned cycles = 0, judged = (unsigned)strcspn(text, "/");
    for (; *text; text++)
        if (*text != '/')
            sizes[++cycles] = *text - '0';
    return (struct steps){sizes, judged, cycles};
}

START_TEST(judges_a_row)
{
    int64_t sizes[32] = {0};
    struct steps steps = read_steps(rows[_i].sizes, sizes);
    struct verdict verdict = steps_judge(&steps, &rules);
    ck_assert_int_eq(verdict.strength, rows[_i].strength);
    ck_assert_uint_eq(verdict.began, rows[_i].began);
}
END_TEST

static enum strength as_doubling(const char *text)
{
    int64_t sizes[32] = {0};
    struct steps steps = read_steps(text, sizes);
    return steps_judge_doubling(&steps, &rules).strength;
}

START_TEST(a_doubling_multiplies_at_a_steady_pace)
{
    ck_assert_int_eq(as_doubling("11020004"), STRENGTH_WEAK);
    ck_assert_int_eq(as_doubling("91010001"), STRENGTH_NONE);             /* it only adds */
    ck_assert_int_eq(as_doubling("11020004000000000000"), STRENGTH_NONE); /* the next is overdue */
}
END_TEST

/* How many blocks a queue gains and loses in each cycle. Later blocks are a little larger. */
static const struct {
    const char *born, *freed;
    enum strength strength;
    unsigned judged;
} queues[] = {
    /* One old free is an outlier, but not if it is recent, of many blocks, or like the others. */
    {"111111111111111111111111", "000000000001000000000000", STRENGTH_STRONG, 24},
    {"111111111111111111111111", "000000000000000000000001", STRENGTH_WEAK, 24},
    {"911111111111111111111111", "000000000009000000000000", STRENGTH_WEAK, 13},
    {"111111111111111111111111", "000120000000000000000000", STRENGTH_STRONG, 21},
    /* A backlog is an error, but not if its level wandered, or is uneven while blocks live long. */
    {"333333333333333333333333", "222222222222222222222222", STRENGTH_STRONG, 24},
    {"333333333333333333333333", "222522222222222222222222", STRENGTH_WEAK, 22},
    {"354635473645374536457346", "222222222222222222222222", STRENGTH_WEAK, 24},
    /* The bytes of a cache that has just filled still drift. */
    {"111111111111111111111111", "000000000000111111111111", STRENGTH_NONE, 0},
};

static void add_change(GArray *changes, unsigned born, unsigned seen, int64_t count, int64_t size)
{
    g_array_append_val(changes, ((struct change){born, seen, {count, count * size, 0}}));
}

START_TEST(judges_a_queue)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    int64_t left[32] = {0};
    unsigned cycles = (unsigned)strlen(queues[_i].born), oldest = 1;
    for (unsigned cycle = 1; cycle <= cycles; cycle++) {
        left[cycle] = queues[_i].born[cycle - 1] - '0';
        add_change(changes, cycle, cycle, left[cycle], 100 + cycle);
        for (int64_t freed = queues[_i].freed[cycle - 1] - '0'; freed > 0;) {
            int64_t count = MIN(freed, left[oldest]);
            add_change(changes, oldest, cycle, -count, 100 + oldest);
            freed -= count;
            left[oldest] -= count;
            oldest += left[oldest] == 0;
        }
    }
    struct staircase *staircase = staircase_find(changes, cycles, &rules);
    ck_assert_int_eq(staircase ? staircase->verdict.strength : 0, queues[_i].strength);
    ck_assert_uint_eq(staircase ? staircase->judged : 0, queues[_i].judged);
    staircase_free(staircase);
}
END_TEST

/* One block that is made anew in each cycle, with a digit for its size. */
static bool vector_grows(const char *sizes)
{
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(struct change));
    unsigned cycles = (unsigned)strlen(sizes);
    for (unsigned cycle = 1; cycle <= cycles; cycle++) {
        add_change(changes, cycle, cycle, 1, sizes[cycle - 1] - '0');
        if (cycle < cycles)
            add_change(changes, cycle, cycle + 1, -1, sizes[cycle - 1] - '0');
    }
    struct staircase *staircase = staircase_find(changes, cycles, &rules);
    bool grows = staircase != NULL;
    staircase_free(staircase);
    return grows;
}

START_TEST(a_container_that_once_shrank_is_not_filling)
{
    ck_assert(vector_grows("124488888888"));
    ck_assert(!vector_grows("124488898888"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, judges_a_row, 0, G_N_ELEMENTS(rows));
    tcase_add_test(tests, a_doubling_multiplies_at_a_steady_pace);
    tcase_add_loop_test(tests, judges_a_queue, 0, G_N_ELEMENTS(queues));
    tcase_add_test(tests, a_container_that_once_shrank_is_not_filling);
}
