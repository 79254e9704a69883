/* Objects that a free list gives a new life, so that one block has many first references. */
#include <stdlib.h>

#define APART __attribute__((noinline))

struct node {
    int references;
    struct node *next;
    long payload[4];
};

static struct node *unused;
static struct node *volatile current;

APART static struct node *node_new(void)
{
    struct node *node = unused;
    if (node)
        unused = node->next;
    else
        node = malloc(sizeof *node);
    node->next = NULL;
    node->references = 1;
    return node;
}

APART static void node_release(struct node *node)
{
    if (--node->references > 0)
        return;
    node->next = unused;
    unused = node;
}

APART static void show(struct node *node)
{
    node->references++;
    current = node;
    node_release(current);
    current = NULL;
}

APART static void warm_up(void)
{
    struct node *nodes[40];
    for (int i = 0; i < 40; i++)
        show(nodes[i] = node_new());
    for (int i = 0; i < 40; i++)
        node_release(nodes[i]);
}

APART static void work(int forgets)
{
    struct node *node = node_new(); /* GUILTY */
    show(node);
    if (!forgets)
        node_release(node);
}

int main(int argc, char **argv)
{
    (void)argv;
    warm_up();
    for (int round = 0; round < 60; round++)
        work(argc > 1 && round % 3 == 0);
    return 0;
}
