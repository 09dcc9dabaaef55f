#include "providers/gke/dialects/lua_nodes.h"

#include "dialects/lua/mapping.h"
#include "providers/gke/fields.h"

static bool has_range(const Pool *pool, FieldId min_field_id) {
  return pool->fields[min_field_id].state != STATE_ABSENT ||
         pool->fields[lua_get_max_field(pool, min_field_id)].state != STATE_ABSENT;
}

/* Returns 0 if the cluster determines the zones. */
static int64_t get_zone_count(const Pool *pool) {
  return (int64_t)node_get_child_count(pool->fields[FIELD_ZONES].collection);
}

/* Returns the largest initial node count per zone that does not exceed the pool's minimum. */
static int64_t compute_initial_node_count(const Pool *pool, FieldId min_field_id) {
  if (gke_pool_is_flex_start_or_queued(pool)) return 0;
  const int64_t zone_count = min_field_id == FIELD_ZONE_NODES_MIN ? 1 : get_zone_count(pool);
  const int64_t min_nodes = pool->fields[min_field_id].integer;
  return zone_count && min_nodes > 0 && min_nodes <= INT32_MAX ? min_nodes / zone_count : 0;
}

/* `count_node` conflicts with the value of `other_key`. */
static void report_node_count_conflict(PoolReader *reader, const Node *count_node,
                                       const char *other_key, const char *conflicting_keys,
                                       const char *hint) {
  const Node *other_node = node_get(reader->pool->body, other_key);
  const SourceLocation location =
      count_node && other_node ? location_get_later(count_node->location, other_node->location)
                               : reader->pool->location;
  Findings *findings = reader->context->findings;
  findings_add(findings, &rule_conflicting_keys, location, "%s both set the pool's size",
               conflicting_keys);
  findings_set_hint(findings, "%s", hint);
  FIELD_SET_FOREACH (id, FIELD(INITIAL_NODES) | FIELD(AUTOSCALING) | GKE_AUTOSCALING_BOUND_FIELDS)
    reader_set_field(reader, id, (Field){.state = STATE_INVALID});
}

/* Returns the per-zone size that yields exactly the specified node count, or an absent field if
 * there is none. */
static Field compute_fixed_node_count(const Pool *pool, FieldId min_field_id) {
  Field node_count = pool->fields[min_field_id];
  const int64_t zone_count = get_zone_count(pool);
  if (min_field_id == FIELD_ZONE_NODES_MIN || node_count.state == STATE_INVALID || zone_count == 1)
    return node_count;
  if (!field_is_set(&node_count) || node_count.has_own_expression) return (Field){};
  if (node_count.integer <= 0 || node_count.integer > INT32_MAX)
    return node_count; /* Zero, or rejected by a rule. */
  if (!zone_count || node_count.integer % zone_count) return (Field){};
  return field_make_integer(node_count.integer / zone_count, node_count.origin);
}

/* A pool that states no size scales up to one node, as those of `find` do. */
static void apply_scheduled_provisioning_defaults(Pool *pool) {
  pool_set_default(pool, nullptr, FIELD_RESERVATION_AFFINITY,
                   field_make_string("NO_RESERVATION", nullptr));
  if (pool->fields[FIELD_AUTOSCALING].state != STATE_ABSENT) return;
  pool_set_default(pool, nullptr, FIELD_AUTOSCALING, field_make_boolean(true, nullptr));
  pool_set_default(pool, nullptr, FIELD_TOTAL_NODES_MIN, field_make_integer(0, nullptr));
  pool_set_default(pool, nullptr, FIELD_TOTAL_NODES_MAX, field_make_integer(1, nullptr));
}

