/* Names the addresses of programs that know their own lines, built in many ways. */
#include "ask.h"
#include "suite.h"
#include "test_symbols.sql.h"

#include "store/store.h"
#include "symbols/symbols.h"
#include "symbols/text.h"

#include <stdlib.h>
#include <unistd.h>

static struct record *record;
static struct symbols *symbols;
static char *folder, *program, *sources;

/* Without exceptions, the C++ program needs no C++ library. */
static const char shell_functions[] = "gcc() { command gcc -fno-exceptions \"$@\"; }; "
                                      "clang() { command clang -fno-exceptions \"$@\"; }; "
                                      "detach() { objcopy --only-keep-debug p p.debug; strip p; }; "
                                      "file_by_id() { install -D p.debug .build-id/$1.debug; }; "
                                      "link() { objcopy --add-gnu-debuglink=p.debug p; }; ";

/* Runs commands in the scratch folder, where $S is the folder of the sources. */
static char *shell(const char *commands)
{
    g_autofree char *script = g_strconcat(shell_functions, commands, NULL);
    const char *arguments[] = {"/bin/sh", "-ec", script, NULL};
    char *output = NULL;
    int status = -1;
    g_spawn_sync(folder, (char **)arguments, NULL, 0, NULL, NULL, &output, NULL, &status, NULL);
    ck_assert_msg(status == 0, "failed: %s", commands);
    return output;
}

static void run(const char *commands)
{
    g_free(shell(commands));
}

static uint64_t number_from(const char *commands)
{
    g_autofree char *output = shell(commands);
    ck_assert(g_ascii_isxdigit(output[0]));
    return strtoull(output, NULL, 16);
}

static void set_up(void)
{
    folder = g_dir_make_tmp("symbols-XXXXXX", NULL);
    program = g_build_filename(folder, "p", NULL);
    sources = g_canonicalize_filename("tests/programs/symbols", NULL);
    g_setenv("S", sources, TRUE);
    record = store_create(NULL, NULL);
    symbols = symbols_new(record);
}

static void tear_down(void)
{
    symbols_free(symbols);
    ck_assert(record_check(record, NULL));
    record_close(record);
    run("rm -r \"$PWD\"");
    g_free(folder);
    g_free(program);
    g_free(sources);
}

static const struct frames_row *rows_at(module_id module, uint64_t offset)
{
    address_id address = symbols_address(symbols, module, offset);
    symbols_request(symbols, address);
    symbols_store(symbols, true);
    return sql_frames(record, address);
}

static void expect(module_id module, uint64_t offset, const char *expected)
{
    g_autoptr(GString) frames = g_string_new(NULL);
    EACH_ROW (row, rows_at(module, offset)) {
        g_string_append_printf(frames, "%s@%s;", row->function, row->line);
        if (row->file) {
            g_autofree char *parent = g_path_get_dirname(row->file);
            ck_assert_str_eq(parent, sources);
        }
    }
    ck_assert_str_eq(frames->str, expected);
}

static void expect_printed(module_id module, const char *output)
{
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    ck_assert_uint_gt(g_strv_length(lines), 6);
    for (char **line = lines; **line; line++) {
        char *rest;
        uint64_t offset = strtoull(*line, &rest, 16);
        expect(module, offset, rest + 1);
    }
}

#define BUILD_ID "0123456789abcdef"

