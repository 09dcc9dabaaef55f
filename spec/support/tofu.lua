-- Runs OpenTofu with the google provider, without network access.
local external_tools = require "spec.support.external_tools"
local files = require "spec.support.files"
local json = require "dkjson"
local path = require "pl.path"
local shell = require "spec.support.shell"

local tofu_directory, python_directory =
  external_tools.find_directory "tofu", external_tools.find_directory "sdk"

local PROVIDER_SOURCE = "registry.terraform.io/hashicorp/google"

local tofu = {
  is_installed = tofu_directory ~= nil and python_directory ~= nil,
  PROVIDER_SOURCE = PROVIDER_SOURCE,
  REQUIRED_PROVIDERS_BLOCK = ('terraform {\nrequired_providers {\ngoogle = { source = "%s" }\n}\n}\n'):format(
    PROVIDER_SOURCE
  ),
  PROVIDER_BLOCK = 'provider "google" {\nproject = "p"\nzone = "us-central1-a"\naccess_token = "none"\n}\n',
}

local PRELUDE = [[
export TF_CLI_CONFIG_FILE=/dev/null TF_CLI_ARGS=-no-color TOFU=%s
tofu() { unshare -rn "$TOFU/bin/tofu" "$@"; }
init() { tofu init -plugin-dir="$TOFU/plugins" >/dev/null; }
plan() { TF_CLI_ARGS_plan="-refresh=false $*" unshare -rn %s/bin/python %s "$TOFU/bin/tofu" 2>/dev/null; }
]]

-- Returns the output of `script` in a directory of `file_contents`. It may call `tofu`; `init`,
-- which installs the provider; and `plan [FLAG...]`, which prints a plan as JSON without a refresh.
function tofu.run_script(file_contents, script)
  local prelude =
    PRELUDE:format(tofu_directory, python_directory, path.abspath "spec/conformance/tofu_plan.py")
  return files.with_directory(
    file_contents,
    function(directory) return shell.get_output(directory, prelude .. script) end
  )
end

-- Returns the text of a state in which the root module of `file_contents` is deployed with its
-- planned values. `complete_resource` adds to each resource what the server would.
function tofu.make_state(file_contents, complete_resource)
  local plan, resources = json.decode(tofu.run_script(file_contents, "init; plan")), {}
  for _, planned in ipairs(plan.planned_values.root_module.resources) do
    planned.values.id = "id"
    local resource = {
      mode = "managed",
      type = planned.type,
      name = planned.name,
      provider = ('provider["%s"]'):format(PROVIDER_SOURCE),
      instances = {
        {
          index_key = planned.index,
          schema_version = planned.schema_version,
          attributes = planned.values,
        },
      },
    }
    complete_resource(resource, planned.values)
    table.insert(resources, resource)
  end
  return json.encode { version = 4, serial = 1, resources = resources }
end

return tofu
