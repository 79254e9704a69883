/* Cached statements, with the first failure kept for whoever asks. */
#include "store/database.h"

#include "store/backlog.h"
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
    g_clear_pointer(&record->backlog, backlog_free);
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
    GError *failure = g_error_new(RECORD_ERROR, 0, "%s: %s", record->path, message);
    __atomic_store_n(&record->failure, failure, __ATOMIC_RELEASE);
}

bool record_check(const struct record *record, GError **error)
{
    const GError *failure = __atomic_load_n(&record->failure, __ATOMIC_ACQUIRE);
    if (failure)
        g_propagate_error(error, g_error_copy(failure));
    return !failure;
}

bool database_execute(struct record *record, const char *sql)
{
    if (!record->failure && sqlite3_exec(record->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        database_fail(record);
    return !record->failure;
}

size_t database_take_values(const char *types, va_list from, union value *to)
{
    size_t count = 0;
    for (; types[count]; count++) {
        g_assert(count < MOST_ARGUMENTS);
        switch (types[count]) {
        case 'i':
            to[count].integer = va_arg(from, int64_t);
            break;
        case 'u':
        case 'n':
            to[count].integer = (int64_t)va_arg(from, uint32_t);
            break;
        case 'd':
            to[count].real = va_arg(from, double);
            break;
        case 's':
            to[count].text = va_arg(from, const char *);
            break;
        default:
            g_error("unknown statement argument type '%c'", types[count]);
        }
    }
    return count;
}

static int bind_value(sqlite3_stmt *statement, int index, char type, union value value,
                      sqlite3_destructor_type text_lifetime)
{
    if (type == 's')
        return sqlite3_bind_text(statement, index, value.text, -1, text_lifetime);
    if (type == 'd')
        return sqlite3_bind_double(statement, index, value.real);
    if (type == 'n' && !value.integer)
        return sqlite3_bind_null(statement, index);
    return sqlite3_bind_int64(statement, index, value.integer);
}

size_t database_bind(struct query *query, size_t skipped, const char *types,
                     const union value *values, sqlite3_destructor_type text_lifetime)
{
    size_t count = 0;
    for (; types[count] && query->active; count++) {
        if (bind_value(query->statement, (int)(skipped + count + 1), types[count], values[count],
                       text_lifetime) != SQLITE_OK) {
            database_fail(query->record);
            query->active = false;
        }
    }
    return count;
}

static struct query *cached_query(struct record *record, const char *sql)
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

struct query *database_prepare(struct record *record, const char *sql)
{
    struct query *query = cached_query(record, sql);
    sqlite3_reset(query->statement);
    query->active = !record->failure;
    return query;
}

struct query *record_query(struct record *record, const char *sql, const char *types, ...)
{
    if (record->backlog)
        backlog_catch_up(record->backlog);
    union value values[MOST_ARGUMENTS];
    va_list arguments;
    va_start(arguments, types);
    database_take_values(types, arguments, values);
    va_end(arguments);
    struct query *query = database_prepare(record, sql);
    database_bind(query, 0, types, values, SQLITE_TRANSIENT);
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
