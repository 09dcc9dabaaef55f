/* Compiles chunks and implements `require`. A chunk is named by its index, such as "#2", because
 * Lua would truncate a long path. */
#include "lua/sandbox/chunks.h"

#include <sys/stat.h>

#include "base/caller.h"
#include "base/files.h"
#include "base/number.h"
#include "document/builtin_files.h"
#include "rules/definition.h"

/* The compiler runs no hook, so it reads small blocks, and the time limit is checked before each.
 */
enum { READ_BLOCK_BYTES = 256 };

typedef struct {
  ResourceLimiter *limiter;
  const Source *source;
  size_t offset;
} ChunkReader;

static const char *read_next_block(lua_State *, void *data, size_t *size) {
  ChunkReader *reader = data;
  size_t remaining_bytes =
      limiter_poll_timeout(reader->limiter) ? 0 : reader->source->length - reader->offset;
  *size = remaining_bytes < READ_BLOCK_BYTES ? remaining_bytes : READ_BLOCK_BYTES;
  reader->offset += *size;
  return reader->source->text + reader->offset - *size;
}

static bool parse_chunk_name(const Sandbox *sandbox, const char **cursor, const Source **source) {
  int64_t chunk_index;
  *cursor = string_strip_prefix(*cursor, "#");
  if (!*cursor || !integer_read_digits(cursor, &chunk_index) ||
      (size_t)chunk_index >= sandbox->chunk_sources.count)
    return false;
  *source = sandbox->chunk_sources.items[chunk_index];
  return true;
}

const Source *chunk_get_source(const Sandbox *sandbox, const lua_Debug *frame) {
  const char *cursor = frame->short_src;
  const Source *source;
  return parse_chunk_name(sandbox, &cursor, &source) ? source : nullptr;
}

SourceLocation chunk_parse_location(const Sandbox *sandbox, const char **message) {
  const char *cursor = *message;
  const Source *source;
  int64_t line;
  if (!parse_chunk_name(sandbox, &cursor, &source) || *cursor++ != ':' ||
      !integer_read_digits(&cursor, &line) || !string_strip_prefix(cursor, ": "))
    return (SourceLocation){};
  *message = cursor + 2;
  return (SourceLocation){.source = source, .line = (uint32_t)line};
}

static void compile_chunk(lua_State *L, const Source *source, bool is_builtin) {
  Sandbox *sandbox = sandbox_from_state(L);
  const char *chunk_name = string_format(sandbox->arena, "=#%zu", sandbox->chunk_sources.count);
  *ARRAY_PUSH(sandbox->arena, &sandbox->chunk_sources) = is_builtin ? nullptr : source;
  ChunkReader reader = {&sandbox->limiter, source,
                        *source->text == '#' ? strcspn(source->text, "\n") : 0};
  int status = lua_load(L, read_next_block, &reader, chunk_name, "t");
  if (status == LUA_OK && !sandbox->limiter.has_timed_out) return;
  SourceLocation stop_location = location_make(source, reader.offset);
  if (sandbox->limiter.has_timed_out || status == LUA_ERRMEM) {
    if (!is_builtin) sandbox->compile_stop_location = stop_location;
    lua_error(L);
  }
  const char *message = lua_tostring(L, -1);
  SourceLocation location = chunk_parse_location(sandbox, &message);
  const char *hint = strstr(message, "near '<\\")
                         ? "the line has a character that Lua accepts only in a string, such as a "
                           "curly quote or a no-break space"
                         : nullptr;
  binding_raise_located_error(L, location.source ? location : stop_location, &rule_syntax, hint,
                              "%s", binding_sanitize_message(sandbox->arena, message));
}

static void check_source_limit(lua_State *L, SourceLocation location, uint64_t added_bytes) {
  Sandbox *sandbox = sandbox_from_state(L);
  uint64_t limit = sandbox->limiter.limits.source_bytes;
  if (added_bytes > limit - sandbox->loaded_source_bytes)
    binding_raise_located_error(
        L, location, &rule_source_limit,
        string_format(sandbox->arena, "if this size is intended, raise %s",
                      caller_format_option(sandbox->arena, OPTION_SOURCE_LIMIT)),
        "the definition is larger than the source limit of %s",
        limiter_format_size(sandbox->arena, limit));
}

