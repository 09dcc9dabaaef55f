-- Generates pools in the providers' API formats. The same index always gives the same pool, and an
-- invalid pool has exactly one error.
local pools = {}

local PARTITIONS_40GB = { "1g.5gb", "2g.10gb", "3g.20gb", "7g.40gb" }
local PARTITIONS_80GB = { "1g.10gb", "2g.20gb", "3g.40gb", "7g.80gb" }
local GKE_CONFIGURATIONS = {
  { "nvidia-tesla-v100", "n1-standard-8", 1 },
  { "nvidia-tesla-v100", "n1-standard-8", 4 },
  { "nvidia-l4", "g2-standard-8", 1 },
  { "nvidia-l4", "g2-standard-24", 2 },
  { "nvidia-l4", "g2-standard-96", 8 },
  { "nvidia-tesla-a100", "a2-highgpu-1g", 1, PARTITIONS_40GB },
  { "nvidia-tesla-a100", "a2-highgpu-4g", 4, PARTITIONS_40GB },
  { "nvidia-a100-80gb", "a2-ultragpu-2g", 2, PARTITIONS_80GB },
  { "nvidia-h100-80gb", "a3-highgpu-8g", 8, PARTITIONS_80GB },
}
local GKE_ERROR_KINDS = { "type", "machine", "count", "partition", "clients" }

local FLEET_CHIP_LISTS =
  { { "t4" }, { "a10g" }, { "l40s" }, { "a10g", "l40s" }, { "t4", "a10g", "l40s" } }
local FLEET_ERROR_KINDS = { "chip", "runtime", "market", "count", "duplicate" }

local function choose_random(list) return list[math.random(#list)] end

local function seed_and_choose_error(index, is_invalid, error_kinds)
  math.randomseed(index)
  return is_invalid and choose_random(error_kinds)
end

---@param index integer
---@param is_invalid boolean?
---@return table
function pools.make_gke_pool(index, is_invalid)
  local error_kind = seed_and_choose_error(index, is_invalid, GKE_ERROR_KINDS)
  local gpu, machine, gpu_count, partitions = table.unpack(choose_random(GKE_CONFIGURATIONS))
  local partition = partitions and math.random() < 0.4 and choose_random(partitions) or nil
  local max_shared_clients = error_kind == "clients" and 100
    or math.random() < 0.3 and math.random(2, 48)
    or nil
  local accelerator = {
    acceleratorCount = tostring(error_kind == "count" and 3 or gpu_count),
    acceleratorType = error_kind == "type" and "nvidia-t4" or gpu,
    gpuPartitionSize = error_kind == "partition" and "1g.6gb" or partition,
    gpuSharingConfig = max_shared_clients and {
      maxSharedClientsPerGpu = tostring(max_shared_clients),
      gpuSharingStrategy = "TIME_SHARING",
    },
    gpuDriverInstallationConfig = { gpuDriverVersion = choose_random { "DEFAULT", "LATEST" } },
  }
  return {
    name = "pool-" .. index,
    initialNodeCount = 1,
    locations = { "us-central1-a" },
    config = {
      machineType = error_kind == "machine" and "e2-standard-8" or machine,
      diskSizeGb = 100,
      accelerators = { accelerator },
    },
    autoscaling = { enabled = true, maxNodeCount = math.random(64) },
  }
end

---Returns a GKE pool with the fields that the server adds in a describe response.
---@param index integer
---@param is_invalid boolean?
---@return table
function pools.make_gke_pool_with_server_fields(index, is_invalid)
  local pool = pools.make_gke_pool(index, is_invalid)
  local config, zone_path = pool.config, "projects/bench/zones/us-central1-a"
  config.diskType, config.imageType = "pd-balanced", "COS_CONTAINERD"
  config.labels = { team = "team-" .. index % 20, tier = "gpu" }
  config.metadata = { ["disable-legacy-endpoints"] = "true" }
  config.oauthScopes = { "https://www.googleapis.com/auth/cloud-platform" }
  config.serviceAccount = "default"
  config.shieldedInstanceConfig = { enableIntegrityMonitoring = true }
  config.taints = { { effect = "NO_SCHEDULE", key = "nvidia.com/gpu", value = "present" } }
  pool.etag = ("%016x"):format(math.random(0))
  pool.instanceGroupUrls = {
    ("https://www.googleapis.com/compute/v1/%s/instanceGroupManagers/%s"):format(
      zone_path,
      pool.name
    ),
  }
  pool.management = { autoRepair = true, autoUpgrade = true }
  pool.maxPodsConstraint = { maxPodsPerNode = "110" }
  pool.networkConfig = { podIpv4CidrBlock = "10.4.0.0/14", podRange = "pods" }
  pool.podIpv4CidrSize = 24
  pool.selfLink = ("https://container.googleapis.com/v1/%s/nodePools/%s"):format(
    zone_path,
    pool.name
  )
  pool.status, pool.version = "RUNNING", "1.33.5-gke.1200000"
  pool.upgradeSettings = { maxSurge = 1, strategy = "SURGE" }
  return pool
end

---@param index integer
---@param is_invalid boolean?
---@return table
function pools.make_deadline_fleet(index, is_invalid)
  local error_kind = seed_and_choose_error(index, is_invalid, FLEET_ERROR_KINDS)
  local invalid_chip_names = error_kind == "chip" and { "h100" }
    or error_kind == "duplicate" and { "t4", "t4" }
  local runtime = error_kind == "runtime" and "grid:r999" or choose_random { "latest", "grid:r580" }
  local gpu_count, selections = error_kind == "count" and 3 or choose_random { 1, 1, 4 }, {}
  for chip_index, chip in ipairs(invalid_chip_names or choose_random(FLEET_CHIP_LISTS)) do
    selections[chip_index] = { name = chip, runtime = runtime }
  end
  local capabilities = {
    vCpuCount = { min = 4, max = choose_random { 48, 96 } },
    memoryMiB = { min = 16384 },
    osFamily = choose_random { "LINUX", "WINDOWS" },
    cpuArchitectureType = "x86_64",
    acceleratorCapabilities = {
      selections = selections,
      count = { min = gpu_count, max = gpu_count },
    },
  }
  local market = error_kind == "market" and "wait-and-save" or choose_random { "spot", "on-demand" }
  return {
    fleetId = ("fleet-%032x"):format(index),
    farmId = ("farm-%032x"):format(1),
    displayName = "fleet-" .. index,
    status = "ACTIVE",
    minWorkerCount = 0,
    maxWorkerCount = math.random(64),
    configuration = {
      serviceManagedEc2 = {
        instanceCapabilities = capabilities,
        instanceMarketOptions = { type = market },
      },
    },
  }
end

return pools
