/* Goes outwards along a stack while the functions return the pointer and cannot drop it. */
#include "custody/custody.h"

#include "custody/custody.sql.h"
#include "custody/fate.h"
#include "probes/probes.h"
#include "state/modules.h"
#include "symbols/mapping.h"

#ifdef __x86_64__
enum { KNOWS_THE_CODE = true };
#else
enum { KNOWS_THE_CODE = false };
#endif

enum { MOST_GIVERS = 12, MOST_RECEIVERS = 3, MOST_INSTRUCTIONS = 3000000, DIRECT_CALL_BYTES = 5 };

struct reading {
    struct process *process;
    struct code *code;
    GHashTable *fates;  /* by the bytes of an inquest */
    GHashTable *stored; /* the fates whose last uses have rows */
    struct map wishes, origins;
    int64_t allowance;
};

/* In which registers the code after a call looks for a pointer, and which it just returns. */
struct wish {
    uint64_t address; /* its id */
    unsigned read, returned;
    enum result_kind own_result; /* of the function that makes the call */
    bool is_known;
};

/* Which argument of a function a register has at some place. */
struct origin {
    uint64_t key;
    unsigned argument;
    bool is_known;
};

struct chain {
    struct open_take take;
    const address_id *addresses;
    size_t depth;
};

static uint64_t return_address(const struct reading *reading, const struct chain *chain, size_t at)
{
    return modules_return_address(reading->process->modules, chain->addresses[at]);
}

static bool is_in_program(const struct reading *reading, const struct chain *chain, size_t at)
{
    uint64_t offset;
    const char *path = at < chain->depth ? symbols_locate(reading->process->run->symbols,
                                                          chain->addresses[at], &offset)
                                         : NULL;
    return path && !path_is_packaged(path);
}

static struct wish wish_at(struct reading *reading, const struct chain *chain, size_t at)
{
    struct wish *wish = map_insert(&reading->wishes, chain->addresses[at]);
    for (unsigned bit = 1; !wish->is_known && bit <= RESULT_REGISTERS; bit <<= 1) {
        enum result_use use =
            bit & RESULT_REGISTERS
                ? code_result_use(reading->code, return_address(reading, chain, at), bit)
                : RESULT_DROPPED;
        wish->read |= use == RESULT_KEPT ? bit : 0;
        wish->returned |= use == RESULT_RETURNED ? bit : 0;
    }
    if (!wish->is_known && is_in_program(reading, chain, at))
        wish->own_result = symbols_result(reading->process->run->symbols, chain->addresses[at]);
    wish->is_known = true;
    return *wish;
}

static unsigned wanted_by_callers(struct reading *reading, const struct chain *chain, size_t at)
{
    unsigned wanted = 0, passing = RESULT_REGISTERS;
    while (passing && ++at < chain->depth) {
        struct wish wish = wish_at(reading, chain, at);
        wanted |= wish.read & passing;
        passing &= wish.returned;
    }
    return wanted;
}

static const struct fate *fate_at(struct reading *reading, const struct chain *chain, size_t at,
                                  struct trail start)
{
    enum result_kind result = wish_at(reading, chain, at).own_result;
    unsigned declared = result == RETURNS_POINTER ? BIT_OF(RAX) : 0;
    struct inquest inquest = {start, wanted_by_callers(reading, chain, at) | declared,
                              result == RETURNS_NOTHING, !chain->take.is_birth};
    g_autoptr(GBytes) key = g_bytes_new(&inquest, sizeof inquest);
    struct fate *fate = g_hash_table_lookup(reading->fates, key);
    if (!fate) {
        fate = fate_of(reading->code, &inquest, &reading->allowance);
        g_hash_table_insert(reading->fates, g_steal_pointer(&key), fate);
    }
    return fate;
}

static void store_last_uses(struct reading *reading, const struct chain *chain, size_t at,
                            const struct fate *fate)
{
    struct run *run = reading->process->run;
    if (!g_hash_table_add(reading->stored, (void *)fate))
        return;
    for (unsigned i = 0; i < fate->last_uses->len; i++) {
        struct last_use use = g_array_index(fate->last_uses, struct last_use, i);
        address_id id = modules_code_at(reading->process->modules, use.at);
        symbols_request(run->symbols, id);
        if (id)
            sql_add_last_use(run->record, chain->addresses[at], !chain->take.is_birth, id, use.how);
    }
}

struct receiver {
    size_t position;
    const struct fate *fate;
};

/* 0 if it was not called directly. */
static uint64_t function_at(const struct reading *reading, const struct chain *chain, size_t at)
{
    return at + 1 < chain->depth
               ? code_callee(reading->code, return_address(reading, chain, at + 1))
               : 0;
}

/* The argument of the function at a position that is in `registers` at an instruction of it. */
static unsigned argument_in(struct reading *reading, const struct chain *chain, size_t position,
                            uint64_t at, unsigned registers)
{
    uint64_t function = function_at(reading, chain, position);
    struct origin *origin =
        map_insert(&reading->origins, key_of_two(key_of_two(function, at), registers));
    if (!origin->is_known)
        origin->argument =
            fate_argument_in(reading->code, function, at, registers, &reading->allowance);
    origin->is_known = true;
    return origin->argument;
}

/*
 * Goes to the caller whose variable or field a parameter like `T **out` stands for, or whose local
 * struct, such as a string buffer, is being filled. A struct on the heap is its members' owner.
 */
