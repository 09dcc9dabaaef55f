/* Checks the node image. */
#include "providers/gke/rules/checks.h"
#include "providers/gke/rules/sources.h"

static const Rule rule_image = {
    .id = "gke-image",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The node image supports GPUs",
    .reason = "Container-Optimized OS and Ubuntu support GPUs; Windows does not. An image that the "
              "catalog lacks gives a warning.",
    .sources = {GPU_GUIDE},
};

static void warn_unknown_image(PoolCheckContext *check, const char *name) {
  const bool is_cpu_only = check->pool->is_cpu_only;
  FuzzyMatcher matcher = {.query = name};
  LIST_FOREACH (GkeImage, image, catalog_get_gke_images(check->catalog))
    if (image->supports_gpus || is_cpu_only) fuzzy_matcher_add_candidate(&matcher, image->id);
  REPORT_INVALID(check, rule_image, FIELD_IMAGE, "no source confirms that the image %s %s",
                 string_quote(check->arena, name), is_cpu_only ? "exists" : "supports GPUs")
      ->severity = ACCEL_SEVERITY_WARNING;
  ADD_HINT(check, "use %s",
           fuzzy_matcher_get_match(&matcher) ? matcher.best_candidate
                                             : gke_get_check_state(check)->limits->default_image);
  pool_check_propose_string(check, FIELD_IMAGE, fuzzy_matcher_get_match(&matcher), FIX_UNSAFE);
}

static void check_image(PoolCheckContext *check) {
  GkeCheckState *state = gke_get_check_state(check);
  const char *name = GET_FIELD(check, IMAGE).string;
  if (!name || !*name) name = state->limits->default_image;
  const GkeImage *image = catalog_find_gke_image(check->catalog, name);
  if (!image) {
    warn_unknown_image(check, name);
  } else if (!image->supports_gpus && !check->pool->is_cpu_only) {
    REPORT_INVALID(check, rule_image, FIELD_IMAGE, "%s does not support GPUs", image->id);
    ADD_HINT(check, "use %s", state->limits->default_image);
    pool_check_propose_string(check, FIELD_IMAGE, state->limits->default_image, FIX_UNSAFE);
  } else {
    state->image = image;
  }
}

const RuleGroup gke_image_rules = {
    .rules = RULE_LIST(&rule_image),
    .steps_by_stage[GKE_STAGE_SETUP] = CHECK_STEPS({check_image, FIELD(IMAGE)}),
};
