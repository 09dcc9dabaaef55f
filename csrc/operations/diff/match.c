/* Each pass groups the unmatched pools by a key that is less specific than the previous one, and
 * pairs those of a group with exactly one pool on each side. */
#include "operations/diff/match.h"

#include "base/files.h"
#include "dialects/terraform/labels.h"

enum { OLD, NEW, SIDE_COUNT };

typedef enum {
  KEY_ENVIRONMENT = 1 << 0,
  KEY_ROOT = 1 << 1,
  KEY_ADDRESS = 1 << 2,
  KEY_NAME = 1 << 3,
  KEY_PARENT = 1 << 4,
  KEY_VALUES = 1 << 5,
  KEY_ENVIRONMENT_FILE_NAME = 1 << 6,
} KeyPart;

/* Bounds the comparisons of a pool with those of the same name. */
enum { MAX_CANDIDATE_COUNT = 16 };

typedef struct {
  Arena *arena; /* Released after each pass. */
  const DiffSide *sides[SIDE_COUNT];
  size_t *counterparts[SIDE_COUNT];
  HashMap roots[SIDE_COUNT], environments[SIDE_COUNT];
  size_t match_count;
} Matcher;

typedef struct GroupMember GroupMember;
struct GroupMember {
  size_t index;
  GroupMember *next;
};

typedef struct Group Group;
struct Group {
  GroupMember *members[SIDE_COUNT]; /* In input order. */
  Group *next;
};

typedef struct {
  Group *first;
  HashMap groups_by_key;
} Groups;

static const StoredPool *get_pool(const Matcher *matcher, int side, size_t index) {
  return matcher->sides[side]->pools.items[index];
}

static const char *format_value_hash(Arena *arena, const PackedPool *packed) {
  uint64_t hash = 0xCBF29CE484222325U; /* FNV-1a. */
  for (size_t i = 0; i < packed->value_byte_count; i++)
    hash = (hash ^ (unsigned char)packed->bytes[i]) * 0x100000001B3U;
  return string_format(arena, "%jx", (uintmax_t)hash);
}

/* Returns nullptr if the key would not identify the pool. `address` replaces the pool's own. */
static const char *make_key(Arena *arena, const StoredPool *pool, unsigned parts,
                            const char *address) {
  const PoolIdentity *identity = &pool->identity;
  if (parts & KEY_ADDRESS ? !*address : !(parts & KEY_ROOT) && !*identity->name) return nullptr;
  const bool has_name = parts & KEY_NAME || identity->shares_address;
  return STRING_CONCATENATE(
      arena, pool->packed.provider->name, "\xFE",
      parts & KEY_ENVIRONMENT ? identity->environment : "",
      parts & KEY_ENVIRONMENT_FILE_NAME ? path_get_basename(identity->environment) : "", "\xFE",
      parts & KEY_ROOT ? identity->root : "", "\xFE", parts & KEY_ADDRESS ? address : "", "\xFE",
      has_name ? identity->name : "", "\xFE", parts & KEY_PARENT ? identity->parent : "", "\xFE",
      parts & KEY_VALUES ? format_value_hash(arena, &pool->packed) : "");
}

static void add_to_group(Arena *arena, Groups *groups, const char *key, int side, size_t index) {
  Group *group = (Group *)hash_map_get(&groups->groups_by_key, key);
  if (!group && side == NEW) return;
  if (!group) {
    group = ARENA_NEW(arena, Group);
    group->next = groups->first;
    groups->first = group;
    hash_map_put(arena, &groups->groups_by_key, key, group);
  }
  GroupMember *member = arena_alloc(arena, sizeof *member);
  *member = (GroupMember){index, group->members[side]};
  group->members[side] = member;
}

/* Returns the groups that have an unmatched old pool. */
static Groups group_unmatched_pools(const Matcher *matcher, unsigned parts) {
  Groups groups = {};
  if (matcher->match_count == matcher->sides[NEW]->pools.count) return groups;
  for (int side = OLD; side < SIDE_COUNT && (side == OLD || groups.first); side++)
    for (size_t i = matcher->sides[side]->pools.count; i--;) {
      if (matcher->counterparts[side][i] != NO_COUNTERPART) continue;
      const StoredPool *pool = get_pool(matcher, side, i);
      const char *key = make_key(matcher->arena, pool, parts, pool->identity.address);
      if (key) add_to_group(matcher->arena, &groups, key, side, i);
    }
  return groups;
}

