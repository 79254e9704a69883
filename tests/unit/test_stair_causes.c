/* From made-up sources to findings: which stacks are summed, what is folded, and who is blamed. */
#include "suite.h"

#undef fail /* check and the report both have one */

#include "config/policy/policy.h"
#include "core/site.h"
#include "finders/stairs/stairs.h"
#include "input/json_file.h"
#include "made_up_record.h"

enum { CYCLES = 13 };

struct source {
    enum matter matter;
    const char *steps; /* a digit for each cycle, repeated: how many are made */
    const char *stack, *end, *type;
    unsigned lifetime; /* 0 for ever */
    int64_t size;      /* 16 by default */
    bool is_vector;    /* it is larger in each cycle */
    int64_t temporaries, after_last_mark, after_teardown;
    unsigned copies;
};

/* clang-format off */
#define HEAP(...) {.matter = MATTER_HEAP, .steps = __VA_ARGS__}
#define POOL(...) {.matter = MATTER_POOL, .steps = __VA_ARGS__}
#define OBJECTS(...) {.matter = MATTER_OBJECTS, .steps = __VA_ARGS__}
#define TAKES(...) {.matter = MATTER_REFERENCES, .steps = __VA_ARGS__}
/* clang-format on */
#define VECTOR(...) HEAP(__VA_ARGS__, .lifetime = 1, .is_vector = true)
#define RECORD(steps, stack, ...) HEAP(steps, stack, "drop:22<main:9", __VA_ARGS__)
#define PART(steps, stack) HEAP(steps, stack, "drop:21<main:9", .size = 101)
#define WORK HEAP("0", "work:90", .temporaries = 1000)
#define NEWCOMERS(count) HEAP("0000000001000", "late:70", .lifetime = 1, .copies = (count))

