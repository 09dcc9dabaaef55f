#include "providers/deadline/dialects/cloudformation/stack_region.h"

#include "base/caller.h"
#include "mapping/writer.h"
#include "providers/deadline/dialects/cloudformation/fleet.h"
#include "providers/deadline/fields.h"

const Rule rule_implied_region = {
    .id = "implied-region",
    .severity = ACCEL_SEVERITY_WARNING,
    .summary = "All the fleets of a rendered template state its Region, or none does",
    .reason = "A stack has one Region, so a fleet that states none is deployed to that of the "
              "others. It may be meant for the default Region of a provider block or a profile.",
    .sources = {"docs/reference/availability.md"},
};

/* Returns false if the Regions of two fleets are, or may be, different. */
static bool have_same_region(const Field *a, const Field *b) {
  if (field_is_set(a) || field_is_set(b)) return string_equal(a->string, b->string);
  if (node_is(a->origin, NODE_UNKNOWN) && node_is(b->origin, NODE_UNKNOWN))
    return string_equal(a->origin->text, b->origin->text);
  return node_equal(a->origin, b->origin);
}

static const char *describe_region(const Field *region) {
  return region->string ? region->string : "an unknown Region";
}

bool cloudformation_resolve_stack_region(WriteContext *context, const PoolList *pools,
                                         const char **name) {
  const Field *stack_region = nullptr;
  const Pool *pool_without_region = nullptr;
  for (size_t i = 0; i < pools->count; i++) {
    const Pool *pool = pools->items[i];
    const Field *region = &pool->fields[FIELD_REGION];
    if (region->state == STATE_ABSENT) {
      if (!pool_without_region) pool_without_region = pool;
    } else if (!stack_region) {
      stack_region = region;
    } else if (!have_same_region(stack_region, region)) {
      PoolWriter writer = writer_start(context, &cloudformation_dialect, pool);
      writer_report_error(
          &writer, pool_get_field_location(pool, nullptr, FIELD_REGION),
          "a stack has one Region, but this fleet is in %s and an earlier one in %s",
          describe_region(region), describe_region(stack_region));
      findings_set_hint(context->findings, "render a template for each Region, with %s",
                        caller_format_option(context->arena, OPTION_REGION));
      return false;
    }
  }
  *name = stack_region ? stack_region->string : nullptr;
  if (stack_region && pool_without_region) {
    PoolWriter writer = writer_start(context, &cloudformation_dialect, pool_without_region);
    writer_add_finding(&writer, &rule_implied_region, (SourceLocation){},
                       "the fleet states no Region, but shares a stack with a fleet in %s",
                       describe_region(stack_region));
    findings_set_hint(context->findings, "state the Region of every fleet, or pass %s",
                      caller_format_option(context->arena, OPTION_REGION));
  }
  return true;
}
