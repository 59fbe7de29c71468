// Runs the script that is named, or else one that uses floats, closures, coroutines and errors.
#include <stdio.h>
#include "lauxlib.h"
#include "lualib.h"

static const char script[] =
    "local squares = {} for i = 1, 200 do squares[i] = i * i % 101 end table.sort(squares)\n"
    "local count = coroutine.wrap(function() for i = 1, 3 do coroutine.yield(i / 4) end end)\n"
    "local ok, why = pcall(error, 'thrown')\n"
    "print(squares[100], count() + count(), ok, why, ('%5.2f'):format(math.pi), ('ab'):rep(2):upper())\n";

int main(int count, char **arguments) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    if (count > 2) lua_pushstring(state, arguments[2]), lua_setglobal(state, "ROUNDS");
    if (count > 1 ? luaL_dofile(state, arguments[1]) : luaL_dostring(state, script))
        return puts(lua_tostring(state, -1)), 1;
    lua_close(state);
    return 0;
}
