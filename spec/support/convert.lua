-- Converts an API request body to another dialect, independently of accel's own renderers.
local convert = {}

local function get_sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

local function format_scalar(value)
  if type(value) == "table" then return "[]" end
  if type(value) ~= "string" or value:find "^%a[%w._/-]+$" then return tostring(value) end
  return "'" .. value:gsub("'", "''") .. "'"
end

local function is_non_empty_table(value) return type(value) == "table" and next(value) ~= nil end

local function append_yaml_lines(lines, value, prefix, indent)
  if not is_non_empty_table(value) then
    lines[#lines + 1] = prefix .. format_scalar(value)
  elseif value[1] then
    for _, item in ipairs(value) do
      append_yaml_lines(lines, item, prefix .. "- ", indent .. "  ")
      prefix = indent
    end
  else
    for _, key in ipairs(get_sorted_keys(value)) do
      local member = value[key]
      local child_indent = is_non_empty_table(member) and member[1] and indent or indent .. "  "
      if is_non_empty_table(member) then lines[#lines + 1] = prefix .. key .. ":" end
      append_yaml_lines(
        lines,
        member,
        is_non_empty_table(member) and child_indent or prefix .. key .. ": ",
        child_indent
      )
      prefix = indent
    end
  end
end

-- Returns block-style YAML with sorted keys, as gcloud and kubectl print it.
function convert.to_yaml(value, indent)
  local lines = {}
  append_yaml_lines(lines, value, indent or "", indent or "")
  return table.concat(lines, "\n") .. "\n"
end

local function to_pascal_case(value)
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, member in pairs(value) do
    copy[type(key) == "string" and key:gsub("^%l", string.upper) or key] = to_pascal_case(member)
  end
  return copy
end

function convert.to_fleet_resource(fleet)
  return { Type = "AWS::Deadline::Fleet", Properties = to_pascal_case(fleet) }
end

-- Returns the first accelerator of `pool` as a flat table, with counts converted to numbers.
local function flatten_accelerator(pool)
  local accelerator = pool.config.accelerators[1]
  local sharing = accelerator.gpuSharingConfig or {}
  return {
    type = accelerator.acceleratorType,
    count = tonumber(accelerator.acceleratorCount),
    partition = accelerator.gpuPartitionSize,
    strategy = sharing.gpuSharingStrategy,
    clients = sharing.maxSharedClientsPerGpu and tonumber(sharing.maxSharedClientsPerGpu),
    driver = (accelerator.gpuDriverInstallationConfig or {}).gpuDriverVersion,
  }
end

local function nil_if_empty(map) return next(map) and map or nil end

function convert.to_config_connector(pool)
  local gpu, config = flatten_accelerator(pool), pool.config
  return {
    apiVersion = "container.cnrm.cloud.google.com/v1beta1",
    kind = "ContainerNodePool",
    metadata = { name = pool.name },
    spec = {
      clusterRef = { name = "main" },
      location = "us-central1",
      version = pool.version,
      nodeLocations = pool.locations,
      initialNodeCount = pool.initialNodeCount,
      autoscaling = pool.autoscaling and { maxNodeCount = pool.autoscaling.maxNodeCount },
      nodeConfig = {
        machineType = config.machineType,
        imageType = config.imageType,
        diskType = config.diskType,
        spot = config.spot,
        guestAccelerator = {
          {
            type = gpu.type,
            count = gpu.count,
            gpuPartitionSize = gpu.partition,
            gpuSharingConfig = nil_if_empty {
              gpuSharingStrategy = gpu.strategy,
              maxSharedClientsPerGpu = gpu.clients,
            },
            gpuDriverInstallationConfig = nil_if_empty { gpuDriverVersion = gpu.driver },
          },
        },
      },
    },
  }
end

local function to_kebab_case(text) return text and text:lower():gsub("_", "-") end

function convert.to_compute_class(pool)
  local gpu, config = flatten_accelerator(pool), pool.config
  local priority = {
    machineType = config.machineType,
    spot = config.spot,
    gpu = {
      type = gpu.type,
      count = gpu.count,
      driverVersion = to_kebab_case(gpu.driver),
      gpuSharing = nil_if_empty {
        gpuPartitionSize = gpu.partition,
        sharingStrategy = gpu.strategy,
        maxSharedClientsPerGPU = gpu.clients,
      },
    },
  }
  local image = config.imageType and config.imageType:lower()
  return {
    apiVersion = "cloud.google.com/v1",
    kind = "ComputeClass",
    metadata = { name = pool.name },
    spec = {
      priorities = { priority },
      nodePoolConfig = nil_if_empty { imageType = image, nodeVersion = pool.version },
    },
  }
end

local function format_assignments(map, format, separator)
  local items = {}
  for _, key in ipairs(get_sorted_keys(map)) do
    items[#items + 1] = format:format(key, map[key])
  end
  return table.concat(items, separator)
end

-- `command_group` is "node-pools" or "clusters".
function convert.to_gcloud(pool, command_group)
  local gpu, config = flatten_accelerator(pool), pool.config
  local flags = {
    ["machine-type"] = config.machineType,
    ["image-type"] = config.imageType,
    ["num-nodes"] = pool.initialNodeCount,
    ["node-locations"] = pool.locations and table.concat(pool.locations, ","),
    accelerator = format_assignments({
      type = gpu.type,
      count = gpu.count,
      ["gpu-partition-size"] = gpu.partition,
      ["gpu-sharing-strategy"] = to_kebab_case(gpu.strategy),
      ["max-shared-clients-per-gpu"] = gpu.clients,
      ["gpu-driver-version"] = to_kebab_case(gpu.driver),
    }, "%s=%s", ","),
  }
  local command = "gcloud container %s create %s \\\n  %s%s\n"
  local flag_text = format_assignments(flags, "--%s=%s", " \\\n  ")
  return command:format(command_group, pool.name, flag_text, config.spot and " --spot" or "")
end

return convert
