/*
 * Trees of counted nodes that name no holders. The first argument chooses a mistake, and a second
 * gives the leaves a type of their own.
 */
#include <track.h>

#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))

enum { LEVELS = 30, MOST_CHILDREN = 3 };

struct node {
    int count, child_count;
    struct node *children[MOST_CHILDREN], *observed;
    struct node *parent; /* weak */
};

static const char *mistake = "", *leaf_type = "Node";
static unsigned seed = 1;

static unsigned draw_below(unsigned limit)
{
    seed = seed * 1103515245 + 12345;
    return (seed >> 16) % limit;
}

static bool slips(const char *name)
{
    return strstr(mistake, name) && draw_below(4) == 0;
}

APART static struct node *node_ref(struct node *node)
{
    track_ref(node, NULL);
    node->count++;
    return node;
}

APART static void node_unref(struct node *node)
{
    track_unref(node, NULL);
    if (--node->count)
        return;
    track_destroy(node);
    for (int i = 0; i < node->child_count; i++) {
        node->children[i]->parent = NULL;
        if (!slips("destructor"))
            node_unref(node->children[i]);
    }
    if (node->observed)
        node_unref(node->observed);
    free(node);
}

APART static struct node *node_new(const char *type)
{
    struct node *node = calloc(1, sizeof *node);
    if (!node)
        abort();
    track_create(node, type, NULL, 1);
    node_ref(node);
    return node;
}

APART static void attach(struct node *parent, struct node *child)
{
    child->parent = parent;
    parent->children[parent->child_count++] = node_ref(child); /* destructor */
}

APART static void grow(struct node *parent, int depth)
{
    for (unsigned i = 0, children = 1 + draw_below(MOST_CHILDREN); i < children; i++) {
        struct node *child = node_new(depth ? "Node" : leaf_type);
        if (depth)
            grow(child, depth - 1);
        attach(parent, child);
        node_unref(child);
    }
}

APART static void animate(struct node *node)
{
    node_ref(node); /* animation */
    if (!slips("animation"))
        node_unref(node);
}

APART static void play(struct node *root)
{
    for (unsigned i = 0, times = draw_below(3); i < times; i++)
        animate(root);
    if (slips("listener"))
        node_ref(root); /* listener */
    if (slips("cycle"))
        root->children[0]->observed = node_ref(root); /* cycle */
}

int main(int argc, char **argv)
{
    mistake = argc > 1 ? argv[1] : mistake;
    leaf_type = argc > 2 ? argv[2] : leaf_type;
    for (int level = 0; level < LEVELS; level++) {
        struct node *root = node_new("Node");
        grow(root, 1);
        play(root);
        node_unref(root);
        track_cycle("menu");
    }
    return 0;
}
