/* Checks the workers' operating system and accelerator types. */
#include "providers/deadline/rules/checks.h"
#include "providers/deadline/rules/sources.h"
#include "syntax/fix.h"

static const Rule rule_os = {
    .id = "deadline-os",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The fleet type supports the operating system",
    .reason = "Valid values are LINUX, WINDOWS and, for a customer-managed fleet, MACOS. Lower "
              "case gives a warning: AWS's own examples use it, but its schemas do not allow it.",
    .sources = {API_MODEL, CLOUDFORMATION_SCHEMA},
};

static const Rule rule_accelerator_type = {
    .id = "deadline-accelerator-type",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A customer-managed fleet's accelerator type is gpu",
    .reason = "The API defines no other value; such a fleet does not specify a chip.",
    .sources = {API_MODEL},
};

static void check_os(PoolCheckContext *check) {
  static const char *const os_names[] = {"LINUX", "WINDOWS", "MACOS"};
  const char *os = GET_FIELD(check, OS).string;
  bool is_customer_managed = deadline_pool_is_customer_managed(check->pool);
  if (!os) return;
  for (size_t i = 0; i < COUNT_OF(os_names) - !is_customer_managed; i++) {
    if (string_equal(os, os_names[i])) return;
    if (!string_equal_ignoring_case(os, os_names[i])) continue;
    REPORT(check, rule_os, FIELD_OS, "the API defines %s in upper case, and may reject \"%s\"",
           os_names[i], os)
        ->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "write %s", os_names[i]);
    pool_check_propose_name(check, FIELD_OS, os_names[i]);
    return;
  }
  REPORT_INVALID(check, rule_os, FIELD_OS, "a %s-managed fleet cannot run %s",
                 is_customer_managed ? "customer" : "service", string_quote(check->arena, os));
  ADD_HINT(check, is_customer_managed ? "use LINUX, WINDOWS or MACOS" : "use LINUX or WINDOWS");
}

static void check_accelerator_types(PoolCheckContext *check) {
  NODE_FOREACH (type, GET_FIELD(check, WORKER_ACCELERATORS).collection) {
    if (!node_as_string(type) || string_equal(type->text, "gpu")) continue;
    REPORT_AT(check, rule_accelerator_type,
              pool_check_get_item_location(check, FIELD_WORKER_ACCELERATORS, type),
              "a customer-managed fleet has no accelerator type %s",
              string_quote(check->arena, type->text));
    ADD_HINT(check, "write gpu; a custom attribute can name the chip");
    findings_propose_string_fix(check->findings, type, "gpu",
                                fix_classify_spelling(type->text, "gpu"));
  }
}

const RuleGroup deadline_capability_rules = {
    .rules = RULE_LIST(&rule_os, &rule_accelerator_type),
    .steps_by_stage[DEADLINE_STAGE_COMMON] =
        CHECK_STEPS({check_os, FIELD(OS)}, {check_accelerator_types, FIELD(WORKER_ACCELERATORS)}),
};
