/* usage: messages wire|json ROUNDS. See bench/cases/messages.lua. */
#include <accel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void assert_ok(accel_status status) {
  if (status) abort();
}

static accel_message *new_config(void) {
  accel_message *config;
  assert_ok(accel_message_new(&config, ACCEL_GKE_ACCELERATOR_CONFIG, nullptr, nullptr));
  return config;
}

static accel_message *build_example_config(void) {
  accel_message *config = new_config();
  assert_ok(accel_message_set_integer(config, ACCEL_FIELD_ACCELERATOR_COUNT, 1, nullptr));
  assert_ok(
      accel_message_set_string(config, ACCEL_FIELD_ACCELERATOR_TYPE, "nvidia-tesla-a100", nullptr));
  assert_ok(accel_message_set_string(config, ACCEL_FIELD_GPU_PARTITION_SIZE, "1g.5gb", nullptr));
  assert_ok(accel_message_set_integer(config, ACCEL_FIELD_MAX_SHARED_CLIENTS_PER_GPU, 2, nullptr));
  assert_ok(accel_message_set_integer(config, ACCEL_FIELD_GPU_SHARING_STRATEGY, 1, nullptr));
  assert_ok(accel_message_set_integer(config, ACCEL_FIELD_GPU_DRIVER_VERSION, 3, nullptr));
  return config;
}

static void copy_via_wire(const accel_message *config, accel_message *copy) {
  char bytes[128];
  size_t length;
  assert_ok(accel_message_encode(&length, bytes, sizeof bytes, config, nullptr));
  assert_ok(accel_message_merge_bytes(copy, bytes, length, nullptr));
}

static void copy_via_json(const accel_message *config, accel_message *copy) {
  accel_text *json;
  assert_ok(accel_message_to_json(&json, config, 0, nullptr));
  assert_ok(
      accel_message_merge_json(copy, accel_text_data(json), accel_text_length(json), 0, nullptr));
  accel_text_free(json);
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  bool use_wire_format = strcmp(argv[1], "wire") == 0;
  long round_count = strtol(argv[2], nullptr, 10);
  for (int batch = 0; batch < 5; batch++) {
    clock_t start = clock();
    for (long i = 0; i < round_count; i++) {
      accel_message *config = build_example_config(), *copy = new_config();
      (use_wire_format ? copy_via_wire : copy_via_json)(config, copy);
      if (accel_message_get_integer(copy, ACCEL_FIELD_ACCELERATOR_COUNT) != 1) abort();
      accel_message_free(config);
      accel_message_free(copy);
    }
    printf("%f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
  }
  return 0;
}
