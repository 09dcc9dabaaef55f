-- The prices and the order of the offers in a region.
local accel = require "accel"
local command = require "spec.support.command"

local AS_OF = "2027-01-04"

local function find(workload, region, catalog)
  return assert(accel.find(workload, { as_of = AS_OF, region = region, catalog = catalog }))
end

local function make_catalog(rates)
  local list = { date = "2027-01-02", market = "on-demand", regions = { ["us-central1"] = rates } }
  return accel.from_table { format = 1, prices = { own = list } }
end

local function is_sorted(previous, offer)
  if previous.verdict ~= offer.verdict then return previous.verdict == "runs" end
  if (previous.ends == nil) ~= (offer.ends == nil) then return previous.ends == nil end
  return (previous.hourly_usd or math.huge) <= (offer.hourly_usd or math.huge)
end

describe("find in a region", function()
  it("sorts by verdict, then GPUs that end, then price with the unknown ones last", function()
    for _, region in ipairs { "us-central1", "europe-west4", "asia-east1" } do
      for _, memory in ipairs { "2GiB", "20GiB", "40GiB" } do
        local offers = find({ memory = memory }, region).offers
        assert.is_number(offers[1].hourly_usd)
        for index = 2, #offers do
          assert(is_sorted(offers[index - 1], offers[index]), offers[index].machine)
        end
      end
    end
  end)

  it("gives each offer the price that show gives its pool", function()
    for _, offer in ipairs(find({ memory = "2GiB" }, "us-central1").offers) do
      local pool = accel.show(offer.pool, { as_of = AS_OF }).pools[1]
      assert.same({ pool.hourly_usd, pool.price_date }, { offer.hourly_usd, offer.price_date })
      assert.equal(offer.hourly_usd and pool.market, offer.market)
      assert.equal(offer.hourly_usd and "us-central1", offer.region)
    end
  end)

  it("prices a machine that is not sold on demand as Spot", function()
    local catalog = make_catalog { ["a3-highgpu-1g"] = 0.01 }
    local offer =
      find({ memory = "70GiB", needs = "fp8", ram = "200GiB" }, "us-central1", catalog).offers[1]
    assert.same(
      { "a3-highgpu-1g", "spot", 6.587558 },
      { offer.machine, offer.market, offer.hourly_usd }
    )
  end)

  it("ranks by the user's rates", function()
    assert.equal("g2-standard-4", find({ memory = "20GiB" }, "us-central1").offers[1].machine)
    local offer =
      find({ memory = "20GiB" }, "us-central1", make_catalog { ["a2-highgpu-8g"] = 0.5 }).offers[1]
    assert.same(
      { "a2-highgpu-8g", 0.5, "2027-01-02" },
      { offer.machine, offer.hourly_usd, offer.price_date }
    )
  end)

  it("prices a fleet only by the user's rates, up to its largest instance type", function()
    assert.is_nil(find({ memory = "20GiB" }, "us-west-2").offers[1].hourly_usd)
    local arguments =
      "find --memory 20GiB --region us-west-2 --catalog spec/fixtures/prices/rates.json"
    local lines = command.run_with_date(require("pl.utils").split(arguments)).out:gmatch "[^\n]+"
    assert.matches("VERDICT +PER HOUR$", lines())
    assert.matches("g5.xlarge .* %$1.25 %(on%-demand, 2027%-01%-02%)$", lines())
    assert.matches("g6e.xlarge .* %$2.00 to %$8.00 %(on%-demand, 2027%-01%-02%)$", lines())
    assert.matches("g6.xlarge .* %-$", lines())
  end)

  it("gives no price without a region", function()
    local result = find { memory = "20GiB" }
    assert.is_nil(result.offers[1].hourly_usd)
    assert.is_nil(result:format("text"):find "PER HOUR")
  end)
end)
