/* Reads the top level of a probe file. types.c reads what it says about objects. */
#include "config/probes/probe_file.h"

#include "config/probes/builtin.h"
#include "config/probes/types.h"

#include <string.h>

enum { PROBE_FORMAT = 1 };

static void read_includes(struct probe_set *set, struct item list)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    read_names(set, list, names);
    for (unsigned i = 0; i < names->len; i++) {
        GError *error = NULL;
        if (builtin_probe_check_name(names->pdata[i], &error))
            probe_file_add(set, names->pdata[i], &error);
        item_take_error(list, &error);
    }
}

static void read_environment(const struct reader *reader, struct item object)
{
    for (const char *name = NULL; (name = item_next_key(object, name));) {
        const char *value = item_text(item_get(object, name));
        if (!*name || strchr(name, '='))
            item_fail(object, "\"%s\" cannot be the name of a variable", name);
        g_ptr_array_add(reader->probe->environment, (char *)probe_set_text(reader->set, name));
        g_ptr_array_add(reader->probe->environment, (char *)probe_set_text(reader->set, value));
    }
}

static uint32_t read_table_key(struct item table, const char *key, const GArray *earlier)
{
    bool is_hex = g_ascii_strncasecmp(key, "0x", 2) == 0;
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(key + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT32,
                                    &number, NULL))
        item_fail(table, "the key \"%s\" is neither a 32-bit number nor \"default\"", key);
    for (unsigned i = 0; i < earlier->len; i++)
        if (g_array_index(earlier, struct probe_table_entry, i).key == number)
            item_fail(table, "the key \"%s\" is repeated", key);
    return (uint32_t)number;
}

static void read_table(const struct reader *reader, const char *name, struct item table)
{
    enum { MOST_ENTRIES = 4096 };
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct probe_table_entry));
    int64_t fallback = 0;
    for (const char *key = NULL; (key = item_next_key(table, key));) {
        int64_t value = (int64_t)item_quantity(item_get(table, key), UNIT_BYTES, 0);
        if (g_str_equal(key, "default")) {
            fallback = value;
        } else if (entries->len == MOST_ENTRIES) {
            item_fail(table, "it has more than the limit of %d entries", MOST_ENTRIES);
        } else {
            struct probe_table_entry entry = {read_table_key(table, key, entries), value};
            g_array_append_val(entries, entry);
        }
    }
    probe_add_table(reader->set, reader->probe, name, entries, fallback);
}

static void read_lookup(const struct reader *reader, struct item lookup)
{
    ITEM_ALLOW(lookup, "functions", "name");
    struct probe_rule *rule = probe_set_add_rule(reader->set, reader->probe, NULL, PROBE_LOOKUP);
    read_functions(reader, lookup, rule);
    rule->text = read_expression(reader, item_need(lookup, "name"), INPUT_ARGUMENTS, rule);
    rule->is_after = true;
}

static void read_marks(const struct reader *reader, struct item list, enum probe_action action)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    read_names(reader->set, list, names);
    for (unsigned i = 0; i < names->len; i++)
        g_ptr_array_add(probe_set_add_rule(reader->set, reader->probe, NULL, action)->functions,
                        names->pdata[i]);
}

static void read_counted_object(const struct reader *reader, struct item object)
{
    ITEM_ALLOW(object, "name", "bytes", "offset", "shift", "omits_first");
    struct item offset = item_need(object, "offset");
    double distance = item_quantity(offset, UNIT_BYTES, 0);
    if (distance > UINT16_MAX)
        item_fail(offset, "the limit is %d", UINT16_MAX);
    double shift = item_quantity(item_get(object, "shift"), UNIT_COUNT, 0);
    if (shift > COUNT_LARGEST_SHIFT)
        item_fail(item_get(object, "shift"), "the limit is %d", COUNT_LARGEST_SHIFT);
    probe_set_add_count(
        reader->set, reader->probe, item_text(item_need(object, "name")) ?: "",
        (struct count_place){(uint64_t)item_quantity(item_get(object, "bytes"), UNIT_BYTES, 0),
                             (uint16_t)MIN(distance, UINT16_MAX),
                             (uint8_t)MIN(shift, COUNT_LARGEST_SHIFT),
                             item_flag(item_get(object, "omits_first"), false)});
}

