#include "operations/quota_keys.h"

#include "catalog/chips.h"
#include "operations/operation.h"
#include "report/summary.h"
#include "rules/prices.h"
#include "rules/regions.h"

static StringList list_keys(const RuleContext *context, const Provider *provider,
                            const char *level) {
  StringList keys = {};
  if (string_equal(level, "chip")) {
    LIST_FOREACH (Chip, chip, catalog_get_chips(context->catalog))
      *ARRAY_PUSH(context->arena, &keys) = chip->id;
  } else if (string_equal(level, "market")) {
    keys = provider_list_markets(context->arena, provider);
  } else if (provider->regions) {
    keys = provider->regions->list_regions(context->arena, context->catalog);
  }
  return keys;
}

static void add_keys(Operation *operation, const void *arguments) {
  const Request *request = arguments;
  const RuleContext *context = &operation->rule_context;
  const Provider *provider = provider_find(request_get_string_operand(request, 0));
  if (!provider) RAISE_ERROR(context->arena, ACCEL_ERROR_USAGE, "expected a provider's name");
  const StringList keys = list_keys(context, provider, request_get_string_operand(request, 1));
  summary_add_names(operation->output_arena, operation->result_value, "keys",
                    (NameList){keys.items, keys.count});
}

accel_status quota_keys_run_request(Request *request) {
  return operation_run(&request->result, request->context, &request->options, &request->error,
                       nullptr, add_keys, request);
}

const Node *quota_keys_get_list(Request *request) {
  return node_get(request_get_value_or_raise(request), "keys");
}
