#include "lua/module/sources.h"

#include "base/files.h"
#include "document/builtin_files.h"

/* Its address is the registry key of a weak table that maps paths to sources. */
static const char source_cache_key;

void sources_init_cache(lua_State *L) {
  binding_push_weak_table(L, 0);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &source_cache_key);
}

const Source *sources_push_copy(lua_State *L, const Source *source) {
  const size_t name_size = strlen(source->name) + 1;
  const size_t text_size = source->text && !source->is_table ? source->length + 1 : 0;
  Source *copy = lua_newuserdatauv(L, sizeof *copy + name_size + text_size, 0);
  char *name = (char *)(copy + 1);
  *copy = (Source){.name = memcpy(name, source->name, name_size),
                   .length = source->length,
                   .privacy = source->privacy};
  if (text_size) copy->text = memcpy(name + name_size, source->text, text_size);
  return copy;
}

typedef struct {
  Arena *arena;
  Source source;
} HostScriptReader;

static void read_script(void *data) {
  HostScriptReader *reader = data;
  const Source *source = source_read(reader->arena, reader->source.name);
  if (!source->encoding_error) reader->source = *source;
}

/* Pushes the source of the script whose path is the first argument. Its text is used only for
 * quoting, so an unreadable file yields a source with only a name. */
static int load_script(lua_State *L) {
  const char *path = lua_tostring(L, 1);
  HostScriptReader reader = {binding_push_scratch_arena(L), {.name = path}};
  if (path_get_kind(path) == PATH_FILE && !string_equal(path, "-"))
    error_handler_call_protected(reader.arena->handler, read_script, &reader);
  sources_push_copy(L, &reader.source);
  return 1;
}

/* In any install location, the path of a built-in module ends with its path under lua/. */
static bool is_builtin_module(const char *path) {
  for (const Source *file = builtin_files; file->name; file++) {
    const char *module_path = string_strip_prefix(file->name, "lua/");
    if (module_path && string_ends_with(path, module_path)) return true;
  }
  return false;
}

const Source *sources_push_frame_source(lua_State *L, BindingContext *, const lua_Debug *frame) {
  const char *path = string_strip_prefix(frame->source, "@");
  if (!path) return sources_push_copy(L, &(Source){.name = frame->short_src});
  if (is_builtin_module(path)) return nullptr;
  lua_rawgetp(L, LUA_REGISTRYINDEX, &source_cache_key);
  if (lua_getfield(L, -1, path) == LUA_TNIL) {
    lua_pop(L, 1);
    lua_pushcfunction(L, load_script);
    lua_pushstring(L, path);
    lua_call(L, 1, 1);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, path);
  }
  lua_remove(L, -2);
  return lua_touserdata(L, -1);
}
