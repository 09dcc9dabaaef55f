#include "dialects/api/api.h"
#include "dialects/lua/lua.h"
#include "dialects/terraform/terraform.h"

const OutputFormat *const shared_output_formats[] = {
    &api_output_format,
    &lua_output_format,
    &terraform_output_format,
    nullptr,
};
