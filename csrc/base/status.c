#include "base/error.h"

const char *accel_status_name(accel_status status) {
  static const char *const names[] = {"ok", "memory", "usage", "io", "invalid", "empty", "refused"};
  return status <= 0 && -status < (int)COUNT_OF(names) ? names[-status] : "unknown";
}
