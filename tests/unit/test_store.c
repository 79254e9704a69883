/* Queued writes reach the record as if each had run at once. */
#include "ask.h"
#include "store/batch.h"
#include "suite.h"
#include "test_store.sql.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/resource.h>

/* Too few to be gathered, a few gatherings, and enough for the thread to fall behind. */
static const uint32_t row_counts[] = {3, 100, 120000};

static struct record *record;

static void open_record(void)
{
    record = store_create(NULL, NULL);
    store_use_thread(record, g_thread_new);
    sql_create_items(record);
    sql_create_log(record);
}

static void close_record(void)
{
    record_close(record);
}

START_TEST(rows_keep_their_values)
{
    uint32_t count = row_counts[_i];
    for (uint32_t id = 1; id <= count; id++) {
        char name[16];
        g_snprintf(name, sizeof name, "row %u", id);
        sql_add_item(record, id, id % 3 ? name : NULL, id % 2, id % 4 ? 0 : ABSENT, SPACE_POOL,
                     STATE_READY);
        sql_log_number(record, id + 0.5);
    }
    ck_assert_int_eq(
        ask_number(record, "SELECT count(*) FROM item WHERE owner IS nullif(id %% 2, 0)"
                           " AND name IS iif(id %% 3, 'row ' || id, NULL)"
                           " AND price IS iif(id %% 4, 0, NULL) AND space = 'pool' AND state = 4"),
        count);
    ck_assert_int_eq(ask_number(record, "SELECT count(*) FROM log WHERE value = rowid + 0.5"),
                     count);
}
END_TEST

START_TEST(rows_are_read_as_they_were_written)
{
    sql_add_item(record, 1, "first", 0, ABSENT, SPACE_MAPPING, STATE_IDLE);
    sql_add_item(record, 2, NULL, INT64_MIN, 0, SPACE_HEAP, STATE_UNLOADED);
    const struct items_row *row = sql_items(record);
    ck_assert_str_eq(row->name, "first");
    ck_assert(!row->owner && row->price == ABSENT && row->space == SPACE_MAPPING &&
              row->state == STATE_IDLE);
    row = NEXT_ROW(row);
    ck_assert(row->id == 2 && !row->name && row->owner == INT64_MIN && row->price == 0);
    ck_assert_ptr_null(NEXT_ROW(row));
    ck_assert(record_check(record, NULL));
}
END_TEST

static const struct {
    const char *space;
    int64_t state;
} strangers[] = {{"hep", 0}, {NULL, 0}, {"heap", -1}, {"heap", LOAD_STATES}, {"heap", 1LL << 32}};

START_TEST(a_value_outside_its_enum_is_damage)
{
    sql_put_item(record, 1, NULL);
    sql_spoil_item(record, 1, strangers[_i].space, strangers[_i].state);
    ck_assert_ptr_null(sql_items(record));
    g_autoptr(GError) error = NULL;
    ck_assert(!record_check(record, &error));
    ck_assert_ptr_nonnull(g_strrstr(error->message, "damaged: a row has an unknown s"));
}
END_TEST

START_TEST(statements_keep_their_order)
{
    sql_put_item(record, 1000U, "first");
    for (uint32_t id = 1; id <= 50; id++) {
        sql_add_item(record, id, "old", 0, 0, SPACE_HEAP, STATE_READY);
        sql_put_item(record, id, "new");
    }
    sql_log_count(record);
    store_commit_soon(record);
    sql_add_item(record, 51U, "late", 0, 0, SPACE_HEAP, STATE_READY);
    ck_assert(store_commit(record));
    ck_assert_int_eq(ask_number(record, "SELECT count(*) FROM item WHERE name = 'new'"), 50);
    ck_assert_int_eq(ask_number(record, "SELECT value FROM log"), 51);
    ck_assert_int_eq(ask_number(record, "SELECT count(*) FROM item"), 52);
}
END_TEST

START_TEST(a_failure_on_the_thread_is_kept)
{
    sql_log_text(record, NULL);
    store_commit_soon(record);
    for (uint32_t id = 1; id <= row_counts[2]; id++)
        sql_log_number(record, id);
    ck_assert(!store_commit(record));
    g_autoptr(GError) error = NULL;
    ck_assert(!record_check(record, &error));
    ck_assert_ptr_nonnull(g_strrstr(error->message, "NOT NULL"));
}
END_TEST

START_TEST(long_texts_fill_a_batch_early)
{
    g_autofree char *key = g_strnfill(4095, 'k');
    struct batch *batch = batch_new();
    size_t bytes = 0;
    for (; !batch_is_full(batch); bytes += strlen(key))
        batch_add(batch, &SQL_log_text, &(union statement_value){.text = key});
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
    sql_create_log(file);
    ck_assert(store_publish(file, NULL));
    sql_log_text(file, text);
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
    tcase_add_test(tests, rows_are_read_as_they_were_written);
    tcase_add_loop_test(tests, a_value_outside_its_enum_is_damage, 0, G_N_ELEMENTS(strangers));
    tcase_add_test(tests, statements_keep_their_order);
    tcase_add_test(tests, a_failure_on_the_thread_is_kept);
    tcase_add_test(tests, long_texts_fill_a_batch_early);
    tcase_add_test(tests, a_log_that_cannot_be_folded_in_is_an_error);
}
