local impact = require "spec.support.impact"
local regions = require "spec.support.regions"

local make_pool = impact.make_pool

local function get_quantities(map)
  local quantities = {}
  for _, key in ipairs { "min_gpus", "gpus", "min_hourly_usd", "hourly_usd" } do
    quantities[key] = map[key] and { map[key].before, map[key].after }
  end
  return quantities
end

describe("GPUs and cost", function()
  local unchanged_pool = make_pool { name = "other", nodes = 10 }

  it("are given for a pool and in total, with the date of the prices", function()
    local result = impact.diff(
      { make_pool { nodes = { min = 1, max = 4 } }, unchanged_pool },
      { make_pool { machine = "g2-standard-24", nodes = { min = 2, max = 5 } }, unchanged_pool }
    )
    assert.same(
      { min_gpus = { 1, 4 }, gpus = { 4, 10 }, min_hourly_usd = { 1, 8 }, hourly_usd = { 4, 20 } },
      get_quantities(result.changes[1])
    )
    assert.same({
      min_gpus = { 11, 14 },
      gpus = { 14, 20 },
      min_hourly_usd = { 11, 18 },
      hourly_usd = { 14, 30 },
    }, get_quantities(result.totals[1]))
    assert.same(
      { impact.PRICE_DATE, impact.PRICE_DATE },
      { result.prices_as_of, result.changes[1].prices_as_of }
    )
  end)

  it("are 0 where the pool does not exist", function()
    local with_pool, without_pool = { unchanged_pool, (make_pool()) }, { unchanged_pool }
    assert.same(
      { before = 0, after = 2 },
      impact.diff(without_pool, with_pool).changes[1].hourly_usd
    )
    local result = impact.diff(with_pool, without_pool)
    assert.same({ before = 2, after = 0 }, result.changes[1].gpus)
    assert.same({ before = 12, after = 10 }, result.totals[1].hourly_usd)
  end)

  it("omit an unknown price, and say so", function()
    local result = impact.diff(
      { unchanged_pool },
      { unchanged_pool, make_pool { zones = false, nodes = { max = 3 } } }
    )
    assert.same({ min_gpus = { 0, 0 }, gpus = { 0, 3 } }, get_quantities(result.changes[1]))
    assert.same({ before = 10, after = 10 }, result.totals[1].hourly_usd)
    assert.equal(1, result.totals[1].unpriced_pools)
  end)

  it("omit a pool from both totals if one of its versions is unknown", function()
    local result = impact.diff(
      { unchanged_pool, make_pool() },
      { unchanged_pool, make_pool { zones = false, nodes = { max = 3 } } }
    )
    assert.same({ before = 2 }, result.changes[1].hourly_usd)
    assert.is_nil(result.changes[1].machine_hourly_usd)
    assert.same({ before = 10, after = 10 }, result.totals[1].hourly_usd)
  end)

  it("have no total if no pool has a price", function()
    local result = impact.diff(
      { make_pool { zones = false, nodes = { max = 2 } } },
      { make_pool { zones = false, nodes = { max = 3 } } }
    )
    assert.same({ min_gpus = { 0, 0 }, gpus = { 2, 3 } }, get_quantities(result.totals[1]))
    assert.is_nil(result.prices_as_of)
  end)

  local function make_terraform_side(machine, variable_attributes)
    local text = [[
      variable "machine" {
        default = "%s"
        %s
      }
      resource "google_container_node_pool" "gpu" {
        name       = "gpu"
        location   = "us-central1"
        node_count = 1
        node_config { machine_type = var.machine }
      }]]
    return { ["main.tf"] = text:format(machine, variable_attributes or "") }
  end

  local function make_zoneless_side(machine, min_count, max_count)
    local text = [[
      resource "google_container_node_pool" "gpu" {
        name     = "gpu"
        location = "us-central1"
        autoscaling {
          min_node_count = %d
          max_node_count = %d
        }
        node_config { machine_type = "%s" }
      }
      resource "google_container_node_pool" "other" {
        name           = "other"
        node_locations = ["us-central1-a", "us-central1-b"]
        node_count     = 5
        node_config { machine_type = "g2-standard-4" }
      }]]
    return { ["main.tf"] = text:format(min_count, max_count, machine) }
  end

  it("are given per zone if the zones are unknown", function()
    local old_side, new_side =
      make_zoneless_side("g2-standard-4", 0, 4), make_zoneless_side("g2-standard-24", 1, 3)
    local result = impact.diff(old_side, new_side)
    local expected =
      { min_gpus = { 0, 2 }, gpus = { 4, 6 }, min_hourly_usd = { 0, 4 }, hourly_usd = { 4, 12 } }
    local total = result.totals[1]
    assert.same(expected, get_quantities(result.changes[1].per_zone))
    assert.same(expected, get_quantities(total.per_zone))
    assert.same({ before = 10, after = 10 }, total.hourly_usd)
    assert.same(
      {},
      { total.uncounted_pools, total.unpriced_pools, result.changes[1].machine_hourly_usd }
    )
    local text = impact.run(old_side, new_side, { "--format", "markdown" }).out
    local cost = "$0.00 to $4.00 → $4.00 to $12.00 (+$8.00) per zone |"
    regions.assert_contains(text, "| 0 to 4 → 2 to 6 (+2) per zone | " .. cost)
    regions.assert_contains(text, "| $10.00, plus " .. cost)
  end)

  it("are per zone for a new pool, and only on the side whose zones are unknown", function()
    local side = make_terraform_side "g2-standard-4"
    regions.assert_contains(
      impact.run({ ["main.tf"] = "" }, side).out,
      "$0.00 -> $1.00 (+$1.00) per zone"
    )
    local zones = 'node_locations = ["us-central1-a", "us-central1-b"]\n%0'
    local zoned_side = { ["main.tf"] = side["main.tf"]:gsub("node_count", zones) }
    regions.assert_contains(impact.run(side, zoned_side).out, "$1.00 per zone -> $2.00\n")
    assert.equal(1, impact.diff(side, zoned_side).totals[1].unpriced_pools)
  end)

  it("give the price of a machine if the size is unknown", function()
    local function make_side(machine)
      local text = make_terraform_side(machine)["main.tf"]:gsub("= 1", "= var.size")
      return { ["main.tf"] = text .. '\nvariable "size" {}\n' }
    end
    local old_side, new_side = make_side "g2-standard-4", make_side "g2-standard-8"
    local result = impact.diff(old_side, new_side)
    assert.same({ { changed_pools = 1, uncounted_pools = 1, unpriced_pools = 1 } }, result.totals)
    assert.same({ before = 1, after = 1.5 }, result.changes[1].machine_hourly_usd)
    regions.assert_contains(impact.run(old_side, new_side).out, "$1.00 -> $1.50")
    assert.matches("GPUs +unknown %-> 0\n", impact.run(old_side, { ["main.tf"] = "" }).out)
  end)

  it("name the rate that the catalog lacks", function()
    local new_side = { make_pool { gpu = "t4", machine = "n1-standard-4" } }
    assert.equal("nvidia-tesla-t4", impact.diff({ make_pool() }, new_side).changes[1].missing_rate)
    regions.assert_contains(
      impact.run({ make_pool() }, new_side, { "--format", "markdown" }).out,
      "The catalog lacks the rate of `nvidia-tesla-t4`."
    )
  end)

  it("are totalled for each environment, since those are alternatives", function()
    local function make_side(production_count)
      return {
        ["main.tf"] = [[
          variable "size" {}
          resource "google_container_node_pool" "gpu" {
            name           = "gpu"
            node_locations = ["us-central1-a"]
            node_count     = var.size
            node_config { machine_type = "g2-standard-4" }
          }]],
        ["dev.tfvars"] = "size = 1",
        ["prod.tfvars"] = "size = " .. production_count,
      }
    end
    local result = impact.diff(make_side(4), make_side(6))
    local costs = {}
    for _, total in ipairs(result.totals) do
      costs[total.environment] =
        { total.changed_pools, total.hourly_usd.before, total.hourly_usd.after }
    end
    assert.same({ ["new/dev.tfvars"] = { 0, 1, 1 }, ["new/prod.tfvars"] = { 1, 4, 6 } }, costs)
    assert.equal(result.changes[1].environment, result.quotas[1].environment)
    local text = impact.run(make_side(4), make_side(6), { "--format", "markdown" }).out
    regions.assert_contains(text, "| **All pools** of `new/prod.tfvars` |  | 4 → 6 (+2) |")
    assert.is_nil(text:find "dev")
    regions.assert_contains(
      impact.run(make_side(4), make_side(6)).out,
      "All pools [new/prod.tfvars], from"
    )
  end)

  it("are a lower bound of a listed quota's use if the zones are unknown", function()
    local run = impact.run(
      make_zoneless_side("g2-standard-4", 0, 2),
      make_zoneless_side("g2-standard-4", 0, 3),
      { listing = regions.make_region_listing("us-central1", { NVIDIA_L4_GPUS = { 16, 0 } }) }
    )
    regions.assert_contains(run.out, "at least 12 -> 13 at full size; the limit is 16")
  end)

  it("do not reveal a sensitive machine type", function()
    local _, run = impact.diff(
      make_terraform_side("g2-standard-4", "sensitive = true"),
      make_terraform_side("g2-standard-24", "sensitive = true")
    )
    for _, text in ipairs { "g2-standard", "hourly_usd", "units_per_node", "extra_gpus" } do
      assert.is_nil(run.out:find(text, 1, true), text)
    end
  end)

  it("keep a machine type whose removal Terraform ignores", function()
    local text = [[
      resource "google_container_node_pool" "gpu" {
        name           = "gpu"
        node_locations = ["us-central1-a"]
        node_count     = %d
        node_config { machine_type = "%s" }
        lifecycle { ignore_changes = [node_config[0].machine_type] }
      }]]
    local result = impact.diff(
      { ["main.tf"] = text:format(1, "g2-standard-4") },
      { ["main.tf"] = text:format(3, "g2-standard-8") }
    )
    assert.same({ before = 1, after = 3 }, result.changes[1].hourly_usd)
    assert.same({ before = 1, after = 3 }, result.totals[1].hourly_usd)
  end)
end)

