/* The formats that `--to` selects: those that providers share, and each provider's own. */
#ifndef ACCEL_MAPPING_OUTPUT_FORMAT_H
#define ACCEL_MAPPING_OUTPUT_FORMAT_H

#include "mapping/dialect.h"

typedef struct WriteContext WriteContext;
typedef ARRAY(const Pool *) PoolList;

typedef struct {
  const char *name; /* Unique among all formats. */
  /* A provider's own format has a `dialect`. A shared format has `get_dialect`, which returns
   * nullptr for an unsupported provider. */
  const Dialect *dialect;
  const Dialect *(*get_dialect)(const Provider *provider);
  int help_position;          /* In help, formats with a position come first, in ascending order. */
  bool is_single_pool;        /* The output can contain only one pool. */
  bool skips_render_defaults; /* `write` receives pools without defaults or a selected machine type.
                               */
  bool writes_workload_manifest;    /* The output uses the pool instead of creating it. */
  bool requires_string_expressions; /* Its form in an accel.ref must be a string. */
  /* The rules that only this format reports, terminated by nullptr. May be nullptr. */
  const Rule *const *rules;
  /* Writes `pools`, which have no errors and are all supported by the format. */
  void (*write)(WriteContext *context, const PoolList *pools);
} OutputFormat;

/* Any member may be nullptr. */
struct ProviderOutputs {
  const OutputFormat *const *formats; /* The provider's own formats, terminated by nullptr. */
  /* Replaces the fields that no dialect writes with their equivalents. */
  void (*migrate_deprecated_fields)(Pool *pool);
};

/* Terminated by nullptr; dialects/output_formats.c defines it. */
extern const OutputFormat *const shared_output_formats[];

/* Returns nullptr if `format` cannot represent the pools of `provider`. */
const Dialect *output_format_get_dialect(const OutputFormat *format, const Provider *provider);

/* Returns the format whose name follows that of `previous`, or nullptr after the last. Returns the
 * first if `previous` is nullptr. */
const OutputFormat *output_format_get_next(const OutputFormat *previous);

/* NOLINTBEGIN(bugprone-macro-parentheses): `format` is the name that it declares. */
#define OUTPUT_FORMAT_FOREACH(format)                                                              \
  for (const OutputFormat *format = nullptr; (format = output_format_get_next(format));)
/* NOLINTEND(bugprone-macro-parentheses) */

size_t output_format_get_count(void);
/* Returns nullptr if no format has that name, or if `name` is nullptr. */
const OutputFormat *output_format_find(const char *name);
/* Like output_format_find, but raises a usage error instead of returning nullptr. */
const OutputFormat *output_format_require(Arena *arena, const char *name);
/* Returns the sorted names of the formats that support `provider`, or of all if it is nullptr. */
StringList output_format_list_names(Arena *arena, const Provider *provider);
/* Returns the names of all formats by `help_position`, then by name. */
StringList output_format_list_names_for_help(Arena *arena);

#endif
