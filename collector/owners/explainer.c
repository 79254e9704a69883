/* The worker sees only graphs and the modules' own files, so the processes may go on or end. */
#include "owners/explainer.h"

#include "base/thread.h"
#include "owners/owners.sql.h"
#include "owners/rows.h"
#include "state/modules.h"

enum {
    COPY_BUDGET = 64 << 20,
    SNAPSHOTS_OF_A_PROCESS = 16,
    /* Beyond either, the main thread waits before it adds more. */
    MOST_PENDING = 64,
    MOST_PENDING_BLOCKS = 2 << 20,
};

struct explanation {
    uint32_t process;
    enum heap_moment moment;
    const char *mark;
    int64_t epoch, time_ns;
    GArray *loads;
    struct typed_call *calls;
    struct graph *graph;
    uint32_t blocks;

    struct owner_rows rows;
    int64_t duration_ns;
    GPtrArray *damaged; /* the paths of modules */
};

struct known_module {
    uint64_t id;
    struct type_module *types; /* or NULL */
};

struct stored {
    int64_t id;
    const char *mark;
};

struct explainer {
    struct run *run;
    struct map modules;
    size_t copy_budget;
    GHashTable *stored; /* for each process, an array of struct stored */
    int64_t last_id;

    GThread *thread;
    GAsyncQueue *requests, *answers; /* the explainer itself as a request stops the thread */
    uint64_t pending, pending_blocks;
    struct type_knowledge knowledge; /* the worker's */
};

struct explainer *explainer_new(struct run *run)
{
    struct explainer *explainer = g_new(struct explainer, 1);
    *explainer = (struct explainer){
        .run = run,
        .modules = MAP_OF(struct known_module),
        .copy_budget = COPY_BUDGET,
        .stored = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
        .requests = g_async_queue_new(),
        .answers = g_async_queue_new()};
    type_knowledge_init(&explainer->knowledge);
    return explainer;
}

static void explanation_free(struct explanation *explanation)
{
    g_array_unref(explanation->loads);
    g_free(explanation->calls);
    graph_free(explanation->graph);
    owner_rows_clear(&explanation->rows);
    g_ptr_array_unref(explanation->damaged);
    g_free(explanation);
}

void explainer_free(struct explainer *explainer)
{
    if (explainer->thread) {
        g_async_queue_push(explainer->requests, explainer);
        g_thread_join(explainer->thread);
    }
    for (struct explanation *left; (left = g_async_queue_try_pop(explainer->answers));)
        explanation_free(left);
    MAP_EACH (struct known_module, module, &explainer->modules)
        type_module_free(module->types);
    map_clear(&explainer->modules);
    type_knowledge_clear(&explainer->knowledge);
    g_hash_table_unref(explainer->stored);
    g_async_queue_unref(explainer->requests);
    g_async_queue_unref(explainer->answers);
    g_free(explainer);
}

/* The C library's debug file is often installed, slow to read, and about none of the user's types.
 */
static bool is_passed_over(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "ld-linux") ||
           g_str_has_prefix(name, "libtrack-recorder");
}

static struct type_module *types_of(struct explainer *explainer, module_id id)
{
    if (!id)
        return NULL;
    const struct known_module *known = map_find(&explainer->modules, id);
    if (known)
        return known->types;
    const char *build_id, *path = symbols_module_file(explainer->run->symbols, id, &build_id);
    struct type_module *types =
        path && !is_passed_over(path)
            ? type_module_open(path, build_id, &explainer->knowledge.commons,
                               &explainer->copy_budget)
            : NULL;
    return ((struct known_module *)map_insert(&explainer->modules, id))->types = types;
}

static GArray *typed_loads(struct explainer *explainer, const struct process *process)
{
    g_autoptr(GArray) modules = modules_list(process->modules);
    GArray *loads = g_array_new(FALSE, FALSE, sizeof(struct typed_load));
    for (unsigned i = 0; i < modules->len; i++) {
        const struct loaded_module *module = &g_array_index(modules, struct loaded_module, i);
        struct typed_load load = {module->span, module->bias, types_of(explainer, module->id)};
        g_array_append_vals(loads, &load, load.module != NULL);
    }
    return loads;
}

