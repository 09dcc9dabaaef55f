#include <string.h>

#include "operations/project/configure.h"

#include "fuzz.h"

/* Each has a known, an unknown and, in Terraform, a sensitive value for a policy to read. */
static const char module_text[] =
    "variable \"team\" {}\n"
    "variable \"key\" {\n sensitive = true\n default = \"k\"\n}\n"
    "resource \"google_container_node_pool\" \"a\" {\n name = \"a\"\n node_config {\n"
    " machine_type = \"g2-standard-8\"\n labels = { team = var.team, key = var.key }\n}\n}\n";
static const char pod_text[] =
    "{apiVersion: v1, kind: Pod, metadata: {name: a, labels: {team: \"${TEAM}\"}}, spec: "
    "{containers: [{name: a, image: a, resources: {limits: {nvidia.com/gpu: 1}}}]}}";

/* The input is a project file. Uses low limits, since many inputs do not terminate. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  accel_context *context;
  if (accel_context_new(&context, nullptr, nullptr) != ACCEL_OK) return 0;
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  options.limits =
      (accel_limits){.milliseconds = 50, .memory_bytes = 4 << 20, .result_values = 20000};
  const accel_input file = accel_input_text("fuzz.lua", (const char *)data, size),
                    inputs[] = {accel_input_text("main.tf", module_text, strlen(module_text)),
                                accel_input_text("pod.yaml", pod_text, strlen(pod_text))};
  accel_result *result = nullptr;
  if (context_configure_projects(context, &(ProjectRequest){&file, .options = &options}, nullptr) ==
      ACCEL_OK)
    accel_check(&result, context, inputs, COUNT_OF(inputs), &options, nullptr);
  accel_result_free(result);
  accel_context_free(context);
  return 0;
}
