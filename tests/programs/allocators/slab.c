/* Cells from a slab that stays reachable. The argument says how they are used. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef KEPT
#define KEPT __attribute__((noinline, used))
#endif

enum { CELLS = 256, CELL_BYTES = 64 };

union cell {
    union cell *next;
    char bytes[CELL_BYTES];
};

struct page {
#ifndef CELLS_FIRST
    struct page *next;
    char *name;
#endif
    union cell cells[CELLS];
#ifdef CELLS_FIRST
    struct page *next;
    char *name;
#endif
};

struct entity {
    long id;
    struct entity *child;
    char *name;
};

static struct page *pages;
static union cell *spare;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const char *way;
static void *volatile kept;

static int is(const char *name)
{
    return strcmp(way, name) == 0;
}

static struct page *new_page(void)
{
#if defined MAPPED
    return mmap(NULL, sizeof *pages, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#elif defined STATIC
    static struct page storage[16];
    static int used;
    return &storage[used++];
#else
    return malloc(sizeof *pages); /* page */
#endif
}

static inline __attribute__((always_inline)) void *take_cell(void)
{
    pthread_mutex_lock(&mutex);
    if (!spare) {
        struct page *page = new_page();
        page->next = pages;
        page->name = NULL;
        pages = page;
        for (int i = CELLS; i-- > 0;) {
            page->cells[i].next = spare;
            spare = &page->cells[i];
        }
    }
    union cell *cell = spare;
    spare = cell->next;
    pthread_mutex_unlock(&mutex);
    return memset(cell, 0, sizeof *cell);
}

KEPT static void *slab_alloc(void)
{
    return take_cell();
}

KEPT static void *other_alloc(void)
{
    __asm__ volatile("nop"); /* or it would be merged with slab_alloc */
    return take_cell();
}

KEPT static void slab_free(void *block)
{
    union cell *cell = block;
    pthread_mutex_lock(&mutex);
    cell->next = spare;
    spare = cell;
    pthread_mutex_unlock(&mutex);
}

KEPT static void *decode(void *leaks)
{
    for (int n = 0; n < 300; n++) {
        void *reader = slab_alloc(); /* guilty */
        if (n % 3 || !leaks)
            slab_free(reader);
    }
    return NULL;
}

static void decode_in_threads(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, decode, "leaks");
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

/* Only the freed parents still point at the children. */
KEPT static void forget_children(void)
{
    struct entity *parents[10];
    for (int i = 0; i < 10; i++) {
        parents[i] = slab_alloc();
        struct entity *child = slab_alloc(); /* child */
        child->name = strdup("goblin");
        parents[i]->child = child;
    }
    for (int i = 0; i < 10; i++)
        slab_free(parents[i]);
    explicit_bzero(parents, sizeof parents);
}

/* What the page's header holds, and a cell from a function that has no name, are in use. */
KEPT static void keep_from_behind(void)
{
    struct entity *first = slab_alloc(), *second = slab_alloc();
    pages->name = strdup("first page");
    second->child = first;
    kept = first;
    slab_free(second);
    struct entity *unseen = other_alloc();
    unseen->child = slab_alloc();
    unseen->name = strdup("unseen");
}

KEPT static void next_level(void)
{
    __asm__ volatile("nop; nop; nop; nop; nop");
}

static struct entity *history;

KEPT static void grow(void)
{
    for (int level = 0; level < 30; level++) {
        for (int i = 0; i < 20; i++) {
            struct entity *entry = slab_alloc(); /* grows */
            entry->child = history;
            history = entry;
        }
        next_level();
    }
    while (history) {
        struct entity *entry = history;
        history = entry->child;
        slab_free(entry);
    }
}

KEPT static void drop_pages(int frees)
{
    for (struct page *next; pages; pages = next) {
        next = pages->next;
        if (frees)
            free(pages);
    }
    spare = NULL;
}

KEPT static void use_in_child(void)
{
    kept = slab_alloc();
    if (fork() == 0) {
        pages->name = strdup("child's page");
        slab_free(kept);
        kept = NULL;
        decode("leaks");
        exit(0);
    }
    wait(NULL);
}

int main(int argc, char **argv)
{
    way = argc > 1 ? argv[1] : "clean";
    if (is("clean") || is("pages"))
        decode(NULL);
    if (is("leak"))
        decode("leaks");
    for (int i = 0; is("bulk") && i < 10; i++)
        kept = slab_alloc();
    if (is("bulk") || is("pages"))
        drop_pages(is("bulk"));
    if (is("threads"))
        decode_in_threads();
    if (is("children"))
        forget_children();
    if (is("behind"))
        keep_from_behind();
    if (is("grow"))
        grow();
    if (is("fork"))
        use_in_child();
    if (is("twice")) {
        kept = slab_alloc();
        slab_free(kept);
        slab_free(kept); /* again */
    }
    if (is("unnamed")) {
        slab_free(other_alloc());
        decode("leaks");
    }
    if (is("reset")) {
        decode("leaks");
        spare = pages->cells;
        spare->next = NULL;
        kept = slab_alloc();
    }
}
