/* Growth at lines that harmless callers share. Usage: shared_lines SCENARIO CYCLES */
#include <stdlib.h>
#include <string.h>
#include <track.h>

enum { MOST = 4096, CACHED = 20, HANDLERS = 40, START_UP = 1000 };

static void *kept[MOST], *cache[CACHED], *volatile scratch;
static int kept_count, cycles;

static void *obtain(size_t bytes)
{
    return calloc(1, bytes); /* helper */
}

static void use_cache(int cycle)
{
    free(cache[cycle % CACHED]);
    cache[cycle % CACHED] = obtain(64);
    free(obtain(200));
}

static void late(int cycle)
{
    if (cycle > cycles / 2)
        kept[kept_count++] = obtain(64); /* late */
}

/* Each bit of the route chooses one of two calls, so each route is a stack of its own. */
static void listen(int route)
{
    if (!route) {
        kept[kept_count++] = obtain(64); /* thin */
    } else if (route % 2) {
        listen(route / 2);
        scratch = NULL;
    } else {
        listen(route / 2);
    }
}

static void thin(int cycle)
{
    listen(cycle * 7 % HANDLERS);
}

static void run_script(size_t bytes)
{
    kept[kept_count++] = obtain(bytes); /* start-up */
}

static void after_start_up(int cycle)
{
    for (int i = 0; i < (cycle == 1 ? START_UP : 1); i++)
        run_script(cycle == 1 ? 1000 : 160);
}

static struct {
    long *entries;
    size_t length, capacity;
} table;

static void doubling(int cycle)
{
    for (int i = 0; i < 10; i++) {
        if (table.length == table.capacity) {
            table.capacity = table.capacity ? 2 * table.capacity : 16;
            long *moved = realloc(table.entries, table.capacity * sizeof *moved); /* doubling */
            if (!moved)
                abort();
            table.entries = moved;
        }
        table.entries[table.length++] = cycle;
    }
}

static void bounded(int cycle)
{
    table.length = cycle % 20 ? table.length : 0;
    doubling(cycle);
}

static void *spare[MOST];
static int spare_count;

static void *take_slot(void)
{
    return spare_count ? spare[--spare_count] : malloc(48);
}

/* The caller that keeps a slot always finds a spare one. The busy one then runs out. */
static void recycled(int cycle)
{
    void *busy[8];
    for (int i = 0; i < 8; i++)
        busy[i] = take_slot();
    for (int i = 0; i < 8; i++)
        spare[spare_count++] = busy[i];
    kept[kept_count++] = take_slot();
    (void)cycle;
}

static const struct {
    const char *name;
    void (*step)(int cycle);
} scenarios[] = {
    {"late", late},         {"thin", thin},       {"start-up", after_start_up},
    {"doubling", doubling}, {"bounded", bounded}, {"recycled", recycled},
};

int main(int argc, char **argv)
{
    void (*step)(int cycle) = NULL;
    for (size_t i = 0; argc == 3 && i < sizeof scenarios / sizeof *scenarios; i++)
        step = strcmp(argv[1], scenarios[i].name) == 0 ? scenarios[i].step : step;
    if (!step)
        return 2;
    cycles = (int)strtol(argv[2], NULL, 10);
    for (int cycle = 1; cycle <= cycles; cycle++) {
        use_cache(cycle);
        step(cycle);
        track_cycle("menu");
    }
    return 0;
}
