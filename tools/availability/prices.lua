-- Generates data/gke_prices.json and data/gke_cpu_prices.json.
local calculator = require "tools.availability.calculator"
local output = require "tools.availability.output"
local tables = require "tools.tables"

local prices = {}

local MARKETS = { { name = "on-demand", suffix = "" }, { name = "spot", suffix = "_spot" } }
local HOURS_PER_MONTH = 730 -- As in the source, which prices disks by the month.
local TOLERANCE_USD = 1e-6
-- The series whose optional disks are billed as standard Local SSDs, not as Titanium SSDs.
local LOCAL_SSD_SERIES = { "a2", "c2", "c2d", "g2", "n1", "n2", "n2d" }
local GENERAL_SHAPES = { standard = true, highmem = true, highcpu = true }
-- Two other collectors agree on a rate for C4D's RAM that is lower by the ratio of a GB to a GiB.
local DISPUTED_SERIES = { c4d = true }
-- They have no whole vCPU, so their prices are not sums of rates.
local SHARED_CORE_MACHINES = { "e2-medium", "e2-micro", "e2-small" }

local function read_source(commit)
  local pricing = calculator.read_pricing(commit)
  return {
    commit_id = commit.id,
    date = os.date("!%Y-%m-%d", math.tointeger(pricing.about.timestamp)),
    machines = pricing.compute.instance,
    storage = pricing.compute.storage,
    regions_by_machine = calculator.read_machine_regions(commit),
  }
end

--- Returns a view of `source` with no rates yet. `rates` is by market, region and id.
local function new_table(source)
  return setmetatable({ rates = { ["on-demand"] = {}, spot = {} } }, { __index = source })
end

--- Returns the cost of `item` per `period`, "hour" or "month"; nil unless it is positive.
local function get_cost(item, region, market, period)
  local costs = item and item.cost and item.cost[region]
  local cost = costs and tonumber(costs[period .. market.suffix])
  return cost and cost > 0 and cost or nil
end

local function set_rate(source, market, region, id, usd)
  if not usd then return end
  local regions = source.rates[market.name]
  regions[region] = regions[region] or {}
  regions[region][id] = usd
end

--- The source also prices machines in regions that do not offer them.
local function add_machine(source, market, name)
  for region in pairs(source.regions_by_machine[name] or {}) do
    set_rate(source, market, region, name, get_cost(source.machines[name], region, market, "hour"))
  end
end

--- Returns the rates per vCPU and per GiB that the first two shapes of `names` with different
--- proportions imply, or nil.
local function solve_rates(source, market, region, names)
  local first, first_usd
  for _, name in ipairs(names) do
    local machine = source.machines[name]
    local usd = get_cost(machine, region, market, "hour")
    if usd and not first then
      first, first_usd = machine, usd
    end
    local determinant = usd and first.cpu * machine.ram - machine.cpu * first.ram or 0
    if math.abs(determinant) > 1e-6 then
      local vcpu_usd = (first_usd * machine.ram - usd * first.ram) / determinant
      local gib_usd = (usd * first.cpu - first_usd * machine.cpu) / determinant
      if vcpu_usd > 0 and gib_usd > 0 then return vcpu_usd, gib_usd end
      return nil
    end
  end
end

--- Adds the rates of the machines `names`, and the whole price of each that they do not reproduce.
local function add_series(source, market, region, series, names)
  local vcpu_usd, gib_usd = solve_rates(source, market, region, names)
  set_rate(source, market, region, series .. "/vcpu", vcpu_usd)
  set_rate(source, market, region, series .. "/gib", gib_usd)
  for _, name in ipairs(names) do
    local machine = source.machines[name]
    local usd = get_cost(machine, region, market, "hour")
    local sum = vcpu_usd and machine.cpu * vcpu_usd + machine.ram * gib_usd or 0
    local is_offered = (source.regions_by_machine[name] or {})[region]
    if usd and is_offered and math.abs(sum - usd) > TOLERANCE_USD then
      set_rate(source, market, region, name, usd)
    end
  end
end

--- Returns the regions that offer any of the machines `names`.
local function collect_regions(source, names)
  local regions = {}
  for _, name in ipairs(names) do
    for region in pairs(source.regions_by_machine[name] or {}) do
      regions[region] = true
    end
  end
  return regions
end

