#include "model/arch_list.h"

#include "base/caller.h"
#include "base/number.h"

/* Target separators, including the quotes and brackets of a pasted list. */
#define TARGET_SEPARATORS " \t\r\n;,[](){}\"'\\"

typedef struct {
  Arena *arena;
  Catalog *catalog;
  const CudaToolkit *toolkit;
  ArchParseResult result;
} ArchParser;

/* Records an error that consists of the quoted `token` and `message`, unless one is already
 * recorded. Returns false. */
static bool set_error(ArchParser *parser, const char *token, const char *message,
                      const char *hint) {
  if (parser->result.error) return false;
  parser->result.error =
      string_format(parser->arena, "%s %s", string_quote(parser->arena, token), message);
  parser->result.hint = hint;
  return false;
}

static bool set_unknown_target_error(ArchParser *parser, const char *token) {
  FuzzyMatcher matcher = {.query = token};
  LIST_FOREACH (TorchArchAlias, torch_arch, catalog_get_torch_arch_aliases(parser->catalog))
    fuzzy_matcher_add_candidate(&matcher, torch_arch->id);
  const char *suggestion = fuzzy_matcher_get_match(&matcher);
  return set_error(parser, token, "is not a CUDA target",
                   suggestion
                       ? string_format(parser->arena, "did you mean %s?", suggestion)
                       : "write targets as 8.6 or 9.0+PTX, 86-real, sm_86 or compute_90, or as "
                         "nvcc's -gencode flags");
}

static void add_target(ArchParser *parser, Arch arch, bool is_ptx) {
  arch.is_ptx = is_ptx;
  arch_set_add(parser->arena, &parser->result.archs, arch);
}

static bool check_target_exists(ArchParser *parser, const char *token, Arch arch) {
  const CudaCapability *capability = catalog_find_capability(parser->catalog, arch.capability);
  if (!capability)
    return set_error(parser, token, "names a compute capability that is not in the catalog",
                     string_format(parser->arena,
                                   "the catalog is dated %s; add a newer one with %s",
                                   date_format(parser->arena, catalog_get_date(parser->catalog)),
                                   caller_format_option(parser->arena, OPTION_CATALOG)));
  if (!arch.suffix || arch_get_first_toolkit(parser->catalog, arch).part_count) return true;
  return set_error(parser, token, "is not a CUDA target",
                   string_format(parser->arena, "capability %s has no \"%c\" target",
                                 capability->id, arch.suffix));
}

/* Parses "90a" or "9.0a" at `*cursor`, and advances it. */
static bool read_target(const char **cursor, Arch *arch, bool *is_dotted) {
  if (!capability_read(cursor, &arch->capability, is_dotted)) return false;
  if (**cursor == 'a' || **cursor == 'f') arch->suffix = *(*cursor)++;
  return true;
}

/* Parses "sm_90a" or "compute_80". */
static bool read_target_name(ArchParser *parser, const char *token, Arch *arch) {
  const char *virtual_name = string_strip_prefix(token, "compute_");
  const char *rest = virtual_name ? virtual_name : string_strip_prefix(token, "sm_");
  bool is_dotted;
  *arch = (Arch){.is_ptx = virtual_name != nullptr};
  if (!rest || !read_target(&rest, arch, &is_dotted) || is_dotted || *rest)
    return set_unknown_target_error(parser, token);
  return check_target_exists(parser, token, *arch);
}

/* Adds the targets of nvcc's -arch=all or -arch=all-major. */
static void add_all_targets(ArchParser *parser, bool is_major_only) {
  int min_capability = MAX_CAPABILITY, max_capability = 0;
  LIST_FOREACH (CudaCapability, capability, catalog_get_capabilities(parser->catalog)) {
    Arch arch = {.capability = capability->capability};
    if (!toolkit_supports_arch(parser->catalog, parser->toolkit->version, arch)) continue;
    if (!is_major_only || arch.capability % 10 == 0) add_target(parser, arch, false);
    if (arch.capability < min_capability) min_capability = arch.capability;
    if (arch.capability > max_capability) max_capability = arch.capability;
  }
  add_target(parser, (Arch){.capability = min_capability}, false);
  add_target(parser, (Arch){.capability = max_capability - max_capability % 10}, true);
}

static const char *format_native_hint(Arena *arena) {
  static const char hint[] = "name their capabilities";
  if (!caller_can_set_option(arena, OPTION_BINARY)) return hint;
  return string_format(arena, "%s, or read the built program with %s", hint,
                       caller_format_option(arena, OPTION_BINARY));
}

