/* The accel_value accessors. */
#include "api/value.h"

#include "document/node.h"

accel_type accel_value_type(const accel_value *value) {
  return value && value->kind <= NODE_MAP ? (accel_type)value->kind : ACCEL_NULL;
}

bool accel_value_boolean(const accel_value *value) {
  return node_is(value, NODE_BOOLEAN) && value->boolean;
}

int64_t accel_value_integer(const accel_value *value) {
  if (node_is(value, NODE_INTEGER)) return value->integer;
  /* Not float_to_integer, which stops at 2^53: Lua converts any integral float that fits. */
  if (!node_is(value, NODE_FLOAT) ||
      !(value->float_value >= -0x1p63 && value->float_value < 0x1p63))
    return 0;
  const int64_t integer = (int64_t)value->float_value;
  return (double)integer == value->float_value ? integer : 0;
}

double accel_value_real(const accel_value *value) {
  return node_is(value, NODE_FLOAT) ? value->float_value : (double)accel_value_integer(value);
}

const char *accel_value_string(const accel_value *value) { return node_as_string(value); }

size_t accel_value_count(const accel_value *value) { return node_get_child_count(value); }

const accel_value *accel_value_get(const accel_value *map, const char *key) {
  return node_get(map, key);
}

const accel_value *accel_value_first(const accel_value *parent) {
  return node_get_first_child(parent);
}

const accel_value *accel_value_next(const accel_value *item) { return item ? item->next : nullptr; }

const char *accel_value_key(const accel_value *member) { return member ? member->key : nullptr; }

static bool is_convertible(const accel_value *value, accel_type type) {
  switch (accel_value_type(value)) {
  case ACCEL_INTEGER: return type == ACCEL_REAL;
  case ACCEL_REAL:
    return type == ACCEL_INTEGER && (double)accel_value_integer(value) == value->float_value;
  case ACCEL_MAP: return type == ACCEL_LIST && !value->count;
  default: return false;
  }
}

accel_status value_check_type(const accel_value *value, const char *value_name, accel_type type,
                              accel_error *error) {
  static const char *const descriptions[] = {
      [ACCEL_BOOLEAN] = "a boolean", [ACCEL_INTEGER] = "an integer", [ACCEL_REAL] = "a real number",
      [ACCEL_STRING] = "a string",   [ACCEL_LIST] = "a list",        [ACCEL_MAP] = "a map"};
  const accel_type actual_type = accel_value_type(value);
  if (actual_type == ACCEL_NULL)
    return error_set(error, ACCEL_ERROR_EMPTY, "%s is missing", value_name);
  if (type == ACCEL_NULL || type == actual_type || is_convertible(value, type)) return ACCEL_OK;
  return error_set(error, ACCEL_ERROR_INVALID, "%s must be %s, not %s", value_name,
                   descriptions[type], descriptions[actual_type]);
}

/* Stores the member `key` of `map`, or `map` itself, in `*value`, and checks its type. */
static accel_status find_member(const accel_value **value, const void *out, const accel_value *map,
                                const char *key, accel_type type, accel_error *error) {
  if (!out) return error_set(error, ACCEL_ERROR_USAGE, "the output pointer must not be NULL");
  if (key && value_check_type(map, "", ACCEL_MAP, nullptr) == ACCEL_ERROR_INVALID)
    return error_set(error, ACCEL_ERROR_INVALID, "the parent of %s is not a map", key);
  *value = key ? node_get(map, key) : map;
  return value_check_type(*value, key ? key : "the value", type, error);
}

static const accel_value *get_self(const accel_value *value) { return value; }

/* NOLINTBEGIN(bugprone-macro-parentheses): `c_type` is a type. */
#define DEFINE_CHECKED_GETTER(name, c_type, type, convert)                                         \
  accel_status name(c_type *out, const accel_value *map, const char *key, accel_error *error) {    \
    const accel_value *value = nullptr;                                                            \
    const accel_status status = find_member(&value, (const void *)out, map, key, type, error);     \
    if (status == ACCEL_OK) *out = convert(value);                                                 \
    return status;                                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

DEFINE_CHECKED_GETTER(accel_value_get_boolean, bool, ACCEL_BOOLEAN, accel_value_boolean)
DEFINE_CHECKED_GETTER(accel_value_get_integer, int64_t, ACCEL_INTEGER, accel_value_integer)
DEFINE_CHECKED_GETTER(accel_value_get_real, double, ACCEL_REAL, accel_value_real)
DEFINE_CHECKED_GETTER(accel_value_get_string, const char *, ACCEL_STRING, accel_value_string)
DEFINE_CHECKED_GETTER(accel_value_get_list, const accel_value *, ACCEL_LIST, get_self)
DEFINE_CHECKED_GETTER(accel_value_get_map, const accel_value *, ACCEL_MAP, get_self)
