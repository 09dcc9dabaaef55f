/* What the message functions of accel.h share. */
#ifndef ACCEL_API_MESSAGE_H
#define ACCEL_API_MESSAGE_H

#include "model/messages/draft.h"

static inline accel_status message_api_reject_null(accel_error *error, const char *argument_name) {
  return error_set(error, ACCEL_ERROR_USAGE, "the %s is NULL", argument_name);
}
/* Returns ACCEL_ERROR_USAGE if `message` is nullptr or read-only. */
accel_status message_api_check_writable(const accel_message *message, accel_error *error);

/* Runs `task` on a draft of `message`, then commits the draft to `target_message` unless that is
 * nullptr. If `message` is nullptr, the draft is empty. */
accel_status message_api_run_task(const DraftTask *task, const accel_message *message,
                                  accel_message *target_message, accel_error *error);
/* Runs `task` on a draft of `message`, which must be writable, and commits it. */
accel_status message_api_modify(const DraftTask *task, accel_message *message, accel_error *error);

#endif
