/* Retained sizes on random heaps without types, against taking each owner away. */
#include "capture/capture.h"
#include "owners/tree.h"
#include "suite.h"

#include <string.h>
#include <unistd.h>

enum { BLOCKS = 60, WORDS = 4, STRIDE_WORDS = 16, SITES = 5, ROOTS = 4, TRIALS = 300 };

static uint64_t heap[BLOCKS][STRIDE_WORDS];

static void add_roots(struct graph *graph, GRand *chance)
{
    static const char *const names[ROOTS] = {"a", "b", "c", "d"};
    for (uint32_t i = 0; i < ROOTS; i++) {
        g_array_append_vals(graph->roots, &(struct root){ROOT_GLOBAL, .name = names[i]}, 1);
        for (int count = g_rand_int_range(chance, 1, 3); count > 0; count--) {
            uint32_t target = (uint32_t)g_rand_int_range(chance, 0, BLOCKS);
            struct root_pointer pointer = {sizeof(uint64_t), (uintptr_t)heap[target], i + 1,
                                           target};
            g_array_append_val(graph->root_pointers, pointer);
        }
    }
}

static struct graph *random_graph(GRand *chance)
{
    struct capture capture = {.graph = graph_new(BLOCKS)};
    struct graph *graph = capture.graph;
    g_array_set_size(graph->sites, FIRST_OWN_SITE + SITES);
    memset(graph->sites->data, 0, graph->sites->len * sizeof(struct graph_site));
    memset(heap, 0, sizeof heap);
    double density = g_rand_double_range(chance, 0.2, 0.5);
    for (size_t i = 0; i < BLOCKS; i++) {
        for (size_t word = 0; word < WORDS; word++)
            if (g_rand_double(chance) < density)
                heap[i][word] = (uintptr_t)heap[g_rand_int_range(chance, 0, BLOCKS)];
        graph->nodes[graph->count++] = (struct node){
            (uintptr_t)heap[i], (WORDS + g_rand_int_range(chance, 0, 8)) * sizeof(uint64_t),
            .site = FIRST_OWN_SITE + g_rand_int_range(chance, 0, SITES)};
    }
    graph_index(graph);
    memory_open(&capture.memory, getpid());
    ck_assert(capture_edges(&capture));
    capture_close(&capture);
    add_roots(graph, chance);
    return graph;
}

static uint64_t visit(const struct tree *tree, uint32_t node, uint32_t removed_group, bool *is_seen)
{
    const struct graph *graph = tree->typing->graph;
    if (is_seen[node] || tree->group_of[node] == removed_group)
        return 0;
    is_seen[node] = true;
    uint64_t bytes = graph->nodes[node].bytes;
    GRAPH_EACH_EDGE (edge, graph, node)
        bytes += visit(tree, edge->target, removed_group, is_seen);
    return bytes;
}

static uint64_t reached_without(const struct tree *tree, const char *root, uint32_t group)
{
    const struct graph *graph = tree->typing->graph;
    bool is_seen[BLOCKS] = {false};
    uint64_t bytes = 0;
    for (unsigned i = 0; i < graph->root_pointers->len; i++) {
        struct root_pointer pointer = g_array_index(graph->root_pointers, struct root_pointer, i);
        if (g_strcmp0(graph_root(graph, pointer.root)->name, root) != 0)
            bytes += visit(tree, pointer.target, group, is_seen);
    }
    return bytes;
}

static void check_tree(const struct tree *tree)
{
    uint64_t reached = reached_without(tree, NULL, TOP), rooted = 0, blocks = 0;
    for (uint32_t i = 1; i < tree->branches->len; i++) {
        const struct branch *branch = tree_branch(tree, i), *root = branch;
        while (root->depth > 1)
            root = tree_branch(tree, root->parent);
        blocks += branch->count;
        if (root->root == ROOT_LOST)
            continue;
        rooted += branch->bytes;
        if (branch == root)
            ck_assert_uint_eq(branch->retained_bytes,
                              reached - reached_without(tree, root->name, TOP));
        /* A folded list has members elsewhere in the tree, so a group may free more than it says.
         */
        if (branch->count)
            ck_assert(branch->bytes <= branch->retained_bytes &&
                      branch->retained_bytes <= reached - reached_without(tree, NULL, i));
    }
    ck_assert_uint_eq(rooted, reached);
    ck_assert_uint_eq(blocks, BLOCKS);
}

START_TEST(an_owner_retains_what_would_be_freed_without_it)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(struct typed_load));
    static const struct typed_call calls[(FIRST_OWN_SITE + SITES) * TYPED_CALLS];
    struct type_knowledge knowledge;
    type_knowledge_init(&knowledge);
    for (int trial = 0; trial < TRIALS; trial++) {
        struct graph *graph = random_graph(chance);
        struct typing typing = {.graph = graph, .loads = loads, .knowledge = &knowledge};
        struct claims claims;
        struct tree tree;
        typing_find(&typing, calls);
        claims_find(&claims, &typing);
        tree_grow(&tree, &claims);
        tree_weigh(&tree, &claims);
        check_tree(&tree);
        tree_clear(&tree);
        claims_clear(&claims);
        typing_clear(&typing);
        graph_free(graph);
    }
    type_knowledge_clear(&knowledge);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, an_owner_retains_what_would_be_freed_without_it);
}