bool explainer_has_types(struct explainer *explainer, const struct process *process)
{
    g_autoptr(GArray) loads = typed_loads(explainer, process);
    return loads->len > 0;
}

bool explainer_is_for(struct explainer *explainer, const struct process *process)
{
    return !path_is_packaged(process->identity->executable) ||
           explainer_has_types(explainer, process);
}

static struct typed_call *list_calls(struct explainer *explainer, const struct graph *graph)
{
    const struct run *run = explainer->run;
    struct typed_call *calls = g_new0(struct typed_call, (size_t)graph->sites->len * TYPED_CALLS);
    for (uint32_t site = FIRST_OWN_SITE; site < graph->sites->len; site++) {
        size_t depth;
        const address_id *addresses =
            stacks_addresses(run->stacks, graph_site(graph, site)->stack, &depth);
        struct typed_call *call = calls + (size_t)site * TYPED_CALLS;
        for (size_t i = 0; i < MIN(depth, TYPED_CALLS); i++, call++) {
            call->module = types_of(explainer, symbols_module_of(run->symbols, addresses[i]));
            if (!call->module)
                break;
            symbols_locate(run->symbols, addresses[i], &call->address);
        }
    }
    return calls;
}

struct explanation *explainer_begin(struct explainer *explainer, const struct process *process,
                                    struct graph *graph, enum heap_moment moment, const char *mark)
{
    struct explanation *explanation = g_new(struct explanation, 1);
    *explanation = (struct explanation){process->id,
                                        moment,
                                        mark,
                                        (int64_t)process->epoch - (moment == MOMENT_MARK),
                                        explainer->run->clock.now_ns,
                                        typed_loads(explainer, process),
                                        list_calls(explainer, graph),
                                        .damaged = g_ptr_array_new()};
    for (unsigned i = 0; i < explanation->loads->len; i++)
        graph_want_tags(graph, g_array_index(explanation->loads, struct typed_load, i).span);
    return explanation;
}

/* Leaves out the modules whose debug information cannot be used. */
static GArray *readable_loads(struct explanation *explanation)
{
    GArray *loads = g_array_new(FALSE, FALSE, sizeof(struct typed_load));
    for (unsigned i = 0; i < explanation->loads->len; i++) {
        const struct typed_load *load = &g_array_index(explanation->loads, struct typed_load, i);
        g_array_append_vals(loads, load, type_module_read(load->module));
    }
    const struct type_module *usable = NULL;
    for (size_t i = 0; i < (size_t)explanation->graph->sites->len * TYPED_CALLS; i++) {
        struct type_module **module = &explanation->calls[i].module;
        if (*module && *module != usable && !type_module_read(*module))
            *module = NULL;
        usable = *module ?: usable;
    }
    return loads;
}

static void explain(struct explainer *explainer, struct explanation *explanation)
{
    int64_t began_us = g_get_monotonic_time();
    g_autoptr(GArray) loads = readable_loads(explanation);
    struct typing typing = {
        .graph = explanation->graph, .loads = loads, .knowledge = &explainer->knowledge};
    typing_find(&typing, explanation->calls);
    struct claims claims;
    claims_find(&claims, &typing);

    struct tree tree;
    tree_grow(&tree, &claims);
    tree_weigh(&tree, &claims);
    explanation->rows = owner_rows_choose(&tree);
    tree_clear(&tree);
    claims_clear(&claims);
    typing_clear(&typing);
    g_clear_pointer(&explanation->graph, graph_free);
    for (unsigned i = 0; i < explanation->loads->len; i++) {
        const struct type_module *module =
            g_array_index(explanation->loads, struct typed_load, i).module;
        if (module->is_damaged)
            g_ptr_array_add(explanation->damaged, module->file->mapping->path);
    }
    explanation->duration_ns = (g_get_monotonic_time() - began_us) * 1000;
    g_async_queue_push(explainer->answers, explanation);
}

