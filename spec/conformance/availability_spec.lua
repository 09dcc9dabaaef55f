-- Compares the price and region tables with their sources, and with tables compiled independently.
local accel = require "accel"
local files = require "spec.support.files"
local json = require "dkjson"
local lyaml = require "lyaml"
local reference = require "spec.support.reference"
local repositories = require "spec.support.repositories"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local CALCULATOR = "google-cloud-pricing-cost-calculator"
local define_test = repositories.make_test_definer("availability", it, pending)

local function read_data(name) return assert(utils.readfile(("data/%s.json"):format(name))) end

local function decode(text) return (assert(json.decode(text))) end

local function get_commit(name) return read_data(name):match '"generated_from": "[^"@]+@(%x+)"' end

local catalog_machines = decode(read_data "gke").gke_machines

--- Returns the text of each of `table_names` after the generator has run on a copy of data/.
local function generate(kind, sources, table_names)
  return files.with_directory({}, function(directory)
    repositories.read_output(("cp data/*.json %s"):format(utils.quote_arg(directory)))
    local arguments =
      { "--data", directory, kind, table.unpack(tablex.imap(repositories.get_path, sources)) }
    repositories.read_output(
      "lua5.4 tools/generate_availability.lua " .. utils.quote_arg(arguments)
    )
    return table.unpack(
      tablex.imap(
        function(name) return assert(utils.readfile(("%s/%s.json"):format(directory, name))) end,
        table_names
      )
    )
  end)
end

