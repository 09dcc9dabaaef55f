#include "dialects/terraform/resource.h"

#include "dialects/terraform/labels.h"

const TerraformResourceType *terraform_find_resource_type(const char *name) {
  PROVIDER_FOREACH (provider) {
    if (!provider->terraform) continue;
    for (const TerraformResourceType *const *type = provider->terraform->resource_types; *type;
         type++)
      if (string_equal((*type)->name, name)) return *type;
  }
  return nullptr;
}

const TerraformResourceType *terraform_find_block_resource_type(const HclItem *block) {
  return string_equal(block->name, "resource") ? terraform_find_resource_type(block->labels[0])
                                               : nullptr;
}

/* Sets a resource name whose address is not in `root_addresses`, because the root module keeps its
 * other resources. */
static void avoid_label_collision(PoolReader *reader, const HashMap *root_addresses) {
  Arena *arena = reader->context->arena;
  const Pool *pool = reader->pool;
  const char *name = pool->fields[FIELD_NAME].string,
             *type_name = pool->provider->terraform->rendered_resource_type->name;
  if (name && !pool->fields[FIELD_NAME].has_own_expression &&
      !hash_map_get(root_addresses,
                    string_format(arena, "%s.%s", type_name, terraform_derive_label(arena, name))))
    return;
  const char *label = terraform_derive_label_from_moved_address(arena, pool);
  while (hash_map_get(root_addresses, string_format(arena, "%s.%s", type_name, label)))
    label = string_format(arena, "%s_moved", label);
  reader_set_field(reader, FIELD_RESOURCE_NAME, field_make_string(label, nullptr));
}

void terraform_mark_unmovable(PoolReader *reader, const char *unmovable_reason) {
  if (!reader->context->retain_memory) return;
  Node *reason_node = node_new_unknown(reader->context->arena, unmovable_reason, nullptr);
  reader->pool->fields[FIELD_MOVED_FROM] = (Field){.state = STATE_UNKNOWN, .origin = reason_node};
}

static void read_identity(PoolReader *reader, const TerraformIdentity *identity) {
  Pool *pool = reader->pool;
  const Field *name_field = &pool->fields[FIELD_NAME];
  const bool is_label_derived =
      name_field->string && !name_field->has_own_expression &&
      string_equal(identity->label,
                   terraform_derive_label(reader->context->arena, name_field->string));
  if (identity->label && !is_label_derived)
    reader_set_field(reader, FIELD_RESOURCE_NAME, field_make_string(identity->label, nullptr));
  if (identity->former_address) {
    reader_set_field(reader, FIELD_MOVED_FROM,
                     field_make_string(identity->former_address, nullptr));
    avoid_label_collision(reader, identity->root_module_addresses);
  }
  if (identity->unmovable_reason) terraform_mark_unmovable(reader, identity->unmovable_reason);
  pool->expanded_loop_location = identity->expanded_loop_location;
  pool->has_native_condition = identity->preserves_creation_condition;
}

void terraform_finish_pool(PoolReader *reader, const TerraformIdentity *identity) {
  reader->pool->resource.is_inline = identity->is_inline;
  if (reader->context->retain_memory) read_identity(reader, identity);
  reader_finish(reader);
}
