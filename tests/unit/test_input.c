/* Files that people write: encodings, quantities, mistakes and patterns. */
#include "cli/settings.h"
#include "config/policy/leak_rules.h"
#include "config/policy/policy.h"
#include "core/glob.h"
#include "input/date.h"
#include "input/text_file.h"
#include "suite.h"

#include <string.h>

#define assert_contains(text, part) \
    ck_assert_msg(strstr(text, part), "no \"%s\" in: %s", part, text)

static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};

START_TEST(every_unicode_form_reads_alike)
{
    static const char *const forms[] = {"a é\nb\n", "\ufeffa é\r\nb\r\n", "a é\rb\r"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        size_t size;
        g_autofree char *form = g_strconcat(_i ? "\ufeff" : "", forms[i], NULL);
        g_autofree char *bytes = g_convert(form, -1, encodings[_i], "UTF-8", NULL, &size, NULL);
        g_autofree char *text = text_file_decode("file", bytes, size, NULL);
        ck_assert_pstr_eq(text, forms[0]);
    }
}
END_TEST

START_TEST(another_encoding_is_refused_by_name_and_place)
{
    static const char latin[] = "ok\r\nc\xc3\xa9 caf\xe9";
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(text_file_decode("file", latin, strlen(latin), &error));
    assert_contains(error->message, "file:2:7:");
    assert_contains(error->message, "Latin-1");
}
END_TEST

START_TEST(an_endless_file_meets_the_limit)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(text_file_read("/dev/zero", &error));
    assert_contains(error->message, "limit of 64 MiB");
}
END_TEST

enum { REFUSED = -1 };

static const struct {
    const char *text;
    enum unit unit;
    double value;
} quantities[] = {
    {"4096", UNIT_BYTES, 4096},          {"64 MiB", UNIT_BYTES, 64 << 20},
    {"64m", UNIT_BYTES, 64 << 20},       {" 1.5\u00a0kib ", UNIT_BYTES, 1536},
    {"2 MB", UNIT_BYTES, 2e6},           {"1e3", UNIT_COUNT, 1000},
    {"250 ms", UNIT_DURATION, 250e6},    {"50%", UNIT_SHARE, 0.5},
    {"1,5 MiB", UNIT_BYTES, REFUSED},    {"-1", UNIT_BYTES, REFUSED},
    {"1.5", UNIT_BYTES, REFUSED},        {"0x10", UNIT_COUNT, REFUSED},
    {"1e400", UNIT_BYTES, REFUSED},      {"9000 TiB", UNIT_BYTES, REFUSED},
    {"nan", UNIT_NUMBER, REFUSED},       {"", UNIT_COUNT, REFUSED},
    {"250", UNIT_DURATION, REFUSED},     {"101%", UNIT_SHARE, REFUSED},
    {"64 MiB MiB", UNIT_BYTES, REFUSED}, {"3 KiB", UNIT_COUNT, REFUSED},
};

START_TEST(quantities_are_read_or_refused)
{
    for (size_t i = 0; i < G_N_ELEMENTS(quantities); i++) {
        double value = REFUSED;
        quantity_parse(quantities[i].text, quantities[i].unit, &value, NULL);
        ck_assert_msg(value == quantities[i].value, "\"%s\" gave %g", quantities[i].text, value);
    }
}
END_TEST

