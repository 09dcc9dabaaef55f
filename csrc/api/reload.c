/* Replaces a fleet that other threads may be acquiring. */
#include <pthread.h>

#include "accel.h"

/* Without it, a reload could free a fleet between a reader's load of the pointer and its increment
 * of the count. The host's variable is a plain pointer, so it cannot have a lock of its own. */
static pthread_mutex_t fleet_variable_lock = PTHREAD_MUTEX_INITIALIZER;

accel_fleet *accel_fleet_acquire(accel_fleet *const *variable) {
  if (!variable) return nullptr;
  pthread_mutex_lock(&fleet_variable_lock);
  accel_fleet *fleet = accel_fleet_retain(*variable);
  pthread_mutex_unlock(&fleet_variable_lock);
  return fleet;
}

accel_status accel_reload(accel_fleet **fleet, accel_result **findings, accel_context *context,
                          const accel_input *inputs, size_t input_count,
                          const accel_options *options, accel_error *error) {
  accel_fleet *new_fleet = nullptr;
  accel_status status = accel_load(fleet ? &new_fleet : nullptr, findings, context, inputs,
                                   input_count, options, error);
  if (!new_fleet) return status;
  pthread_mutex_lock(&fleet_variable_lock);
  accel_fleet *old_fleet = *fleet;
  *fleet = new_fleet;
  pthread_mutex_unlock(&fleet_variable_lock);
  accel_fleet_free(old_fleet);
  return status;
}
