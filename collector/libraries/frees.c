/*
 * A report asks who freed the other blocks of the call in which a library lost one. The record of a
 * large program leaves most frees out, so this names the sites whose frees it must have.
 */
#include "blocks/blocks.h"
#include "libraries/libraries.h"
#include "state/modules.h"

/* A stack's outer frames. */
struct caller {
    uint64_t hash;
};

/* Only the report knows whose the modules are, so each up to the executable may be the caller. */
static void add_callers(const struct process *process, stack_id stack, struct map *callers)
{
    const struct symbols *symbols = process->run->symbols;
    size_t depth;
    const address_id *addresses = stacks_addresses(process->run->stacks, stack, &depth);
    g_autofree uint64_t *hashes = g_new0(uint64_t, depth + 1);
    for (size_t i = depth; i-- > 0;)
        hashes[i] = key_of_two(hashes[i + 1], addresses[i]);
    for (size_t i = 0; i < depth; i++) {
        if (may_be_a_call_of_the_program(symbols, addresses, i))
            map_insert(callers, hashes[i]);
        uint64_t offset;
        if (!g_strcmp0(symbols_locate(symbols, addresses[i], &offset),
                       process->identity->executable))
            return;
    }
}

static bool has_caller(const struct process *process, stack_id stack, const struct map *callers)
{
    size_t depth;
    const address_id *addresses = stacks_addresses(process->run->stacks, stack, &depth);
    for (uint64_t hash = 0; depth-- > 0;) {
        hash = key_of_two(hash, addresses[depth]);
        if (map_find(callers, hash))
            return true;
    }
    return false;
}

void inquiry_keep_frees(const struct inquiry *inquiry)
{
    struct process *process = inquiry->process;
    struct map callers = MAP_OF(struct caller);
    for (unsigned i = 0; i < inquiry->lost_stacks->len; i++)
        add_callers(process, g_array_index(inquiry->lost_stacks, stack_id, i), &callers);
    struct sites *sites = &process->blocks->sites;
    for (unsigned i = 0; callers.count && i < sites->all->len; i++) {
        struct site *site = sites->all->pdata[i];
        if (site->key.stack && has_caller(process, site->key.stack, &callers))
            sites_keep_free_stack(sites, site);
    }
    map_clear(&callers);
}