static const char *const builds[] = {
    "gcc -O0 -g \"$F\" -o p",
    "gcc -O3 -g \"$F\" -o p",
    "gcc -O2 -gdwarf-4 -no-pie \"$F\" -o p",
    "gcc -O2 -g -flto \"$F\" -o p",
    "gcc -O2 -g -gz -flto \"$F\" -o p",
    "gcc -O2 -g -gsplit-dwarf -c \"$F\" -o p.o; gcc p.o -o p",
    "gcc -O2 -gdwarf-4 -gsplit-dwarf -c \"$F\" -o p.o; gcc p.o -o p",
    "gcc -O2 -gdwarf-4 -fdebug-types-section \"$F\" -o p",
    "gcc -O2 -g -ffunction-sections -Wl,--gc-sections \"$(realpath --relative-to . \"$F\")\" -o p",
    "gcc -O2 -g \"$F\" -o p; cp p q; dwz -m shared p q",
    "gcc -O2 -g \"$F\" -o p; detach; link",
    "gcc -O2 -g -Wl,--build-id=none \"$F\" -o p; detach; link; mkdir .debug; mv p.debug .debug",
    "gcc -O2 -g -gz -Wl,--build-id=0x01234567 \"$F\" -o p; detach; file_by_id 01/234567",
    "clang -O0 -g \"$F\" -o p",
    "clang -O2 -g -gz \"$F\" -o p",
    "clang -O2 -gdwarf-4 -fno-pie -no-pie \"$F\" -o p",
    "clang -O2 -g -gsplit-dwarf -c \"$F\" -o p.o; clang p.o -o p",
};

static void check_build(const char *source, const char *build)
{
    g_setenv("TRACK_DEBUG_PATH", folder, TRUE);
    g_autofree char *path = g_build_filename(sources, source, NULL);
    g_setenv("F", path, TRUE);
    g_autofree char *commands = g_strconcat(build, "; ./p", NULL);
    g_autofree char *output = shell(commands);
    expect_printed(symbols_module(symbols, program, NULL), output);
}

START_TEST(c_frames_are_the_same_in_every_build)
{
    check_build("calls.c", builds[_i]);
}

START_TEST(cxx_frames_are_the_same_in_every_build)
{
    check_build("names.cpp", builds[_i]);
}

#define BUILD_CALLS "gcc -O2 -g -Wl,--build-id=0x" BUILD_ID " \"$S/calls.c\" -o p; "
#define ADDRESS_OF(pattern) "nm p | grep -m1 ' " pattern "'"

START_TEST(symbol_tables_name_clones_after_their_function)
{
    run("gcc -O3 \"$S/calls.c\" -o p");
    module_id module = symbols_module(symbols, program, NULL);
    expect(module, number_from(ADDRESS_OF("with_cold_part\\.cold")), "with_cold_part@?;");
    expect(module, number_from(ADDRESS_OF("cloned\\.")), "cloned@?;");
}

START_TEST(line_tables_alone_give_qualified_names)
{
    run("echo 'namespace game { static int one(int n) { return n + 1; } "
        "int two(volatile int *n) { return one(*n); } } int main() {}' >p.cpp; "
        "clang -O2 -gline-tables-only -ffile-prefix-map=\"$PWD=$S\" p.cpp -o p");
    module_id module = symbols_module(symbols, program, NULL);
    expect(module, number_from(ADDRESS_OF("_ZN4game3two")), "game::two@1;");
}

START_TEST(a_stripped_function_does_not_get_its_neighbours_name)
{
    run("gcc -O0 -rdynamic \"$S/calls.c\" -o p");
    uint64_t exported = number_from(ADDRESS_OF("main")), hidden = number_from(ADDRESS_OF("cloned"));
    run("strip p");
    module_id module = symbols_module(symbols, program, NULL);
    expect(module, exported + 1, "main@?;");
    expect(module, hidden + 1, "?@?;");
}

START_TEST(another_build_gives_no_names)
{
    run(BUILD_CALLS);
    expect(symbols_module(symbols, program, "ffff"), number_from(ADDRESS_OF("main")), "?@?;");
}

START_TEST(a_debug_file_of_another_build_is_ignored)
{
    uint64_t entry = number_from(BUILD_CALLS ADDRESS_OF("main"));
    run("detach; link; gcc -O2 -g \"$S/calls.c\" -o p.debug");
    expect(symbols_module(symbols, program, BUILD_ID), entry, "?@?;");
}

