/*
 * Names addresses on a thread of its own, and stores the modules, addresses and symbols.
 * C++ names are qualified, and have no return type or parameter list: "game::World::load".
 */
#ifndef COLLECTOR_SYMBOLS_H
#define COLLECTOR_SYMBOLS_H

#include "symbols/result_kind.h"

#include <record.h>

struct symbols;

/* Ids count from 1; 0 is none. */
typedef uint32_t module_id;
typedef uint32_t address_id;

struct symbols *symbols_new(struct record *record);
void symbols_free(struct symbols *symbols);

/* One id for each path and build id (hex, or NULL). The file may be deleted soon afterwards. */
module_id symbols_module(struct symbols *symbols, const char *path, const char *build_id);

/* Its path; or NULL if another file is there now, which no build id would tell. */
const char *symbols_module_file(const struct symbols *symbols, module_id id, const char **build_id);

/* `offset` is the ELF address of a byte inside the instruction. Never waits for a lookup. */
address_id symbols_address(struct symbols *symbols, module_id module, uint64_t offset);

/* The path of its module, or NULL for generated code, and its offset there. */
const char *symbols_locate(const struct symbols *symbols, address_id id, uint64_t *offset);
module_id symbols_module_of(const struct symbols *symbols, address_id address);

/* The record refers to this address, so it gets its rows. Asking again is cheap. */
void symbols_request(struct symbols *symbols, address_id address);

/* Writes what has been named so far; with `wait`, everything that was requested. */
void symbols_store(struct symbols *symbols, bool wait);

/* Of the function that was not inlined there. It waits for the lookup. */
enum result_kind symbols_result(const struct symbols *symbols, address_id address);

/* The global variables of one module, which any thread may look up. */
struct variables {
    struct resolver *resolver;
    struct resolver_module *module;
};

struct variables symbols_variables(const struct symbols *symbols, module_id module);

/*
 * The variable that contains an ELF address, as a new string, or NULL. `inside`, unless it is NULL,
 * gets the offset into the variable.
 */
char *variables_name(struct variables variables, uint64_t offset, uint64_t *inside);

#endif