/* `expected` has each finding's site, "?" for a warning, its count, and "+" for each follower. */
static const struct example {
    const char *about, *expected;
    struct source sources[4];
    enum { MARKS, NESTED_MARKS, FRAMES, NO_CLOCK } clock;
    bool lacks_stacks, is_sampled;
    const char *policy, *balance;
    struct {
        enum kind kind;
        const char *stack, *site;
        int64_t count;
    } earlier;
} examples[] = {
    /* Summing stacks */
    {"a vector moves between the callers of one line", "resize:5 1",
     .sources = {VECTOR("10", "resize:5<a:10"), VECTOR("01", "resize:5<b:20")}},
    {"or between lines that free each other's blocks", "a:10 1",
     .sources = {VECTOR("10", "a:10", "b:20"), VECTOR("01", "b:20", "a:10")}},
    {"a sum proves nothing if stacks are missing", "",
     .sources = {VECTOR("10", "resize:5<a:10"), VECTOR("01", "resize:5<b:20")},
     .lacks_stacks = true},
    {"what several callers keep together is blamed on their line", "add:5 6",
     .sources = {HEAP("010000", "add:5<a:10"), HEAP("000100", "add:5<b:20"),
                 HEAP("000001", "add:5<c:30"), HEAP("0", "add:5<d:40")}},
    {"another stack does not blur a clear verdict", "a:10 13",
     .sources = {HEAP("1", "a:10"), HEAP("9000000000000", "a:10", .lifetime = 6)}},
    {"two warnings that were picked out make no error", "a:10? 13",
     .sources = {HEAP("1011001010011", "a:10"), HEAP("0100110101100", "a:10"),
                 HEAP("9900000000000", "a:10", .lifetime = 11)}},
    {"one of many like stacks is no error while its blocks are younger than theirs get", "a:10? 5",
     .sources = {HEAP("0000000011111", "a:10"),
                 HEAP("1010011000110", "a:10", .lifetime = 5, .copies = 12)}},
    {"but one old block among theirs excuses nothing", "a:10 6",
     .sources = {HEAP("0000000111111", "a:10"),
                 HEAP("1010011000110", "a:10", .lifetime = 2, .copies = 12),
                 HEAP("1000000000000", "a:10", .lifetime = 12)}},
    {"stacks that the policy tells apart stay apart", "add:5 26; add:5 13",
     .sources = {HEAP("2", "add:5<a:10"), HEAP("1", "add:5<b:20")},
     .policy = "{\"suppressions\": [{\"function\": \"b\", \"reason\": \"known\"}]}"},

    /* Measuring */
    {"young blocks count at the pace of the old", "a:10 13",
     .sources = {HEAP("1", "a:10"), HEAP("2", "a:10", .lifetime = 2)}},
    {"a little after the last mark is one more step", "a:10 14",
     .sources = {HEAP("1", "a:10", .after_last_mark = 1)}},
    {"but a lot is something else", "a:10 13",
     .sources = {HEAP("1", "a:10", .after_last_mark = 50)}},
    {"sampling allows only warnings", "a:10? 13", .sources = {HEAP("1", "a:10")},
     .is_sampled = true},
    {"of nested cycles, the one with a step each time is named", "a:10 13 per level",
     .sources = {HEAP("01", "a:10")}, .clock = NESTED_MARKS},

    /* Without marks or frames */
    {"growth among work is a warning", "a:10? 13", .sources = {HEAP("1", "a:10"), WORK},
     .clock = NO_CLOCK},
    {"three steps are too few", "", .sources = {HEAP("0001", "a:10"), WORK}, .clock = NO_CLOCK},
    {"a reserve from start-up is no work", "",
     .sources = {HEAP("1", "a:10"), HEAP("0", "start:1", .size = 70000, .temporaries = 1)},
     .clock = NO_CLOCK},
    {"the C library's own memory is not judged", "",
     .sources = {HEAP("1", "__libc_a<__libc_b<__libc_c<a:10"), WORK}, .clock = NO_CLOCK},
    {"a program with phases may grow unevenly", "",
     .sources = {HEAP("1203102210303", "a:10"), WORK, NEWCOMERS(16)}, .clock = NO_CLOCK},
    {"but not by equal steps", "a:10? 6", .sources = {HEAP("01", "a:10"), WORK, NEWCOMERS(16)},
     .clock = NO_CLOCK},
    {"or in every window", "a:10? 26",
     .sources = {HEAP("1213231223132", "a:10"), WORK, NEWCOMERS(16)}, .clock = NO_CLOCK},
    {"a few new stacks are no phase", "a:10? 18",
     .sources = {HEAP("1203102210303", "a:10"), WORK, NEWCOMERS(3)}, .clock = NO_CLOCK},
    {"nor is a small share of them", "a:10? 18",
     .sources = {HEAP("1203102210303", "a:10"), WORK, NEWCOMERS(16),
                 HEAP("1000000000000", "early:60", .lifetime = 1, .copies = 120)},
     .clock = NO_CLOCK},

    /* Folding what is made nearby */
    {"a container", "add:10 13+", .sources = {HEAP("1", "add:10"), VECTOR("1", "add:12")}},
    {"blocks at an object's line", "make:10 13+",
     .sources = {OBJECTS("1", "make:10"), HEAP("2", "make:10")}},
    {"blocks under it", "make:10 13+",
     .sources = {OBJECTS("1", "make:10"), HEAP("2", "buffer:50<make:10")}},
    {"blocks near it", "make:10 13+", .sources = {OBJECTS("1", "make:10"), HEAP("2", "make:20")}},
    {"but not far from it", "make:50 26; make:10 13",
     .sources = {OBJECTS("1", "make:10"), HEAP("2", "make:50")}},
    {"and in the main loop only next to it", "main:20 26; main:10 13",
     .sources = {OBJECTS("1", "main:10"), HEAP("2", "main:20")}},
    {"an object's own memory is one block", "make:10 26; init:50 13",
     .sources = {OBJECTS("1", "init:50<make:11"), HEAP("2", "make:10")}},
    {"an object leads before a pool", "make:34 26; make:10 13+",
     .sources = {OBJECTS("1", "make:10"), POOL("2", "make:34"), HEAP("3", "make:22")}},
    {"what it takes, where marks do not show the holder", "make:10? 13+",
     .sources = {OBJECTS("1", "make:10"), TAKES("1", "make:12", .type = "Other")}, .clock = FRAMES},
    {"many references on each are a cause of their own", "make:10 13; hold:50 117",
     .sources = {OBJECTS("1", "make:10", .size = 999), TAKES("9", "hold:50")}},

    /* Folding the parts of a record */
    {"they are made after it", "load:10 13+",
     .sources = {RECORD("1", "load:10<main:1", .size = 64), PART("1", "load:11<main:1")}},
    {"or before a link", "load:11 13+",
     .sources = {RECORD("1", "load:11<main:1", .size = 16), PART("1", "load:10<main:1")}},
    {"in the same cycles", "load:11 12; load:10 13",
     .sources = {RECORD("1", "load:10<main:1", .size = 64), PART("02", "load:11<main:1")}},
    {"as many for each", "load:11 39; load:10 26",
     .sources = {RECORD("2", "load:10<main:1", .size = 64), PART("3", "load:11<main:1")}},
    {"it can hold pointers", "load:11 13; load:10 13",
     .sources = {RECORD("1", "load:10<main:1", .size = 63), PART("1", "load:11<main:1")}},
    {"they are freed just before it", "load:11 13; load:10 13",
     .sources = {RECORD("1", "load:10<main:1", .size = 64),
                 HEAP("1", "load:11<main:1", "drop:23<main:9", .size = 101)}},
    {"two calls of the main loop are two causes", "b:50 13; a:10 13",
     .sources = {RECORD("1", "a:10<main:1", .size = 64), PART("1", "b:50<main:2")}},

    /* The line that keeps objects */
    {"a take in another function", "hold:50 13+",
     .sources = {OBJECTS("1", "make:10"), TAKES("1", "hold:50")}},
    {"one in the same function, if most objects end", "make:12 13+",
     .sources = {OBJECTS("1", "make:10", .temporaries = 99), TAKES("1", "make:12")}},
    {"not one on few of them", "make:10 39+",
     .sources = {OBJECTS("3", "make:10"), TAKES("1", "hold:50")}},
    {"one without a holder", "hold:50 13+",
     .sources = {OBJECTS("1", "make:10", .temporaries = 99), TAKES("1")},
     .balance = "13 hold:50, -13 drop:60"},
    {"not if all objects stay anyway", "make:10 13+",
     .sources = {OBJECTS("1", "make:10"), TAKES("1")}, .balance = "13 hold:50, -13 drop:60"},
    {"or if no line took about as many", "make:10 13+",
     .sources = {OBJECTS("1", "make:10", .temporaries = 99), TAKES("1")},
     .balance = "40 hold:50, -40 drop:60"},
    {"a line that took too few is cleared", "b:20 13", .sources = {TAKES("1")},
     .balance = "4 a:10, 40 b:20, -44 drop:60"},
    {"one with a release of its own ranks lower", "b:20 13", .sources = {TAKES("1")},
     .balance = "13 a:10<f:5, -13 a:11<f:5, 14 b:20<g:6, -14 drop:60"},

    /* Growth is evidence for an earlier finding */
    {"with its stack", "a:10 13 attached", .sources = {HEAP("1", "a:10<b:20")},
     .earlier = {KIND_LOST, "a:10<b:20", "b:20", 13}},
    {"with its site", "a:10 13 attached", .sources = {HEAP("1", "a:10<b:20")},
     .earlier = {KIND_LOST, "a:10<c:30", "a:10", 13}},
    {"for a cycle of its type", "a:10 13 attached", .sources = {OBJECTS("1", "a:10")},
     .earlier = {KIND_REF_CYCLE, "b:20", "b:20", 13}},
    {"for a leak of its type", "a:10 13 attached",
     .sources = {OBJECTS("1", "a:10", .after_teardown = 13)},
     .earlier = {KIND_UNRELEASED, "b:20", "b:20", 13}},
    {"unless that is much smaller", "a:10 13",
     .sources = {OBJECTS("1", "a:10", .after_teardown = 13)},
     .earlier = {KIND_UNRELEASED, "b:20", "b:20", 1}},
    {"or the teardown ended most", "a:10 13",
     .sources = {OBJECTS("1", "a:10", .after_teardown = 1)},
     .earlier = {KIND_UNRELEASED, "b:20", "b:20", 1}},
};

