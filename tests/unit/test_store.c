/* Queued writes reach the record as if each had run at once. */
#include "store/batch.h"
#include "store/store.h"
#include "suite.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

static const char create_rows[] = "CREATE TABLE row (id INTEGER PRIMARY KEY, name TEXT, owner);";
static const char create_log[] = "CREATE TABLE log (value NOT NULL);";
static const char add_row[] = "INSERT INTO row (id, name, owner) VALUES (?, ?, ?);";
static const char put_row[] = "INSERT OR REPLACE INTO row (id, name)\nVALUES (?, ?);";
static const char add_log[] = "INSERT INTO log VALUES (?);";
static const char log_count[] = "INSERT INTO log SELECT count(*) FROM row;";

/* Too few to be gathered, a few gatherings, and enough for the thread to fall behind. */
static const uint32_t row_counts[] = {3, 100, 120000};

static struct record *record;

static void open_record(void)
{
    record = store_create(NULL, NULL);
    store_use_thread(record, g_thread_new);
    store_write(record, create_rows, "");
    store_write(record, create_log, "");
}

static void close_record(void)
{
    record_close(record);
}

static int64_t number_from(const char *sql)
{
    struct query *row = record_query(record, sql, "");
    ck_assert(query_next(row));
    int64_t number = query_int(row, 0);
    ck_assert(!query_next(row));
    return number;
}

START_TEST(rows_keep_their_values)
{
    uint32_t count = row_counts[_i];
    for (uint32_t id = 1; id <= count; id++) {
        char name[16];
        g_snprintf(name, sizeof name, "row %u", id);
        store_write(record, add_row, "usn", id, id % 3 ? name : NULL, id % 2);
        store_write(record, add_log, "d", id + 0.5);
    }
    ck_assert_int_eq(number_from("SELECT count(*) FROM row WHERE owner IS nullif(id % 2, 0)"
                                 " AND name IS iif(id % 3, 'row ' || id, NULL)"),
                     count);
    ck_assert_int_eq(number_from("SELECT count(*) FROM log WHERE value = rowid + 0.5"), count);
}
END_TEST

START_TEST(statements_keep_their_order)
{
    store_write(record, put_row, "us", 1000U, "first");
    for (uint32_t id = 1; id <= 50; id++) {
        store_write(record, add_row, "usn", id, "old", 0U);
        store_write(record, put_row, "us", id, "new");
    }
    store_write(record, log_count, "");
    store_commit_soon(record);
    store_write(record, add_row, "usn", 51U, "late", 0U);
    ck_assert(store_commit(record));
    ck_assert_int_eq(number_from("SELECT count(*) FROM row WHERE name = 'new'"), 50);
    ck_assert_int_eq(number_from("SELECT value FROM log"), 51);
    ck_assert_int_eq(number_from("SELECT count(*) FROM row"), 52);
}
END_TEST

START_TEST(a_failure_on_the_thread_is_kept)
{
    store_write(record, add_log, "s", NULL);
    store_commit_soon(record);
    for (uint32_t id = 1; id <= row_counts[2]; id++)
        store_write(record, add_log, "u", id);
    ck_assert(!store_commit(record));
    g_autoptr(GError) error = NULL;
    ck_assert(!record_check(record, &error));
    ck_assert_ptr_nonnull(g_strrstr(error->message, "NOT NULL"));
}
END_TEST

static void add_to(struct batch *batch, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    batch_add(batch, sql, types, values);
    va_end(values);
}

START_TEST(long_texts_fill_a_batch_early)
{
    g_autofree char *key = g_strnfill(4095, 'k');
    struct batch *batch = batch_new();
    size_t bytes = 0;
    for (; !batch_is_full(batch); bytes += strlen(key))
        add_to(batch, add_log, "s", key);
    ck_assert_uint_lt(bytes, 1 << 20);
    batch_free(batch);
}
END_TEST

START_TEST(a_log_that_cannot_be_folded_in_is_an_error)
{
    g_autofree char *folder = g_dir_make_tmp("track-test-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, "run.db", NULL);
    g_autofree char *text = g_strnfill(1 << 20, 't');
    struct record *file = store_create(path, NULL);
    store_write(file, create_log, "");
    ck_assert(store_publish(file, NULL));
    store_write(file, add_log, "s", text);
    ck_assert(store_commit(file));

    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, before.rlim_max});
    bool is_finished = store_finish(file, NULL);
    setrlimit(RLIMIT_FSIZE, &before);
    ck_assert(!is_finished);
    record_close(file);
    store_salvage(path);
    ck_assert(g_unlink(path) == 0 && g_rmdir(folder) == 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_record, close_record);
    tcase_add_loop_test(tests, rows_keep_their_values, 0, G_N_ELEMENTS(row_counts));
    tcase_add_test(tests, statements_keep_their_order);
    tcase_add_test(tests, a_failure_on_the_thread_is_kept);
    tcase_add_test(tests, long_texts_fill_a_batch_early);
    tcase_add_test(tests, a_log_that_cannot_be_folded_in_is_an_error);
}
