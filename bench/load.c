/* A C host that loads and validates a configuration. usage: load FILE DATE TEAM_COUNT */
#include <accel.h>
#include <stdio.h>

static void validate(accel_validation *validation, const accel_fleet *fleet, void *) {
  static const accel_key setting_key = {"threads", ACCEL_INTEGER, true},
                         meta_key = {"cost", ACCEL_REAL, true};
  accel_validation_check_keys(validation, accel_fleet_settings(fleet), &setting_key, 1);
  for (size_t i = 0; i < accel_fleet_count(fleet); i++)
    accel_validation_check_keys(validation, accel_pool_meta(accel_fleet_pool(fleet, i)), &meta_key,
                                1);
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  accel_input input = accel_input_path(argv[1]);
  accel_options options = accel_options_default();
  options.as_of = argv[2];
  options.variables = &(accel_variable){"teams", argv[3], nullptr};
  options.variable_count = 1;
  options.validate = validate;

  accel_context *context;
  accel_fleet *fleet = nullptr;
  accel_error error;
  const bool has_failed = accel_context_new(&context, nullptr, &error) ||
                          accel_load(&fleet, nullptr, context, &input, 1, &options, &error);
  if (has_failed) fprintf(stderr, "%s\n", error.message);
  accel_fleet_free(fleet);
  accel_context_free(context);
  return has_failed;
}
