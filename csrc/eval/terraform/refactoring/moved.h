/* Follows `moved` blocks backward, from an instance's address to those that it had before. */
#ifndef ACCEL_EVAL_TERRAFORM_REFACTORING_MOVED_H
#define ACCEL_EVAL_TERRAFORM_REFACTORING_MOVED_H

#include "eval/terraform/module.h"

/* A module instance that contains the address. */
typedef struct {
  TfModuleSource *source;
  size_t
      prefix_length; /* Of the part of the address that names it, with its dot; 0 for the root. */
} TfAddressScope;
typedef ARRAY(TfAddressScope) TfAddressScopes;

/* Returns the canonical text of the address `term`, which may be a string that contains one.
 * Returns nullptr if `term` is nullptr or is no address. */
const char *tf_format_address(Arena *arena, const HclExpression *term);

/* Returns the addresses that the `moved` blocks of `scopes` move to `address`, nearest first. */
StringList tf_list_former_addresses(TfRun *run, const char *address, TfAddressScopes scopes);

#endif
