/* Documents that the rules of several files cite in Rule.sources. */
#ifndef ACCEL_RULES_SOURCES_H
#define ACCEL_RULES_SOURCES_H

#define FIT_MANUAL "docs/reference/fit.md"
#define PROBE_MANUAL "docs/reference/probe.md"
#define CUDA_COMPATIBILITY_GUIDE                                                                   \
  "NVIDIA CUDA Compatibility guide, docs.nvidia.com/deploy/cuda-compatibility"
#define CUDA_PROGRAMMING_GUIDE "NVIDIA CUDA Programming Guide"
#define CUDA_RELEASE_NOTES "NVIDIA CUDA Toolkit release notes"
#define CUDA_COMPILER_BEHAVIOR "nvcc and ptxas 13.0, by what they accept"

#endif
