/* The command's entry point for the rock, whose bin/accel is a Lua script. It is separate from the
 * module so that libaccel contains no CLI code. */
#include <lauxlib.h>
#include <signal.h>

#include "accel.h"
#include "cli/run.h"

/* Takes the command's arguments, starting with the program name, and returns the exit status. */
ACCEL_API int luaopen_accel_command(lua_State *L) {
  const int argc = lua_gettop(L);
  char **argv = lua_newuserdatauv(L, ((size_t)argc + 1) * sizeof *argv, 0);
  for (int i = 0; i < argc; i++) argv[i] = (char *)luaL_checkstring(L, i + 1);
  argv[argc] = nullptr;
  /* The interpreter's own handler would only take effect once the command had finished. */
  (void)signal(SIGINT, SIG_DFL);
  lua_pushinteger(L, cli_run(argc, argv));
  return 1;
}