START_TEST(a_file_may_go_once_it_is_added)
{
    static const char *const fates[] = {"rm p", "echo overwritten >p"};
    g_autofree char *output = shell(BUILD_CALLS "./p");
    module_id module = symbols_module(symbols, program, BUILD_ID);
    run(fates[_i]);
    expect_printed(module, output);
    ck_assert_uint_eq(symbols_module(symbols, program, BUILD_ID), module);
}

START_TEST(a_large_file_that_is_overwritten_is_left_alone)
{
    uint64_t entry = number_from(BUILD_CALLS "truncate -s 64M p; " ADDRESS_OF("main"));
    module_id module = symbols_module(symbols, program, BUILD_ID);
    expect(module, 0, "?@?;");
    run(": >p");
    expect(module, entry, "?@?;");
}

START_TEST(a_rebuilt_file_without_build_id_is_a_new_module)
{
    run("gcc -O0 -g \"$S/calls.c\" -o p");
    module_id first = symbols_module(symbols, program, NULL);
    ck_assert_uint_eq(symbols_module(symbols, program, NULL), first);
    g_autofree char *output = shell(BUILD_CALLS "./p");
    expect_printed(symbols_module(symbols, program, NULL), output);
}

START_TEST(damaged_debug_information_still_gives_a_frame)
{
    uint64_t entry = number_from("gcc -O2 -g \"$S/names.cpp\" -o p; " ADDRESS_OF("main"));
    uint64_t first = number_from("objdump -h p | awk '/debug_aranges/ { print $6 }'");
    uint64_t end = number_from("objdump -h p | awk '/debug_loclists/ { print $6 }'");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        g_autofree char *bytes = NULL, *path = g_strdup_printf("%s%d", program, round);
        size_t size;
        ck_assert(g_file_get_contents(program, &bytes, &size, NULL));
        for (int i = 0; i < 8; i++)
            bytes[g_rand_int_range(random, first, end)] = (char)g_rand_int(random);
        ck_assert(g_file_set_contents_full(path, bytes, size, 0, 0600, NULL));
        module_id module = symbols_module(symbols, path, NULL);
        for (uint64_t offset = entry; offset < entry + 200; offset += 20) {
            const struct frames_row *row = rows_at(module, offset);
            ck_assert(row && g_utf8_validate(row->function, -1, NULL));
        }
    }
}

static size_t open_descriptors(void)
{
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    size_t count = 0;
    while (g_dir_read_name(descriptors))
        count++;
    return count;
}

START_TEST(many_modules_hold_no_descriptors_and_can_be_read_again)
{
    g_autofree char *output = shell("gcc -O2 -g -gz \"$S/calls.c\" -o p; ./p");
    size_t before = open_descriptors();
    module_id first = symbols_module(symbols, program, NULL);
    expect(first, 1, "?@?;");
    for (int i = 0; i < 200; i++) {
        g_autofree char *path = g_strdup_printf("%s%d", program, i);
        ck_assert_int_eq(link(program, path), 0);
        expect_printed(symbols_module(symbols, path, NULL), output);
    }
    expect_printed(first, output);
    ck_assert_uint_eq(open_descriptors(), before);
}

START_TEST(our_own_section_and_header_give_no_frames)
{
    run("echo 'namespace track { void hold() {} }' >track.hpp; "
        "echo '__attribute__((section(\"libtrack_text\"))) int main() {}' >p.cpp; "
        "gcc -g -include track.hpp p.cpp -o p");
    module_id module = symbols_module(symbols, program, NULL);
    expect(module, number_from(ADDRESS_OF("main")), "");
    expect(module, number_from(ADDRESS_OF("_ZN5track")), "");
}

