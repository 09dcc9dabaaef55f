#include "mapping/output_format.h"

#include "base/caller.h"

const Dialect *output_format_get_dialect(const OutputFormat *format, const Provider *provider) {
  if (format->get_dialect) return format->get_dialect(provider);
  return format->dialect->provider == provider ? format->dialect : nullptr;
}

/* Returns the format, among `formats` and `best`, whose name sorts first after `previous_name`.
 * `formats` and `best` may be nullptr. */
static const OutputFormat *find_next_by_name(const OutputFormat *const *formats,
                                             const char *previous_name, const OutputFormat *best) {
  for (; formats && *formats; formats++)
    if (strcmp((*formats)->name, previous_name) > 0 &&
        (!best || strcmp((*formats)->name, best->name) < 0))
      best = *formats;
  return best;
}

const OutputFormat *output_format_get_next(const OutputFormat *previous) {
  const char *previous_name = previous ? previous->name : "";
  const OutputFormat *next = find_next_by_name(shared_output_formats, previous_name, nullptr);
  PROVIDER_FOREACH (provider)
    if (provider->outputs)
      next = find_next_by_name(provider->outputs->formats, previous_name, next);
  return next;
}

size_t output_format_get_count(void) {
  size_t count = 0;
  OUTPUT_FORMAT_FOREACH (format) count++;
  return count;
}

const OutputFormat *output_format_find(const char *name) {
  OUTPUT_FORMAT_FOREACH (format)
    if (string_equal(format->name, name)) return format;
  return nullptr;
}

const OutputFormat *output_format_require(Arena *arena, const char *name) {
  const OutputFormat *format = output_format_find(name);
  if (format) return format;
  const StringList names = output_format_list_names_for_help(arena);
  const char *names_text = string_list_format_series(arena, &names, "or");
  if (!name)
    RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "%s is required; expected %s",
                caller_format_option(arena, OPTION_TO), names_text);
  RAISE_ERROR(arena, ACCEL_ERROR_USAGE, "dialect: expected %s, got %s", names_text,
              string_quote(arena, name));
}

StringList output_format_list_names(Arena *arena, const Provider *provider) {
  StringList names = {};
  OUTPUT_FORMAT_FOREACH (format)
    if (!provider || output_format_get_dialect(format, provider))
      *ARRAY_PUSH(arena, &names) = format->name;
  return names;
}

StringList output_format_list_names_for_help(Arena *arena) {
  StringList names = {};
  const int format_count = (int)output_format_get_count();
  for (int position = 1; position <= format_count; position++)
    OUTPUT_FORMAT_FOREACH (format)
      if (format->help_position == position) *ARRAY_PUSH(arena, &names) = format->name;
  OUTPUT_FORMAT_FOREACH (format) string_list_add_unique(arena, &names, format->name);
  return names;
}
