#include "probe/binary/elf.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

#include "base/files.h"

enum {
  MAX_SECTIONS = 1 << 18,
  MAX_NAME_TABLE_BYTES = 64 << 20,
  MAX_DYNAMIC_SECTION_BYTES = 1 << 16,
  MAX_LIBRARY_NAME_LENGTH = 255,
};

/* Reads member `name` of an <elf.h> struct from `bytes`, independently of the host's byte order. */
#define READ_MEMBER(bytes, Record, name)                                                           \
  decode_little_endian((bytes) + offsetof(Record, name), sizeof(((Record *)0)->name))

bool file_range_slice(const FileRange *range, uint64_t offset, uint64_t size, FileRange *out) {
  if (offset > range->size || size > range->size - offset) return false;
  *out = *range;
  out->start_offset += offset;
  out->size = size;
  return true;
}

bool file_range_read(const FileRange *range, uint64_t offset, void *out, size_t size) {
  FileRange slice;
  if (!file_range_slice(range, offset, size, &slice)) return false;
  if (slice.contents) {
    if (size) memcpy(out, slice.contents + slice.start_offset, size);
    return true;
  }
  for (size_t total_read = 0; total_read < size;) {
    ssize_t read_count = pread(slice.descriptor, (char *)out + total_read, size - total_read,
                               (off_t)(slice.start_offset + total_read));
    if (read_count == 0)
      RAISE_ERROR(slice.arena, ACCEL_ERROR_IO, "cannot read %s: it shrank while it was read",
                  slice.path);
    if (read_count < 0 && errno != EINTR) file_raise_errno(slice.arena, slice.path);
    if (read_count > 0) total_read += (size_t)read_count;
  }
  return true;
}

const char *file_range_read_prefix(const FileRange *range, size_t max_size, size_t *size) {
  *size = range->size < max_size ? (size_t)range->size : max_size;
  char *bytes = arena_alloc(range->arena, *size + 1);
  file_range_read(range, 0, bytes, *size);
  bytes[*size] = '\0';
  return bytes;
}

uint64_t decode_little_endian(const unsigned char *bytes, size_t size) {
  uint64_t number = 0;
  while (size--) number = number << 8 | bytes[size];
  return number;
}

