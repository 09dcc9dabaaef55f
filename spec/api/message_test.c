/* The messages' C interface. spec/model/messages covers the codecs themselves, through Lua. */
#include <string.h>

#include "../support/unit.h"

#include "../support/counting_allocator.h"
#include "accel.h"

#define assert_ok(call) assert_int_equal(call, ACCEL_OK)

/* The message of new_example_config, as protoc 3.21.12 encodes it. */
static const char expected_encoding[] = "\x08\x01\x12\x11nvidia-tesla-a100\x1a\x06"
                                        "1g.5gb\x2a\x04\x08\x02\x10\x01\x32\x02\x08\x03";

static accel_message *new_message(accel_message_type type) {
  accel_message *message;
  assert_ok(accel_message_new(&message, type, nullptr, nullptr));
  return message;
}

static accel_message *new_example_config(void) {
  accel_message *config = new_message(ACCEL_GKE_ACCELERATOR_CONFIG);
  assert_ok(accel_message_set_integer(config, ACCEL_FIELD_ACCELERATOR_COUNT, 1, nullptr));
  assert_ok(
      accel_message_set_string(config, ACCEL_FIELD_ACCELERATOR_TYPE, "nvidia-tesla-a100", nullptr));
  assert_ok(accel_message_set_string(config, ACCEL_FIELD_GPU_PARTITION_SIZE, "1g.5gb", nullptr));
  assert_ok(accel_message_set_integer(config, ACCEL_FIELD_MAX_SHARED_CLIENTS_PER_GPU, 2, nullptr));
  assert_ok(accel_message_set_integer(config, ACCEL_FIELD_GPU_SHARING_STRATEGY, 1, nullptr));
  assert_ok(accel_message_set_string(config, ACCEL_FIELD_GPU_DRIVER_VERSION, "LATEST", nullptr));
  return config;
}

static void assert_json(const accel_message *message, const char *expected) {
  accel_text *json;
  assert_ok(accel_message_to_json(&json, message, 0, nullptr));
  assert_string_equal(accel_text_data(json), expected);
  accel_text_free(json);
}

static void assert_usage_error(accel_status status, const accel_error *error,
                               const char *substring) {
  assert_int_equal(status, ACCEL_ERROR_USAGE);
  if (!strstr(error->message, substring)) assert_string_equal(error->message, substring);
}

static void encodes_and_decodes_as_protoc(void **) {
  accel_message *config = new_example_config(),
                *decoded = new_message(ACCEL_GKE_ACCELERATOR_CONFIG);
  char bytes[sizeof expected_encoding - 1];
  size_t length;
  accel_error error;
  assert_int_equal(accel_message_size(config), sizeof bytes);
  assert_usage_error(accel_message_encode(&length, bytes, sizeof bytes - 1, config, &error), &error,
                     "39 bytes");
  assert_ok(accel_message_encode(&length, bytes, sizeof bytes, config, nullptr));
  assert_int_equal(length, sizeof bytes);
  assert_memory_equal(bytes, expected_encoding, sizeof bytes);
  assert_int_equal(accel_message_merge_bytes(decoded, bytes, 10, &error), ACCEL_ERROR_INVALID);
  assert_non_null(strstr(error.message, "offset 4"));
  assert_json(decoded, "{}");
  assert_ok(accel_message_merge_bytes(decoded, bytes, sizeof bytes, nullptr));
  memset(bytes, 0, sizeof bytes);
  assert_true(accel_message_equal(config, decoded));
  accel_message_free(config);
  accel_message_free(decoded);
}

