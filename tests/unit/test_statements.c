/* Every statement of the product fits the schema, in its names and in its types. */
#include "catalog.h"
#include "store/database.h"
#include "suite.h"

#include <track.h>

#define SAME(name) ((int)STATE_##name == (int)TRACK_STATE_##name)
_Static_assert(SAME(UNLOADED) && SAME(QUEUED) && SAME(READING) && SAME(PROCESSING) && SAME(READY) &&
                   SAME(FAILED) && SAME(IDLE),
               "a load state is stored as the program gives it");

static struct record *record;
static GHashTable *tables; /* that the statement under test names */

static int note_table(void *unused, int action, const char *table, const char *column,
                      const char *database, const char *view)
{
    (void)unused, (void)column, (void)database, (void)view;
    if (action == SQLITE_READ || action == SQLITE_INSERT || action == SQLITE_UPDATE)
        g_hash_table_add(tables, g_strdup(table));
    return SQLITE_OK;
}

static const char *type_of(const struct statement_field *field)
{
    if (field->kind == VALUE_TEXT || field->kind == VALUE_WORD)
        return "TEXT";
    return field->kind == VALUE_REAL ? "REAL" : "INTEGER";
}

/* A parameter that is named after a column of its tables has that column's type. */
static const char *parameter_fault(const struct statement_field *parameter, bool is_inserted)
{
    const char *fault = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, tables);
    for (void *table; g_hash_table_iter_next(&each, &table, NULL);) {
        const char *type;
        int is_required;
        if (sqlite3_table_column_metadata(record->db, NULL, table, parameter->name, &type, NULL,
                                          &is_required, NULL, NULL) != SQLITE_OK)
            continue;
        bool may_be_null = parameter->kind == VALUE_ID || parameter->kind == VALUE_OPTIONAL;
        if (g_strcmp0(type, type_of(parameter)) != 0)
            fault = "has another type in the schema";
        else if (is_inserted && is_required && may_be_null)
            fault = "may not be NULL";
        else
            return NULL;
    }
    return fault;
}

static const char *column_fault(const struct statement_field *column, sqlite3_stmt *prepared,
                                int index)
{
    if (!g_str_equal(column->name, sqlite3_column_name(prepared, index)))
        return "has another name in SQLite";
    const char *type = sqlite3_column_decltype(prepared, index);
    return type && !g_str_equal(type, type_of(column)) ? "has another type in the schema" : NULL;
}

static char *prepared_fault(const struct statement *statement, sqlite3_stmt *prepared)
{
    if (statement->parameter_count != sqlite3_bind_parameter_count(prepared) ||
        statement->parameter_count > MOST_ARGUMENTS)
        return g_strdup("the number of parameters is wrong");
    if (statement->column_count != sqlite3_column_count(prepared))
        return g_strdup("the number of columns is wrong");
    if (g_regex_match_simple("\\bINTO\\s+\\w+\\s+[^(\\s]", statement->sql, G_REGEX_CASELESS, 0))
        return g_strdup("an INSERT needs a column list");
    const char *fault;
    for (int i = 0; i < statement->parameter_count; i++)
        if ((fault = parameter_fault(&statement->parameters[i], statement->table)))
            return g_strdup_printf("%s %s", statement->parameters[i].name, fault);
    for (int i = 0; i < statement->column_count; i++)
        if ((fault = column_fault(&statement->columns[i], prepared, i)))
            return g_strdup_printf("%s %s", statement->columns[i].name, fault);
    return NULL;
}

static char *fault_of(const struct statement *statement)
{
    g_hash_table_remove_all(tables);
    sqlite3_stmt *prepared;
    const char *rest;
    if (sqlite3_prepare_v2(record->db, statement->sql, -1, &prepared, &rest) != SQLITE_OK)
        return g_strdup(sqlite3_errmsg(record->db));
    char *fault = rest[strspn(rest, " \n")] ? g_strdup("a second statement follows")
                                            : prepared_fault(statement, prepared);
    sqlite3_finalize(prepared);
    return fault;
}

static void open_record(void)
{
    record = store_create(NULL, NULL);
    tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sqlite3_set_authorizer(record->db, note_table, NULL);
}

static void close_record(void)
{
    record_close(record);
    g_hash_table_unref(tables);
}

START_TEST(every_statement_fits_the_schema)
{
    g_autoptr(GString) faults = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(all_statements); i++) {
        g_autofree char *fault = fault_of(all_statements[i]);
        if (fault)
            g_string_append_printf(faults, "\n%s: %s", all_statements[i]->place, fault);
    }
    ck_assert_msg(!faults->len, "%.2000s", faults->str);
}
END_TEST

static const struct statement_field number_tag = {"tag", .kind = VALUE_INTEGER};
static const struct statement_field null_kept = {"kept", .kind = VALUE_ID};

#define WITH_COLUMN(field) .columns = &(field), .column_count = 1
#define WITH_PARAMETER(field) .parameters = &(field), .parameter_count = 1

/* The place of each is the fault to be found. */
static const struct statement misfits[] = {
    {"no such column: tga", "SELECT tga FROM site", WITH_COLUMN(number_tag)},
    {"tag has another type in the schema", "SELECT tag FROM site", WITH_COLUMN(number_tag)},
    {"tag has another name in SQLite", "SELECT id FROM site", WITH_COLUMN(number_tag)},
    {"the number of columns is wrong", "SELECT tag, id FROM site", WITH_COLUMN(number_tag)},
    {"tag has another type in the schema", "UPDATE site SET tag = ?", WITH_PARAMETER(number_tag)},
    {"the number of parameters is wrong", "DELETE FROM site", WITH_PARAMETER(number_tag)},
    {"kept may not be NULL", "INSERT INTO site (kept) VALUES (?)", "site",
     WITH_PARAMETER(null_kept)},
    {"an INSERT needs a column list", .sql = "INSERT INTO thinned_snapshot VALUES (1)"},
    {"a second statement follows", .sql = "DELETE FROM site; DELETE FROM pool"},
};

START_TEST(a_misfit_is_found)
{
    g_autofree char *fault = fault_of(&misfits[_i]);
    ck_assert_pstr_eq(fault, misfits[_i].place);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, open_record, close_record);
    tcase_add_test(tests, every_statement_fits_the_schema);
    tcase_add_loop_test(tests, a_misfit_is_found, 0, G_N_ELEMENTS(misfits));
}
