/* Collection functions and type conversion functions. */
#include "eval/terraform/cache/item_index.h"
#include "eval/terraform/convert.h"
#include "eval/terraform/expression.h"
#include "eval/terraform/functions/functions.h"

static const TfValue *call_length(const TfCall *call) {
  const TfValue *value = tf_get_argument(call, 0);
  if (value->kind == TF_SET && value->first_error_or_unknown && value->count > 1)
    return value->first_error_or_unknown;
  if (tf_is_collection(value)) return tf_new_number(call->run, (double)value->count);
  if (value->kind != TF_STRING)
    return tf_new_error(call->run, "%s has no length", tf_get_kind_name(value->kind));
  if (utf8_count_chars(value->text, value->length) != value->length)
    return tf_new_unsupported(call->run, "the length of a non-ASCII string");
  return tf_new_number(call->run, (double)value->length);
}

static const TfValue *call_lookup(const TfCall *call) {
  const TfValue *map = tf_get_argument(call, 0), *key = tf_get_argument(call, 1);
  if (call->argument_count < 3 || tf_get_member(call->run, map, key->text))
    return tf_index_collection(call->run, map, key);
  const TfValue *default_value = tf_get_argument(call, 2);
  return map->has_element_type && map->count
             ? tf_unify_scalar(call->run, default_value, map->entries->value)
             : default_value;
}

static const TfValue *call_merge(const TfCall *call) {
  TfEntries members = {};
  for (size_t i = 0; i < call->argument_count; i++) {
    const TfValue *map = tf_get_argument(call, i);
    if (map->kind == TF_MAP)
      tf_push_entries(call->run, &members, map);
    else if (map->kind != TF_NULL)
      return tf_new_error(call->run, "only maps can be merged");
  }
  return tf_new_map(call->run, &members);
}

enum { VARIANT_KEYS, VARIANT_VALUES };

static const TfValue *call_keys_or_values(const TfCall *call) {
  const TfValue *map = tf_get_argument(call, 0);
  TfEntries items = {};
  TF_FOREACH (entry, map)
    tf_push_entry(call->run, &items, nullptr,
                  call->variant == VARIANT_KEYS ? tf_get_entry_key(call->run, map, entry)
                                                : entry->value);
  return tf_new_list(call->run, &items);
}

static const TfValue *call_zipmap(const TfCall *call) {
  const TfValue *keys = tf_get_argument(call, 0), *values = tf_get_argument(call, 1);
  if (keys->count != values->count) return tf_new_error(call->run, "the lists differ in length");
  TfEntries members = {};
  for (size_t i = 0; i < keys->count; i++) {
    const TfValue *key = keys->entries[i].value;
    tf_push_entry(call->run, &members, key->text, values->entries[i].value)->key_location =
        key->location;
  }
  return tf_new_map(call->run, &members);
}

static bool is_null_or_empty(const TfValue *value) {
  return value->kind == TF_NULL || (value->kind == TF_STRING && !value->length);
}

static const TfValue *call_coalesce(const TfCall *call) {
  const TfValue *first_nonempty = nullptr;
  bool has_string = false;
  for (size_t i = call->argument_count; i-- > 0;) {
    const TfValue *value = tf_get_argument(call, i);
    if (!is_null_or_empty(value)) first_nonempty = value;
    has_string |= value->kind == TF_STRING;
  }
  if (!first_nonempty) return tf_new_error(call->run, "all of coalesce's arguments are empty");
  return has_string ? tf_convert_scalar(call->run, first_nonempty, TF_STRING) : first_nonempty;
}

static const TfValue *call_coalescelist(const TfCall *call) {
  for (size_t i = 0; i < call->argument_count; i++) {
    const TfValue *list = tf_get_argument(call, i);
    if (!tf_is_known(list) || (tf_is_sequence(list) && list->count)) return list;
  }
  return tf_new_error(call->run, "all of coalescelist's arguments are empty");
}

static const TfValue *call_compact(const TfCall *call) {
  TfEntries items = {};
  TF_FOREACH (entry, tf_get_argument(call, 0))
    if (!is_null_or_empty(entry->value))
      tf_push_entry(call->run, &items, nullptr,
                    tf_convert_scalar(call->run, entry->value, TF_STRING));
  return tf_new_list(call->run, &items);
}

