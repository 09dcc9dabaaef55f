#include "rules/device/expect/expectation.h"

#include "rules/sources.h"

const Rule rule_expect_chip = {
    .id = "expect-chip",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine's GPUs have a chip that the pool specifies",
    .reason =
        "A workload that was sized and compiled for one chip may fail, or run slowly, on another.",
    .sources = {PROBE_MANUAL},
};

const Rule rule_expect_count = {
    .id = "expect-count",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine has as many GPUs as the pool specifies",
    .reason = "A machine can boot with a GPU missing, and then accepts jobs that require them all.",
    .sources = {PROBE_MANUAL},
};

const Rule rule_expect_partition = {
    .id = "expect-partition",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine's GPUs are partitioned as the pool specifies",
    .reason = "A job gets the memory of a MIG instance or a vGPU, not that of the chip.",
    .sources = {PROBE_MANUAL},
};

const Rule rule_expect_driver = {
    .id = "expect-driver",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary = "The machine's driver is one that the pool would install",
    .reason = "The driver determines which CUDA toolkits run. Where only its CUDA level is known "
              "and that is too new, this is a warning, as cuda-compat raises the level.",
    .sources = {PROBE_MANUAL},
};

const Rule rule_expect_platform = {
    .id = "expect-platform",
    .severity = ACCEL_SEVERITY_ERROR,
    .summary =
        "The machine has the operating system, processor and shared memory that the pool states",
    .reason = "A program is built for one system and processor. On a Jetson, the size of the "
              "module determines the GPU's memory.",
    .sources = {PROBE_MANUAL},
};

const Rule rule_expect_unchecked = {
    .id = "expect-unchecked",
    .severity = ACCEL_SEVERITY_NOTE,
    .summary = "Both the pool and the machine provide the values to compare",
    .reason = "A pool may not specify its driver, and a capture may lack MIG mode or the driver's "
              "release. Every skipped comparison is reported.",
    .sources = {PROBE_MANUAL},
};

const Rule *const expect_rules[] = {&rule_expect_chip,
                                    &rule_expect_count,
                                    &rule_expect_partition,
                                    &rule_expect_driver,
                                    &rule_expect_platform,
                                    &rule_expect_unchecked,
                                    nullptr};

SourceLocation expectation_get_field_location(const ExpectationContext *context, FieldId field) {
  return context->pool->accelerators
             ? pool_get_field_location(context->pool, context->pool->accelerators, field)
             : context->pool->location;
}

void expectation_report_unchecked(const ExpectationContext *context, const char *subject,
                                  const char *reason) {
  findings_add(context->findings, &rule_expect_unchecked, context->pool->location,
               "the %s was not compared: %s", subject, reason);
}