/* Returns false if `token` is not a keyword for a set of targets. */
static bool accept_target_keyword(ArchParser *parser, const char *token) {
  bool is_major_only = string_equal(token, "all-major");
  if (string_equal(token, "native") || string_equal(token, "Auto"))
    set_error(parser, token, "means the GPUs of the machine that did the build",
              format_native_hint(parser->arena));
  else if (!is_major_only && !string_equal(token, "all"))
    return false;
  else if (!parser->toolkit)
    set_error(parser, token, "means different targets in each CUDA toolkit",
              "specify the toolkit too, such as 12.8");
  else
    add_all_targets(parser, is_major_only);
  return true;
}

/* Adds the targets of a numeric `token`. PyTorch's "8.6" is a cubin, while CMake's "86" is a cubin
 * and PTX. */
static void read_numeric_target(ArchParser *parser, const char *token) {
  const char *suffix = token;
  Arch arch = {};
  bool is_dotted = false, is_number = read_target(&suffix, &arch, &is_dotted);
  bool has_cubin_and_ptx = is_dotted ? string_equal_ignoring_case(suffix, "+PTX") : !*suffix;
  bool has_cubin = has_cubin_and_ptx || (is_dotted ? !*suffix : string_equal(suffix, "-real"));
  bool has_ptx = has_cubin_and_ptx || (!is_dotted && string_equal(suffix, "-virtual"));
  if (!is_number || (!has_cubin && !has_ptx) ||
      (!is_dotted && arch.capability < MIN_UNDOTTED_CAPABILITY)) {
    set_unknown_target_error(parser, token);
  } else if (check_target_exists(parser, token, arch)) {
    if (has_cubin) add_target(parser, arch, false);
    if (has_ptx) add_target(parser, arch, true);
  }
}

static void read_list_item(ArchParser *parser, const char *token) {
  const TorchArchAlias *torch_arch = catalog_find_torch_arch_alias(parser->catalog, token);
  Arch arch;
  if (torch_arch) {
    StringList targets = string_split(parser->arena, torch_arch->arch_list, TARGET_SEPARATORS);
    for (size_t i = 0; i < targets.count; i++) read_numeric_target(parser, targets.items[i]);
  } else if (char_is_digit(*token)) {
    read_numeric_target(parser, token);
  } else if (!accept_target_keyword(parser, token) && read_target_name(parser, token, &arch)) {
    add_target(parser, arch, arch.is_ptx);
  }
}

/* nvcc's flags */

typedef struct {
  StringList arguments;
  size_t next_index;
} ArgumentCursor;

static const char *consume_argument(ArgumentCursor *cursor) {
  return cursor->next_index < cursor->arguments.count
             ? cursor->arguments.items[cursor->next_index++]
             : "";
}

static bool is_code_name(const char *token) {
  return string_strip_prefix(token, "sm") || string_strip_prefix(token, "compute") ||
         string_strip_prefix(token, "lto_");
}

/* Consumes the values of -code, or of a -gencode's `code`. */
static StringList consume_code_names(ArchParser *parser, ArgumentCursor *cursor) {
  StringList code_names = {};
  do {
    const char *code_name = consume_argument(cursor);
    *ARRAY_PUSH(parser->arena, &code_names) = code_name;
  } while (cursor->next_index < cursor->arguments.count &&
           is_code_name(cursor->arguments.items[cursor->next_index]));
  return code_names;
}

/* Returns whether nvcc can generate `code` from `virtual_arch`. */
static bool can_generate_code(Arch virtual_arch, Arch code) {
  if (code.is_ptx || virtual_arch.suffix == 'a')
    return code.capability == virtual_arch.capability && code.suffix == virtual_arch.suffix;
  bool is_family_specific = virtual_arch.suffix == 'f' || code.suffix == 'f';
  return code.capability >= virtual_arch.capability &&
         (!is_family_specific || code.capability / 10 == virtual_arch.capability / 10);
}

static void add_code_targets(ArchParser *parser, const char *virtual_name, StringList code_names) {
  Arch virtual_arch, code;
  if (!read_target_name(parser, virtual_name, &virtual_arch)) return;
  for (size_t i = 0; i < code_names.count; i++) {
    /* LTO code is not executable; only the linker's output from it is. */
    if (string_strip_prefix(code_names.items[i], "lto_") ||
        !read_target_name(parser, code_names.items[i], &code))
      continue;
    if (!can_generate_code(virtual_arch, code))
      set_error(
          parser, code_names.items[i],
          string_format(parser->arena, "is not code that nvcc generates from %s", virtual_name),
          "give each target its own -gencode, as in arch=compute_80,code=sm_80");
    if (!code.suffix) code.suffix = virtual_arch.suffix;
    add_target(parser, code, code.is_ptx);
  }
}

