/* Leaves N blocks alive, in one list that visits them in random order, and loses a short list. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct node {
    struct node *next, *other;
    uint64_t value;
};

struct node *volatile head;

int main(int argc, char **argv)
{
    enum { LOST = 1000 };
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    struct node **nodes = count > LOST ? malloc(count * sizeof *nodes) : NULL;
    if (!nodes)
        return 1;
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        size_t place = (seed >> 24) % (i + 1);
        nodes[i] = place < i ? nodes[place] : NULL;
        nodes[place] = calloc(1, sizeof **nodes);
    }
    for (size_t i = 1; i < count; i++) {
        nodes[i - 1]->next = i == LOST ? NULL : nodes[i];
        nodes[i]->other = i > LOST ? nodes[i - 1] : NULL;
    }
    head = nodes[LOST];
    free(nodes);
    printf("%zu\n", LOST * sizeof **nodes);
    return 0;
}
