/* One instance of a module: the values of its variables, locals, resources and module calls. */
#ifndef ACCEL_EVAL_TERRAFORM_MODULE_H
#define ACCEL_EVAL_TERRAFORM_MODULE_H

#include "eval/terraform/module_source.h"

/* The values that a wrapper such as Terragrunt passes to a root module. They include
 * those of its default variable files. */
typedef struct {
  const TfValue *map;               /* nullptr if there are none. */
  const TfValue *unknown_remainder; /* If set, the value of each variable that `map` lacks. */
} TfInputValues;

struct TfModule {
  TfModuleSource *source;
  const TfInstance *call_instance;       /* nullptr for the root module. */
  TfVariableValues variable_file_values; /* For the root module: those of its environment. */
  TfInputValues input_values;
  /* If set, replaces tf_call_function for the module's expressions. */
  const TfValue *(*call_function)(TfRun *run, TfModule *module, const char *name,
                                  TfEntries *arguments);
  int call_depth;
  TfScope scope;
  HashMap variable_cache;
  HashMap local_cache;
  HashMap expansion_cache;
  HashMap rebase_cache; /* Used by rebase.c. */
};

typedef struct {
  ARRAY(TfInstance *) instances;
  const TfValue *reference_value; /* The value of a reference to the block. */
} TfBlockExpansion;

TfModule *tf_module_new(TfRun *run, TfModuleSource *module_source, const TfInstance *call_instance);
/* Returns the module that `instance` calls, or nullptr unless it is a local module. */
TfModule *tf_get_child_module(TfRun *run, TfInstance *instance);

/* The properties of an input variable. Each expression may be nullptr. */
typedef struct {
  bool is_declared;
  const HclExpression *type;
  const HclExpression *default_value;
  const HclExpression *sensitive_argument;
  bool is_nullable; /* If false, null is replaced by the default. */
  bool is_sensitive;
} TfVariableDeclaration;

TfVariableDeclaration tf_get_variable_declaration(const TfModule *module, const char *name);

/* The definition of a resource's argument or a module's output. */
typedef struct {
  const HclExpression *expression; /* nullptr if there is none. */
  const TfScope *scope;
  bool is_output;
  bool is_sensitive;
} TfAttributeDefinition;

TfAttributeDefinition tf_find_attribute_definition(TfRun *run, TfInstance *instance,
                                                   const char *name);

/* Returns the value of `prefix.name`, such as var.gpu, local.pools or
 * TYPE.NAME. */
const TfValue *tf_resolve_reference(TfRun *run, TfModule *module, const char *prefix,
                                    const char *name);
/* Returns a resource's attribute or a module's output. */
const TfValue *tf_get_instance_attribute(TfRun *run, TfInstance *instance, const char *name);

/* Applies the `count` or `for_each` of `block`, and caches the result. If the instance count is
 * zero or unknown, creates a placeholder instance. */
const TfBlockExpansion *tf_expand_block(TfRun *run, TfModule *module, TfBlock *block);
/* Returns the unknown value of `name`, which depends on itself. */
const TfValue *tf_new_cycle_unknown(TfRun *run, const char *name);

/* Returns the hint for a value that the file at `path` might have supplied. */
const char *tf_format_invalid_file_hint(TfRun *run, const char *path);

#endif
