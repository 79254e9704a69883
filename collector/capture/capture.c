/* Gathers what a capture needs from the process and from the collector, and runs its steps. */
#include "capture/capture.h"

#include "blocks/mappings.h"
#include "state/modules.h"

#include <errno.h>
#include <stdlib.h>

enum { STAT_START_OF_BREAK = 47, MOST_VECTOR_WORDS = 512 };

const char capture_process_is_gone[] = "the process ended during the scan";

static guint root_hash(const void *key)
{
    const struct root *root = key;
    return g_direct_hash(root->name) * 31 + root->stack;
}

static gboolean root_equal(const void *left, const void *right)
{
    const struct root *a = left, *b = right;
    return a->kind == b->kind && a->name == b->name && a->stack == b->stack;
}

static void clear_thread(void *pointer)
{
    struct thread *thread = pointer;
    g_array_unref(thread->registers);
    g_free(thread->name);
}

bool capture_open(struct capture *capture, const struct process *process, pid_t waiting,
                  uint64_t caller)
{
    *capture =
        (struct capture){.layout_address = process->scan_notes->layout,
                         .pid = process->identity->pid,
                         .waiting = waiting,
                         .threads = g_array_new(FALSE, FALSE, sizeof(struct thread)),
                         .mappings = g_array_new(FALSE, FALSE, sizeof(struct holder_memory)),
                         .ignored = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                         .root_regions = g_array_copy(process->scan_notes->root_regions),
                         .root_numbers = g_hash_table_new_full(root_hash, root_equal, g_free, NULL),
                         .no_roots = spans_new(),
                         .homes = g_array_new(FALSE, FALSE, sizeof(struct thread_home))};
    g_array_set_clear_func(capture->threads, clear_thread);
    struct memory *memory = &capture->memory;
    memory_open(memory, waiting ?: process_live_thread(capture->pid) ?: capture->pid);
    errno = 0;
    return memory_read(memory, capture->layout_address, &capture->layout, sizeof capture->layout) &&
           capture->layout.magic == WIRE_LAYOUT_MAGIC &&
           (!waiting || memory_read(memory, caller, &capture->caller, sizeof capture->caller));
}

void capture_close(struct capture *capture)
{
    GArray **arrays[] = {
        &capture->threads,         &capture->modules,       &capture->mappings,
        &capture->allocator_spans, &capture->program_spans, &capture->ignored,
        &capture->anchors,         &capture->no_roots,      &capture->homes,
        &capture->kernel_words,    &capture->frames,        &capture->root_regions};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_clear_pointer(arrays[i], g_array_unref);
    g_clear_pointer(&capture->root_numbers, g_hash_table_unref);
    map_clear(&capture->left_pointers);
    map_clear(&capture->freed);
    areas_clear(&capture->areas);
    if (capture->memory.window)
        memory_close(&capture->memory);
}

static struct thread waiting_thread(struct capture *capture)
{
    const struct wire_caller *caller = &capture->caller;
    GArray *registers = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_array_append_vals(registers, caller->registers, WIRE_SAVED_REGISTERS);
    uint64_t vectors[MOST_VECTOR_WORDS];
    size_t bytes = MIN(caller->vectors.end - caller->vectors.start, sizeof vectors);
    if (memory_read(&capture->memory, caller->vectors.start, vectors, bytes))
        g_array_append_vals(registers, vectors, (guint)(bytes / sizeof *vectors));
    return (struct thread){.tid = capture->waiting,
                           .stack = caller->stack,
                           .registers = registers,
                           .frame = caller->frame};
}

static void add_thread(struct capture *capture, struct thread thread)
{
    thread.name = thread.tid == capture->pid ? NULL : thread_file(thread.tid, "comm");
    g_array_append_val(capture->threads, thread);
}

void capture_take_threads(struct capture *capture, const struct threads *stopped)
{
    for (unsigned i = 0; i < stopped->all->len; i++) {
        struct thread thread = g_array_index(stopped->all, struct thread, i);
        g_array_ref(thread.registers);
        add_thread(capture, thread);
    }
    if (capture->waiting)
        add_thread(capture, waiting_thread(capture));
    g_autofree char *start = thread_stat_field(capture->memory.tid, STAT_START_OF_BREAK);
    capture->start_of_break = start ? strtoull(start, NULL, 10) : 0;
}

