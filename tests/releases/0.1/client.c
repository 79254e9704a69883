/*
 * A program written against release 0.1, which calls each of its functions. Never edit it: every
 * later release must compile it, run it and find its three mistakes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <track.h>

#define EXPECT(condition) expect(condition, __LINE__)

/* Programs that are already compiled rely on these. */
_Static_assert(sizeof(track_handle) == 8 && sizeof(track_weak) == 8, "handles");
_Static_assert(offsetof(track_table_desc, user) == 32, "track_table_desc");
_Static_assert(offsetof(track_table_desc, still_held) == 64, "track_table_desc");
_Static_assert(offsetof(track_info, priority) == 52, "track_info");
_Static_assert(offsetof(track_table_info, gpu_bytes) == 56, "track_table_info");
_Static_assert(TRACK_STATE_READY == 4 && TRACK_STATE_IDLE == 6, "track_state");
_Static_assert(TRACK_STALE_HANDLE == 3 && TRACK_UNSUPPORTED == 12, "track_status");

static int callbacks;

static void expect(bool holds, int line)
{
    if (!holds) {
        printf("line %d does not hold\n", line);
        exit(EXIT_FAILURE);
    }
}

static void load(track_handle loading, const char *key, void *user)
{
    (void)user;
    EXPECT(track_set_stage(loading, TRACK_STATE_READING) == TRACK_OK);
    EXPECT(!track_cancel_if_unwanted(loading));
    if (strcmp(key, "missing.png") == 0)
        track_fail(loading, "no such file");
    else
        track_publish(loading, track_calloc(1, 256), 256);
}

static void unload(void *data, void *user)
{
    (void)user;
    track_free(data);
}

static void on_loaded(track_handle handle, track_state state, void *user)
{
    callbacks += track_is_held(handle) && state == TRACK_STATE_READY && !user;
}

static void use_resources(track_table *table)
{
    track_handle skin = track_acquire(table, "skin.png"), soon = track_prefetch(table, "sky", 1);
    EXPECT(track_wait(skin, 0) == TRACK_OK && track_get(skin) && track_get(soon));
    EXPECT(track_when_loaded(skin, on_loaded, NULL) == TRACK_OK);
    EXPECT(track_table_pump(table) == 1 && callbacks == 1);
    EXPECT(track_set_bytes(skin, 300) == TRACK_OK && track_set_gpu_bytes(skin, 4096) == TRACK_OK);
    track_info info = {.size = 56};
    EXPECT(track_inspect(skin, &info) == TRACK_OK && info.gpu_bytes == 4096 && track_object(skin));

    track_handle material = track_adopt(table, "material", track_malloc(32), 32);
    EXPECT(track_depend(material, skin) == TRACK_OK);
    track_handle missing = track_acquire(table, "missing.png");
    EXPECT(track_poll(missing) == TRACK_STATE_FAILED && track_release(missing) == TRACK_OK);

    static char entity;
    EXPECT(track_bind(track_upgrade(track_downgrade(skin)), &entity) == TRACK_OK);
    EXPECT(track_release_owner(&entity) == 1 && track_bind(material, &entity) == TRACK_OK);
    EXPECT(track_defer_destroy(&entity, NULL, NULL) == TRACK_OK && track_is_deferred(&entity));
    EXPECT(track_run_deferred() == 1);

    track_handle copy = track_copy(skin);
    EXPECT(track_release(copy) == TRACK_OK);
    EXPECT(track_release(copy) == TRACK_STALE_HANDLE); /* over-release */
    EXPECT(!track_copy((track_handle){0}).bits && *track_status_text(track_last_error()));
    track_release(soon);
    track_release(skin);
}

static void use_table(void)
{
    track_table_desc desc = {.size = 72, .type = "Texture", .load = load, .unload = unload};
    track_table *table = track_table_new(&desc);
    EXPECT(track_table_pin(table, "skin.png") == TRACK_OK);
    use_resources(table);
    EXPECT(track_table_collect(table, SIZE_MAX) > 0 &&
           track_table_unpin(table, "skin.png") == TRACK_OK);
    track_table_drain(table);
    track_table_info info = {.size = 64};
    EXPECT(track_table_inspect(table, &info) == TRACK_OK && info.resources == 0);
    track_table_free(table);
}

static void make_font(const void *font)
{
    const void *atlas = track_id("Atlas", 1);
    track_keep_begin();
    track_create(atlas, "Atlas", NULL, 0);
    track_keep_end();
    track_create(font, "Font", NULL, 0);
    track_keep(font);
    track_parent(atlas, font);
    track_note_prefetch(font, 1);
    track_note_dependency(font, atlas);
    track_note_failure(font, "first try");
    track_note_state(font, TRACK_STATE_READY);
    track_update(font, "sans.ttf", 1024);
    track_note_gpu_bytes(font, 2048);
    track_note_use(font);
}

static void play_level(const void *font)
{
    static char pool[64], enemy;
    const void *sound = track_id("Sound", 7), *hand = font;
    track_tag_push("level");
    track_parent_push(font);
    track_create(&enemy, "Enemy", NULL, 16);
    track_create(sound, "Sound", "growl.ogg", 512);
    track_parent_pop();
    track_ref(sound, &hand);
    track_move(sound, &hand, &enemy);
    track_ref(font, &enemy); /* dead-owner */
    track_pool_alloc(pool, pool, 32);
    track_pool_alloc(pool, pool + 32, 32);
    track_frame();
    track_pool_free(pool, pool);
    track_pool_reset(pool);
    track_unref(sound, &enemy);
    track_destroy(sound);
    track_destroy(&enemy);
    track_tag_pop();
}

__attribute__((noinline)) static void lose_a_block(void)
{
    void *volatile block = track_realloc(track_aligned_alloc(64, 64), 1000); /* lost */
    EXPECT(block);
    block = NULL;
}

int main(void)
{
    static char font;
    track_loading_begin();
    lose_a_block();
    make_font(&font);
    use_table();
    track_loading_end();
    track_mark("loaded");
    for (int level = 0; level < 10; level++) {
        play_level(&font);
        track_cycle("menu");
    }
    puts(track_enabled() ? "recorded" : "not recorded");
    return EXIT_SUCCESS;
}