/* Terraform moves a resource to or from the index 0 when it gains or loses `count`. */
static const char *get_implied_former_address(Arena *arena, const StoredPool *pool) {
  const char *address = pool->identity.address;
  if (!*address || (pool->identity.shares_address && !pool->is_inline)) return "";
  if (string_ends_with(address, "[0]"))
    return string_copy_slice(arena, address, strlen(address) - strlen("[0]"));
  return string_ends_with(address, "]") ? "" : STRING_CONCATENATE(arena, address, "[0]");
}

/* Each dialect derives a resource name from the pool's name, in its own style. */
static bool is_derived_from_name(const char *address, const char *name) {
  for (;; address++, name++) {
    while (*address && !char_is_alphanumeric(*address)) address++;
    while (*name && !char_is_alphanumeric(*name)) name++;
    if (!*address || char_to_lower(*address) != char_to_lower(*name)) return !*address && !*name;
  }
}

static bool has_address(const PoolIdentity *identity, const char *address) {
  return *identity->address ? string_equal(identity->address, address)
                            : is_derived_from_name(address, identity->name);
}

static bool may_be_same_resource(Arena *arena, const PoolIdentity *old,
                                 const StoredPool *new_pool) {
  const PoolIdentity *new = &new_pool->identity;
  if (*new->address ? has_address(old, new->address) : has_address(new, old->address)) return true;
  for (const char *const *former = new->former_addresses; former && *former; former++)
    if (has_address(old, *former)) return true;
  if (strstr(old->address, UNKNOWN_INSTANCE_KEY) || strstr(new->address, UNKNOWN_INSTANCE_KEY))
    return string_equal(address_remove_keys(arena, old->address),
                        address_remove_keys(arena, new->address));
  return *old->address && string_equal(old->address, get_implied_former_address(arena, new_pool));
}

/* Returns whether the two pools are in the state of one tool, which knows them by address. */
static bool have_comparable_addresses(const PoolIdentity *old, const PoolIdentity *new) {
  if (old->tool == TOOL_UNSPECIFIED && new->tool == TOOL_UNSPECIFIED)
    return *old->address || *new->address;
  return *old->address && *new->address && (old->tool == new->tool || !old->tool || !new->tool);
}

/* A variable file that only one side has may have been moved, or renamed without an edit. */
static bool may_be_same_environment(const Matcher *matcher, const StoredPool *old_pool,
                                    const StoredPool *new_pool) {
  const char *old = old_pool->identity.environment, *new = new_pool->identity.environment;
  if (!*old || !*new || string_equal(old, new)) return true;
  return !hash_map_get(&matcher->environments[NEW], old) &&
         !hash_map_get(&matcher->environments[OLD], new) &&
         (string_equal(path_get_basename(old), path_get_basename(new)) ||
          packed_pools_are_identical(&old_pool->packed, &new_pool->packed));
}

static bool may_be_same_pool(const Matcher *matcher, size_t old_index, size_t new_index) {
  const StoredPool *new_pool = get_pool(matcher, NEW, new_index);
  const PoolIdentity *old = &get_pool(matcher, OLD, old_index)->identity,
                     *new = &new_pool->identity;
  if (!may_be_same_environment(matcher, get_pool(matcher, OLD, old_index), new_pool)) return false;
  if (!have_comparable_addresses(old, new)) return true;
  /* A root that only one side has may have been renamed. Any other has a state of its own. */
  if (old->tool == new->tool && !string_equal(old->root, new->root) &&
      (hash_map_get(&matcher->roots[NEW], old->root) ||
       hash_map_get(&matcher->roots[OLD], new->root)))
    return false;
  return may_be_same_resource(matcher->arena, old, new_pool);
}

static bool match_if_compatible(Matcher *matcher, size_t old_index, size_t new_index) {
  if (matcher->counterparts[OLD][old_index] != NO_COUNTERPART ||
      !may_be_same_pool(matcher, old_index, new_index))
    return false;
  matcher->counterparts[OLD][old_index] = new_index;
  matcher->counterparts[NEW][new_index] = old_index;
  matcher->match_count++;
  return true;
}

static bool has_one_member(const Group *group, int side) {
  return group && group->members[side] && !group->members[side]->next;
}