describe("quota totals", function()
  local function summarize_quotas(result)
    local summaries = {}
    for i, quota in ipairs(result.quotas) do
      summaries[i] = { quota.name, quota.market, quota.gpus.before, quota.gpus.after, quota.limit }
    end
    table.sort(summaries, function(a, b) return a[2] < b[2] end)
    return summaries
  end

  local old_side = { make_pool(), make_pool { name = "other", nodes = 3 } }

  it(
    "move with a pool's market",
    function()
      assert.same(
        { { "nvidia-l4", "on-demand", 5, 3 }, { "nvidia-l4", "spot", 0, 2 } },
        summarize_quotas(impact.diff(old_side, { make_pool { spot = true }, old_side[2] }))
      )
    end
  )

  it("have the limit of a listing", function()
    local listing = regions.make_region_listing("us-central1", { NVIDIA_L4_GPUS = { 16, 5 } })
    local result = impact.diff(
      old_side,
      { make_pool { nodes = 4 }, old_side[2] },
      { listing = listing }
    )
    assert.same({ { "NVIDIA_L4_GPUS", nil, 5, 7, 16 } }, summarize_quotas(result))
    assert.equal(5, result.quotas[1].usage)
  end)

  it("count a fleet at its maximum", function()
    local function make_fleet(max_count)
      return impact.make_definition(
        "deadline.fleet",
        { name = "render", gpu = "l4", count = 4, market = "spot", workers = { max = max_count } }
      )
    end
    assert.same(
      { { "L-2CCF07BF", "spot", 8, 20 } },
      summarize_quotas(impact.diff(make_fleet(2), make_fleet(5)))
    )
  end)

  it(
    "omit a quota that does not change",
    function()
      assert.same(
        {},
        impact.diff(old_side, { make_pool { labels = { a = "b" } }, old_side[2] }).quotas
      )
    end
  )
end)
