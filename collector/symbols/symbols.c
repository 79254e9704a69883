/*
 * Gives ids to modules and addresses, and stores their rows. An address is named as soon as it is
 * seen, while the program runs and its files are still there, but stored only if it is requested.
 */
#include "symbols/symbols.h"

#include "base/map.h"
#include "symbols/mapping.h"
#include "symbols/resolver.h"
#include "symbols/symbols.sql.h"
#include "symbols/tail_calls.h"

#include <stdlib.h>

enum { MOST_JUMPS = 3 };

struct module {
    struct resolver_module *source; /* NULL for generated code */
    struct map addresses;
    char *path, *build_id;
    bool has_debug_problem;
};

struct known_offset {
    uint64_t key;
    address_id address;
};

struct address {
    struct question question; /* first, so that an answer leads back here */
    address_id id;
    module_id module;
    bool answered;
};

struct symbols {
    struct record *record;
    struct resolver *resolver;
    GArray *modules;        /* by id */
    GHashTable *module_ids; /* by build id and path */
    GPtrArray *addresses;   /* by id - 1 */
    GByteArray *requested;  /* by id - 1; dense, since each frame of each stored stack asks */
    GPtrArray *storable;    /* requested and answered */
    size_t awaited;         /* requested and not yet answered */
};

static module_id add_module(struct symbols *symbols, struct resolver_module *source)
{
    struct module module = {source, MAP_OF(struct known_offset), NULL, NULL, false};
    g_array_append_val(symbols->modules, module);
    return symbols->modules->len - 1;
}

static struct module *module_at(const struct symbols *symbols, module_id id)
{
    return &g_array_index(symbols->modules, struct module, id);
}

static void free_address(void *pointer)
{
    struct address *address = pointer;
    g_free(address->question.frames);
    g_clear_pointer(&address->question.callee.tail_calls, g_array_unref);
    g_free(address);
}

struct symbols *symbols_new(struct record *record)
{
    struct symbols *symbols = g_new(struct symbols, 1);
    *symbols = (struct symbols){
        .record = record,
        .resolver = resolver_new(),
        .modules = g_array_new(FALSE, FALSE, sizeof(struct module)),
        .module_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .addresses = g_ptr_array_new_with_free_func(free_address),
        .requested = g_byte_array_new(),
        .storable = g_ptr_array_new(),
    };
    add_module(symbols, NULL);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    if (!symbols)
        return;
    resolver_free(symbols->resolver);
    for (module_id id = 0; id < symbols->modules->len; id++) {
        map_clear(&module_at(symbols, id)->addresses);
        g_free(module_at(symbols, id)->path);
        g_free(module_at(symbols, id)->build_id);
    }
    g_array_unref(symbols->modules);
    g_hash_table_unref(symbols->module_ids);
    g_ptr_array_unref(symbols->addresses);
    g_byte_array_unref(symbols->requested);
    g_ptr_array_unref(symbols->storable);
    g_free(symbols);
}

