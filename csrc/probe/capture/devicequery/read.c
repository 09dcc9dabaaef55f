/* Pasted output may be respaced, prefixed or wrapped. So the parser searches for known lines at
 * each word, and ignores the text between them. */
#include "base/number.h"
#include "base/strings.h"
#include "model/archs.h"
#include "model/driver_status.h"
#include "probe/capture/devicequery/devicequery.h"
#include "probe/capture/error.h"

enum {
  ASCII_CHAR_COUNT = 128,
  MAX_NAME_LENGTH = 256,
  MAX_COMPUTE_MODE_OFFSET = 200, /* Between "Compute Mode:" and the mode on the next line. */
  /* The runtime's codes for two errors, up to CUDA 10.0. */
  LEGACY_STATUS_UNKNOWN = 30,
  LEGACY_STATUS_NO_DEVICE = 38
};

/* Matching one line */

typedef struct {
  const char *cursor;
  int64_t values[QUERY_MAX_LINE_FIELDS];
  size_t value_count;
} LineMatch;

static bool is_separator(char c) {
  return char_is_space(c) || c == ':' || c == ',' || c == '|' || c == '*' || c == '`';
}

static const char *skip_separators(const char *position) {
  while (is_separator(*position)) position++;
  return position;
}

static bool accept_word(const char **cursor, const char *word) {
  const char *text = *cursor;
  for (; *word; word++, text++)
    if (char_to_lower(*text) != char_to_lower(*word)) return false;
  if (char_is_letter(*text)) return false;
  *cursor = text;
  return true;
}

static bool parse_boolean(const char **cursor, const char *false_word, const char *true_word,
                          int64_t *out) {
  *out = accept_word(cursor, true_word);
  return *out || accept_word(cursor, false_word);
}

static bool parse_scaled_number(const char **cursor, int64_t scale, int64_t *out) {
  int64_t integer_part;
  if (!integer_read_digits(cursor, &integer_part) || integer_part > INT32_MAX) return false;
  *out = integer_part * scale;
  if (**cursor == '.')
    for (++*cursor; char_is_digit(**cursor); ++*cursor) *out += (**cursor - '0') * (scale /= 10);
  return true;
}

/* Toolkits before 4.0 print 3.2 as "3.20". */
static bool parse_version(const char **cursor, int64_t major_scale, int64_t minor_scale,
                          int64_t *out) {
  int64_t major, minor;
  if (!integer_read_digits(cursor, &major) || *(*cursor)++ != '.' ||
      !integer_read_digits(cursor, &minor))
    return false;
  if (minor % 10 == 0) minor /= 10;
  if (major < 1 || major > 99 || minor > 9) return false;
  *out = major * major_scale + minor * minor_scale;
  return true;
}

static bool parse_compute_mode(const char **cursor, int64_t *out) {
  static const char *const mode_names[] = {"Default", "Exclusive", "Prohibited",
                                           "Exclusive Process"};
  const char *end = *cursor + strnlen(*cursor, MAX_COMPUTE_MODE_OFFSET);
  for (; *cursor < end; ++*cursor)
    for (*out = COMPUTE_MODE_COUNT - 1; *out >= 0; --*out)
      if (accept_word(cursor, mode_names[*out])) return true;
  return false;
}

static bool parse_value(const char **cursor, char conversion, int64_t *out) {
  switch (conversion) {
  case '0': *out = 0; return true;
  case 'v': return parse_version(cursor, 1000, 10, out);
  case 'c': return parse_version(cursor, 10, 1, out);
  case 'y':
  case 'e':
    return parse_boolean(cursor, "No", "Yes", out) ||
           parse_boolean(cursor, "Disabled", "Enabled", out);
  case 't': return parse_boolean(cursor, "WDDM", "TCC", out);
  case 'm': return parse_compute_mode(cursor, out);
  case 'B': return parse_scaled_number(cursor, MIB, out);
  case 'M': return parse_scaled_number(cursor, 1000, out);
  case 'G': return parse_scaled_number(cursor, 1000000, out);
  default: return integer_read_digits(cursor, out);
  }
}

static bool match_pattern(LineMatch *match, const char *pattern) {
  for (; *pattern; pattern++) {
    if (is_separator(*pattern)) continue;
    match->cursor = skip_separators(match->cursor);
    if (*pattern == '%') {
      if (!parse_value(&match->cursor, *++pattern, &match->values[match->value_count++]))
        return false;
    } else if (char_to_lower(*match->cursor++) != char_to_lower(*pattern)) {
      return false;
    }
  }
  return true;
}

/* Rejects a match that ends inside a number, such as the 65 of "65,536". */
static bool match_line(LineMatch *match, const DeviceQueryLineFormat *format) {
  if (!match_pattern(match, format->label_pattern) || !match_pattern(match, format->value_pattern))
    return false;
  const char *rest = match->cursor;
  return !(char_is_digit(rest[-1]) && (*rest == ',' || *rest == '.') && char_is_digit(rest[1]));
}

/* Collecting devices */

