/* Copies Lua values into Nodes. */
#ifndef ACCEL_LUA_BINDING_CONVERT_H
#define ACCEL_LUA_BINDING_CONVERT_H

#include "base/hash_map.h"
#include "document/node.h"
#include "lua/binding/binding.h"

/* Functions in the metatable of a table that hides some of its members. They return the table to
 * convert or to iterate over instead, and may raise. */
#define METAFIELD_CONVERTED_TABLE "__accel_converted"
#define METAFIELD_ITERATED_TABLE "__accel_iterated"

/* Copies values out of Lua, charging them to one budget. */
typedef struct {
  lua_State *L;
  Arena *arena;
  SourceLocation default_location; /* The location of values outside a pool or workload; those two
                                      have their own. */
  uint64_t max_value_count;
  uint64_t remaining_budget;       /* The number of values left in the budget. */
  HashMap budgeted_list_addresses; /* The lists whose pools were already granted a budget. */
  bool adds_removed_keys; /* Set for pools that will be checked; see origins_add_removed_keys. */
  /* Reads tables as lua-cjson and dkjson decode them: a list's holes are null, a float with an
   * exact integer value is an integer, and a metatable marks an empty list. Pools, workloads and
   * references are rejected. */
  bool is_decoded_json;
  bool allows_nul; /* A string value with a NUL becomes a node with TAG_NUL_STRING. */
  /* If not 0, the arguments of an operation may contain inputs in memory and host functions. Each
   * is stored under its address in the table at this stack index, which keeps it alive. */
  int object_table_index;
} Converter;

Converter converter_make(lua_State *L, Arena *arena, SourceLocation location);
/* In trusted code, increases `max_value_count` to the `result_limit` of the value at
 * `options_index`, if that is a table with a higher limit. Call it before any budget is consumed.
 * It does not validate the option. */
void converter_apply_result_limit(Converter *converter, int options_index);

/* Returns a copy of the value at `index`. A map's members are sorted, an empty table is an empty
 * map, and nil, accel.none and a JSON library's null are null. Pools, workloads, references and
 * messages retain their tags. Raises if it is not plain data; the error refers to the value as
 * `value_name`. */
Node *converter_copy_value(Converter *converter, int index, const char *value_name);

/* Subtracts `value_count` from the budget. Raises if the budget or the time limit is exceeded. */
void converter_consume_budget(Converter *converter, uint64_t value_count);
/* Charged for each pool or job in addition to its values, since checking it costs more than copying
 * it. */
enum { POOL_OVERHEAD_VALUE_COUNT = 20 };

/*
 * Trusted code may pass any number of pools, so each pool, job or message in a list has a budget of
 * values that are not charged. A list grants it only the first time that it is traversed, which
 * keeps the copy linear in the size of the original.
 */
typedef struct {
  const void *list_address; /* From lua_topointer. */
  enum { BUDGET_UNDECIDED, BUDGET_GRANTED, BUDGET_DENIED } state;
} ListBudget;

/* Adds the budget of the list's item on top of the stack, if it has one. Pass the result to
 * converter_end_list_item once the item is charged, so that no other item can use the remainder. */
uint64_t converter_begin_list_item(Converter *converter, ListBudget *list_budget);
static inline void converter_end_list_item(Converter *converter, uint64_t previous_budget) {
  if (converter->remaining_budget > previous_budget) converter->remaining_budget = previous_budget;
}

/* Raises if `depth` exceeds MAX_NESTING_DEPTH; otherwise reserves stack space. */
void convert_check_nesting_depth(lua_State *L, SourceLocation location, int depth);

/* Converts the value at `index` with a new budget. Leaves one more value on the stack. */
Node *convert_to_node(lua_State *L, int index, Arena *arena, const char *value_name);

/* Describes the value at `index` for an error message: "nil", "a function", "a gke.pool". */
const char *convert_describe_value(lua_State *L, int index, Arena *arena);

#endif
