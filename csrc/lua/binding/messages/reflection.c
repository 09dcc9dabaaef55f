#include "lua/binding/messages/reflection.h"

#include "base/number.h"
#include "base/strings.h"
#include "lua/binding/raw_table.h"

static const char *const wire_type_names[] = {
    [ACCEL_WIRE_VARINT] = "varint",
    [ACCEL_WIRE_FIXED64] = "fixed64",
    [ACCEL_WIRE_LENGTH_DELIMITED] = "length_delimited",
    [ACCEL_WIRE_GROUP] = "group",
    [ACCEL_WIRE_FIXED32] = "fixed32",
};

static void set_string_field(lua_State *L, const char *key, const char *string) {
  lua_pushstring(L, string);
  lua_setfield(L, -2, key);
}

static void set_integer_field(lua_State *L, const char *key, lua_Integer integer) {
  lua_pushinteger(L, integer);
  lua_setfield(L, -2, key);
}

static void set_boolean_field(lua_State *L, const char *key, bool value) {
  lua_pushboolean(L, value);
  lua_setfield(L, -2, key);
}

static void push_field_descriptor(lua_State *L, const accel_descriptor *field) {
  static const char *const kind_names[] = {"int64", "string", "enum", "message"};
  lua_newtable(L);
  set_string_field(L, "name", field->name);
  set_string_field(L, "json_name", field->json_name);
  set_string_field(L, "type", kind_names[field->kind]);
  set_boolean_field(L, "has_presence", field->has_presence);
  set_boolean_field(L, "deprecated", field->deprecated);
  if (field->number) set_integer_field(L, "number", field->number);
  if (field->kind == ACCEL_KIND_MESSAGE)
    set_string_field(L, "message", message_get_nested_type(field)->name);
  if (field->kind != ACCEL_KIND_ENUM) return;
  lua_newtable(L);
  for (int i = 0; field->enum_names[i]; i++) set_integer_field(L, field->enum_names[i], i);
  lua_setfield(L, -2, "values");
}

/* Pops the descriptor of `field`, and adds it to the registry and to the descriptor below it. */
static void add_field_descriptor(lua_State *L, const accel_descriptor *field) {
  const int field_index = lua_gettop(L), descriptor_index = field_index - 1;
  luaL_getsubtable(L, descriptor_index, "fields");
  lua_pushvalue(L, field_index);
  lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
  luaL_getsubtable(L, descriptor_index, "fields_by_name");
  lua_pushvalue(L, field_index);
  lua_setfield(L, -2, field->name);
  luaL_getsubtable(L, descriptor_index, "fields_by_number");
  if (field->number) {
    lua_pushvalue(L, field_index);
    lua_rawseti(L, -2, field->number);
  }
  lua_rawgetp(L, LUA_REGISTRYINDEX, FIELD_DESCRIPTORS_KEY);
  lua_pushvalue(L, field_index);
  lua_pushlightuserdata(L, (void *)field);
  lua_rawset(L, -3);
  lua_settop(L, descriptor_index);
}

/* Builds it on first use, since few programs use it and every definition registers the types. */
void reflection_push_descriptor(lua_State *L, const MessageType *type) {
  const void *registry_key = &type->descriptors; /* `type` may equal MESSAGE_METATABLE_KEY. */
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, registry_key) != LUA_TNIL) return;
  lua_pop(L, 1);
  lua_newtable(L);
  set_string_field(L, "name", strrchr(type->lua_name, '.') + 1);
  set_string_field(L, "full_name", type->name);
  MESSAGE_FIELD_FOREACH (field, type) {
    push_field_descriptor(L, field);
    add_field_descriptor(L, field);
  }
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, registry_key);
}

static bool has_bytes_value(accel_wire_type wire_type) {
  return wire_type == ACCEL_WIRE_LENGTH_DELIMITED || wire_type == ACCEL_WIRE_GROUP;
}

