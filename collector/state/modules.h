/* What is loaded where in one process, which turns its addresses into ones that last. */
#ifndef COLLECTOR_MODULES_H
#define COLLECTOR_MODULES_H

#include "base/map.h"
#include "base/spans.h"
#include "state/event.h"
#include "state/run.h"

struct modules *modules_new(struct run *run);
void modules_free(struct modules *modules);

/* Takes MODULE, MODULE_HELD and MODULE_GONE. */
/* A process that has lost /proc, as in a chroot, gives no path for its executable. */
void modules_apply(struct modules *modules, const struct event *event, const char *executable);

/* At most WIRE_MAX_FRAMES return addresses, innermost first. */
stack_id modules_stack(struct modules *modules, const uint64_t *pcs, size_t depth);

const char *modules_variable(struct modules *modules, uint64_t address, uint64_t *inside);

/* Of the module around an address; 0 if no stack has passed through one there. */
module_id modules_id_of(const struct modules *modules, uint64_t address);

static inline bool is_system_library(const char *path)
{
    return g_str_has_prefix(path, "/usr/lib") || g_str_has_prefix(path, "/lib");
}

struct loaded_module {
    struct wire_span span;
    uint64_t bias;
    module_id id;
    struct variables variables;
};

/* Those modules as they are now, in order of address. */
GArray *modules_list(const struct modules *modules);

/* Between addresses of the process and those that last. Both give 0 outside the loaded modules. */
uint64_t modules_return_address(const struct modules *modules, address_id call);
address_id modules_code_at(struct modules *modules, uint64_t address);

/* What a variable of a module held when it was unloaded. */
struct held_word {
    uint64_t word;
    module_id module;
    stack_id newest_stack; /* of the process, until then */
};

struct map *modules_held_words(struct modules *modules);
uint32_t modules_unloads(const struct modules *modules, module_id module);

#endif
