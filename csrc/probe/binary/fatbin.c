#include "probe/binary/fatbin.h"

#include "base/number.h"

constexpr uint32_t CONTAINER_MAGIC = 0xBA55ED50U;

/* A container holds one module. Its entries are that module, compiled for each target. */
enum {
  CONTAINER_HEADER_BYTES = 16,
  CONTAINER_HEADER_SIZE_OFFSET = 6,
  CONTAINER_PAYLOAD_SIZE_OFFSET = 8
};
enum {
  ENTRY_HEADER_BYTES = 64,
  MIN_ENTRY_HEADER_BYTES = 48,
  ENTRY_HEADER_SIZE_OFFSET = 4,
  ENTRY_PAYLOAD_SIZE_OFFSET = 8,
  ENTRY_MINOR_VERSION_OFFSET = 24,
  ENTRY_MAJOR_VERSION_OFFSET = 26,
  ENTRY_CAPABILITY_OFFSET = 28,
  ENTRY_FLAGS_OFFSET = 40,
  ENTRY_UNCOMPRESSED_SIZE_OFFSET = 56,
};
enum { ENTRY_KIND_PTX = 1, ENTRY_KIND_CUBIN = 2 };
enum {
  FLAG_LZ4 = 0x2000,
  FLAG_ZSTD = 0x8000,
  FLAG_ARCH_SPECIFIC = 0x100000,
  FLAG_FAMILY_SPECIFIC = 0x200000
};

enum {
  MAX_ENTRIES = 1 << 20,
  MAX_TARGETS = 256, /* Also limits the number of distinct target lists. */
  MAX_PADDING_BYTES = 1 << 16,
  MAX_NOTE_BYTES = 512,
  /* Old cubins store the toolkit version in e_version (124 for 12.4), where other ELF files have 1.
   */
  MIN_TOOLKIT_ELF_VERSION = 50,
  MAX_TOOLKIT_ELF_VERSION = 129,
};

/* Cubin format 1.8 was introduced with capability 10.0, and CUDA 13 writes it for every GPU. */
enum {
  NEW_FORMAT_MINOR_VERSION = 8,
  NEW_FORMAT_FIRST_CAPABILITY = 100,
  NEW_FORMAT_CUDA_MAJOR = 13
};
/* For each format, the midpoint between the sizes of a cubin with no kernel and one with an empty
 * kernel. */
enum { OLD_FORMAT_MIN_KERNEL_BYTES = 1200, NEW_FORMAT_MIN_KERNEL_BYTES = 2300 };

typedef struct {
  Arena *result_arena;
  Catalog *catalog;
  Program *program;
  size_t entry_count;
} FatbinReader;

/* The combined properties of one container's entries. */
typedef struct {
  ArchSet archs;
  Version cuda_version;
  bool has_cubin;
  bool lacks_kernels;
} Module;

/* Returns the oldest toolkit that supports `ptx_version`, or an empty version if it predates the
 * catalog. */
static Version find_ptx_toolkit_version(Catalog *catalog, Version ptx_version) {
  Version previous_version = {};
  LIST_FOREACH (CudaToolkit, toolkit, catalog_get_toolkits(catalog)) {
    if (!toolkit->ptx_isa_version.part_count) continue;
    int order = version_compare(toolkit->ptx_isa_version, ptx_version);
    if (order >= 0)
      return order == 0 || previous_version.part_count ? toolkit->version : previous_version;
    previous_version = toolkit->version;
  }
  return cuda_version_make(previous_version.parts[0], previous_version.parts[1] + 1);
}

static Version read_cubin_toolkit_version(const Elf *cubin) {
  static const char version_prefix[] = "release ";
  if (cubin->version >= MIN_TOOLKIT_ELF_VERSION && cubin->version <= MAX_TOOLKIT_ELF_VERSION)
    return cuda_version_make(cubin->version / 10, cubin->version % 10);
  const ElfSection *note = elf_find_section(cubin, ".note.nv.tkinfo");
  if (!note) return (Version){};
  size_t size;
  const char *bytes = file_range_read_prefix(&note->range, MAX_NOTE_BYTES, &size);
  const char *position = memmem(bytes, size, version_prefix, strlen(version_prefix));
  int64_t major, minor;
  if (!position) return (Version){};
  position += strlen(version_prefix);
  bool is_parsed = integer_read_digits(&position, &major) && *position++ == '.' &&
                   integer_read_digits(&position, &minor);
  return is_parsed && major < 100 && minor < 100 ? cuda_version_make(major, minor) : (Version){};
}

