/* Goes through everything that can hold a block, the most telling roots first. */
#include "scan/scan.h"

#include "blocks/mappings.h"
#include "state/modules.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), CHUNK_ALIGNMENT = 2 * WORD };

struct source {
    struct scan *scan;
    struct root root;
    uint32_t number;      /* of the root, once it has reached something */
    uint32_t array;       /* the root of a large global, */
    uint64_t array_until; /* which goes on at least to here */
};

/* glibc's lists point at the header of a free chunk, which overlaps the block before it. */
static bool is_chunk_header(const struct scan *scan, uint64_t address, uint64_t word,
                            const struct node *node)
{
    return span_contains(scan->layout.c_library, address) && word % CHUNK_ALIGNMENT == 0 &&
           word > node->start && word + WORD >= node_end(node);
}

static uint32_t root_at(struct source *source, uint64_t address)
{
    struct scan *scan = source->scan;
    if (address < source->array_until)
        return source->array;
    uint64_t inside;
    const char *variable = source->root.kind == ROOT_MODULE
                               ? modules_variable(scan->process->modules, address, &inside)
                               : NULL;
    if (!variable)
        return source->number = source->number ?: scan_root_number(scan, source->root);
    source->array = scan_root_number(
        scan, (struct root){.kind = ROOT_GLOBAL, .name = variable, .module = source->root.module});
    /* Looking up a name for each element of a large table would take most of the scan. */
    uint64_t further;
    if (inside && modules_variable(scan->process->modules, address + inside, &further) &&
        further == 2 * inside)
        source->array_until = address + inside;
    return source->array;
}

static void take_pointer(struct source *source, uint64_t address, uint64_t word, uint32_t node)
{
    const struct graph *graph = &source->scan->graph;
    if (node != NO_NODE && !graph->nodes[node].root &&
        !is_chunk_header(source->scan, address, word, &graph->nodes[node]))
        scan_reach(source->scan, node, root_at(source, address));
}

static void take_words(uint64_t address, const uint64_t *words, size_t bytes, void *context)
{
    struct source *source = context;
    const struct graph *graph = &source->scan->graph;
    for (size_t i = 0; i < bytes / WORD; i++) {
        if (!graph_may_contain(graph, words[i]))
            continue;
        uint32_t node = graph_find(graph, words[i]);
        take_pointer(source, address + i * WORD, words[i], node);
        node = graph_find_empty_array(graph, words[i], node);
        if (node != NO_NODE && graph->nodes[node].ends_in_zero)
            take_pointer(source, address + i * WORD, words[i], node);
    }
}

static void take_memory(uint64_t address, const uint64_t *words, size_t bytes, void *context)
{
    struct source *source = context;
    const struct graph *graph = &source->scan->graph;
    take_words(address, words, bytes, source);
    size_t at = 0;
    for (uint32_t node; (node = graph_next_packed(graph, words, bytes, &at)) != NO_NODE;)
        take_pointer(source, address + at - 1, graph->nodes[node].start, node);
}

/* A large block has a mapping of its own, which the kernel may merge with any other. */
static void take_between_blocks(struct source *source, struct wire_span span,
                                const struct area *area)
{
    const struct graph *graph = &source->scan->graph;
    for (uint32_t node = graph_first_after(graph, span.start); span.start < span.end; node++) {
        uint64_t end = node < graph->count ? MIN(graph->nodes[node].start, span.end) : span.end;
        memory_each_window(&source->scan->memory, (struct wire_span){span.start, end}, area,
                           take_memory, source);
        span.start = end < span.end ? node_end(&graph->nodes[node]) : span.end;
    }
}

static void take_span(struct scan *scan, struct wire_span span, struct root root)
{
    struct source source = {.scan = scan, .root = root};
    const GArray *areas = scan->memory.areas;
    for (unsigned i = spans_first_after(areas, span.start); i < areas->len; i++) {
        const struct area *area = &g_array_index(areas, struct area, i);
        if (area->span.start >= span.end)
            break;
        struct wire_span rest = span_overlap(area->span, span), part;
        while (spans_next_gap(scan->no_roots, &rest, &part))
            take_between_blocks(&source, part, area);
    }
    spans_add(scan->no_roots, span);
}

static const char *file_name(const struct scan *scan, const struct area *area)
{
    if (!area->has_file || g_str_has_prefix(area->name, "/dev/zero"))
        return NULL;
    g_autofree char *name = g_utf8_make_valid(strrchr(area->name, '/') + 1, -1);
    return run_text(scan->process->run, name);
}

/* A module's zero-filled globals follow its file's last page, in an anonymous area. */
static void take_globals(struct scan *scan)
{
    const struct area *areas = (const struct area *)(const void *)scan->memory.areas->data;
    for (const struct area *area = areas; area < areas + scan->memory.areas->len; area++) {
        if (!area->has_file || area->shared)
            continue;
        struct wire_span span = area->span;
        if (area->writable)
            span.end = MAX(span.end, modules_end_of(scan->process->modules, span.start));
        take_span(scan, span,
                  (struct root){
                      .kind = ROOT_MODULE, .name = file_name(scan, area), .module = area->name});
    }
}

static struct root thread_root(const struct scan *scan, pid_t tid)
{
    if (tid == scan->process->identity->pid)
        return (struct root){.kind = ROOT_THREAD};
    g_autofree char *title = tid > 0 ? thread_file(tid, "comm") : NULL;
    g_autofree char *valid = g_utf8_make_valid(title ? g_strchomp(title) : "", -1);
    g_autofree char *name =
        title ? g_strdup_printf("%s (tid %d)", valid, tid) : g_strdup("that was never joined");
    return (struct root){.kind = ROOT_THREAD, .name = run_text(scan->process->run, name)};
}

static void take_threads(struct scan *scan)
{
    for (unsigned i = 0; i < scan->homes->len; i++) {
        const struct thread_home *home = &g_array_index(scan->homes, struct thread_home, i);
        take_span(scan, home->span, thread_root(scan, home->tid));
    }
    for (unsigned i = 0; i < scan->threads.all->len; i++) {
        const struct thread *thread = &g_array_index(scan->threads.all, struct thread, i);
        struct source source = {.scan = scan, .root = thread_root(scan, thread->tid)};
        take_words(0, (const uint64_t *)(const void *)thread->registers->data,
                   thread->registers->len * WORD, &source);
        take_words(0, &thread->stack, WORD, &source);
    }
}

static void take_mapping(const struct holder_memory *mapping, void *scan)
{
    take_span(scan, (struct wire_span){mapping->start, mapping->start + mapping->bytes},
              (struct root){.kind = ROOT_MAPPING, .stack = mapping->allocated});
}

static void take_mappings(struct scan *scan)
{
    mappings_each(scan->process->blocks->mappings, take_mapping, scan);
    /* Without a list of its inherited blocks, a child's nameless memory is mostly those. */
    enum root_kind nameless =
        scan->process->scan_notes->knows_inherited ? ROOT_MAPPING : ROOT_PARENT;
    for (unsigned i = 0; i < scan->memory.areas->len; i++) {
        const struct area *area = &g_array_index(scan->memory.areas, struct area, i);
        const char *name = file_name(scan, area);
        take_span(scan, area->span,
                  (struct root){.kind = name ? ROOT_MAPPING : nameless, .name = name});
    }
}

void scan_take_roots(struct scan *scan)
{
    static void (*const steps[])(struct scan *) = {take_globals, take_threads, take_mappings,
                                                   scan_take_exempt_blocks};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        steps[i](scan);
        scan_follow(scan);
    }
}