/* Identical pools are interchangeable, so with KEY_VALUES a group may have several. */
static void match_by_key(Matcher *matcher, unsigned parts) {
  for (const Group *group = group_unmatched_pools(matcher, parts).first; group;
       group = group->next) {
    if (!(parts & KEY_VALUES) && !(has_one_member(group, OLD) && has_one_member(group, NEW)))
      continue;
    for (const GroupMember *old = group->members[OLD], *new = group->members[NEW]; old && new;
         old = old->next, new = new->next)
      match_if_compatible(matcher, old->index, new->index);
  }
  arena_release(matcher->arena, (ArenaMark){});
}

static bool match_former_address(Matcher *matcher, const Groups *groups, unsigned parts,
                                 size_t new_index, const char *address) {
  const char *key = make_key(matcher->arena, get_pool(matcher, NEW, new_index), parts, address);
  const Group *group = key ? hash_map_get(&groups->groups_by_key, key) : nullptr;
  return has_one_member(group, OLD) &&
         match_if_compatible(matcher, group->members[OLD]->index, new_index);
}

/* A definition's pool without `resource_name` is rendered with a label derived from its name. */
static void add_derived_addresses(const Matcher *matcher, Groups *groups, unsigned parts) {
  for (size_t i = 0; i < matcher->sides[OLD]->pools.count; i++) {
    const StoredPool *pool = get_pool(matcher, OLD, i);
    const PoolIdentity *identity = &pool->identity;
    if (matcher->counterparts[OLD][i] != NO_COUNTERPART || identity->tool || *identity->address ||
        identity->is_name_unknown)
      continue;
    const char *key = make_key(matcher->arena, pool, parts,
                               terraform_derive_label(matcher->arena, identity->name));
    if (key) add_to_group(matcher->arena, groups, key, OLD, i);
  }
}

static void match_by_former_address(Matcher *matcher, unsigned parts, bool is_move_implied) {
  Groups groups = {};
  bool has_groups = false;
  for (size_t i = 0; i < matcher->sides[NEW]->pools.count; i++) {
    const StoredPool *pool = get_pool(matcher, NEW, i);
    const char *const *former = pool->identity.former_addresses;
    if (matcher->counterparts[NEW][i] != NO_COUNTERPART ||
        (is_move_implied ? !*pool->identity.address : !former))
      continue;
    if (!has_groups) {
      groups = group_unmatched_pools(matcher, parts);
      add_derived_addresses(matcher, &groups, parts);
      has_groups = true;
    }
    if (is_move_implied)
      match_former_address(matcher, &groups, parts, i,
                           get_implied_former_address(matcher->arena, pool));
    else
      while (*former && !match_former_address(matcher, &groups, parts, i, *former)) former++;
  }
  arena_release(matcher->arena, (ArenaMark){});
}

/* A `moved` block takes precedence over the move that `count` implies. */
static void match_moved_pools(Matcher *matcher, unsigned parts) {
  match_by_former_address(matcher, parts, false);
  match_by_former_address(matcher, parts, true);
}

static bool have_different_parents(const PoolIdentity *a, const PoolIdentity *b) {
  return a->is_parent_known && b->is_parent_known && !string_equal(a->parent, b->parent);
}

static void mark_if_ambiguous(Matcher *matcher, int side, size_t index,
                              const GroupMember *candidate) {
  for (int i = 0; candidate && i < MAX_CANDIDATE_COUNT; i++, candidate = candidate->next) {
    const size_t old_index = side == OLD ? index : candidate->index,
                 new_index = side == OLD ? candidate->index : index;
    if (may_be_same_pool(matcher, old_index, new_index) &&
        !have_different_parents(&get_pool(matcher, OLD, old_index)->identity,
                                &get_pool(matcher, NEW, new_index)->identity))
      matcher->counterparts[side][index] = AMBIGUOUS_COUNTERPART;
  }
}

static void mark_ambiguous_pools(Matcher *matcher, unsigned parts) {
  for (const Group *group = group_unmatched_pools(matcher, parts).first; group; group = group->next)
    for (int side = OLD; side < SIDE_COUNT; side++)
      for (const GroupMember *member = group->members[side]; member; member = member->next)
        mark_if_ambiguous(matcher, side, member->index, group->members[side == OLD ? NEW : OLD]);
  arena_release(matcher->arena, (ArenaMark){});
}

static void find_recreated_addresses(const Matcher *matcher, const char **addresses) {
  const Groups groups =
      group_unmatched_pools(matcher, KEY_ENVIRONMENT | KEY_ROOT | KEY_NAME | KEY_PARENT);
  for (const Group *group = groups.first; group; group = group->next) {
    if (!has_one_member(group, OLD) || !has_one_member(group, NEW)) continue;
    const StoredPool *pool = get_pool(matcher, NEW, group->members[NEW]->index);
    if (*pool->identity.name && *pool->identity.address)
      addresses[group->members[OLD]->index] =
          pool->stated_address ? pool->stated_address : pool->identity.address;
  }
}

