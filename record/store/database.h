/* One connection to a record; shared by the reader and the writer. */
#ifndef RECORD_DATABASE_H
#define RECORD_DATABASE_H

#include <record.h>

#include <sqlite3.h>
#include <stdarg.h>

struct record {
    sqlite3 *db;
    char *path;
    GHashTable *queries; /* by the address of their SQL */
    GError *failure;     /* set once, perhaps by the backlog's thread */
    enum record_progress progress;
    /* Closing any descriptor of the file would drop SQLite's locks, so this one outlives `db`. */
    int file;
    /* Writers only. */
    struct claim *claim;
    struct backlog *backlog;
    GThread *(*start_thread)(const char *name, GThreadFunc work, void *argument);
};

struct record *database_new(const char *path);
bool database_connect(struct record *record, const char *name, int flags);
void database_disconnect(struct record *record);

/* Runs any number of statements. False if this or anything earlier has failed. */
bool database_execute(struct record *record, const char *sql);

/* An argument, of the kind that its letter in `types` gives; see record_query. */
union value {
    int64_t integer;
    double real;
    const char *text;
};

enum { MOST_ARGUMENTS = 40 };

/* These two give how many there were. `text_lifetime` is SQLITE_STATIC or SQLITE_TRANSIENT. */
size_t database_take_values(const char *types, va_list from, union value *to);
size_t database_bind(struct query *query, size_t skipped, const char *types,
                     const union value *values, sqlite3_destructor_type text_lifetime);

/* Starts a statement whose arguments have yet to be bound. */
struct query *database_prepare(struct record *record, const char *sql);

/* Keeps the connection's current error, unless there is an earlier one. */
void database_fail(struct record *record);

#endif
