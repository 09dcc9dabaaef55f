/* A mock of libcuda.so.1. With OLD_DRIVER it omits the functions added after CUDA 11.3. */
#include <stdlib.h>
#include <unistd.h>

#include "script.h"

enum {
  STATUS_INVALID_VALUE = 1,
  STATUS_NOT_INITIALIZED = 3,
  STATUS_NO_DEVICE = 100,
  STATUS_INVALID_DEVICE = 101
};
/* Handles differ from ordinals, to detect a caller that confuses them. */
enum { MAX_DEVICES = 64, FIRST_HANDLE = 500 };

/* As with the real driver, a child forked after cuInit cannot use CUDA. */
static pid_t initialized_pid;
static int visible_devices[MAX_DEVICES], visible_device_count;

#define LOOKUP_RESPONSE(response, ...)                                                             \
  (initialized_pid == getpid()                                                                     \
       ? script_lookup_response(response, STATUS_INVALID_VALUE, __VA_ARGS__)                       \
       : STATUS_NOT_INITIALIZED)

/* Applies CUDA_VISIBLE_DEVICES. An invalid index ends the list. */
static void select_visible_devices(int device_count) {
  const char *index_list = getenv("CUDA_VISIBLE_DEVICES");
  for (visible_device_count = 0; visible_device_count < device_count; visible_device_count++) {
    char *end = nullptr;
    long index = index_list ? strtol(index_list, &end, 10) : visible_device_count;
    if (index_list && (end == index_list || index < 0 || index >= device_count)) return;
    visible_devices[visible_device_count] = (int)index;
    if (index_list) index_list = end + (*end == ',');
  }
}

EXPORTED_INT cuInit(unsigned flags) {
  const char *response;
  if (initialized_pid) return initialized_pid == getpid() ? 0 : STATUS_NOT_INITIALIZED;
  int status =
      flags ? STATUS_INVALID_VALUE : script_lookup_response(&response, STATUS_NO_DEVICE, "cuInit");
  if (status) return status;
  select_visible_devices((int)script_consume_number(&response));
  if (!visible_device_count) return STATUS_NO_DEVICE;
  initialized_pid = getpid();
  return 0;
}

static int store_integer_response(int status, const char *const *response, int *out) {
  const char *rest = status ? nullptr : *response;
  if (rest) *out = (int)script_consume_number(&rest);
  return status;
}

EXPORTED_INT cuDriverGetVersion(int *version) {
  const char *response;
  return store_integer_response(
      script_lookup_response(&response, STATUS_INVALID_VALUE, "cuDriverGetVersion"), &response,
      version);
}

EXPORTED_INT cuDeviceGetCount(int *count) {
  if (initialized_pid != getpid()) return STATUS_NOT_INITIALIZED;
  *count = visible_device_count;
  return 0;
}

EXPORTED_INT cuDeviceGet(int *device, int ordinal) {
  if (ordinal < 0 || ordinal >= visible_device_count) return STATUS_INVALID_DEVICE;
  *device = FIRST_HANDLE + visible_devices[ordinal];
  return 0;
}

EXPORTED_INT cuDeviceGetName(char *name, int size, int device) {
  const char *response;
  int status = LOOKUP_RESPONSE(&response, "cuDeviceGetName %d", device - FIRST_HANDLE);
  if (!status) script_read_string(response, name, (size_t)size);
  return status;
}

EXPORTED_INT cuDeviceTotalMem_v2(size_t *bytes, int device) {
  const char *response;
  int status = LOOKUP_RESPONSE(&response, "cuDeviceTotalMem %d", device - FIRST_HANDLE);
  if (!status) *bytes = script_consume_number(&response);
  return status;
}

EXPORTED_INT cuDeviceGetAttribute(int *value, int attribute, int device) {
  const char *response;
  int status =
      LOOKUP_RESPONSE(&response, "cuDeviceGetAttribute %d %d", device - FIRST_HANDLE, attribute);
  return store_integer_response(status, &response, value);
}

EXPORTED_INT cuDeviceCanAccessPeer(int *can_access, int device, int peer) {
  const char *response;
  int status = LOOKUP_RESPONSE(&response, "cuDeviceCanAccessPeer %d %d", device - FIRST_HANDLE,
                               peer - FIRST_HANDLE);
  return store_integer_response(status, &response, can_access);
}

static int store_uuid_response(const char *function_name, unsigned char *uuid, int device) {
  const char *response;
  int status = LOOKUP_RESPONSE(&response, "%s %d", function_name, device - FIRST_HANDLE);
  for (int i = 0; !status && i < 16; i++) uuid[i] = (unsigned char)script_consume_number(&response);
  return status;
}

EXPORTED_INT cuDeviceGetUuid(unsigned char *uuid, int device) {
  return store_uuid_response("cuDeviceGetUuid", uuid, device);
}

#ifndef OLD_DRIVER
EXPORTED_INT cuDeviceGetUuid_v2(unsigned char *uuid, int device) {
  return store_uuid_response("cuDeviceGetUuid_v2", uuid, device);
}
#endif
