/* Finds the blocks of Terraform source that contain pools, and reads each. */
#include "dialects/terraform/terraform.h"

#include "dialects/mig_parted/mig_parted.h"
#include "dialects/terraform/block_syntax.h"
#include "dialects/terraform/body.h"
#include "dialects/terraform/deployment.h"
#include "dialects/terraform/invalid_index.h"
#include "dialects/terraform/lifecycle.h"
#include "dialects/terraform/manifests.h"
#include "dialects/terraform/opaque_module.h"
#include "dialects/terraform/provisioners.h"
#include "dialects/terraform/source.h"
#include "eval/terraform/environments.h"
#include "eval/terraform/terragrunt/units.h"
#include "mapping/gpu_mentions.h"
#include "model/jobs/job.h"

bool terraform_is_source_file(const char *file_name) {
  return tf_is_source_file(file_name) || terragrunt_is_unit_file(file_name);
}

/* Returns the ProviderTerraform that reads the module call `block`, or nullptr. */
static const ProviderTerraform *find_module_call_provider(const HclItem *block) {
  PROVIDER_FOREACH (provider) {
    const ProviderTerraform *provider_terraform = provider->terraform;
    if (provider_terraform && provider_terraform->matches_module_call &&
        provider_terraform->matches_module_call(block))
      return provider_terraform;
  }
  return nullptr;
}

static bool may_contain_pools(const HclItem *block) {
  return tf_get_module_source_attribute(block) || terraform_find_block_resource_type(block) ||
         terraform_is_manifest_resource(block) || terraform_has_local_exec(block);
}

/* The state of the sink that receives the pools of one instance. */
typedef struct {
  Findings *findings;
  const TfInstance *instance;
  TerraformScopeResolver scope_resolver;
  bool is_reading_embedded_documents; /* Their pools have the scope that their dialect assigns. */
  bool reads_deployment_details;
  bool has_found_pool;
  bool has_found_limits;
  bool has_accepted_record; /* A provisioner or a job. */
  SourceStore *job_store;
  size_t inline_pool_count;
} InstanceFilter;

/* Returns whether the pool has a GPU type or, with no accelerator, a machine type with built-in
 * GPUs. */
static bool has_known_gpu(const Pool *pool) {
  for (const Accelerator *accelerator = pool->accelerators; accelerator;
       accelerator = accelerator->next)
    if (field_is_set(&accelerator->fields[FIELD_GPU])) return true;
  return provider_get_fields(pool->provider)->machine_implies_gpus && !pool->accelerators &&
         pool->fields[FIELD_ACCELERATORS].state == STATE_ABSENT;
}

/* A disabled pool is kept only if its GPU, or that it has none, is known. Beside a module's
 * environments, its defaults give only the pools that they fully define. */
static bool should_discard_pool(const TfRun *run, const TfInstance *instance, const Pool *pool) {
  if (instance->is_disabled)
    return run->supplements_environments || !(pool->is_cpu_only || has_known_gpu(pool));
  return run->lacks_required_variables &&
         pool->unknown_fields & (FIELD(ACCELERATORS) | FIELD(GPU) | FIELD(COUNT) | FIELD(MACHINE));
}

static bool filter_resource_limits(const RecordSink *sink, Record record) {
  InstanceFilter *filter = sink->data;
  if (filter->instance->is_disabled) return false;
  filter->has_found_limits = true;
  return sink_emit(sink->next, record);
}

static bool filter_provisioner(const RecordSink *sink, Record record) {
  InstanceFilter *filter = sink->data;
  if (filter->instance->is_disabled) return false;
  const bool is_accepted = sink_emit(sink->next, record);
  filter->has_accepted_record |= is_accepted;
  return is_accepted;
}