typedef ARRAY(const DeviceQueryLineFormat *) LineFormatList;

typedef struct {
  Arena *arena;
  const Source *source;
  Snapshot *snapshot;
  LineFormatList formats_by_first_char[ASCII_CHAR_COUNT];
  int64_t field_values[QUERY_FIELD_COUNT];
  /* The current device. It is added only if a property line follows its heading. */
  const char *device_start;
  const char *device_name;
  int64_t device_index;
  bool has_device_properties;
  int64_t previous_device_index;
  int64_t peer_line_count;
} ReadContext;

/* Returns nullptr if the current device is complete. */
static const char *get_device_error(const ReadContext *context) {
  if (context->field_values[QUERY_FIELD_CAPABILITY] == UNREPORTED)
    return "this device has no readable \"CUDA Capability\" line; paste the complete deviceQuery "
           "output";
  if (context->field_values[DEVICE_MEMORY_BYTES] == UNREPORTED)
    return "this device has no readable \"Total amount of global memory\" line; paste the complete "
           "deviceQuery output";
  if (context->device_index <= context->previous_device_index)
    return "a second run of deviceQuery starts here; pass one run at a time";
  return nullptr;
}

static void finish_device(ReadContext *context) {
  int64_t *field_values = context->field_values;
  if (!context->has_device_properties) return;
  int capability = capability_make(field_values[QUERY_FIELD_CAPABILITY_MAJOR],
                                   field_values[QUERY_FIELD_CAPABILITY_MINOR]);
  if (capability) field_values[QUERY_FIELD_CAPABILITY] = capability;
  const char *error = get_device_error(context);
  if (error) capture_raise_error(context->arena, context->source, context->device_start, error);
  if (field_values[QUERY_FIELD_CORES_UNKNOWN_WARNING] != UNREPORTED)
    field_values[DEVICE_CORES_PER_MULTIPROCESSOR] = field_values[DEVICE_CORE_COUNT] = UNREPORTED;
  if (field_values[DEVICE_USES_TCC_DRIVER] != UNREPORTED) context->snapshot->os = "windows";
  Device *device = device_list_add(context->arena, &context->snapshot->devices);
  device->name = context->device_name;
  device->capability = (int)field_values[QUERY_FIELD_CAPABILITY];
  memcpy(device->attributes, field_values, sizeof device->attributes);
  device->attributes[DEVICE_USABLE_MEMORY_BYTES] = field_values[DEVICE_MEMORY_BYTES];
  for (size_t i = 0; i < QUERY_PER_DEVICE_FIELD_COUNT; i++) field_values[i] = UNREPORTED;
  context->previous_device_index = context->device_index++;
  context->device_name = context->device_start = nullptr;
  context->has_device_properties = false;
}

static const char *skip_quote(const char *position) {
  static const char *const quotes[] = {"\\\"", "\"", "\u201C", "\u201D", "&quot;"};
  for (size_t i = 0; i < COUNT_OF(quotes); i++)
    if (*position == *quotes[i] && string_strip_prefix(position, quotes[i]))
      return position + strlen(quotes[i]);
  return nullptr;
}

/* `Device 0` is a heading only if a quoted name follows. Returns the position at which to resume.
 */
static const char *read_device_heading(ReadContext *context, const char *start,
                                       const LineMatch *match) {
  const char *name = skip_quote(skip_separators(match->cursor)), *end = name;
  if (!name || match->values[0] >= (int64_t)MAX_DEVICE_COUNT * 2) return match->cursor;
  while (*end && *end != '\n' && end - name < MAX_NAME_LENGTH && !skip_quote(end)) end++;
  if (!skip_quote(end)) return match->cursor;
  finish_device(context);
  context->device_start = start;
  context->device_name =
      end > name ? string_copy_slice(context->arena, name, (size_t)(end - name)) : nullptr;
  context->device_index = match->values[0];
  return end;
}

static void add_peer_access(ReadContext *context, int64_t target_index, bool has_access) {
  finish_device(context);
  const DeviceList *devices = &context->snapshot->devices;
  int64_t source_index = context->field_values[QUERY_FIELD_PEER_SOURCE],
          device_count = (int64_t)devices->count;
  if (source_index < 0 || source_index >= device_count || target_index >= device_count) return;
  Device *device = &devices->items[source_index];
  size_t peer_count = device->peer_indices.count;
  context->peer_line_count++;
  if (has_access && (!peer_count || device->peer_indices.items[peer_count - 1] < target_index))
    *ARRAY_PUSH(context->arena, &device->peer_indices) = target_index;
}

