/* The edges of a heap snapshot, captured from blocks in this process's own memory. */
#include "capture/capture.h"
#include "suite.h"

#include <string.h>
#include <unistd.h>

enum { BLOCKS = 4, BLOCK_WORDS = 8, STRIDE_WORDS = 16 };

static uint64_t heap[BLOCKS][STRIDE_WORDS];
static struct graph *graph;

static uint64_t address_of(size_t block, size_t word)
{
    return (uintptr_t)&heap[block][word];
}

static void capture_heap(void)
{
    struct capture capture = {.graph = graph = graph_new(BLOCKS)};
    g_array_set_size(graph->sites, FIRST_OWN_SITE + 1);
    for (size_t i = BLOCKS; i-- > 0;)
        graph->nodes[graph->count++] =
            (struct node){address_of(i, 0), BLOCK_WORDS * sizeof(uint64_t), .site = FIRST_OWN_SITE};
    graph_index(graph);
    memory_open(&capture.memory, getpid());
    ck_assert(capture_edges(&capture));
    capture_close(&capture);
    ck_assert_pstr_eq(graph_flaw(graph), NULL);
}

/* "offset>target+offset" for each. */
static void assert_edges(uint32_t node, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    GRAPH_EACH_EDGE (edge, graph, node)
        g_string_append_printf(
            text, "%u>%u+%d ", edge->offset, (unsigned)edge->target,
            (int)(graph_edge_address(graph, edge) - address_of(edge->target, 0)));
    ck_assert_str_eq(text->str, expected);
}

START_TEST(edges_keep_both_offsets_and_their_repeats)
{
    heap[0][1] = heap[0][2] = address_of(1, 0);
    heap[0][3] = address_of(0, 5);
    heap[0][4] = address_of(2, 3) | UINT64_C(0xabcd) << 48;
    memcpy((char *)heap[1] + 3, &(uint64_t){address_of(3, 0)}, sizeof(uint64_t));
    capture_heap();
    assert_edges(0, "8>1+0 16>1+0 32>2+24 ");
    assert_edges(1, "3>3+0 ");
    graph_free(graph);
}
END_TEST

START_TEST(only_an_empty_array_is_reached_by_its_end)
{
    heap[1][BLOCK_WORDS - 1] = 7;
    heap[0][0] = address_of(1, BLOCK_WORDS);
    heap[0][1] = address_of(2, BLOCK_WORDS);
    heap[3][2] = address_of(1, 1);
    capture_heap();
    assert_edges(0, "8>2+64 ");
    assert_edges(3, "16>1+8 ");

    graph->edges[1].target = 3;
    ck_assert_ptr_nonnull(graph_flaw(graph));
    graph_free(graph);
}
END_TEST

static void clear_heap(void)
{
    memset(heap, 0, sizeof heap);
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, clear_heap, NULL);
    tcase_add_test(tests, edges_keep_both_offsets_and_their_repeats);
    tcase_add_test(tests, only_an_empty_array_is_reached_by_its_end);
}
