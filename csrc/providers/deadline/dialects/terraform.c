/* The awscc provider's fleet resource, which uses nested attributes instead of blocks. */
#include "dialects/terraform/provider.h"
#include "mapping/writer.h"
#include "providers/deadline/dialects/mapping.h"
#include "providers/deadline/provider.h"
#include "syntax/fix.h"

/* Validates the OS name, which the awscc provider accepts only in upper case, and applies the
 * defaults. */
static void apply_fleet_defaults(PoolReader *reader) {
  static const char *const os_names[] = {"LINUX", "WINDOWS", "MACOS"};
  Field os = reader->pool->fields[FIELD_OS];
  for (size_t i = 0; os.string && i < COUNT_OF(os_names); i++) {
    if (string_equal(os.string, os_names[i]) || !string_equal_ignoring_case(os.string, os_names[i]))
      continue;
    Findings *findings = reader->context->findings;
    findings_add(findings, &rule_bad_value, os.origin->location, "os_family cannot be \"%s\"",
                 os.string);
    findings_set_hint(findings, "write %s", os_names[i]);
    findings_propose_string_fix(findings, os.origin, os_names[i], FIX_SAFE);
    reader_set_field(reader, FIELD_OS, (Field){.state = STATE_INVALID, .origin = os.origin});
  }
  /* An empty name is a common way to disable a fleet. */
  if (string_equal(reader->pool->fields[FIELD_NAME].string, ""))
    pool_set_field(reader->pool, nullptr, FIELD_NAME, (Field){});
  deadline_apply_defaults(reader);
}

#define FLEET_DIALECT                                                                              \
  TERRAFORM_DIALECT, .provider = &deadline_provider, .mappings = deadline_fleet_mappings,          \
      .apply_defaults = apply_fleet_defaults

static const Dialect source_dialect = {FLEET_DIALECT, .preserves_unmapped_fields = true,
                                       .preserves_omitted_keys = true};
/* For a body that does not come from source, such as a plan's. */
static const Dialect evaluated_dialect = {FLEET_DIALECT};

/* --region stands for an unknown Region of the default provider. An aliased provider usually exists
 * to select another Region, so its Region stays unknown. */
static void inherit_region(Pool *pool, const Node *provider_body) {
  const Node *region = node_get(provider_body, "region");
  if (node_is_unknown(region) && node_get(provider_body, "alias"))
    pool_set_default(pool, nullptr, FIELD_REGION,
                     (Field){.state = STATE_UNKNOWN, .origin = region});
  pool_set_default_string(pool, FIELD_REGION, region);
}

static void read_fleet(ReadContext *context, const TerraformResource *resource) {
  const Dialect *dialect = resource->is_from_source ? &source_dialect : &evaluated_dialect;
  PoolReader reader = reader_read_body(context, dialect, resource->body);
  inherit_region(reader.pool, resource->parent_body);
  terraform_finish_pool(&reader, &resource->identity);
}

static const Node *find_provider_body(TfRun *run, const TfInstance *fleet) {
  return terraform_build_provider_body(run, fleet,
                                       MAPPINGS(UNMODELED("alias"), UNMODELED("region")));
}

/* A fleet is either service-managed or customer-managed, so one configuration excludes the other.
 */
static TerraformComputedMode get_computed_mode(const Node *map, const char *) {
  const bool has_configuration = node_get_child_count(node_get(map, "service_managed_ec_2")) ||
                                 node_get_child_count(node_get(map, "customer_managed"));
  return has_configuration ? TERRAFORM_COMPUTED_ALWAYS : TERRAFORM_COMPUTED_IF_OMITTED;
}

static void require_fields(PoolWriter *writer) {
  writer_require_field(writer, FIELD_WORKERS_MAX, "workers = { max = N }");
}

static const TerraformResourceType fleet_type = {
    .name = "awscc_deadline_fleet",
    .provider = &deadline_provider,
    .mappings = deadline_fleet_mappings,
    .read = read_fleet,
    .find_parent_body = find_provider_body,
};

static const TerraformInputVariable input_variables[] = {
    {.argument_name = "farm_id",
     .description = "The id of the Deadline Cloud farm",
     .is_regional = true},
    {.argument_name = "role_arn",
     .description = "The ARN of the role that the fleets' workers assume"},
    {},
};

const ProviderTerraform deadline_provider_terraform = {
    .resource_types = (const TerraformResourceType *const[]){&fleet_type, nullptr},
    .rendered_resource_type = &fleet_type,
    .dialect = &source_dialect,
    .gpu_keywords = (const char *const[]){"accelerator", nullptr},
    .get_computed_mode = get_computed_mode,
    .fields_with_fixed_defaults = ~(FieldSet)0,
    .plans_nulls_as_unknown = true,
    .provider_region_field = FIELD_REGION,
    .input_variables = input_variables,
    .require_fields = require_fields,
};
