/* Traverses Terraform modules, and calls a visitor for each instance of the blocks that match a
 * query. Evaluation is lazy. */
#ifndef ACCEL_EVAL_TERRAFORM_WALK_H
#define ACCEL_EVAL_TERRAFORM_WALK_H

#include "eval/terraform/expression.h"
#include "eval/terraform/paths.h"

/* A resource or a module call, after `count`, `for_each` and `enabled` are applied. */
struct TfInstance {
  const HclItem *block;
  const TfScope *scope;
  /* Its own or a caller's `count`, `for_each` or `enabled` yields no instance. This is then a
   * placeholder for the instance that would be created. */
  bool is_disabled;
  bool is_count_unknown;   /* Its own `count`, `for_each` or `enabled` is unknown. */
  TfModule *child_module;  /* For a call to a local module; created on demand. */
  HashMap attribute_cache; /* The attributes that other blocks have referenced. */
  const Node *parent_body; /* Cached by terraform_get_parent_body. */
};

typedef struct {
  Arena *arena; /* Reset after each visit, unless `retain_memory` is set. */
  bool retain_memory;
  bool inlines_root_values; /* Rebasing also replaces the root module's locals and variables. */
  Findings *findings;
  const Node *variables;
  const char
      *unparsed_variable_tag; /* Tag of a variable whose text is parsed as by Terraform's -var. */
  StringList variable_files;
  const Source *const *variable_file_sources; /* As in ReadContext. */
  const StringList *preceding_variable_names; /* As in ReadContext. */
  struct FileRoot *file_root;

  /* nullptr-terminated lists. A module whose text has none of `candidate_keywords` has no matching
   * block. One that also has one of `definite_keywords` certainly has one, so its syntax errors are
   * reported. */
  const char *const *candidate_keywords;
  const char *const *definite_keywords;
  /* Called for each resource, and for each call to a remote or missing module. */
  bool (*matches_block)(const HclItem *block);
  /* Returns whether the instance was relevant to the query. */
  bool (*visit)(TfRun *run, const TfInstance *instance, void *data);
  /* Called for each selected file of a module and each Terragrunt file, even if it is not parsed.
   */
  void (*visit_file)(const Source *source, void *data);
  void *data;
} TfQuery;

/* Traverses the modules that contain `paths`. If `is_explicit`, traverses only the blocks in those
 * files and the modules that they call, and reports all their syntax errors. */
void tf_walk_files(const TfQuery *query, const StringList *paths, bool is_explicit);
/* Traverses `source` as a complete module, without reading any other file. */
void tf_walk_text(const TfQuery *query, const Source *source);

/* The content of a dynamic block, and one scope for each iteration. */
typedef struct {
  const HclBody *content;
  ARRAY(TfScope) scopes;
  const TfValue *unknown_collection; /* Set if the iteration count is unknown; `scopes` then has
                             one, with an unknown iterator. */
} TfDynamicExpansion;

TfDynamicExpansion tf_expand_dynamic_block(TfRun *run, const TfScope *scope,
                                           const HclItem *dynamic_block);

/* Returns the resource whose attribute `expression` reads, or nullptr. */
const TfInstance *tf_find_referenced_instance(TfRun *run, const TfScope *scope,
                                              const HclExpression *expression);
/* Returns the argument `name` in the `lifecycle` of `block`, or nullptr. */
const HclExpression *tf_find_lifecycle_argument(const HclItem *block, const char *name);
/* Returns OpenTofu's `enabled` argument, or nullptr. */
static inline const HclExpression *tf_find_enabled_argument(const HclItem *block) {
  return tf_find_lifecycle_argument(block, "enabled");
}
/* Returns the `source` attribute of a module block, or nullptr. */
const char *tf_get_module_source_attribute(const HclItem *block);

#endif