static const struct example *example;

static void free_source(void *source)
{
    g_array_unref(((struct stair_source *)source)->changes);
    g_free(source);
}

static void add_changes(struct stair_source *source, const struct source *model, unsigned cycles)
{
    unsigned inner = example->clock == NESTED_MARKS && cycles == CYCLES ? 2 : 1;
    for (unsigned i = 0; i < cycles * inner; i++) {
        unsigned born = i / inner + 1, end = born + model->lifetime;
        int64_t count = model->steps[i % strlen(model->steps)] - '0';
        int64_t bytes = count * (model->size ?: 16) * (model->is_vector ? born : 1);
        struct change changes[] = {{born, born, {count, bytes, 0}},
                                   {born, end, {-count, -bytes, 0}}};
        g_array_append_vals(source->changes, changes,
                            !count                        ? 0
                            : end > born && end <= cycles ? 2
                                                          : 1);
        source->total_count += count;
    }
}

static GPtrArray *make_sources(struct context *context, const struct timeline *timeline)
{
    GPtrArray *sources = g_ptr_array_new_with_free_func(free_source);
    for (size_t i = 0; i < G_N_ELEMENTS(example->sources) && example->sources[i].steps; i++) {
        const struct source *model = &example->sources[i];
        struct stair_source source = {.matter = model->matter,
                                      .stack = model->stack ? made_up_stack(model->stack) : 0,
                                      .end_stack = model->end ? made_up_stack(model->end) : 0,
                                      .type = matter_is_block(model->matter)
                                                  ? NULL
                                                  : context_text(context, model->type ?: "Thing"),
                                      .had_all_at_once = model->after_last_mark > 0,
                                      .final_count = model->after_teardown};
        for (unsigned copy = 0; copy < MAX(model->copies, 1); copy++) {
            source.changes = g_array_new(FALSE, FALSE, sizeof(struct change));
            source.total_count = model->temporaries + model->after_last_mark;
            add_changes(&source, model, timeline->waypoints->len);
            source.total_bytes = source.peak_bytes = source.total_count * (model->size ?: 16);
            g_ptr_array_add(sources, g_memdup2(&source, sizeof source));
        }
    }
    return sources;
}

