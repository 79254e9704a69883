/*
 * Plays a plan of each family, several times over, with the real allocator. Each plan has a line of
 * its own. Everything is freed at the end, so no check at exit would object.
 *
 * Usage: play SEED CYCLES marks|no-marks. Prints the truth, family and helper of each plan, and
 * the most blocks that a right finding can count.
 */
#include "families.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <track.h>

typedef void allocator(void **memory, size_t bytes, bool is_buffer);

/* The benchmark writes these. Each is a line of its own, which calls the helper or else allocates.
 */
extern void (*const lines[])(allocator *helper, void **memory, size_t bytes, bool is_buffer);
extern allocator *const helpers[HELPERS];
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

/* Each bit of the route chooses one of two calls. */
static void allocate(const struct plan *plan, int line, struct block *block, int route)
{
    allocator *helper = plan->helper == NO_HELPER ? NULL : helpers[plan->helper];
    if (!route) {
        lines[line](helper, &block->memory, block->bytes, block->is_buffer);
    } else if (route % 2) {
        allocate(plan, line, block, route / 2);
        scratch = scratch;
    } else {
        allocate(plan, line, block, route / 2);
    }
}

static void play_cycle(struct plan *plan, int line, int cycle)
{
    struct block *buffer = NULL;
    free_due(plan, cycle);
    for (struct block *block = plan->blocks; block < plan->blocks + plan->count; block++) {
        if (block->born == cycle && block->is_buffer && buffer) {
            block->memory = buffer->memory;
            buffer->memory = NULL;
        }
        if (block->born == cycle)
            allocate(plan, line, block, block->route);
        buffer = block->is_buffer ? block : buffer;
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
        printf("%s\t%s\t%d\t%zu\n", family->leaks ? "leaks" : "innocent", family->name,
               plans[line].helper, plans[line].count - plans[line].start_up / 2);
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