static void *work(void *argument)
{
    struct explainer *explainer = argument;
    for (void *request; (request = g_async_queue_pop(explainer->requests)) != explainer;)
        explain(explainer, request);
    return NULL;
}

static bool has_mark_elsewhere(const GArray *all, unsigned index, int direction)
{
    for (unsigned i = index + direction; i < all->len; i += direction)
        if (g_array_index(all, struct stored, i).mark ==
            g_array_index(all, struct stored, index).mark)
            return true;
    return false;
}

/* The oldest that is neither the first nor the last of its mark; or else the second of all. */
static unsigned least_needed(const GArray *all)
{
    for (unsigned i = 1; i < all->len; i++)
        if (has_mark_elsewhere(all, i, -1) && has_mark_elsewhere(all, i, 1))
            return i;
    return 1;
}

static void make_room(struct explainer *explainer, const struct explanation *explanation)
{
    void *key = GUINT_TO_POINTER(explanation->process);
    GArray *all = g_hash_table_lookup(explainer->stored, key);
    if (!all)
        g_hash_table_insert(explainer->stored, key,
                            all = g_array_new(FALSE, FALSE, sizeof(struct stored)));
    g_array_append_vals(all, &(struct stored){explainer->last_id, explanation->mark}, 1);
    if (all->len <= SNAPSHOTS_OF_A_PROCESS)
        return;
    unsigned index = least_needed(all);
    owner_rows_forget(explainer->run->record, g_array_index(all, struct stored, index).id);
    g_array_remove_index(all, index);
}

static void store(struct explainer *explainer, struct explanation *explanation)
{
    struct run *run = explainer->run;
    const struct owner_rows *rows = &explanation->rows;
    sql_add_heap_snapshot(run->record, ++explainer->last_id, explanation->process,
                          explanation->moment, explanation->mark, explanation->epoch,
                          explanation->time_ns, explanation->duration_ns, rows->count, rows->bytes,
                          rows->explained_bytes, explanation->loads->len > 0);
    owner_rows_store(rows, run->record, explainer->last_id);
    if (explanation->moment <= MOMENT_GROWTH)
        make_room(explainer, explanation);
    for (unsigned i = 0; i < explanation->damaged->len; i++)
        run_note(run, 0, "the debug information of %s is damaged, so some types may be missing",
                 (const char *)explanation->damaged->pdata[i]);
    explainer->pending--;
    explainer->pending_blocks -= explanation->blocks;
    explanation_free(explanation);
}

void explainer_add(struct explainer *explainer, struct explanation *explanation,
                   struct graph *graph)
{
    if (!graph) {
        g_clear_pointer(&explanation, explanation_free);
        return;
    }
    while (explainer->pending >= MOST_PENDING || explainer->pending_blocks >= MOST_PENDING_BLOCKS)
        store(explainer, g_async_queue_pop(explainer->answers));
    explanation->graph = graph;
    explainer->pending++;
    explainer->pending_blocks += explanation->blocks = graph->count;
    explainer->thread = explainer->thread ?: thread_start_helper("owners", work, explainer);
    if (explainer->thread)
        g_async_queue_push(explainer->requests, explanation);
    else
        explain(explainer, explanation);
}

int64_t explainer_count_added(const struct explainer *explainer)
{
    return explainer->last_id + (int64_t)explainer->pending;
}

int64_t explainer_count_stored(const struct explainer *explainer)
{
    return explainer->last_id;
}

void explainer_store(struct explainer *explainer, bool wait)
{
    for (struct explanation *ready;
         explainer->pending &&
         (ready = (wait ? g_async_queue_pop : g_async_queue_try_pop)(explainer->answers));)
        store(explainer, ready);
}