/* When nvcc links, it adds a cubin with no kernels for its default target. Counting that cubin
 * would report a program as compatible with a GPU for which it has no code. */
static void inspect_cubin(Module *module, const unsigned char *header, Arch arch,
                          const FileRange *payload) {
  Elf cubin;
  bool is_new_format =
      decode_little_endian(header + ENTRY_MINOR_VERSION_OFFSET, 2) >= NEW_FORMAT_MINOR_VERSION;
  if (is_new_format && arch.capability < NEW_FORMAT_FIRST_CAPABILITY)
    cuda_version_update_max(&module->cuda_version, (Version){{NEW_FORMAT_CUDA_MAJOR}, 1, nullptr});
  module->has_cubin = true;
  module->lacks_kernels = false;
  if (decode_little_endian(header + ENTRY_FLAGS_OFFSET, 8) & (FLAG_LZ4 | FLAG_ZSTD)) {
    uint64_t uncompressed_size = decode_little_endian(header + ENTRY_UNCOMPRESSED_SIZE_OFFSET, 8);
    module->lacks_kernels =
        uncompressed_size && uncompressed_size < (is_new_format ? NEW_FORMAT_MIN_KERNEL_BYTES
                                                                : OLD_FORMAT_MIN_KERNEL_BYTES);
  } else if (!elf_parse(payload, &cubin) && cubin.section_count) {
    cuda_version_update_max(&module->cuda_version, read_cubin_toolkit_version(&cubin));
    module->lacks_kernels = true;
    for (size_t i = 0; i < cubin.section_count; i++)
      if (cubin.sections[i].is_executable) module->lacks_kernels = false;
  }
}

static const char *format_target_limit_error(const FatbinReader *reader) {
  return string_format(reader->result_arena, "its GPU code has more than the limit of %d targets",
                       MAX_TARGETS);
}

static const char *read_entry(FatbinReader *reader, Module *module, const unsigned char *header,
                              const FileRange *payload) {
  uint64_t kind = decode_little_endian(header, 2),
           flags = decode_little_endian(header + ENTRY_FLAGS_OFFSET, 8);
  uint64_t capability = decode_little_endian(header + ENTRY_CAPABILITY_OFFSET, 4);
  if (kind != ENTRY_KIND_PTX && kind != ENTRY_KIND_CUBIN) return nullptr;
  if (!capability_is_valid((int64_t)capability)) return "its GPU code has an invalid target";
  Arch arch = {.capability = (int)capability,
               .suffix = (char)(flags & FLAG_ARCH_SPECIFIC     ? 'a'
                                : flags & FLAG_FAMILY_SPECIFIC ? 'f'
                                                               : '\0'),
               .is_ptx = kind == ENTRY_KIND_PTX,
               .is_compressed = flags & FLAG_ZSTD};
  if (arch.is_ptx) {
    arch.ptx_min_toolkit = find_ptx_toolkit_version(
        reader->catalog,
        cuda_version_make((int64_t)decode_little_endian(header + ENTRY_MAJOR_VERSION_OFFSET, 2),
                          (int64_t)decode_little_endian(header + ENTRY_MINOR_VERSION_OFFSET, 2)));
    cuda_version_update_max(&module->cuda_version, arch.ptx_min_toolkit);
  } else if (!module->has_cubin || module->lacks_kernels) {
    ArenaMark mark = arena_get_mark(payload->arena);
    inspect_cubin(module, header, arch, payload);
    arena_release(payload->arena, mark);
  }
  arch_set_add(payload->arena, &module->archs, arch);
  return module->archs.count > MAX_TARGETS ? format_target_limit_error(reader) : nullptr;
}

static bool have_same_targets(const ArchSet *a, const ArchSet *b) {
  if (a->count != b->count) return false;
  for (size_t i = 0; i < a->count; i++)
    if (arch_get_sort_key(a->items[i]) != arch_get_sort_key(b->items[i])) return false;
  return true;
}

