/* The state and the rules of the boot check's comparisons. */
#ifndef ACCEL_RULES_DEVICE_EXPECT_EXPECTATION_H
#define ACCEL_RULES_DEVICE_EXPECT_EXPECTATION_H

#include "rules/device/expect/expect.h"

extern const Rule rule_expect_chip, rule_expect_count, rule_expect_partition, rule_expect_driver,
    rule_expect_platform, rule_expect_unchecked;

typedef struct {
  Arena *arena;
  Catalog *catalog;
  Findings *findings;
  const Snapshot *snapshot;
  const Pool *pool;
  const Capacity *capacity;
  DevicePointerArray gpus; /* One device per physical GPU. */
  ARRAY(const Machine *)
  candidate_machines; /* The pool's machine types that this machine may match. */
} ExpectationContext;

SourceLocation expectation_get_field_location(const ExpectationContext *context, FieldId field);
void expectation_report_unchecked(const ExpectationContext *context, const char *subject,
                                  const char *reason);

/* Each reports the differences, and what it cannot compare. All but the last two require a
 * non-empty `gpus`. */
void expectation_compare_chips(const ExpectationContext *context);
void expectation_compare_gpu_count(const ExpectationContext *context);
void expectation_compare_partitions(const ExpectationContext *context);
void expectation_compare_gpu_memory(const ExpectationContext *context);
void expectation_compare_platform(const ExpectationContext *context);
void expectation_compare_driver(const ExpectationContext *context);

#endif
