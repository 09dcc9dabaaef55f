/* Parses the syntaxes in which CUDA targets are listed. */
#ifndef ACCEL_MODEL_ARCH_LIST_H
#define ACCEL_MODEL_ARCH_LIST_H

#include "model/archs.h"

typedef struct {
  ArchSet archs;
  const char *error; /* nullptr if the text is a valid target list. */
  const char *hint;
} ArchParseResult;

/* Parses TORCH_CUDA_ARCH_LIST, nvcc's flags, CMake's CUDA_ARCHITECTURES or the list that PyTorch
 * prints. `toolkit` is used to expand `all` and `all-major`, and may be nullptr. */
ArchParseResult arch_set_parse(Arena *arena, Catalog *catalog, const char *text,
                               const CudaToolkit *toolkit);

#endif
