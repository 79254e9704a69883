/* Reading a record. docs/record.md describes its views. */
#ifndef RECORD_H
#define RECORD_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define RECORD_ERROR g_quark_from_static_string("record")

struct record;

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

/* Gives the first failure of any statement, such as a damaged page. Call it before trusting
 * results. */
bool record_check(const struct record *record, GError **error);

#endif
