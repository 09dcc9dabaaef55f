/* Hopcroft and Karp's algorithm: two tables are assumed equal, by joining their sets, before their
 * members are compared. Each traversal joins two sets, so there are fewer than there are tables. */
#include "lua/binding/equality.h"

#include "base/number.h"
#include "base/strings.h"
#include "lua/binding/convert.h"
#include "lua/binding/metadata.h"

typedef struct TableSet TableSet;
struct TableSet {
  TableSet *parent; /* Points to itself in a set's representative. */
};

typedef struct {
  lua_State *L;
  Arena *arena;
  HashMap sets_by_address;
} Comparison;

static TableSet *find_representative(Comparison *comparison, int index) {
  const char *address =
      integer_format(comparison->arena, (intptr_t)lua_topointer(comparison->L, index));
  TableSet *set = (TableSet *)hash_map_get(&comparison->sets_by_address, address);
  if (!set) {
    set = ARENA_NEW(comparison->arena, TableSet);
    set->parent = set;
    hash_map_put(comparison->arena, &comparison->sets_by_address, address, set);
  }
  while (set->parent != set) set = set->parent = set->parent->parent;
  return set;
}

/* Inside a pool, a workload means the same as a plain table of its keys. */
static const char *get_significant_tag(lua_State *L, int index, int depth) {
  const TableMetadata *metadata = metadata_get(L, index);
  return !metadata || (depth > 1 && string_equal(metadata->tag, TAG_WORKLOAD)) ? "" : metadata->tag;
}

/* `a` and `b` are absolute indices. A false result leaves values on the stack. */
static bool are_values_equal(Comparison *comparison, int a, int b, int depth) {
  lua_State *L = comparison->L;
  binding_check_timeout(L);
  if (!lua_istable(L, a) || !lua_istable(L, b)) return lua_compare(L, a, b, LUA_OPEQ);
  if (!string_equal(get_significant_tag(L, a, depth), get_significant_tag(L, b, depth)))
    return false;
  TableSet *a_set = find_representative(comparison, a), *b_set = find_representative(comparison, b);
  if (a_set == b_set) return true;
  a_set->parent = b_set;
  convert_check_nesting_depth(L, (SourceLocation){}, depth);
  size_t unmatched_key_count = 0;
  for (lua_pushnil(L); lua_next(L, b); lua_pop(L, 1)) unmatched_key_count++;
  for (lua_pushnil(L); lua_next(L, a); lua_pop(L, 2), unmatched_key_count--) {
    lua_pushvalue(L, -2);
    lua_rawget(L, b);
    if (!are_values_equal(comparison, lua_gettop(L) - 1, lua_gettop(L), depth + 1)) return false;
  }
  return unmatched_key_count == 0;
}

int equality_call_eq(lua_State *L) {
  lua_settop(L, 2);
  Comparison comparison = {.L = L, .arena = binding_push_scratch_arena(L)};
  lua_pushboolean(L, are_values_equal(&comparison, 1, 2, 1));
  return 1;
}
