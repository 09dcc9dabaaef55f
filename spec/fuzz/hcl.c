/* HCL in native and JSON syntax, its evaluation, and Terraform plans. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0 || *data != '{') return fuzz_check_and_render("main.tf", data, size);
  fuzz_check_and_render("plan.json", data, size);
  return fuzz_check_and_render("main.tf.json", data, size);
}
