/* Selects the input format of a file from its name or content. */
#ifndef ACCEL_LOADER_DETECT_H
#define ACCEL_LOADER_DETECT_H

#include "base/files.h"
#include "loader/formats/registry.h"

/* The placeholder format of a file whose name implies none, until its content is read. */
extern const InputFormat undetected_format;

/* Returns the format that the name of `path` implies, or &undetected_format. */
const InputFormat *detect_format_from_name(const char *path);
/* Returns the format that the name of a file found by a directory walk implies, or nullptr if no
 * reader gets the file. */
const InputFormat *detect_walked_file_format(const char *path);
/* Returns the format of the first line that is specific to one format, or &fallback_input_format.
 */
const InputFormat *detect_format_from_content(const char *text);
/* Returns the format of a loaded source, never &undetected_format. */
const InputFormat *detect_source_format(const Source *source);
/* Returns whether the name of `link_path` implies a format that the name of `target_path` does not.
 */
bool detect_has_link_format_mismatch(const char *link_path, const char *target_path);

/* Returns whether `source` is the ZIP archive that `terraform plan -out` writes. */
bool detect_is_saved_plan(const Source *source);
/* Returns whether `source` is a Lua definition, or contains a key or a command that defines a pool.
 */
bool detect_may_define_pools(KeywordCache *keyword_cache, const Source *source);
/* Returns whether `contents` may name a GPU or, if `format` is not nullptr, contain a pool in that
 * format. */
bool detect_may_concern_gpus(KeywordCache *keyword_cache, const FileContents *contents,
                             const InputFormat *format);
/* Returns whether a file above LARGE_FILE_BYTES, which a walk found and which has a format, may
 * contain pools, without loading it. Reports one that it rejects, unless it does not mention GPUs.
 */
bool detect_should_load_large_file(KeywordCache *keyword_cache, ReadContext *context,
                                   const char *path, const FileInfo *info);

#endif
