/* A module's files and declarations, shared by all calls to the module. */
#ifndef ACCEL_EVAL_TERRAFORM_MODULE_SOURCE_H
#define ACCEL_EVAL_TERRAFORM_MODULE_SOURCE_H

#include "document/root.h"
#include "eval/terraform/cache/shared.h"
#include "eval/terraform/walk.h"

typedef struct TfModuleSource TfModuleSource;
typedef ARRAY(TfModuleSource *) TfModuleSourceList;
typedef struct TfEnvironmentFile TfEnvironmentFile;
typedef ARRAY(const TfEnvironmentFile *) TfEnvironmentFileList;

/* A resource or a module block. */
typedef struct {
  HclItem item;
  const char *address; /* "TYPE.NAME" or "module.NAME". */
  bool is_in_selected_file;
  bool is_callee_resolved;
  TfModuleSource *callee;
  bool calls_outside_root;
} TfBlock;

typedef ARRAY(TfBlock *) TfBlockList;

typedef struct {
  const Source *source;
  bool is_selected;
  bool has_candidate_keyword;
  bool may_call_local_module;
  UserNamedFile *named_file; /* nullptr unless the user named it. */
  bool is_parsed;
  const HclBody *body; /* nullptr if it is invalid or not parsed yet. */
} TfFile;

typedef struct {
  HclItem item;
  bool is_repeated; /* Another block, as in an override file, has its name and alias. */
} TfProviderBlock;

/* The values that variable files assign to a root module's variables. */
typedef struct {
  HashMap expressions;
  const char
      *invalid_file_path; /* A file that could not be read or parsed, and might set any variable. */
  const char *encrypted_file_path; /* A file that might set the variables that no other sets. */
} TfVariableValues;

struct TfModuleSource {
  const char *path; /* nullptr for text that is not on disk. */
  const char *real_path;
  bool is_outside_root; /* An explicit path reaches it through a symlink that leaves the root. */
  ARRAY(TfFile) files;
  DirectoryEntryList directory_entries;
  bool has_candidate_keyword;
  bool may_call_local_module;
  bool mentions_sensitive;

  /* Set by tf_parse_module_source. */
  bool is_parsed;
  HashMap variables; /* These map names to TfBlock, except `locals`, which maps to HclExpression. */
  HashMap outputs;
  HashMap locals;
  HashMap blocks_by_address;
  HashMap providers;          /* Maps "NAME" or "NAME.ALIAS" to TfProviderBlock. */
  HashMap required_providers; /* Maps a local name to HclExpression. */
  TfBlockList blocks;
  const HashMap *move_sources_by_target; /* Built on demand by moved.c. */
  const char *invalid_file_path;         /* A file that could not be read or parsed. */
  Findings deferred_errors; /* Reported only if the module has a match or a definite keyword. */
  Findings keywordless_file_errors; /* From files without keywords; reported only with
                                `has_undeclared_reference`. */
  bool has_undeclared_reference;

  /* Its variable files, as a root module. */
  bool has_read_default_files;
  bool has_read_lock_file;
  TfVariableValues default_file_values; /* Set by tf_read_default_variable_files. */
  TfEnvironmentFileList environment_files;
  HashMap variable_file_ids; /* The inode keys of the default files and `environment_files`. */

  HashMap locked_versions; /* Set by tf_find_locked_version, with `has_read_lock_file`. */

  /* Traversal state. */
  TfModuleSourceList callers;
  bool is_input;
  bool may_reach_matching_block;
  bool is_called;

  Locator locator; /* For the lines of its blocks, which are visited in order. */
  bool is_visited;
  bool are_literals_marked;
  bool has_produced_result; /* It produced a pool, or a finding that aborted its traversal. */
};

struct TfWalker {
  const TfQuery *query;
  Arena *arena;
  bool is_text_input; /* No file may be read. */
  bool has_explicit_files;
  HashMap explicit_files; /* The files that the user named, keyed by real directory and name. */
  HashMap module_sources; /* Keyed by real path. */
  Arena *environment_file_arena; /* Reset after each run, unless its files are still referenced. */
  TfSharedCache shared_cache;
  size_t finished_run_count;
  Arena *link_target_arena; /* For `link_targets`, which outlive discarded modules. */
  HashMap link_targets;     /* Maps real paths to TfReadRequest. */
  HashMap terragrunt_files; /* Keyed by absolute path. */
  HashMap builtin_functions;
  HashMap supplied_variables;
  TfVariableValues variable_file_values; /* From the query's variable files. */
  TfModuleSource *root_module;           /* The root module being traversed. */
};

/* Reads and caches the files of the directory `path`, which must be inside the root or under an
 * explicit path. Returns nullptr if it does not exist or, with `skips_irrelevant`, if it has
 * neither a candidate keyword nor a local module call. */
TfModuleSource *tf_read_module_source(TfWalker *walker, const char *path, bool skips_irrelevant);
TfModuleSource *tf_module_source_from_text(TfWalker *walker, const Source *source);
void tf_parse_module_source(TfWalker *walker, TfModuleSource *module_source);
/* Returns blocks that include every local module call. If nothing else in the module can matter by
 * itself, only the files with such calls are parsed, and nothing is declared. */
TfBlockList tf_parse_module_calls(TfWalker *walker, TfModuleSource *module_source);
bool tf_has_definite_keyword(const TfWalker *walker, const Source *source);
bool tf_module_has_definite_keyword(const TfWalker *walker, const TfModuleSource *module_source);
/* Returns the local module that `block` calls, without parsing it, or nullptr. */
TfModuleSource *tf_resolve_callee(TfWalker *walker, const TfModuleSource *module_source,
                                  TfBlock *block);

/* Parses `source` into `arena`. Returns nullptr after reporting a finding, such as out of memory
 * for a large file. */
const HclBody *tf_parse_source(Arena *arena, const Source *source, HclFileParser parse,
                               Findings *findings);

#endif
