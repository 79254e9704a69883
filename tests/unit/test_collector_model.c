/*
 * Simulated threads allocate, reallocate and free each other's blocks through real rings. They are
 * preempted between stamping and publishing, and the collector runs at random moments. The record
 * must equal a simple model.
 */
#include "ask.h"
#include "ring_writer.h"
#include "suite.h"
#include "test_collector_model.sql.h"

#include "store/store.h"
#include "transport/transport.h"

enum { THREADS = 5, STACKS = 6, ADDRESSES = 40, STEPS = 30000, MOST_EPOCHS = 64, SEEDS = 12 };

/* An address is in transit from the moment one thread has it until its event is published. */
enum use { UNUSED, IN_TRANSIT, LIVE };

struct model_block {
    enum use use;
    uint32_t stack, epoch;
    int64_t bytes;
};

struct thread {
    struct ring_writer writer;
    struct model_block *settling; /* becomes `settles_as` when the thread publishes */
    enum use settles_as;
    bool is_reallocating;
    struct model_block *old, was;
    uint32_t realloc_stack;
};

struct world {
    GRand *random;
    struct transport *transport;
    struct thread threads[THREADS];
    struct model_block blocks[ADDRESSES];
    int64_t total_count[STACKS + 1], total_bytes[STACKS + 1];
    uint32_t epoch;
    int64_t bytes_at_mark[MOST_EPOCHS];
};

static uint32_t below(struct world *world, uint32_t limit)
{
    return (uint32_t)g_rand_int_range(world->random, 0, (int)limit);
}

static uint64_t address_of(const struct world *world, const struct model_block *block)
{
    return 4096 + 16 * (uint64_t)(block - world->blocks);
}

static void settle(struct thread *thread)
{
    ring_writer_publish(&thread->writer);
    if (thread->settling)
        thread->settling->use = thread->settles_as;
    thread->settling = NULL;
}

static void send(struct world *world, struct thread *thread, enum wire_kind kind, uint32_t stack,
                 struct model_block *block, enum use settles_as)
{
    uint64_t arguments[] = {address_of(world, block), (uint64_t)block->bytes};
    ring_writer_put(&thread->writer, kind, stack, arguments, wire_shapes[kind].arguments);
    block->use = IN_TRANSIT;
    thread->settling = block;
    thread->settles_as = settles_as;
}

static void give_birth(struct world *world, struct model_block *block, uint32_t stack)
{
    int64_t bytes = below(world, 50) ? below(world, 500) : (int64_t)below(world, 1 << 20) << 14;
    *block = (struct model_block){.stack = stack, .epoch = world->epoch, .bytes = bytes};
    world->total_count[stack]++;
    world->total_bytes[stack] += bytes;
}

static void end_realloc(struct world *world, struct thread *thread, struct model_block *target)
{
    if (target->use != UNUSED)
        return;
    thread->is_reallocating = false;
    if (target == thread->old) {
        /* It failed. No other thread can have had the address, as far as this one can tell. */
        *target = thread->was;
        ring_writer_put(&thread->writer, WIRE_REALLOC_END, 0, (uint64_t[]){0, 1}, 2);
        target->use = IN_TRANSIT;
        thread->settling = target;
        thread->settles_as = LIVE;
        return;
    }
    give_birth(world, target, thread->realloc_stack);
    send(world, thread, WIRE_REALLOC_END, 0, target, LIVE);
}

static void step(struct world *world, struct thread *thread)
{
    struct model_block *block = &world->blocks[below(world, ADDRESSES)];
    uint32_t stack = 1 + below(world, STACKS);
    if (thread->settling) {
        settle(thread);
    } else if (!ring_writer_has_room(&thread->writer)) {
        transport_round(world->transport);
    } else if (thread->is_reallocating) {
        end_realloc(world, thread, block);
    } else if (block->use == UNUSED) {
        give_birth(world, block, stack);
        send(world, thread, WIRE_ALLOC, stack, block, LIVE);
    } else if (block->use == LIVE && below(world, 4)) {
        send(world, thread, WIRE_FREE, stack, block, UNUSED);
    } else if (block->use == LIVE) {
        thread->is_reallocating = true;
        thread->realloc_stack = stack;
        thread->old = block;
        thread->was = *block;
        send(world, thread, WIRE_REALLOC_BEGIN, stack, block, UNUSED);
    }
}

