/* Compiles only if accel's declarations agree with NVIDIA's cuda.h. */
#include "model/device.h"
#include "probe/driver/cuda_abi.h"

#include <cuda.h>
#include <driver_types.h>

#define ASSERT_EQUAL(accel, nvidia) static_assert((int)(accel) == (int)(nvidia), #nvidia);

#define ASSERT_SAME_STATUS(name, value) ASSERT_EQUAL(value, CUDA_ERROR_##name)
CUDA_STATUSES(ASSERT_SAME_STATUS)
ASSERT_EQUAL(CUDA_STATUS_INSUFFICIENT_DRIVER, cudaErrorInsufficientDriver)

#define ASSERT_SAME_ATTRIBUTE(accel_name, name, value)                                             \
  ASSERT_EQUAL(value, CU_DEVICE_ATTRIBUTE_##name)
CUDA_ATTRIBUTES(ASSERT_SAME_ATTRIBUTE)
ASSERT_EQUAL(CUDA_ATTRIBUTE_CAPABILITY_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
ASSERT_EQUAL(CUDA_ATTRIBUTE_CAPABILITY_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)

ASSERT_EQUAL(COMPUTE_DEFAULT, CU_COMPUTEMODE_DEFAULT)
ASSERT_EQUAL(COMPUTE_EXCLUSIVE_THREAD, cudaComputeModeExclusive)
ASSERT_EQUAL(COMPUTE_PROHIBITED, CU_COMPUTEMODE_PROHIBITED)
ASSERT_EQUAL(COMPUTE_EXCLUSIVE_PROCESS, CU_COMPUTEMODE_EXCLUSIVE_PROCESS)

ASSERT_EQUAL(sizeof(CudaUuid), sizeof(CUuuid))
#define CudaUuid CUuuid
#define ASSERT_SAME_SIGNATURE(name, parameters)                                                    \
  static_assert(__builtin_types_compatible_p(typeof(name), unsigned parameters), #name);
CUDA_FUNCTIONS(ASSERT_SAME_SIGNATURE)
