/*
 * Plays a plan of each family, several times over, with the real allocator. Each plan has one stack
 * and a line of its own. Everything is freed at the end, so no check at exit would object.
 *
 * Usage: play SEED CYCLES marks|no-marks. Prints the truth and the family of each plan.
 */
#include "families.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <track.h>

/* The benchmark writes these: each calls realloc from another line. */
extern void (*const lines[])(void **memory, size_t bytes);
extern const int line_count;

static void *volatile scratch;

static void free_due(struct plan *plan, int cycle)
{
    for (struct block *block = plan->blocks; block < plan->blocks + plan->count; block++) {
        if (block->memory && block->freed <= cycle) {
            free(block->memory);
            block->memory = NULL;
        }
    }
}

__attribute__((noinline)) static void play_cycle(struct plan *plan, int line, int cycle)
{
    if (!plan->is_vector)
        free_due(plan, cycle);
    for (size_t i = 0; i < plan->count; i++) {
        struct block *block = &plan->blocks[i];
        if (block->born != cycle)
            continue;
        if (plan->is_vector && i > 0) {
            block->memory = block[-1].memory;
            block[-1].memory = NULL;
        }
        lines[line](&block->memory, block->bytes);
    }
    free_due(plan, cycle);
}

int main(int argc, char **argv)
{
    struct plan *plans = argc == 4 ? calloc(line_count, sizeof *plans) : NULL;
    if (!plans)
        return 2;
    uint64_t seed = strtoull(argv[1], NULL, 10);
    int cycles = (int)strtol(argv[2], NULL, 10);
    for (int line = 0; line < line_count; line++) {
        const struct family *family = &families[line % FAMILIES];
        plans[line] = (struct plan){.random = seed << 32 | (uint64_t)line, .cycles = cycles};
        plan_write(&plans[line], family);
        printf("%s\t%s\n", family->leaks ? "leaks" : "innocent", family->name);
    }
    for (int cycle = 1; cycle <= cycles; cycle++) {
        for (int line = 0; line < line_count; line++) {
            scratch = malloc(64);
            play_cycle(&plans[line], line, cycle);
            free(scratch);
        }
        if (strcmp(argv[3], "marks") == 0)
            track_cycle("menu");
    }
    for (int line = 0; line < line_count; line++) {
        free_due(&plans[line], FOR_EVER);
        free(plans[line].blocks);
    }
    free(plans);
    return 0;
}