static const TfValue *call_concat_or_setunion(const TfCall *call) {
  TfEntries items = {};
  bool is_typed = true;
  for (size_t i = 0; i < call->argument_count; i++) {
    tf_push_entries(call->run, &items, tf_get_argument(call, i));
    is_typed &= tf_get_argument(call, i)->has_element_type;
  }
  return is_typed || call->variant == TF_SET
             ? tf_new_unified_collection(call->run, (TfKind)call->variant, &items)
             : tf_new_list(call->run, &items);
}

/* Appends the items of `list` to `flattened`, recursively. Returns nullptr, or an unknown item,
 * which may be a list of any length. */
static const TfValue *flatten_into(TfRun *run, TfEntries *flattened, const TfValue *list) {
  TF_FOREACH (entry, list) {
    const TfValue *item = entry->value;
    tf_consume_steps(run, 1);
    if (!tf_is_known(item) && !item->instance) return item;
    if (!tf_is_sequence(item))
      tf_push_entry(run, flattened, nullptr, item);
    else if ((item = flatten_into(run, flattened, item)))
      return item;
  }
  return nullptr;
}

static const TfValue *call_flatten(const TfCall *call) {
  TfEntries flattened = {};
  const TfValue *unknown = flatten_into(call->run, &flattened, tf_get_argument(call, 0));
  return unknown ? unknown : tf_new_list(call->run, &flattened);
}

static const TfValue *convert_collection(TfRun *run, TfKind kind, const TfValue *collection) {
  TfEntries entries = {};
  tf_push_entries(run, &entries, collection);
  return tf_new_unified_collection(run, kind, &entries);
}

/* Returns the index of `value` in `set`, or `set->count` if it is absent. */
static size_t find_set_index(TfRun *run, const TfValue *set, const TfValue *value) {
  const size_t index = tf_find_sorted_bound(run, set->entries, set->count, value, false);
  return index < set->count && !tf_compare_values(run, set->entries[index].value, value)
             ? index
             : set->count;
}

static const TfValue *call_distinct(const TfCall *call) {
  TfRun *run = call->run;
  const TfValue *list = convert_collection(run, TF_LIST, tf_get_argument(call, 0)),
                *set = convert_collection(run, TF_SET, list);
  bool *is_seen = ARENA_ARRAY(tf_reserve_memory(run, set->count + 1), bool, set->count + 1);
  TfEntries items = {};
  TF_FOREACH (entry, list) {
    size_t index = find_set_index(run, set, entry->value);
    if (!is_seen[index]) tf_push_entry(run, &items, nullptr, entry->value);
    is_seen[index] = true;
  }
  return tf_new_list(run, &items);
}

enum { VARIANT_SUBTRACT, VARIANT_INTERSECT };

static const TfValue *call_set_subtract_or_intersect(const TfCall *call) {
  TfRun *run = call->run;
  const TfValue *result = convert_collection(run, TF_SET, tf_get_argument(call, 0));
  for (size_t i = 1; i < call->argument_count; i++) {
    const TfValue *other = convert_collection(run, TF_SET, tf_get_argument(call, i));
    TfEntries items = {};
    TF_FOREACH (entry, result)
      if ((find_set_index(run, other, entry->value) < other->count) ==
          (call->variant == VARIANT_INTERSECT))
        tf_push_entry(run, &items, nullptr, entry->value);
    result = tf_new_set(run, &items);
  }
  return result;
}

static const TfValue *call_setproduct(const TfCall *call) {
  TfRun *run = call->run;
  TfEntries rows = {};
  bool is_ordered = true;
  tf_push_entry(run, &rows, nullptr, tf_new_list(run, &(TfEntries){}));
  for (size_t i = 0; i < call->argument_count; i++) {
    TfEntries extended_rows = {};
    is_ordered &= tf_get_argument(call, i)->kind == TF_LIST;
    for (size_t j = 0; j < rows.count; j++) {
      TF_FOREACH (entry, tf_get_argument(call, i)) {
        TfEntries row = {};
        tf_push_entries(run, &row, rows.items[j].value);
        tf_push_entry(run, &row, nullptr, entry->value);
        tf_push_entry(run, &extended_rows, nullptr, tf_new_list(run, &row));
      }
    }
    rows = extended_rows;
  }
  return is_ordered ? tf_new_list(run, &rows) : tf_new_set(run, &rows);
}

