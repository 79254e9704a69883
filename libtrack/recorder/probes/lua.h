/* Asks the program's Lua what no argument tells. Works for Lua from 5.1 on, and for LuaJIT. */
#ifndef RECORDER_PROBES_LUA_H
#define RECORDER_PROBES_LUA_H

#include "recorder/probes/entry.h"

#include <stddef.h>

struct lua_question {
    const struct call *call; /* of one of Lua's functions */
    uint64_t state;
    int index;         /* LUA_REGISTRYINDEX, or 0 for that of the last question */
    uint64_t registry; /* the answer, which a state's coroutines share; 0 if it is not known */
};

/* For call_saving_vectors. */
void lua_find_registry(void *question);

/* Writes "FILE:LINE" for the script that called into C. False if none did. */
bool lua_name_caller(const struct call *call, uint64_t state, char *text, size_t size);

#endif