void chunk_load(lua_State *L, const Source *source) {
  Sandbox *sandbox = sandbox_from_state(L);
  SourceLocation start = {.source = source, .line = 1};
  check_source_limit(L, start, source->length);
  sandbox->loaded_source_bytes += source->length;
  if (string_strip_prefix(source->text, LUA_SIGNATURE))
    binding_raise_located_error(L, (SourceLocation){.source = source}, &rule_syntax,
                                "pass the Lua source instead",
                                "the file is compiled Lua, which is never run");
  if (source->encoding_error)
    binding_raise_located_error(L, location_make(source, source->encoding_error_offset),
                                &rule_encoding, "save the file as UTF-8", "%s",
                                source->encoding_error);
  compile_chunk(L, source, false);
}

/* Converts "a.b" or "a/b" to "a/b". Returns nullptr if a component is empty, as in "../a" or "/a".
 */
static const char *module_name_to_path(Arena *arena, const char *name) {
  char *path = string_copy(arena, name);
  for (char *component = path;; component++) {
    size_t length = strcspn(component, "./");
    if (length == 0) return nullptr;
    component += length;
    if (!*component) return path;
    *component = '/';
  }
}

static const char *const module_suffixes[] = {".lua", "/init.lua"};

static const Source *find_builtin_module(Arena *arena, const char *path) {
  const Source *source = nullptr;
  for (size_t i = 0; i < COUNT_OF(module_suffixes) && !source; i++)
    source = builtin_files_find(string_format(arena, "lua/%s%s", path, module_suffixes[i]));
  return source;
}

/* Returns whether `path` is a regular .lua file that is under `root` after its links are resolved.
 */
static bool is_lua_file_under_root(Arena *arena, const char *root, const char *path,
                                   struct stat *file_status) {
  const char *real_root = path_resolve(arena, root), *real_path = path_resolve(arena, path);
  const char *relative_path =
      real_root && real_path ? string_strip_prefix(real_path, real_root) : nullptr;
  return relative_path && (*relative_path == '/' || string_equal(real_root, "/")) &&
         string_ends_with(real_path, ".lua") && stat(real_path, file_status) == 0 &&
         S_ISREG(file_status->st_mode);
}

static const Source *read_module(lua_State *L, Arena *scratch_arena, const char *file_path) {
  const Sandbox *sandbox = sandbox_from_state(L);
  size_t length;
  /* With the scratch arena, a read error is an error in the definition. */
  scratch_arena->handler->file_overlay = sandbox->read_context->arena->handler->file_overlay;
  const char *bytes = file_read(scratch_arena, file_path, &length);
  const Source *source = source_from_bytes(sandbox->read_context->arena, file_path, bytes, length);
  source_increase_privacy(source, sandbox->definition->source->privacy);
  return source;
}

/* Returns nullptr if `root` has no module at `path`, or if either is nullptr. */
static const Source *read_module_under(lua_State *L, Arena *arena, const char *root,
                                       const char *path) {
  for (size_t i = 0; root && path && i < COUNT_OF(module_suffixes); i++) {
    const char *file_path =
        path_join(arena, root, string_format(arena, "%s%s", path, module_suffixes[i]));
    struct stat file_status;
    if (!is_lua_file_under_root(arena, root, file_path, &file_status)) continue;
    check_source_limit(L, (SourceLocation){}, (uint64_t)file_status.st_size);
    return read_module(L, arena, file_path);
  }
  return nullptr;
}

/* Returns the source of the host's module at `path`, or nullptr. */
static const Source *find_host_module(const Sandbox *sandbox, Arena *scratch_arena,
                                      const char *path) {
  const accel_options *options = sandbox->definition->options;
  Arena *arena = sandbox->read_context->arena;
  for (size_t i = 0; i < options->module_count; i++) {
    const accel_module *module = &options->modules[i];
    if (string_equal(module_name_to_path(scratch_arena, module->name), path))
      return source_from_bytes(arena, string_format(arena, "<%s>", module->name), module->text,
                               module->length);
  }
  return nullptr;
}