const struct thread *capture_thread(const struct capture *capture, pid_t tid)
{
    for (unsigned i = 0; i < capture->threads->len; i++)
        if (g_array_index(capture->threads, struct thread, i).tid == tid)
            return &g_array_index(capture->threads, struct thread, i);
    return NULL;
}

uint32_t capture_root_number(struct capture *capture, struct root root)
{
    struct graph *graph = capture->graph;
    root.name = root.name ? g_string_chunk_insert_const(graph->names, root.name) : NULL;
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(capture->root_numbers, &root));
    if (!number) {
        number = graph->roots->len;
        root.module = root.module ? g_string_chunk_insert_const(graph->names, root.module) : NULL;
        g_array_append_val(graph->roots, root);
        g_hash_table_insert(capture->root_numbers, g_memdup2(&root, sizeof root),
                            GUINT_TO_POINTER(number));
    }
    return number;
}

/* The loader and the allocator keep their own blocks in memory that is no root. */
static bool is_runtime(const struct capture *capture, const struct process *process, stack_id stack)
{
    module_id loader = modules_id_of(process->modules, capture->layout.loader.start);
    module_id allocator = modules_id_of(process->modules, capture->layout.allocator.start);
    size_t depth;
    const address_id *addresses = stacks_addresses(process->run->stacks, stack, &depth);
    /* Further out than the first frame, the loader is merely calling a constructor. */
    for (size_t i = 0; i < (allocator ? depth : MIN(depth, 1)); i++) {
        module_id module = symbols_module_of(process->run->symbols, addresses[i]);
        if (module && (module == allocator || (module == loader && i == 0)))
            return true;
    }
    return false;
}

static uint32_t add_site(struct capture *capture, uint32_t id, stack_id stack,
                         enum root_kind exempt)
{
    struct graph_site site = {
        id, stack,
        .exempting_root = exempt ? capture_root_number(capture, (struct root){.kind = exempt}) : 0};
    return g_array_append_val(capture->graph->sites, site)->len - 1;
}

uint32_t capture_add_site(struct capture *capture, const struct process *process,
                          const struct site *site)
{
    enum root_kind exempt = site->key.kept                                  ? ROOT_KEPT
                            : is_runtime(capture, process, site->key.stack) ? ROOT_RUNTIME
                                                                            : ROOT_NONE;
    uint32_t number = add_site(capture, site->id, site->key.stack, exempt);
    struct graph_site *added = &g_array_index(capture->graph->sites, struct graph_site, number);
    added->is_carved = site->key.allocator != WIRE_ALLOCATOR_HEAP;
    added->has_cells = process->run->allocators.have_one_size >> site->key.allocator & 1;
    return number;
}

/* Gives the graph's site for each cohort of blocks. */
static uint32_t *add_sites(struct capture *capture, const struct process *process,
                           GHashTable *numbers)
{
    const struct sites *sites = &process->blocks->sites;
    add_site(capture, 0, 0, ROOT_PARENT);  /* INHERITED_SITE */
    add_site(capture, 0, 0, ROOT_RUNTIME); /* ANCHOR_SITE */
    for (unsigned i = 0; i < sites->all->len; i++) {
        struct site *site = sites->all->pdata[i];
        if (site->key.space != SPACE_HEAP || !site->live.count)
            continue;
        g_hash_table_insert(numbers, site,
                            GUINT_TO_POINTER(capture_add_site(capture, process, site)));
    }
    uint32_t *by_cohort = g_new(uint32_t, sites->cohort_array->len);
    for (unsigned i = 0; i < sites->cohort_array->len; i++)
        by_cohort[i] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, sites->cohorts[i].site));
    return by_cohort;
}

void capture_add_node(struct capture *capture, uint64_t start, uint64_t bytes, uint32_t site)
{
    struct graph *graph = capture->graph;
    const uint64_t most_bytes = (UINT64_C(1) << NODE_BYTES_BITS) - 1;
    if (start == without_tag(start))
        graph->nodes[graph->count++] =
            (struct node){.start = start, .bytes = MIN(bytes, most_bytes), .site = site};
}

