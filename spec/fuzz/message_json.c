/* Messages as JSON. A parsed message must round-trip through its JSON text. */
#include <stdlib.h>

#include "fuzz.h"

static void check_round_trip(accel_message_type type, const char *text, size_t size,
                             unsigned flags) {
  accel_message *message, *reparsed;
  accel_text *json;
  if (accel_message_new(&message, type, nullptr, nullptr) ||
      accel_message_clone(&reparsed, message, nullptr))
    abort();
  accel_message_merge_json(message, text, size, flags, nullptr);
  if (accel_message_to_json(&json, message, flags, nullptr) ||
      accel_message_merge_json(reparsed, accel_text_data(json), accel_text_length(json), 0,
                               nullptr) ||
      !accel_message_equal(message, reparsed))
    abort();
  accel_text_free(json);
  accel_message_free(reparsed);
  accel_message_free(message);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  unsigned all_flags =
      ACCEL_JSON_INDENT | ACCEL_JSON_PROTO_NAMES | ACCEL_JSON_DEFAULTS | ACCEL_JSON_IGNORE_UNKNOWN;
  check_round_trip(ACCEL_GKE_ACCELERATOR_CONFIG, (const char *)data, size, 0);
  check_round_trip(ACCEL_GKE_V1BETA1_ACCELERATOR_CONFIG, (const char *)data, size, all_flags);
  check_round_trip(ACCEL_DEADLINE_ACCELERATOR_SELECTION, (const char *)data, size, 0);
  return 0;
}