START_TEST(what_cannot_be_read_gets_one_empty_frame)
{
    run("mkfifo p; echo text >'\xff'");
    g_autofree char *text = g_build_filename(folder, "\xff", NULL);
    const char *paths[] = {program, folder, text, "linux-vdso.so.1"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        expect(symbols_module(symbols, paths[i], NULL), 0x1000, "?@?;");
    expect(0, UINT64_MAX, "?@?;");
    g_autofree char *stored = ask_text(record, "SELECT path FROM module");
    ck_assert(g_utf8_validate(stored, -1, NULL));
}

START_TEST(only_requested_addresses_are_stored)
{
    address_id unused = symbols_address(symbols, 0, 1);
    ck_assert_uint_eq(symbols_address(symbols, 0, 1), unused);
    expect(0, 2, "?@?;");
    expect(0, 2, "?@?;");
    g_autofree char *stored = ask_text(record, "SELECT offset, module FROM address");
    ck_assert_str_eq(stored, "2 NULL");
}

START_TEST(variables_are_found_by_any_of_their_bytes)
{
    uint64_t scores = number_from("c++ \"$S/names.cpp\" -o p; " ADDRESS_OF("_ZN4game6scores"));
    module_id module = symbols_module(symbols, program, NULL);
    uint64_t inside;
    g_autofree char *name = variables_name(symbols_variables(symbols, module), scores + 9, &inside);
    ck_assert_str_eq(name, "game::scores");
    ck_assert_uint_eq(inside, 9);
    ck_assert_ptr_null(
        variables_name(symbols_variables(symbols, module), number_from(ADDRESS_OF("main")), NULL));
    ck_assert_ptr_null(variables_name(symbols_variables(symbols, 0), scores, NULL));
}

static void expect_text(char *actual, const char *expected)
{
    ck_assert_str_eq(actual, expected);
    g_free(actual);
}

START_TEST(names_and_paths_are_tidied)
{
    expect_text(source_name("load.isra.0.cold"), "load");
    expect_text(source_name("_ZN4game4loadEi.part.0"), "game::load");
    expect_text(source_name("_Znwm@GLIBCXX_3.4"), "operator new");
    expect_text(source_name("count.12"), "count");
    expect_text(source_name("_Zbroken\xff"), "_Zbroken\uFFFD");
    expect_text(source_path("/game/build", "../src/./a.c"), "/game/src/a.c");
    expect_text(source_path("/game", "/lib/b.h"), "/lib/b.h");
    expect_text(source_path("./io", "./io/open.c"), "io/open.c");
    expect_text(source_path("./io", "../../x.h"), "../x.h");
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, c_frames_are_the_same_in_every_build, 0, G_N_ELEMENTS(builds));
    tcase_add_loop_test(tests, cxx_frames_are_the_same_in_every_build, 0, G_N_ELEMENTS(builds));
    tcase_add_test(tests, symbol_tables_name_clones_after_their_function);
    tcase_add_test(tests, line_tables_alone_give_qualified_names);
    tcase_add_test(tests, a_stripped_function_does_not_get_its_neighbours_name);
    tcase_add_test(tests, another_build_gives_no_names);
    tcase_add_test(tests, a_debug_file_of_another_build_is_ignored);
    tcase_add_loop_test(tests, a_file_may_go_once_it_is_added, 0, 2);
    tcase_add_test(tests, a_large_file_that_is_overwritten_is_left_alone);
    tcase_add_test(tests, a_rebuilt_file_without_build_id_is_a_new_module);
    tcase_add_test(tests, damaged_debug_information_still_gives_a_frame);
    tcase_add_test(tests, many_modules_hold_no_descriptors_and_can_be_read_again);
    tcase_add_test(tests, our_own_section_and_header_give_no_frames);
    tcase_add_test(tests, what_cannot_be_read_gets_one_empty_frame);
    tcase_add_test(tests, only_requested_addresses_are_stored);
    tcase_add_test(tests, variables_are_found_by_any_of_their_bytes);
    tcase_add_test(tests, names_and_paths_are_tidied);
}
