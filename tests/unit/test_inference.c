/* Inferred blame on small tables, each of which needs one part of the method to come out right. */
#include "damage.h"

#undef fail /* check and the report both have one */

#include "analyses/inference/destructors.h"
#include "analyses/inference/table.h"
#include "made_up_record.h"

/*
 * A line of `calls` is "+" for a take or "-" for a release, a digit for each object that says how
 * often, and a stack. A line "= acb" says that the first object's latest calls were those of lines
 * a, c and b. `blamed` has the function of each leak; a "?" after it makes it ambiguous, and the
 * other suspects follow.
 */
struct example {
    const char *about, *calls, *blamed;
};

static const struct example examples[] = {
    {"counts that balance clear each other",
     "+ 1203 a:10\n - 1203 b:20\n + 3131 c:30\n - 3021 d:40", "c"},

    /* Finding groups */
    {"what happens under one call is a group",
     "+ 1000 a:3\n + 2331 c:16\n - 1211 d:19\n - 1120 e:59\n + 2443 g:79<f:69\n "
     "- 1333 h:82<f:69",
     "g; a"},
    {"one take may have two releases",
     "+ 333 a:10\n - 123 b:20\n + 333 c:30\n - 231 d:40\n - 102 e:50", "a? c"},
    {"row reduction finds larger groups",
     "+ 23340 a:10\n + 41113 b:20\n + 22322 c:30\n - 86775 d:40\n + 11111 e:50\n "
     "+ 41113 f:90\n - 22123 g:100",
     "f"},
    {"it merges callers if the rows are few",
     "+ 11100011 a:3<c:6\n + 11111110 a:3<d:46\n + 11110011 e:56<g:66\n "
     "+ 10111000 e:56<h:106\n + 01000111 i:116<k:126\n + 01011001 i:116<l:136\n "
     "- 22123123 m:146\n - 23320121 n:156\n + 00010000 o:166\n + 20123423 q:186\n "
     "- 20123423 r:189",
     "o"},
    {"a twin keeps names from making a line certain",
     "+ 21 grab:900<b:43<a:40\n + 21 grab:900<c:53<a:40\n - 10 d:56<a:40\n - 11 e:66<a:40\n "
     "+ 11 grab:900<f:76<g:86\n + 11 grab:900<f:76<g:126\n - 22 h:129\n "
     "+ 03 grab:900<j:135<i:132\n - 01 k:138<i:132\n - 02 l:178<i:132",
     "b? c"},
    {"no release comes before its take", "+ 11 a:10\n + 11 b:50\n - 11 c:52\n - 10 d:12\n = acbd",
     "b"},
    {"a sure group stays open for its twin",
     "+ 1726354809182736 a:10\n + 1726354809182736 b:50\n - 1726354809182736 c:12\n "
     "- 0726354809182736 d:52",
     "b? a"},

    /* Weighing them */
    {"uneven counts are less likely to match by chance",
     "+ 22 a:3\n - 21 b:6\n + 03 c:46\n - 03 d:86", "a"},
    {"a group pays for further nodes",
     "+ 10 a:10\n - 10 b:50\n + 22 c:60\n - 12 d:100\n + 10 e:103\n - 10 f:113", "c? a e"},
    {"so does one from row reduction",
     "+ 311300 list_item<a:40\n + 010021 b:50<c:60\n + 102011 b:50<c:70\n "
     "+ 101012 d:73<e:76\n + 311300 d:73<e:86\n - 524344 f:126",
     "a"},
    {"and so does the leaking rest",
     "+ 4444 a:40\n - 3012 b:80\n - 1322 c:83\n + 1111 d:123\n + 1111 e:133\n - 2222 f:173", "a"},
    {"unless that is all under one call",
     "+ 3333 list_item<a:40\n + 1111 pad_link<b:50\n - 4444 c:53\n + 0010 e:66<d:56\n "
     "+ 1010 f:76<d:56\n - 1010 g:79<d:56",
     "f? e"},
    {"a group pays for splitting the callers of a line",
     "+ 20 a:3<b:43\n + 11 a:3<b:53\n - 21 c:56\n + 11 d:66\n - 11 e:76", "a"},
    {"one coincidence does not crowd out a true group",
     "+ 01 enemy_open:10<a:50\n + 10 enemy_open:10<a:60\n - 11 enemy_close:100\n "
     "+ 02 map_begin:110\n - 01 map_clear:123",
     "map_begin"},

    /* Ranking suspects */
    {"a line that leaks every time is likelier", "+ 43 a:10\n + 12 b:20\n - 12 c:30\n - 31 d:40",
     "b? a"},
    {"and after that, one that seldom does",
     "+ 33122 b:13<a:10\n + 43444 c:23<a:10\n - 65464 d:63<a:10", "c? b"},
    {"a line is likelier than one of its callers", "+ 22 a:10<b:20\n + 22 a:10<b:23\n - 32 c:33",
     "a? b b"},
    {"also if those are in several functions",
     "+ 111111 grab:900<a:10<c:20\n + 010000 grab:900<a:10<d:23\n - 121110 e:33", "a? c"},
    {"lines that only share a helper are not one suspect",
     "+ 21 grab:900<a:3<d:16\n + 21 grab:900<f:36", "a; f"},
    {"a very unlikely suspect is not listed",
     "+ 12 a:3\n - 12 b:43\n + 11 c:53\n + 11 f:113\n - 11 g:153", "c? f"},
    {"names alone make nobody certain",
     "+ 1111 pad_link<a:10\n - 1101 b:13\n + 1111 c:23\n - 0001 d:63\n - 1110 e:73", "c? a"},
    {"a line is also tried without its callers that balance",
     "+ 101 m:205\n + 162 b:44\n - 031 s:171\n - 100 c:86\n - 260 s:170\n + 120 a:119<m:209\n "
     "- 031 w:99\n - 040 m:209\n + 092 a:119\n - 011 m:209\n - 001 c:86\n - 020 d:127\n "
     "+ 020 a:119<m:217",
     "a? b"},
    {"a maker ranks lower",
     "+ 111 list_append<menu_open:3\n + 111 pad_link<menu_copy:43\n - 212 menu_close:53",
     "menu_copy? menu_open"},
    {"a storer ranks lower",
     "+ 11111 a:10\n + 11111 list_append<c:60\n + 11112 list_item<d:100\n - 20011 e:110\n "
     "- 02112 f:150",
     "a; d? c"},
    {"a library's own take ranks lower", "+ 11 worker\n + 11 a:10\n - 12 b:900", "a"},
    {"a call that makes something is no storer",
     "+ 11 list_append<a:10\n + 11 list_add_new<b:10\n - 12 c@other.c:90", "b? a"},
    {"callers of the main loop are not told apart",
     "+ 11 a:10<loop:50<x:80\n + 10 a:10<loop:50<y:90\n + 11 b:20<loop:51<x:80\n "
     "+ 23 c:30<loop:52<x:80\n - 11 d:22\n - 23 e:32\n - 20 f:12",
     "a"},

    /* Names and places */
    {"a release belongs to the take near it", "+ 11 b:20\n - 11 d:33\n + 11 f:53", "f? b"},
    {"and rather to one above it", "+ 0100 a:40\n - 0100 b:50\n + 0100 c:60", "c? a"},
    {"unequip belongs to equip",
     "+ 001 enemy_equip:10\n + 101 enemy_copy:20\n + 001 enemy_load:30\n "
     "- 102 enemy_unequip:33",
     "enemy_load? enemy_equip"},
    {"a shared file counts",
     "+ 2320000021 cloth_bind@cloth.c:3\n - 2320000021 cloth_unbind@cloth.c:43\n "
     "+ 2320000021 list_append<map_open@map.c:53\n - 2120000021 map_close@map.c:93",
     "map_open? cloth_bind"},
    {"a long name is not the closer for its common words",
     "+ 22222 grab:900<sound_equip:40\n + 11111 grab:900<sound_copy:50\n "
     "+ 22222 grab:900<sound_load:60\n - 11321 sound_unequip:63\n - 22012 sound_clear:73",
     "sound_equip? sound_load"},
    {"a word that all share says nothing",
     "+ 1111 a:40\n - 1000 c:83\n + 1111 d:93\n + 0110 e:103\n - 0001 f:143\n - 1220 g:153",
     "a? d"},
    {"the name of a helper is passed over",
     "+ 1111 grab:900<a:40\n - 1111 b:50\n + 1111 grab:900<c:90\n - 1011 d:100", "c? a"},
    {"calls into one part of a library belong together",
     "+ 11 pad_peer<a@a.c:10\n + 11 list_item<b@b.c:10\n - 11 pad_link<c@c.c:10", "b? a"},

    /* Several leaks */
    {"a weak leaking group is no leak of its own",
     "+ 333 a:40\n + 111 b:50\n - 233 c:53\n + 313 d:93\n - 313 e:103", "a"},
    {"takes that only survivors have are one",
     "+ 1111111111 grab:900<a:10<b:20\n + 1111111111 grab:900<a:10<b:30\n - 1212221122 c:33\n "
     "+ 1101011000 grab:900<e:53<d:43",
     "e; a"},
    {"groups are chosen so that one line is left",
     "+ 22 b:20<a:10\n + 33 c:60<a:10\n + 11 d:70<a:10\n - 33 e:110<a:10", "c"},
    {"a line that leaks for two callers is one leak",
     "+ 03133132 a:10<x:40\n - 03033132 b:20<x:41\n + 31102110 a:10<y:70\n - 31002110 c:80", "a"},
    {"one leak is preferred to two",
     "+ 3333 list_item<a:40\n + 1111 pad_link<b:50\n - 4444 c:53\n + 0010 e:66<d:56\n "
     "+ 1010 f:76<d:56\n - 1010 g:79<d:56",
     "f? e"},
    {"but not to two that are much likelier",
     "+ 310 a:10\n + 210 b:50<d:60\n + 312 b:50<e:70\n - 522 f:80\n + 101 g:83\n "
     "+ 312 list_item<h:93\n - 312 i:103",
     "a; g"},
    {"sure groups are not broken up for one line",
     "+ 111 enemy_show:40\n + 120 menu_show:43\n + 202 menu_copy:53\n + 102 menu_load:63\n "
     "- 212 menu_hide:73\n - 211 menu_clear:83\n + 222 sound_begin@sound.c:126<a:86\n "
     "+ 222 sound_copy@sound.c:136<a:86\n + 222 sound_load@sound.c:139<a:86\n "
     "- 666 sound_end@sound.c:142<a:86",
     "enemy_show; menu_copy? menu_load"},
    {"of several lines, one that no other can replace is sure",
     "+ 1100110101 a:10\n + 0010010110 b:20\n + 0101101110 c:23\n - 1100120210 d:33\n "
     "- 0010100111 e:36\n + 1100110101 g:49<f:46\n + 1111111111 h:59<f:46\n "
     "+ 1111111111 i:69<f:46\n - 2100220001 j:109<f:46\n - 0111001211 k:112<f:46",
     "a? g; c; h"},
    {"and one that others can is not",
     "+ 111111 hud_begin@hud.c:13<a:3\n + 111111 hud_copy@hud.c:23<a:3\n "
     "+ 111111 hud_load@hud.c:33<a:3\n - 110123 hud_end@hud.c:43<a:3\n "
     "- 211200 hud_clear@hud.c:53<a:3",
     "hud_begin? hud_copy hud_load; hud_copy? hud_load"},
    {"a busy line is not blamed for being everywhere",
     "+ 2100 a:10\n + 0012 b:20\n + 5550 c:30\n - 6551 d:40", "a? b c; b"},
};

