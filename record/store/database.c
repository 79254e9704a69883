/* Cached statements, with the first failure kept for whoever asks. */
#include "store/database.h"

#include "store/backlog.h"
#include "store/claim.h"

#include <errno.h>
#include <unistd.h>

enum { BUSY_TIMEOUT_MS = 2000 };

struct query {
    struct record *record;
    const struct statement *statement;
    sqlite3_stmt *prepared; /* NULL if that failed */
    bool active;
    _Alignas(int64_t) char row[];
};

static void query_free(void *data)
{
    struct query *query = data;
    sqlite3_finalize(query->prepared);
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

static int bind_value(sqlite3_stmt *prepared, int index, const struct statement_field *parameter,
                      union statement_value value, sqlite3_destructor_type text_lifetime)
{
    enum value_kind kind = parameter->kind;
    if (kind == VALUE_TEXT)
        return sqlite3_bind_text(prepared, index, value.text, -1, text_lifetime);
    if (kind == VALUE_WORD)
        return sqlite3_bind_text(prepared, index, parameter->words[value.integer], -1,
                                 SQLITE_STATIC);
    if (kind == VALUE_REAL)
        return sqlite3_bind_double(prepared, index, value.real);
    if ((kind == VALUE_ID && !value.integer) || (kind == VALUE_OPTIONAL && value.integer == ABSENT))
        return sqlite3_bind_null(prepared, index);
    return sqlite3_bind_int64(prepared, index, value.integer);
}

void database_bind(struct query *query, int row, const union statement_value *arguments,
                   sqlite3_destructor_type text_lifetime)
{
    int count = query->statement->parameter_count;
    for (int i = 0; i < count && query->active; i++) {
        if (bind_value(query->prepared, row * count + i + 1, &query->statement->parameters[i],
                       arguments[i], text_lifetime) != SQLITE_OK) {
            database_fail(query->record);
            query->active = false;
        }
    }
}

struct query *database_prepare(struct record *record, const struct statement *statement)
{
    struct query *query = g_hash_table_lookup(record->queries, statement);
    if (!query) {
        query = g_malloc0(sizeof *query + statement->row_bytes);
        query->record = record;
        query->statement = statement;
        g_hash_table_insert(record->queries, (void *)statement, query);
        if (!record->failure &&
            sqlite3_prepare_v3(record->db, statement->sql, -1, SQLITE_PREPARE_PERSISTENT,
                               &query->prepared, NULL) != SQLITE_OK)
            database_fail(record);
    }
    sqlite3_reset(query->prepared);
    query->active = !record->failure;
    return query;
}

bool database_step(struct query *query)
{
    if (!query->active)
        return false;
    int result = sqlite3_step(query->prepared);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        database_fail(query->record);
    query->active = result == SQLITE_ROW;
    return query->active;
}

/* Gives -1 for a word or number that the enum does not have. */
static int read_enum(sqlite3_stmt *prepared, int index, const struct statement_field *column)
{
    if (column->kind == VALUE_NUMBER) {
        int64_t number = sqlite3_column_int64(prepared, index);
        return number >= 0 && number < column->limit ? (int)number : -1;
    }
    const char *word = (const char *)sqlite3_column_text(prepared, index);
    for (int i = 0; word && column->words[i]; i++)
        if (g_str_equal(word, column->words[i]))
            return i;
    return -1;
}

static bool read_column(sqlite3_stmt *prepared, int index, const struct statement_field *column,
                        void *field)
{
    switch (column->kind) {
    case VALUE_INTEGER:
    case VALUE_ID:
        *(int64_t *)field = sqlite3_column_int64(prepared, index);
        break;
    case VALUE_OPTIONAL:
        *(int64_t *)field = sqlite3_column_type(prepared, index) == SQLITE_NULL
                                ? ABSENT
                                : sqlite3_column_int64(prepared, index);
        break;
    case VALUE_REAL:
        *(double *)field = sqlite3_column_double(prepared, index);
        break;
    case VALUE_TEXT:
        *(const char **)field = (const char *)sqlite3_column_text(prepared, index);
        break;
    case VALUE_WORD:
    case VALUE_NUMBER:
        return (*(int *)field = read_enum(prepared, index, column)) >= 0;
    }
    return true;
}

const void *record_next_row(const void *row)
{
    struct query *query = (void *)((char *)row - offsetof(struct query, row));
    if (!database_step(query))
        return NULL;
    for (int i = 0; i < query->statement->column_count; i++) {
        const struct statement_field *column = &query->statement->columns[i];
        if (read_column(query->prepared, i, column, query->row + column->offset))
            continue;
        if (!query->record->failure)
            g_set_error(&query->record->failure, RECORD_ERROR, 0,
                        "%s: the record is damaged: a row has an unknown %s", query->record->path,
                        column->name);
        query->active = false;
        return NULL;
    }
    return row;
}

const void *record_first_row(struct record *record, const struct statement *statement,
                             const union statement_value *arguments)
{
    if (record->backlog)
        backlog_catch_up(record->backlog);
    struct query *query = database_prepare(record, statement);
    database_bind(query, 0, arguments, SQLITE_TRANSIENT);
    return record_next_row(query->row);
}
