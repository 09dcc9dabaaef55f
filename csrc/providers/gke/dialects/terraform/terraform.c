#include "mapping/writer.h"
#include "providers/gke/dialects/node_settings.h"
#include "providers/gke/dialects/terraform/module_calls.h"
#include "providers/gke/dialects/terraform/plan.h"
#include "providers/gke/dialects/terraform/resources.h"

static void complete_block(PoolWriter *writer, const FieldMapping *mapping, Node *block) {
  gke_add_required_group_member(writer->context->arena, mapping->key, block);
  if (mapping->field != FIELD_TAINTS) return;
  if (!node_get(block, "value")) node_add_string(writer->context->arena, block, "value", "");
  if (node_get(block, "key") && node_get(block, "effect")) return;
  writer_report_error(writer, (SourceLocation){}, "terraform needs each taint's key and effect");
  findings_set_hint(writer->context->findings, "specify both");
}

static const TerraformResourceType *const resource_types[] = {&gke_node_pool_resource_type,
                                                              &gke_cluster_resource_type, nullptr};

static const char *const map_arguments[] = {
    "labels", "metadata", "resource_labels", "resource_manager_tags", "sysctls", nullptr};

static const TerraformInputVariable input_variables[] = {
    {.argument_name = "cluster",
     .description = "The cluster's name, or its id: projects/P/locations/L/clusters/C"},
    {},
};

const ProviderTerraform gke_provider_terraform = {
    .resource_types = resource_types,
    .rendered_resource_type = &gke_node_pool_resource_type,
    .dialect = &gke_terraform_dialect,
    .gpu_keywords = (const char *const[]){"accelerator", "nvidia-", nullptr},
    .module_call_keywords = gke_module_keywords,
    .matches_module_call = gke_matches_module_call,
    .read_module_call = gke_read_module_call,
    .map_arguments = map_arguments,
    .former_list_argument = {"guest_accelerator", 6},
    .get_computed_mode = gke_plan_get_computed_mode,
    .fields_with_fixed_defaults = ALL_ACCELERATOR_FIELDS | FIELD(IMAGE) | FIELD(DISK_SIZE),
    .input_variables = input_variables,
    .add_required_arguments = complete_block,
};
