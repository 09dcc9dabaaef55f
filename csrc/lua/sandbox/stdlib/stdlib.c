/* The global environment of a definition. */
#include "lua/sandbox/stdlib/stdlib.h"

#include <lualib.h>

#include "base/buffer.h"
#include "base/caller.h"
#include "base/number.h"
#include "catalog/provider.h"
#include "lua/binding/metadata.h"
#include "lua/sandbox/state.h"
#include "lua/sandbox/stdlib/order.h"
#include "lua/sandbox/stdlib/strings.h"
#include "operations/table/operations.h"
#include "rules/definition.h"

enum { MAX_PRINTED_BYTES = MIB };

/* Like luaL_tolstring, but omits the address. */
static const char *push_as_string(lua_State *L, int index, size_t *length) {
  if (lua_isstring(L, index) || lua_isboolean(L, index) || lua_isnil(L, index))
    return luaL_tolstring(L, index, length);
  if (is_none_sentinel(L, index))
    lua_pushliteral(L, "accel.none");
  else if (!luaL_callmeta(L, index, "__tostring") && !luaL_getmetafield(L, index, "__name"))
    lua_pushstring(L, luaL_typename(L, index));
  return lua_tolstring(L, -1, length);
}

static int call_safe_tostring(lua_State *L) {
  luaL_checkany(L, 1);
  push_as_string(L, 1, nullptr);
  return 1;
}

static void emit_printed_line(Sandbox *sandbox, Buffer *line) {
  const accel_options *options = sandbox->definition->options;
  if (!options->print || sandbox->has_read_sensitive_value ||
      sandbox->printed_bytes > MAX_PRINTED_BYTES)
    return;
  sandbox->printed_bytes += line->length + 1;
  const char *text = sandbox->printed_bytes > MAX_PRINTED_BYTES
                         ? "(the definition has printed 1 MiB; the rest is dropped)"
                         : buffer_get_string(line);
  uselocale(sandbox->host_locale);
  options->print(text, options->user);
  uselocale(sandbox->c_locale);
}

/* Passes complete lines to the host, with every control character except tab escaped. */
static void print_text(Sandbox *sandbox, Buffer *line, const char *text, size_t length) {
  for (const char *end = text + length; sandbox->printed_bytes <= MAX_PRINTED_BYTES; text++) {
    size_t span_length = strcspn(text, "\t\n");
    buffer_append_escaped(line, string_copy_slice(line->arena, text, span_length));
    text += span_length;
    if (text == end) return;
    if (*text == '\n') {
      emit_printed_line(sandbox, line);
      line->length = 0;
    } else {
      buffer_append_string(line, *text ? "\t" : "\\x00");
    }
  }
}

static int call_safe_print(lua_State *L) {
  Sandbox *sandbox = sandbox_from_state(L);
  int argument_count = sandbox->definition->options->print ? lua_gettop(L) : 0;
  Buffer line = buffer_make(binding_push_scratch_arena(L));
  for (int i = 1; i <= argument_count && line.length <= MAX_PRINTED_BYTES; i++) {
    size_t length;
    const char *text = push_as_string(L, i, &length);
    if (i > 1) buffer_append_char(&line, '\t');
    print_text(sandbox, &line, text, length);
    lua_pop(L, 1);
  }
  emit_printed_line(sandbox, &line);
  return 0;
}