static void getters_return_values_or_defaults(void **) {
  accel_message *config = new_example_config(),
                *selection = new_message(ACCEL_DEADLINE_ACCELERATOR_SELECTION);
  size_t length;
  assert_string_equal(accel_message_get_string(config, ACCEL_FIELD_GPU_PARTITION_SIZE, &length),
                      "1g.5gb");
  assert_int_equal(length, 6);
  assert_string_equal(accel_message_get_string(config, ACCEL_FIELD_GPU_SHARING_STRATEGY, nullptr),
                      "TIME_SHARING");
  assert_int_equal(accel_message_get_integer(config, ACCEL_FIELD_GPU_DRIVER_VERSION), 3);
  assert_int_equal(accel_message_get_integer(config, ACCEL_FIELD_ACCELERATOR_TYPE), 0);
  assert_null(accel_message_get_string(config, ACCEL_FIELD_ACCELERATOR_COUNT, nullptr));
  assert_null(accel_message_get_string(selection, ACCEL_FIELD_RUNTIME, nullptr));
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): deliberately invalid. */
  assert_false(accel_message_has(config, (accel_field)99));
  assert_false(accel_message_has(nullptr, ACCEL_FIELD_NAME));
  assert_true(accel_message_has(config, ACCEL_FIELD_GPU_SHARING_CONFIG));
  assert_ok(accel_message_clear_field(config, ACCEL_FIELD_GPU_SHARING_CONFIG, nullptr));
  assert_false(accel_message_has(config, ACCEL_FIELD_GPU_SHARING_STRATEGY));
  assert_ok(accel_message_clear(config, nullptr));
  assert_string_equal(accel_message_get_string(config, ACCEL_FIELD_ACCELERATOR_TYPE, nullptr), "");
  accel_message_free(config);
  accel_message_free(selection);
}

static void copies_outlive_their_source(void **) {
  accel_message *config = new_example_config(), *built_config, *sharing_config, *beta_config;
  accel_message *merged_config = new_message(ACCEL_GKE_ACCELERATOR_CONFIG);
  assert_ok(accel_message_build(&built_config, config, nullptr));
  assert_ok(
      accel_message_get_message(&sharing_config, config, ACCEL_FIELD_GPU_SHARING_CONFIG, nullptr));
  assert_ok(
      accel_message_convert(&beta_config, config, ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG, nullptr));
  accel_message_free(config);
  assert_json(sharing_config,
              "{\"maxSharedClientsPerGpu\":\"2\",\"gpuSharingStrategy\":\"TIME_SHARING\"}");
  assert_int_equal(accel_message_type_of(beta_config), ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG);
  assert_string_equal(
      accel_message_get_string(beta_config, ACCEL_FIELD_GPU_PARTITION_SIZE, nullptr), "1g.5gb");
  assert_ok(accel_message_set_message(merged_config, ACCEL_FIELD_GPU_SHARING_CONFIG, sharing_config,
                                      nullptr));
  assert_int_equal(accel_message_get_integer(merged_config, ACCEL_FIELD_MAX_SHARED_CLIENTS_PER_GPU),
                   2);
  assert_ok(accel_message_merge(merged_config, built_config, nullptr));
  assert_true(accel_message_equal(merged_config, built_config));
  accel_message_free(built_config);
  accel_message_free(sharing_config);
  accel_message_free(beta_config);
  accel_message_free(merged_config);
}

