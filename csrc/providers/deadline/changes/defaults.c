#include "providers/deadline/changes/defaults.h"

#include "providers/deadline/catalog.h"
#include "providers/deadline/fields.h"

static void set_default_integer(Pool *pool, FieldId field_id, int integer) {
  if (integer) pool_set_default(pool, nullptr, field_id, field_make_integer(integer, nullptr));
}

void deadline_apply_service_defaults(RuleContext *context, Pool *pool, const Capacity *) {
  if (string_equal(pool->fields[FIELD_DESCRIPTION].string, ""))
    pool_set_field(pool, nullptr, FIELD_DESCRIPTION, (Field){});
  if (deadline_pool_is_customer_managed(pool)) return;
  const DeadlineLimits *limits = catalog_get_deadline_limits(context->catalog);
  set_default_integer(pool, FIELD_VOLUME_SIZE, limits->default_volume_size_gib);
  set_default_integer(pool, FIELD_VOLUME_IOPS, limits->default_volume_iops);
  set_default_integer(pool, FIELD_VOLUME_THROUGHPUT, limits->default_volume_throughput_mib);
  for (Accelerator *selection = pool->accelerators; selection; selection = selection->next)
    pool_set_default(pool, selection, FIELD_RUNTIME, field_make_string("latest", nullptr));
  if (pool->accelerators) set_default_integer(pool, FIELD_COUNT_MIN, 1);
}
