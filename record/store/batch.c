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
    const struct statement *statement;
    const union statement_value *values;
};

struct batch {
    size_t write_count, value_count, text_bytes;
    GStringChunk *texts;
    struct write writes[MOST_WRITES];
    union statement_value values[MOST_VALUES];
};

/* The rows of one plain insert that have yet to be run. */
struct gathering {
    struct statement many; /* the insert for ROWS_AT_ONCE rows */
    int waiting;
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

void batch_add(struct batch *batch, const struct statement *statement,
               const union statement_value *arguments)
{
    union statement_value *kept = batch->values + batch->value_count;
    batch->writes[batch->write_count++] = (struct write){statement, kept};
    batch->value_count += (size_t)statement->parameter_count;
    for (int i = 0; i < statement->parameter_count; i++) {
        kept[i] = arguments[i];
        if (statement->parameters[i].kind == VALUE_TEXT)
            kept[i].text = keep_text(batch, kept[i].text);
    }
}

static void free_gathering(void *pointer)
{
    struct gathering *gathering = pointer;
    g_free((char *)gathering->many.sql);
    g_free(gathering);
}

GHashTable *batch_statements_new(void)
{
    return g_hash_table_new_full(NULL, NULL, NULL, free_gathering);
}

/* The SQL of a plain insert ends in its row, "(?, ?);". */
static struct gathering *gathering_new(const struct statement *insert)
{
    const char *row = strrchr(insert->sql, '('), *end = strrchr(insert->sql, ';');
    GString *many = g_string_new_len(insert->sql, end - insert->sql);
    for (int i = 1; i < ROWS_AT_ONCE; i++)
        g_string_append_len(g_string_append_c(many, ','), row, end - row);
    struct gathering *gathering = g_new0(struct gathering, 1);
    gathering->many = *insert;
    gathering->many.sql = g_string_free(many, FALSE);
    return gathering;
}

static void run_rows(struct record *record, const struct statement *statement,
                     const struct write *const *rows, int count)
{
    struct query *query = database_prepare(record, statement);
    for (int i = 0; i < count; i++)
        database_bind(query, i, rows[i]->values, SQLITE_STATIC);
    while (database_step(query)) {
    }
}

static void run_waiting(struct record *record, struct gathering *gathering)
{
    if (gathering->waiting == ROWS_AT_ONCE)
        run_rows(record, &gathering->many, gathering->rows, ROWS_AT_ONCE);
    else
        for (int i = 0; i < gathering->waiting; i++)
            run_rows(record, gathering->rows[i]->statement, &gathering->rows[i], 1);
    gathering->waiting = 0;
}

/* Of the gatherings in `open`, runs and removes those for one table, or for any if NULL. */
static void run_gathered(struct record *record, GPtrArray *open, const char *table)
{
    for (guint i = open->len; i-- > 0;) {
        struct gathering *gathering = open->pdata[i];
        if (!table || g_str_equal(gathering->many.table, table))
            run_waiting(record, g_ptr_array_remove_index_fast(open, i));
    }
}

void batch_run(struct batch *batch, struct record *record, GHashTable *statements)
{
    if (batch->write_count && !record->failure && sqlite3_get_autocommit(record->db))
        database_execute(record, SQL_begin);
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (const struct write *write = batch->writes; write < batch->writes + batch->write_count;
         write++) {
        const struct statement *statement = write->statement;
        if (!statement->table) {
            run_gathered(record, open, NULL);
            run_rows(record, statement, &write, 1);
            continue;
        }
        struct gathering *gathering = g_hash_table_lookup(statements, statement);
        if (!gathering)
            g_hash_table_insert(statements, (void *)statement,
                                gathering = gathering_new(statement));
        if (!gathering->waiting) {
            run_gathered(record, open, statement->table);
            g_ptr_array_add(open, gathering);
        }
        gathering->rows[gathering->waiting++] = write;
        if (gathering->waiting == ROWS_AT_ONCE)
            run_waiting(record, gathering);
    }
    run_gathered(record, open, NULL);
    batch->write_count = batch->value_count = batch->text_bytes = 0;
    g_string_chunk_clear(batch->texts);
}
