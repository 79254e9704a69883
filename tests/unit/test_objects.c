/* Random calls go through the collector and the record, and must come out as a plain list has them.
 */
#include "ask.h"
#include "cli/settings.h"
#include "suite.h"

#undef fail /* check and the report both have one */

#include "analyses/holdings/holdings.h"
#include "finders/list.h"
#include "objects/objects.h"
#include "processes/dispatch.h"
#include "processes/lifecycle.h"
#include "store/store.h"

#include <glib/gstdio.h>

enum { SEEDS = 12, STEPS = 3000, NAMES = 24, FIELDS = 32, STACKS = 5 };
enum { FIRST_NAME = 0x10000, FIRST_FIELD = 0x90000, NAME_STEP = 0x1000, BLOCK_BYTES = 32 };

struct reference {
    unsigned object; /* its number, in order of creation */
    uint64_t name, holder;
    bool is_dead;
};

struct expected {
    bool is_alive;
    int64_t references, dead;
};

struct world {
    GRand *random;
    bool has_busy_holders; /* with so many references that the ledger indexes them */
    char *folder, *path;
    struct record *record;
    struct run *run;
    struct identity identity;
    struct process *process;
    struct scope scope;

    unsigned live[NAMES]; /* 1 + the number of the object with each name */
    unsigned created;
    GArray *references; /* oldest first */
    GPtrArray *moments; /* for each epoch, an array of struct expected by object */
};

static unsigned below(struct world *world, unsigned limit)
{
    return (unsigned)g_rand_int_range(world->random, 0, (int)limit);
}

static uint64_t name_of(unsigned slot)
{
    return FIRST_NAME + (uint64_t)slot * NAME_STEP;
}

static uint64_t any_holder(struct world *world)
{
    if (world->has_busy_holders && below(world, 4))
        return below(world, 2) ? name_of(0) : FIRST_FIELD;
    return below(world, 2) ? name_of(below(world, NAMES)) : FIRST_FIELD + 8 * below(world, FIELDS);
}

static void send(struct world *world, enum wire_kind kind, const uint64_t *arguments,
                 const char *key)
{
    address_id none = 0;
    struct event event = {
        .kind = kind,
        .stack = below(world, STACKS) ? stacks_intern(world->run->stacks, &none, 0) : 0,
        .argument = arguments,
        .text = {"Thing", key},
        .scope = &world->scope};
    process_apply(world->process, &event);
}

#define SEND(world, kind, key, ...) \
    send(world, kind, (uint64_t[WIRE_MAX_ARGUMENTS]){__VA_ARGS__}, key)

static void start(struct world *world, int seed)
{
    *world =
        (struct world){.random = g_rand_new_with_seed(seed),
                       .has_busy_holders = seed % 2,
                       .folder = g_dir_make_tmp("track-objects-XXXXXX", NULL),
                       .identity = {.executable = "test", .command = "test"},
                       .references = g_array_new(FALSE, FALSE, sizeof(struct reference)),
                       .moments = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref)};
    world->path = g_build_filename(world->folder, "run.db", NULL);
    world->record = store_create(world->path, NULL);
    ck_assert(world->record && store_publish(world->record, NULL));
    world->run = run_new(world->record, &(struct collector_options){.object_sample = 1}, "test");
    world->process = process_new(world->run, &world->identity, NULL, false, 0);
}

static void remember_moment(struct world *world)
{
    GArray *moment = g_array_new(FALSE, TRUE, sizeof(struct expected));
    g_array_set_size(moment, world->created);
    for (unsigned slot = 0; slot < NAMES; slot++)
        if (world->live[slot])
            g_array_index(moment, struct expected, world->live[slot] - 1).is_alive = true;
    for (unsigned i = 0; i < world->references->len; i++) {
        const struct reference *reference = &g_array_index(world->references, struct reference, i);
        g_array_index(moment, struct expected, reference->object).references++;
        g_array_index(moment, struct expected, reference->object).dead += reference->is_dead;
    }
    g_ptr_array_add(world->moments, moment);
}

