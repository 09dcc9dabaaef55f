#include "providers/gke/dialects/node_pool.h"

#include "mapping/reader.h"
#include "mapping/writer.h"
#include "providers/gke/fields.h"

static void read_autoscaling(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  if (reader->dialect->uses_terraform_blocks && value->kind == NODE_LIST && !value->count) return;
  reader_set_field(reader, FIELD_AUTOSCALING, field_make_boolean(true, value));
  reader_read_nested_map(reader, mapping, mapping->members, value);
}

static Node *write_autoscaling(PoolWriter *writer, const FieldMapping *mapping) {
  const Field *autoscaling = &writer->pool->fields[FIELD_AUTOSCALING];
  if (autoscaling->state == STATE_UNKNOWN) return writer_build_field(writer, FIELD_AUTOSCALING);
  writer->written_fields |= mapping_get_fields(mapping);
  return autoscaling->boolean ? writer_build_map(writer, mapping->members) : nullptr;
}

const Codec gke_implicit_autoscaling_codec = {read_autoscaling, write_autoscaling,
                                              FIELD(AUTOSCALING)};

static void report_misplaced_accelerator(PoolReader *reader, const FieldMapping *mapping,
                                         const Node *value) {
  Arena *arena = reader->context->arena;
  const char *parent_key = key_apply_style(arena, reader->dialect->key_style, "nodeConfig");
  reader_report_misplaced_key(reader, mapping, value,
                              string_format(arena, "move it into %s", parent_key),
                              "unexpected key %s outside %s", value->key, parent_key);
}

const Codec gke_misplaced_accelerator_codec = {.read = report_misplaced_accelerator,
                                               .additional_fields = FIELD(ACCELERATORS)};

/* For the Terraform provider, which Config Connector embeds, a count of 0 means no GPUs. */
static void read_accelerators(PoolReader *reader, const FieldMapping *mapping, const Node *value) {
  Arena *arena = reader->context->arena;
  FieldMapping mapping_without_codec = *mapping;
  mapping_without_codec.codec = nullptr;
  if (value->kind != NODE_LIST && !reader->dialect->uses_terraform_blocks) {
    reader_read_value(reader, &mapping_without_codec, value);
    return;
  }
  Node *nonzero_blocks = node_new(arena, NODE_LIST);
  nonzero_blocks->location = value->location;
  bool is_list = value->kind == NODE_LIST;
  for (const Node *block = is_list ? value->first : value; block;
       block = is_list ? block->next : nullptr)
    if (string_equal(node_format_scalar(arena, node_get(block, "count")), "0"))
      reader_mark_consumed(reader, block);
    else
      node_append(nonzero_blocks, node_shallow_copy(arena, block));
  if (nonzero_blocks->count)
    reader_read_value(reader, &mapping_without_codec, nonzero_blocks);
  else if (node_get_child_count(value))
    pool_set_default(reader->pool, nullptr, FIELD_HAS_ZERO_GPU_COUNT,
                     field_make_boolean(true, nullptr));
}

const Codec gke_guest_accelerators_codec = {.read = read_accelerators};
