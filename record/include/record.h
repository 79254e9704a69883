/* Reading a record. docs/record.md describes its views. */
#ifndef RECORD_H
#define RECORD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define RECORD_ERROR g_quark_from_static_string("record")

struct record;
struct query;

/*
 * Opens a record for reading, as it stood at one moment, also while it is being written. One in
 * an older format is migrated in a private copy. An error names the file and the cause.
 */
struct record *record_open(const char *path, GError **error);
void record_close(struct record *record);

/* Gives a run that is just starting up to two seconds to put its record at `path`. */
void record_await(const char *path);

enum record_progress {
    RECORD_FINISHED,
    RECORD_RUNNING,
    RECORD_ABANDONED, /* its collector died or could not write */
};
enum record_progress record_progress(const struct record *record);

/*
 * Each query in a .sql file becomes a function sql_NAME that gives its first row, or NULL. A row
 * and its texts last until the next row, or until the same query is started again. After a failure,
 * which is kept for record_check, there are no more rows.
 */
const void *record_next_row(const void *row);
#define NEXT_ROW(row) ((typeof(row))record_next_row(row))
// NOLINTNEXTLINE(bugprone-macro-parentheses): `row` is being declared
#define EACH_ROW(row, first) for (__auto_type row = (first); row; row = NEXT_ROW(row))

/* NULL, in a column or parameter of the type `optional`. */
enum { ABSENT = -1 };

/*
 * Starts a statement. `sql` must be a constant, since its address keys the statement cache.
 * Each letter of `types` binds one argument:
 *   i  int64_t    u  uint32_t    n  uint32_t id, NULL if 0    d  double    s  string or NULL
 * Failures are kept for record_check, and the query then gives no rows.
 */
struct query *record_query(struct record *record, const char *sql, const char *types, ...);

/* Steps to the next row. Starting the same statement again ends the earlier query. */
bool query_next(struct query *query);
bool query_is_null(struct query *query, int column);
int64_t query_int(struct query *query, int column);
double query_double(struct query *query, int column);
const char *query_text(struct query *query,
                       int column); /* NULL for NULL; lasts until the next row */

/* Gives the first failure of any statement, such as a damaged page. Call it before trusting
 * results. */
bool record_check(const struct record *record, GError **error);

#endif