/* Single quotes stand for double ones. */
static const char *const mistakes[][2] = {
    {"", "empty"},
    {"[]", "expected an object, not a list"},
    {"{\n  'budgets': [}\n}", "policy:2:15:"},
    {"{'wrappers': ['a',]}", "a comma too many"},
    {"{} {}", "policy:1:4:"},
    {"{'format': 1,\n}", "policy:2:1: expected more; is there a comma too many?"},
    {"{format: 1}", "policy:1:2: expected a value or a key; JSON needs double quotes"},
    {"{'format': 1 'a': 2}", "policy:1:14: expected a comma"},
    {"{'wrappers': [", "policy:1:15: the file ends too early"},
    {"{/* é */ ]", "policy:1:10:"},
    {"{/* why", "policy:1:2: this comment is not closed"},
    {"{'wrappers': ['a],\n'format': 1}", "policy:1:15: this string is not closed"},
    {"{'wrappers': ['a\\u0000b']}", "policy:1:17: a string holds a NUL"},
    {"{'wrappers': ['C:\\users']}", "policy:1:18: an unknown escape"},
    {"{'a': {'b': ':', 'c': 1},\n 'b': 1, '\\u0061': 2}", "policy:2:10: the key 'a' is repeated"},
    {"{'budgets': [{'peak_bytes': 9007199254740994}]}", "the limit is 2^53"},
    {"{'budget': []}", "unknown key 'budget'; did you mean 'budgets'?"},
    {"{'fail_on': 'error', 'fail_on': 'warning'}", "the key 'fail_on' is repeated"},
    {"{'budgets': [{'peak_byte': 1}]}", "budgets[0]: unknown key 'peak_byte'"},
    {"{'budgets': [{'peak_bytes': null}]}", "budgets[0].peak_bytes: expected a number, not null"},
    {"{'budgets': [{'peak_bytes': -1}]}", "expected a size"},
    {"{'budgets': [{'type': 'Texture'}]}", "sets no limit"},
    {"{'budgets': [{'type': 'A', 'pool': 'b', 'peak_bytes': 1}]}", "about objects"},
    {"{'budgets': [{'type': 'A', 'space': 'heap', 'peak_bytes': 1}]}", "never in that"},
    {"{'budgets': [{'function': 'f', 'allocations_per_frame': 1}]}", "only one of"},
    {"{'budgets': [{'key': 'k', 'growth_per_cycle': 1}]}", "works only with"},
    {"{'severity': {'unreleesed': 'note'}}", "did you mean 'unreleased'?"},
    {"{'severity': {'lost': 'off'}}", "error, warning, note"},
    {"{'thresholds': {'site.max_helper': 1}}", "did you mean 'site.max_helpers'?"},
    {"{'require': ['burst']}", "can be required"},
    {"{'no_teardown': 'yes'}", "true or false"},
    {"{'caches': [{'function': 'f'}]}", "no 'max_bytes'"},
    {"{'suppressions': [{'kind': 'lost'}]}", "'reason' is missing"},
    {"{'suppressions': [{'reason': 'r'}]}", "suppress everything"},
    {"{'suppressions': [{'function': '', 'reason': 'r'}]}", "is empty"},
    {"{'suppressions': [{'tag': 't', 'reason': 'r', 'expires': '2030-02-30'}]}", "YYYY-MM-DD"},
    {"{'suppressions': [{'tag': 't', 'reason': 'r', 'expires': '01/02/2030'}]}", "YYYY-MM-DD"},
    {"{'format': 2, 'novelty': 1}", "reads format 1, not 2"},
};

static char *complaint_about(const char *text)
{
    struct settings *settings = settings_new();
    g_autoptr(GError) error = NULL;
    policy_load(settings, json_file_parse("policy", text), NULL, &error);
    settings_free(settings);
    return g_strdelimit(g_strdup(error ? error->message : "accepted"), "\"", '\'');
}

START_TEST(a_mistake_in_a_policy_is_named)
{
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *text = g_strdelimit(g_strdup(mistakes[i][0]), "'", '"');
        g_autofree char *complaint = complaint_about(text);
        assert_contains(complaint, mistakes[i][1]);
    }
}
END_TEST

START_TEST(comments_and_plain_values_are_accepted)
{
    g_autofree char *text = g_strdelimit(
        g_strdup("// it's\n{'severity': {'Dead_Owner': ' ＮOTE'}, /* ' */ 'no_teardown': 'True',\n"
                 "'wrappers': ['a//b#c/*'], # why\n"
                 "'suppressions': [{'tag': 't', 'reason': 'r', 'expires': '2001/6/30'}]}"),
        "'", '"');
    struct settings *settings = settings_new();
    ck_assert(policy_load(settings, json_file_parse("policy", text), NULL, NULL));
    const struct suppression *suppression = settings->policy->suppressions->pdata[0];
    ck_assert_str_eq(suppression->expires, "2001-06-30");
    ck_assert(suppression->is_expired && settings->no_teardown);
    ck_assert_int_eq(settings->policy->severities[KIND_DEAD_OWNER], VIZ_SEVERITY_NOTE);
    ck_assert_str_eq(settings->wrappers->pdata[settings->wrappers->len - 1], "a//b#c/*");
    settings_free(settings);
}
END_TEST

