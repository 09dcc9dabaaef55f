-- The costs and totals of `show`. Each g2-standard-4 costs $2 by the catalog below.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local tablex = require "pl.tablex"

local CATALOG = [[{"format": 1, "prices": {"own": {"date": "2027-01-02", "market": "on-demand",
  "regions": {"us-central1": {"g2-standard-4": 2}}}}}]]
local OPTIONS = { as_of = "2027-01-04", catalog = accel.from_text(CATALOG, "prices.json") }
local TWO_ZONES = { "us-central1-a", "us-central1-b" }

local function make_pool(keys)
  return accel.gke.pool(tablex.union({ name = "a", gpu = "l4", location = "us-central1" }, keys))
end

local function show(input) return assert(accel.show(input, OPTIONS)) end

local function assert_contains(text, expected) assert.matches(expected, text, nil, true) end

describe("the cost of a pool", function()
  it("multiplies the counts per zone by the zones", function()
    local pool = make_pool { zones = TWO_ZONES, nodes_per_zone = { min = 1, max = 400 } }
    local result = show(pool)
    assert.same({ min = 4, max = 1600 }, result.pools[1].cost)
    assert_contains(
      result:format "text",
      "  price    $2.00 per machine and hour (on-demand, as of 2027-01-02)\n"
        .. "  cost     $4.00 to $1,600.00 per hour\n"
    )
  end)

  it(
    "is 0 for no machines",
    function()
      assert.same(
        { min = 0, max = 6 },
        show(make_pool { zones = TWO_ZONES, nodes = { max = 3 } }).pools[1].cost
      )
    end
  )

  it("is per zone if the zones are not known", function()
    local result = show(make_pool { nodes_per_zone = { min = 1, max = 3 } })
    assert.is_nil(result.pools[1].cost)
    assert.same({ min = 2, max = 6 }, result.pools[1].cost_per_zone)
    assert_contains(result:format "text", "$2.00 to $6.00 per zone and hour")
    assert.same({}, result.cost_totals)
  end)

  it("has no maximum if the size has none", function()
    local result =
      show(make_pool { nodes = { min = 1, max = accel.ref { terraform = "var.max" } } })
    assert.same({ min = 2 }, result.pools[1].cost)
    assert_contains(result:format "text", "$2.00 or more per hour")
  end)
end)

describe("the cost totals", function()
  it("state their dates and what they omit", function()
    local result = show {
      make_pool { nodes = { min = 1, max = 5 } },
      make_pool { name = "b", spot = true, nodes = { max = 10 } },
      make_pool { name = "unpriced", gpu = "v100", nodes = 1 },
      make_pool { name = "unsized", nodes_per_zone = 1 },
      accel.generic.pool { name = "lab", gpu = "l4", nodes = 1 },
    }
    assert.same({
      {
        min = 2,
        max = 14.23016,
        price_date = "2026-12-17",
        newest_price_date = "2027-01-02",
        pools = 2,
        uncounted_pools = 3,
      },
    }, result.cost_totals)
    assert_contains(
      result:format "text",
      "2 pools cost $2.00 to $14.23 per hour (prices as of 2026-12-17 to 2027-01-02)\n"
        .. "  not counted: 3 pools whose price or size is unknown\n"
    )
  end)

  it("are separate for each environment, where a regional cluster has three zones", function()
    local totals = show("spec/fixtures/prices/environments").cost_totals
    assert.equal(2, #totals)
    assert.same({ "dev", 6 }, { totals[1].environment:match "(%w+)%.tfvars", totals[1].max })
    assert.same({ "prod", 24 }, { totals[2].environment:match "(%w+)%.tfvars", totals[2].max })
  end)
end)

describe("the command", function()
  local function run_show(terraform, format)
    return files.with_directory(
      { ["main.tf"] = terraform, ["prices.json"] = CATALOG },
      function(directory)
        local arguments = { "show", "main.tf", "--catalog", "prices.json", "--format", format }
        return command.run_with_date(arguments, { directory = directory }).out
      end
    )
  end

  local POOL = [[
    variable "secret" {
      default   = "%s"
      sensitive = true
    }
    resource "google_container_node_pool" "p" {
      count          = %d
      name           = "p"
      node_count     = 3
      node_locations = [%s]
      node_config { machine_type = "g2-standard-4" }
    }]]

  it("writes dollars as JSON numbers", function()
    local text = run_show(POOL:format("", 1, '"us-central1-a"'), "json"):gsub("%s", "")
    assert_contains(text, '"hourly_usd":2,"price_date":"2027-01-02","cost":{"min":6,"max":6}')
  end)

  it("omits a disabled pool from the totals", function()
    local text = run_show(POOL:format("", 0, '"us-central1-a"'), "json"):gsub("%s", "")
    assert_contains(text, '"switched_off":true')
    assert_contains(text, '"cost_totals":[]')
  end)

  it("gives no price that would reveal a sensitive region", function()
    local text = run_show(POOL:format("us-central1-a", 1, "var.secret"), "text")
    assert_contains(text, "g2-standard-4")
    assert.is_nil(text:find "%$")
  end)
end)
