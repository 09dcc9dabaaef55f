/* Declares the subset of NVML that accel uses. spec/probe/abi/nvml.c asserts each entry against
 * NVIDIA's nvml.h. */
#ifndef ACCEL_PROBE_DRIVER_NVML_ABI_H
#define ACCEL_PROBE_DRIVER_NVML_ABI_H

#include "model/driver_status.h"

typedef struct NvmlDevice *NvmlDeviceHandle;

typedef struct {
  char bus_id_legacy[16];
  unsigned domain, bus, device, pci_device_id, pci_sub_system_id;
  char bus_id[32];
} NvmlPciInfo;

typedef struct {
  unsigned long long total, free, used;
} NvmlMemory;

typedef struct {
  unsigned version;
  unsigned long long total, reserved, free, used;
} NvmlMemoryV2;

typedef struct {
  unsigned multiprocessor_count;
  unsigned engine_and_slice_counts[7];
  unsigned long long memory_size_mb;
} NvmlDeviceAttributes;

enum {
  NVML_MEMORY_V2_VERSION = sizeof(NvmlMemoryV2) | 2 << 24,
  NVML_STRING_BUFFER_SIZE = 96, /* Fits a name, a UUID or a driver version. */
  NVML_SM_CLOCK = 1,
  NVML_MEMORY_CLOCK = 2
};

/* X(symbol, parameters). Each returns a status, and an enum is an unsigned. */
#define NVML_FUNCTIONS(X)                                                                          \
  X(nvmlInit_v2, (void))                                                                           \
  X(nvmlSystemGetDriverVersion, (char *version, unsigned size))                                    \
  X(nvmlSystemGetCudaDriverVersion, (int *version))                                                \
  X(nvmlDeviceGetCount_v2, (unsigned *count))                                                      \
  X(nvmlDeviceGetHandleByIndex_v2, (unsigned index, NvmlDeviceHandle *gpu))                        \
  X(nvmlDeviceGetName, (NvmlDeviceHandle gpu, char *name, unsigned size))                          \
  X(nvmlDeviceGetUUID, (NvmlDeviceHandle gpu, char *uuid, unsigned size))                          \
  X(nvmlDeviceGetPciInfo_v3, (NvmlDeviceHandle gpu, NvmlPciInfo * pci))                            \
  X(nvmlDeviceGetMemoryInfo, (NvmlDeviceHandle gpu, NvmlMemory * memory))                          \
  X(nvmlDeviceGetMemoryInfo_v2, (NvmlDeviceHandle gpu, NvmlMemoryV2 * memory))                     \
  X(nvmlDeviceGetCudaComputeCapability, (NvmlDeviceHandle gpu, int *major, int *minor))            \
  X(nvmlDeviceGetNumGpuCores, (NvmlDeviceHandle gpu, unsigned *core_count))                        \
  X(nvmlDeviceGetMaxClockInfo, (NvmlDeviceHandle gpu, unsigned clock_type, unsigned *megahertz))   \
  X(nvmlDeviceGetMemoryBusWidth, (NvmlDeviceHandle gpu, unsigned *bus_width))                      \
  X(nvmlDeviceGetEccMode, (NvmlDeviceHandle gpu, unsigned *current, unsigned *pending))            \
  X(nvmlDeviceGetComputeMode, (NvmlDeviceHandle gpu, unsigned *mode))                              \
  X(nvmlDeviceGetVirtualizationMode, (NvmlDeviceHandle gpu, unsigned *mode))                       \
  X(nvmlDeviceGetMigMode, (NvmlDeviceHandle gpu, unsigned *current, unsigned *pending))            \
  X(nvmlDeviceGetMaxMigDeviceCount, (NvmlDeviceHandle gpu, unsigned *count))                       \
  X(nvmlDeviceGetMigDeviceHandleByIndex,                                                           \
    (NvmlDeviceHandle gpu, unsigned index, NvmlDeviceHandle *instance))                            \
  X(nvmlDeviceGetAttributes_v2, (NvmlDeviceHandle instance, NvmlDeviceAttributes * attributes))

#endif
