/* A later track reads today's records, without changing them. */
#include "ask.h"
#include "store/database.h"
#include "store/format.h"
#include "store/store.h"
#include "suite.h"

#include <glib/gstdio.h>
#include <string.h>

static char *folder, *path;

static void make_record(void)
{
    folder = g_dir_make_tmp("track-test-XXXXXX", NULL);
    path = g_build_filename(folder, "run.db", NULL);
    struct record *record = store_create(path, NULL);
    database_execute(
        record, "INSERT INTO run (id, version, command, directory, started, finished, caller_only,"
                " object_sample, heap_sample_bytes, no_teardown)"
                " VALUES (1, '', 'game', '', '', 1, 0, 1, 0, 0)");
    ck_assert(store_publish(record, NULL) && store_finish(record, NULL));
    record_close(record);
}

static void remove_record(void)
{
    ck_assert_int_eq(g_unlink(path), 0);
    ck_assert_msg(g_rmdir(folder) == 0, "a file was left beside the record");
    g_free(path);
    g_free(folder);
}

/* Opens the record as a track would whose format is two further on. */
static struct record *open_after(const char *first, const char *second, GError **error)
{
    int count = format_migrations.count;
    g_autofree const char **scripts = g_new0(const char *, count + 2);
    scripts[count] = first;
    scripts[count + 1] = second;
    return record_open_as(path, &(struct migrations){scripts, count + 2}, error);
}

static GBytes *contents(void)
{
    char *bytes;
    size_t size;
    ck_assert(g_file_get_contents(path, &bytes, &size, NULL));
    return g_bytes_new_take(bytes, size);
}

START_TEST(an_older_record_is_migrated_in_a_copy)
{
    g_autoptr(GBytes) before = contents();
    struct record *record = open_after("ALTER TABLE run ADD COLUMN title TEXT",
                                       "UPDATE run SET title = upper(command)", NULL);
    ck_assert_ptr_nonnull(record);
    ck_assert_int_eq(format_version(record), format_migrations.count + 2);
    ck_assert_int_eq(record_progress(record), RECORD_FINISHED);
    g_autofree char *title = ask_text(record, "SELECT title FROM run");
    ck_assert_str_eq(title, "GAME");
    record_close(record);
    g_autoptr(GBytes) after = contents();
    ck_assert(g_bytes_equal(before, after));
}
END_TEST

START_TEST(a_migration_that_fails_is_an_error)
{
    g_autoptr(GBytes) before = contents();
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(open_after("DELETE FROM run", "DROP TABLE absent", &error));
    ck_assert(g_str_has_prefix(error->message, path) && strstr(error->message, "absent"));
    g_autoptr(GBytes) after = contents();
    ck_assert(g_bytes_equal(before, after));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_record, remove_record);
    tcase_add_test(tests, an_older_record_is_migrated_in_a_copy);
    tcase_add_test(tests, a_migration_that_fails_is_an_error);
}
