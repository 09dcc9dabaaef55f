/* Keeps a pool's sensitive values out of its findings, whichever rule made them. */
#ifndef ACCEL_MODEL_REDACT_H
#define ACCEL_MODEL_REDACT_H

#include "document/findings.h"
#include "model/pool.h"

/* Shown instead of a sensitive name. */
#define REDACTED_NAME "(sensitive value)"

static inline bool pool_has_sensitive_name(const Pool *pool) {
  const Field *name = &pool->fields[FIELD_NAME];
  return name->string && node_is_sensitive(name->origin);
}

/* Returns the pool's name, redacted if it is sensitive, or nullptr. */
static inline const char *pool_get_display_name(const Pool *pool) {
  return pool_has_sensitive_name(pool) ? REDACTED_NAME : pool->fields[FIELD_NAME].string;
}

/* Returns the fields that have a sensitive value, on the pool or on any of its accelerators. */
FieldSet pool_get_sensitive_fields(const Pool *pool);

/* Returns whether the pool's capacity would reveal a sensitive value. */
bool pool_has_sensitive_provisioning_field(const Pool *pool);

/* Redacts the findings from `pool->first_finding_index` on that quote a sensitive value of the
 * pool, or that a rule may have computed from one. */
void pool_redact_findings(const Pool *pool, Findings *findings);
/* Redacts only the findings that quote a sensitive value of one of `pools`, among all of
 * `findings`. Use it for findings about several pools. */
void pool_redact_quoting_findings(const Pool *const *pools, size_t pool_count, Findings *findings);
/* Attributes the last of `findings`, which a host added after the pools were checked, to `pool`,
 * and redacts it if it quotes a sensitive value. `pool_index` distinguishes the pools. */
void pool_adopt_last_finding(const Pool *pool, size_t pool_index, Findings *findings);

#endif
