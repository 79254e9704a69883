/*
 * What an interpreter does with counts. The arguments are a scenario and "leak" or "fixed". It is
 * built without optimization, so that no function is inlined.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 100, LINKS = 4, ARENA_OBJECTS = 256 };

struct object {
    int references, inner_references;
    bool is_marked, is_finalized;
    struct object *links[LINKS];
};

static bool leaks, is_collecting;
static struct object arena[ARENA_OBJECTS];
static int made;

static struct object *object_new(void)
{
    arena[made].references = 1;
    return &arena[made++];
}

static struct object *object_retain(struct object *object)
{
    object->references++;
    return object;
}

static void object_finalize(struct object *object);

static void object_release(struct object *object)
{
    if (--object->references == 0 && !is_collecting)
        object_finalize(object);
}

static void object_finalize(struct object *object)
{
    object->is_finalized = true;
    if (is_collecting)
        object_release(object_retain(object)); /* as a finalizer's callback would */
    for (int i = 0; i < LINKS; i++)
        if (object->links[i])
            object_release(object->links[i]);
}

static void mark(struct object *object)
{
    if (!object || object->is_marked)
        return;
    object->is_marked = true;
    for (int i = 0; i < LINKS; i++)
        mark(object->links[i]);
}

/* Finalizes what only other objects hold, before they have released it. */
static void collect(void)
{
    for (int k = 0; k < made; k++)
        for (int i = 0; i < LINKS; i++)
            if (!arena[k].is_finalized && arena[k].links[i])
                arena[k].links[i]->inner_references++;
    for (int k = 0; k < made; k++)
        if (arena[k].references > arena[k].inner_references)
            mark(&arena[k]);
    is_collecting = true;
    for (int k = 0; k < made; k++)
        if (!arena[k].is_marked && !arena[k].is_finalized)
            object_finalize(&arena[k]);
}

static void search(struct object *item, int round)
{
    object_retain(item); /* leak: collector */
    if (round % 3 || !leaks)
        object_release(item);
}

static void collector(void)
{
    struct object *base = object_new();
    base->links[0] = object_new();
    base->links[1] = object_new();
    base->links[0]->links[0] = object_retain(base);
    base->links[1]->links[0] = object_retain(base);
    for (int round = 0; round < ROUNDS; round++) {
        struct object *item = object_new();
        item->links[0] = object_retain(base);
        search(item, round);
        object_release(item);
    }
    object_release(base);
    collect();
}

/* It is passed in two registers, so a probe sees the number where it expects the address. */
struct value {
    union {
        int *count;
        intptr_t number;
    };
    long is_boxed;
};

static struct value value_dup(struct value value)
{
    if (value.is_boxed)
        ++*value.count;
    return value;
}

static void value_drop(struct value value)
{
    if (value.is_boxed && --*value.count == 0)
        free(value.count);
}

/* Numbers need no drop. Many come before the first object, and some look like addresses. */
static void numbers(void)
{
    for (int round = 0; round < ROUNDS; round++)
        value_dup((struct value){.number = round + 1});
    for (int round = 0; round < ROUNDS; round++) {
        struct value box = {.count = malloc(sizeof(int)), .is_boxed = true};
        *box.count = 1;
        value_dup((struct value){.number = 5});
        value_dup((struct value){.number = 100000 + 4 * round});
        value_dup(box); /* leak: numbers */
        if (round % 3 || !leaks)
            value_drop(box);
        value_drop(box);
    }
}

/* The host changes in line the counts that its plugin changes by calls. */
static void host(void)
{
    static struct object truth = {.references = 1000}, plugin_type = {.references = 1};
    static struct object nothing = {.references = 1}, *module;
    object_retain(&plugin_type);
    module = calloc(1, sizeof *module);
    module->references = 1;
    object_retain(module)->references--;
    for (int round = 0; round < ROUNDS; round++) {
        object_retain(&truth)->references--;
        if (leaks)
            object_retain(&nothing); /* leak: host */
    }
}

int main(int argc, char **argv)
{
    leaks = argc > 2 && strcmp(argv[2], "leak") == 0;
    if (strcmp(argv[1], "collector") == 0)
        collector();
    else if (strcmp(argv[1], "numbers") == 0)
        numbers();
    else
        host();
    return 0;
}
