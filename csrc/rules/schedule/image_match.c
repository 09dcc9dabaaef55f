#include "rules/schedule/image_match.h"

#include "model/jobs/pod.h"
#include "rules/fit/fit.h"
#include "rules/programs/container.h"

const Rule rule_job_image = {
    .id = "job-image",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "A Pod's image runs on each pool that the Pod fits",
    .reason = "Kubernetes schedules the Pod anyway, and its container then fails or finds no GPU. "
              "Only images in the catalog are checked.",
    .sources = {"docs/reference/fit.md"},
};

typedef struct {
  const char *message; /* nullptr if the image is not known to fail. */
  const char *hint;
  bool is_evaluated;
} TargetResult;

typedef struct {
  Workload workload;
  TargetResult *results; /* By target index; nullptr if the catalog lacks the image. */
} CachedImage;

static CachedImage *get_cached_image(ImageCache *cache, const RuleContext *context,
                                     const PodImage *image, size_t target_count) {
  const ContainerSettings settings = image->settings;
  const char flags[] = {settings.sets_library_path ? 'y' : 'n', settings.enables_compat ? 'y' : 'n',
                        settings.disables_requirement ? 'y' : 'n', '\0'};
  const char *key = STRING_CONCATENATE(context->arena, flags, image->reference);
  CachedImage *cached = (CachedImage *)hash_map_get(&cache->images_by_key, key);
  if (cached) return cached;
  cached = ARENA_NEW(cache->arena, CachedImage);
  const ContainerImage *parsed =
      container_image_parse(cache->arena, context->catalog, image->reference);
  cached->workload = (Workload){.image = parsed, .container_settings = settings};
  if (parsed && parsed->tag)
    cached->results = ARENA_ARRAY(cache->arena, TargetResult, target_count);
  hash_map_put(cache->arena, &cache->images_by_key, string_copy(cache->arena, key), cached);
  return cached;
}

/* A pool that is created automatically has no known driver, so only the library path is checked. */
static TargetResult evaluate_image(RuleContext context, const Workload *workload,
                                   const ScheduleTarget *target) {
  if (target->pool && !target->is_confidential) {
    Findings findings = {.arena = context.arena};
    context.findings = &findings;
    FitContext fit = {
        .rule_context = &context, .workload = workload, .reports_only_failures = true};
    fit_evaluate_pool(&fit, target->pool, target->capacity, true);
    const Finding *error = findings_find_error(&findings, 0);
    if (error) return (TargetResult){.message = error->message, .hint = error->hint};
  }
  return (TargetResult){.message = container_format_missing_driver(context.arena, workload,
                                                                   target->provider, target->pool),
                        .hint = LIBRARY_PATH_HINT};
}

static const TargetResult *get_result(ImageCache *cache, const RuleContext *context,
                                      CachedImage *image, const Match *match, size_t index) {
  TargetResult *result = &image->results[index];
  if (result->is_evaluated) return result;
  const TargetResult transient = evaluate_image(*context, &image->workload, match->target);
  *result = (TargetResult){.message = string_copy(cache->arena, transient.message),
                           .hint = string_copy(cache->arena, transient.hint),
                           .is_evaluated = true};
  return result;
}

static bool may_run_with_gpu(const TargetMatch *target) {
  const Pool *pool = target->match.target->pool;
  return target->is_applicable && match_may_fit(&target->match) && !(pool && pool->is_cpu_only);
}

void job_evaluation_check_images(JobEvaluation *evaluation, const RuleContext *context,
                                 ImageCache *cache) {
  const Job *job = evaluation->job;
  if (!job->pod || job->is_partial || evaluation->verdict > JOB_UNCERTAIN) return;
  LIST_FOREACH (PodImage, pod_image, job->pod->gpu_images) {
    CachedImage *image = get_cached_image(cache, context, pod_image, evaluation->target_count);
    for (size_t i = 0; image->results && i < evaluation->target_count; i++) {
      const Match *match = &evaluation->targets[i].match;
      if (!may_run_with_gpu(&evaluation->targets[i])) continue;
      const TargetResult *result = get_result(cache, context, image, match, i);
      if (!result->message) continue;
      *ARRAY_PUSH(context->arena, &evaluation->image_warnings) =
          (ImageWarning){.issue = {.rule = &rule_job_image,
                                   .message = result->message,
                                   .hint = result->hint,
                                   .location = pod_image->location},
                         .target = match->target};
      break;
    }
  }
}