static void add_history(struct tally *tally, const GArray *lines, const char *order)
{
    tally->history = g_array_new(FALSE, FALSE, sizeof(struct call_count));
    for (; *order; order++)
        g_array_append_val(tally->history, g_array_index(lines, struct call_count, *order - 'a'));
}

static GPtrArray *read_tallies(const char *text)
{
    GPtrArray *tallies = g_ptr_array_new_with_free_func(tally_free);
    g_autoptr(GArray) lines = g_array_new(FALSE, FALSE, sizeof(struct call_count));
    g_auto(GStrv) texts = g_strsplit(text, "\n", 0);
    for (char **line = texts; *line; line++) {
        g_auto(GStrv) words = g_strsplit(g_strstrip(*line), " ", 3);
        if (*words[0] == '=') {
            add_history(tallies->pdata[0], lines, words[1]);
            continue;
        }
        struct call_count call = {made_up_stack(words[2]), *words[0] == '+' ? 1 : -1};
        g_array_append_val(lines, call);
        for (unsigned i = 0; words[1][i]; i++) {
            if (i == tallies->len)
                g_ptr_array_add(tallies, tally_new());
            struct tally *tally = tallies->pdata[i];
            tally->objects = 1;
            tally_add(tally, call.stack, call.count * (words[1][i] - '0'));
        }
    }
    return tallies;
}

