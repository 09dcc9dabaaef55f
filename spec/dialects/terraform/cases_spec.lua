-- Every case that Terraform can express, in each file format.
local cases = require "spec.support.cases"
local files = require "spec.support.files"
local json = require "dkjson"
local tablex = require "pl.tablex"
local verdicts = require "spec.support.verdicts"

local TERRAFORM_KEY_BY_API_KEY = {
  config = "node_config",
  locations = "node_locations",
  accelerators = "guest_accelerator",
  acceleratorType = "type",
  acceleratorCount = "count",
  serviceManagedEc2 = "service_managed_ec_2",
}

local function convert_to_snake_case(value)
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, member in pairs(value) do
    if type(key) == "string" then
      key = TERRAFORM_KEY_BY_API_KEY[key] or key:gsub("%u", "_%0"):lower()
    end
    copy[key] = convert_to_snake_case(member)
  end
  return copy
end

local function is_map(value) return type(value) == "table" and next(value) and not value[1] end

-- JSON is an HCL expression too.
local function format_hcl(header, body, uses_blocks)
  local lines = { header .. " {" }
  for key, value in tablex.sort(body) do
    local map = uses_blocks and type(value) == "table" and (is_map(value[1]) and value[1] or value)
    table.insert(
      lines,
      is_map(map) and format_hcl(key, map, true) or key .. " = " .. json.encode(value)
    )
  end
  return table.concat(lines, "\n") .. "\n}\n"
end

local function wrap_blocks_in_lists(body)
  return tablex.map(function(value)
    if type(value) == "table" and is_map(value[1]) then value = value[1] end
    return is_map(value) and { wrap_blocks_in_lists(value) } or value
  end, body)
end

local RESOURCE_TYPE_BY_PROVIDER =
  { gke = "google_container_node_pool", deadline = "awscc_deadline_fleet" }

local serializers_by_provider = { gke = {}, deadline = {} }

for provider, resource_type in pairs(RESOURCE_TYPE_BY_PROVIDER) do
  local uses_blocks = provider == "gke"
  local function make_resource(body)
    return {
      address = resource_type .. ".a",
      type = resource_type,
      values = uses_blocks and wrap_blocks_in_lists(body) or body,
    }
  end
  local serializers = serializers_by_provider[provider]
  serializers["resource.tf"] = function(body)
    return format_hcl(('resource "%s" "a"'):format(resource_type), body, uses_blocks)
  end
  serializers["resource.tf.json"] = function(body)
    return { resource = { [resource_type] = { a = body } } }
  end
  serializers["state.json"] = function(body)
    return {
      format_version = "1.0",
      values = { root_module = { resources = { make_resource(body) } } },
    }
  end
  serializers["plan.json"] = function(body)
    local change = {
      type = resource_type,
      change = { actions = { "create" }, after = make_resource(body).values },
    }
    return { format_version = "1.2", resource_changes = { change } }
  end
end

local CLUSTER_HEADER = 'resource "google_container_cluster" "a"'

serializers_by_provider.gke["inline-pool.tf"] = function(body)
  return format_hcl(CLUSTER_HEADER, { node_pool = body }, true)
end
serializers_by_provider.gke["default-pool.tf"] = function(body)
  return format_hcl(CLUSTER_HEADER, body, true)
end
serializers_by_provider.gke["module.tf"] = function(body)
  local gpu = body.node_config.guest_accelerator[1]
  local pool = tablex.union(body.node_config, {
    name = body.name,
    disk_type = "pd-balanced",
    accelerator_type = gpu.type,
    accelerator_count = gpu.count,
    gpu_partition_size = gpu.gpu_partition_size,
  })
  pool.guest_accelerator = nil
  tablex.update(pool, gpu.gpu_sharing_config or {})
  tablex.update(pool, gpu.gpu_driver_installation_config or {})
  local source = "terraform-google-modules/kubernetes-engine/google"
  return format_hcl('module "gke"', { source = source, node_pools = { pool } })
end

for provider, serializers in tablex.sort(serializers_by_provider) do
  for file_name, serialize in tablex.sort(serializers) do
    describe(("%s in %s:"):format(provider, file_name), function()
      for _, case in ipairs(cases.get_for_dialect(provider, "terraform")) do
        it(case.name, function()
          local text = serialize(convert_to_snake_case(case.body))
          files.with_directory(
            { [file_name] = type(text) == "table" and json.encode(text) or text },
            function(directory)
              verdicts.check(directory .. "/" .. file_name, case.as_of):assert_case(case)
            end
          )
        end)
      end
    end)
  end
end