enum { VARIANT_CONTAINS, VARIANT_INDEX };

static const TfValue *call_contains_or_index(const TfCall *call) {
  TfRun *run = call->run;
  const TfValue *list = tf_get_argument(call, 0), *needle = tf_get_argument(call, 1);
  if (call->variant == VARIANT_CONTAINS && list->kind == TF_SET && !list->first_error_or_unknown)
    return tf_new_bool(run, find_set_index(run, list, needle) < list->count);
  /* index() stops at the first unknown item, which may be the match. */
  const TfCandidates candidates = call->variant == VARIANT_INDEX && list->first_error_or_unknown
                                      ? tf_get_all_candidates(list)
                                      : tf_find_equal_candidates(run, list, needle);
  for (size_t i = 0; i < candidates.count; i++) {
    const TfEntry *entry = tf_get_candidate(candidates, i);
    if (entry->value->first_error_or_unknown && call->variant == VARIANT_INDEX) break;
    if (tf_compare_values(run, entry->value, needle) == 0)
      return call->variant == VARIANT_INDEX ? tf_new_number(run, (double)(entry - list->entries))
                                            : tf_new_bool(run, true);
  }
  if (list->first_error_or_unknown) return list->first_error_or_unknown;
  return call->variant == VARIANT_INDEX ? tf_new_error(run, "the item is not in the list")
                                        : tf_new_bool(run, false);
}

static const TfValue *call_element(const TfCall *call) {
  const TfValue *list = tf_get_argument(call, 0);
  if (list->kind == TF_SET || !list->count)
    return tf_new_error(call->run, "element requires a non-empty list");
  int64_t count = (int64_t)list->count;
  return list->entries[((int64_t)tf_get_argument(call, 1)->number % count + count) % count].value;
}

static const TfValue *slice_list(TfRun *run, const TfValue *list, size_t start, size_t end) {
  TfEntries items = {};
  for (size_t i = start; i < end && i < list->count; i++)
    tf_push_entry(run, &items, nullptr, list->entries[i].value);
  return tf_new_list(run, &items);
}

static const TfValue *call_slice(const TfCall *call) {
  const TfValue *list = tf_get_argument(call, 0);
  double start = tf_get_argument(call, 1)->number, end = tf_get_argument(call, 2)->number;
  if (start < 0 || start > end || end > (double)list->count)
    return tf_new_error(call->run, "the slice bounds are out of range");
  return slice_list(call->run, list, (size_t)start, (size_t)end);
}

static const TfValue *call_chunklist(const TfCall *call) {
  const TfValue *list = tf_get_argument(call, 0);
  double requested_size = tf_get_argument(call, 1)->number;
  if (requested_size < 0) return tf_new_error(call->run, "the chunk size is negative");
  size_t chunk_size = requested_size > 0 ? (size_t)requested_size : list->count;
  TfEntries chunks = {};
  for (size_t i = 0; i < list->count; i += chunk_size)
    tf_push_entry(call->run, &chunks, nullptr, slice_list(call->run, list, i, i + chunk_size));
  return tf_new_list(call->run, &chunks);
}

static const TfValue *call_reverse(const TfCall *call) {
  const TfValue *list = tf_get_argument(call, 0);
  TfEntries items = {};
  for (size_t i = list->count; i-- > 0;)
    tf_push_entry(call->run, &items, nullptr, list->entries[i].value);
  return tf_new_list(call->run, &items);
}

static const TfValue *call_sort(const TfCall *call) {
  TfEntries items = {};
  tf_push_entries(call->run, &items, tf_get_argument(call, 0));
  tf_sort_entries(call->run, &items);
  return tf_new_list(call->run, &items);
}

static const TfValue *call_one(const TfCall *call) {
  const TfValue *list = tf_get_argument(call, 0);
  if (list->count > 1) return tf_new_error(call->run, "the list has more than one item");
  return list->count ? list->entries->value : tf_new_null(call->run);
}