static char *blamed_in(const GPtrArray *tallies)
{
    g_autoptr(GArray) blames = infer_blame(made_up_context(), tallies);
    GString *text = g_string_new(NULL);
    EACH (const struct blame, blame, blames) {
        g_string_append_printf(text, "%s%s%s", text->len ? "; " : "",
                               blame->line ? blame->line->function : "nothing",
                               blame->confidence == CONFIDENCE_AMBIGUOUS ? "?" : "");
        for (unsigned i = 1; i < blame->suspects->len; i++)
            g_string_append_printf(text, " %s",
                                   ((const struct viz_frame *)blame->suspects->pdata[i])->function);
    }
    return g_string_free(text, FALSE);
}

static void check_example(struct example example)
{
    g_autoptr(GPtrArray) tallies = read_tallies(example.calls);
    g_autofree char *blamed = blamed_in(tallies);
    ck_assert_msg(g_str_equal(blamed, example.blamed), "%s: expected \"%s\", got \"%s\"",
                  example.about, example.blamed, blamed);
    EACH_POINTER (const struct tally, tally, tallies) {
        int64_t explained = 0;
        EACH (const struct portion, portion, tally->portions)
            explained += portion->count;
        ck_assert_int_eq(explained, tally_surplus(tally));
    }
    made_up_free();
}

