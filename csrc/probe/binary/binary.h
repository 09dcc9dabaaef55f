/* Reads the GPU requirements of compiled programs, without loading or running them. */
#ifndef ACCEL_PROBE_BINARY_BINARY_H
#define ACCEL_PROBE_BINARY_BINARY_H

#include "model/workload.h"

/* Adds a program to `workload` for the ELF file at `path` or, for a directory, for each file under
 * it that uses CUDA. Raises ACCEL_ERROR_IO, or ACCEL_ERROR_INVALID if a file is corrupt or none
 * uses CUDA. */
void binary_read_programs(Arena *arena, Catalog *catalog, const char *path, Workload *workload);
/* Like binary_read_programs, for the `size` bytes of an ELF file in memory. */
void binary_read_program_from_memory(Arena *arena, Catalog *catalog, const char *name,
                                     const char *contents, size_t size, Workload *workload);

#endif