static const char *format_missing_module_hint(Arena *arena, const LuaDefinition *definition,
                                              const char *name, const char *path) {
  FuzzyMatcher matcher = {.query = name};
  for (size_t i = 0; i < definition->options->module_count; i++)
    fuzzy_matcher_add_candidate(&matcher, definition->options->modules[i].name);
  const char *suggestion = fuzzy_matcher_get_match(&matcher), *root = definition->require_root;
  if (suggestion) return string_format(arena, "the host provides the module %s", suggestion);
  const char *root_option = caller_format_option(arena, OPTION_ROOT);
  if (!root)
    return string_format(arena, "this definition has no directory: specify one with %s",
                         root_option);
  if (!path)
    return string_format(
        arena,
        "a module name cannot refer outside the root: set a parent directory as the root with %s",
        root_option);
  if (string_ends_with(name, ".lua")) return "omit \".lua\" from the name";
  return string_format(arena,
                       "there is no %s.lua under %s, and a link to a target outside it is not "
                       "followed; %s sets another directory",
                       path, root, root_option);
}

/* Returns the source of the module `name`, or raises. A missing file and a file outside the root
 * give the same error, so that a definition cannot detect which files exist outside. */
static const Source *load_user_module(lua_State *L, Arena *arena, const char *name,
                                      const char *path) {
  Sandbox *sandbox = sandbox_from_state(L);
  const Source *host_module = path ? find_host_module(sandbox, arena, path) : nullptr;
  if (host_module) return host_module;
  sandbox->has_searched_require_root = true;
  const Source *source = read_module_under(L, arena, sandbox->definition->require_root, path);
  if (!source) source = read_module_under(L, arena, sandbox->definition->second_require_root, path);
  if (source) return source;
  const char *hint = format_missing_module_hint(arena, sandbox->definition, name, path);
  binding_raise_error(L, &rule_lua_require, binding_sanitize_message(arena, hint),
                      "cannot require %s",
                      string_quote(arena, binding_sanitize_message(arena, name)));
}

/* Implements `require`. Its upvalue maps each module's path to a table, which is empty while the
 * module runs. */
static int call_require(lua_State *L) {
  const int loaded_modules_index = lua_upvalueindex(1);
  const char *module_name = luaL_checkstring(L, 1);
  Arena *arena = binding_push_scratch_arena(L);
  const char *path = module_name_to_path(arena, module_name);
  if (path && lua_getfield(L, loaded_modules_index, path) != LUA_TNIL) {
    if (lua_rawgeti(L, -1, 1) != LUA_TNIL) return 1;
    binding_raise_error(L, &rule_lua_require, "move the code that both files need to a third file",
                        "%s is required again while it is still running",
                        string_quote(arena, module_name));
  }
  const Source *builtin_source = path ? find_builtin_module(arena, path) : nullptr;
  const Source *source =
      builtin_source ? builtin_source : load_user_module(L, arena, module_name, path);
  lua_createtable(L, 1, 0);
  lua_pushvalue(L, -1);
  lua_setfield(L, loaded_modules_index, path);
  if (builtin_source)
    compile_chunk(L, source, true);
  else
    chunk_load(L, source);
  lua_pushvalue(L, 1);
  lua_call(L, 1, 1);
  if (lua_isnil(L, -1)) {
    lua_pop(L, 1);
    lua_pushboolean(L, true);
  }
  lua_pushvalue(L, -1);
  lua_rawseti(L, -3, 1);
  return 1;
}

void chunk_push_require(lua_State *L) {
  lua_newtable(L);
  lua_createtable(L, 1, 0);
  lua_rotate(L, -3, -1);
  lua_rawseti(L, -2, 1);
  lua_setfield(L, -2, "accel/core");
  lua_pushcclosure(L, call_require, 1);
}