static bool filter_job(const RecordSink *sink, Record record) {
  InstanceFilter *filter = sink->data;
  Job *job = record.value;
  const TfRun *run = filter->scope_resolver.run;
  Arena *arena = filter->job_store->arena;
  if (run->environment) job->environment = string_copy(arena, run->environment->name);
  if (filter->instance->is_disabled) {
    *ARRAY_PUSH(arena, &job->unchecked_constraints) = (UncheckedConstraint){
        .reason = "a count or a condition disables it", .location = job->location};
    job->is_partial = true;
  }
  const bool is_accepted = sink_emit(sink->next, record);
  filter->has_accepted_record |= is_accepted;
  return is_accepted;
}

/* Returns whether `count` only enables or disables its block, as `var.x ? 1 : 0` does. */
static bool is_zero_or_one(const HclExpression *count) {
  if (count->kind != HCL_CONDITIONAL) return count->kind == HCL_NUMBER && count->number <= 1;
  const HclExpression *first_result = count->first_operand->next;
  return is_zero_or_one(first_result) && is_zero_or_one(first_result->next);
}

static bool has_unknown_instance_count(const TfInstance *instance) {
  for (; instance; instance = instance->scope->module->call_instance) {
    if (!instance->is_count_unknown) continue;
    const HclExpression *count = hcl_get_attribute(instance->block->body, "count");
    if (count ? !is_zero_or_one(count)
              : hcl_get_attribute(instance->block->body, "for_each") != nullptr)
      return true;
  }
  return false;
}

static bool filter_pool(const RecordSink *sink, Record record) {
  InstanceFilter *filter = sink->data;
  Pool *pool = record.value;
  const TfRun *run = filter->scope_resolver.run;
  if (should_discard_pool(run, filter->instance, pool)) {
    findings_rollback(filter->findings, pool->first_finding_index);
    return false;
  }
  pool->is_disabled |= filter->instance->is_disabled;
  pool->has_unknown_instance_count = has_unknown_instance_count(filter->instance);
  if (run->environment) pool->environment = run->environment->name;
  pool->is_environment_alternative = run->supplements_environments;
  if (run->unit) pool->environment = run->unit->file->name;
  terraform_report_invalid_indexes(filter->findings, pool);
  if (record.scope.deployment && !filter->is_reading_embedded_documents)
    record.scope = terraform_get_deployment_scope(&filter->scope_resolver, pool);
  if (filter->reads_deployment_details && !filter->is_reading_embedded_documents) {
    terraform_read_pool_resource(filter->scope_resolver.run, filter->instance, &pool->resource);
    terraform_add_meta_settings(filter->scope_resolver.run, filter->instance, pool);
    pool->resource.lifecycle =
        terraform_read_lifecycle(run->current_heap->arena, filter->scope_resolver.run,
                                 filter->instance, pool, &filter->inline_pool_count);
  }
  filter->has_found_pool = true;
  return sink_emit(sink->next, record);
}

static void read_resource(ReadContext *context, TfRun *run, const TfInstance *instance) {
  const TerraformResourceType *type = terraform_find_block_resource_type(instance->block);
  TerraformResource resource = {.type = type, .is_configuration = true};
  if (type->find_parent_body) resource.parent_body = type->find_parent_body(run, instance);
  /* A check does not need the unmodeled arguments. */
  if (context->reads_deployment_details)
    terraform_read_comparable_resource(run, instance, &resource);
  else if (context->retain_memory)
    terraform_read_source_resource(run, instance, &resource);
  else
    resource.body = terraform_build_body(run, instance, type->mappings, false);
  type->read(context, &resource);
}

static void read_embedded_documents(ReadContext context, TfRun *run, const TfInstance *instance) {
  static const Node no_variables = {.kind = NODE_MAP};
  context.scope = (DeploymentScope){};
  context.variables = &no_variables; /* Terraform does not pass its variables on. */
  if (terraform_is_manifest_resource(instance->block))
    terraform_read_manifest(&context, run, instance);
  terraform_read_provisioners(&context, run, instance);
}

