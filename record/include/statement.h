/* What scripts/sql.awk makes of a statement. Call the generated function, not these. */
#ifndef RECORD_STATEMENT_H
#define RECORD_STATEMENT_H

#include <record.h>
#include <stddef.h>
#include <stored.h>

enum value_kind {
    VALUE_INTEGER,  /* NULL is read as 0 */
    VALUE_ID,       /* 0 stands for NULL */
    VALUE_OPTIONAL, /* ABSENT stands for NULL */
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_WORD,   /* an enum that is stored as one of `words` */
    VALUE_NUMBER, /* an enum that is stored as a number below `limit` */
};

/* A parameter, or a column and its place in the row's struct. */
struct statement_field {
    const char *name;
    enum value_kind kind;
    const char *const *words;
    int limit;
    size_t offset;
};

union statement_value {
    int64_t integer;
    double real;
    const char *text;
};

/* A constant, whose address keys the caches. */
struct statement {
    const char *place; /* its file and line */
    const char *sql;
    const char *table; /* set if it only inserts its parameters as one row */
    const struct statement_field *parameters, *columns;
    int parameter_count, column_count;
    size_t row_bytes;
};

const void *record_first_row(struct record *record, const struct statement *statement,
                             const union statement_value *arguments);

#endif
