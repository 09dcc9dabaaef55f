/* Parses the GPU code that nvcc embeds in a program. NVIDIA does not publish the layout; the
 * conformance tests compare this parser with cuobjdump. */
#ifndef ACCEL_PROBE_BINARY_FATBIN_H
#define ACCEL_PROBE_BINARY_FATBIN_H

#include "model/workload.h"
#include "probe/binary/elf.h"

/* Adds the modules in `section` to `program`, allocated in `result_arena`. Temporary allocations
 * use `section->arena`. Returns an error message, or nullptr on success. */
const char *fatbin_read_modules(Arena *result_arena, Catalog *catalog, const FileRange *section,
                                Program *program);

#endif