module_id symbols_module(struct symbols *symbols, const char *path, const char *build_id)
{
    if (build_id && !*build_id)
        build_id = NULL;
    g_autofree char *key = g_strconcat(build_id ? build_id : "", " ", path, NULL);
    module_id id = GPOINTER_TO_UINT(g_hash_table_lookup(symbols->module_ids, key));
    if (id && (build_id || !resolver_is_outdated(module_at(symbols, id)->source)))
        return id;

    id = add_module(symbols, resolver_add(symbols->resolver, path, build_id));
    module_at(symbols, id)->path = g_strdup(path);
    module_at(symbols, id)->build_id = g_strdup(build_id);
    g_hash_table_insert(symbols->module_ids, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    g_autofree char *valid_path = g_utf8_make_valid(path, -1);
    g_autofree char *valid_id = build_id ? g_utf8_make_valid(build_id, -1) : NULL;
    g_autofree char *real = realpath(path, NULL);
    bool is_link = real && !g_str_equal(real, path) && g_utf8_validate(real, -1, NULL);
    sql_insert_module(symbols->record, id, valid_path, valid_id, is_link ? real : NULL,
                      path_is_managed_library(path));
    return id;
}

const char *symbols_module_file(const struct symbols *symbols, module_id id, const char **build_id)
{
    const struct module *module = module_at(symbols, id);
    *build_id = module->build_id;
    return module->build_id || !resolver_is_outdated(module->source) ? module->path : NULL;
}

static address_id find_address(struct symbols *symbols, module_id module, uint64_t offset,
                               uint8_t jumps)
{
    struct module *owner = module_at(symbols, module);
    /* A key is never 0. No code lies at the last two addresses, so they can share one. */
    struct known_offset *known = map_insert(&owner->addresses, MAX(~offset, 1));
    if (known->address)
        return known->address;

    known->address = symbols->addresses->len + 1;
    struct address *address = g_new(struct address, 1);
    *address = (struct address){
        .question = {.module = owner->source, .offset = offset, .jumps = jumps},
        .id = known->address,
        .module = module,
        .answered = !owner->source,
    };
    g_ptr_array_add(symbols->addresses, address);
    g_byte_array_append(symbols->requested, &(guint8){false}, 1);
    if (owner->source) {
        resolver_ask(symbols->resolver, &address->question);
    } else {
        address->question.frames = g_new0(struct source_frame, 1);
        address->question.frame_count = 1;
    }
    return known->address;
}

address_id symbols_address(struct symbols *symbols, module_id module, uint64_t offset)
{
    return find_address(symbols, module, offset, 0);
}

const char *symbols_locate(const struct symbols *symbols, address_id id, uint64_t *offset)
{
    const struct address *address = symbols->addresses->pdata[id - 1];
    *offset = address->question.offset;
    return module_at(symbols, address->module)->path;
}

module_id symbols_module_of(const struct symbols *symbols, address_id address)
{
    return address ? ((const struct address *)symbols->addresses->pdata[address - 1])->module : 0;
}

void symbols_request(struct symbols *symbols, address_id id)
{
    if (!id || symbols->requested->data[id - 1])
        return;
    symbols->requested->data[id - 1] = true;
    struct address *address = symbols->addresses->pdata[id - 1];
    if (address->answered)
        g_ptr_array_add(symbols->storable, address);
    else
        symbols->awaited++;
}

static void store_branch(struct symbols *symbols, struct address *address)
{
    struct question *answer = &address->question;
    g_autoptr(GArray) calls = g_steal_pointer(&answer->callee.tail_calls);
    if (!answer->callee.name || (!calls && !answer->jumps))
        return;
    sql_insert_branch(symbols->record, address->id, answer->callee.name);
    for (unsigned i = 0; calls && answer->jumps < MOST_JUMPS && i < calls->len; i++) {
        struct tail_call call = g_array_index(calls, struct tail_call, i);
        address_id jump = find_address(symbols, address->module, call.last_byte, answer->jumps + 1);
        symbols_request(symbols, jump);
        sql_insert_tail_call(symbols->record, address->id, jump, call.allocates);
    }
}

static void store_address(struct symbols *symbols, struct address *address)
{
    struct record *record = symbols->record;
    struct question *answer = &address->question;
    sql_insert_address(record, address->id, address->module, answer->offset, answer->aliases);
    for (uint32_t depth = 0; depth < answer->frame_count; depth++) {
        const struct source_frame *frame = &answer->frames[depth];
        sql_insert_symbol(record, address->id, depth, frame->function, frame->file, frame->line,
                          frame->linkage_name == frame->function ? NULL : frame->linkage_name);
    }
    struct module *module = module_at(symbols, address->module);
    if (answer->debug_problem && !module->has_debug_problem)
        sql_note_debug_problem(record, answer->debug_problem, address->module);
    module->has_debug_problem |= answer->debug_problem != NULL;
    g_clear_pointer(&answer->frames, g_free);
    store_branch(symbols, address);
}

/* Storing one may request more. */
static void store_storable(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->storable->len; i++)
        store_address(symbols, symbols->storable->pdata[i]);
    g_ptr_array_set_size(symbols->storable, 0);
}

void symbols_store(struct symbols *symbols, bool wait)
{
    store_storable(symbols);
    struct question *answer;
    while ((answer = resolver_answer(symbols->resolver, wait && symbols->awaited > 0))) {
        struct address *address = (struct address *)answer;
        address->answered = true;
        if (symbols->requested->data[address->id - 1]) {
            symbols->awaited--;
            g_ptr_array_add(symbols->storable, address);
            store_storable(symbols);
        }
    }
}

struct variables symbols_variables(const struct symbols *symbols, module_id module)
{
    return (struct variables){symbols->resolver, module_at(symbols, module)->source};
}

enum result_kind symbols_result(const struct symbols *symbols, address_id address)
{
    uint64_t offset;
    if (!symbols_locate(symbols, address, &offset))
        return RETURNS_UNKNOWN;
    struct variables in = symbols_variables(symbols, symbols_module_of(symbols, address));
    return in.module ? resolver_result(in.resolver, in.module, offset) : RETURNS_UNKNOWN;
}

char *variables_name(struct variables variables, uint64_t offset, uint64_t *inside)
{
    return variables.module
               ? resolver_variable(variables.resolver, variables.module, offset, inside)
               : NULL;
}
