/* Messages in the wire format. A decoded message must round-trip in both API versions. */
#include <stdlib.h>

#include "fuzz.h"

static void assert_invariant(bool condition) {
  if (!condition) abort();
}

static void check_round_trip(const accel_message *message) {
  size_t size = accel_message_size(message);
  void *bytes = malloc(size);
  accel_message *decoded;
  assert_invariant(!accel_message_encode(&size, bytes, size, message, nullptr));
  assert_invariant(!accel_message_new(&decoded, accel_message_type_of(message), nullptr, nullptr));
  assert_invariant(!accel_message_merge_bytes(decoded, bytes, size, nullptr));
  assert_invariant(accel_message_equal(message, decoded));
  accel_message_free(decoded);
  free(bytes);
}

/* The fields that a message accepts as unknown must each be readable, and must round-trip. */
static void check_unknown_fields(const uint8_t *data, size_t size) {
  accel_message *message;
  assert_invariant(!accel_message_new(&message, ACCEL_GKE_ACCELERATOR_CONFIG, nullptr, nullptr));
  const bool is_accepted = !accel_message_set_unknown_fields(message, data, size, nullptr);
  accel_wire_field field;
  size_t offset = 0;
  while (offset < size && !accel_wire_field_read(&field, data + offset, size - offset, nullptr))
    offset += field.encoded_size;
  assert_invariant(is_accepted ? offset == size : offset <= size);
  assert_invariant(accel_message_size(message) == (is_accepted ? size : 0));
  check_round_trip(message);
  assert_invariant(!accel_message_discard_unknown_fields(message, nullptr));
  assert_invariant(!accel_message_size(message));
  accel_message_free(message);
}

static void check_decoding(accel_message_type type, accel_message_type conversion_type,
                           const uint8_t *data, size_t size) {
  accel_message *message, *converted;
  accel_text *json;
  assert_invariant(!accel_message_new(&message, type, nullptr, nullptr));
  if (accel_message_merge_bytes(message, data, size, nullptr))
    assert_invariant(!accel_message_size(message));
  check_round_trip(message);
  assert_invariant(!accel_message_merge(message, message, nullptr));
  assert_invariant(!accel_message_to_json(&json, message, 0, nullptr));
  if (!accel_message_convert(&converted, message, conversion_type, nullptr))
    check_round_trip(converted);
  accel_text_free(json);
  accel_message_free(converted);
  accel_message_free(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  check_decoding(ACCEL_GKE_ACCELERATOR_CONFIG, ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG, data, size);
  check_decoding(ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG, ACCEL_GKE_ACCELERATOR_CONFIG, data, size);
  check_unknown_fields(data, size);
  return 0;
}
