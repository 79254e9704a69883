/* Stores which library function a lost block was allocated under, if it could hand one out. */
#include "libraries/instructions.h"
#include "libraries/libraries.h"
#include "libraries/libraries.sql.h"
#include "state/modules.h"
#include "store/store.h"

#ifdef __x86_64__
enum { KNOWS_THE_CODE = true };
#else
enum { KNOWS_THE_CODE = false };
#endif

struct call {
    uint64_t address; /* its id */
    address_id callee;
    enum result_use result;
    bool takes_pointer;
};

struct reading {
    struct process *process;
    struct code *code;
    struct map calls;
};

static struct call read_call(struct reading *reading, address_id address)
{
    const struct call *known = map_find(&reading->calls, address);
    if (known)
        return *known;
    struct modules *modules = reading->process->modules;
    uint64_t return_address = modules_return_address(modules, address);
    uint64_t callee = return_address ? code_callee(reading->code, return_address) : 0;
    struct call call = {address, modules_code_at(modules, callee),
                        code_result_use(reading->code, return_address, BIT_OF(RAX)),
                        code_takes_pointer(reading->code, callee)};
    return *(struct call *)map_insert(&reading->calls, address) = call;
}

/* Calls that the system's libraries make are many, and none is the program's. */
bool may_be_a_call_of_the_program(const struct symbols *symbols, const address_id *stack, size_t at)
{
    if (!at || symbols_module_of(symbols, stack[at]) == symbols_module_of(symbols, stack[at - 1]))
        return false;
    uint64_t offset;
    const char *path = symbols_locate(symbols, stack[at], &offset);
    return path && !g_str_has_prefix(path, "/usr/lib/") && !g_str_has_prefix(path, "/lib/");
}

static void store_calls_of(struct reading *reading, stack_id stack)
{
    struct run *run = reading->process->run;
    size_t depth;
    const address_id *addresses = stacks_addresses(run->stacks, stack, &depth);
    for (size_t i = 1; i < depth; i++) {
        if (!may_be_a_call_of_the_program(run->symbols, addresses, i))
            continue;
        module_id caller = symbols_module_of(run->symbols, addresses[i]);
        struct call call = read_call(reading, addresses[i]);
        for (size_t outer = i + 1; call.result == RESULT_RETURNED && outer < depth; outer++)
            call.result = read_call(reading, addresses[outer]).result;
        symbols_request(run->symbols, call.callee);
        sql_add_call(run->record, stacks_keep(run->stacks, stack), (int64_t)i, caller, call.callee,
                     call.result != RESULT_DROPPED, call.takes_pointer);
    }
}

void inquiry_store_calls(struct inquiry *inquiry)
{
    if (!KNOWS_THE_CODE)
        return;
    struct reading reading = {inquiry->process, code_new(&inquiry->memory, &inquiry->areas),
                              MAP_OF(struct call)};
    for (unsigned i = 0; i < inquiry->lost_stacks->len; i++)
        store_calls_of(&reading, g_array_index(inquiry->lost_stacks, stack_id, i));
    map_clear(&reading.calls);
    code_free(reading.code);
}