static void add_nodes(struct capture *capture, const struct process *process)
{
    const struct block_table *table = &process->blocks->heap.table;
    const struct scan_notes *notes = process->scan_notes;
    struct graph *graph = capture->graph;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autofree uint32_t *by_cohort = add_sites(capture, process, numbers);
    if (process->blocks->heap.carving)
        capture_take_stores(capture, process, numbers);
    MAP_EACH (struct block, block, &table->blocks)
        if (block->state == BLOCK_LIVE)
            capture_add_node(capture, block->address, block_bytes(table, block),
                             by_cohort[block->cohort]);
    for (uint32_t i = 0; i < graph->count && !address_set_is_empty(&notes->ignored); i++) {
        address_set_find(&notes->ignored, graph->nodes[i].start, graph->nodes[i].bytes ?: 1,
                         notes->found);
        g_array_append_vals(capture->ignored, notes->found->data, notes->found->len > 0);
    }
    MAP_EACH (struct inherited_block, block, &notes->inherited)
        if (!map_find(&table->blocks, block->start))
            capture_add_node(capture, block->start, block->bytes, INHERITED_SITE);
}

static void add_mapping(const struct holder_memory *mapping, void *mappings)
{
    g_array_append_vals(mappings, mapping, 1);
}

static void note_freed(struct capture *capture, const struct block_table *table)
{
    capture->finds_older = true;
    capture->freed = MAP_OF(uint64_t);
    map_reserve(&capture->freed, table->blocks.count - table->live);
    MAP_EACH (struct block, block, &table->blocks)
        if (block->state == BLOCK_FREED)
            map_insert(&capture->freed, block->address);
}

void capture_take_blocks(struct capture *capture, const struct process *process, GArray *anchors)
{
    const struct scan_notes *notes = process->scan_notes;
    capture->anchors = anchors;
    capture->graph = graph_new(process->blocks->heap.table.live + notes->inherited.count +
                               carving_store_count(process->blocks->heap.carving) +
                               (anchors ? anchors->len : 0));
    capture->graph->frames = capture->frames ? g_array_ref(capture->frames) : NULL;
    capture->modules = modules_list(process->modules);
    mappings_each(process->blocks->mappings, add_mapping, capture->mappings);
    if (process->run->options.attaches && !capture->layout.allocator.start)
        note_freed(capture, &process->blocks->heap.table);
    if (notes->knows_inherited) {
        capture->allocator_spans = g_array_copy(notes->allocator_spans);
        capture->program_spans = g_array_copy(notes->program_spans);
    }
    add_nodes(capture, process);
}

static void add_anchors(struct capture *capture)
{
    struct graph *graph = capture->graph;
    uint32_t blocks = graph->count;
    for (unsigned i = 0; capture->anchors && i < capture->anchors->len; i++) {
        uint64_t address = g_array_index(capture->anchors, uint64_t, i);
        if (graph_find(graph, address) == NO_NODE)
            capture_add_node(capture, address, 0, ANCHOR_SITE);
    }
    if (graph->count > blocks)
        graph_index(graph);
}

/* Memory that is gone reads as zeros, which would make everything look lost. */
bool capture_is_still_there(struct capture *capture)
{
    uint64_t magic;
    return !capture->has_died &&
           memory_read(&capture->memory, capture->layout_address, &magic, sizeof magic) &&
           magic == WIRE_LAYOUT_MAGIC;
}

const char *capture_read(struct capture *capture)
{
    if (!capture->areas.all && !areas_list(&capture->areas, capture->memory.tid, false))
        return capture_is_still_there(capture) ? "its list of mappings in /proc cannot be read"
                                               : capture_process_is_gone;
    struct graph *graph = capture->graph;
    if (graph->count >= INT32_MAX || graph->sites->len >= NO_SITE)
        return "it has more blocks than the collector can scan";
    graph_index(graph);
    if (capture->finds_older)
        capture_older_blocks(capture);
    add_anchors(capture);
    if (!capture_edges(capture))
        return "its heap holds more pointers than the collector can";
    capture_exclude_dead_memory(capture);
    capture_exclude_dead_stacks(capture);
    capture_take_kernel_words(capture);
    capture_roots(capture);
    return capture_is_still_there(capture) ? NULL : capture_process_is_gone;
}
