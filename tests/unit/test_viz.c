/* Tests the wording, escaping and merging that the writers share. */
#include "chart/chart.h"
#include "html/flame.h"
#include "markup.h"
#include "suite.h"
#include "words.h"

#include <stdlib.h>
#include <string.h>

static void expect_owned(char *text, const char *expected)
{
    ck_assert_str_eq(text, expected);
    g_free(text);
}

static char *written(const struct viz_node *document, const char *name)
{
    char *text = NULL;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    for (const struct viz_format *format = viz_formats; format->name; format++)
        if (g_str_equal(format->name, name))
            ck_assert(format->write(document, &(struct viz_output){.file = file}, NULL));
    fclose(file);
    return text;
}

START_TEST(values_are_put_into_words)
{
    const struct {
        struct viz_value value;
        const char *words;
    } cases[] = {
        {viz_bytes(1023), "1023 B"},         {viz_bytes(1536), "1.5 KiB"},
        {viz_bytes((1 << 20) - 1), "1 MiB"}, {viz_bytes(-2048), "-2 KiB"},
        {viz_count(-123456), "-123,456"},    {viz_id(123456), "123456"},
        {viz_duration(3200000), "3.2 ms"},   {viz_duration(7200000000000), "2 h"},
        {viz_share(0.125), "12.5%"},         {viz_share(1.22e-5), "<0.01%"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_owned(g_strdup(VIZ_WORDS(cases[i].value)), cases[i].words);
    expect_owned(g_strdup(VIZ_COUNTED(1, "processes")), "1 process");
    expect_owned(g_strdup(VIZ_COUNTED(1, "more copies")), "1 more copy");
}
END_TEST

START_TEST(text_is_cut_by_columns_and_never_inside_a_character)
{
    expect_owned(viz_fit("texture", 7), "texture");
    expect_owned(viz_fit("textures", 7), "text...");
    expect_owned(viz_fit("日本語の名前", 8), "日本...");
    expect_owned(viz_fit("a\033b", 10), "a\\x1bb");
    expect_owned(viz_fit("texture", 2), "..");
    expect_owned(viz_fit("texture", 0), "");
}
END_TEST

START_TEST(markup_escapes_its_arguments_and_not_its_format)
{
    GString *out = g_string_new(NULL);
    markup(out, "<a b='%s' c='%.1f'>%s %d %u</a>", "'\"&", 1.26, "<%s>\001\xff", -1, 2U);
    expect_owned(g_string_free(out, FALSE),
                 "<a b='&apos;&quot;&amp;' c='1.3'>&lt;%s&gt;\\x01\\xff -1 2</a>");
}
END_TEST

START_TEST(keys_are_for_json_and_labels_for_text)
{
    struct viz_node *document = viz_document(NULL);
    viz_field(document, "hidden", NULL, viz_count(INT64_MAX));
    viz_field(document, NULL, "shown", viz_text("a\nb"));
    viz_field(viz_section(document, NULL, NULL), "joined", NULL, viz_text("</\xff"));
    expect_owned(written(document, "text"), "shown: a\\x0ab\n");
    expect_owned(written(document, "json"), "{\n  \"format\": 1,\n"
                                            "  \"hidden\": 9223372036854775807,\n"
                                            "  \"joined\": \"</\xef\xbf\xbd\"\n}\n");
    viz_free(document);
}
END_TEST

START_TEST(a_chart_of_a_million_points_is_small_and_keeps_its_spike)
{
    struct viz_node *chart = viz_chart(NULL, NULL, NULL, _i, (struct viz_axis){"x", VIZ_COUNT},
                                       (struct viz_axis){"y", VIZ_COUNT});
    for (int64_t x = 0; x < 1000000; x++)
        viz_chart_point(chart, x, x == 654321 ? 400 : 1);
    g_autoptr(GString) svg = charts_svg(chart, NULL);
    ck_assert_uint_lt(svg->len, 100000);
    ck_assert_ptr_nonnull(strstr(svg->str, _i == VIZ_BARS ? "y='40.0' width" : ",40.0 "));
    viz_free(chart);
}
END_TEST

START_TEST(a_chart_of_one_point_has_finite_coordinates)
{
    struct viz_node *chart = viz_chart(NULL, NULL, NULL, _i, (struct viz_axis){"x", VIZ_DURATION},
                                       (struct viz_axis){"y", VIZ_BYTES});
    ck_assert_ptr_null(charts_svg(chart, NULL));
    viz_chart_point(chart, 5, 0);
    g_autoptr(GString) svg = charts_svg(chart, NULL);
    ck_assert(!strstr(svg->str, "nan") && !strstr(svg->str, "inf"));
    viz_free(chart);
}
END_TEST

START_TEST(a_flame_graph_keeps_its_total_and_its_largest_boxes)
{
    enum { STACKS = 5000 };
    static const struct viz_frame callers[] = {{"main", .line = 1}, {"main", .line = 2}};
    static struct viz_frame leaves[STACKS];
    static const struct viz_frame *frames[STACKS][2];
    static struct viz_stack stacks[STACKS];
    struct viz_node *table =
        viz_table(NULL, NULL, NULL, (struct viz_column[]){{"stack", NULL}, {"value", NULL}, {0}});
    for (int i = 0; i < STACKS; i++) {
        leaves[i].offset = i;
        frames[i][0] = &leaves[i];
        frames[i][1] = &callers[i % 2];
        stacks[i] = (struct viz_stack){2, frames[i]};
        VIZ_ROW(table, viz_stack(&stacks[i]), viz_bytes(i + 1));
    }
    struct flame flame = flame_merge(&table->table);
    const struct flame_box *boxes = (struct flame_box *)flame.boxes->data;
    ck_assert_int_eq(boxes[1].value, STACKS * (STACKS + 1) / 2);
    ck_assert_ptr_eq(boxes[2].frame, &leaves[STACKS - 1]);
    ck_assert_uint_eq(flame.boxes->len - 2 + flame.merged, STACKS);
    ck_assert_int_eq(flame.threshold, flame.merged);
    ck_assert_int_gt(flame.merged, 0);
    g_array_unref(flame.boxes);
    viz_free(table);
}
END_TEST

START_TEST(a_release_site_is_shown_only_if_it_says_something)
{
    const struct viz_frame take = {.line = 1}, release = {.line = 2}, system = {.foreign = true};
    struct viz_finding finding = {.site = &take, .release_site = &release};
    ck_assert_str_eq(words_release_label(&finding), "released at");
    finding.release_site = &take;
    ck_assert_ptr_null(words_release_label(&finding));
    finding.release_site = &system;
    ck_assert_ptr_null(words_release_label(&finding));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, values_are_put_into_words);
    tcase_add_test(tests, text_is_cut_by_columns_and_never_inside_a_character);
    tcase_add_test(tests, markup_escapes_its_arguments_and_not_its_format);
    tcase_add_test(tests, a_release_site_is_shown_only_if_it_says_something);
    tcase_add_test(tests, keys_are_for_json_and_labels_for_text);
    tcase_add_loop_test(tests, a_chart_of_a_million_points_is_small_and_keeps_its_spike, VIZ_LINES,
                        VIZ_STACKED + 1);
    tcase_add_loop_test(tests, a_chart_of_one_point_has_finite_coordinates, VIZ_LINES,
                        VIZ_STACKED + 1);
    tcase_add_test(tests, a_flame_graph_keeps_its_total_and_its_largest_boxes);
}