START_TEST(blames_the_guilty_line)
{
    check_example(examples[_i]);
}
END_TEST

START_TEST(finds_a_leak_that_the_first_sample_missed)
{
    g_autofree char *often = g_strnfill(600, '1'), *once = g_strnfill(600, '0');
    often[1] = '0';
    once[1] = '1';
    g_autofree char *calls = g_strdup_printf("+ %s a:10\n + %s b:20", often, once);
    check_example((struct example){"a sample", calls, "a; b"});
}
END_TEST

START_TEST(sets_sure_groups_aside_to_afford_a_larger_one)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) calls = g_string_new("+ 1111111111111111 guilty:1\n"
                                            "+ 1203120312031203 x:200\n + 2110211021102110 y:300\n"
                                            "- 3313331333133313 z:400\n - 0111111111111111 r:500");
    for (int pair = 0; pair < 99; pair++) {
        char counts[17] = "0";
        for (int i = 1; i < 16; i++)
            counts[i] = (char)g_rand_int_range(random, '0', '9' + 1);
        g_string_append_printf(calls, "\n+ %s a%d:9\n- %s b%d:9", counts, pair, counts, pair);
    }
    check_example((struct example){"many groups", calls->str, "guilty"});
}
END_TEST

START_TEST(sees_past_a_helper_with_very_many_callers)
{
    g_autoptr(GString) calls = g_string_new("+ 10 grab:1<guilty:5");
    for (int line = 10; line < 1040; line++)
        g_string_append_printf(calls, "\n+ 01 grab:1<f%d:%d", line, line);
    for (int line = 0; line < 103; line++)
        g_string_append(calls, "\n- 09 drop:2\n- 01 drop:2");
    check_example((struct example){"many callers", calls->str, "guilty"});
}
END_TEST