static void end_holders(struct world *world, uint64_t start, uint64_t bytes)
{
    for (unsigned i = 0; i < world->references->len; i++) {
        struct reference *reference = &g_array_index(world->references, struct reference, i);
        reference->is_dead |= reference->holder >= start && reference->holder < start + bytes;
    }
}

static void create_or_destroy(struct world *world, unsigned slot)
{
    if (world->live[slot]) {
        SEND(world, WIRE_DESTROY, NULL, name_of(slot));
        world->live[slot] = 0;
        end_holders(world, name_of(slot), 1);
    } else {
        g_autofree char *key = g_strdup_printf("%u", world->created);
        SEND(world, WIRE_CREATE, key, name_of(slot), 16);
        world->live[slot] = ++world->created;
    }
}

/* Of the references with the same names, a call means the newest. */
static void release_or_move(struct world *world)
{
    GArray *all = world->references;
    struct reference like = g_array_index(all, struct reference, below(world, all->len));
    if (!like.holder && world->live[(like.name - FIRST_NAME) / NAME_STEP] != like.object + 1)
        return;
    unsigned index = all->len - 1;
    while (g_array_index(all, struct reference, index).name != like.name ||
           g_array_index(all, struct reference, index).holder != like.holder)
        index--;
    struct reference meant = g_array_index(all, struct reference, index);
    uint64_t to = any_holder(world);
    if (to == meant.holder)
        return;
    g_array_remove_index(all, index);
    if (below(world, 4)) {
        SEND(world, WIRE_UNREF, NULL, meant.name, meant.holder);
    } else {
        SEND(world, WIRE_MOVE, NULL, meant.name, meant.holder, to);
        g_array_append_val(all, ((struct reference){meant.object, meant.name, to, false}));
    }
}

static void free_block(struct world *world)
{
    struct holder_memory block = {FIRST_FIELD + 8 * below(world, FIELDS), .bytes = BLOCK_BYTES};
    objects_memory_freed(world->process->objects, &block, 0);
    end_holders(world, block.start, block.bytes);
}

static void take_snapshot(struct world *world)
{
    bool is_mark = below(world, 2);
    if (is_mark)
        remember_moment(world);
    process_snapshot(world->process,
                     (struct snapshot){.kind = is_mark ? SNAPSHOT_MARK : SNAPSHOT_TICK,
                                       .name = "mark",
                                       .writes_totals = true});
}

static void step_properly(struct world *world)
{
    unsigned slot = below(world, NAMES), choice = below(world, 100);
    world->scope.parent = below(world, 4) ? 0 : name_of(below(world, NAMES));
    if (choice < 12) {
        create_or_destroy(world, slot);
    } else if (choice < 60 && world->live[slot]) {
        struct reference taken = {world->live[slot] - 1, name_of(slot),
                                  below(world, 4) ? any_holder(world) : 0, false};
        SEND(world, WIRE_REF, NULL, taken.name, taken.holder);
        g_array_append_val(world->references, taken);
    } else if (choice >= 60 && choice < 96 && world->references->len) {
        release_or_move(world);
    } else if (choice >= 96 && choice < 99) {
        free_block(world);
    } else if (choice == 99) {
        take_snapshot(world);
    }
}

/* Any call with any names, as from a program whose annotations are all wrong. */
static void step_wildly(struct world *world)
{
    static const enum wire_kind kinds[] = {
        WIRE_CREATE,         WIRE_DESTROY,     WIRE_UPDATE,        WIRE_KEEP,
        WIRE_PARENT,         WIRE_USE,         WIRE_REF,           WIRE_REF,
        WIRE_UNREF,          WIRE_UNREF,       WIRE_MOVE,          WIRE_HANDLE_TAKE,
        WIRE_HANDLE_RELEASE, WIRE_HANDLE_BIND, WIRE_HANDLE_MISUSE, WIRE_STATE,
        WIRE_DEPEND,         WIRE_DISCARD,     WIRE_DATA,          WIRE_FRAME};
    uint64_t arguments[WIRE_MAX_ARGUMENTS] = {name_of(below(world, NAMES))};
    for (size_t i = 1; i < G_N_ELEMENTS(arguments); i++)
        arguments[i] = below(world, 3) ? any_holder(world) : 0;
    world->scope = (struct scope){below(world, 4) ? 0 : any_holder(world), NULL, !below(world, 50)};
    send(world, kinds[below(world, G_N_ELEMENTS(kinds))], arguments,
         below(world, 2) ? "key" : NULL);
    struct objects *objects = world->process->objects;
    struct holder_memory block = {FIRST_FIELD + 8 * below(world, FIELDS), .bytes = BLOCK_BYTES};
    if (below(world, 20) == 0)
        objects_memory_placed(objects, objects_memory_lifted(objects, &block),
                              FIRST_FIELD + 8 * below(world, FIELDS), below(world, BLOCK_BYTES), 0);
    if (below(world, 100) == 0)
        take_snapshot(world);
}

