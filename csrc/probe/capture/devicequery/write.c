#include <inttypes.h>
#include <math.h>

#include "base/buffer.h"
#include "base/number.h"
#include "model/archs.h"
#include "probe/capture/devicequery/devicequery.h"

enum { FIRST_ZERO_PADDED_VERSION = 11030 };

typedef struct {
  Arena *arena;
  int64_t field_values[QUERY_FIELD_COUNT];
} WriteContext;

static int64_t encode_cuda_version(Version version) {
  if (!version.part_count) return UNREPORTED;
  return 1000 * (int64_t)version.parts[0] + 10 * (int64_t)version.parts[1];
}

/* The demo suite's deviceQuery uses CUDA 10's layout with any runtime. It is detected by the
 * absence of the shared memory per multiprocessor. */
static void write_padded_number(Buffer *out, const WriteContext *context, int width,
                                int64_t value) {
  if (context->field_values[QUERY_FIELD_RUNTIME_VERSION] >= FIRST_ZERO_PADDED_VERSION &&
      context->field_values[DEVICE_SHARED_MEMORY_PER_MULTIPROCESSOR] != UNREPORTED)
    buffer_append_format(out, "%03" PRId64, value);
  else
    buffer_append_format(out, "%*" PRId64, width, value);
}

/* deviceQuery scales in single precision, which is why it shows 765 MHz as 0.76 GHz. */
static void write_scaled_number(Buffer *out, char conversion, float value) {
  if (conversion == 'G') {
    double hundredths = rint((double)(value * 1e-6F) * 100);
    buffer_append_format(out, "%.0f.%02.0f", floor(hundredths / 100), fmod(hundredths, 100));
  } else {
    buffer_append_format(out, "%.0f", conversion == 'M' ? value * 1e-3F : value / (float)MIB);
  }
}

static void write_value(Buffer *out, const WriteContext *context, char conversion, int64_t value) {
  switch (conversion) {
  case 'd': buffer_append_string(out, integer_format(context->arena, value)); break;
  case '2':
  case '3': write_padded_number(out, context, conversion - '0', value); break;
  case 'v':
    buffer_append_format(out, "%" PRId64 ".%" PRId64, value / 1000, value % 1000 / 10);
    break;
  case 'c': buffer_append_string(out, capability_format(context->arena, (int)value)); break;
  case 'y': buffer_append_string(out, value ? "Yes" : "No"); break;
  case 'e': buffer_append_string(out, value ? "Enabled" : "Disabled"); break;
  case 'm': buffer_append_string(out, devicequery_compute_mode_texts[value]); break;
  case 't':
    buffer_append_string(out, value ? "TCC (Tesla Compute Cluster Driver)"
                                    : "WDDM (Windows Display Driver Model)");
    break;
  default: write_scaled_number(out, conversion, (float)value);
  }
}

/* Substitutes the fields that start at `*field_id`, and advances it. Returns nullptr if one is
 * UNREPORTED. */
static const char *expand_pattern(const WriteContext *context, const char *pattern,
                                  const int **field_id) {
  Buffer out = buffer_make(context->arena);
  for (const char *conversion; (conversion = strchr(pattern, '%')); pattern = conversion + 2) {
    int64_t value = context->field_values[*(*field_id)++];
    if (value == UNREPORTED) return nullptr;
    buffer_append_bytes(&out, pattern, (size_t)(conversion - pattern));
    write_value(&out, context, conversion[1], value);
  }
  if (!out.length) return pattern;
  buffer_append_string(&out, pattern);
  return buffer_get_string(&out);
}

static DeviceQueryRow make_row(const WriteContext *context, const DeviceQueryLineFormat *format) {
  const int *field_id = format->field_ids;
  int64_t first_value = context->field_values[*field_id];
  DeviceQueryRow row = {.first_field_id = *field_id};
  if (*field_id == DEVICE_L2_CACHE_BYTES && first_value == 0) return row;
  if (*field_id == DEVICE_MULTIPROCESSOR_COUNT && first_value != UNREPORTED &&
      context->field_values[DEVICE_CORES_PER_MULTIPROCESSOR] == UNREPORTED)
    return (DeviceQueryRow){.label = expand_pattern(context, "(%2) Multiprocessors:", &field_id),
                            .value = "CUDA Cores not known",
                            .first_field_id = row.first_field_id};
  row.label = expand_pattern(context, format->label_pattern, &field_id);
  if (row.label) row.value = expand_pattern(context, format->value_pattern, &field_id);
  return row;
}

static bool is_printed_by_version(const DeviceQueryLineFormat *format, int64_t cuda_version) {
  return cuda_version == UNREPORTED ||
         (cuda_version >= format->added_in_cuda_version &&
          (!format->removed_in_cuda_version || cuda_version < format->removed_in_cuda_version));
}

DeviceQueryRows devicequery_format_rows(Arena *arena, const Snapshot *snapshot,
                                        const Device *device) {
  WriteContext context = {.arena = arena};
  int64_t cuda_version = encode_cuda_version(snapshot->max_cuda_version);
  memcpy(context.field_values, device->attributes, sizeof device->attributes);
  context.field_values[QUERY_FIELD_CAPABILITY] =
      device->capability ? device->capability : UNREPORTED;
  context.field_values[QUERY_FIELD_DRIVER_VERSION] = cuda_version;
  context.field_values[QUERY_FIELD_RUNTIME_VERSION] =
      snapshot->cuda_runtime.part_count ? encode_cuda_version(snapshot->cuda_runtime)
                                        : cuda_version;
  DeviceQueryRows rows = {};
  for (const DeviceQueryLineFormat *format = devicequery_device_line_formats; format->label_pattern;
       format++) {
    if (snapshot->origin == ORIGIN_DRIVER && !is_printed_by_version(format, cuda_version)) continue;
    DeviceQueryRow row = make_row(&context, format);
    if (row.value) *ARRAY_PUSH(arena, &rows) = row;
  }
  return rows;
}

const char *devicequery_format_plain_label(Arena *arena, const DeviceQueryRow *row) {
  Buffer label = buffer_make(arena);
  for (const char *position = row->label; *position; position++)
    if (*position != ':' && !(position[0] == ' ' && position[1] == ' '))
      buffer_append_char(&label, *position);
  return buffer_get_string(&label);
}
