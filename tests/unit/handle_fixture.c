/* Shared by the tests of the handle table. */
#include "handle_fixture.h"

static void note_load(track_handle loading, const char *key, void *user)
{
    (void)key;
    struct loader *loader = user;
    loader->latest = loading;
    loader->loads++;
}

static void note_unload(void *data, void *user)
{
    struct loader *loader = user;
    g_strlcat(loader->unloaded, data, sizeof loader->unloaded);
}

track_table *manual_table(struct loader *loader, track_table_desc desc)
{
    *loader = (struct loader){0};
    desc.size = sizeof desc;
    desc.load = desc.load ? desc.load : note_load;
    desc.unload = desc.unload ? desc.unload : note_unload;
    desc.user = loader;
    track_table *table = track_table_new(&desc);
    ck_assert_ptr_nonnull(table);
    return table;
}

track_handle begin_load(track_table *table, struct loader *loader, const char *key,
                        track_handle *loading)
{
    track_handle handle = track_acquire(table, key);
    *loading = loader->latest;
    return handle;
}

track_handle adopt_text(track_table *table, const char *text, size_t bytes)
{
    return track_adopt(table, text, (void *)text, bytes);
}

track_info info_of(track_handle handle)
{
    track_info info = {.size = sizeof info};
    ck_assert_ok(track_inspect(handle, &info));
    return info;
}

track_table_info table_info_of(track_table *table)
{
    track_table_info info = {.size = sizeof info};
    ck_assert_ok(track_table_inspect(table, &info));
    return info;
}

static void (*the_listener)(enum wire_kind kind, const struct wire_call *call);

static void pass_event(enum wire_kind kind, const struct wire_call *call, const void *frame)
{
    if ((uintptr_t)frame <= (uintptr_t)__builtin_frame_address(0))
        ck_abort_msg("the frame of event %d is no longer on the stack", kind);
    the_listener(kind, call);
}

static bool yes(void)
{
    return true;
}

static bool no(void)
{
    return false;
}

void listen_to_events(void (*listener)(enum wire_kind kind, const struct wire_call *call))
{
    static const struct wire_recorder recorder = {sizeof recorder, pass_event, yes, no, NULL};
    the_listener = listener;
    trk_found_recorder = listener ? &recorder : NULL;
    track_may_record_ = listener != NULL;
}