--- Returns the rows as maps by column name. A quoted cell becomes empty.
local function parse_csv(text, separator)
  local rows, columns = {}, nil
  for line in text:gsub('"[^"]*"', ""):gmatch "[^\r\n]+" do
    local cells, row = utils.split(line, separator or ",", true), {}
    for index, column in ipairs(columns or {}) do
      row[column] = cells[index]
    end
    if columns then rows[#rows + 1] = row end
    columns = columns or cells
  end
  return rows
end

local function read_reference(name)
  return parse_csv(reference.read_file("availability/" .. name .. ".csv"))
end

--- Sets `actual` in each of `cases`, { machine, region, spot }, to the price that `show` gives.
local function add_actual_prices(cases, catalog)
  local pools = {}
  for index, case in ipairs(cases) do
    local gpu = (catalog_machines[case.machine] or {}).accelerator
    pools[index] = accel.gke.pool {
      name = "p" .. index,
      gpu = gpu or false,
      machine = case.machine,
      location = case.region,
      spot = case.spot,
    }
  end
  local options = { as_of = "2027-01-04", catalog = catalog, result_limit = 1 << 30 }
  for index, pool in ipairs(assert(accel.show(pools, options)).pools) do
    cases[index].actual = pool.hourly_usd
  end
end

--- Prints, and returns, how many of `cases` have a price and how many of those are within
--- `tolerance`, a fraction of `expected`.
local function count_agreement(title, cases, tolerance)
  local priced_count, agreement_count = 0, 0
  for _, case in ipairs(cases) do
    if case.actual then
      priced_count = priced_count + 1
      if math.abs(case.actual - case.expected) <= tolerance * case.expected + 1e-5 then
        agreement_count = agreement_count + 1
      end
    end
  end
  print(
    ("\n%s: %d of %d priced, %d within %g%%"):format(
      title,
      priced_count,
      #cases,
      agreement_count,
      tolerance * 100
    )
  )
  return priced_count, agreement_count
end

local function is_sold(machine, is_spot)
  return is_spot or not (catalog_machines[machine] or {}).provisioning
end

local function add_case(cases, machine, region, is_spot, expected)
  if not (expected and is_sold(machine, is_spot)) then return end
  cases[#cases + 1] = { machine = machine, region = region, spot = is_spot, expected = expected }
end

describe("the price tables", function()
  define_test("are what the generator writes", { CALCULATOR }, function()
    local source = CALCULATOR .. "@" .. get_commit "gke_prices"
    local gpu_text, cpu_text = generate("prices", { source }, { "gke_prices", "gke_cpu_prices" })
    assert.is_true(gpu_text == read_data "gke_prices" and cpu_text == read_data "gke_cpu_prices")
  end)

  define_test("give each offered machine the whole price of the source", { CALCULATOR }, function()
    local commit = get_commit "gke_prices"
    local machines =
      lyaml.load(repositories.read_file(CALCULATOR, "pricing.yml", commit)).compute.instance
    local sizes, cases = decode(read_data "gke_cpu_prices").machine_sizes, {}
    local offered_text = repositories.read_file(CALCULATOR, "tools/machinetyperegion.csv", commit)
    for _, row in ipairs(parse_csv(offered_text, ";")) do
      local costs = (catalog_machines[row.NAME] or sizes[row.NAME]) and machines[row.NAME]
      costs = costs and costs.cost[row.ZONE] or {}
      add_case(cases, row.NAME, row.ZONE, false, tonumber(costs.hour))
      add_case(cases, row.NAME, row.ZONE, true, tonumber(costs.hour_spot))
    end
    add_actual_prices(cases)
    assert.is_true(#cases > 10000)
    assert.same({ #cases, #cases }, { count_agreement("pricing.yml", cases, 0) })
  end)

  define_test(
    "equal the reference tables, when generated at their commit",
    { CALCULATOR },
    function()
      local prices =
        decode((generate("prices", { CALCULATOR .. "@fd66b26" }, { "gke_prices" }))).prices
      local function get_rate(market, region, id) return (prices[market].regions[region] or {})[id] end
      local cases = {}
      -- The reference also has the regions that offered a machine only 18 days later.
      local offered_text =
        repositories.read_file(CALCULATOR, "tools/machinetyperegion.csv", "fd66b26")
      local offered_pairs = {}
      for _, row in ipairs(parse_csv(offered_text, ";")) do
        offered_pairs[row.NAME .. row.ZONE] = true
      end
      for _, row in ipairs(read_reference "gce-machine-prices") do
        if offered_pairs[row.machine .. row.region] then
          add_case(cases, row.machine, row.region, false, tonumber(row.on_demand))
          add_case(cases, row.machine, row.region, true, tonumber(row.spot))
        end
      end
      for _, case in ipairs(cases) do
        case.actual = get_rate(case.spot and "spot" or "on-demand", case.region, case.machine)
      end
      assert.is_true(#cases > 700)
      assert.same({ #cases, #cases }, { count_agreement("reference prices", cases, 0) })
      for _, row in ipairs(read_reference "gce-n1-rates") do
        for _, unit in ipairs { "vcpu", "gib" } do
          assert.near(tonumber(row[unit]), get_rate("on-demand", row.region, "n1/" .. unit), 1e-7)
          assert.near(
            tonumber(row["spot_" .. unit]),
            get_rate("spot", row.region, "n1/" .. unit),
            1e-7
          )
        end
      end
    end
  )

  it("agree with the older on-demand prices of the reference", function()
    local cases = {}
    for _, row in ipairs(read_reference "gce-machine-prices") do
      add_case(cases, row.machine, row.region, false, tonumber(row.on_demand))
    end
    add_actual_prices(cases)
    local _, agreement_count = count_agreement("reference, on demand", cases, 0.01)
    assert.is_true(agreement_count > 0.9 * #cases)
  end)

  -- Its machine rows exclude the GPUs, and it omits bundled Local SSDs, which are below 1%.
  define_test("agree with SkyPilot's on-demand prices", { "skypilot-catalog" }, function()
    local GPU_NAMES = {
      ["nvidia-l4"] = "L4",
      ["nvidia-tesla-a100"] = "A100",
      ["nvidia-a100-80gb"] = "A100-80GB",
      ["nvidia-h100-80gb"] = "H100",
      ["nvidia-h100-mega-80gb"] = "H100-MEGA",
      ["nvidia-rtx-pro-6000"] = "RTXPRO6000",
    }
    local rows = parse_csv(repositories.read_file("skypilot-catalog", "catalogs/v8/gcp/vms.csv"))
    local function make_key(name, count, region) return ("%s %g %s"):format(name, count, region) end
    local gpu_prices, seen_pairs, gpu_cases, cpu_cases = {}, {}, {}, {}
    for _, row in ipairs(rows) do
      if row.InstanceType == "" and tonumber(row.AcceleratorCount) then
        gpu_prices[make_key(row.AcceleratorName, tonumber(row.AcceleratorCount), row.Region)] =
          tonumber(row.Price)
      end
    end
    for _, row in ipairs(rows) do
      local name, price = row.InstanceType, tonumber(row.Price)
      local machine = catalog_machines[name] or {}
      if name ~= "" and price and not seen_pairs[name .. row.Region] then
        seen_pairs[name .. row.Region] = true
        if machine.accelerator then
          local count = machine.gpus / (machine.fraction or 1)
          local gpu_price = gpu_prices[make_key(GPU_NAMES[machine.accelerator], count, row.Region)]
          add_case(gpu_cases, name, row.Region, false, gpu_price and price + gpu_price)
        else
          add_case(cpu_cases, name, row.Region, false, price)
        end
      end
    end
    for title, cases in pairs {
      ["SkyPilot, with GPUs"] = gpu_cases,
      ["SkyPilot, without"] = cpu_cases,
    } do
      add_actual_prices(cases)
      local priced_count, agreement_count = count_agreement(title, cases, 0.01)
      assert.is_true(priced_count > 300 and agreement_count > 0.97 * priced_count)
    end
  end)
end)

describe("the table of Regions", function()
  define_test("is what the generator writes", { "cfn-lint" }, function()
    local source = "cfn-lint@" .. get_commit "deadline_regions"
    assert.equal(
      read_data "deadline_regions",
      generate("regions", { source }, { "deadline_regions" })
    )
  end)

  define_test("equals the reference table, when generated at its commit", { "cfn-lint" }, function()
    local expected, actual = {}, {}
    for _, row in ipairs(read_reference "ec2-instance-regions") do
      for region in row.regions:gmatch "%S+" do
        expected[region .. " " .. row.instance:match "^%w+"] = true
      end
    end
    local text = generate("regions", { "cfn-lint@217397c81" }, { "deadline_regions" })
    for region, record in pairs(decode(text).deadline_regions) do
      for _, family in ipairs(record.families) do
        actual[region .. " " .. family] = true
      end
    end
    assert.same(expected, actual)
  end)
end)

describe("the table of zones", function()
  local PAGES = { "gpu-locations.md", "regions-zones.md" }
  define_test(
    "is what the generator writes",
    PAGES,
    function() assert.equal(read_data "gke_zones", generate("zones", PAGES, { "gke_zones" })) end
  )

  it("has the zones of the reference, and agrees on which have GPUs", function()
    local zones, rows, agreement_count =
      decode(read_data "gke_zones").gke_zones, read_reference "gce-zone-series", 0
    for _, row in ipairs(rows) do
      local has_gpus = assert(zones[row.zone], row.zone).gpus[1] ~= nil
      if has_gpus == (row.any_gpu == "1") then agreement_count = agreement_count + 1 end
    end
    print(("\nzones: %d of %d agree"):format(agreement_count, #rows))
    assert.equal(#rows, agreement_count)
  end)
end)