static bool follow_parameter(struct reading *reading, const struct chain *chain,
                             struct receiver *receiver)
{
    uint64_t at = receiver->fate->written_at;
    unsigned registers = receiver->fate->written_through;
    for (size_t position = receiver->position; at && is_in_program(reading, chain, position + 1);) {
        registers = argument_in(reading, chain, position, at, registers);
        uint64_t after = return_address(reading, chain, ++position);
        struct instruction address;
        if (registers && trail_find_address(reading->code, function_at(reading, chain, position),
                                            after, registers, &address)) {
            struct trail variable = trail_of_variable(after, &address);
            if (trail_is_cold(&variable) && !receiver->fate->writes_first_word)
                return false;
            *receiver = (struct receiver){position, fate_at(reading, chain, position, variable)};
            return true;
        }
        at = registers ? after - DIRECT_CALL_BYTES : 0;
    }
    return false;
}

static bool follow_result(struct reading *reading, const struct chain *chain,
                          struct receiver *receiver)
{
    const struct fate *fate = receiver->fate;
    size_t next = receiver->position + 1;
    if (!fate->returned_in || (fate->is_stored && !chain->take.is_birth) ||
        !is_in_program(reading, chain, next))
        return false;
    struct trail start = trail_of_result(return_address(reading, chain, next), fate->returned_in);
    *receiver = (struct receiver){next, fate_at(reading, chain, next, start)};
    return true;
}

static struct receiver store_receiver(struct reading *reading, const struct chain *chain,
                                      size_t giver, struct trail start)
{
    struct run *run = reading->process->run;
    struct receiver receiver = {giver, fate_at(reading, chain, giver, start)};
    bool was_stored = false;
    while (!receiver.fate->is_dropped && receiver.position < giver + MOST_GIVERS) {
        bool is_stored = receiver.fate->is_stored;
        if (follow_result(reading, chain, &receiver))
            was_stored |= is_stored;
        else if (!follow_parameter(reading, chain, &receiver))
            break;
    }
    store_last_uses(reading, chain, receiver.position, receiver.fate);
    sql_add_receiver(run->record, stacks_keep(run->stacks, chain->take.stack),
                     !chain->take.is_birth, chain->addresses[giver],
                     chain->addresses[receiver.position], was_stored);
    return receiver;
}

static struct trail first_trail(struct reading *reading, const struct chain *chain, size_t at)
{
    uint64_t after = return_address(reading, chain, at);
    if (at == 0 && chain->take.is_in_line)
        return trail_of_update(reading->code, after - 1);
    /* A take whose result is kept gives the object, which need not be its argument. */
    bool is_on_argument =
        at == 0 && !chain->take.is_birth && !(wish_at(reading, chain, at).read & BIT_OF(RAX));
    return is_on_argument ? trail_of_argument(reading->code, after)
                          : trail_of_result(after, BIT_OF(RAX));
}

/* The report may pass over a receiver, as a helper or for lack of lines, so a few are followed. */
static void follow_birth(struct reading *reading, const struct chain *chain, size_t at)
{
    for (unsigned i = 0; i < MOST_RECEIVERS && is_in_program(reading, chain, at); i++)
        at = store_receiver(reading, chain, at, first_trail(reading, chain, at)).position + 1;
}

/* If the innermost function does nothing but take, the reference is on its caller's argument. */
static void follow_take(struct reading *reading, const struct chain *chain, size_t at)
{
    struct receiver first = store_receiver(reading, chain, at, first_trail(reading, chain, at));
    if (chain->take.is_in_line && first.position == 0 && !first.fate->last_uses->len &&
        is_in_program(reading, chain, 1))
        store_receiver(reading, chain, 1,
                       trail_of_argument(reading->code, return_address(reading, chain, 1)));
}

static void follow_stack(struct reading *reading, struct open_take take)
{
    struct chain chain = {.take = take};
    chain.addresses = stacks_addresses(reading->process->run->stacks, take.stack, &chain.depth);
    size_t first = 0;
    while (first < chain.depth && !is_in_program(reading, &chain, first))
        first++;
    if (first < chain.depth && reading->allowance > 0)
        (take.is_birth ? follow_birth : follow_take)(reading, &chain, first);
}

void custody_store(struct process *process, pid_t tid, const struct reach *reach)
{
    g_autoptr(GArray) takes = probed_open_takes(process->probed, reach);
    g_autoptr(GArray) lost_stacks = reach_lost_stacks(reach);
    for (unsigned i = 0; i < lost_stacks->len; i++)
        g_array_append_val(
            takes, ((struct open_take){g_array_index(lost_stacks, stack_id, i), .is_birth = true}));
    struct areas areas = {0};
    if (KNOWS_THE_CODE && takes->len && areas_list(&areas, tid, false)) {
        struct memory memory;
        memory_open(&memory, tid);
        g_autoptr(GHashTable) fates = g_hash_table_new_full(
            g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, fate_free);
        g_autoptr(GHashTable) stored = g_hash_table_new(NULL, NULL);
        struct reading reading = {
            process,          code_new(&memory, &areas), fates,
            stored,           MAP_OF(struct wish),       MAP_OF(struct origin),
            MOST_INSTRUCTIONS};
        for (unsigned i = 0; i < takes->len; i++)
            follow_stack(&reading, g_array_index(takes, struct open_take, i));
        map_clear(&reading.wishes);
        map_clear(&reading.origins);
        code_free(reading.code);
        memory_close(&memory);
    }
    areas_clear(&areas);
}
