/* Inlined calls, cold parts and clones, in C. */
#include "here.h"

int counters[8];

INLINE void innermost(const char *callers)
{
    HERE("innermost", callers);
}

#define MIDDLE_LINE "middle@15;" /* the call below */

INLINE void middle(const char *callers)
{
    innermost(callers);
}

__attribute__((cold)) APART static void rarely(void)
{
    HERE("rarely", "");
}

APART static void with_cold_part(int count)
{
    if (count == 1) {
        rarely();
        HERE("with_cold_part", "");
    }
    counters[count & 7]++;
}

struct pair {
    int used, unused;
};

APART static void cloned(const struct pair *pair, int constant)
{
    counters[pair->used & 7] += constant;
    HERE("cloned", "");
}

INLINE void track_inline_helper(const char *callers)
{
    here("", callers);
}

int main(int argc, char **argv)
{
    (void)argv;
    HERE("main", "");
    innermost(AT("main"));
    for (int turn = 0; turn < argc; turn++) {
        struct pair pair = {turn, argc};
        middle(MIDDLE_LINE AT("main"));
        cloned(&pair, 3);
    }
    with_cold_part(argc);
    track_inline_helper(AT("main"));
    return 0;
}
