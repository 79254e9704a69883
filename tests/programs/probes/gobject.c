/* The mistakes that users of GObject and GIO make. */
#include "scenario.h"

#include <gio/gio.h>
#include <sys/wait.h>

static GInputStream *equipped, *shown;

static GInputStream *asset_load(int level)
{
    char *text = g_strdup_printf("level %d", level);
    return g_memory_input_stream_new_from_data(text, (gssize)strlen(text), g_free);
}

static void player_equip(GInputStream *asset)
{
    equipped = g_object_ref(asset);
}

static void hud_show(GInputStream *asset)
{
    shown = g_object_ref(asset); /* leak: shared */
}

static void hud_hide(int level)
{
    if (!makes("shared") && !(makes("sometimes") && level % 3 == 1))
        g_object_unref(shown);
    shown = NULL;
}

static void read_first_byte(GListModel *catalogue)
{
    GInputStream *asset = g_list_model_get_item(catalogue, 0); /* leak: getter */
    GDataInputStream *reader = g_data_input_stream_new(asset); /* leak: reader */
    g_filter_input_stream_set_close_base_stream(G_FILTER_INPUT_STREAM(reader), FALSE);
    g_data_input_stream_read_byte(reader, NULL, NULL);
    if (!makes("reader"))
        g_object_unref(reader);
    if (!makes("getter"))
        g_object_unref(asset);
}

static void share_asset(GListStore *catalogue, int level)
{
    GInputStream *asset = asset_load(level);
    g_list_store_append(catalogue, asset);
    player_equip(asset);
    hud_show(asset);
    for (int frame = 0; frame < 3; frame++)
        read_first_byte(G_LIST_MODEL(catalogue));
    g_object_unref(asset);
    g_clear_object(&equipped);
    hud_hide(level);
    g_list_store_remove_all(catalogue);
}

static void look_at_file(void)
{
    g_autoptr(GFile) file = g_file_new_for_path("/dev/null");
    GFileInfo *info = g_file_query_info(file, "standard::*", 0, NULL, NULL); /* leak: info */
    REQUIRE(info);
    if (!makes("info"))
        g_object_unref(info);
}

static void on_activate(GSimpleAction *action, GVariant *parameter, gpointer count)
{
    (void)action, (void)parameter;
    ++*(int *)count;
}

static void run_menu(void)
{
    static int activations;
    GSimpleActionGroup *menu = g_simple_action_group_new(); /* leak: menu */
    g_signal_connect(menu, "action-removed", G_CALLBACK(on_activate), &activations);
    for (int i = 0; i < 3; i++) {
        g_autofree char *name = g_strdup_printf("item%d", i);
        g_autoptr(GSimpleAction) action = g_simple_action_new(name, NULL);
        g_signal_connect(action, "activate", G_CALLBACK(on_activate), &activations);
        g_action_map_add_action(G_ACTION_MAP(menu), G_ACTION(action));
    }
    g_action_group_activate_action(G_ACTION_GROUP(menu), "item1", NULL);
    if (!makes("menu"))
        g_object_unref(menu);
}

static void on_opened(GObject *file, GAsyncResult *result, gpointer done)
{
    GFileInputStream *stream = g_file_read_finish(G_FILE(file), result, NULL); /* leak: async */
    REQUIRE(stream);
    if (!makes("async"))
        g_object_unref(stream);
    *(bool *)done = true;
}

static void open_in_background(void)
{
    bool done = false;
    g_autoptr(GFile) file = g_file_new_for_path("/dev/null");
    g_file_read_async(file, G_PRIORITY_DEFAULT, NULL, on_opened, &done);
    while (!done)
        g_main_context_iteration(NULL, TRUE);
}

static gpointer juggle(gpointer object)
{
    for (int i = 0; i < 2000; i++)
        g_object_unref(g_object_ref(object));
    return NULL;
}

static void share_between_threads(void)
{
    GCancellable *cancellable = g_cancellable_new();
    GThread *thread = g_thread_new("juggler", juggle, cancellable);
    juggle(cancellable);
    g_thread_join(thread);
    g_object_unref(cancellable);
}

static gboolean has_begun;

static gpointer work_slowly(gpointer object)
{
    g_atomic_int_set(&has_begun, TRUE);
    g_usleep(1000L * G_USEC_PER_SEC);
    g_object_unref(object);
    return NULL;
}

static void count_by_hand(void)
{
    GObject *object = g_object_new(G_TYPE_OBJECT, NULL);
    g_atomic_int_inc(&object->ref_count);
    g_object_unref(object);
    g_object_unref(object);
}

static void repeat_in_child(void)
{
    if (fork() == 0) {
        g_object_unref(g_cancellable_new());
        g_object_unref(g_cancellable_new());
        _exit(0);
    }
    wait(NULL);
}

/* From GLib 2.80 on, these take references without calling g_object_ref. */
static void bind_actions(void)
{
    GSimpleAction *save = g_simple_action_new("save", NULL);
    GSimpleAction *quit = g_simple_action_new("quit", NULL);
    g_object_bind_property(save, "enabled", quit, "enabled", G_BINDING_DEFAULT);
    g_simple_action_set_enabled(save, FALSE);
    GWeakRef weak;
    g_weak_ref_init(&weak, save);
    GObject *strong = g_weak_ref_get(&weak); /* leak: weak */
    if (!makes("weak"))
        g_object_unref(strong);
    g_object_unref(save);
    g_object_unref(quit);
    REQUIRE(makes("weak") || !g_weak_ref_get(&weak));
    g_weak_ref_clear(&weak);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    GListStore *catalogue = g_list_store_new(G_TYPE_INPUT_STREAM);
    for (int level = 0; level < LEVELS; level++) {
        open_in_background();
        share_asset(catalogue, level);
        look_at_file();
        bind_actions();
    }
    run_menu();
    share_between_threads();
    if (makes("by-hand"))
        count_by_hand();
    if (makes("slow-thread"))
        g_thread_unref(g_thread_new("slow", work_slowly, g_object_new(G_TYPE_OBJECT, NULL)));
    while (makes("slow-thread") && !g_atomic_int_get(&has_begun))
        g_thread_yield();
    if (makes("fork"))
        repeat_in_child();
    g_object_unref(catalogue);
    return 0;
}
