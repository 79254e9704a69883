/*
 * Counted trees, as in a JSON library or a scene. The arguments are a scenario and "leak" or
 * "fixed". With ANNOTATED the counts are annotated, without holders; otherwise they need a probe.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef ANNOTATED
#include <track.h>
#define NOTE(call) call
#else
#define NOTE(call)
#endif

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

enum { ROUNDS = 30, MOST_CHILDREN = 8 };
enum kind { GROUP, LIGHT, CAMERA, SOUND };

struct node {
    int references, count;
    enum kind kind;
    struct node *children[MOST_CHILDREN];
    struct node *parent; /* weak */
};

static bool leaks;

APART struct node *node_new(enum kind kind)
{
    struct node *node = calloc(1, sizeof *node);
    node->references = 1;
    node->kind = kind;
    NOTE(track_create(node, "node", NULL, 0));
    NOTE(track_ref(node, NULL));
    return node;
}

APART struct node *node_retain(struct node *node)
{
    node->references++;
    NOTE(track_ref(node, NULL));
    return node;
}

APART void node_release(struct node *node)
{
    NOTE(track_unref(node, NULL));
    if (--node->references)
        return;
    NOTE(track_destroy(node));
    for (int i = 0; i < node->count; i++)
        node_release(node->children[i]);
    free(node);
}

/* Gives up a reference without freeing, for a callee that takes its own. */
APART struct node *node_disown(struct node *node)
{
    node->references--;
    NOTE(track_unref(node, NULL));
    return node;
}

static void adopt(struct node *group, struct node *child)
{
    group->children[group->count++] = child;
}

APART static void share(struct node *group, struct node *child)
{
    adopt(group, node_retain(child)); /* leak: handover */
}

APART static void draw(struct node *node)
{
    node_retain(node);
    node_release(node);
}

APART static struct node *clone(const struct node *node)
{
    if (node->kind == LIGHT)
        return node_new(LIGHT);
    if (node->kind == CAMERA)
        return node_new(CAMERA);
    if (node->kind == SOUND)
        return node_new(SOUND);
    struct node *copy = node_new(GROUP);
    for (int i = 0; i < node->count; i++)
        (leaks ? share : adopt)(copy, clone(node->children[i])); /* leak: deep_copy */
    return copy;
}

static void deep_copy(int round)
{
    struct node *root = node_new(GROUP), *inner = node_new(GROUP), *view = node_new(GROUP);
    for (enum kind kind = LIGHT; kind <= SOUND; kind++)
        adopt(root, node_new(kind));
    adopt(inner, node_new(LIGHT));
    adopt(inner, node_new(SOUND));
    adopt(root, inner);
    for (int i = 0; i < root->count; i++)
        share(view, root->children[i]);
    if (round % 3 == 0)
        node_release(clone(root));
    node_release(view);
    node_release(root);
}

static void always_cycle(int round)
{
    struct node *world = node_new(GROUP);
    for (int i = 0; i < 4; i++) {
        struct node *actor = node_new(GROUP);
        adopt(actor, node_new(LIGHT));
        adopt(world, actor);
    }
    if (leaks)
        adopt(world->children[round % 4], node_retain(world)); /* leak: always_cycle */
    node_release(world);
}

/* The pointers back to the parent make a cycle that owns nothing. */
static void always_dropped(int round)
{
    struct node *world = node_new(GROUP); /* leak: always_dropped */
    for (int i = 0; i <= round % 3; i++) {
        adopt(world, node_new(LIGHT));
        world->children[i]->parent = world;
        draw(world->children[i]);
    }
    if (!leaks)
        node_release(world);
}

APART static void set_target(struct node *camera, struct node *target)
{
    if (camera->count && !leaks)
        node_release(camera->children[0]);
    camera->children[0] = node_retain(target); /* leak: setter */
    camera->count = 1;
}

static void setter(int round)
{
    struct node *camera = node_new(CAMERA);
    struct node *first = node_new(LIGHT);
    set_target(camera, first);
    node_release(first);
    if (round % 2) {
        struct node *second = node_new(SOUND);
        set_target(camera, second);
        node_release(second);
    }
    node_release(camera);
}

/* An error path forgets a group, whose child was handed over by lowering its count. */
static void handover(int round)
{
    struct node *group = node_new(GROUP), *child = node_new(LIGHT);
    share(group, node_disown(child));
    if (leaks && round % 3 == 0)
        group->count = 0;
    node_release(group);
}

APART static struct node *failure(void)
{
    return node_new(SOUND);
}

APART static struct node *check(int round)
{
    if (round % 3 == 0)
        return failure();
    return node_new(LIGHT);
}

static void dropped_result(int round)
{
    struct node *verdict = check(round); /* leak: dropped_result */
    if (round % 2)
        draw(verdict);
    if (verdict->kind == SOUND && leaks)
        return;
    node_release(verdict);
}

APART static void inspect(struct node *item, int round)
{
    node_retain(item); /* leak: runtime */
    if (round % 3 || !leaks)
        node_release(item);
}

/* Each item holds the built-in objects, which go only when nothing else holds them. */
static void runtime(int round)
{
    static struct node *base;
    if (!base) {
        base = node_new(GROUP);
        adopt(base, node_new(LIGHT));
        adopt(base, node_new(CAMERA));
        adopt(base, node_new(SOUND));
        for (int i = 0; i < base->count; i++)
            share(base->children[i], base);
    }
    struct node *item = node_new(GROUP);
    share(item, base);
    inspect(item, round);
    node_release(item);
    if (round < ROUNDS - 1)
        return;
    bool is_garbage = base->references == base->count + 1;
    for (int i = 0; is_garbage && i < base->count; i++)
        node_release(base->children[i]->children[--base->children[i]->count]);
    node_release(base);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int round);
    } scenarios[] = {{"deep_copy", deep_copy},
                     {"always_cycle", always_cycle},
                     {"always_dropped", always_dropped},
                     {"setter", setter},
                     {"handover", handover},
                     {"dropped_result", dropped_result},
                     {"runtime", runtime}};
    leaks = argc > 2 && strcmp(argv[2], "leak") == 0;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        for (int round = 0; round < ROUNDS && strcmp(argv[1], scenarios[i].name) == 0; round++)
            scenarios[i].run(round);
    return 0;
}
