#include "report/diff/quantities.h"

#include "base/money.h"
#include "base/number.h"
#include "report/diff/values.h"
#include "report/summary.h"

#define ZONE_SUFFIX " per zone"

typedef struct {
  const char *min_key;
  const char *full_key;
  const char *(*format)(Arena *arena, double value);
} QuantityKind;

static double get_number(const Node *node) {
  return node->kind == NODE_INTEGER ? (double)node->integer : node->float_value;
}

static const char *format_side(Arena *arena, const Node *map, const QuantityKind *kind,
                               const char *side) {
  const Node *min = node_get(node_get(map, kind->min_key), side),
             *full = node_get(node_get(map, kind->full_key), side);
  if (full && get_number(full) == 0) min = full;
  return summary_format_bounds(arena, min ? kind->format(arena, get_number(min)) : nullptr,
                               full ? kind->format(arena, get_number(full)) : nullptr, "or more");
}

const char *diff_format_transition(Arena *arena, const char *before, const char *after,
                                   const char *arrow) {
  return string_equal(before, after) ? after
                                     : STRING_CONCATENATE(arena, before, " ", arrow, " ", after);
}

/* Returns nullptr unless `map` has both sides at full size. */
static const char *format_comparison(Arena *arena, const Node *map, const QuantityKind *kind,
                                     const char *arrow) {
  const Node *pair = node_get(map, kind->full_key), *before = node_get(pair, "before"),
             *after = node_get(pair, "after");
  if (!before || !after) return nullptr;
  const char *text = diff_format_transition(arena, format_side(arena, map, kind, "before"),
                                            format_side(arena, map, kind, "after"), arrow);
  const double difference = get_number(after) - get_number(before);
  return difference == 0
             ? text
             : STRING_CONCATENATE(arena, text, difference > 0 ? " (+" : " (-",
                                  kind->format(arena, difference > 0 ? difference : -difference),
                                  ")");
}

static const char *format_partial_side(Arena *arena, const Node *map, const QuantityKind *kind,
                                       const char *side) {
  const char *zone_text = node_get(node_get(map, kind->full_key), side)
                              ? nullptr
                              : format_side(arena, node_get(map, "per_zone"), kind, side);
  return zone_text ? STRING_CONCATENATE(arena, zone_text, ZONE_SUFFIX)
                   : format_side(arena, map, kind, side);
}

static const char *format_quantity(Arena *arena, const Node *map, const QuantityKind *kind,
                                   const char *arrow) {
  const char *text = format_comparison(arena, map, kind, arrow),
             *zone_text = format_comparison(arena, node_get(map, "per_zone"), kind, arrow);
  /* Only a total has both. */
  if (zone_text)
    return STRING_CONCATENATE(arena, text ? text : "", text ? ", plus " : "", zone_text,
                              ZONE_SUFFIX);
  if (text) return text;
  const char *before = format_partial_side(arena, map, kind, "before"),
             *after = format_partial_side(arena, map, kind, "after");
  return before || after ? diff_format_transition(arena, before ? before : UNKNOWN_TEXT,
                                                  after ? after : UNKNOWN_TEXT, arrow)
                         : nullptr;
}

static const char *format_count(Arena *arena, double count) {
  return integer_format(arena, count < (double)INT64_MAX ? (int64_t)count : INT64_MAX);
}

const char *diff_format_gpus(Arena *arena, const Node *map, const char *arrow) {
  return format_quantity(arena, map, &(QuantityKind){"min_gpus", "gpus", format_count}, arrow);
}

const char *diff_format_cost(Arena *arena, const Node *map, const char *arrow) {
  return format_quantity(
      arena, map, &(QuantityKind){"min_hourly_usd", "hourly_usd", usd_format_dollars}, arrow);
}
