#include "model/field.h"

const ProviderFields common_provider_fields = {
    .field_table = (const FieldInfo[]){COMMON_FIELDS(AS_FIELD_INFO)},
    .field_count = COMMON_FIELD_COUNT,
};

bool field_set_pop_ordered(const Provider *provider, FieldSet *set, FieldId *id) {
  const ProviderFields *fields = provider_get_fields(provider);
  for (size_t i = 0; *set && i < fields->report_order_length; i++) {
    *id = fields->report_order[i];
    if (!(*set & FIELD_BIT(*id))) continue;
    *set &= ~FIELD_BIT(*id);
    return true;
  }
  return field_set_pop(set, id);
}
