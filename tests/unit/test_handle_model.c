/* Random calls on a table, compared with a simple model and with what its events add up to. */
#include "handle_fixture.h"

enum { SEEDS = 20, STEPS = 5000, KEYS = 8, OWNERS = 3, HANDLES = 24, LINGER = 2 };

/* check's own assertions write to a pipe each time that they pass. */
#define EXPECT(condition)                                  \
    do {                                                   \
        if (!(condition))                                  \
            ck_abort_msg("step %d: %s", step, #condition); \
    } while (0)

struct asset {
    track_state state;
    int holders; /* handles of the test and of dependents, but not `loading` */
    track_handle loading;
    track_weak weak;
    unsigned needs; /* a bit for each key, all higher than its own */
    bool has_data, is_pinned;
    int idle_since;
};

struct held {
    track_handle handle;
    int key, owner; /* owner 0 is none */
    bool is_live;
};

static struct asset assets[KEYS];
static struct held handles[HANDLES];
static char owners[OWNERS + 1];
static track_table *table;
static struct loader loader;
static GRand *dice;
static int step, frame, published, unloaded;
static GHashTable *recorded_objects, *recorded_handles;

static int roll(int sides)
{
    return g_rand_int_range(dice, 0, sides);
}

static const char *key_text(int key)
{
    return &"abcdefgh"[key];
}

static void add_up_event(enum wire_kind kind, const struct wire_call *call)
{
    void *object = (void *)call->argument[0], *second = (void *)call->argument[1];
    if (kind == WIRE_PARENT_POP || kind == WIRE_KEEP_BEGIN || kind == WIRE_KEEP_END ||
        kind == WIRE_HANDLE_MISUSE)
        return;
    EXPECT(g_hash_table_contains(recorded_objects, object) == (kind != WIRE_CREATE));
    if (kind == WIRE_CREATE || kind == WIRE_STATE)
        g_hash_table_insert(recorded_objects, object, second);
    else if (kind == WIRE_DESTROY)
        g_hash_table_remove(recorded_objects, object);
    else if (kind == WIRE_HANDLE_TAKE)
        EXPECT(g_hash_table_add(recorded_handles, second));
    else if (kind == WIRE_HANDLE_RELEASE)
        EXPECT(g_hash_table_remove(recorded_handles, second));
}

static void count_unload(void *data, void *user)
{
    (void)data, (void)user;
    unloaded++;
}

static void forget(struct asset *asset)
{
    for (int key = 0; key < KEYS; key++)
        assets[key].holders -= asset->needs >> key & 1;
    *asset = (struct asset){.is_pinned = asset->is_pinned, .weak = asset->weak};
}

static bool needs_one_that_is(const struct asset *asset, track_state state)
{
    for (int key = 0; key < KEYS; key++)
        if (asset->needs >> key & 1 && assets[key].state == state)
            return true;
    return false;
}

/* Works out every state afresh: readiness flows down the keys, and the loss of holders up. */
static void settle(void)
{
    for (struct asset *asset = assets + KEYS; asset-- > assets;) {
        if (asset->state != TRACK_STATE_QUEUED)
            continue;
        if (needs_one_that_is(asset, TRACK_STATE_FAILED))
            asset->state = TRACK_STATE_FAILED;
        else if (asset->has_data && !needs_one_that_is(asset, TRACK_STATE_QUEUED))
            asset->state = TRACK_STATE_READY;
    }
    for (struct asset *asset = assets; asset < assets + KEYS; asset++) {
        bool is_held = asset->holders > 0 || asset->loading.bits;
        if (asset->state == TRACK_STATE_IDLE && (is_held || asset->is_pinned)) {
            asset->state = TRACK_STATE_READY;
        } else if (asset->state == TRACK_STATE_READY && !is_held && !asset->is_pinned) {
            asset->state = TRACK_STATE_IDLE;
            asset->idle_since = frame;
        } else if (!is_held && !asset->has_data) {
            forget(asset);
        }
    }
}

/* A failed asset with data is unloaded by the next collect, whatever the linger. */
static bool is_discarded(const struct asset *asset)
{
    return asset->state == TRACK_STATE_FAILED && asset->holders == 0 && !asset->loading.bits;
}

static void collect(void)
{
    for (struct asset *asset = assets; asset < assets + KEYS; asset++) {
        if (is_discarded(asset) ||
            (asset->state == TRACK_STATE_IDLE && frame - asset->idle_since >= LINGER)) {
            forget(asset);
            settle();
        }
    }
    track_table_collect(table, SIZE_MAX);
    frame++;
}

static void hold(struct held *held, track_handle handle, int key)
{
    EXPECT(handle.bits);
    *held = (struct held){handle, key, 0, true};
    assets[key].holders++;
}

static void drop(struct held *held)
{
    assets[held->key].holders -= held->is_live;
    held->is_live = false;
}

static void take(struct held *held, int key)
{
    struct asset *asset = &assets[key];
    struct held *source = &handles[roll(HANDLES)];
    int loads = loader.loads;
    if (roll(2) && source->is_live) {
        hold(held, track_copy(source->handle), source->key);
    } else if (asset->state != TRACK_STATE_UNLOADED) {
        hold(held, roll(2) ? track_upgrade(asset->weak) : track_acquire(table, key_text(key)), key);
    } else {
        EXPECT(!track_upgrade(asset->weak).bits);
        hold(held, begin_load(table, &loader, key_text(key), &asset->loading), key);
        asset->state = TRACK_STATE_QUEUED;
        asset->weak = track_downgrade(held->handle);
        loads++;
    }
    EXPECT(loader.loads == loads);
}

static void advance_load(struct asset *asset, const struct held *other)
{
    int choice = roll(8);
    bool is_failed = asset->state == TRACK_STATE_FAILED;
    if (choice < 4) {
        if (!other->is_live || other->key <= asset - assets || asset->needs >> other->key & 1 ||
            assets[other->key].state == TRACK_STATE_FAILED)
            return;
        EXPECT(track_depend(asset->loading, other->handle) == TRACK_OK);
        asset->needs |= 1U << other->key;
        assets[other->key].holders++;
        return;
    }
    if (choice == 4) {
        bool is_wanted = !is_failed && (asset->holders > 0 || asset->is_pinned);
        EXPECT(track_cancel_if_unwanted(asset->loading) == !is_wanted);
        if (is_wanted)
            return;
    } else if (choice == 5) {
        EXPECT(track_fail(asset->loading, "by chance") == TRACK_OK);
        asset->state = TRACK_STATE_FAILED;
    } else {
        EXPECT(track_publish(asset->loading, asset, 1) == TRACK_OK);
        asset->has_data = true;
        published++;
    }
    asset->loading = (track_handle){0};
}

static void release_owner(int owner)
{
    size_t count = 0;
    for (struct held *held = handles; held < handles + HANDLES; held++) {
        if (held->is_live && held->owner == owner) {
            drop(held);
            count++;
        }
    }
    EXPECT(track_release_owner(&owners[owner]) == count);
}

static void act(void)
{
    struct held *held = &handles[roll(HANDLES)];
    int key = roll(KEYS), choice = roll(20);
    struct asset *asset = &assets[key];
    if (choice < 4 && !held->is_live && !is_discarded(asset)) {
        take(held, key);
    } else if (choice < 10 && held->handle.bits) {
        EXPECT(track_release(held->handle) == (held->is_live ? TRACK_OK : TRACK_STALE_HANDLE));
        drop(held);
    } else if (choice < 16 && asset->loading.bits) {
        advance_load(asset, held);
    } else if (choice == 16) {
        held->owner = roll(OWNERS + 1);
        EXPECT((track_bind(held->handle, held->owner ? &owners[held->owner] : NULL) == TRACK_OK) ==
               held->is_live);
    } else if (choice == 17) {
        release_owner(1 + roll(OWNERS));
    } else if (choice == 18) {
        asset->is_pinned = roll(4) == 0;
        (asset->is_pinned ? track_table_pin : track_table_unpin)(table, key_text(key));
    } else if (choice == 19) {
        collect();
    }
    settle();
}

static void compare(bool is_recorded)
{
    for (struct held *held = handles; held < handles + HANDLES; held++) {
        struct asset *asset = &assets[held->key];
        track_state state = track_poll(held->handle);
        track_state expected = held->is_live ? asset->state : TRACK_STATE_UNLOADED;
        EXPECT(state == (expected == TRACK_STATE_QUEUED && asset->has_data ? TRACK_STATE_PROCESSING
                                                                           : expected));
        EXPECT(track_get(held->handle) == (state == TRACK_STATE_READY ? asset : NULL));
        if (is_recorded && held->is_live)
            EXPECT(g_hash_table_lookup(recorded_objects, track_object(held->handle)) ==
                   (void *)state);
    }
    size_t resources = 0, references = 0, discarded = 0, idle = 0, with_data = 0, pins = 0;
    for (struct asset *asset = assets; asset < assets + KEYS; asset++) {
        resources += asset->state != TRACK_STATE_UNLOADED;
        references += asset->holders + (asset->loading.bits != 0);
        discarded += is_discarded(asset);
        idle += asset->state == TRACK_STATE_IDLE;
        with_data += asset->has_data;
        pins += asset->is_pinned && asset->state != TRACK_STATE_UNLOADED && !is_discarded(asset);
    }
    track_table_info info = {.size = sizeof info};
    track_table_inspect(table, &info);
    EXPECT(info.resources == resources && info.references == references);
    EXPECT(info.idle == idle + discarded && info.bytes == with_data);
    EXPECT(published - unloaded == (int)with_data);
    if (is_recorded) {
        EXPECT(g_hash_table_size(recorded_objects) == resources);
        EXPECT(g_hash_table_size(recorded_handles) == references + pins);
    }
}

START_TEST(the_table_agrees_with_the_model)
{
    bool is_recorded = _i % 2;
    dice = g_rand_new_with_seed(_i);
    recorded_objects = g_hash_table_new(NULL, NULL);
    recorded_handles = g_hash_table_new(NULL, NULL);
    listen_to_events(is_recorded ? add_up_event : NULL);
    table =
        manual_table(&loader, (track_table_desc){.linger_frames = LINGER, .unload = count_unload});
    for (step = 0; step < STEPS; step++) {
        act();
        compare(is_recorded);
    }
    listen_to_events(NULL);
    track_table_free(table);
    ck_assert_int_gt(published, 20);
    ck_assert_int_eq(unloaded, published);
    g_hash_table_unref(recorded_objects);
    g_hash_table_unref(recorded_handles);
    g_rand_free(dice);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_table_agrees_with_the_model, 0, SEEDS);
}
