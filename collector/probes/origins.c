/* Judges a stack by its modules and offsets, since its names may not be known yet. */
#include "probes/origins.h"

#include "symbols/mapping.h"
#include "symbols/ranges.h"

#include <collector.h>
#include <fnmatch.h>
#include <string.h>

static void free_module(void *pointer)
{
    struct probed_module *module = pointer;
    g_array_unref(module->internal);
    g_free(module);
}

void origins_init(struct probes *probes)
{
    probes->modules = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_module);
    probes->origins = g_array_new(false, true, sizeof(struct origin));
}

void origins_clear(struct probes *probes)
{
    g_hash_table_unref(probes->modules);
    g_array_unref(probes->origins);
}

static const char *file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool module_is_among(const char *path, const GPtrArray *patterns)
{
    for (unsigned i = 0; i < patterns->len; i++)
        if (fnmatch(patterns->pdata[i], file_name(path), 0) == 0)
            return true;
    return false;
}

struct probed_module *origins_module(struct probes *probes, const char *path)
{
    struct probed_module *module = g_hash_table_lookup(probes->modules, path);
    if (module)
        return module;
    module = g_new(struct probed_module, 1);
    *module = (struct probed_module){
        .is_system = g_regex_match_simple("^(/usr)?/lib(32|64)?/", path, G_REGEX_RAW, 0) ||
                     path_is_managed_library(path),
        .is_runtime = g_regex_match_simple("^(libc\\.so|ld-|lib(std)?c\\+\\+|libtrack[.-])",
                                           file_name(path), G_REGEX_RAW, 0),
        .internal = ranges_new()};
    for (unsigned i = 0; i < probes->set->probes->len; i++) {
        const struct probe *probe = probes->set->probes->pdata[i];
        module->is_internal |= module_is_among(path, probe->internal_libraries);
        module->is_weak |= module_is_among(path, probe->weak_libraries);
    }
    g_hash_table_insert(probes->modules, g_strdup(path), module);
    return module;
}

static struct origin examine(struct probes *probes, stack_id stack)
{
    struct origin origin = {.is_known = true};
    size_t depth = 0;
    const address_id *addresses =
        stack ? stacks_addresses(probes->run->stacks, stack, &depth) : NULL;
    for (size_t i = 0; i < depth; i++) {
        uint64_t offset;
        const char *path = symbols_locate(probes->run->symbols, addresses[i], &offset);
        const struct probed_module *module = origins_module(probes, path ?: "");
        origin.is_internal |= ranges_find(module->internal, offset) != NULL;
        if (origin.has_user || module->is_runtime)
            continue;
        origin.is_internal |= module->is_internal;
        origin.has_user = !module->is_system && !module->is_internal;
        origin.depth += !origin.has_user;
    }
    return origin;
}

struct origin origin_of(struct probes *probes, stack_id stack)
{
    if (stack >= probes->origins->len)
        g_array_set_size(probes->origins, stack + 1);
    struct origin *origin = &g_array_index(probes->origins, struct origin, stack);
    if (G_UNLIKELY(!origin->is_known))
        *origin = examine(probes, stack);
    return *origin;
}

bool origin_is_nested(const struct probes *probes, stack_id inner, stack_id outer)
{
    if (!inner || !outer)
        return false;
    size_t inner_depth, outer_depth;
    const address_id *inside = stacks_addresses(probes->run->stacks, inner, &inner_depth);
    const address_id *outside = stacks_addresses(probes->run->stacks, outer, &outer_depth);
    return inner_depth > outer_depth &&
           memcmp(inside + inner_depth - outer_depth, outside, outer_depth * sizeof *outside) == 0;
}