/* Each thread ends the call that it is in, so that the model has one answer. */
static void quiesce(struct world *world)
{
    for (struct thread *thread = world->threads; thread < world->threads + THREADS; thread++)
        settle(thread);
    for (struct thread *thread = world->threads; thread < world->threads + THREADS; thread++)
        while (thread->settling || thread->is_reallocating)
            step(world, thread);
}

static void mark(struct world *world, struct thread *thread)
{
    quiesce(world);
    if (!ring_writer_has_room(&thread->writer))
        transport_round(world->transport);
    ring_writer_put(&thread->writer, WIRE_MARK, 0, NULL, 0);
    settle(thread);
    for (int i = 0; i < ADDRESSES; i++)
        if (world->blocks[i].use == LIVE)
            world->bytes_at_mark[world->epoch] += world->blocks[i].bytes;
    world->epoch++;
}

static void start_threads(struct world *world, struct arena *arena)
{
    for (int i = 0; i < THREADS; i++) {
        struct ring_writer *writer = &world->threads[i].writer;
        *writer = ring_writer_claim(arena, 1);
        if (i == 0)
            ring_writer_put(writer, WIRE_PROCESS, 0, (uint64_t[]){100, 1, 0, 0}, 4);
        /* The collector takes a pc as a return address, and stores the byte before it. */
        for (uint32_t stack = 1; stack <= STACKS; stack++)
            ring_writer_put(writer, WIRE_FRAMES, stack, (uint64_t[]){stack + 1}, 1);
        ring_writer_publish(writer);
    }
}

static void check_stack(const struct world *world, struct record *record, uint32_t stack)
{
    int64_t live_count = 0, live_bytes = 0, by_epoch[MOST_EPOCHS] = {0};
    for (const struct model_block *block = world->blocks; block < world->blocks + ADDRESSES;
         block++)
        if (block->use == LIVE && block->stack == stack) {
            live_count++;
            live_bytes += block->bytes;
            by_epoch[block->epoch] += block->bytes;
        }
    const struct site_at_row *site = sql_site_at(record, stack);
    ck_assert_ptr_nonnull(site);
    ck_assert_int_eq(site->live_count, live_count);
    ck_assert_int_eq(site->live_bytes, live_bytes);
    ck_assert_int_eq(site->total_count, world->total_count[stack]);
    ck_assert_int_eq(site->total_bytes, world->total_bytes[stack]);
    for (uint32_t epoch = 0; epoch <= world->epoch; epoch++)
        ck_assert_int_eq(sql_last_change(record, site->id, epoch)->live_bytes, by_epoch[epoch]);
}

static void check_record(const struct world *world, struct record *record)
{
    for (uint32_t stack = 1; stack <= STACKS; stack++)
        check_stack(world, record, stack);
    uint32_t epoch = 0;
    EACH_ROW (mark, sql_marks(record))
        ck_assert_int_eq(mark->heap_bytes, world->bytes_at_mark[epoch++]);
    ck_assert_uint_eq(epoch, world->epoch);
    ck_assert_int_eq(ask_number(record, "SELECT count(*) FROM misuse"), 0);
    ck_assert_int_eq(ask_number(record, "SELECT count(*) FROM gaps"), 0);
    ck_assert(record_check(record, NULL));
}

START_TEST(record_equals_the_model)
{
    struct collector_options options = {.ring_bytes = WIRE_SMALLEST_RING_BYTES};
    struct record *record = store_create(NULL, NULL);
    struct arena *arena = arena_new(&options, NULL);
    struct run *run = run_new(record, &options, "model");
    struct processes *processes = processes_new(run);
    struct world world = {.random = g_rand_new_with_seed((guint32)_i),
                          .transport = transport_new(arena, processes)};
    start_threads(&world, arena);

    uint32_t steps_per_round = 1U << _i;
    for (int i = 0; i < STEPS; i++) {
        struct thread *thread = &world.threads[below(&world, THREADS)];
        step(&world, thread);
        if (!below(&world, steps_per_round))
            transport_round(world.transport);
        if (!below(&world, 3000))
            processes_tick(processes, below(&world, 2));
        if (!below(&world, 1000) && world.epoch + 1 < MOST_EPOCHS)
            mark(&world, thread);
    }
    quiesce(&world);
    transport_round(world.transport);
    transport_free(world.transport);
    processes_free(processes);
    run_commit(run, true);
    check_record(&world, record);

    run_free(run);
    arena_free(arena);
    record_close(record);
    g_rand_free(world.random);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, record_equals_the_model, 0, SEEDS);
}
