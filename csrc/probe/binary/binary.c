#include "probe/binary/binary.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/files.h"
#include "base/hash_map.h"
#include "base/limits.h"
#include "probe/binary/fatbin.h"

typedef struct {
  Arena *arena;
  Arena *scratch_arena; /* Released after each file. */
  Catalog *catalog;
  Workload *workload;
  HashMap visited_files; /* Keyed by device and inode, so that a file with several links is read
                            once. */
} ScanContext;

static const char *get_cpu_architecture(Arena *arena, unsigned elf_machine) {
  switch (elf_machine) {
  case EM_X86_64: return "x86_64";
  case EM_AARCH64: return "arm64";
  case EM_PPC64: return "ppc64le";
  default: return string_format(arena, "ELF machine %u", elf_machine);
  }
}

/* Parses the version in "libcudart.so.12", or in a wheel's "libcudart-1a2b3c4d.so.11.8.89". */
static Version parse_runtime_version(const char *library_name) {
  const char *suffix =
      string_strip_prefix(library_name, "libcudart") ? strstr(library_name, ".so.") : nullptr;
  Version version;
  if (!suffix || !version_parse(suffix + strlen(".so."), &version)) return (Version){};
  /* Every 11.x runtime is called libcudart.so.11.0. */
  bool has_minor = version.part_count > 2 || (version.part_count == 2 && version.parts[0] < 11);
  return (Version){
      {version.parts[0], has_minor ? version.parts[1] : 0}, has_minor ? 2 : 1, nullptr};
}

static void read_runtime_dependency(const Elf *elf, Program *program) {
  StringList needed_libraries = elf_get_needed_libraries(elf);
  for (size_t i = 0; i < needed_libraries.count; i++)
    cuda_version_update_max(&program->toolkit_version,
                            parse_runtime_version(needed_libraries.items[i]));
}

static const char *read_fatbin_section(ScanContext *context, const Elf *elf,
                                       const char *section_name, Program *program) {
  const ElfSection *section = elf_find_section(elf, section_name);
  return section ? fatbin_read_modules(context->arena, context->catalog, &section->range, program)
                 : nullptr;
}

/* Uses `objects` as the program's modules if it has no linked code, otherwise as their fallback. */
static void add_relocatable_objects(Arena *arena, Program *program, const Program *objects) {
  bool has_linked_code = program->module_groups.count;
  *(has_linked_code ? &program->relocatable_object_groups : &program->module_groups) =
      objects->module_groups;
  cuda_version_update_max(&program->toolkit_version, objects->toolkit_version);
  for (size_t i = 0; i < objects->archs.count; i++)
    if (!has_linked_code || objects->archs.items[i].is_ptx)
      arch_set_add(arena, &program->archs, objects->archs.items[i]);
}

static void add_elf_program(ScanContext *context, const FileRange *file, const char *display_name) {
  Program program = {.name = display_name}, objects = {};
  Elf elf;
  const char *error = elf_parse(file, &elf);
  if (!error) error = read_fatbin_section(context, &elf, ".nv_fatbin", &program);
  if (!error) error = read_fatbin_section(context, &elf, "__nv_relfatbin", &objects);
  if (error)
    RAISE_ERROR(context->arena, ACCEL_ERROR_INVALID, "cannot read %s as a program: %s", file->path,
                error);
  add_relocatable_objects(context->arena, &program, &objects);
  read_runtime_dependency(&elf, &program);
  if (!program.archs.count && !program.toolkit_version.part_count) return;
  program.cpu_architecture = get_cpu_architecture(context->arena, elf.machine_type);
  *ARRAY_PUSH(context->arena, &context->workload->programs) = program;
}

/* Returns "" if the type of `file` is not recognized. */
static const char *format_file_type_hint(const FileRange *file) {
  size_t size;
  const char *magic = file_range_read_prefix(file, 8, &size);
  if (string_strip_prefix(magic, "PK") || string_ends_with(file->path, ".whl"))
    return "; unzip it, and pass the directory";
  if (string_strip_prefix(magic, "!<arch>")) return "; pass the program that links it";
  if (string_strip_prefix(magic, "#!")) return "; pass the library that the script loads";
  if (!string_strip_prefix(magic, "MZ")) return "";
  return string_format(file->arena, "; for a Windows program, use %s",
                       caller_format_option(file->arena, OPTION_ARCHS));
}

