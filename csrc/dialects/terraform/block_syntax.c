#include "dialects/terraform/block_syntax.h"

#include "dialects/terraform/provider.h"
#include "dialects/terraform/provider_version.h"

typedef struct {
  TfRun *run;
  const TfInstance *resource;
  const TerraformFormerListArgument *former_list_argument;
} SyntaxChecker;

static void report_argument(const SyntaxChecker *checker, const HclItem *argument) {
  Findings *findings = checker->run->findings;
  const TerraformFormerListArgument *former = checker->former_list_argument;
  if (string_equal(argument->name, former->name) && argument->value->kind != HCL_OBJECT) {
    const VersionRange versions = terraform_get_provider_versions(
        checker->run, checker->resource,
        terraform_get_provider_name(checker->run, checker->resource));
    if (versions.max.parts[0] < former->removed_in_version) return;
    findings_add(findings, &rule_wrong_type, argument->location,
                 "%s is a block since version %d of the provider, which rejects a list",
                 argument->name, former->removed_in_version)
        ->severity = versions.min.parts[0] < former->removed_in_version ? ACCEL_SEVERITY_WARNING
                                                                        : ACCEL_SEVERITY_ERROR;
  } else {
    findings_add(findings, &rule_wrong_type, argument->location, "%s is a block, not an argument",
                 argument->name);
  }
  findings_set_hint(findings, "write %s { ... } without \"=\", or a dynamic block", argument->name);
}

static void check_body(const SyntaxChecker *checker, const FieldMapping *mappings,
                       const HclBody *body) {
  HCL_FOREACH (item, body) {
    const FieldMapping *mapping = mapping_find(mappings, KEY_STYLE_SNAKE, hcl_get_item_name(item));
    /* JSON syntax, as in an override file, writes blocks and arguments alike. */
    if (!mapping || !mapping->members || string_ends_with(item->location.source->name, ".json"))
      continue;
    if (item->value) {
      report_argument(checker, item);
    } else if (!string_equal(item->name, "dynamic")) {
      check_body(checker, mapping->members, item->body);
    } else {
      HCL_FOREACH (content, item->body)
        if (content->body) check_body(checker, mapping->members, content->body);
    }
  }
}

void terraform_check_block_syntax(TfRun *run, const TerraformResourceType *type,
                                  const TfInstance *resource) {
  const ProviderTerraform *provider_terraform = type->provider->terraform;
  if (provider_terraform->dialect->uses_terraform_blocks)
    check_body(&(SyntaxChecker){run, resource, &provider_terraform->former_list_argument},
               type->mappings, resource->block->body);
}
