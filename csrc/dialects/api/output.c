#include "dialects/api/api.h"
#include "syntax/json/json.h"

static const Dialect *get_dialect(const Provider *provider) {
  return provider->api ? provider->api->dialect : nullptr;
}

static void write_api(WriteContext *context, const PoolList *pools) {
  const Pool *pool = pools->items[0];
  const ProviderApi *api = pool->provider->api;
  PoolWriter writer = writer_start(context, api->dialect, pool);
  writer_require_field(&writer, FIELD_NAME, "name");
  if (api->require_fields) api->require_fields(&writer);
  const Node *body = writer_build_body(&writer);
  writer_finish(&writer);
  json_write(&context->out, body, true);
  buffer_append_char(&context->out, '\n');
}

const OutputFormat api_output_format = {
    .name = "api",
    .get_dialect = get_dialect,
    .help_position = 1,
    .is_single_pool = true,
    .write = write_api,
};