static bool read_instance(TfRun *run, const TfInstance *instance, void *user_data) {
  ReadContext context = *(const ReadContext *)user_data;
  InstanceFilter filter = {.findings = context.findings,
                           .instance = instance,
                           .job_store = context.job_store,
                           .reads_deployment_details = context.reads_deployment_details,
                           .scope_resolver = {.run = run, .instance = instance}};
  context.scope = (DeploymentScope){.deployment = terraform_get_deployment(run)};
  context.sinks =
      &(RecordSink){RECORD_RESOURCE_LIMITS, filter_resource_limits, &filter, context.sinks};
  context.sinks = &(RecordSink){RECORD_PROVISIONER, filter_provisioner, &filter, context.sinks};
  context.sinks = &(RecordSink){RECORD_JOB, filter_job, &filter, context.sinks};
  context.sinks = &(RecordSink){RECORD_POOL, filter_pool, &filter, context.sinks};
  const HclItem *block = instance->block;
  if (tf_get_module_source_attribute(block)) {
    const ProviderTerraform *provider_terraform = find_module_call_provider(block);
    if (provider_terraform) provider_terraform->read_module_call(&context, run, instance);
    if (!filter.has_found_pool && !filter.has_found_limits)
      terraform_list_opaque_module(&context, run, instance);
    return filter.has_found_pool || filter.has_found_limits || filter.has_accepted_record;
  }
  const TerraformResourceType *type = terraform_find_block_resource_type(block);
  if (type) read_resource(&context, run, instance);
  if (filter.has_found_pool) terraform_check_block_syntax(run, type, instance);
  filter.is_reading_embedded_documents = true;
  read_embedded_documents(context, run, instance);
  return filter.has_found_pool || filter.has_found_limits || filter.has_accepted_record;
}

static void record_gpu_mention(const Source *source, void *user_data) {
  gpu_mentions_record_module_file(user_data, source);
  mig_parted_record_mention(user_data, source);
}

static TfQuery make_query(ReadContext *context) {
  Arena *arena = context->arena;
  StringList pool_keywords = {}, gpu_keywords = {};
  PROVIDER_FOREACH (provider) {
    const ProviderTerraform *provider_terraform = provider->terraform;
    if (!provider_terraform) continue;
    for (const TerraformResourceType *const *type = provider_terraform->resource_types; *type;
         type++)
      *ARRAY_PUSH(arena, &pool_keywords) = (*type)->name;
    string_list_add_all_unique(arena, &pool_keywords, provider_terraform->module_call_keywords);
    string_list_add_all_unique(arena, &gpu_keywords, provider_terraform->gpu_keywords);
  }
  string_list_add_all_unique(arena, &pool_keywords, terraform_manifest_resource_types);
  *ARRAY_PUSH(arena, &pool_keywords) = TERRAFORM_LOCAL_EXEC;
  *ARRAY_PUSH(arena, &pool_keywords) = nullptr;
  *ARRAY_PUSH(arena, &gpu_keywords) = nullptr;
  return (TfQuery){.arena = arena,
                   .retain_memory = context->retain_memory,
                   .inlines_root_values = context->reads_deployment_details,
                   .findings = context->findings,
                   .variables = context->variables,
                   .unparsed_variable_tag = TAG_UNTYPED_VARIABLE,
                   .variable_files = context->variable_files,
                   .variable_file_sources = context->variable_file_sources,
                   .preceding_variable_names = context->preceding_variable_names,
                   .file_root = context->file_root,
                   .candidate_keywords = pool_keywords.items,
                   .definite_keywords = gpu_keywords.items,
                   .matches_block = may_contain_pools,
                   .visit = read_instance,
                   .visit_file = record_gpu_mention,
                   .data = context};
}

void terraform_read_files(ReadContext *context, const StringList *paths, bool is_explicit_input) {
  TfQuery query = make_query(context);
  tf_walk_files(&query, paths, is_explicit_input);
}

void terraform_read_text(ReadContext *context, const Source *source) {
  TfQuery query = make_query(context);
  tf_walk_text(&query, source);
}
