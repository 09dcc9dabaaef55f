-- One valid pool for each configuration that the catalog offers on AS_OF, as input for render
-- tests. An offering is the argument table of a pool constructor, with the provider's name for the
-- GPU.
local cjson = require "cjson"
local pretty = require "pl.pretty"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local offerings = { AS_OF = "2026-12-09" }

local CONSTRUCTORS = { gke = "accel.gke.pool", deadline = "accel.deadline.fleet" }

local function read_catalog(provider)
  return cjson.decode(utils.readfile("data/" .. provider .. ".json"))
end

local function is_available(period)
  local end_date = period and (period.ends or period.gone)
  return not end_date or end_date > offerings.AS_OF
end

local function new_pool_list(shared_fields)
  local pools = {}
  return pools,
    function(fields)
      local pool = tablex.update(tablex.copy(shared_fields), fields)
      pool.name = ("offer-%d"):format(#pools + 1)
      pools[#pools + 1] = pool
    end
end

local function add_pool_per_machine(add_pool, catalog, gpu, accelerator)
  local base_gpu = accelerator.base or gpu
  for machine, shape in tablex.sort(catalog.gke_machines) do
    if shape.accelerator == base_gpu then
      local spot = shape.provisioning and true
      add_pool { gpu = gpu, machine = machine, count = math.tointeger(shape.gpus), spot = spot }
    end
  end
  for count in tablex.sort(catalog.gke_accelerators[base_gpu].attachments or {}) do
    add_pool { gpu = gpu, machine = "n1-standard-8", count = tonumber(count) }
  end
end

local function make_gke_pools()
  local catalog = read_catalog "gke"
  local pools, add_pool = new_pool_list {
    project = "example-project",
    cluster = "main",
    location = "us-central1",
    zones = { "us-central1-a" },
    nodes = { min = 0, max = 4 },
  }
  for gpu, accelerator in tablex.sort(catalog.gke_accelerators) do
    if is_available(accelerator) then
      add_pool_per_machine(add_pool, catalog, gpu, accelerator)
      local largest_pool = pools[#pools]
      for partition in tablex.sort(accelerator.partitions or {}) do
        add_pool {
          gpu = gpu,
          count = largest_pool.count,
          spot = largest_pool.spot,
          partition = partition,
        }
      end
    end
  end
  for _, strategy in ipairs { "time-sharing", "mps" } do
    add_pool { gpu = "nvidia-l4", sharing = { strategy = strategy, clients = 4 } }
  end
  for _, driver in ipairs { "default", "latest", "disabled" } do
    add_pool { gpu = "nvidia-l4", driver = driver }
  end
  return pools
end

local function make_deadline_pools()
  local catalog = read_catalog "deadline"
  local pools, add_pool = new_pool_list {
    farm = "farm-" .. ("0123456789abcdef"):rep(2),
    role = "arn:aws:iam::123456789012:role/worker",
    workers = { max = 4 },
  }
  for id, instance in tablex.sort(catalog.deadline_instances) do
    local gpu = catalog.deadline_families[instance.family].accelerator
    add_pool { gpu = gpu, count = math.tointeger(instance.gpus), instance_types = { id } }
  end
  for id, runtime in tablex.sort(catalog.deadline_runtimes) do
    for gpu, chip_support in tablex.sort(runtime.accelerators) do
      if is_available(runtime.span) and is_available(chip_support.span) then
        add_pool { gpu = gpu, runtime = id }
      end
    end
  end
  add_pool { gpu = "l4", runtime = "latest", os = "windows", market = "spot" }
  return pools
end

-- Returns the offerings of `provider` ("gke" or "deadline") whose GPU is not in `excluded_gpus`.
function offerings.get_pools(provider, excluded_gpus)
  local pools = provider == "gke" and make_gke_pools() or make_deadline_pools()
  return tablex.filter(
    pools,
    function(pool) return not (excluded_gpus and excluded_gpus[pool.gpu]) end
  )
end

-- Returns the source of a definition that constructs `pools`, which are offerings of `provider`.
function offerings.format_definition(provider, pools)
  local lines = { 'local accel = require "accel"', "return {" }
  for _, pool in ipairs(pools) do
    lines[#lines + 1] = ("  %s%s,"):format(CONSTRUCTORS[provider], pretty.write(pool, ""))
  end
  return table.concat(lines, "\n") .. "\n}\n"
end

return offerings
