#include "providers/deadline/dialects/cloudformation/cloudformation.h"

#include "base/caller.h"
#include "providers/deadline/dialects/cloudformation/deployment.h"
#include "providers/deadline/dialects/cloudformation/fleet.h"
#include "providers/deadline/dialects/cloudformation/region.h"
#include "providers/deadline/dialects/cloudformation/source.h"
#include "providers/deadline/dialects/mapping.h"
#include "providers/deadline/fields.h"

static bool has_gpu_name(const Pool *pool) {
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next)
    if (field_is_set(&accelerator->fields[FIELD_GPU]) && *accelerator->fields[FIELD_GPU].string)
      return true;
  return false;
}

static void read_logical_id_and_outer_settings(PoolReader *reader,
                                               const CfnTemplateIndex *template_index,
                                               const CloudFormationResource *fleet) {
  Arena *arena = reader->context->arena;
  Pool *pool = reader->pool;
  const char *logical_id = cloudformation_expand_logical_id(arena, fleet);
  Node *outer_settings = cloudformation_collect_outer_settings(template_index, fleet);
  pool->settings_outside_body = outer_settings;
  pool->has_native_condition = true;
  pool->resource.address = logical_id;
  if (!logical_id)
    node_add(outer_settings, "LogicalId",
             node_new_unknown(
                 arena, "the collection of Fn::ForEach",
                 string_format(arena, "pass it with %s", caller_format_option(arena, OPTION_VAR))))
        ->location = pool->location;
  else if (!string_equal(logical_id, cloudformation_derive_logical_id(
                                         arena, pool->fields[FIELD_NAME].string)) ||
           pool->fields[FIELD_NAME].has_own_expression)
    reader_set_field(reader, FIELD_RESOURCE_NAME,
                     field_make_string(logical_id, fleet->declaration));
}

static void read_fleet(const CloudFormationResource *fleet, void *data) {
  const CfnTemplateIndex *template_index = data;
  ReadContext fleet_context = *template_index->context, *context = &fleet_context;
  context->scope = cloudformation_get_scope(context->arena, context->scope.deployment, fleet);
  bool are_properties_unknown = node_is(fleet->properties, NODE_UNKNOWN),
       has_properties = node_is(fleet->properties, NODE_MAP);
  if (read_context_reads_all_settings(context))
    cloudformation_attach_references(template_index, fleet);
  PoolReader reader = reader_read_body(context, &cloudformation_dialect,
                                       has_properties || are_properties_unknown
                                           ? fleet->properties
                                           : node_new(context->arena, NODE_MAP));
  Pool *pool = reader.pool;
  if (are_properties_unknown)
    reader_set_field_states(&reader, &(FieldMapping)GROUP("properties", deadline_fleet_mappings),
                            STATE_UNKNOWN, fleet->properties);
  else if (!has_properties)
    deadline_report_misplaced_gpus(&reader, fleet->declaration);
  pool->location = node_get_key_location(fleet->declaration);
  pool->is_disabled = fleet->is_disabled;
  pool_set_default_string(pool, FIELD_REGION, template_index->region);
  /* An empty name is a common way to disable a fleet. */
  if (string_equal(pool->fields[FIELD_NAME].string, ""))
    pool->fields[FIELD_NAME].state = STATE_ABSENT;
  pool_set_default(pool, nullptr, FIELD_NAME,
                   field_make_string(fleet->declaration->key, fleet->declaration));
  if (read_context_reads_all_settings(context))
    read_logical_id_and_outer_settings(&reader, template_index, fleet);
  if (fleet->is_disabled && !has_gpu_name(pool) && !context->reads_pools_without_gpus)
    findings_rollback(context->findings, pool->first_finding_index);
  else
    reader_finish(&reader);
}

bool cloudformation_read(ReadContext *context, const Node *document) {
  if (!node_is(node_get(document, "Resources"), NODE_MAP)) return false;
  ReadContext template_context = *context;
  template_context.scope.deployment = cloudformation_new_deployment(context->arena);
  CfnTemplateIndex template_index = cloudformation_index_template(
      &template_context, read_context_reads_all_settings(context) ? document : nullptr);
  template_index.region = cloudformation_find_asserted_region(document);
  cloudformation_visit_resources(context->arena, document, context->findings, context->variables,
                                 (CloudFormationVisitor){CLOUDFORMATION_FLEET_TYPE, read_fleet,
                                                         &template_index, context->retain_memory});
  return true;
}
