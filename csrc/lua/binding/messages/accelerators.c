#include "lua/binding/messages/accelerators.h"

#include "dialects/lua/constructor.h"
#include "lua/binding/convert.h"
#include "lua/binding/messages/value.h"
#include "lua/binding/pools.h"

/* Its upvalue is the operation, which returns the messages as tables. */
static int call_get_accelerators(lua_State *L) {
  const TableMetadata *metadata = pools_check_receiver(L, "get_accelerators", 1);
  const LuaAcceleratorMessage *message_type =
      provider_find_by_pool_tag(metadata->tag)->lua->accelerator_message;
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_insert(L, 1);
  lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
  if (lua_isnil(L, 1)) return lua_gettop(L);

  Arena *arena = binding_push_scratch_arena(L);
  lua_Integer index = 0;
  NODE_FOREACH (document, convert_to_node(L, 1, arena, "accelerators")) {
    accel_message draft = message_make_empty(message_find_type_by_tag(message_type->tag));
    message_read_document(arena, &draft, document, 0);
    message_value_push_new(L, &draft, false);
    lua_rawseti(L, 1, ++index);
  }
  lua_pushvalue(L, 1);
  return 1;
}

void accelerators_register_method(lua_State *L) {
  lua_getfield(L, -1, "pool");
  lua_getfield(L, -1, "get_accelerators");
  lua_pushcclosure(L, call_get_accelerators, 1);
  metadata_add_method(L, "get_accelerators");
  lua_pop(L, 1);
}
