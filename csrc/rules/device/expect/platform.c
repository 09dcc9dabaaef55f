#include <inttypes.h>

#include "base/number.h"
#include "catalog/chips.h"
#include "rules/device/expect/expectation.h"

static void compare_platform_field(const ExpectationContext *context, FieldId id,
                                   const char *actual) {
  const char *expected = context->pool->fields[id].string,
             *field_name = pool_get_field_info(context->pool, id)->display_name;
  if (!expected || string_equal(expected, actual)) return;
  if (!actual)
    expectation_report_unchecked(context, field_name, "the machine does not report it");
  else
    findings_add(context->findings, &rule_expect_platform,
                 pool_get_field_location(context->pool, nullptr, id),
                 "the pool's %s is %s, but the machine's is %s", field_name, expected,
                 string_quote(context->arena, actual));
}

static void report_unchecked_size(const ExpectationContext *context, const char *subject,
                                  int64_t reported_size) {
  expectation_report_unchecked(context, subject,
                               reported_size ? "the reported value may be a container's limit"
                                             : "the machine does not report it");
}

/* Compares the RAM only if the GPU shares it. */
static void compare_machine_size(const ExpectationContext *context, const Machine *machine) {
  const Device *gpu = context->gpus.items[0];
  const int64_t actual_mib = gpu->attributes[DEVICE_MEMORY_BYTES] / MIB;
  if (machine->vcpu_count) report_unchecked_size(context, "vCPU count", context->snapshot->vcpus);
  if (!machine->ram_mib || !string_equal(machine->chip_id, gpu->chip_id)) return;
  if (actual_mib <= 0 || !catalog_find_chip(context->catalog, gpu->chip_id)->shares_system_memory)
    report_unchecked_size(context, "RAM", context->snapshot->ram_bytes);
  else if (shared_memory_round_to_module_mib(actual_mib) !=
           shared_memory_round_to_module_mib(machine->ram_mib))
    findings_add(context->findings, &rule_expect_platform,
                 expectation_get_field_location(context, FIELD_GPU),
                 "the pool's RAM is %s, but the machine has %" PRId64 " MiB",
                 size_format(context->arena, machine->ram_mib * MIB), actual_mib);
}

void expectation_compare_platform(const ExpectationContext *context) {
  compare_platform_field(context, FIELD_OS, snapshot_get_os(context->snapshot));
  compare_platform_field(context, FIELD_ARCH, snapshot_get_arch(context->snapshot));
  LIST_FOREACH (Machine, machine, context->capacity->machines)
    compare_machine_size(context, machine);
}
