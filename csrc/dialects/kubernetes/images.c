#include "dialects/kubernetes/images.h"

static bool has_gpu_limit(Arena *arena, const Node *container) {
  NODE_FOREACH (limit, node_get(node_get(container, "resources"), "limits"))
    if (limit->key &&
        string_starts_with_any(limit->key, STRING_ARRAY(RESOURCE_GPU, "nvidia.com/mig-")) &&
        !string_equal(node_format_scalar(arena, limit), "0"))
      return true;
  return false;
}

/* A variable whose name or value is not known is assumed to avoid a failure. */
static void apply_variable(const Node *variable, ContainerSettings *settings) {
  const char *name = node_get_string(variable, "name"), *value = node_get_string(variable, "value");
  const bool is_enabled = !value || !(string_equal(value, "") || string_equal(value, "0") ||
                                      string_equal_ignoring_case(value, "false"));
  if (!name || string_equal(name, "LD_LIBRARY_PATH")) {
    settings->sets_library_path = !name || !value || strstr(value, "/usr/local/nvidia");
    settings->enables_compat |= value && strstr(value, "/compat");
  } else if (string_equal(name, "NVIDIA_DISABLE_REQUIRE")) {
    settings->disables_requirement = is_enabled;
  } else if (string_ends_with(name, "_ENABLE_CUDA_COMPATIBILITY")) {
    settings->enables_compat |= is_enabled;
  }
}

static bool may_set_library_path(const Node *words) {
  NODE_FOREACH (word, words)
    if (node_as_string(word) &&
        string_contains_any(word->text, STRING_ARRAY("LD_LIBRARY_PATH", "ldconfig")))
      return true;
  return false;
}

static ContainerSettings read_settings(const Node *container) {
  ContainerSettings settings = {};
  const Node *variables = node_get(container, "env");
  NODE_FOREACH (variable, variables) apply_variable(variable, &settings);
  settings.sets_library_path |= node_is_unknown(variables) ||
                                node_get_non_null(container, "envFrom") ||
                                may_set_library_path(node_get(container, "command")) ||
                                may_set_library_path(node_get(container, "args"));
  return settings;
}

void pod_read_images(PodReader *reader, const ContainerList *containers) {
  LIST_FOREACH (Container, container, *containers) {
    const Node *image = node_get(container->map, "image");
    if (!image || !has_gpu_limit(reader->context->arena, container->map)) continue;
    if (!node_as_string(image) || image->location.is_sensitive) {
      reader->pod->has_unknown_gpu_image = true;
      continue;
    }
    *ARRAY_PUSH(reader->job_arena, &reader->pod->gpu_images) =
        (PodImage){.reference = string_copy(reader->job_arena, image->text),
                   .location = pod_reader_retain_location(reader, image->location),
                   .settings = read_settings(container->map)};
  }
}
