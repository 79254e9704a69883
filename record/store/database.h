/* One connection to a record; shared by the reader and the writer. */
#ifndef RECORD_DATABASE_H
#define RECORD_DATABASE_H

#include <sqlite3.h>
#include <statement.h>

struct record {
    sqlite3 *db;
    char *path;
    GHashTable *queries; /* by their statement */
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

enum { MOST_ARGUMENTS = 40 };

/* Starts a statement whose arguments have yet to be bound. */
struct query *database_prepare(struct record *record, const struct statement *statement);

/* Binds the arguments of one row. `text_lifetime` is SQLITE_STATIC or SQLITE_TRANSIENT. */
void database_bind(struct query *query, int row, const union statement_value *arguments,
                   sqlite3_destructor_type text_lifetime);

/* False at the end, or once anything has failed. */
bool database_step(struct query *query);

/* Keeps the connection's current error, unless there is an earlier one. */
void database_fail(struct record *record);

#endif