static void free_timeline(void *timeline)
{
    g_array_unref(((struct timeline *)timeline)->waypoints);
    g_free(timeline);
}

static void add_timeline(GPtrArray *timelines, const char *name, int64_t length)
{
    struct timeline timeline = {.process = 1,
                                .has_marks = example->clock <= NESTED_MARKS,
                                .clock = example->clock == FRAMES ? WINDOWS_BY_FRAMES
                                                                  : WINDOWS_BY_TROUGHS,
                                .name = name,
                                .length = length,
                                .stride = 1,
                                .left_out = example->lacks_stacks,
                                .waypoints = g_array_new(FALSE, FALSE, sizeof(struct waypoint))};
    for (int64_t i = 1; i <= length; i++)
        g_array_append_val(
            timeline.waypoints,
            ((struct waypoint){.number = i, .frame = example->clock == FRAMES ? i : 0}));
    g_ptr_array_add(timelines, g_memdup2(&timeline, sizeof timeline));
}

static struct finding *add_earlier(struct context *context, struct findings *findings)
{
    struct finding *finding =
        findings_add(findings, example->earlier.kind, 1,
                     context_stack(context, made_up_stack(example->earlier.stack)));
    finding->site = site_of(context_stack(context, made_up_stack(example->earlier.site)));
    finding->type = context_text(context, "Thing");
    finding->count = example->earlier.count;
    return finding;
}

static char *describe(struct context *context, const struct stairs *stairs)
{
    struct findings *findings = findings_new(context);
    const struct finding *earlier = example->earlier.stack ? add_earlier(context, findings) : NULL;
    stairs_report(context, stairs, 100, findings);
    GString *text = g_string_new(NULL);
    for (unsigned i = 0; i < stairs->all->len; i++) {
        const struct stair *stair = stairs->all->pdata[i];
        const struct finding *finding = findings->all->pdata[i + (earlier != NULL)];
        g_string_append_printf(text, "%s%s:%u%s %d%.*s%s%s", i ? "; " : "", finding->site->function,
                               finding->site->line,
                               finding->severity == VIZ_SEVERITY_WARNING ? "?" : "",
                               (int)finding->count, (int)stair->followers->len, "+++",
                               stair->timeline->name ? " per level" : "",
                               earlier && earlier->explains->len ? " attached" : "");
    }
    findings_free(findings);
    return g_string_free(text, FALSE);
}

START_TEST(gives_one_finding_for_each_cause)
{
    example = &examples[_i];
    struct context *context = made_up_context();
    context->heap_sample_bytes = example->is_sampled;
    if (example->policy)
        ck_assert(policy_load((struct settings *)context->settings,
                              json_file_parse("policy", example->policy), NULL, NULL));
    if (example->balance)
        made_up_balance(example->balance);
    GPtrArray *timelines = g_ptr_array_new_with_free_func(free_timeline);
    add_timeline(timelines, NULL, example->clock == NESTED_MARKS ? 2 * CYCLES : CYCLES);
    if (example->clock == NESTED_MARKS)
        add_timeline(timelines, "level", CYCLES);
    struct stairs *stairs = stairs_find_along(context, timelines, make_sources);
    g_autofree char *found = describe(context, stairs);
    ck_assert_msg(g_str_equal(found, example->expected), "%s: expected \"%s\", got \"%s\"",
                  example->about, example->expected, found);
    stairs_free(stairs);
    made_up_free();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, gives_one_finding_for_each_cause, 0, G_N_ELEMENTS(examples));
}