void reflection_push_unknown_fields(lua_State *L, Arena *arena, const accel_message *message) {
  const MessageSlot fields = message_get_unknown_fields(message);
  lua_newtable(L);
  lua_Integer field_count = 0;
  for (size_t offset = 0; offset < fields.length;) {
    const accel_wire_field field =
        wire_field_read(arena, fields.text + offset, fields.length - offset);
    offset += field.encoded_size;
    lua_createtable(L, 0, 3);
    set_integer_field(L, "number", field.number);
    set_string_field(L, "wire_type", wire_type_names[field.wire_type]);
    if (has_bytes_value(field.wire_type))
      lua_pushlstring(L, field.bytes, field.length);
    else
      lua_pushinteger(L, (lua_Integer)field.integer);
    lua_setfield(L, -2, "value");
    lua_rawseti(L, -2, ++field_count);
  }
}

/* Raises an error about the value on top of the stack, which is `member` of a list's item. */
[[noreturn]] static void raise_invalid_member(lua_State *L, lua_Integer item_index,
                                              const char *member, const char *expected) {
  const int value_index = lua_gettop(L);
  message_value_raise_type_error(
      L, value_index, lua_pushfstring(L, "set_unknown_fields: fields[%I]%s", item_index, member),
      expected);
}

/* Accepts an integral float, as a message's field does. */
static bool is_integer_in_range(lua_State *L, lua_Integer min, lua_Integer max) {
  int64_t integer = lua_tointeger(L, -1);
  const bool is_integral =
      lua_isinteger(L, -1) ||
      (lua_type(L, -1) == LUA_TNUMBER && float_to_integer(lua_tonumber(L, -1), &integer));
  return is_integral && integer >= min && integer <= max;
}

/* Reads the item on top of the stack, and pushes its members. */
static accel_wire_field check_wire_field(lua_State *L, lua_Integer item_index) {
  const int table_index = lua_gettop(L);
  if (!lua_istable(L, table_index))
    raise_invalid_member(L, item_index, "", "a table with number, wire_type and value");
  push_member(L, table_index, "number");
  if (!is_integer_in_range(L, 1, MAX_FIELD_NUMBER))
    raise_invalid_member(L, item_index, ".number", "an integer from 1 to 2^29 - 1");
  accel_wire_field field = {.number = (uint32_t)lua_tointeger(L, -1)};

  const char *type_name =
      push_member(L, table_index, "wire_type") == LUA_TSTRING ? lua_tostring(L, -1) : "";
  while (!string_equal(wire_type_names[field.wire_type], type_name))
    if (++field.wire_type == COUNT_OF(wire_type_names))
      raise_invalid_member(L, item_index, ".wire_type",
                           "varint, fixed64, length_delimited, group or fixed32");

  const int value_type = push_member(L, table_index, "value");
  if (has_bytes_value(field.wire_type)) {
    if (value_type != LUA_TSTRING) raise_invalid_member(L, item_index, ".value", "a string");
    field.bytes = lua_tolstring(L, -1, &field.length);
  } else if (field.wire_type == ACCEL_WIRE_FIXED32 && !is_integer_in_range(L, 0, UINT32_MAX)) {
    raise_invalid_member(L, item_index, ".value", "an integer from 0 to 2^32 - 1");
  } else if (is_integer_in_range(L, LUA_MININTEGER, LUA_MAXINTEGER)) {
    field.integer = (uint64_t)lua_tointeger(L, -1);
  } else {
    raise_invalid_member(L, item_index, ".value", "an integer");
  }
  return field;
}

Buffer reflection_encode_unknown_fields(lua_State *L, Arena *arena, int index) {
  Buffer bytes = buffer_make(arena);
  /* Counts all keys, so that a named key or a gap is an error. */
  lua_Integer item_count = 0;
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) item_count++;
  const int top = lua_gettop(L);
  for (lua_Integer i = 1; i <= item_count; i++) {
    lua_rawgeti(L, index, i);
    const accel_wire_field field = check_wire_field(L, i);
    wire_field_write(&bytes, &field);
    lua_settop(L, top);
  }
  return bytes;
}
