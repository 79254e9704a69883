/* An arena that is passed to its functions, which take sizes, move blocks and fill in results. */
#include <stdlib.h>
#include <string.h>

#define KEPT __attribute__((noinline, used))

struct arena {
    char *next;
    size_t freed;
};

KEPT void *arena_alloc(struct arena *arena, size_t bytes)
{
    size_t *header = (size_t *)(void *)arena->next;
    *header = bytes;
    arena->next += sizeof *header + (bytes + 7) / 8 * 8;
    return header + 1;
}

KEPT void arena_make(void **result, struct arena *arena, size_t count, size_t size)
{
    *result = arena_alloc(arena, count * size);
    memset(*result, 0, count * size);
}

KEPT void arena_free(struct arena *arena, void *block)
{
    arena->freed += ((size_t *)block)[-1];
}

KEPT void *arena_resize(struct arena *arena, void *block, size_t bytes)
{
    if (bytes > 1000)
        return NULL;
    void *moved = memcpy(arena_alloc(arena, bytes), block, ((size_t *)block)[-1]);
    arena_free(arena, block);
    return moved;
}

static struct arena arena;
static char *volatile memory;

KEPT static void load(void)
{
    void *table;
    arena_make(&table, &arena, 3, 10);
    if (!arena_resize(&arena, table, 5000))
        arena_free(&arena, table);
    arena_resize(&arena, arena_alloc(&arena, 16), 100); /* guilty */
    arena_free(&arena, arena_alloc(&arena, 8));
}

int main(void)
{
    arena.next = memory = malloc(1 << 20);
    for (int i = 0; i < 10; i++)
        load();
}
