/* Runs a script with arithmetic, calls, tables and strings. */
#include "lauxlib.h"
#include "lualib.h"

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  return luaL_dostring(lua,
      "local function step(n) if n % 2 == 0 then return n // 2 end return 3 * n + 1 end\n"
      "local rows = {}\n"
      "for start = 1, 100000 do\n"
      "  local n, steps = start, 0\n"
      "  while n > 1 do n, steps = step(n), steps + 1 end\n"
      "  rows[start] = ('%03d:%d'):format(steps, start)\n"
      "end\n"
      "table.sort(rows)\n"
      "assert(rows[#rows] == '350:77031')");
}
