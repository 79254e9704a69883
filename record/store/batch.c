/*
 * Starting a statement costs SQLite as much as inserting a row, so plain inserts are gathered and
 * run many rows at a time. Rows of one table keep their order, and nothing passes other statements.
 */
#include "store/batch.h"

#include "store/batch.sql.h"

#include <string.h>

enum { MOST_WRITES = 2048, MOST_VALUES = 16384, MOST_TEXT_BYTES = 256 << 10 };
enum { TEXT_CHUNK_BYTES = 65536, ROWS_AT_ONCE = 24 };

struct write {
    const char *sql, *types;
    const union value *values;
};

struct batch {
    size_t write_count, value_count, text_bytes;
    GStringChunk *texts;
    struct write writes[MOST_WRITES];
    union value values[MOST_VALUES];
};

struct statement {
    char *table;    /* NULL unless it inserts one row of bound values */
    char *many_sql; /* the same for ROWS_AT_ONCE rows */
    size_t waiting;
    const struct write *rows[ROWS_AT_ONCE];
};

struct batch *batch_new(void)
{
    struct batch *batch = g_new(struct batch, 1);
    batch->write_count = batch->value_count = batch->text_bytes = 0;
    batch->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    return batch;
}

void batch_free(struct batch *batch)
{
    g_string_chunk_free(batch->texts);
    g_free(batch);
}

bool batch_is_full(const struct batch *batch)
{
    return batch->write_count == MOST_WRITES || batch->value_count + MOST_ARGUMENTS > MOST_VALUES ||
           batch->text_bytes >= MOST_TEXT_BYTES;
}

static const char *keep_text(struct batch *batch, const char *text)
{
    if (!text)
        return NULL;
    size_t length = strlen(text);
    batch->text_bytes += length;
    return g_string_chunk_insert_len(batch->texts, text, (gssize)length);
}

void batch_add(struct batch *batch, const char *sql, const char *types, va_list values)
{
    union value *kept = batch->values + batch->value_count;
    batch->writes[batch->write_count++] = (struct write){sql, types, kept};
    batch->value_count += database_take_values(types, values, kept);
    for (const char *type = types; (type = strchr(type, 's')); type++)
        kept[type - types].text = keep_text(batch, kept[type - types].text);
}

static void free_statement(void *pointer)
{
    struct statement *statement = pointer;
    g_free(statement->table);
    g_free(statement->many_sql);
    g_free(statement);
}

GHashTable *batch_statements_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_statement);
}

/* Recognizes "INSERT [OR ...] INTO table [(columns)] VALUES (?, ...);". */
static struct statement *describe(const char *sql)
{
    struct statement *statement = g_new0(struct statement, 1);
    const char *into = strstr(sql, " INTO "), *row = strstr(sql, "VALUES (");
    if (!g_str_has_prefix(sql, "INSERT ") || !into || !row)
        return statement;
    row += strlen("VALUES ");
    size_t row_length = 1 + strspn(row + 1, "?, \n") + 1;
    if (!g_str_has_prefix(row + row_length - 1, ");"))
        return statement;
    const char *table = into + strlen(" INTO ");
    statement->table = g_strndup(table, strcspn(table, " (\n"));
    GString *many = g_string_new_len(sql, (gssize)(row + row_length - sql));
    for (int i = 1; i < ROWS_AT_ONCE; i++)
        g_string_append_len(g_string_append_c(many, ','), row, (gssize)row_length);
    statement->many_sql = g_string_free(many, FALSE);
    return statement;
}

static void run_rows(struct record *record, const char *sql, const struct write *const *rows,
                     size_t count)
{
    struct query *query = database_prepare(record, sql);
    for (size_t i = 0, bound = 0; i < count; i++)
        bound += database_bind(query, bound, rows[i]->types, rows[i]->values, SQLITE_STATIC);
    while (query_next(query)) {
    }
}

static void run_waiting(struct record *record, struct statement *statement)
{
    if (statement->waiting == ROWS_AT_ONCE)
        run_rows(record, statement->many_sql, statement->rows, ROWS_AT_ONCE);
    else
        for (size_t i = 0; i < statement->waiting; i++)
            run_rows(record, statement->rows[i]->sql, &statement->rows[i], 1);
    statement->waiting = 0;
}

/* Of the statements in `gathering`, runs and removes those for one table, or for any if NULL. */
static void run_gathered(struct record *record, GPtrArray *gathering, const char *table)
{
    for (guint i = gathering->len; i-- > 0;) {
        struct statement *statement = gathering->pdata[i];
        if (!table || g_str_equal(statement->table, table))
            run_waiting(record, g_ptr_array_remove_index_fast(gathering, i));
    }
}

void batch_run(struct batch *batch, struct record *record, GHashTable *statements)
{
    if (batch->write_count && !record->failure && sqlite3_get_autocommit(record->db))
        database_execute(record, SQL_begin);
    g_autoptr(GPtrArray) gathering = g_ptr_array_new();
    for (const struct write *write = batch->writes; write < batch->writes + batch->write_count;
         write++) {
        struct statement *statement = g_hash_table_lookup(statements, write->sql);
        if (!statement)
            g_hash_table_insert(statements, (void *)write->sql, statement = describe(write->sql));
        if (!statement->waiting) {
            run_gathered(record, gathering, statement->table);
            if (statement->table)
                g_ptr_array_add(gathering, statement);
        }
        statement->rows[statement->waiting++] = write;
        if (!statement->table || statement->waiting == ROWS_AT_ONCE)
            run_waiting(record, statement);
    }
    run_gathered(record, gathering, NULL);
    batch->write_count = batch->value_count = batch->text_bytes = 0;
    g_string_chunk_clear(batch->texts);
}
