/* Checks that the GPU driver can load under Secure Boot. */
#include "providers/gke/rules/checks.h"

static const Rule rule_secure_boot = {
    .id = "gke-secure-boot",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A GPU pool with Secure Boot does not use Ubuntu",
    .reason = "GKE creates the pool, but the kernel rejects unsigned NVIDIA modules on Ubuntu. "
              "The drivers of Container-Optimized OS are signed.",
    .sources = {"NVIDIA/gpu-operator#1726"},
};

static void check_secure_boot(PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  if (check->pool->is_cpu_only || !GET_FIELD(check, SECURE_BOOT).boolean || !state->image ||
      !state->image->is_ubuntu)
    return;
  REPORT(check, rule_secure_boot, FIELD_SECURE_BOOT,
         "with Secure Boot, %s may fail to load the NVIDIA driver", state->image->id);
  ADD_HINT(check, "use %s, or disable Secure Boot", state->limits->default_image);
}

const RuleGroup gke_secure_boot_rules = {
    .rules = RULE_LIST(&rule_secure_boot),
    .steps_by_stage[GKE_STAGE_POOL] = CHECK_STEPS({check_secure_boot, FIELD(SECURE_BOOT)}),
};
