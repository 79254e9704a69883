/* What a new block holds of the one that had its memory before. */
#include "scenario.h"

#include <stdint.h>

struct entry {
    char overwritten_by_free[16];
    char name[24];
    int retries, unset;
    double weight;
    const char *literal;
    int (*print)(const char *);
    union {
        void *block;
        uint64_t tagged;
        char bytes[sizeof(void *)];
    } pointers[2];
};

static struct entry *volatile entry;

APART void recycle(void)
{
    entry = malloc(sizeof *entry);
    *entry = (struct entry){"", "a name that stays", 3, 0, 0.5, "a literal", puts, {{0}}};
    entry->pointers[0].block = malloc(100);
    entry->pointers[1].tagged = (uintptr_t)malloc(200) | UINT64_C(0xfff9) << 48;
    free(used(entry));
    entry = malloc(sizeof *entry);
}

APART void print_leftovers(void)
{
    recycle();
    // NOLINTBEGIN(clang-analyzer-core.*): what a new block holds is the question
    entry->print(entry->literal);
    printf("%s %d %d %g\n", entry->name, entry->retries, entry->unset, entry->weight);
    printf("%d %d\n", entry->pointers[0].block != NULL, entry->pointers[0].bytes[6]);
    // NOLINTEND(clang-analyzer-core.*)
}

APART void recycle_large(void)
{
    /* Fresh memory must not use up the allowance for spoiling. */
    static void *volatile untouched[100];
    for (size_t i = 0; i < sizeof untouched / sizeof *untouched; i++)
        untouched[i] = malloc(100000);
    void **table = malloc(16000);
    for (int i = 1000; i < 1100; i++)
        table[i] = malloc(10);
    free(used(table));
    entry = malloc(16000);
}

#define ALL(X) X(print_leftovers) X(recycle_large)
SCENARIO_MAIN(ALL)
