/* Queries libcuda. No call here creates a context, so none allocates GPU memory. */
#include "base/buffer.h"
#include "model/archs.h"
#include "probe/driver/cuda_abi.h"
#include "probe/driver/library.h"

typedef struct {
  DriverLibrary *library;
  CUDA_FUNCTIONS(AS_FUNCTION_POINTER)
} CudaApi;

#define CALL(api, name, ...) LIBRARY_CALL(api, name, CUDA_STATUS_NOT_FOUND, __VA_ARGS__)
#define CHECKED_CALL(api, name, ...)                                                               \
  library_check_status((api)->library, CALL(api, name, __VA_ARGS__))

enum { NAME_BUFFER_SIZE = 256 };

#define AS_ATTRIBUTE_MAPPING(name, cuda_name, value) {DEVICE_##name, value},
static const struct {
  DeviceAttribute device_attribute;
  unsigned cuda_attribute;
} attribute_mappings[] = {CUDA_ATTRIBUTES(AS_ATTRIBUTE_MAPPING)};

static CudaApi resolve_symbols(DriverLibrary *library) {
  CudaApi api = {.library = library};
  CUDA_FUNCTIONS(AS_SYMBOL_LOOKUP)
  return api;
}

/* An old driver rejects attributes that were added in later releases. */
static int read_attribute(const CudaApi *api, unsigned cuda_attribute, int handle) {
  int value = UNREPORTED;
  return CALL(api, cuDeviceGetAttribute, &value, cuda_attribute, handle) || value < 0 ? UNREPORTED
                                                                                      : value;
}

/* Only cuDeviceGetUuid_v2 distinguishes MIG instances. */
static const char *read_uuid(const CudaApi *api, int handle, const char *name) {
  CudaUuid uuid = {};
  bool has_v2_uuid = !CALL(api, cuDeviceGetUuid_v2, &uuid, handle);
  if (!has_v2_uuid && CALL(api, cuDeviceGetUuid, &uuid, handle)) return nullptr;
  Buffer text = buffer_make(api->library->arena);
  buffer_append_string(&text, has_v2_uuid && device_get_profile_from_name(name) ? "MIG" : "GPU");
  for (size_t i = 0; i < sizeof uuid.bytes; i++) {
    bool starts_group = i == 0 || i == 4 || i == 6 || i == 8 || i == 10;
    buffer_append_format(&text, "%s%02x", starts_group ? "-" : "", (unsigned char)uuid.bytes[i]);
  }
  return buffer_get_string(&text);
}

static bool read_device(const CudaApi *api, int handle, Device *device) {
  char name[NAME_BUFFER_SIZE] = "";
  size_t memory_bytes = 0;
  if (!CHECKED_CALL(api, cuDeviceGetName, name, sizeof name, handle) ||
      !CHECKED_CALL(api, cuDeviceTotalMem_v2, &memory_bytes, handle))
    return false;
  int64_t *attributes = device->attributes;
  device->name = library_copy_string(api->library, name, sizeof name);
  device->uuid = read_uuid(api, handle, device->name);
  int major = read_attribute(api, CUDA_ATTRIBUTE_CAPABILITY_MAJOR, handle);
  device->capability =
      capability_make(major, read_attribute(api, CUDA_ATTRIBUTE_CAPABILITY_MINOR, handle));
  if (memory_bytes <= INT64_MAX)
    attributes[DEVICE_MEMORY_BYTES] = attributes[DEVICE_USABLE_MEMORY_BYTES] =
        (int64_t)memory_bytes;
  for (size_t i = 0; i < COUNT_OF(attribute_mappings); i++)
    attributes[attribute_mappings[i].device_attribute] =
        read_attribute(api, attribute_mappings[i].cuda_attribute, handle);
  if (attributes[DEVICE_COMPUTE_MODE] >= COMPUTE_MODE_COUNT)
    attributes[DEVICE_COMPUTE_MODE] = UNREPORTED;
  return true;
}

static void read_peers(const CudaApi *api, const int *handles, int device_count, int device_index,
                       Device *device) {
  for (int peer_index = 0; peer_index < device_count; peer_index++) {
    int can_access = 0;
    if (peer_index == device_index) continue;
    if (CALL(api, cuDeviceCanAccessPeer, &can_access, handles[device_index], handles[peer_index]))
      return;
    if (can_access) *ARRAY_PUSH(api->library->arena, &device->peer_indices) = peer_index;
  }
  device->has_peer_list = true;
}

static bool read_devices(const CudaApi *api, DeviceList *devices) {
  int device_count = 0, handles[MAX_DEVICE_COUNT] = {};
  if (!CHECKED_CALL(api, cuDeviceGetCount, &device_count)) return false;
  for (int i = 0; i < device_count; i++) {
    Device *device = device_list_add(api->library->arena, devices);
    if (!CHECKED_CALL(api, cuDeviceGet, &handles[i], i) || !read_device(api, handles[i], device))
      return false;
  }
  for (int i = 0; i < device_count; i++)
    read_peers(api, handles, device_count, i, &devices->items[i]);
  return true;
}

static bool is_initialized(DriverLibrary *library) {
  CudaApi api = resolve_symbols(library);
  int count;
  return !CALL(&api, cuDeviceGetCount, &count);
}

static void query_library(DriverLibrary *library, bool should_skip_init, Snapshot *snapshot) {
  CudaApi api = resolve_symbols(library);
  int encoded_version = 0;
  if (!CALL(&api, cuDriverGetVersion, &encoded_version))
    snapshot->max_cuda_version = cuda_version_decode(encoded_version);
  if (!should_skip_init && !CHECKED_CALL(&api, cuInit, 0)) return;
  if (!read_devices(&api, &snapshot->devices)) snapshot->devices.count = 0;
}

const ProbeBackend cuda_backend = {CUDA_LIBRARY_NAME, is_initialized, query_library};
