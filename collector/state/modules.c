/* A sorted array of loaded modules, and a cache of the return addresses seen in them. */
#include "state/modules.h"

#include "base/map.h"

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

struct modules {
    struct run *run;
    GArray *loads; /* by start; they never overlap */
    struct map pcs;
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
    return modules;
}

void modules_free(struct modules *modules)
{
    g_array_unref(modules->loads);
    map_clear(&modules->pcs);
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
        g_array_remove_index(modules->loads, index);
        map_clear(&modules->pcs);
    }
    return index;
}

void modules_apply(struct modules *modules, const struct event *event, const char *executable)
{
    const uint64_t *argument = event->argument;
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
    return stacks_intern(modules->run->stacks, addresses, count);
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
                                       symbols_variables(modules->run->symbols, load->module)};
        g_array_append_val(list, module);
    }
    return list;
}
