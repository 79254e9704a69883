/* A sorted array of loaded modules, and a cache of the return addresses seen in them. */
#include "state/modules.h"

#include <string.h>
#include <wire/event.h>

struct load {
    uint64_t start, end, bias;
    module_id module;
};

struct known_pc {
    uint64_t pc;
    address_id address;
};

struct unloads {
    uint64_t module;
    uint32_t count;
};

struct modules {
    struct run *run;
    GArray *loads; /* by start; they never overlap */
    struct map pcs, held_words, unloads;
    stack_id newest_stack;
    /* The latest stack, at the ends of these. The next one mostly has the same outer frames. */
    uint64_t latest_pcs[WIRE_MAX_FRAMES];
    address_id latest_addresses[WIRE_MAX_FRAMES];
};

struct modules *modules_new(struct run *run)
{
    struct modules *modules = g_new0(struct modules, 1);
    modules->run = run;
    modules->loads = g_array_new(FALSE, FALSE, sizeof(struct load));
    modules->pcs = MAP_OF(struct known_pc);
    modules->held_words = MAP_OF(struct held_word);
    modules->unloads = MAP_OF(struct unloads);
    return modules;
}

void modules_free(struct modules *modules)
{
    g_array_unref(modules->loads);
    map_clear(&modules->pcs);
    map_clear(&modules->held_words);
    map_clear(&modules->unloads);
    g_free(modules);
}

static const struct load *load_at(const struct modules *modules, guint index)
{
    return index < modules->loads->len ? &g_array_index(modules->loads, struct load, index) : NULL;
}

static guint first_ending_after(const struct modules *modules, uint64_t address)
{
    guint low = 0, high = modules->loads->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(modules->loads, struct load, middle).end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const struct load *load_containing(const struct modules *modules, uint64_t address)
{
    const struct load *load = load_at(modules, first_ending_after(modules, address));
    return load && load->start <= address ? load : NULL;
}

/* Gives the index at which a load of this range belongs. */
static guint unload_range(struct modules *modules, uint64_t start, uint64_t end)
{
    guint index = first_ending_after(modules, start);
    for (const struct load *load; (load = load_at(modules, index)) && load->start < end;) {
        ((struct unloads *)map_insert(&modules->unloads, load->module))->count++;
        g_array_remove_index(modules->loads, index);
        map_clear(&modules->pcs);
    }
    return index;
}

static void note_held_word(struct modules *modules, module_id module, uint64_t word)
{
    if (module && word)
        *(struct held_word *)map_insert(&modules->held_words, word) =
            (struct held_word){word, module, modules->newest_stack};
}

void modules_apply(struct modules *modules, const struct event *event, const char *executable)
{
    const uint64_t *argument = event->argument;
    if (event->kind == WIRE_MODULE_HELD) {
        note_held_word(modules, modules_id_of(modules, argument[0]), argument[1]);
        return;
    }
    memset(modules->latest_pcs, 0, sizeof modules->latest_pcs);
    if (event->kind == WIRE_MODULE_GONE) {
        unload_range(modules, argument[0], argument[0] + 1);
    } else if (argument[0] < argument[1] && event->text[0]) {
        const char *path = *event->text[0] ? event->text[0] : executable;
        struct load load = {argument[0], argument[1], argument[2],
                            symbols_module(modules->run->symbols, path, event->text[1])};
        guint index = unload_range(modules, load.start, load.end);
        g_array_insert_val(modules->loads, index, load);
    }
}

static address_id address_of(struct modules *modules, uint64_t pc)
{
    const struct known_pc *known = map_find(&modules->pcs, pc);
    if (known)
        return known->address;
    /* The call is before its return address, and may be a function's last instruction. */
    uint64_t call = pc - 1;
    const struct load *load = load_containing(modules, call);
    if (!load)
        return symbols_address(modules->run->symbols, 0, call);
    address_id address = symbols_address(modules->run->symbols, load->module, call - load->bias);
    ((struct known_pc *)map_insert(&modules->pcs, pc))->address = address;
    return address;
}

stack_id modules_stack(struct modules *modules, const uint64_t *pcs, size_t depth)
{
    uint64_t *latest = modules->latest_pcs + WIRE_MAX_FRAMES - depth;
    address_id *addresses = modules->latest_addresses + WIRE_MAX_FRAMES - depth;
    size_t count = 0;
    for (; count < depth && pcs[count]; count++) {
        if (latest[count] != pcs[count])
            addresses[count] = address_of(modules, pcs[count]);
        latest[count] = pcs[count];
    }
    stack_id stack = stacks_intern(modules->run->stacks, addresses, count);
    modules->newest_stack = MAX(modules->newest_stack, stack);
    return stack;
}

const char *modules_variable(struct modules *modules, uint64_t address, uint64_t *inside)
{
    const struct load *load = load_containing(modules, address);
    if (!load)
        return NULL;
    g_autofree char *name = variables_name(symbols_variables(modules->run->symbols, load->module),
                                           address - load->bias, inside);
    return run_text(modules->run, name);
}

module_id modules_id_of(const struct modules *modules, uint64_t address)
{
    const struct load *load = load_containing(modules, address);
    return load ? load->module : 0;
}

GArray *modules_list(const struct modules *modules)
{
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct loaded_module));
    for (const struct load *load; (load = load_at(modules, list->len));) {
        struct loaded_module module = {{load->start, load->end},
                                       load->bias,
                                       load->module,
                                       symbols_variables(modules->run->symbols, load->module)};
        g_array_append_val(list, module);
    }
    return list;
}

uint64_t modules_return_address(const struct modules *modules, address_id call)
{
    uint64_t offset;
    module_id module = symbols_module_of(modules->run->symbols, call);
    for (guint i = 0; i < modules->loads->len; i++)
        if (load_at(modules, i)->module == module &&
            symbols_locate(modules->run->symbols, call, &offset))
            return load_at(modules, i)->bias + offset + 1;
    return 0;
}

address_id modules_code_at(struct modules *modules, uint64_t address)
{
    const struct load *load = load_containing(modules, address);
    return load ? symbols_address(modules->run->symbols, load->module, address - load->bias) : 0;
}

struct map *modules_held_words(struct modules *modules)
{
    return &modules->held_words;
}

uint32_t modules_unloads(const struct modules *modules, module_id module)
{
    const struct unloads *unloads = map_find(&modules->unloads, module);
    return unloads ? unloads->count : 0;
}
