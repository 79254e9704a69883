/* Which spellings of a key name the same file. */
#include "core/keys.h"
#include "suite.h"

static const struct {
    const char *key, *normalized, *stem;
} spellings[] = {
    {"UI\\Hero.PNG", "ui/hero.png", "ui/hero"},
    {"./a//b/../c.tar.gz", "a/c.tar.gz", "a/c.tar"},
    {"../../a/..", "../..", "../.."},
    {"/a/../b/", "/b", "/b"},
    {"ÄRGER.ogg", "ärger.ogg", "ärger"},
    {"A\xff.png", "a\xff.png", "a\xff"},
    {"enemy.2", "enemy.2", "enemy.2"},
    {"v1.x/.hidden", "v1.x/.hidden", "v1.x/.hidden"},
    {"", "", ""},
};

START_TEST(spellings_are_normalized)
{
    g_autofree char *normalized = key_normalize(spellings[_i].key);
    ck_assert_str_eq(normalized, spellings[_i].normalized);
    normalized[key_stem_length(normalized)] = '\0';
    ck_assert_str_eq(normalized, spellings[_i].stem);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, spellings_are_normalized, 0, G_N_ELEMENTS(spellings));
}