static void read_counts(const struct reader *reader, struct item counts)
{
    if (!item_exists(counts))
        return;
    ITEM_ALLOW(counts, "functions", "libraries", "objects");
    read_functions(reader, counts,
                   probe_set_add_rule(reader->set, reader->probe, NULL, PROBE_UPDATE));
    read_names(reader->set, item_get(counts, "libraries"), reader->probe->count_libraries);
    struct item objects = item_get(counts, "objects");
    for (size_t i = 0; i < item_length(objects); i++)
        read_counted_object(reader, item_at(objects, i));
}

static void read_probe(const struct reader *reader, struct item root)
{
    struct probe_set *set = reader->set;
    struct probe *probe = reader->probe;
    probe->summary = probe_set_text(set, item_text(item_get(root, "summary")));
    read_includes(set, item_get(root, "include"));
    read_names(set, item_get(root, "libraries"), probe->libraries);
    read_names(set, item_get(root, "wrappers"), probe->wrappers);
    read_environment(reader, item_get(root, "environment"));

    struct item internal = item_get(root, "internal");
    ITEM_ALLOW(internal, "functions", "libraries", "weak");
    read_names(set, item_get(internal, "functions"), probe->internal_functions);
    read_names(set, item_get(internal, "libraries"), probe->internal_libraries);
    read_names(set, item_get(internal, "weak"), probe->weak_libraries);

    struct item tables = item_get(root, "tables");
    for (const char *name = NULL; (name = item_next_key(tables, name));)
        read_table(reader, name, item_get(tables, name));
    unsigned rules_before = set->rules->len;
    struct item lookups = item_get(root, "lookups");
    if (item_is_object(lookups))
        read_lookup(reader, lookups);
    for (size_t i = 0; !item_is_object(lookups) && i < item_length(lookups); i++)
        read_lookup(reader, item_at(lookups, i));
    read_marks(reader, item_get(root, "frame_on"), PROBE_FRAME);
    read_marks(reader, item_get(root, "cycle_on"), PROBE_CYCLE);
    read_counts(reader, item_get(root, "counts"));
    struct item types = item_get(root, "types");
    for (size_t i = 0; i < item_length(types); i++)
        read_type(reader, item_at(types, i));
    if (set->rules->len == rules_before && !item_exists(item_get(root, "include")))
        item_fail(root, "it hooks nothing; it needs \"types\", \"frame_on\" or \"cycle_on\"");
}

static struct probe *find_probe(const struct probe_set *set, const char *name)
{
    for (unsigned i = 0; i < set->probes->len; i++) {
        struct probe *probe = set->probes->pdata[i];
        if (g_str_equal(probe->name, name))
            return probe;
    }
    return NULL;
}

const struct probe *probe_file_add_parsed(struct probe_set *set, struct json_file *file,
                                          const char *source, GError **error)
{
    struct item root = json_file_root(file);
    item_check_format(root, PROBE_FORMAT);
    ITEM_ALLOW(root, "format", "name", "summary", "include", "libraries", "environment", "wrappers",
               "internal", "tables", "lookups", "frame_on", "cycle_on", "types", "counts");
    struct item name = item_need(root, "name");
    struct reader reader = {set, find_probe(set, item_text(name) ?: "")};
    if (reader.probe && !g_str_equal(reader.probe->source, source)) {
        item_fail(name, "the run has another probe of this name");
    } else if (!reader.probe) {
        reader.probe = probe_set_add_probe(set, item_text(name) ?: "");
        reader.probe->source = probe_set_text(set, source);
        reader.probe->is_builtin = builtin_probe_find(source) != NULL;
        read_probe(&reader, root);
    }
    GError *excess = NULL;
    probe_set_check(set, &excess);
    item_take_error(root, &excess);
    bool is_sound = json_file_check(file, error);
    json_file_free(file);
    return is_sound ? reader.probe : NULL;
}

const struct probe *probe_file_add(struct probe_set *set, const char *name, GError **error)
{
    const struct builtin_probe *builtin = builtin_probe_find(name);
    if (!builtin && !strpbrk(name, "/.") && !g_file_test(name, G_FILE_TEST_EXISTS)) {
        builtin_probe_check_name(name, error);
        return NULL;
    }
    struct json_file *file = builtin ? json_file_parse(name, builtin->text) : json_file_read(name);
    return probe_file_add_parsed(set, file, name, error);
}
