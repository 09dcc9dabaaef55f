/* Reads ELF files on demand with pread, so time and memory do not depend on the file size. */
#ifndef ACCEL_PROBE_BINARY_ELF_H
#define ACCEL_PROBE_BINARY_ELF_H

#include "base/strings.h"

/* A byte range of an open file, or of one in memory. */
typedef struct {
  Arena *arena;
  const char *path; /* For messages. */
  int descriptor;
  uint64_t start_offset;
  uint64_t size;
  const char *contents; /* If set, the whole file; `descriptor` is then unused. */
} FileRange;

/* Both return false if the requested bytes are outside `range`. A failed read raises
 * ACCEL_ERROR_IO. */
bool file_range_read(const FileRange *range, uint64_t offset, void *out, size_t size);
bool file_range_slice(const FileRange *range, uint64_t offset, uint64_t size, FileRange *out);
/* Returns the first `max_size` bytes at most, NUL-terminated, and stores their count in `size`. */
const char *file_range_read_prefix(const FileRange *range, size_t max_size, size_t *size);

/* Decodes an unsigned integer of `size` bytes. */
uint64_t decode_little_endian(const unsigned char *bytes, size_t size);

typedef struct {
  const char *name;
  uint32_t type;
  uint32_t linked_section_index;
  bool is_executable;
  FileRange range; /* Empty if the section has no content in the file. */
} ElfSection;

typedef struct {
  unsigned machine_type;
  uint32_t version;
  ElfSection *sections;
  size_t section_count;
} Elf;

bool elf_has_magic(const FileRange *file);
/* Returns an error message, or nullptr on success. CUDA is 64-bit and little-endian, so any other
 * ELF file opens with no sections. */
const char *elf_parse(const FileRange *file, Elf *elf);
const ElfSection *elf_find_section(const Elf *elf, const char *name);
/* Returns the names in the DT_NEEDED entries. */
StringList elf_get_needed_libraries(const Elf *elf);

#endif