[[noreturn]] static void reject_non_elf_file(const FileRange *file) {
  RAISE_ERROR(file->arena, ACCEL_ERROR_INVALID, "%s is not an ELF executable or shared library%s",
              file->path, format_file_type_hint(file));
}

static void close_file_range(void *data) {
  const FileRange *file = data;
  if (file->descriptor >= 0) close(file->descriptor);
}

/* `display_name` is nullptr for a path that the user specified, which must be an ELF file. */
static void scan_file(ScanContext *context, const char *path, const struct stat *file_stat,
                      const char *display_name) {
  ArenaMark mark = arena_get_mark(context->scratch_arena);
  FileRange *file = ARENA_NEW(context->scratch_arena, FileRange);
  *file = (FileRange){context->scratch_arena, path, -1, .size = (uint64_t)file_stat->st_size};
  arena_defer(context->scratch_arena, close_file_range, file);
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file->descriptor < 0) file_raise_errno(context->arena, path);
  if (elf_has_magic(file))
    add_elf_program(context, file, display_name ? display_name : path);
  else if (!display_name)
    reject_non_elf_file(file);
  arena_release(context->scratch_arena, mark);
}

static bool mark_if_unvisited(ScanContext *context, const struct stat *file_stat) {
  const char *key = string_format(context->arena, "%" PRIx64 ":%" PRIx64,
                                  (uint64_t)file_stat->st_dev, (uint64_t)file_stat->st_ino);
  return !hash_map_put(context->arena, &context->visited_files, key, key);
}

/* `relative_path` is relative to the directory that the user specified. Symbolic links to
 * directories are not followed, because they can form cycles or lead to other programs' files. */
static void scan_directory(ScanContext *context, const char *directory, const char *relative_path,
                           int depth) {
  if (depth > MAX_NESTING_DEPTH)
    RAISE_ERROR(context->arena, ACCEL_ERROR_IO,
                "directories are nested more than %d levels deep at %s", MAX_NESTING_DEPTH,
                directory);
  StringList entry_names = directory_list_names(context->arena, directory);
  for (size_t i = 0; i < entry_names.count; i++) {
    const char *path = path_join(context->arena, directory, entry_names.items[i]);
    const char *display_name = path_join(context->arena, relative_path, entry_names.items[i]);
    struct stat file_stat;
    if (lstat(path, &file_stat) != 0) file_raise_errno(context->arena, path);
    if (S_ISDIR(file_stat.st_mode)) {
      scan_directory(context, path, display_name, depth + 1);
      continue;
    }
    if (S_ISLNK(file_stat.st_mode) && stat(path, &file_stat) != 0) continue;
    if (S_ISREG(file_stat.st_mode) && mark_if_unvisited(context, &file_stat))
      scan_file(context, path, &file_stat, display_name);
  }
}

static void require_cuda_program(const ScanContext *context, const char *path) {
  if (!context->workload->programs.count)
    RAISE_ERROR(context->arena, ACCEL_ERROR_INVALID,
                "found no CUDA code in %s; pass the library that contains the kernels, or %s", path,
                caller_format_option(context->arena, OPTION_ARCHS));
}

void binary_read_programs(Arena *arena, Catalog *catalog, const char *path, Workload *workload) {
  ScanContext context = {arena, arena_new_child(arena), catalog, workload, {}};
  struct stat file_stat;
  if (stat(path, &file_stat) != 0) file_raise_errno(arena, path);
  if (S_ISDIR(file_stat.st_mode))
    scan_directory(&context, path, ".", 1);
  else if (S_ISREG(file_stat.st_mode))
    scan_file(&context, path, &file_stat, nullptr);
  else
    RAISE_ERROR(arena, ACCEL_ERROR_IO, "cannot read %s: it is neither a file nor a directory",
                path);
  require_cuda_program(&context, path);
}

void binary_read_program_from_memory(Arena *arena, Catalog *catalog, const char *name,
                                     const char *contents, size_t size, Workload *workload) {
  ScanContext context = {arena, arena_new_child(arena), catalog, workload, {}};
  const FileRange file = {context.scratch_arena, name, .size = size, .contents = contents};
  if (!elf_has_magic(&file)) reject_non_elf_file(&file);
  add_elf_program(&context, &file, name);
  require_cuda_program(&context, name);
}
