/* Asks GIO about a file in the background, and drops the answers if it has an argument. */
#include <gio/gio.h>

enum { QUESTIONS = 4 };

static int answers;

static void take_answer(GObject *file, GAsyncResult *result, void *drops)
{
    GFileInfo *info = g_file_query_info_finish(G_FILE(file), result, NULL);
    if (!drops)
        g_object_unref(info);
    answers++;
}

int main(int argc, char **argv)
{
    g_autoptr(GFile) file = g_file_new_for_path("/");
    for (int i = 0; i < QUESTIONS; i++)
        g_file_query_info_async(file, "standard::name", 0, 0, NULL, take_answer,
                                argc > 1 ? argv : NULL);
    while (answers < QUESTIONS)
        g_main_context_iteration(NULL, TRUE);
    return 0;
}
