/* Cached statements, with the first failure kept for whoever asks. */
#include "store/database.h"

#include "store/claim.h"

#include <errno.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 2000 };

struct query {
    struct record *record;
    sqlite3_stmt *statement; /* NULL if it could not be prepared */
    bool active;
};

static void query_free(void *data)
{
    struct query *query = data;
    sqlite3_finalize(query->statement);
    g_free(query);
}

/* The statistics take a lock in each allocation, and can be turned off only before any use. */
__attribute__((constructor)) static void keep_no_memory_statistics(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

struct record *database_new(const char *path)
{
    struct record *record = g_new0(struct record, 1);
    record->path = g_strdup(path);
    record->queries = g_hash_table_new_full(NULL, NULL, NULL, query_free);
    record->file = -1;
    return record;
}

bool database_connect(struct record *record, const char *name, int flags)
{
    if (sqlite3_open_v2(name, &record->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        database_fail(record);
        return false;
    }
    sqlite3_busy_timeout(record->db, BUSY_TIMEOUT_MS);
    return true;
}

void database_disconnect(struct record *record)
{
    g_hash_table_remove_all(record->queries);
    sqlite3_close(record->db);
    record->db = NULL;
}

void record_close(struct record *record)
{
    if (!record)
        return;
    database_disconnect(record);
    if (record->file >= 0)
        close(record->file);
    claim_release(record->claim);
    g_hash_table_destroy(record->queries);
    g_clear_error(&record->failure);
    g_free(record->path);
    g_free(record);
}

void database_fail(struct record *record)
{
    if (record->failure)
        return;
    int last_errno = errno;
    int code = sqlite3_errcode(record->db) & 0xff;
    int cause = sqlite3_system_errno(record->db) ?: last_errno;
    const char *message = sqlite3_errmsg(record->db);
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        message = "the record is damaged";
    else if (code == SQLITE_FULL)
        message = "the disk is full";
    else if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && cause)
        message = g_strerror(cause);
    g_set_error(&record->failure, RECORD_ERROR, 0, "%s: %s", record->path, message);
}

bool record_check(const struct record *record, GError **error)
{
    if (record->failure)
        g_propagate_error(error, g_error_copy(record->failure));
    return !record->failure;
}

bool database_execute(struct record *record, const char *sql)
{
    if (!record->failure && sqlite3_exec(record->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        database_fail(record);
    return !record->failure;
}

static int bind_id(sqlite3_stmt *statement, int index, uint32_t id)
{
    return id ? sqlite3_bind_int64(statement, index, id) : sqlite3_bind_null(statement, index);
}

static bool bind_all(sqlite3_stmt *statement, const char *types, va_list values)
{
    int result = SQLITE_OK;
    for (int index = 1; *types && result == SQLITE_OK; types++, index++) {
        if (*types == 'i')
            result = sqlite3_bind_int64(statement, index, va_arg(values, int64_t));
        else if (*types == 'u')
            result = sqlite3_bind_int64(statement, index, (int64_t)va_arg(values, uint32_t));
        else if (*types == 'n')
            result = bind_id(statement, index, va_arg(values, uint32_t));
        else if (*types == 'd')
            result = sqlite3_bind_double(statement, index, va_arg(values, double));
        else if (*types == 's')
            result = sqlite3_bind_text(statement, index, va_arg(values, const char *), -1,
                                       SQLITE_TRANSIENT);
        else
            g_error("unknown statement argument type '%c'", *types);
    }
    return result == SQLITE_OK;
}

static struct query *prepare(struct record *record, const char *sql)
{
    struct query *query = g_hash_table_lookup(record->queries, sql);
    if (query)
        return query;
    query = g_new0(struct query, 1);
    query->record = record;
    g_hash_table_insert(record->queries, (void *)sql, query);
    if (!record->failure && sqlite3_prepare_v3(record->db, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                               &query->statement, NULL) != SQLITE_OK)
        database_fail(record);
    return query;
}

struct query *database_query(struct record *record, const char *sql, const char *types,
                             va_list values)
{
    struct query *query = prepare(record, sql);
    sqlite3_reset(query->statement);
    if (!record->failure && !bind_all(query->statement, types, values))
        database_fail(record);
    query->active = !record->failure;
    return query;
}

struct query *record_query(struct record *record, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    struct query *query = database_query(record, sql, types, values);
    va_end(values);
    return query;
}

bool query_next(struct query *query)
{
    if (!query->active)
        return false;
    int result = sqlite3_step(query->statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        database_fail(query->record);
    query->active = result == SQLITE_ROW;
    return query->active;
}

bool query_is_null(struct query *query, int column)
{
    return sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

int64_t query_int(struct query *query, int column)
{
    return sqlite3_column_int64(query->statement, column);
}

double query_double(struct query *query, int column)
{
    return sqlite3_column_double(query->statement, column);
}

const char *query_text(struct query *query, int column)
{
    return (const char *)sqlite3_column_text(query->statement, column);
}