/* Each object leaks at a line of its own, and passes one that they all share. */
START_TEST(blames_the_rarest_take_once_the_leaks_are_too_many)
{
    enum { LEAKS = 67 };
    g_autofree char *counts = g_strnfill(LEAKS, '1');
    g_autoptr(GString) calls = g_string_new(NULL);
    g_string_printf(calls, "+ %s shared:1\n- %s drop:2", counts, counts);
    for (int i = 0; i < LEAKS; i++) {
        memset(counts, '0', LEAKS);
        counts[i] = '1';
        g_string_append_printf(calls, "\n+ %s own:%d", counts, 100 + i);
    }
    g_autoptr(GPtrArray) tallies = read_tallies(calls->str);
    g_autoptr(GArray) blames = infer_blame(made_up_context(), tallies);
    ck_assert_uint_eq(blames->len, LEAKS);
    EACH (const struct blame, blame, blames)
        ck_assert_str_eq(blame->line->function, "own");
    made_up_free();
}
END_TEST

START_TEST(sums_what_a_library_does_in_one_call)
{
    g_autoptr(GPtrArray) tallies = read_tallies("+ 3 hold<append<a:1\n - 2 drop<append<a:1");
    g_array_unref(infer_blame(made_up_context(), tallies));
    const GArray *calls = ((const struct tally *)tallies->pdata[0])->calls;
    ck_assert_uint_eq(calls->len, 1);
    ck_assert_int_eq(g_array_index(calls, struct call_count, 0).count, 1);
    made_up_free();
}
END_TEST

START_TEST(a_leaked_holder_explains_only_what_its_destructor_releases)
{
    made_up_balance("1 new:1<add_child:10, -1 drop:2<node_free:30<drop:3");
    made_up_balance("1 new:1<make_root:20, -1 drop:2<close_level:40");
    g_autoptr(GPtrArray) survivors =
        read_tallies("+ 10 new:1<add_child:10\n+ 01 new:1<make_root:20");
    struct destruction *things = destruction_new(made_up_context(), "Thing", survivors);
    destruction_add_end(things, made_up_stack("node_free:31"));
    ck_assert(destruction_add_holder(things, things));
    ck_assert(destruction_explains(things, survivors->pdata[0]));
    ck_assert(!destruction_explains(things, survivors->pdata[1]));
    destruction_free(things);
    made_up_free();
}
END_TEST

START_TEST(finds_damage_to_the_table)
{
    g_autoptr(GPtrArray) tallies = read_tallies("+ 12 a:1<b:2\n + 11 a:1<c:3\n - 21 d:4");
    struct table *table = table_new(made_up_context(), tallies, tallies);
    CHECK_DAMAGE(table_flaw(table), table_column(table, 0)->node, 0, "no node of its own");
    CHECK_DAMAGE(table_flaw(table), table_node(table, 0)->end, 9, "not a range");
    CHECK_DAMAGE(table_flaw(table), table_node(table, 0)->depth, 2, "do not share");
    CHECK_DAMAGE(table_flaw(table), table_node(table, 0)->fingerprint, 1, "hash");
    CHECK_DAMAGE(table_flaw(table), table_leaf(table, 2)->counts[0], 2, "sign");
    CHECK_DAMAGE(table_flaw(table), table->surplus[1], 0, "surplus");
    table_free(table);
    made_up_free();
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, blames_the_guilty_line, 0, G_N_ELEMENTS(examples));
    tcase_add_test(tests, finds_a_leak_that_the_first_sample_missed);
    tcase_add_test(tests, sets_sure_groups_aside_to_afford_a_larger_one);
    tcase_add_test(tests, sees_past_a_helper_with_very_many_callers);
    tcase_add_test(tests, blames_the_rarest_take_once_the_leaks_are_too_many);
    tcase_add_test(tests, sums_what_a_library_does_in_one_call);
    tcase_add_test(tests, a_leaked_holder_explains_only_what_its_destructor_releases);
    tcase_add_test(tests, finds_damage_to_the_table);
}