/* `call->variant` is the item value that short-circuits the result. */
static const TfValue *call_alltrue_or_anytrue(const TfCall *call) {
  const TfValue *unknown = nullptr;
  TF_FOREACH (entry, tf_get_argument(call, 0)) {
    const TfValue *item = entry->value;
    tf_consume_steps(call->run, 1);
    item = item->kind == TF_NULL ? tf_new_bool(call->run, false)
                                 : tf_convert_scalar(call->run, item, TF_BOOL);
    if (!item->first_error_or_unknown && item->boolean == call->variant)
      return tf_new_bool(call->run, item->boolean);
    if (!unknown) unknown = item->first_error_or_unknown;
  }
  return unknown ? unknown : tf_new_bool(call->run, !call->variant);
}

/* `call->variant` is the target TfKind. */
static const TfValue *call_type_conversion(const TfCall *call) {
  const TfValue *value = tf_get_argument(call, 0);
  TfKind kind = (TfKind)call->variant;
  if (value->kind == TF_NULL) return value;
  if (kind < TF_LIST) return tf_convert_scalar(call->run, value, kind);
  if (kind == TF_MAP ? value->kind == TF_MAP : tf_is_sequence(value))
    return convert_collection(call->run, kind, value);
  return tf_new_error(call->run, "cannot convert %s to %s", tf_get_kind_name(value->kind),
                      tf_get_kind_name(kind));
}

static const TfValue *call_sensitive(const TfCall *call) {
  return tf_add_marks(call->run, tf_get_argument(call, 0), TF_MARK_SENSITIVE);
}

/* Clears TF_MARK_SENSITIVE on a scalar. A collection stays marked, since some of its items may have
 * been marked individually. */
static const TfValue *call_nonsensitive(const TfCall *call) {
  const TfValue *value = tf_get_argument(call, 0);
  if (tf_is_collection(value) || !(value->marks & TF_MARK_SENSITIVE)) return value;
  TfValue *copy = tf_copy_value(call->run, value);
  copy->nested_marks = copy->marks &= ~TF_MARK_SENSITIVE;
  return copy;
}

const TfFunction tf_collection_functions[] = {
    {"alltrue", "c", call_alltrue_or_anytrue, false},
    {"anytrue", "c", call_alltrue_or_anytrue, true},
    {"chunklist", "li", call_chunklist, 0},
    {"coalesce", "u*", call_coalesce, 0},
    {"coalescelist", "u*", call_coalescelist, 0},
    {"compact", "L", call_compact, 0},
    {"concat", "l*", call_concat_or_setunion, TF_LIST},
    {"contains", "cX", call_contains_or_index, VARIANT_CONTAINS},
    {"distinct", "L", call_distinct, 0},
    {"element", "li", call_element, 0},
    {"flatten", "l", call_flatten, 0},
    {"index", "cX", call_contains_or_index, VARIANT_INDEX},
    {"keys", "m", call_keys_or_values, VARIANT_KEYS},
    {"length", "x", call_length, 0},
    {"lookup", "ms|u", call_lookup, 0},
    {"merge", "|x*", call_merge, 0},
    {"nonsensitive", "u", call_nonsensitive, 0},
    {"one", "l", call_one, 0},
    {"reverse", "l", call_reverse, 0},
    {"sensitive", "u", call_sensitive, 0},
    {"setintersection", "L*", call_set_subtract_or_intersect, VARIANT_INTERSECT},
    {"setproduct", "ll*", call_setproduct, 0},
    {"setsubtract", "LL", call_set_subtract_or_intersect, VARIANT_SUBTRACT},
    {"setunion", "L*", call_concat_or_setunion, TF_SET},
    {"slice", "lii", call_slice, 0},
    {"sort", "S", call_sort, 0},
    {"tobool", "x", call_type_conversion, TF_BOOL},
    {"tolist", "x", call_type_conversion, TF_LIST},
    {"tomap", "x", call_type_conversion, TF_MAP},
    {"tonumber", "x", call_type_conversion, TF_NUMBER},
    {"toset", "x", call_type_conversion, TF_SET},
    {"tostring", "x", call_type_conversion, TF_STRING},
    {"values", "m", call_keys_or_values, VARIANT_VALUES},
    {"zipmap", "Sl", call_zipmap, 0},
    {},
};
