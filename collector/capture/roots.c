/* Goes through everything that can hold a block, the most telling roots first. */
#include "capture/capture.h"

#include "blocks/blocks.h"
#include "capture/pointers.h"
#include "state/modules.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), CHUNK_ALIGNMENT = 2 * WORD };

struct source {
    struct capture *capture;
    struct root root;
    uint32_t number;      /* of the root, once it has a pointer */
    uint32_t array;       /* the root of a large global, */
    uint64_t array_until; /* which goes on at least to here */
};

static const struct loaded_module *module_around(const struct capture *capture, uint64_t address)
{
    unsigned index = spans_first_after(capture->modules, address);
    const struct loaded_module *module =
        index < capture->modules->len
            ? &g_array_index(capture->modules, struct loaded_module, index)
            : NULL;
    return module && span_contains(module->span, address) ? module : NULL;
}

static char *variable_at(const struct capture *capture, uint64_t address, uint64_t *inside)
{
    const struct loaded_module *module = module_around(capture, address);
    return module ? variables_name(module->variables, address - module->bias, inside) : NULL;
}

static uint32_t root_at(struct source *source, uint64_t address)
{
    struct capture *capture = source->capture;
    if (address < source->array_until)
        return source->array;
    uint64_t inside, further;
    g_autofree char *variable =
        source->root.kind == ROOT_MODULE ? variable_at(capture, address, &inside) : NULL;
    if (!variable)
        return source->number = source->number ?: capture_root_number(capture, source->root);
    source->array = capture_root_number(
        capture,
        (struct root){.kind = ROOT_GLOBAL, .name = variable, .module = source->root.module});
    /* Looking up a name for each element of a large table would take most of the scan. */
    g_autofree char *same = inside ? variable_at(capture, address + inside, &further) : NULL;
    if (same && further == 2 * inside)
        source->array_until = address + inside;
    return source->array;
}

/* glibc's lists point at the header of a free chunk, which overlaps the block before it. */
static bool is_chunk_header(const struct capture *capture, uint64_t address, uint64_t word,
                            const struct node *node)
{
    return span_contains(capture->layout.c_library, address) && word % CHUNK_ALIGNMENT == 0 &&
           word > node->start && word + WORD >= node_end(node);
}

static void take_pointer(struct source *source, uint64_t address, uint64_t word, uint32_t node)
{
    struct graph *graph = source->capture->graph;
    if (node == NO_NODE || is_chunk_header(source->capture, address, word, &graph->nodes[node]))
        return;
    /* A stack may have had a pool on it, and has its own variables there now. */
    if (source->capture->left_pointers.count && source->root.kind != ROOT_THREAD &&
        capture_is_left_pointer(source->capture, NO_NODE, address, word, node))
        return;
    struct root_pointer pointer = {address, without_tag(word), root_at(source, address), node};
    g_array_append_val(graph->root_pointers, pointer);
}

static void take_words(uint64_t address, const uint64_t *words, size_t count, struct source *source)
{
    struct graph *graph = source->capture->graph;
    for (size_t i = 0; i < count; i++) {
        if (graph_region(graph, words[i]) & REGION_HAS_TAGGED_SPAN && address)
            graph_offer_tag(graph, address + i * WORD, words[i], 0);
        if (!graph_may_contain(graph, words[i]))
            continue;
        uint32_t node = graph_find(graph, words[i]);
        take_pointer(source, address + i * WORD, words[i], node);
        node = find_empty_array(graph, words[i], node);
        if (node != NO_NODE && graph->nodes[node].ends_in_zero)
            take_pointer(source, address + i * WORD, words[i], node);
    }
}

static void take_memory(uint64_t address, const uint64_t *words, size_t bytes, void *context)
{
    struct source *source = context;
    const struct graph *graph = source->capture->graph;
    take_words(address, words, bytes / WORD, source);
    size_t at = 0;
    for (uint32_t node; (node = find_packed_pointer(graph, words, bytes, &at)) != NO_NODE;)
        take_pointer(source, address + at - 1, graph->nodes[node].start, node);
}

/* A large block has a mapping of its own, which the kernel may merge with any other. */
static void take_between_blocks(struct source *source, struct wire_span span,
                                const struct area *area)
{
    const struct graph *graph = source->capture->graph;
    for (uint32_t node = graph_first_after(graph, span.start); span.start < span.end; node++) {
        if (node < graph->count && graph->nodes[node].site == ANCHOR_SITE)
            continue;
        uint64_t end = node < graph->count ? MIN(graph->nodes[node].start, span.end) : span.end;
        if (span.start < end)
            memory_each_window(&source->capture->memory, (struct wire_span){span.start, end}, area,
                               take_memory, source);
        span.start = end < span.end ? node_end(&graph->nodes[node]) : span.end;
    }
}

static void take_span(struct capture *capture, struct wire_span span, struct root root)
{
    struct source source = {.capture = capture, .root = root};
    const GArray *areas = capture->areas.all;
    for (unsigned i = spans_first_after(areas, span.start); i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        if (area->span.start >= span.end)
            break;
        struct wire_span rest = span_overlap(area->span, span), part;
        while (spans_next_gap(capture->no_roots, &rest, &part))
            take_between_blocks(&source, part, area);
    }
    spans_add(capture->no_roots, span);
}

