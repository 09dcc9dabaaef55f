-- The fastest baseline: a special-purpose script on lua-cjson, with five rules per provider and no
-- source locations or hints. It supports only the pools that generate.lua writes.
-- usage: lua5.4 bench/baseline.lua FILE
local cjson = require "cjson"

local function make_set(...)
  local members = {}
  for _, member in ipairs { ... } do
    members[member] = true
  end
  return members
end

local PARTITIONS_80GB = make_set("1g.10gb", "2g.20gb", "3g.40gb", "7g.80gb")
local GKE_GPUS = {
  ["nvidia-tesla-v100"] = {
    gpu_counts_by_machine = { ["n1-standard-8"] = make_set("1", "2", "4", "8") },
    partitions = {},
  },
  ["nvidia-l4"] = {
    gpu_counts_by_machine = {
      ["g2-standard-8"] = make_set "1",
      ["g2-standard-24"] = make_set "2",
      ["g2-standard-96"] = make_set "8",
    },
    partitions = {},
  },
  ["nvidia-tesla-a100"] = {
    gpu_counts_by_machine = { ["a2-highgpu-1g"] = make_set "1", ["a2-highgpu-4g"] = make_set "4" },
    partitions = make_set("1g.5gb", "2g.10gb", "3g.20gb", "7g.40gb"),
  },
  ["nvidia-a100-80gb"] = {
    gpu_counts_by_machine = { ["a2-ultragpu-2g"] = make_set "2" },
    partitions = PARTITIONS_80GB,
  },
  ["nvidia-h100-80gb"] = {
    gpu_counts_by_machine = { ["a3-highgpu-8g"] = make_set "8" },
    partitions = PARTITIONS_80GB,
  },
}

local GPU_COUNTS_BY_FLEET_CHIP =
  { t4 = make_set(1, 4, 8), a10g = make_set(1, 4, 8), l40s = make_set(1, 4, 8) }
local VALID_RUNTIMES = make_set("latest", "grid:r580", "grid:r595")

local function find_accelerator_error(machine, accelerator)
  local gpu = GKE_GPUS[accelerator.acceleratorType]
  if not gpu then return "type" end
  local valid_counts, partition = gpu.gpu_counts_by_machine[machine], accelerator.gpuPartitionSize
  if not valid_counts then return "machine" end
  if not valid_counts[accelerator.acceleratorCount] then return "count" end
  if partition and not gpu.partitions[partition] then return "partition" end
  local sharing = accelerator.gpuSharingConfig
  local max_shared_clients = sharing and tonumber(sharing.maxSharedClientsPerGpu)
  if max_shared_clients and (max_shared_clients < 2 or max_shared_clients > 48) then
    return "clients"
  end
end

local function find_fleet_error(managed_config)
  if managed_config.instanceMarketOptions.type == "wait-and-save" then return "market" end
  local capabilities, seen_chips = managed_config.instanceCapabilities.acceleratorCapabilities, {}
  for _, selection in ipairs(capabilities.selections) do
    local valid_counts = GPU_COUNTS_BY_FLEET_CHIP[selection.name]
    if not valid_counts then return "chip" end
    if not VALID_RUNTIMES[selection.runtime] then return "runtime" end
    if not valid_counts[capabilities.count.max] then return "count" end
    if seen_chips[valid_counts] then return "duplicate" end
    seen_chips[valid_counts] = true
  end
end

local is_valid = true
local function report_error(name, error_kind)
  is_valid = false
  io.write(name, ": ", error_kind, "\n")
end

local document = cjson.decode(assert(io.open(arg[1], "rb")):read "a")
for _, pool in ipairs(document.nodePools or {}) do
  for _, accelerator in ipairs(pool.config.accelerators) do
    local error_kind = find_accelerator_error(pool.config.machineType, accelerator)
    if error_kind then report_error(pool.name, error_kind) end
  end
end
for _, fleet in ipairs(document.fleets or {}) do
  local error_kind = find_fleet_error(fleet.configuration.serviceManagedEc2)
  if error_kind then report_error(fleet.displayName, error_kind) end
end
os.exit(is_valid)