/* Handles -arch without -code. For a target with a suffix, nvcc also adds the PTX without the
 * suffix. */
static void add_arch_without_code(ArchParser *parser, const char *token) {
  Arch arch;
  if (accept_target_keyword(parser, token) || !read_target_name(parser, token, &arch)) return;
  if (!arch.is_ptx) add_target(parser, arch, false);
  add_target(parser, arch, true);
  add_target(parser, (Arch){.capability = arch.capability}, true);
}

static void read_gencode(ArchParser *parser, ArgumentCursor *cursor) {
  const char *virtual_name = consume_argument(cursor);
  if (string_equal(consume_argument(cursor), "code"))
    add_code_targets(parser, virtual_name, consume_code_names(parser, cursor));
  else
    set_error(parser, virtual_name, "has no code after it",
              "write -gencode arch=compute_80,code=sm_80 for a cubin, or code=compute_80 for PTX");
}

static bool matches_flag(const char *token, const char *short_name, const char *long_name) {
  return string_equal(token, short_name) || string_equal(token, long_name);
}

/* In CUDA 12, "speed" produces the same bytes as the default, which any driver can decompress. */
static bool mode_uses_zstd(const char *mode) {
  return string_equal(mode, "size") || string_equal(mode, "balance");
}

/* Ignores flags that do not affect targets, so `text` may be a complete command line. */
static void read_nvcc_flags(ArchParser *parser, const char *text) {
  ArgumentCursor cursor = {string_split(parser->arena, text, TARGET_SEPARATORS "="), 0};
  const char *arch_name = nullptr;
  StringList code_names = {};
  bool is_compressed = false;
  while (cursor.next_index < cursor.arguments.count && !parser->result.error) {
    const char *token = consume_argument(&cursor);
    if (string_equal(token, "arch"))
      read_gencode(parser, &cursor);
    else if (matches_flag(token, "-arch", "--gpu-architecture"))
      arch_name = consume_argument(&cursor);
    else if (matches_flag(token, "-code", "--gpu-code"))
      code_names = consume_code_names(parser, &cursor);
    else if (matches_flag(token, "-compress-mode", "--compress-mode"))
      is_compressed = mode_uses_zstd(consume_argument(&cursor));
    else if (string_equal(token, "code") || string_strip_prefix(token, "sm_") ||
             string_strip_prefix(token, "compute_"))
      set_error(parser, token,
                "is not preceded by -arch or -gencode arch=", "check the flag before it");
  }
  if (arch_name && code_names.count)
    add_code_targets(parser, arch_name, code_names);
  else if (arch_name)
    add_arch_without_code(parser, arch_name);
  else if (code_names.count)
    set_error(parser, "-code", "needs an -arch", "write -arch=compute_80 -code=sm_80");
  for (size_t i = 0; i < parser->result.archs.count; i++)
    parser->result.archs.items[i].is_compressed = is_compressed;
}

/* Returns the value of a pasted `NAME=...` assignment, or else `text`. */
static const char *strip_variable_name(const char *text) {
  static const char *const names[] = {"CUDA_ARCH_LIST=", "CUDA_ARCHITECTURES=", "CUDAARCHS="};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *name = strstr(text, names[i]);
    if (name) return name + strlen(names[i]);
  }
  return text;
}

ArchParseResult arch_set_parse(Arena *arena, Catalog *catalog, const char *text,
                               const CudaToolkit *toolkit) {
  ArchParser parser = {.arena = arena, .catalog = catalog, .toolkit = toolkit};
  text = strip_variable_name(text);
  StringList tokens = string_split(arena, text, TARGET_SEPARATORS);
  bool has_flags = false;
  for (size_t i = 0; i < tokens.count; i++)
    has_flags |= *tokens.items[i] == '-' || string_strip_prefix(tokens.items[i], "arch=");
  if (has_flags) read_nvcc_flags(&parser, text);
  for (size_t i = 0; !has_flags && i < tokens.count && !parser.result.error; i++)
    read_list_item(&parser, tokens.items[i]);
  if (!parser.result.archs.count)
    set_error(&parser, text, "names no CUDA target", "list them, as in \"8.0 9.0+PTX\"");
  return parser.result;
}