static char *file_name(const struct area *area)
{
    if (!area->has_file || g_str_has_prefix(area->name, "/dev/zero"))
        return NULL;
    return g_utf8_make_valid(strrchr(area->name, '/') + 1, -1);
}

/* A module's zero-filled globals follow its file's last page, in an anonymous area. */
static void take_globals(struct capture *capture)
{
    AREAS_EACH (area, &capture->areas) {
        if (!area->has_file || area->shared)
            continue;
        struct wire_span span = area->span;
        const struct loaded_module *module = module_around(capture, span.start);
        if (area->writable && module)
            span.end = MAX(span.end, module->span.end);
        g_autofree char *name = file_name(area);
        take_span(capture, span,
                  (struct root){.kind = ROOT_MODULE, .name = name, .module = area->name});
    }
}

/* NULL for the main thread. */
static char *thread_title(const struct capture *capture, pid_t tid)
{
    const struct thread *thread = capture_thread(capture, tid);
    if (tid == capture->pid)
        return NULL;
    if (!thread || !thread->name)
        return g_strdup("that was never joined");
    g_autofree char *name = g_utf8_make_valid(thread->name, -1);
    return g_strdup_printf("%s (tid %d)", g_strchomp(name), tid);
}

static void take_threads(struct capture *capture)
{
    for (unsigned i = 0; i < capture->homes->len; i++) {
        const struct thread_home *home = &g_array_index(capture->homes, struct thread_home, i);
        g_autofree char *title = thread_title(capture, home->tid);
        take_span(capture, home->span, (struct root){.kind = ROOT_THREAD, .name = title});
    }
    for (unsigned i = 0; i < capture->threads->len; i++) {
        const struct thread *thread = &g_array_index(capture->threads, struct thread, i);
        g_autofree char *title = thread_title(capture, thread->tid);
        struct source source = {.capture = capture, .root = {.kind = ROOT_THREAD, .name = title}};
        take_words(0, (const uint64_t *)(const void *)thread->registers->data,
                   thread->registers->len, &source);
        take_words(0, &thread->stack, 1, &source);
    }
}

static void take_mappings(struct capture *capture)
{
    for (unsigned i = 0; i < capture->mappings->len; i++) {
        struct holder_memory mapping = g_array_index(capture->mappings, struct holder_memory, i);
        take_span(capture, (struct wire_span){mapping.start, mapping.start + mapping.bytes},
                  (struct root){.kind = ROOT_MAPPING, .stack = mapping.allocated});
    }
    /* Without a list of its inherited blocks, a child's nameless memory is mostly those. */
    enum root_kind nameless = capture->allocator_spans ? ROOT_MAPPING : ROOT_PARENT;
    AREAS_EACH (area, &capture->areas) {
        g_autofree char *name = file_name(area);
        take_span(capture, area->span,
                  (struct root){.kind = name ? ROOT_MAPPING : nameless, .name = name});
    }
}

/* They count even where nothing else would, as in a block or in an allocator's memory. */
static void take_root_regions(struct capture *capture)
{
    struct source source = {.capture = capture, .root.kind = ROOT_KEPT};
    const GArray *areas = capture->areas.all;
    for (unsigned i = 0; i < capture->root_regions->len; i++) {
        struct wire_span span = g_array_index(capture->root_regions, struct wire_span, i);
        span.start += -span.start % WORD;
        for (unsigned k = spans_first_after(areas, span.start); k < areas->len; k++) {
            const struct area *area = &g_array_index(areas, struct area, k);
            if (MAX(area->span.start, span.start) >= span.end)
                break;
            memory_each_window(&capture->memory, span_overlap(area->span, span), area, take_memory,
                               &source);
        }
    }
}

bool capture_blind_roots(struct capture *capture)
{
    struct memory *memory = &capture->memory;
    g_autoptr(GArray) blind = memory->blind_spans;
    memory->blind_spans = spans_new();
    memory->may_fill_holes = true;
    for (unsigned i = 0; i < blind->len; i++) {
        struct wire_span span = g_array_index(blind, struct wire_span, i);
        spans_remove(capture->no_roots, span);
        take_span(capture, span, (struct root){.kind = ROOT_MAPPING});
    }
    graph_sort_tags(capture->graph);
    return blind->len > 0;
}

void capture_roots(struct capture *capture)
{
    take_globals(capture);
    take_threads(capture);
    take_mappings(capture);
    take_words(0, (const uint64_t *)(const void *)capture->kernel_words->data,
               capture->kernel_words->len,
               &(struct source){.capture = capture, .root.kind = ROOT_KERNEL});
    take_words(0, (const uint64_t *)(const void *)capture->ignored->data, capture->ignored->len,
               &(struct source){.capture = capture, .root.kind = ROOT_KEPT});
    take_root_regions(capture);
    graph_sort_tags(capture->graph);
}
