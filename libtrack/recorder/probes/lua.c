/* Calls only those functions of Lua that allocate nothing, raise no error and run no script. */
#include "recorder/probes/lua.h"

#include "recorder/probes/hooks.h"
#include "recorder/system.h"

#include <string.h>

/* The innermost levels are C functions: the one that was called, and maybe pcall or the like. */
enum { MOST_LEVELS = 4 };

/* lua_Debug, as far as all versions agree, and room for the rest. */
struct activation {
    int event;
    const char *name, *name_kind, *kind, *source;
    int line; /* before 5.4 */
    int unused;
    int newer_line; /* from 5.4 on, which has a size_t before it */
    char rest[256];
};

/* A program may have two Luas, and one must never be given the other's state. */
static void *function_for(const struct call *call, enum wire_lua_helper which)
{
    const struct helper *helper = &helpers[board->first_lua_helper + which];
    const struct link_map *hooked = hooks[(uint32_t)call->hook].image;
    return !hooked || hooked == helper->image ? (void *)helper->function : NULL;
}

void lua_find_registry(void *data)
{
    /* The index differs between versions, and lua_close is not given it. */
    static _Atomic int last_index;
    static void *_Atomic last_asked;
    struct lua_question *question = data;
    const void *(*to_pointer)(uint64_t, int) = function_for(question->call, WIRE_LUA_TOPOINTER);
    if (to_pointer && question->index) {
        last_index = question->index;
        last_asked = to_pointer;
    }
    if (to_pointer && last_asked == to_pointer && question->state)
        question->registry = (uintptr_t)to_pointer(question->state, last_index);
}

/* A chunk that was given no name is named by its own text, which may hold secrets. */
static const char *file_of(const char *source)
{
    if (*source == '@' || *source == '=')
        return source + 1;
    return source[strcspn(source, " \t\r\n\"'=([{")] ? "[string]" : source;
}

static void write_place(const char *file, int line, char *text, size_t size)
{
    size_t length = strlen(file), room = size - sizeof ":2147483647";
    size_t skipped = length > room ? length - room : 0;
    while ((file[skipped] & 0xc0) == 0x80) /* the middle of a UTF-8 character */
        skipped++;
    char *end = mempcpy(text, file + skipped, length - skipped);
    *end = ':';
    write_number(end + 1, (uint64_t)line, 10);
}

bool lua_name_caller(const struct call *call, uint64_t state, char *text, size_t size)
{
    int (*get_stack)(uint64_t, int, struct activation *) = function_for(call, WIRE_LUA_GETSTACK);
    int (*get_info)(uint64_t, const char *, struct activation *) =
        function_for(call, WIRE_LUA_GETINFO);
    for (int level = 0; get_stack && get_info && state && level < MOST_LEVELS; level++) {
        struct activation activation = {0};
        /* "l" fills in the line alone, which shows where this version has it. */
        if (!get_stack(state, level, &activation) || !get_info(state, "l", &activation))
            break;
        int line = activation.line ?: activation.newer_line;
        if (line > 0 && get_info(state, "S", &activation) && activation.source) {
            write_place(file_of(activation.source), line, text, size);
            return true;
        }
    }
    return false;
}