static void invalid_calls_are_usage_errors(void **) {
  accel_message *config = new_example_config(), *built_config, *out = config;
  accel_error error;
  assert_ok(accel_message_build(&built_config, config, nullptr));
  assert_usage_error(accel_message_clear(built_config, &error), &error, "read-only");
  assert_usage_error(accel_message_merge_json(built_config, "{}", 2, 0, &error), &error,
                     "read-only");
  assert_usage_error(accel_message_set_integer(config, ACCEL_FIELD_ACCELERATOR_TYPE, 1, &error),
                     &error, "accelerator_type takes a UTF-8 string, not the number 1");
  assert_usage_error(
      accel_message_set_string(config, ACCEL_FIELD_GPU_DRIVER_VERSION, "new", &error), &error,
      "not the string \"new\"");
  assert_usage_error(
      accel_message_set_string(config, ACCEL_FIELD_ACCELERATOR_TYPE, nullptr, &error), &error,
      "NULL");
  assert_usage_error(
      accel_message_set_message(config, ACCEL_FIELD_GPU_SHARING_CONFIG, built_config, &error),
      &error, "not a gke.AcceleratorConfig");
  assert_usage_error(
      accel_message_set_integer(config, ACCEL_FIELD_MAX_TIME_SHARED_CLIENTS_PER_GPU, 2, &error),
      &error, "has no field");
  assert_usage_error(accel_message_convert(&out, config, ACCEL_GKE_GPU_SHARING_CONFIG, &error),
                     &error, "cannot convert");
  assert_null(out);
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): deliberately invalid. */
  assert_usage_error(accel_message_convert(&out, config, (accel_message_type)99, &error), &error,
                     "type 99");
  assert_usage_error(accel_message_get_message(&out, config, ACCEL_FIELD_NAME, &error), &error,
                     "no message");
  assert_usage_error(accel_message_clone(&out, nullptr, &error), &error, "NULL");
  assert_true(accel_message_equal(config, built_config));
  accel_message_free(config);
  accel_message_free(built_config);
}

static void descriptors_list_message_fields(void **) {
  const accel_descriptor *field = accel_message_descriptor(ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG, 4);
  assert_string_equal(field->json_name, "gpuSharingConfig");
  assert_int_equal(field->number, 5);
  assert_string_equal(accel_message_type_name(field->message_type),
                      "google.container.v1beta1.GPUSharingConfig");
  assert_string_equal(accel_message_descriptor(field->message_type, 1)->enum_names[2], "MPS");
  assert_null(accel_message_descriptor(ACCEL_GKE_ACCELERATOR_CONFIG, 5));
  /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): deliberately invalid. */
  assert_null(accel_message_type_name((accel_message_type)99));
}

static void repeated_updates_use_bounded_memory(void **) {
  AllocationCounter counter = {};
  accel_allocator allocator = counting_allocator_make(&counter);
  accel_message *selection;
  char name[300] = "";
  memset(name, 'x', sizeof name - 1);
  assert_ok(
      accel_message_new(&selection, ACCEL_DEADLINE_ACCELERATOR_SELECTION, &allocator, nullptr));
  for (size_t i = 0; i < 10000; i++) {
    assert_ok(
        accel_message_set_string(selection, ACCEL_FIELD_NAME, name + i % sizeof name, nullptr));
    const char *stored_name = accel_message_get_string(selection, ACCEL_FIELD_NAME, nullptr);
    assert_ok(accel_message_set_string(selection, ACCEL_FIELD_RUNTIME, stored_name, nullptr));
    assert_string_equal(accel_message_get_string(selection, ACCEL_FIELD_RUNTIME, nullptr),
                        name + i % sizeof name);
    assert_in_range(counter.byte_count, 1, 2048);
  }
  accel_message_free(selection);
  assert_int_equal(counter.block_count, 0);
}

static void descriptors_are_found_by_name_and_number(void **) {
  const accel_message_type type = ACCEL_GKE_ACCELERATOR_CONFIG;
  const accel_descriptor *field = accel_message_find_descriptor_by_number(type, 5);
  assert_int_equal(field->field, ACCEL_FIELD_GPU_SHARING_CONFIG);
  assert_ptr_equal(accel_message_find_descriptor(type, "gpu_sharing_config"), field);
  assert_ptr_equal(accel_message_find_descriptor(type, "gpuSharingConfig"), field);
  assert_null(accel_message_find_descriptor(type, "runtime"));
  assert_null(accel_message_find_descriptor(type, nullptr));
  assert_null(accel_message_find_descriptor_by_number(type, 4));
  assert_null(accel_message_find_descriptor_by_number(ACCEL_DEADLINE_ACCELERATOR_SELECTION, 0));
}

