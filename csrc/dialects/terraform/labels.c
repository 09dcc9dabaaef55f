#include "dialects/terraform/labels.h"

#include <inttypes.h>

#include "dialects/terraform/resource.h"
#include "dialects/terraform/terraform.h"
#include "syntax/hcl/hcl.h"

/* A sanitized name gets a hash suffix, so that "a b" and "a.b" do not collide. */
const char *terraform_derive_label(Arena *arena, const char *name) {
  char *label = string_copy(arena, name);
  uint32_t hash = 0x811C9DC5U; /* FNV-1a. Addresses depend on it, so it must never change. */
  for (char *cursor = label; *cursor; cursor++) {
    hash = (hash ^ (unsigned char)*cursor) * 0x01000193U;
    if (!char_is_word(*cursor) && *cursor != '-') *cursor = '_';
  }
  bool has_valid_start = hcl_measure_identifier(label) > 0;
  if (has_valid_start && string_equal(label, name)) return label;
  return string_format(arena, "%s%s_%08" PRIx32, has_valid_start ? "" : "_", label, hash);
}

const char *terraform_derive_label_from_moved_address(Arena *arena, const Pool *pool) {
  const StringList segments = string_split(arena, pool->fields[FIELD_MOVED_FROM].string, ".[]\"");
  Buffer label = buffer_make(arena);
  for (size_t i = 0; i < segments.count; i++)
    if (!string_equal(segments.items[i], "module") &&
        !string_equal(segments.items[i], pool->provider->terraform->rendered_resource_type->name))
      buffer_append_format(&label, "%s%s", label.length ? "_" : "", segments.items[i]);
  return terraform_derive_label(arena, buffer_get_string(&label));
}

static const char *get_default_label(Arena *arena, const Pool *pool) {
  const char *label = pool->fields[FIELD_RESOURCE_NAME].string,
             *name = pool->fields[FIELD_NAME].string;
  return label || !name ? label : terraform_derive_label(arena, name);
}

static bool is_from_terraform(const Pool *pool) {
  return pool->dialect && string_equal(pool->dialect->name, "terraform");
}

void terraform_assign_labels(Arena *arena, const PoolList *pools) {
  HashMap used_labels = {}, duplicate_labels = {};
  for (size_t i = 0; i < pools->count; i++) {
    const Pool *pool = pools->items[i];
    if (!is_from_terraform(pool)) continue;
    const char *label = get_default_label(arena, pool);
    if (label && hash_map_put(arena, &used_labels, label, label))
      hash_map_put(arena, &duplicate_labels, label, label);
  }
  for (size_t i = 0; i < pools->count; i++) {
    Pool *pool = (Pool *)pools->items[i];
    if (!pool->fields[FIELD_MOVED_FROM].string || !is_from_terraform(pool)) continue;
    const char *label = get_default_label(arena, pool);
    if (label && hash_map_get(&duplicate_labels, label))
      pool_set_field(
          pool, nullptr, FIELD_RESOURCE_NAME,
          field_make_string(terraform_derive_label_from_moved_address(arena, pool), nullptr));
  }
}
