#include "providers/deadline/fields.h"

#include "base/strings.h"
#include "providers/deadline/provider.h"

FieldId deadline_get_capability_field(const char *name, FieldId default_field) {
  const char *colon = strchr(name, ':');
  if (colon) name = colon + 1;
  if (string_strip_prefix(name, "amount.")) return FIELD_CUSTOM_AMOUNTS;
  return string_strip_prefix(name, "attr.") ? FIELD_CUSTOM_ATTRIBUTES : default_field;
}

static FieldSet find_mode_conflicts(const Pool *pool, const Pool *group) {
  return deadline_pool_is_customer_managed(group) && !deadline_pool_is_customer_managed(pool)
             ? FIELD(MARKET)
             : 0;
}

const ProviderFields deadline_provider_fields = {
    PROVIDER_FIELD_TABLES(DEADLINE, DEADLINE_FIELDS),
    .find_mode_conflicts = find_mode_conflicts,
};