static void unknown_fields_are_read_replaced_and_discarded(void **) {
  static const char unknown_bytes[] = "\x50\x96\x01\x62\x02xy";
  accel_message *config = new_example_config(), *original = new_example_config();
  assert_ok(accel_message_set_unknown_fields(config, unknown_bytes, 7, nullptr));
  assert_int_equal(accel_message_set_unknown_fields(config, "\x08\x01", 2, nullptr),
                   ACCEL_ERROR_INVALID);
  size_t length;
  const char *bytes = accel_message_get_unknown_fields(config, &length);
  assert_int_equal(length, 7);

  accel_wire_field field;
  assert_ok(accel_wire_field_read(&field, bytes, length, nullptr));
  assert_true(field.number == 10 && field.wire_type == ACCEL_WIRE_VARINT && field.integer == 150);
  assert_int_equal(field.encoded_size, 3);
  assert_ok(accel_wire_field_read(&field, bytes + 3, 4, nullptr));
  assert_true(field.wire_type == ACCEL_WIRE_LENGTH_DELIMITED && field.length == 2);
  assert_memory_equal(field.bytes, "xy", 2);
  assert_int_equal(accel_wire_field_read(&field, bytes + 3, 3, nullptr), ACCEL_ERROR_INVALID);
  assert_int_equal(accel_wire_field_read(&field, nullptr, 0, nullptr), ACCEL_ERROR_INVALID);

  assert_ok(accel_message_discard_unknown_fields(config, nullptr));
  assert_null(accel_message_get_unknown_fields(config, &length));
  assert_true(accel_message_equal(config, original));
  accel_message_free(config);
  accel_message_free(original);
}

static void loaded_pools_return_their_accelerators(void **) {
  static const char source[] = "local accel = require 'accel' return {"
                               "accel.gke.pool{ name = 'a', machine = 'g2-standard-24' },"
                               "accel.deadline.fleet{ name = 'b', gpu = { 'l4', 't4' } } }";
  accel_context *context;
  accel_fleet *fleet;
  accel_message *config, *selection, *absent;
  accel_options options = accel_options_default();
  options.as_of = "2027-01-04";
  const accel_input input = accel_input_text("pools.lua", source, sizeof source - 1);
  assert_ok(accel_context_new(&context, nullptr, nullptr));
  assert_ok(accel_load(&fleet, nullptr, context, &input, 1, &options, nullptr));
  assert_ok(accel_pool_get_accelerator(&config, context, accel_fleet_pool(fleet, 0), 0, nullptr));
  assert_ok(
      accel_pool_get_accelerator(&selection, context, accel_fleet_pool(fleet, 1), 1, nullptr));
  assert_ok(accel_pool_get_accelerator(&absent, context, accel_fleet_pool(fleet, 1), 2, nullptr));
  assert_null(absent);
  assert_int_equal(
      accel_pool_get_accelerator(&absent, nullptr, accel_fleet_pool(fleet, 0), 0, nullptr),
      ACCEL_ERROR_USAGE);
  accel_fleet_free(fleet);
  accel_context_free(context);
  assert_json(config, "{\"acceleratorCount\":\"2\",\"acceleratorType\":\"nvidia-l4\"}");
  assert_json(selection, "{\"name\":\"t4\"}");
  accel_message_free(config);
  accel_message_free(selection);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(encodes_and_decodes_as_protoc),
      cmocka_unit_test(getters_return_values_or_defaults),
      cmocka_unit_test(copies_outlive_their_source),
      cmocka_unit_test(invalid_calls_are_usage_errors),
      cmocka_unit_test(descriptors_list_message_fields),
      cmocka_unit_test(descriptors_are_found_by_name_and_number),
      cmocka_unit_test(unknown_fields_are_read_replaced_and_discarded),
      cmocka_unit_test(loaded_pools_return_their_accelerators),
      cmocka_unit_test(repeated_updates_use_bounded_memory),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
