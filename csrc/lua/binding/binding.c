#include "lua/binding/binding.h"

#include "base/buffer.h"
#include "base/strings.h"
#include "rules/definition.h"

/* Their addresses are keys in the registry. */
static const char binding_registry_key, cached_scratch_arena_key;

#define SCRATCH_ARENA_METATABLE "accel.scratch"

enum { MAX_MESSAGE_BYTES = 900 };

typedef struct {
  ErrorHandler handler;
  Arena arena;
} ScratchArena;

BindingContext *binding_get_context(lua_State *L) {
  lua_rawgetp(L, LUA_REGISTRYINDEX, &binding_registry_key);
  BindingContext *binding = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return binding;
}

void binding_abort(lua_State *L) {
  lua_pushnil(L);
  lua_error(L);
  unreachable();
}

static void raise_in_lua(ErrorHandler *handler, void *L) {
  if (handler->error.status != ACCEL_ERROR_MEMORY)
    binding_raise_error(L, &rule_lua_error, nullptr, "%s", handler->error.message);
  binding_get_context(L)->is_out_of_memory = true;
  lua_pushliteral(L, "not enough memory");
  lua_error(L);
}

/* Caches the scratch arena, with one block, so that most calls allocate nothing. */
static int close_scratch_arena(lua_State *L) {
  ScratchArena *scratch = lua_touserdata(L, 1);
  arena_release(&scratch->arena, (ArenaMark){});
  lua_settop(L, 1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &cached_scratch_arena_key);
  return 0;
}

static int free_scratch_arena(lua_State *L) {
  ScratchArena *scratch = lua_touserdata(L, 1);
  arena_free(&scratch->arena);
  return 0;
}

void binding_check_timeout(lua_State *L) {
  const BindingContext *binding = binding_get_context(L);
  if (binding->check_timeout) binding->check_timeout(L);
}

Arena *binding_push_scratch_arena(lua_State *L) {
  binding_check_timeout(L);
  ScratchArena *scratch;
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &cached_scratch_arena_key) == LUA_TUSERDATA) {
    scratch = lua_touserdata(L, -1);
    lua_pushboolean(L, false);
    lua_rawsetp(L, LUA_REGISTRYINDEX, &cached_scratch_arena_key);
  } else {
    lua_pop(L, 1);
    const BindingContext *binding = binding_get_context(L);
    scratch = lua_newuserdatauv(L, sizeof *scratch, 0);
    scratch->arena = arena_make(binding->allocator, &scratch->handler);
    scratch->handler = (ErrorHandler){.caller = binding->caller};
    luaL_setmetatable(L, SCRATCH_ARENA_METATABLE);
  }
  scratch->handler.unwinder = (Unwinder){raise_in_lua, L};
  lua_toclose(L, -1);
  return &scratch->arena;
}

void binding_install(lua_State *L, BindingContext *binding) {
  static const luaL_Reg metamethods[] = {
      {"__close", close_scratch_arena}, {"__gc", free_scratch_arena}, {}};
  luaL_newmetatable(L, SCRATCH_ARENA_METATABLE);
  luaL_setfuncs(L, metamethods, 0);
  lua_pop(L, 1);
  lua_pushboolean(L, false); /* Reserves the slot, so that close_scratch_arena never allocates. */
  lua_rawsetp(L, LUA_REGISTRYINDEX, &cached_scratch_arena_key);
  lua_pushlightuserdata(L, binding);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &binding_registry_key);
}

SourceLocation binding_push_caller_location(lua_State *L) {
  BindingContext *binding = binding_get_context(L);
  lua_Debug frame;
  for (int level = 1; lua_getstack(L, level, &frame); level++) {
    lua_getinfo(L, "Sl", &frame);
    const Source *source =
        frame.currentline > 0 ? binding->push_frame_source(L, binding, &frame) : nullptr;
    if (source) return (SourceLocation){.source = source, .line = (uint32_t)frame.currentline};
  }
  lua_pushnil(L);
  return (SourceLocation){};
}

/* Reports `finding` and raises. If it has no location, it gets the caller's. */
[[noreturn]] PRINTF_LIKE(3, 0) static void raise_finding(lua_State *L, Finding finding,
                                                         const char *format, va_list arguments) {
  luaL_checkstack(L, LUA_MINSTACK, nullptr);
  Arena *arena = binding_push_scratch_arena(L);
  finding.severity = ACCEL_SEVERITY_ERROR;
  finding.message = string_vformat(arena, format, arguments);
  if (!finding.location.source) finding.location = binding_push_caller_location(L);
  BindingContext *binding = binding_get_context(L);
  binding->report_error(L, binding, arena, &finding);
  binding_abort(L);
}

void binding_raise_error(lua_State *L, const Rule *rule, const char *hint, const char *format,
                         ...) {
  va_list arguments;
  va_start(arguments, format);
  raise_finding(L, (Finding){.rule = rule, .hint = hint}, format, arguments);
}

void binding_raise_located_error(lua_State *L, SourceLocation location, const Rule *rule,
                                 const char *hint, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  raise_finding(L, (Finding){.rule = rule, .hint = hint, .location = location}, format, arguments);
}

void binding_check_argument_count(lua_State *L, const char *function_name, int receiver_count,
                                  int max_count) {
  int argument_count = lua_gettop(L) - receiver_count;
  while (argument_count > max_count && lua_isnil(L, receiver_count + argument_count))
    argument_count--;
  if (argument_count <= max_count) return;
  if (!max_count)
    binding_raise_error(L, &rule_wrong_type, nullptr, "%s: expected no arguments, got %d",
                        function_name, argument_count);
  binding_raise_error(
      L, &rule_wrong_type,
      "if the last argument is a call that returns several values, put it in parentheses",
      "%s: expected at most %d argument%s, got %d", function_name, max_count,
      get_plural_suffix(max_count), argument_count);
}

void binding_push_weak_table(lua_State *L, int item_count) {
  lua_createtable(L, item_count, 0);
  lua_createtable(L, 0, 1);
  lua_pushliteral(L, "v");
  lua_setfield(L, -2, "__mode");
  lua_setmetatable(L, -2);
}

const char *binding_sanitize_message(Arena *arena, const char *text) {
  size_t length = strnlen(text, MAX_MESSAGE_BYTES);
  while (length > 0 && ((unsigned char)text[length] & 0xC0) == 0x80) length--;
  Buffer message = buffer_make(arena);
  buffer_append_escaped(&message, string_copy_slice(arena, text, length));
  if (text[length]) buffer_append_string(&message, "...");
  return buffer_get_string(&message);
}