static void match_by_name(Matcher *matcher) {
  static const unsigned passes[] = {
      KEY_ENVIRONMENT | KEY_ROOT | KEY_PARENT,
      KEY_ENVIRONMENT | KEY_ROOT | KEY_PARENT | KEY_VALUES,
      KEY_ENVIRONMENT | KEY_ROOT | KEY_PARENT,
      KEY_ENVIRONMENT | KEY_PARENT,
      KEY_ENVIRONMENT | KEY_PARENT | KEY_VALUES,
      KEY_ENVIRONMENT | KEY_ROOT,
      KEY_ENVIRONMENT,
      0,
  };
  for (size_t i = 0; i < COUNT_OF(passes); i++) match_by_key(matcher, passes[i] | KEY_NAME);
}

static bool are_identical(const StoredPool *a, const StoredPool *b) {
  return packed_pools_are_identical(&a->packed, &b->packed) &&
         string_equal(a->identity.address, b->identity.address) &&
         string_equal(a->identity.root, b->identity.root) &&
         string_equal(a->identity.environment, b->identity.environment);
}

/* Most pools are unchanged and keep their index from the start or from the end, and need no key. */
static void match_identical_pools(Matcher *matcher) {
  const size_t old_count = matcher->sides[OLD]->pools.count,
               new_count = matcher->sides[NEW]->pools.count;
  for (size_t i = 0; i < new_count; i++) {
    const size_t old_indexes[] = {i, i + old_count - new_count};
    for (size_t j = 0; j < COUNT_OF(old_indexes); j++)
      if (old_indexes[j] < old_count &&
          are_identical(get_pool(matcher, OLD, old_indexes[j]), get_pool(matcher, NEW, i)) &&
          match_if_compatible(matcher, old_indexes[j], i))
        break;
  }
}

static void initialize_side(Arena *arena, Matcher *matcher, int side) {
  const size_t count = matcher->sides[side]->pools.count;
  matcher->counterparts[side] = ARENA_ARRAY(arena, size_t, count);
  const char *previous_root = nullptr;
  for (size_t i = 0; i < count; i++) {
    matcher->counterparts[side][i] = NO_COUNTERPART;
    const PoolIdentity *identity = &get_pool(matcher, side, i)->identity;
    const char *root = identity->root, *environment = identity->environment;
    if (*environment) hash_map_put(arena, &matcher->environments[side], environment, environment);
    if (root != previous_root) hash_map_put(arena, &matcher->roots[side], root, root);
    previous_root = root;
  }
}

PoolMatches diff_match_pools(Arena *arena, const DiffSide *old_side, const DiffSide *new_side) {
  Matcher matcher = {.arena = arena_new_child(arena), .sides = {old_side, new_side}};
  for (int side = OLD; side < SIDE_COUNT; side++) initialize_side(arena, &matcher, side);
  const PoolMatches matches = {matcher.counterparts[OLD], matcher.counterparts[NEW],
                               ARENA_ARRAY(arena, const char *, old_side->pools.count)};
  match_identical_pools(&matcher);
  match_by_key(&matcher, KEY_ENVIRONMENT | KEY_ROOT | KEY_ADDRESS);
  /* A plan has already applied the moves. */
  if (!new_side->is_plan) {
    match_moved_pools(&matcher, KEY_ENVIRONMENT | KEY_ROOT | KEY_ADDRESS);
    match_by_key(&matcher, KEY_ENVIRONMENT | KEY_ADDRESS | KEY_NAME);
    match_moved_pools(&matcher, KEY_ENVIRONMENT | KEY_ADDRESS | KEY_NAME);
    match_by_key(&matcher, KEY_ADDRESS | KEY_VALUES);
    match_by_key(&matcher, KEY_ENVIRONMENT_FILE_NAME | KEY_ADDRESS | KEY_NAME);
    match_by_name(&matcher);
    mark_ambiguous_pools(&matcher, KEY_NAME);
    mark_ambiguous_pools(&matcher, KEY_ROOT | KEY_NAME);
  }
  find_recreated_addresses(&matcher, matches.recreated_addresses);
  arena_free(matcher.arena);
  return matches;
}