static const char *add_module(FatbinReader *reader, const Module *module) {
  Program *program = reader->program;
  cuda_version_update_max(&program->toolkit_version, module->cuda_version);
  if (module->lacks_kernels || !module->archs.count) return nullptr;
  ModuleGroup *group = nullptr;
  for (size_t i = 0; !group && i < program->module_groups.count; i++)
    if (have_same_targets(&program->module_groups.items[i].archs, &module->archs))
      group = &program->module_groups.items[i];
  if (!group) group = ARRAY_PUSH(reader->result_arena, &program->module_groups);
  group->module_count++;
  for (size_t i = 0; i < module->archs.count; i++) {
    arch_set_add(reader->result_arena, &group->archs, module->archs.items[i]);
    arch_set_add(reader->result_arena, &program->archs, module->archs.items[i]);
  }
  bool exceeds_limit =
      program->archs.count > MAX_TARGETS || program->module_groups.count > MAX_TARGETS;
  return exceeds_limit ? format_target_limit_error(reader) : nullptr;
}

static const char *read_container(FatbinReader *reader, const FileRange *entries) {
  Module module = {};
  for (uint64_t offset = 0; offset < entries->size && reader->entry_count <= MAX_ENTRIES;
       reader->entry_count++) {
    unsigned char header[ENTRY_HEADER_BYTES] = {};
    uint64_t remaining_size = entries->size - offset;
    file_range_read(entries, offset, header,
                    remaining_size < sizeof header ? (size_t)remaining_size : sizeof header);
    uint64_t header_size = decode_little_endian(header + ENTRY_HEADER_SIZE_OFFSET, 4);
    FileRange payload;
    if (header_size < MIN_ENTRY_HEADER_BYTES)
      return "an entry of its GPU code has an invalid header";
    if (!file_range_slice(entries, offset + header_size,
                          decode_little_endian(header + ENTRY_PAYLOAD_SIZE_OFFSET, 8), &payload))
      return "an entry of its GPU code extends past the end of its module";
    const char *error = read_entry(reader, &module, header, &payload);
    if (error) return error;
    offset += header_size + payload.size;
  }
  return add_module(reader, &module);
}

/* Returns the offset of the next container, after any zero padding from the linker. */
static uint64_t skip_padding(const FileRange *section, uint64_t offset) {
  unsigned char bytes[256];
  for (uint64_t end = offset + MAX_PADDING_BYTES; offset < section->size && offset < end;) {
    size_t size =
        section->size - offset < sizeof bytes ? (size_t)(section->size - offset) : sizeof bytes;
    file_range_read(section, offset, bytes, size);
    for (size_t i = 0; i < size; i++, offset++)
      if (bytes[i]) return offset;
  }
  return offset;
}

const char *fatbin_read_modules(Arena *result_arena, Catalog *catalog, const FileRange *section,
                                Program *program) {
  FatbinReader reader = {result_arena, catalog, program, 0};
  for (uint64_t offset = 0; (offset = skip_padding(section, offset)) < section->size;
       reader.entry_count++) {
    unsigned char header[CONTAINER_HEADER_BYTES];
    if (!file_range_read(section, offset, header, sizeof header) ||
        decode_little_endian(header, 4) != CONTAINER_MAGIC)
      return "its GPU code has no valid fatbin header";
    uint64_t header_size = decode_little_endian(header + CONTAINER_HEADER_SIZE_OFFSET, 2);
    FileRange entries;
    if (header_size < sizeof header ||
        !file_range_slice(section, offset + header_size,
                          decode_little_endian(header + CONTAINER_PAYLOAD_SIZE_OFFSET, 8),
                          &entries))
      return "a module of its GPU code extends past the end of its section";
    ArenaMark mark = arena_get_mark(section->arena);
    const char *error = read_container(&reader, &entries);
    arena_release(section->arena, mark);
    if (error) return error;
    if (reader.entry_count > MAX_ENTRIES)
      return string_format(result_arena, "its GPU code has more than the limit of %d entries",
                           MAX_ENTRIES);
    offset += header_size + entries.size;
  }
  return nullptr;
}
