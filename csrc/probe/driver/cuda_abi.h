/* Declares the subset of libcuda that accel uses, so that the build does not need CUDA.
 * spec/probe/abi/cuda.c asserts each entry against NVIDIA's cuda.h. */
#ifndef ACCEL_PROBE_DRIVER_CUDA_ABI_H
#define ACCEL_PROBE_DRIVER_CUDA_ABI_H

#include <stddef.h>

#include "model/driver_status.h"

typedef struct {
  char bytes[16];
} CudaUuid;

/* X(symbol, parameters). Each returns a status. A device is an int, and an enum an unsigned. */
#define CUDA_FUNCTIONS(X)                                                                          \
  X(cuInit, (unsigned flags))                                                                      \
  X(cuDriverGetVersion, (int *version))                                                            \
  X(cuDeviceGetCount, (int *count))                                                                \
  X(cuDeviceGet, (int *device, int ordinal))                                                       \
  X(cuDeviceGetName, (char *name, int size, int device))                                           \
  X(cuDeviceTotalMem_v2, (size_t *bytes, int device))                                              \
  X(cuDeviceGetAttribute, (int *value, unsigned attribute, int device))                            \
  X(cuDeviceGetUuid, (CudaUuid * uuid, int device))                                                \
  X(cuDeviceGetUuid_v2, (CudaUuid * uuid, int device))                                             \
  X(cuDeviceCanAccessPeer, (int *can_access, int device, int peer))

enum { CUDA_ATTRIBUTE_CAPABILITY_MAJOR = 75, CUDA_ATTRIBUTE_CAPABILITY_MINOR = 76 };

/* X(name after DEVICE_, name after CU_DEVICE_ATTRIBUTE_, value) */
#define CUDA_ATTRIBUTES(X)                                                                         \
  X(MULTIPROCESSOR_COUNT, MULTIPROCESSOR_COUNT, 16)                                                \
  X(CLOCK_KHZ, CLOCK_RATE, 13)                                                                     \
  X(MEMORY_CLOCK_KHZ, MEMORY_CLOCK_RATE, 36)                                                       \
  X(MEMORY_BUS_BITS, GLOBAL_MEMORY_BUS_WIDTH, 37)                                                  \
  X(L2_CACHE_BYTES, L2_CACHE_SIZE, 38)                                                             \
  X(MAX_TEXTURE_1D, MAXIMUM_TEXTURE1D_WIDTH, 21)                                                   \
  X(MAX_TEXTURE_2D_X, MAXIMUM_TEXTURE2D_WIDTH, 22)                                                 \
  X(MAX_TEXTURE_2D_Y, MAXIMUM_TEXTURE2D_HEIGHT, 23)                                                \
  X(MAX_TEXTURE_3D_X, MAXIMUM_TEXTURE3D_WIDTH, 24)                                                 \
  X(MAX_TEXTURE_3D_Y, MAXIMUM_TEXTURE3D_HEIGHT, 25)                                                \
  X(MAX_TEXTURE_3D_Z, MAXIMUM_TEXTURE3D_DEPTH, 26)                                                 \
  X(MAX_LAYERED_1D_X, MAXIMUM_TEXTURE1D_LAYERED_WIDTH, 42)                                         \
  X(MAX_LAYERED_1D_LAYERS, MAXIMUM_TEXTURE1D_LAYERED_LAYERS, 43)                                   \
  X(MAX_LAYERED_2D_X, MAXIMUM_TEXTURE2D_LAYERED_WIDTH, 27)                                         \
  X(MAX_LAYERED_2D_Y, MAXIMUM_TEXTURE2D_LAYERED_HEIGHT, 28)                                        \
  X(MAX_LAYERED_2D_LAYERS, MAXIMUM_TEXTURE2D_LAYERED_LAYERS, 29)                                   \
  X(CONSTANT_MEMORY_BYTES, TOTAL_CONSTANT_MEMORY, 9)                                               \
  X(SHARED_MEMORY_PER_BLOCK, MAX_SHARED_MEMORY_PER_BLOCK, 8)                                       \
  X(SHARED_MEMORY_PER_MULTIPROCESSOR, MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81)                    \
  X(REGISTERS_PER_BLOCK, MAX_REGISTERS_PER_BLOCK, 12)                                              \
  X(WARP_SIZE, WARP_SIZE, 10)                                                                      \
  X(MAX_THREADS_PER_MULTIPROCESSOR, MAX_THREADS_PER_MULTIPROCESSOR, 39)                            \
  X(MAX_THREADS_PER_BLOCK, MAX_THREADS_PER_BLOCK, 1)                                               \
  X(MAX_BLOCK_X, MAX_BLOCK_DIM_X, 2)                                                               \
  X(MAX_BLOCK_Y, MAX_BLOCK_DIM_Y, 3)                                                               \
  X(MAX_BLOCK_Z, MAX_BLOCK_DIM_Z, 4)                                                               \
  X(MAX_GRID_X, MAX_GRID_DIM_X, 5)                                                                 \
  X(MAX_GRID_Y, MAX_GRID_DIM_Y, 6)                                                                 \
  X(MAX_GRID_Z, MAX_GRID_DIM_Z, 7)                                                                 \
  X(MAX_PITCH_BYTES, MAX_PITCH, 11)                                                                \
  X(TEXTURE_ALIGNMENT, TEXTURE_ALIGNMENT, 14)                                                      \
  X(CONCURRENT_COPY, GPU_OVERLAP, 15)                                                              \
  X(COPY_ENGINE_COUNT, ASYNC_ENGINE_COUNT, 40)                                                     \
  X(HAS_KERNEL_TIME_LIMIT, KERNEL_EXEC_TIMEOUT, 17)                                                \
  X(IS_INTEGRATED, INTEGRATED, 18)                                                                 \
  X(MAPS_HOST_MEMORY, CAN_MAP_HOST_MEMORY, 19)                                                     \
  X(CONCURRENT_KERNELS, CONCURRENT_KERNELS, 31)                                                    \
  X(NEEDS_SURFACE_ALIGNMENT, SURFACE_ALIGNMENT, 30)                                                \
  X(ECC_ENABLED, ECC_ENABLED, 32)                                                                  \
  X(UNIFIED_ADDRESSING, UNIFIED_ADDRESSING, 41)                                                    \
  X(MANAGED_MEMORY, MANAGED_MEMORY, 83)                                                            \
  X(COMPUTE_PREEMPTION, COMPUTE_PREEMPTION_SUPPORTED, 90)                                          \
  X(COOPERATIVE_LAUNCH, COOPERATIVE_LAUNCH, 95)                                                    \
  X(COOPERATIVE_MULTI_DEVICE, COOPERATIVE_MULTI_DEVICE_LAUNCH, 96)                                 \
  X(PCI_DOMAIN, PCI_DOMAIN_ID, 50)                                                                 \
  X(PCI_BUS, PCI_BUS_ID, 33)                                                                       \
  X(PCI_SLOT, PCI_DEVICE_ID, 34)                                                                   \
  X(COMPUTE_MODE, COMPUTE_MODE, 20)

#endif