static void store_line_values(ReadContext *context, const char *start,
                              const DeviceQueryLineFormat *format, const LineMatch *match) {
  int first_field_id = format->field_ids[0];
  if (first_field_id == QUERY_FIELD_CAPABILITY &&
      context->field_values[first_field_id] != UNREPORTED)
    finish_device(context);
  if (first_field_id < QUERY_PER_DEVICE_FIELD_COUNT) {
    bool starts_device =
        first_field_id == QUERY_FIELD_CAPABILITY || first_field_id == QUERY_FIELD_CAPABILITY_MAJOR;
    if (!context->device_start && starts_device) context->device_start = start;
    if (!context->device_start || context->field_values[first_field_id] != UNREPORTED) return;
    context->has_device_properties |= first_field_id != QUERY_FIELD_CORES_UNKNOWN_WARNING;
  }
  for (size_t i = 0; i < match->value_count; i++) {
    /* If a line has a value in two units, the more precise is the first for the clock and the
     * second for the memory. */
    if (i == 0 || format->field_ids[i] != DEVICE_CLOCK_KHZ)
      context->field_values[format->field_ids[i]] = match->values[i];
  }
}

/* Returns the position at which to resume, or nullptr if no known line begins at `start`. */
static const char *read_line(ReadContext *context, const char *start) {
  const LineFormatList *formats =
      &context->formats_by_first_char[(unsigned char)char_to_lower(*start)];
  for (size_t i = 0; i < formats->count; i++) {
    const DeviceQueryLineFormat *format = formats->items[i];
    LineMatch match = {.cursor = start};
    if (!match_line(&match, format)) continue;
    if (format->field_ids[0] == QUERY_FIELD_DEVICE_INDEX)
      return read_device_heading(context, start, &match);
    if (format->field_ids[0] == QUERY_FIELD_PEER_TARGET)
      add_peer_access(context, match.values[0], match.values[1]);
    else
      store_line_values(context, start, format, &match);
    return match.cursor;
  }
  return nullptr;
}

static void index_line_formats(ReadContext *context, const DeviceQueryLineFormat *formats) {
  for (; formats->label_pattern; formats++) {
    LineFormatList *bucket =
        &context->formats_by_first_char[(unsigned char)char_to_lower(*formats->label_pattern)];
    *ARRAY_PUSH(context->arena, bucket) = formats;
  }
}

static void read_lines(ReadContext *context) {
  for (const char *position = context->source->text; *position;) {
    const char *next =
        (unsigned char)*position < ASCII_CHAR_COUNT ? read_line(context, position) : nullptr;
    if (!next && char_is_letter(*position))
      while (char_is_letter(*position)) position++;
    else
      position = next ? next : position + 1;
  }
  finish_device(context);
}

/* Peers are known only if the table is complete, with a line for each ordered pair of devices. */
static void finish_device_list(const ReadContext *context) {
  Snapshot *snapshot = context->snapshot;
  int64_t parsed_count = (int64_t)snapshot->devices.count,
          reported_count = context->field_values[QUERY_FIELD_NUM_DEVICES];
  if (reported_count <= context->previous_device_index)
    reported_count = context->previous_device_index + 1;
  if (reported_count > MAX_DEVICE_COUNT)
    RAISE_ERROR(context->arena, ACCEL_ERROR_INVALID, "%s: more than %d devices, which is the limit",
                context->source->name, MAX_DEVICE_COUNT);
  snapshot->omitted_device_count = reported_count - parsed_count;
  bool has_all_peer_lines = !snapshot->omitted_device_count &&
                            context->peer_line_count == parsed_count * (parsed_count - 1);
  for (int64_t i = 0; i < parsed_count; i++)
    snapshot->devices.items[i].has_peer_list = has_all_peer_lines;
}

static DriverError make_driver_error(int64_t status) {
  if (status == LEGACY_STATUS_NO_DEVICE) status = CUDA_STATUS_NO_DEVICE;
  if (status == LEGACY_STATUS_UNKNOWN) status = CUDA_STATUS_UNKNOWN;
  return (DriverError){
      .kind = DRIVER_ERROR_FAILED_CALL, .function_name = "deviceQuery", .code = status};
}

Snapshot *devicequery_read_snapshot(Arena *arena, const Source *source) {
  Snapshot *snapshot = ARENA_NEW(arena, Snapshot);
  ReadContext context = {
      .arena = arena, .source = source, .snapshot = snapshot, .previous_device_index = -1};
  for (size_t i = 0; i < QUERY_FIELD_COUNT; i++) context.field_values[i] = UNREPORTED;
  index_line_formats(&context, devicequery_device_line_formats);
  index_line_formats(&context, devicequery_input_only_formats);
  read_lines(&context);

  snapshot->origin = ORIGIN_DEVICEQUERY;
  snapshot->max_cuda_version =
      cuda_version_decode((int)context.field_values[QUERY_FIELD_DRIVER_VERSION]);
  snapshot->cuda_runtime =
      cuda_version_decode((int)context.field_values[QUERY_FIELD_RUNTIME_VERSION]);
  if (snapshot->devices.count)
    finish_device_list(&context);
  else if (context.field_values[QUERY_FIELD_ERROR_STATUS] > 0)
    snapshot->cuda_error = make_driver_error(context.field_values[QUERY_FIELD_ERROR_STATUS]);
  else if (context.field_values[QUERY_FIELD_NUM_DEVICES] != 0)
    return nullptr;
  return snapshot;
}
