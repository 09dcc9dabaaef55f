#include "providers/gke/regions/upgrade.h"

#include "providers/gke/fields.h"

NodeUpgrade gke_get_node_upgrade(const Pool *pool, FieldSet changed_fields) {
  const Field *fields = pool->fields;
  const char *strategy = fields[FIELD_UPGRADE_STRATEGY].string;
  /* A short-lived upgrade replaces a node only when its run duration ends. */
  if (pool->unusable_fields & FIELD(UPGRADE_STRATEGY) || string_equal(strategy, "SHORT_LIVED") ||
      gke_pool_is_flex_start_or_queued(pool))
    return (NodeUpgrade){};
  NodeUpgrade upgrade = {
      .strategy = "surge",
      .hint = "use surge upgrades with a maximum surge of 0 and 1 unavailable node",
      .surge_node_count = -1,
      .uses_reservation =
          string_equal(fields[FIELD_RESERVATION_AFFINITY].string, "SPECIFIC_RESERVATION")};
  if (string_equal(strategy, "BLUE_GREEN")) {
    upgrade.strategy = "blue-green";
    upgrade.copies_pool = upgrade.requires_spare_nodes = true;
    /* One of Google's pages says that other changes always use a surge upgrade. */
    upgrade.is_disputed = !(changed_fields & (FIELD(VERSION) | FIELD(IMAGE)));
    return upgrade;
  }
  if (pool->unusable_fields & (FIELD(MAX_SURGE) | FIELD(MAX_UNAVAILABLE))) return upgrade;
  upgrade.deletes_nodes_first = fields[FIELD_MAX_UNAVAILABLE].integer > 0;
  upgrade.requires_spare_nodes = !upgrade.deletes_nodes_first;
  if (field_is_set(&fields[FIELD_MAX_SURGE]) || upgrade.deletes_nodes_first)
    upgrade.surge_node_count = fields[FIELD_MAX_SURGE].integer;
  return upgrade;
}