void gke_lua_resolve_node_counts(PoolReader *reader) {
  Pool *pool = reader->pool;
  const FieldId min_field_id =
      has_range(pool, FIELD_TOTAL_NODES_MIN) ? FIELD_TOTAL_NODES_MIN : FIELD_ZONE_NODES_MIN;
  const Node *count_node =
      node_get(pool->body, min_field_id == FIELD_TOTAL_NODES_MIN ? "nodes" : "nodes_per_zone");
  const bool is_exact_count = count_node && pool->fields[min_field_id].origin == count_node;
  const Field fixed_count = is_exact_count && !gke_pool_is_flex_start_or_queued(pool)
                                ? compute_fixed_node_count(pool, min_field_id)
                                : (Field){};
  if (min_field_id == FIELD_TOTAL_NODES_MIN && has_range(pool, FIELD_ZONE_NODES_MIN)) {
    report_node_count_conflict(reader, count_node, "nodes_per_zone", "nodes and nodes_per_zone",
                               "keep one; in :with, accel.none removes a key");
  } else if (is_exact_count && pool->fields[FIELD_INITIAL_NODES].state != STATE_ABSENT) {
    report_node_count_conflict(reader, count_node, "initial_nodes",
                               "initial_nodes and an exact number of nodes",
                               "remove initial_nodes, or specify a range");
  } else if (fixed_count.state != STATE_ABSENT) {
    reader_set_field(reader, FIELD_INITIAL_NODES, fixed_count);
    pool_set_field(pool, nullptr, min_field_id, (Field){});
    pool_set_field(pool, nullptr, lua_get_max_field(pool, min_field_id), (Field){});
  } else if (has_range(pool, min_field_id)) {
    reader_set_field(reader, FIELD_AUTOSCALING, field_make_boolean(true, count_node));
    /* Terraform requires both bounds. */
    pool_set_default(pool, nullptr, min_field_id, field_make_integer(0, count_node));
  }
  if (gke_pool_is_flex_start_or_queued(pool)) apply_scheduled_provisioning_defaults(pool);
  pool_set_default(pool, nullptr, FIELD_INITIAL_NODES,
                   field_make_integer(compute_initial_node_count(pool, min_field_id), nullptr));
}

static bool has_autoscaling(const Pool *pool) { return pool->fields[FIELD_AUTOSCALING].boolean; }

/* Returns the minimum field of the effective range. Tools fill the other range with zeros. */
static FieldId get_active_min_field(const Pool *pool) {
  if (has_range(pool, FIELD_ZONE_NODES_MIN) && !has_range(pool, FIELD_TOTAL_NODES_MIN))
    return FIELD_ZONE_NODES_MIN;
  const bool is_per_zone = pool->fields[FIELD_ZONE_NODES_MIN].integer ||
                           pool->fields[FIELD_ZONE_NODES_MAX].integer ||
                           pool->unusable_fields & (FIELD(ZONE_NODES_MIN) | FIELD(ZONE_NODES_MAX));
  return is_per_zone ? FIELD_ZONE_NODES_MIN : FIELD_TOTAL_NODES_MIN;
}

static Node *write_node_count(PoolWriter *writer, const FieldMapping *mapping) {
  Arena *arena = writer->context->arena;
  const Pool *pool = writer->pool;
  const FieldId min_field_id = mapping->field;
  writer->written_fields |=
      FIELD_BIT(min_field_id) | FIELD_BIT(lua_get_max_field(pool, min_field_id));
  Node *autoscaling = min_field_id == FIELD_TOTAL_NODES_MIN
                          ? writer_build_field(writer, FIELD_AUTOSCALING)
                          : nullptr;
  if (pool->fields[FIELD_AUTOSCALING].state == STATE_UNKNOWN) {
    writer->written_fields |= FIELD(INITIAL_NODES);
    return autoscaling;
  }
  if (!has_autoscaling(pool)) {
    const Field *initial_count = &pool->fields[FIELD_INITIAL_NODES];
    /* A definition without `nodes` has 0 nodes, but the node count of a ComputeClass or a
     * NodeConfig is unknown. */
    if (initial_count->state == STATE_ABSENT && writer->context->prefers_known_values &&
        min_field_id == FIELD_TOTAL_NODES_MIN)
      return reference_new(arena, nullptr, nullptr);
    const bool is_default =
        initial_count->is_default && field_is_set(initial_count) && !initial_count->integer;
    const bool is_applicable_key =
        (min_field_id == FIELD_TOTAL_NODES_MIN) == (get_zone_count(pool) == 1);
    return is_applicable_key && !is_default ? writer_build_field(writer, FIELD_INITIAL_NODES)
                                            : nullptr;
  }
  if (min_field_id != get_active_min_field(pool)) return nullptr;
  Node *min_nodes = writer_build_field(writer, min_field_id);
  return lua_make_bounds(arena, min_nodes ? min_nodes : node_new_integer(arena, 0),
                         writer_build_field(writer, lua_get_max_field(pool, min_field_id)));
}

static Node *write_initial_nodes(PoolWriter *writer, const FieldMapping *mapping) {
  const Pool *pool = writer->pool;
  Node *initial_count =
      has_autoscaling(pool) ? writer_build_field(writer, mapping->field) : nullptr;
  const bool is_default =
      node_is(initial_count, NODE_INTEGER) && !initial_count->source_expression_ref &&
      initial_count->integer == compute_initial_node_count(pool, get_active_min_field(pool));
  return is_default ? nullptr : initial_count;
}

const Codec lua_total_nodes_codec = {lua_read_range, write_node_count, FIELD(TOTAL_NODES_MAX)},
            lua_nodes_per_zone_codec = {lua_read_range, write_node_count, FIELD(ZONE_NODES_MAX)},
            lua_initial_nodes_codec = {.write = write_initial_nodes};
