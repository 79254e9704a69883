/* Ways to lose blocks and to keep them, on which valgrind must give the same answer. */
#include "scenario.h"

#include <dlfcn.h>
#include <locale.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

struct node {
    struct node *next, *other;
    char *name;
};

void *volatile kept_pointer;
static __thread void *volatile thread_cache;

APART struct node *new_node(struct node *next)
{
    struct node *node = calloc(1, sizeof *node);
    node->next = next;
    return used(node);
}

APART void plain(void)
{
    void *volatile block = malloc(100); /* plain */
    (void)block;
}

APART void overwritten(void)
{
    for (int i = 0; i < 10; i++)
        kept_pointer = malloc(40); /* overwritten */
}

APART void list(void)
{
    struct node *head = NULL;
    for (int i = 0; i < 1000; i++) {
        head = new_node(head);
        head->name = strdup("seven.."); /* name */
    }
    used(head);
}

APART void cycle(void)
{
    struct node *first = used(calloc(1, sizeof *first)); /* first of the cycle */
    first->next = new_node(new_node(first));
    first->next->other = new_node(NULL);
    used(first);
}

/* The youngest block is the root, and points into the middle of a cycle. */
APART void into_cycle(void)
{
    struct node *first = new_node(NULL);
    first->next = new_node(first);
    struct node **handle = malloc(sizeof *handle); /* handle */
    *handle = first->next;
    used(handle);
}

APART void freed_parent(void)
{
    struct node *parent = new_node(NULL);
    parent->name = malloc(64); /* orphan */
    free(used(parent));
}

/* The C library's output buffer takes the place of the table, and is only partly written. */
APART void reused_table(void)
{
    enum { NAMES = 300 };
    char *names[NAMES];
    for (int i = 0; i < NAMES; i++)
        names[i] = malloc(10);
    char **table = malloc(sizeof names);
    memcpy(table, names, sizeof names);
    free(used(table));
    puts("done");
}

/* The allocator's pointer to the free chunk after it points into its last word. */
APART void before_free_chunk(void)
{
    used(malloc(2008));
    void *next = used(malloc(4000));
    used(malloc(24));
    free(next);
}

APART void large(void)
{
    void **table = calloc(1 << 20, 1);
    table[100000] = malloc(16);
    used(table);
    void **held = kept_pointer = calloc(1 << 24, 1);
    held[2000000] = malloc(32);
}

APART void grown(void)
{
    void **table = NULL;
    for (size_t i = 0; i < 100; i++) {
        void **larger = realloc(table, (i + 1) * sizeof *table);
        table = larger;
        table[i] = malloc(8);
    }
    kept_pointer = realloc(table, 60 * sizeof *table);
}

APART void empty(void)
{
    kept_pointer = malloc(0); // NOLINT(clang-analyzer-optin.portability.UnixAPI)
    used(aligned_alloc(256, 256));
}

APART void interior(void)
{
    char *block = calloc(24, 1);
    kept_pointer = block + 16;
    used(malloc(48));
}

APART void mapped(void)
{
    void **page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page[7] = malloc(70); /* in a mapping */
    void **gone = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    gone[7] = malloc(30);
    munmap(gone, 4096);
}

APART void exits_inside(void)
{
    void *volatile block = malloc(50); /* on the stack */
    thread_cache = malloc(60);
    exit(!block);
}

static void free_kept(void)
{
    free(kept_pointer);
}

APART void exit_handler(void)
{
    struct node *node = kept_pointer = new_node(NULL);
    node->name = malloc(11);
    atexit(free_kept);
}

static void *lose_in_thread(void *argument)
{
    void *volatile block = malloc(200);
    thread_cache = malloc(300);
    return block ? NULL : argument;
}

APART void joined_threads(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        pthread_create(&threads[i], NULL, lose_in_thread, malloc(1));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

APART void c_library(void)
{
    setlocale(LC_ALL, "C.UTF-8");
    setenv("SCENARIO", "a value", 1);
    fgetc(fopen("/proc/self/stat", "r"));
    dlopen("libm.so.6", RTLD_NOW);
    dlopen("libnone.so", RTLD_NOW);
    pthread_key_t key;
    pthread_key_create(&key, NULL);
    pthread_setspecific(key, calloc(9, 1));
}

// clang-format off
#define ALL(X) \
    X(plain) X(overwritten) X(list) X(cycle) X(into_cycle) X(freed_parent) X(reused_table) \
    X(before_free_chunk) X(large) X(grown) X(empty) X(interior) X(mapped) X(exits_inside) \
    X(exit_handler) X(joined_threads) X(c_library)
// clang-format on
SCENARIO_MAIN(ALL)