--- Returns the names of each series' general shapes. The source's examples of custom machines
--- belong to the series that their type names, such as "n1-custom".
local function group_by_series(source)
  local names_by_series = {}
  for _, name in ipairs(tables.list_sorted_keys(source.machines)) do
    local machine = source.machines[name]
    local series, shape = name:match "^(%w+)%-(%a+)%-%d+$"
    if machine.type and machine.type:find "%-custom$" then
      series = machine.type
    elseif not GENERAL_SHAPES[shape] or machine["local-ssd"] then
      series = nil
    end
    if series then
      names_by_series[series] = names_by_series[series] or {}
      table.insert(names_by_series[series], name)
    end
  end
  return names_by_series
end

local function format_usd(usd) return (("%.9f"):format(usd):gsub("%.?0+$", "")) end

local function format_price_lists(source)
  local lists = {}
  for index, market in ipairs(MARKETS) do
    local regions = output.format_members(
      source.rates[market.name],
      function(rates)
        return output.format_filled_object(output.format_members(rates, format_usd), 4)
      end
    )
    lists[index] = ("%q: "):format(market.name)
      .. output.format_object({
        ('"date": %q, "market": %q, "sources": ["gce-prices"]'):format(source.date, market.name),
        '"regions": ' .. output.format_object(regions, 3),
      }, 2)
  end
  return '"prices": ' .. output.format_object(lists, 1)
end

local function format_origin(source)
  return ('"generated_from": "Cyclenerd/google-cloud-pricing-cost-calculator@%s"'):format(
    source.commit_id
  )
end

local function add_local_ssd(source, market, size_gib)
  local disk = source.storage["local"]
  for region in pairs(disk.cost) do
    local monthly_usd = get_cost(disk, region, market, "month")
    local usd = monthly_usd and ("%.6f"):format(monthly_usd * size_gib / HOURS_PER_MONTH)
    set_rate(source, market, region, "local-ssd", usd and tonumber(usd))
  end
end

--- Returns the prices of the series in `catalog`, the document of data/gke.json.
local function generate_gpu_prices(source, catalog)
  local names_by_series = group_by_series(source)
  for _, market in ipairs(MARKETS) do
    for name, machine in pairs(catalog.gke_machines) do
      -- A machine with a required provisioning model is not sold on demand.
      if machine.accelerator and (market.name == "spot" or not machine.provisioning) then
        add_machine(source, market, name)
      end
    end
    for id, series in pairs(catalog.gke_series) do
      local names = series.attachable and names_by_series[id] or {}
      for region in pairs(collect_regions(source, names)) do
        add_series(source, market, region, id, names)
        add_series(source, market, region, id .. "-custom", names_by_series[id .. "-custom"] or {})
      end
    end
    add_local_ssd(source, market, catalog.gke_node_reservations.local_ssd_gib)
  end
  return output.format_file {
    format_origin(source),
    '"local_ssd_series": ' .. output.format_list(LOCAL_SSD_SERIES),
    format_price_lists(source),
  }
end

--- Returns the prices of the general shapes of the series that `catalog` lacks.
local function generate_cpu_prices(source, catalog)
  local sizes = {}
  for series, names in pairs(group_by_series(source)) do
    if not catalog.gke_series[series:match "^%w+"] and not DISPUTED_SERIES[series] then
      for region in pairs(collect_regions(source, names)) do
        for _, market in ipairs(MARKETS) do
          add_series(source, market, region, series, names)
        end
      end
      for _, name in ipairs(names) do
        sizes[name] = source.regions_by_machine[name] and source.machines[name]
      end
    end
  end
  for _, market in ipairs(MARKETS) do
    for _, name in ipairs(SHARED_CORE_MACHINES) do
      add_machine(source, market, name)
    end
  end
  local size_members = output.format_members(
    sizes,
    function(machine) return ('{"vcpus": %d, "ram_gib": %g}'):format(machine.cpu, machine.ram) end
  )
  return output.format_file {
    format_origin(source),
    '"machine_sizes": ' .. output.format_filled_object(size_members, 1),
    format_price_lists(source),
  }
end

--- Returns the text of each file by name.
function prices.generate(commit, catalog)
  local source = read_source(commit)
  return {
    gke_prices = generate_gpu_prices(new_table(source), catalog),
    gke_cpu_prices = generate_cpu_prices(new_table(source), catalog),
  }
end

return prices
