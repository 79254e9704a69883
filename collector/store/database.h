/* One connection to a record; shared by the reader and the writer. */
#ifndef COLLECTOR_DATABASE_H
#define COLLECTOR_DATABASE_H

#include <record.h>

#include <sqlite3.h>
#include <stdarg.h>

struct record {
    sqlite3 *db;
    char *path;
    GHashTable *queries; /* by the address of their SQL */
    GError *failure;
    enum record_progress progress;
    /* Closing any descriptor of the file would drop SQLite's locks, so this one outlives `db`. */
    int file;
    struct claim *claim; /* writers only */
};

struct record *database_new(const char *path);
bool database_connect(struct record *record, const char *name, int flags);
void database_disconnect(struct record *record);

/* Runs any number of statements. False if this or anything earlier has failed. */
bool database_execute(struct record *record, const char *sql);
struct query *database_query(struct record *record, const char *sql, const char *types,
                             va_list values);

/* Keeps the connection's current error, unless there is an earlier one. */
void database_fail(struct record *record);

#endif
