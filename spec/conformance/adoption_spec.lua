-- Round-trips the Terraform GPU pools of GoogleCloudPlatform/accelerated-platforms through Lua.
-- hcl2json parses the input and the output. See docs/development.md for cloning that repository.
local command = require "spec.support.command"
local dir = require "pl.dir"
local files = require "spec.support.files"
local json = require "dkjson"
local path = require "pl.path"
local external_tools = require "spec.support.external_tools"
local shell = require "spec.support.shell"
local mapping_support = require "spec.mapping.support"

local repository = path.abspath(
  path.join(os.getenv "ACCEL_REPOSITORIES" or "build/repositories", "accelerated-platforms")
)
local hcl2json = external_tools.find_program "hcl2json"
if not (hcl2json and path.isdir(repository)) then
  return pending("adoption: run `make setup conformance`, and clone " .. repository)
end

local RESOURCE_TYPE = "google_container_node_pool"

-- Returns the node pools of the .tf files in `directory`, as pools[label][argument path] = value.
local function parse_pools(directory)
  local pools = {}
  for file in
    shell
      .get_output(directory, ("grep -l 'resource \"%s\"' *.tf"):format(RESOURCE_TYPE))
      :gmatch "[^\n]+"
  do
    local document = json.decode(shell.get_output(directory, ("%s %s"):format(hcl2json, file)))
    for label, bodies in pairs(document.resource[RESOURCE_TYPE]) do
      local arguments = mapping_support.flatten_table(bodies[1])
      for key, value in pairs(arguments) do
        -- Expressions are printed on one line, with no trailing commas.
        if value:find "${" then arguments[key] = value:gsub("%s", ""):gsub(",([%]%)}])", "%1") end
      end
      pools[label] = arguments
    end
  end
  return pools
end

local function has_gpus(arguments)
  return arguments["node_config.1.guest_accelerator.1.type"]
    or (arguments["node_config.1.machine_type"] or ""):find "^[ag][2-9]"
end

describe("the GPU pools of accelerated-platforms", function()
  local search_command = ("grep -Rl --include='*.tf' 'resource \"%s\"' . | xargs dirname | sort -u"):format(
    RESOURCE_TYPE
  )
  local pool_count = 0

  for directory in shell.get_output(repository, search_command):gmatch "[^\n]+" do
    local expected_pools = parse_pools(path.join(repository, directory))
    for label, arguments in pairs(expected_pools) do
      expected_pools[label] = has_gpus(arguments) and arguments or nil
      pool_count = pool_count + (expected_pools[label] and 1 or 0)
    end
    if next(expected_pools) then
      it("keep every argument and address in " .. directory, function()
        -- Its subdirectories are other root modules.
        local paths = dir.getfiles(path.join(repository, directory), "*.tf")
        local lua_result = command.run_json { "render", "--to=lua", table.unpack(paths) }
        local terraform_result =
          mapping_support.render({ ["pools.accel.lua"] = assert(lua_result.text) }, "terraform")
        assert.same(
          expected_pools,
          files.with_directory({ ["main.tf"] = assert(terraform_result.text) }, parse_pools)
        )
      end)
    end
  end

  it(("are found: %d"):format(pool_count), function() assert.is_true(pool_count > 0) end)
end)
