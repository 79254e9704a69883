/* Interns stacks and stores those that are used. */
#include "state/stacks.h"

#include "base/map.h"
#include "state/stacks.sql.h"

#include <string.h>

struct stack {
    size_t first; /* in stacks.addresses */
    uint32_t depth;
    bool stored;
};

struct hashed_stack {
    uint64_t hash;
    stack_id id;
};

struct stacks {
    struct record *record;
    struct symbols *symbols;
    GArray *all; /* struct stack, by id - 1 */
    GArray *addresses;
    struct map by_hash;
};

struct stacks *stacks_new(struct record *record, struct symbols *symbols)
{
    struct stacks *stacks = g_new(struct stacks, 1);
    *stacks = (struct stacks){
        .record = record,
        .symbols = symbols,
        .all = g_array_new(FALSE, FALSE, sizeof(struct stack)),
        .addresses = g_array_new(FALSE, FALSE, sizeof(address_id)),
        .by_hash = MAP_OF(struct hashed_stack),
    };
    return stacks;
}

void stacks_free(struct stacks *stacks)
{
    g_array_free(stacks->all, TRUE);
    g_array_free(stacks->addresses, TRUE);
    map_clear(&stacks->by_hash);
    g_free(stacks);
}

const address_id *stacks_addresses(const struct stacks *stacks, stack_id id, size_t *depth)
{
    if (id == 0) {
        *depth = 0;
        return NULL;
    }
    const struct stack *stack = &g_array_index(stacks->all, struct stack, id - 1);
    *depth = stack->depth;
    return &g_array_index(stacks->addresses, address_id, stack->first);
}

static bool is_same(const struct stacks *stacks, stack_id id, const address_id *addresses,
                    size_t depth)
{
    size_t known_depth;
    const address_id *known = stacks_addresses(stacks, id, &known_depth);
    return known_depth == depth && memcmp(known, addresses, depth * sizeof *known) == 0;
}

stack_id stacks_intern(struct stacks *stacks, const address_id *addresses, size_t depth)
{
    if (depth == 0)
        return 0;
    uint64_t hash = depth;
    for (size_t i = 0; i < depth; i++)
        hash = (hash << 5 | hash >> 59) + hash_word(addresses[i] + ((uint64_t)i << 32));

    /* Two stacks with one hash take consecutive keys. */
    struct hashed_stack *entry = map_insert(&stacks->by_hash, hash |= 1);
    while (entry->id && !is_same(stacks, entry->id, addresses, depth))
        entry = map_insert(&stacks->by_hash, hash += 2);
    if (!entry->id) {
        struct stack stack = {.first = stacks->addresses->len, .depth = (uint32_t)depth};
        g_array_append_vals(stacks->addresses, addresses, depth);
        g_array_append_val(stacks->all, stack);
        entry->id = stacks->all->len;
    }
    return entry->id;
}

/* Writes backwards from `end`. printf would dominate the cost of storing a deep stack. */
static char *prepend_number(char *end, uint32_t number)
{
    do
        *--end = (char)('0' + number % 10);
    while (number /= 10);
    return end;
}

static void store_stack(struct stacks *stacks, stack_id id)
{
    size_t depth;
    const address_id *addresses = stacks_addresses(stacks, id, &depth);
    size_t room = depth * sizeof "4294967295" + sizeof "]";
    g_autofree char *buffer = g_malloc(room);
    char *json = memcpy(buffer + room - sizeof "]", "]", sizeof "]");
    for (size_t i = depth; i-- > 0;) {
        symbols_request(stacks->symbols, addresses[i]);
        json = prepend_number(json, addresses[i]);
        *--json = i ? ',' : '[';
    }
    sql_insert_stack(stacks->record, id, json);
}

stack_id stacks_keep(struct stacks *stacks, stack_id id)
{
    if (id == 0)
        return 0;
    struct stack *stack = &g_array_index(stacks->all, struct stack, id - 1);
    if (!stack->stored)
        store_stack(stacks, id);
    stack->stored = true;
    return id;
}