/* The following functions wrap Lua's own function, which is their upvalue. */
static int call_original_function(lua_State *L) {
  return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

static int call_safe_format(lua_State *L) {
  size_t length;
  const char *cursor = luaL_checklstring(L, 1, &length), *end = cursor + length;
  for (int argument_index = 2;
       cursor < end && (cursor = memchr(cursor, '%', (size_t)(end - cursor))); cursor++) {
    cursor += 1 + strspn(cursor + 1, "-+ #.0123456789");
    if (*cursor == '%') continue;
    if (*cursor == 'p') return luaL_error(L, "%%p is not available: addresses differ between runs");
    if (*cursor == 's' && argument_index <= lua_gettop(L) && !lua_isstring(L, argument_index)) {
      push_as_string(L, argument_index, nullptr);
      lua_replace(L, argument_index);
    }
    argument_index++;
  }
  return call_original_function(L);
}

/* Returns early if the result is empty. Any other repetition allocates its whole result first, so
 * the memory limit bounds it. */
static int call_safe_rep(lua_State *L) {
  luaL_checkinteger(L, 2);
  size_t length, separator_length;
  luaL_checklstring(L, 1, &length);
  luaL_optlstring(L, 3, "", &separator_length);
  if (length + separator_length > 0) return call_original_function(L);
  lua_pushliteral(L, "");
  return 1;
}

/* Checks the list's length first: a table with a few crafted keys can have the length 2^62. */
static int call_safe_insert_or_remove(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  limiter_check_list_length(L, lua_rawlen(L, 1));
  return call_original_function(L);
}

static int call_safe_move(lua_State *L) {
  lua_Integer first = luaL_checkinteger(L, 2), last = luaL_checkinteger(L, 3);
  if (last > first) limiter_check_list_length(L, (lua_Unsigned)last - (lua_Unsigned)first);
  return call_original_function(L);
}

/* Each array lists the members of one library that a definition can use. A nullptr function selects
 * Lua's own. */
static const luaL_Reg base_members[] = {
    {"_VERSION", nullptr}, {"assert", nullptr},        {"error", nullptr},
    {"ipairs", nullptr},   {"next", call_safe_next},   {"select", nullptr},
    {"tonumber", nullptr}, {"pairs", call_safe_pairs}, {"print", call_safe_print},
    {"type", nullptr},     {"rawequal", nullptr},      {"tostring", call_safe_tostring},
    {nullptr, nullptr},
};
static const luaL_Reg string_members[] = {
    {"byte", nullptr},
    {"char", nullptr},
    {"find", call_safe_find},
    {"format", call_safe_format},
    {"gmatch", call_safe_gmatch},
    {"gsub", call_safe_gsub},
    {"len", nullptr},
    {"lower", nullptr},
    {"match", call_safe_match},
    {"rep", call_safe_rep},
    {"reverse", nullptr},
    {"sub", nullptr},
    {"upper", nullptr},
    {nullptr, nullptr},
};
static const luaL_Reg table_members[] = {
    {"concat", nullptr},
    {"insert", call_safe_insert_or_remove},
    {"move", call_safe_move},
    {"pack", nullptr},
    {"remove", call_safe_insert_or_remove},
    {"sort", call_safe_sort},
    {"unpack", nullptr},
    {nullptr, nullptr},
};
static const luaL_Reg math_members[] = {
    {"abs", nullptr},   {"acos", nullptr},       {"asin", nullptr},      {"atan", nullptr},
    {"ceil", nullptr},  {"cos", nullptr},        {"deg", nullptr},       {"exp", nullptr},
    {"floor", nullptr}, {"fmod", nullptr},       {"huge", nullptr},      {"log", nullptr},
    {"max", nullptr},   {"maxinteger", nullptr}, {"min", nullptr},       {"mininteger", nullptr},
    {"modf", nullptr},  {"pi", nullptr},         {"rad", nullptr},       {"sin", nullptr},
    {"sqrt", nullptr},  {"tan", nullptr},        {"tointeger", nullptr}, {"type", nullptr},
    {"ult", nullptr},   {nullptr, nullptr},
};
static const luaL_Reg utf8_members[] = {
    {"char", nullptr}, {"charpattern", nullptr}, {"codepoint", nullptr}, {"codes", nullptr},
    {"len", nullptr},  {"offset", nullptr},      {nullptr, nullptr},
};

static void push_library(lua_State *L, lua_CFunction open_library, const luaL_Reg *members) {
  lua_newtable(L);
  lua_pushcfunction(L, open_library);
  lua_call(L, 0, 1);
  for (; members->name; members++) {
    lua_getfield(L, -1, members->name);
    if (members->func) lua_pushcclosure(L, members->func, 1);
    lua_setfield(L, -3, members->name);
  }
  lua_pop(L, 1);
}

static const char *get_alternative_hint(Arena *arena, const char *name) {
  if (string_equal(name, "os") || string_equal(name, "io"))
    return string_format(arena, "; pass values in with %s and read them from accel.vars",
                         caller_format_option(arena, OPTION_VAR));
  if (string_equal(name, "dofile") || string_strip_prefix(name, "load")) return "; use require";
  return "";
}

static const char *get_undefined_global_hint(Arena *arena, const char *name) {
  static const char *const unavailable_names[] = {
      "collectgarbage", "coroutine", "debug",        "dofile",  "getmetatable", "io",
      "load",           "loadfile",  "os",           "package", "pcall",        "rawget",
      "rawlen",         "rawset",    "setmetatable", "warn",    "xpcall"};
  for (size_t i = 0; i < COUNT_OF(unavailable_names); i++)
    if (string_equal(name, unavailable_names[i]))
      return string_format(arena, "a definition runs in a sandbox, which has no %s%s", name,
                           get_alternative_hint(arena, name));
  if (string_equal(name, "accel")) return "add: local accel = require \"accel\"";
  if (provider_find(name))
    return string_format(arena, "add: local %s = require(\"accel\").%s", name, name);
  return "check its spelling, and that it is declared above this line; a string needs quotes";
}

/* Returns the name of the library from which the sandbox omits the function `name`, or nullptr. */
static const char *find_omitted_function_library(const char *name) {
  if (string_equal(name, "random") || string_equal(name, "randomseed")) return "math";
  if (string_equal(name, "from_text") || string_equal(name, "from_table")) return "accel";
  OPERATION_FOREACH (operation)
    if (string_equal(name, operation->name) &&
        (operation->supported_frontends & FRONTEND_LUA_MODULE) &&
        !(operation->supported_frontends & FRONTEND_LUA_SANDBOX))
      return "accel";
  return nullptr;
}

const char *stdlib_get_omitted_function_hint(Arena *arena, const char *message) {
  const char *field = string_strip_prefix(message, "attempt to call a nil value (field '");
  if (!field || !string_ends_with(field, "')")) return nullptr;
  const char *function_name = string_copy_slice(arena, field, strlen(field) - strlen("')"));
  const char *library_name = find_omitted_function_library(function_name);
  if (!library_name) return nullptr;
  return string_format(arena,
                       "a definition runs in a sandbox, which has no %s.%s; run a program that "
                       "needs it with lua5.4",
                       library_name, function_name);
}

static int raise_undefined_global(lua_State *L) {
  const char *name = push_as_string(L, 2, nullptr);
  Arena *arena = binding_push_scratch_arena(L);
  name = binding_sanitize_message(arena, name);
  binding_raise_error(L, &rule_lua_error, get_undefined_global_hint(arena, name),
                      "the global %s is not defined", string_quote(arena, name));
}

void stdlib_open(lua_State *L) {
  push_library(L, luaopen_base, base_members);
  lua_insert(L, -2);
  lua_setfield(L, -2, "require");
  push_library(L, luaopen_table, table_members);
  lua_setfield(L, -2, "table");
  push_library(L, luaopen_math, math_members);
  lua_setfield(L, -2, "math");
  push_library(L, luaopen_utf8, utf8_members);
  lua_setfield(L, -2, "utf8");

  push_library(L, luaopen_string, string_members);
  lua_pushliteral(L, ""); /* A string's methods come through its metatable. */
  lua_getmetatable(L, -1);
  lua_pushvalue(L, -3);
  lua_setfield(L, -2, "__index");
  lua_pop(L, 2);
  lua_setfield(L, -2, "string");

  lua_pushvalue(L, -1);
  lua_setfield(L, -2, LUA_GNAME);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, raise_undefined_global);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
  lua_rawseti(L, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
}
