/* Runs the checks of `check --fix` on the overlay. */
#ifndef ACCEL_OPERATIONS_FIX_CHECKER_H
#define ACCEL_OPERATIONS_FIX_CHECKER_H

#include "operations/fix/edits.h"
#include "operations/observer.h"

/* Like accel_check without fixes. */
typedef accel_status (*CheckFunction)(accel_result **out, accel_context *context, InputList inputs,
                                      const accel_options *options, const CheckObserver *observer,
                                      accel_error *error);

typedef struct {
  CheckFunction check;
  accel_context *context;
  FixFiles *files;
} Checker;

/* The arguments of one check. */
typedef struct {
  InputList inputs;
  accel_options options;
} CheckScope;
typedef ARRAY(CheckScope) CheckScopeList;

/* Returns the result, which the caller owns, or raises the error of the check. If `input_error` is
 * not nullptr, it receives the message of an invalid or unreadable file, and the result is nullptr.
 */
accel_result *checker_run(const Checker *checker, const CheckScope *scope,
                          const CheckObserver *observer, const char **input_error);

/* Returns the checks that show the effects of `edits`. The first has all pools of the user's
 * inputs. If `includes_root` is set, a second has what the first omits: the rest of their root, the
 * paths of the `exclude` option, and the environments that a variable file replaced. */
CheckScopeList checker_list_scopes(const Checker *checker, Arena *arena, EditList edits,
                                   bool includes_root);

#endif
