/*
 * Damages a sound record and runs a reading command on it, which must give a result or an error.
 * SQLite refuses nearly all random bytes, so the input is a script: one byte chooses the command,
 * and each five after it do one damage. The sound record lies beside the program, as PROGRAM.db.
 */
#include "fuzz.h"

#define main track_main
int main(int argc, char **argv);
#include "main.c" /* NOLINT(bugprone-suspicious-include): for dispatch() */

#include <sqlite3.h>
#include <unistd.h>

enum { MOST_DAMAGES = 16 };

static const char *const command_lines[] = {
    "report",
    "report --format json",
    "report --format html",
    "stairs --budget 1MiB",
    "sites",
    "lineage",
    "churn",
    "frames",
    "diff",
    "export --format chrome",
    "export --format pprof",
    "gate --source-root /",
};

/* What a cell becomes. `@` is its old value. */
static const char *const values[] = {
    "NULL",
    "0",
    "1",
    "2",
    "-1",
    "@ + 1",
    "@ - 1",
    "@ * 1000",
    "4294967295",
    "4294967296",
    "9223372036854775807",
    "-9223372036854775808",
    "1e300",
    "''",
    "'text'",
    "x'ff00c3'",
    "'[]'",
    "'[[]]'",
    "'[[1,1],[2,-1]]'",
    "substr(@, 1, length(@) / 2)",
    "replace(@, '1', '2')",
    "replace(@, '0', '1')",
    "replace(@, '1', '-1')",
    "replace(@, '1', '99999999999999999999')",
};

enum action { CHANGE_CELLS, DELETE_ROWS, CHANGE_BYTE, ACTIONS };

struct damage {
    uint8_t action, table, column, rows, value;
};

/* The text in row number `choice`, counted round and round. */
static char *choose(sqlite3 *db, const char *sql, unsigned choice)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *statement;
    g_assert(sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK);
    while (sqlite3_step(statement) == SQLITE_ROW)
        g_ptr_array_add(names, g_strdup((const char *)sqlite3_column_text(statement, 0)));
    sqlite3_finalize(statement);
    return g_ptr_array_steal_index(names, choice % names->len);
}

static void damage_table(sqlite3 *db, struct damage damage)
{
    g_autofree char *table =
        choose(db, "SELECT name FROM sqlite_master WHERE type = 'table'", damage.table);
    g_autofree char *columns = g_strdup_printf("SELECT name FROM pragma_table_info('%s')", table);
    g_autofree char *column = choose(db, columns, damage.column), *first = choose(db, columns, 0);
    g_autoptr(GString) sql = g_string_new(NULL);
    if (damage.action % ACTIONS == DELETE_ROWS)
        g_string_printf(sql, "DELETE FROM %s", table);
    else
        g_string_printf(sql, "UPDATE OR IGNORE %s SET @ = %s", table,
                        values[damage.value % G_N_ELEMENTS(values)]);
    /* All rows, or every 2nd, 4th and so on. */
    g_string_append_printf(sql, " WHERE (\"%s\" + %d) %% %d = 0", first, damage.rows / 4,
                           1 << damage.rows % 4);
    g_autofree char *quoted = g_strdup_printf("\"%s\"", column);
    g_string_replace(sql, "@", quoted, 0);
    sqlite3_exec(db, sql->str, NULL, NULL, NULL); /* the schema may refuse it */
}

static void write_damaged(const char *path, const struct damage *damages, size_t count)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *sound = g_strconcat(program, ".db", NULL);
    g_autofree char *bytes = NULL;
    gsize size;
    g_assert(g_file_get_contents(sound, &bytes, &size, NULL));
    sqlite3 *db;
    sqlite3_open(":memory:", &db);
    sqlite3_deserialize(db, "main", (unsigned char *)bytes, (int64_t)size, (int64_t)size, 0);
    for (size_t i = 0; i < count; i++)
        if (damages[i].action % ACTIONS != CHANGE_BYTE)
            damage_table(db, damages[i]);
    sqlite3_close(db);
    for (const struct damage *at = damages; at < damages + count; at++)
        if (at->action % ACTIONS == CHANGE_BYTE)
            bytes[(at->table << 16 | at->column << 8 | at->rows) % size] = (char)at->value;
    g_assert(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0600, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    g_autofree char *path = NULL;
    close(g_file_open_tmp("track-fuzz-XXXXXX.db", &path, NULL));
    write_damaged(path, (const struct damage *)(data + 1),
                  MIN((size - 1) / sizeof(struct damage), MOST_DAMAGES));
    g_autofree char *line = g_strdup_printf(
        "track %s '%s'", command_lines[data[0] % G_N_ELEMENTS(command_lines)], path);
    g_auto(GStrv) words = NULL;
    int count;
    g_assert(g_shell_parse_argv(line, &count, &words, NULL));
    g_autoptr(GError) error = NULL;
    int status = dispatch(count, words, &error);
    g_assert(error ? status != 0 && *error->message : status != EXIT_BAD_INPUT);
    unlink(path);
    return 0;
}
