#include "loader/detect.h"

#include "base/limits.h"
#include "base/search.h"
#include "document/read_guard.h"

static bool has_any_suffix(const char *name, const char *const *suffixes) {
  const size_t length = strlen(name);
  for (; suffixes && *suffixes; suffixes++) {
    const size_t suffix_length = strlen(*suffixes);
    if (length >= suffix_length &&
        string_equal_ignoring_case(name + length - suffix_length, *suffixes))
      return true;
  }
  return false;
}

static const InputFormat *find_format_by_name(const char *name, bool is_explicit_input) {
  for (const InputFormat *const *entry = input_formats; *entry; entry++) {
    const InputFormat *format = *entry;
    if ((format->matches_name && format->matches_name(name)) ||
        has_any_suffix(name, format->suffixes) ||
        (is_explicit_input && has_any_suffix(name, format->explicit_only_suffixes)))
      return format;
  }
  return nullptr;
}

const InputFormat *detect_format_from_name(const char *path) {
  const InputFormat *format = find_format_by_name(path_get_basename(path), true);
  return format ? format : &undetected_format;
}

const InputFormat *detect_walked_file_format(const char *path) {
  const char *name = path_get_basename(path);
  if (!strchr(name, '.')) return detect_format_from_name(name);
  const InputFormat *format = find_format_by_name(name, false);
  return format && format->read ? format : nullptr;
}

bool detect_has_link_format_mismatch(const char *link_path, const char *target_path) {
  const InputFormat *format = detect_format_from_name(link_path);
  return format != &undetected_format && format != detect_format_from_name(target_path);
}

static const InputFormat *find_format_by_shebang(const char *text) {
  for (const InputFormat *const *entry = input_formats; *entry; entry++)
    if ((*entry)->matches_shebang && (*entry)->matches_shebang(text)) return *entry;
  return nullptr;
}

static const InputFormat *find_format_by_line(const char *line) {
  for (const InputFormat *const *entry = input_formats; *entry; entry++) {
    const InputFormat *format = *entry;
    if (format->matches_line && format->matches_line(line)) return format;
    for (const char *const *prefix = format->line_prefixes; prefix && *prefix; prefix++)
      if (string_strip_prefix(line, *prefix)) return format;
  }
  return nullptr;
}

/* Returns whether `line` starts a JSON value or a YAML mapping. */
static bool starts_json_or_yaml(const char *line) {
  return *line == '{' || *line == '[' ||
         (char_is_letter(*line) && line[strcspn(line, ": \t\r\n")] == ':');
}

static const char *skip_whitespace(const char *text) { return text + strspn(text, " \t\r\n"); }

const InputFormat *detect_format_from_content(const char *text) {
  const InputFormat *format = find_format_by_shebang(text);
  for (const char *line = skip_whitespace(text); !format && *line;
       line = skip_whitespace(strchrnul(line, '\n'))) {
    format = find_format_by_line(line);
    if (starts_json_or_yaml(line)) break;
  }
  return format ? format : &fallback_input_format;
}

const InputFormat *detect_source_format(const Source *source) {
  const InputFormat *format = detect_format_from_name(source->name);
  return format == &undetected_format ? detect_format_from_content(source->text) : format;
}

bool detect_is_saved_plan(const Source *source) {
  return string_strip_prefix(source->text, "PK\3\4") &&
         memmem(source->text, source->length, "tfplan", 6);
}

static bool report_if_saved_plan(ReadContext *context, const Source *source) {
  if (!detect_is_saved_plan(source)) return false;
  findings_add(context->findings, &rule_encoding, location_make(source, 0),
               "this is a saved Terraform plan, which only Terraform reads");
  findings_set_hint(context->findings, "pipe `terraform show -json` of it to `accel check -`");
  return true;
}

static void read_undetected_format(ReadRequest *request) {
  const Source *source = request->source;
  if (request->is_explicit_input && report_if_saved_plan(request->context, source)) return;
  const InputFormat *format = request->is_explicit_input ? detect_format_from_content(source->text)
                                                         : find_format_by_shebang(source->text);
  if (format) format->read(request);
}

const InputFormat undetected_format = {.required_keyword_set = KEYWORDS_SCRIPT_PREFILTER,
                                       .read = read_undetected_format};

bool detect_may_define_pools(KeywordCache *keyword_cache, const Source *source) {
  return detect_source_format(source)->required_keyword_set == KEYWORDS_NONE ||
         string_contains_any(source->text, keywords_get_set(keyword_cache, KEYWORDS_POOL_SYNTAX));
}

bool detect_may_concern_gpus(KeywordCache *keyword_cache, const FileContents *contents,
                             const InputFormat *format) {
  if (format && format->required_keyword_set == KEYWORDS_NONE) return true;
  const char *const *keywords = keywords_get_set_with_gpu_names(
      keyword_cache, format ? format->required_keyword_set : KEYWORDS_NONE);
  /* No keyword matches in UTF-16 until it is decoded. */
  return text_contains_any(contents->bytes, contents->bytes + contents->length, keywords) ||
         memchr(contents->bytes, '\0', contents->length);
}

bool detect_should_load_large_file(KeywordCache *keyword_cache, ReadContext *context,
                                   const char *path, const FileInfo *info) {
  Arena *arena = context->arena;
  const InputFormat *format = detect_walked_file_format(path);
  if (format == &undetected_format && !file_starts_with(arena, path, "#!")) return false;
  /* Large data sets often mention accelerators, so a large file also needs one of
   * KEYWORDS_POOL_SYNTAX. */
  const bool needs_keyword_search = format->required_keyword_set != KEYWORDS_NONE;
  const bool mentions_gpus =
      !needs_keyword_search ||
      file_contains_any(arena, path, keywords_get_set(keyword_cache, format->required_keyword_set));
  const bool has_pool_keys =
      !needs_keyword_search ||
      (mentions_gpus &&
       file_contains_any(arena, path, keywords_get_set(keyword_cache, KEYWORDS_POOL_SYNTAX)));
  if (info->size > MAX_FILE_BYTES)
    report_oversized_file(context->findings, path, MAX_FILE_BYTES, has_pool_keys);
  else if (mentions_gpus && !has_pool_keys)
    report_oversized_file(context->findings, path, LARGE_FILE_BYTES, false);
  return has_pool_keys && info->size <= MAX_FILE_BYTES;
}
