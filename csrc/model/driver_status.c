#include "model/driver_status.h"

const char *cuda_get_status_name(int64_t status) {
#define AS_CUDA_NAME(name, value)                                                                  \
  case value: return "CUDA_ERROR_" #name;
  switch (status) {
    CUDA_STATUSES(AS_CUDA_NAME)
  default: return nullptr;
  }
}

const char *nvml_get_status_name(int64_t status) {
#define AS_NVML_NAME(name, value)                                                                  \
  case value: return "NVML_ERROR_" #name;
  switch (status) {
    NVML_STATUSES(AS_NVML_NAME)
  default: return nullptr;
  }
}
