/* An input is a pattern, a newline and a subject. The sandbox's gsub and find must return the same
 * as Lua's, unless the sandbox rejects the pattern or times out. */
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "fuzz.h"

/* Its output is ASCII, so that it can leave the sandbox as an error message. */
static const char comparison_script[] =
    "local at = input:find('\\n', 1, true) or #input + 1\n"
    "local pattern, subject = input:sub(1, at - 1), input:sub(at + 1)\n"
    "local text = table.concat({ subject:gsub(pattern, '<%1>') }, ',')\n"
    "  .. table.concat({ subject:find(pattern) }, ',')\n"
    "local hash = 0\n"
    "for i = 1, #text do hash = hash * 257 + text:byte(i) + 1 end\n"
    "error('answer ' .. hash, 0)";

static void compare_with_lua(Arena *arena, const Source *input) {
  Buffer text = buffer_make(arena);
  buffer_append_string(&text, "local input = '");
  for (size_t i = 0; i < input->length; i++)
    buffer_append_format(&text, "\\x%02X", (unsigned char)input->text[i]);
  buffer_append_format(&text, "'\n%s", comparison_script);

  static accel_context *context;
  if (!context) accel_context_new(&context, nullptr, nullptr);
  accel_input definition = accel_input_text("fuzz.lua", text.data, text.length);
  accel_options options = accel_options_default();
  options.limits.milliseconds = 20;
  accel_result *result;
  if (accel_check(&result, context, &definition, 1, &options, nullptr) != ACCEL_OK) abort();
  const char *sandbox_output = accel_result_finding(result, 0)->message;
  if (strncmp(sandbox_output, "answer ", strlen("answer ")) == 0) {
    lua_State *L = luaL_newstate();
    luaL_openlibs(L);
    if (!luaL_dostring(L, buffer_get_string(&text)) ||
        strcmp(lua_tostring(L, -1), sandbox_output) != 0)
      abort();
    lua_close(L);
  }
  accel_result_free(result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return fuzz_run_with_source("input", data, size, compare_with_lua);
}
