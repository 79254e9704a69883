/* The life of a record that is being written: draft, log, plain file. */
#include "store/store.h"

#include "store/backlog.h"
#include "store/claim.h"
#include "store/database.h"
#include "store/format.h"
#include "store/series.h"
#include "store/store.sql.h"

enum { DROP_LOG_TRIES = 100, DROP_LOG_PAUSE_US = 20000 };

static struct record *create_draft(const char *path, struct claim *claim, GError **error)
{
    struct record *record = database_new(path);
    record->claim = claim;
    record->backlog = backlog_new(record);
    record->progress = RECORD_RUNNING;
    if (database_connect(record, claim ? claim->draft : ":memory:", SQLITE_OPEN_READWRITE) &&
        database_execute(record, SQL_set_up_draft))
        format_migrate(record, &format_migrations);
    if (record_check(record, error))
        return record;
    record_close(record);
    return NULL;
}

struct record *store_create(const char *path, GError **error)
{
    if (!path)
        return create_draft("the record", NULL, error);
    store_await_ended_run(path);
    struct claim *claim = claim_take(path, error);
    return claim ? create_draft(path, claim, error) : NULL;
}

struct record *store_create_in_series(const char *path, const struct provenance *provenance,
                                      GError **error)
{
    store_await_ended_run(path);
    struct claim *claim = series_claim(path, provenance, error);
    struct record *record = claim ? create_draft(claim->target, claim, error) : NULL;
    if (record)
        series_store_provenance(record, provenance);
    return record;
}

const char *store_path(const struct record *record)
{
    return record->path;
}

void store_use_thread(struct record *record,
                      GThread *(*start)(const char *name, GThreadFunc work, void *argument))
{
    record->start_thread = start;
}

/* A log is named after its database, so the draft gets one only under its real name. */
bool store_publish(struct record *record, GError **error)
{
    if (!store_commit(record) || !record->claim)
        return record_check(record, error);
    database_disconnect(record);
    if (!claim_replace_target(record->claim, &record->failure))
        return record_check(record, error);
    if (database_connect(record, record->claim->target, SQLITE_OPEN_READWRITE))
        database_execute(record, SQL_set_up_recording);
    return record_check(record, error);
}

void store_settle(struct record *record)
{
    claim_settle(record->claim);
}

void store_withdraw(struct record *record)
{
    database_disconnect(record);
    claim_undo(record->claim);
}

void store_queue(struct record *record, const struct statement *statement,
                 const union statement_value *arguments)
{
    backlog_add(record->backlog, statement, arguments);
}

int64_t store_count_writes(const struct record *record)
{
    return backlog_count(record->backlog);
}

void store_commit_soon(struct record *record)
{
    sql_commit(record);
    backlog_hand_over(record->backlog);
}

bool store_commit(struct record *record)
{
    backlog_catch_up(record->backlog);
    if (!record->failure && !sqlite3_get_autocommit(record->db))
        database_execute(record, SQL_commit.sql);
    return !record->failure;
}

/* Readers keep the log in use. If one outstays our patience, the record is whole all the same. */
static void fold_log_into_file(struct record *record)
{
    for (int tries = 0; tries < DROP_LOG_TRIES; tries++) {
        int result = sqlite3_exec(record->db, SQL_drop_log, NULL, NULL, NULL);
        if (result != SQLITE_BUSY) {
            if (result != SQLITE_OK)
                database_fail(record);
            return;
        }
        if (tries == 0)
            sqlite3_exec(record->db, SQL_empty_log, NULL, NULL, NULL);
        g_usleep(DROP_LOG_PAUSE_US);
    }
}

bool store_finish(struct record *record, GError **error)
{
    bool committed = store_commit(record);
    g_hash_table_remove_all(record->queries);
    if (!committed && record->db)
        sqlite3_exec(record->db, SQL_rollback, NULL, NULL, NULL);
    if (record->db)
        fold_log_into_file(record);
    return record_check(record, error);
}

void store_salvage(const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    struct record *record = database_new(path);
    if (database_connect(record, absolute, SQLITE_OPEN_READWRITE))
        fold_log_into_file(record);
    record_close(record);
}