bool elf_has_magic(const FileRange *file) {
  char magic[SELFMAG];
  return file_range_read(file, 0, magic, SELFMAG) && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

typedef struct {
  const unsigned char *headers;
  uint64_t count;
  uint64_t name_table_index; /* The index of the section that holds the sections' names. */
} SectionTable;

static const char *read_section_table(const FileRange *file, const unsigned char *elf_header,
                                      SectionTable *table) {
  static const char *const truncated_message =
      "its section table extends past the end of the file; it may be truncated";
  unsigned char first_section_header[sizeof(Elf64_Shdr)];
  uint64_t offset = READ_MEMBER(elf_header, Elf64_Ehdr, e_shoff);
  if (!offset) return "its section table has been stripped";
  if (READ_MEMBER(elf_header, Elf64_Ehdr, e_shentsize) != sizeof first_section_header)
    return "its section headers have the wrong size";
  if (!file_range_read(file, offset, first_section_header, sizeof first_section_header))
    return truncated_message;
  /* Values that are too large for the ELF header are stored in the unused first section header. */
  table->count = READ_MEMBER(elf_header, Elf64_Ehdr, e_shnum);
  table->name_table_index = READ_MEMBER(elf_header, Elf64_Ehdr, e_shstrndx);
  if (!table->count) table->count = READ_MEMBER(first_section_header, Elf64_Shdr, sh_size);
  if (table->name_table_index == SHN_XINDEX)
    table->name_table_index = READ_MEMBER(first_section_header, Elf64_Shdr, sh_link);
  if (table->count > MAX_SECTIONS)
    return string_format(file->arena, "it has more than the limit of %d sections", MAX_SECTIONS);
  if (table->name_table_index >= table->count) return "its sections have no names";
  FileRange headers;
  size_t size;
  if (!file_range_slice(file, offset, table->count * sizeof first_section_header, &headers))
    return truncated_message;
  table->headers = (const unsigned char *)file_range_read_prefix(&headers, SIZE_MAX, &size);
  return nullptr;
}

static bool get_section_range(const FileRange *file, const unsigned char *header,
                              FileRange *range) {
  uint64_t type = READ_MEMBER(header, Elf64_Shdr, sh_type);
  /* A cubin uses processor-specific types for GPU memory, which, like SHT_NOBITS, has no file
   * content. */
  if (type == SHT_NULL || type == SHT_NOBITS || type >= SHT_LOPROC)
    return file_range_slice(file, 0, 0, range);
  return file_range_slice(file, READ_MEMBER(header, Elf64_Shdr, sh_offset),
                          READ_MEMBER(header, Elf64_Shdr, sh_size), range);
}

static const char *read_sections(const FileRange *file, const SectionTable *table, Elf *elf) {
  static const char *const truncated_message =
      "a section extends past the end of the file; it may be truncated";
  FileRange name_table;
  size_t name_table_size;
  if (!get_section_range(file, table->headers + table->name_table_index * sizeof(Elf64_Shdr),
                         &name_table))
    return truncated_message;
  if (name_table.size > MAX_NAME_TABLE_BYTES)
    return string_format(file->arena, "its section names exceed the limit of %d MiB",
                         MAX_NAME_TABLE_BYTES >> 20);
  const char *names = file_range_read_prefix(&name_table, MAX_NAME_TABLE_BYTES, &name_table_size);
  elf->sections = ARENA_ARRAY(file->arena, ElfSection, table->count);
  for (uint64_t i = 0; i < table->count; i++) {
    const unsigned char *header = table->headers + i * sizeof(Elf64_Shdr);
    ElfSection *section = &elf->sections[i];
    uint64_t name_offset = READ_MEMBER(header, Elf64_Shdr, sh_name);
    if (name_offset >= name_table_size) return "a section name is outside the string table";
    if (!get_section_range(file, header, &section->range)) return truncated_message;
    section->name = names + name_offset;
    section->type = (uint32_t)READ_MEMBER(header, Elf64_Shdr, sh_type);
    section->linked_section_index = (uint32_t)READ_MEMBER(header, Elf64_Shdr, sh_link);
    section->is_executable = READ_MEMBER(header, Elf64_Shdr, sh_flags) & SHF_EXECINSTR;
  }
  elf->section_count = table->count;
  return nullptr;
}

const char *elf_parse(const FileRange *file, Elf *elf) {
  unsigned char header[sizeof(Elf64_Ehdr)];
  *elf = (Elf){};
  if (!file_range_read(file, 0, header, sizeof header)) return "its ELF header is truncated";
  if (memcmp(header, ELFMAG, SELFMAG) != 0) return "it has no ELF magic number";
  if (header[EI_CLASS] == ELFCLASS32 || header[EI_DATA] == ELFDATA2MSB) return nullptr;
  if (header[EI_CLASS] != ELFCLASS64 || header[EI_DATA] != ELFDATA2LSB)
    return "its header has an invalid word size or byte order";
  elf->machine_type = (unsigned)READ_MEMBER(header, Elf64_Ehdr, e_machine);
  elf->version = (uint32_t)READ_MEMBER(header, Elf64_Ehdr, e_version);
  SectionTable table = {};
  const char *error = read_section_table(file, header, &table);
  return error ? error : read_sections(file, &table, elf);
}

const ElfSection *elf_find_section(const Elf *elf, const char *name) {
  for (size_t i = 0; i < elf->section_count; i++)
    if (string_equal(elf->sections[i].name, name)) return &elf->sections[i];
  return nullptr;
}

StringList elf_get_needed_libraries(const Elf *elf) {
  StringList library_names = {};
  const ElfSection *dynamic_section = elf_find_section(elf, ".dynamic");
  if (!dynamic_section || dynamic_section->type != SHT_DYNAMIC ||
      dynamic_section->linked_section_index >= elf->section_count)
    return library_names;
  const FileRange *string_table = &elf->sections[dynamic_section->linked_section_index].range;
  size_t entries_size, name_length;
  const unsigned char *entries = (const unsigned char *)file_range_read_prefix(
      &dynamic_section->range, MAX_DYNAMIC_SECTION_BYTES, &entries_size);
  for (size_t entry_offset = 0; entry_offset + sizeof(Elf64_Dyn) <= entries_size;
       entry_offset += sizeof(Elf64_Dyn)) {
    uint64_t tag = READ_MEMBER(entries + entry_offset, Elf64_Dyn, d_tag);
    uint64_t name_offset = READ_MEMBER(entries + entry_offset, Elf64_Dyn, d_un);
    FileRange name_range;
    if (tag == DT_NULL) break;
    if (tag != DT_NEEDED ||
        !file_range_slice(string_table, name_offset, string_table->size - name_offset, &name_range))
      continue;
    const char *library =
        file_range_read_prefix(&name_range, MAX_LIBRARY_NAME_LENGTH, &name_length);
    *ARRAY_PUSH(name_range.arena, &library_names) = library;
  }
  return library_names;
}
