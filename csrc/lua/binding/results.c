#include "lua/binding/results.h"

#include "document/node_pack.h"
#include "lua/binding/convert.h"
#include "lua/binding/push_node.h"
#include "operations/result.h"
#include "report/findings.h"
#include "rules/definition.h"

#define METHODS_TABLE "accel.result"
#define FINDING_METATABLE "accel.finding"
#define FINDING_LIST_METATABLE "accel.findings"

/* A larger copy could exceed a definition's limit on one allocation, which is at least 1 MiB. */
enum { MAX_SANDBOX_PACKED_BYTES = 512 * 1024 };
enum { BUDGET_PER_FINDING = 1000 };

/* Its address is the key of the StoredResult in a result's metatable. */
static const char stored_result_key;

/* A Lua table has lost the order of its keys and its nulls, so the formats need this copy. */
typedef struct {
  const ReportFormat *formats;
  bool has_value; /* False if it exceeds MAX_SANDBOX_PACKED_BYTES in a definition. */
  char packed_value[];
} StoredResult;

/* Returns to Lua the printed text. `print` adds a newline, so __tostring omits the last one. */
static int push_output(lua_State *L, Printer *printer, bool keeps_final_newline) {
  const char *text = buffer_get_string(&printer->out);
  lua_pushlstring(L, text,
                  printer->out.length - (!keeps_final_newline && string_ends_with(text, "\n")));
  return 1;
}

static const StoredResult *check_result(lua_State *L) {
  const StoredResult *stored_result = nullptr;
  if (lua_getmetatable(L, 1)) {
    lua_rawgetp(L, -1, &stored_result_key);
    stored_result = lua_touserdata(L, -1);
    lua_pop(L, 2);
  }
  if (!stored_result)
    binding_raise_error(L, &rule_wrong_type, "write result:format(name), with a colon",
                        "format is a method");
  return stored_result;
}

/* Prints the result at index 1 in the format whose optional name is at index 2. */
static Printer print_result(lua_State *L) {
  const StoredResult *stored_result = check_result(L);
  if (!stored_result->has_value)
    binding_raise_error(L, &rule_limit, "pass fewer pools, or format it outside the definition",
                        "the result exceeds the limit of %d KiB for formatting in a definition",
                        MAX_SANDBOX_PACKED_BYTES / 1024);
  lua_settop(L, 2);
  Arena *arena = binding_push_scratch_arena(L);
  if (!lua_isnil(L, 2) && lua_type(L, 2) != LUA_TSTRING)
    binding_raise_error(L, &rule_wrong_type, nullptr, "format: name: expected a string, got %s",
                        convert_describe_value(L, 2, arena));
  Printer printer = {.arena = arena, .out = buffer_make(arena)};
  result_print(&printer, node_unpack(arena, stored_result->packed_value), stored_result->formats,
               lua_tostring(L, 2));
  return printer;
}

static int call_format(lua_State *L) {
  binding_check_argument_count(L, "format", 1, 1);
  Printer printer = print_result(L);
  return push_output(L, &printer, true);
}

static int format_result_as_string(lua_State *L) {
  if (!check_result(L)->has_value) {
    lua_pushliteral(L, "(a result that is too large to print in a definition)");
    return 1;
  }
  Printer printer = print_result(L);
  return push_output(L, &printer, false);
}

/* Returns whether an underline can start or end at the position that the two keys give. */
static bool has_position(const Node *finding, const char *line_key, const char *column_key) {
  const int64_t column = node_get_integer(finding, column_key);
  return node_get_integer(finding, line_key) > 0 && column > 0 && column <= UINT16_MAX;
}

/* Makes a finding that Lua code may have modified safe to print. */
static void sanitize_finding(Arena *arena, Node *finding) {
  if (!node_get_string(finding, "rule") || !node_get_string(finding, "severity") ||
      !node_get_string(finding, "message"))
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE,
                "cannot print a finding without a rule, a severity and a message");
  if (!has_position(finding, "line", "column") ||
      (node_get(finding, "end_line") && !has_position(finding, "end_line", "end_column")))
    node_remove(finding, "excerpt");
  const Node *pools = node_get(finding, "pools");
  bool has_valid_pools = node_is(pools, NODE_LIST);
  NODE_FOREACH (pool, pools) has_valid_pools &= node_get_string(pool, "file") != nullptr;
  if (!has_valid_pools) node_remove(finding, "pools");
}

/* Implements __tostring for a finding and for a list of them. */
static int format_findings_as_string(lua_State *L) {
  Arena *arena = binding_push_scratch_arena(L);
  Converter converter = converter_make(L, arena, (SourceLocation){});
  if (binding_get_context(L)->is_trusted) /* A program's result may have any number of them. */
    converter.remaining_budget = converter.max_value_count += lua_rawlen(L, 1) * BUDGET_PER_FINDING;
  Node *value = converter_copy_value(&converter, 1, "findings"), *list = value;
  if (value->kind == NODE_MAP && value->count)
    node_append(list = node_new(arena, NODE_LIST), value);
  for (Node *finding = node_get_first_child(list); finding; finding = finding->next)
    sanitize_finding(arena, finding);
  Node *result = node_new(arena, NODE_MAP);
  node_add(result, "findings", list);
  Printer printer = {.arena = arena, .out = buffer_make(arena)};
  report_findings(&printer, result);
  return push_output(L, &printer, false);
}

/* Pushes the table that the registry has under `name`, which it creates with one function. */
static void push_shared_table(lua_State *L, const char *name, const char *key,
                              lua_CFunction function) {
  if (!luaL_newmetatable(L, name)) return;
  lua_pushcfunction(L, function);
  lua_setfield(L, -2, key);
}

/* Makes the findings of the result on top of the stack printable. */
static void set_finding_metatables(lua_State *L) {
  const int top = lua_gettop(L);
  if (lua_getfield(L, top, "findings") == LUA_TTABLE) {
    push_shared_table(L, FINDING_LIST_METATABLE, "__tostring", format_findings_as_string);
    lua_setmetatable(L, top + 1);
    push_shared_table(L, FINDING_METATABLE, "__tostring", format_findings_as_string);
    for (lua_Integer i = 1; lua_rawgeti(L, top + 1, i) == LUA_TTABLE; i++, lua_pop(L, 1)) {
      lua_pushvalue(L, top + 2);
      lua_setmetatable(L, -2);
    }
  }
  lua_settop(L, top);
}

static void push_stored_result(lua_State *L, const accel_result *result) {
  const size_t size = node_pack(nullptr, result->value);
  const bool has_value = size <= MAX_SANDBOX_PACKED_BYTES || binding_get_context(L)->is_trusted;
  StoredResult *stored_result =
      lua_newuserdatauv(L, sizeof *stored_result + (has_value ? size : 0), 0);
  stored_result->formats = result->formats;
  stored_result->has_value = has_value;
  if (has_value) node_pack(stored_result->packed_value, result->value);
}

void results_push_table(lua_State *L, const accel_result *result) {
  binding_push_node(L, result->value);
  lua_pushboolean(L, result->is_ok);
  lua_setfield(L, -2, "ok");
  set_finding_metatables(L);

  lua_createtable(L, 0, 3);
  push_stored_result(L, result);
  lua_rawsetp(L, -2, &stored_result_key);
  lua_pushcfunction(L, format_result_as_string);
  lua_setfield(L, -2, "__tostring");
  push_shared_table(L, METHODS_TABLE, "format", call_format);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
}
