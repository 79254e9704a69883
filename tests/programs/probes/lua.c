/* A host that keeps its scripts' callbacks in the registry. Any Lua from 5.1 on will do. */
#include "scenario.h"

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

enum { CYCLES = 30, SETTINGS = 10 };

static const char script[] = "function level(number)\n"
                             "  local map = {}\n"
                             "  for i = 1, 200 do map[i] = {name = number .. ':' .. i} end\n"
                             "  coroutine.wrap(function() on_event(print) end)()\n"
                             "  on_timer(print)\n"
                             "  pcall(on_timer, function() return map end, true)\n"
                             "  log()\n"
                             "end";

static int references[SETTINGS], reference_count;
static void *log_lines[CYCLES];
static int log_count;

static int on_event(lua_State *lua)
{
    references[reference_count++] = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static int on_timer(lua_State *lua)
{
    bool repeats = lua_toboolean(lua, 2);
    lua_settop(lua, 1);
    int callback = luaL_ref(lua, LUA_REGISTRYINDEX); /* leak: timer */
    if (!repeats || makes("none") || makes("open"))
        references[reference_count++] = callback;
    return 0;
}

static int add_to_log(lua_State *lua)
{
    (void)lua;
    if (makes("log"))
        log_lines[log_count++] = malloc(5000); /* leak: log */
    return 0;
}

/* Its references go with it, whichever coroutine took them. */
static void use_passing_state(void)
{
    lua_State *lua = luaL_newstate(), *coroutine = lua_newthread(lua);
    lua_newtable(coroutine);
    luaL_ref(coroutine, LUA_REGISTRYINDEX);
    lua_close(lua);
}

static void use_passing_table(lua_State *lua)
{
    lua_newtable(lua);
    lua_pushboolean(lua, 1);
    luaL_ref(lua, -2);
    lua_pop(lua, 1);
    lua_pushnil(lua);
    luaL_ref(lua, LUA_REGISTRYINDEX);
}

__attribute__((noinline)) void show_menu(lua_State *lua);
void show_menu(lua_State *lua)
{
    lua_gc(lua, LUA_GCCOLLECT, 0);
}

int main(int argc, char **argv)
{
    choose_mistake(argc, argv);
    static lua_State *lua;
    lua = luaL_newstate();
    luaL_openlibs(lua);
    lua_register(lua, "on_event", on_event);
    lua_register(lua, "on_timer", on_timer);
    lua_register(lua, "log", add_to_log);
    const char *chunk_name = makes("unnamed") ? script : "@levels/cave.lua";
    REQUIRE(luaL_loadbuffer(lua, script, strlen(script), chunk_name) == 0);
    lua_call(lua, 0, 0);
    for (int i = 0; i < SETTINGS; i++) {
        lua_newtable(lua);
        luaL_ref(lua, LUA_REGISTRYINDEX); /* kept: settings */
    }
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        lua_getglobal(lua, "level");
        lua_pushinteger(lua, cycle);
        lua_call(lua, 1, 0);
        use_passing_state();
        use_passing_table(lua);
        while (reference_count)
            luaL_unref(lua, LUA_REGISTRYINDEX, references[--reference_count]);
        show_menu(lua);
    }
    while (log_count)
        free(log_lines[--log_count]);
    if (!makes("open"))
        lua_close(lua);
    return 0;
}
