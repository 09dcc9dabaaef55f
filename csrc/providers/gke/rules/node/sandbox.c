/* Checks GKE Sandbox. */
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"

#define SANDBOX_GUIDE DOCS_URL "kubernetes-engine/docs/concepts/sandbox-pods"

static const Rule rule_sandbox_pool = {
    .id = "gke-sandbox-pool",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "A pool with GKE Sandbox uses COS_CONTAINERD, and is not the default pool",
    .reason = "gVisor runs only on Container-Optimized OS with containerd, and the system "
              "workloads of the default pool cannot run in it.",
    .sources = {SANDBOX_GUIDE},
};

static const Rule rule_sandbox_gpu = {
    .id = "gke-sandbox-gpu",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "GKE Sandbox supports the GPU",
    .reason = "Google excludes the V100 and the P100. A GPU that it does not list gives a warning, "
              "as does time-sharing, which it discourages.",
    .sources = {SANDBOX_GUIDE},
};

static bool uses_gvisor(const PoolCheckContext *check) {
  return string_equal(GET_FIELD(check, SANDBOX).string, "GVISOR");
}

static void check_sandbox_pool(PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  if (!uses_gvisor(check)) return;
  if (state->image && !state->image->supports_sandbox) {
    REPORT(check, rule_sandbox_pool, FIELD_IMAGE, "GKE Sandbox does not support the image %s",
           state->image->id);
    ADD_HINT(check, "use %s", state->limits->default_image);
    pool_check_propose_string(check, FIELD_IMAGE, state->limits->default_image, FIX_UNSAFE);
  }
  if (GET_FIELD(check, IS_DEFAULT_POOL).boolean) {
    REPORT(check, rule_sandbox_pool, FIELD_SANDBOX,
           "a cluster's default pool cannot use GKE Sandbox");
    ADD_HINT(check, "create the sandboxed pool separately");
  }
}

static void check_sandbox_gpu(PoolCheckContext *check) {
  const GkeCheckState *state = gke_get_check_state(check);
  if (!uses_gvisor(check) || !state->gpu_type) return;
  const GkeAccelerator *gpu_type = state->gpu_type->base_type;
  if (!gpu_type->sandbox_min_versions.count) {
    Finding *finding = REPORT(check, rule_sandbox_gpu, FIELD_SANDBOX, "GKE Sandbox %s support %s",
                              gpu_type->lacks_sandbox ? "does not" : "may not", gpu_type->id);
    if (!gpu_type->lacks_sandbox) finding->severity = ACCEL_SEVERITY_WARNING;
    ADD_HINT(check, "use another GPU, or remove the sandbox");
    return;
  }
  gke_record_version_requirement(check, gpu_type->sandbox_min_versions,
                                 "GKE Sandbox with this GPU");
  if (state->sharing != SHARING_TIME) return;
  REPORT(check, rule_sandbox_gpu, FIELD_STRATEGY,
         "GKE Sandbox does not isolate the clients of a time-shared GPU")
      ->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "remove the sharing strategy or the sandbox");
}

const RuleGroup gke_sandbox_rules = {
    .rules = RULE_LIST(&rule_sandbox_pool, &rule_sandbox_gpu),
    .steps_by_stage[GKE_STAGE_POOL] =
        CHECK_STEPS({check_sandbox_pool, FIELD(SANDBOX)}, {check_sandbox_gpu, FIELD(SANDBOX)}),
};