static struct context *finish(struct world *world, const struct settings *settings)
{
    remember_moment(world);
    world->process->ending = ENDING_EXIT;
    process_finish(world->process);
    ck_assert(run_commit(world->run, true));
    run_free(world->run);
    ck_assert(store_finish(world->record, NULL));
    record_close(world->record);
    struct context *context = context_open(world->path, settings, NULL);
    ck_assert_ptr_nonnull(context);
    return context;
}

static void clear(struct world *world)
{
    g_unlink(world->path);
    g_rmdir(world->folder);
    g_free(world->path);
    g_free(world->folder);
    g_rand_free(world->random);
    g_array_unref(world->references);
    g_ptr_array_unref(world->moments);
}

static void compare(const struct holdings *holdings, const GArray *moment)
{
    g_autofree struct expected *found = g_new0(struct expected, moment->len);
    for (uint32_t i = 0; i < holdings->objects->len; i++) {
        const struct tracked *object = object_at(holdings, i);
        if (object->origin == ORIGIN_NAMED)
            continue;
        guint64 number = g_ascii_strtoull(holdings_key(holdings, i), NULL, 10);
        ck_assert_uint_lt(number, moment->len);
        found[number].is_alive = object->is_alive;
        for (uint32_t k = object->first_hold; k < object->end_hold; k++) {
            found[number].references += hold_at(holdings, k)->count;
            found[number].dead += hold_at(holdings, k)->is_dead * hold_at(holdings, k)->count;
        }
    }
    for (unsigned i = 0; i < moment->len; i++) {
        struct expected expected = g_array_index(moment, struct expected, i);
        if (found[i].is_alive != expected.is_alive || found[i].references != expected.references ||
            found[i].dead != expected.dead)
            ck_abort_msg("object %u differs at epoch %d", i, (int)holdings->moment.epoch);
    }
}

START_TEST(every_mark_and_the_end_match_the_model)
{
    struct world world;
    start(&world, _i);
    for (int i = 0; i < STEPS; i++)
        step_properly(&world);
    struct settings *settings = settings_new();
    struct context *context = finish(&world, settings);
    for (unsigned epoch = 0; epoch < world.moments->len; epoch++)
        compare(holdings_at(context, (struct moment){epoch + 1 < world.moments->len, epoch}),
                world.moments->pdata[epoch]);
    context_close(context);
    settings_free(settings);
    clear(&world);
}
END_TEST

START_TEST(wrong_calls_leave_the_counts_consistent)
{
    struct world world;
    start(&world, _i);
    for (int i = 0; i < STEPS; i++)
        step_wildly(&world);
    struct settings *settings = settings_new();
    struct context *context = finish(&world, settings);
    int64_t references = ask_number(context->record, "SELECT total(reference_count) FROM objects");
    ck_assert_int_eq(references,
                     ask_number(context->record, "SELECT total(count) FROM held_references"));
    ck_assert_int_eq(references,
                     ask_number(context->record, "SELECT total(live_count) FROM object_site "
                                                 "WHERE counts <> 'objects'"));
    struct findings *findings = findings_of(context);
    ck_assert_uint_gt(findings->all->len, 0);
    findings_free(findings);
    context_close(context);
    settings_free(settings);
    clear(&world);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_mark_and_the_end_match_the_model, 0, SEEDS);
    tcase_add_loop_test(tests, wrong_calls_leave_the_counts_consistent, 0, SEEDS);
}