START_TEST(a_date_is_read_if_it_has_one_meaning)
{
    static const char *const plain[] = {"2031-06-30",         " 2031/6/30",    "30.06.2031",
                                        "06/30/2031",         "June 30, 2031", "30-Jun-2031",
                                        "2031-06-30 00:00:00"};
    static const char *const unclear[] = {"06/07/2031", "30/06/31",         "31-06-30",
                                          "2031-06",    "2031-06-30 12:00", "2031-06-31"};
    GDate date, expected;
    g_date_clear(&expected, 1);
    g_date_set_dmy(&expected, 30, G_DATE_JUNE, 2031);
    for (size_t i = 0; i < G_N_ELEMENTS(plain); i++)
        ck_assert_msg(date_parse(plain[i], &date, NULL) && g_date_compare(&date, &expected) == 0,
                      "%s", plain[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(unclear); i++)
        ck_assert_msg(!date_parse(unclear[i], &date, NULL), "%s", unclear[i]);
}
END_TEST

/* Walking cJSON's lists for each member would take minutes. */
START_TEST(long_objects_and_lists_are_read_in_order)
{
    enum { COUNT = 100000 };
    g_autoptr(GString) text = g_string_new("{\"list\": [0");
    for (int i = 1; i < COUNT; i++)
        g_string_append_printf(text, ",%d", i);
    g_string_append(text, "], \"object\": {");
    for (int i = 0; i < COUNT; i++)
        g_string_append_printf(text, "\"%d\": %d,", i, i);
    g_string_append(text, "\n\"last\": 9007199254740991}}");
    struct json_file *file = json_file_parse("file", text->str);
    struct item list = item_get(json_file_root(file), "list");
    struct item object = item_get(json_file_root(file), "object");
    const char *key = NULL;
    size_t right = 0;
    for (size_t i = 0; i < item_length(list) && (key = item_next_key(object, key)); i++)
        right += item_quantity(item_at(list, i), UNIT_COUNT, -1) == (double)i &&
                 item_quantity(item_get(object, key), UNIT_COUNT, -1) == (double)i;
    ck_assert_uint_eq(right, COUNT);
    ck_assert(item_quantity(item_get(object, "last"), UNIT_COUNT, 0) == 0x1p53 - 1);
    ck_assert(!item_exists(item_get(object, "missing")) && json_file_check(file, NULL));
    json_file_free(file);

    g_string_replace(text, "last", "777", 1);
    g_autofree char *complaint = complaint_about(text->str);
    assert_contains(complaint, "policy:2:1: the key '777' is repeated");
}
END_TEST

START_TEST(nesting_has_a_limit)
{
    g_autofree char *text = g_strnfill(100000, '[');
    g_autofree char *complaint = complaint_about(text);
    assert_contains(complaint, "limit of 1000 levels");
}
END_TEST

START_TEST(a_policy_with_every_key_is_accepted)
{
    g_autofree char *text = text_file_read("tests/fuzz/policy/full.json", NULL);
    g_autofree char *complaint = complaint_about(text);
    ck_assert_str_eq(complaint, "accepted");
}
END_TEST

START_TEST(leak_patterns_follow_leak_sanitizer)
{
    static const char *const hits[] = {"ool::t", "^game", "take$", "^game*take$",
                                       "P*l*t",  "*",     "g*$"};
    static const char *const misses[] = {"^Pool", "Pool$", "take*Pool", "pool", "^game$", "P?ol"};
    for (size_t i = 0; i < G_N_ELEMENTS(hits); i++)
        ck_assert_msg(leak_pattern_matches(hits[i], "game::Pool::take"), "%s", hits[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(misses); i++)
        ck_assert_msg(!leak_pattern_matches(misses[i], "game::Pool::take"), "%s", misses[i]);
}
END_TEST

START_TEST(globs_match_the_ends_of_names)
{
    ck_assert(glob_matches_function("Pool::t*", "game::Pool<int>::take"));
    ck_assert(glob_matches_function("operator[]", "game::Map::operator[]"));
    ck_assert(!glob_matches_function("ake", "game::Pool::take"));
    ck_assert(glob_matches_path("ui/*.c", "/src/ui/menu.c"));
    ck_assert(!glob_matches_path("ui/*.c", "/src/gui/menu.c"));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_unicode_form_reads_alike, 0, G_N_ELEMENTS(encodings));
    tcase_add_test(tests, another_encoding_is_refused_by_name_and_place);
    tcase_add_test(tests, an_endless_file_meets_the_limit);
    tcase_add_test(tests, quantities_are_read_or_refused);
    tcase_add_test(tests, a_mistake_in_a_policy_is_named);
    tcase_add_test(tests, comments_and_plain_values_are_accepted);
    tcase_add_test(tests, a_date_is_read_if_it_has_one_meaning);
    tcase_add_test(tests, long_objects_and_lists_are_read_in_order);
    tcase_add_test(tests, nesting_has_a_limit);
    tcase_add_test(tests, a_policy_with_every_key_is_accepted);
    tcase_add_test(tests, leak_patterns_follow_leak_sanitizer);
    tcase_add_test(tests, globs_match_the_ends_of_names);
}
