-- `total` with the option `by`.
local accel = require "accel"
local definition = require "spec.support.definition"

local gke, deadline = accel.gke, accel.deadline
local BY_BOTH = { "region", "market" }
local reference = accel.ref { terraform = "var.x" }
local fleet = deadline.fleet { gpu = "l40s", region = "us-west-2", workers = { max = 10 } }
local fleets = {
  fleet,
  fleet:with { gpu = { "l40s", "a10g" }, market = "spot", workers = 4 },
  fleet:with { market = "spot", workers = 3 },
  fleet:with { region = "eu-central-1", workers = 2 },
}

local function compute_total(pools, by, quota)
  return accel.total(pools, quota, { as_of = definition.as_of, by = by })
end

describe("total, by region and market,", function()
  it("has a level for each, in the order of the option", function()
    local spot, oregon, frankfurt =
      { all = 7, l40s = 7, a10g = 4 }, { all = 10, l40s = 10 }, { all = 2, l40s = 2 }
    assert.same({
      ["us-west-2"] = { ["on-demand"] = oregon, spot = spot },
      ["eu-central-1"] = { ["on-demand"] = frankfurt },
    }, compute_total(fleets, BY_BOTH).deadline)
    assert.same({
      ["on-demand"] = { ["us-west-2"] = oregon, ["eu-central-1"] = frankfurt },
      spot = { ["us-west-2"] = spot },
    }, compute_total(fleets, { "market", "region" }).deadline)
    assert.same(spot, compute_total(fleets, "market").deadline.spot)
    assert.same(compute_total(fleets), compute_total(fleets, {}))
    assert.same({}, compute_total(fleets, BY_BOTH).gke)
  end)

  it("takes a node pool's region from its location or zones", function()
    local pool = gke.pool { gpu = "l4", location = "us-east4-a", nodes = { max = 2 } }
    local counts = { all = 2, l4 = 2 }
    assert.same(
      {
        ["us-east4"] = { ["on-demand"] = counts, reserved = counts, ["flex-start"] = counts },
        ["us-central1"] = { spot = counts },
      },
      compute_total({
        pool,
        pool:with { reservation = { "r" } },
        pool:with { queued = true },
        pool:with { location = accel.none, zones = { "us-central1-a" }, spot = true },
      }, BY_BOTH).gke
    )
  end)

  it("applies the option region to pools that state none", function()
    local pools = { fleet, fleet:with { region = accel.none } }
    assert.equal(10, compute_total(pools, "region").deadline.unknown.all)
    local total = accel.total(pools, nil, { by = "region", region = "us-west-2" })
    assert.same({ ["us-west-2"] = { all = 20, l40s = 20 } }, total.deadline)
  end)

  it("counts a pool without GPUs as 0, whatever its size", function()
    local cpu_fleet = fleet:with { gpu = false, vcpus = 8, market = "wait-and-save" }
    local pools = { cpu_fleet, cpu_fleet:with { workers = reference }, gke.pool { gpu = false } }
    local total = compute_total(pools, "market", { deadline = 0, gke = 0 })
    assert.same({ ["wait-and-save"] = { all = 0 } }, total.deadline)
    assert.is_nil(total.over)
    assert.same({ all = 0 }, compute_total(pools).gke)
  end)

  it("has neither for generic pools, and does not group customer-managed fleets", function()
    local pools = {
      accel.generic.pool { gpu = "l4", count = 2, nodes = 3 },
      fleet:with { gpu = accel.none, customer_managed = true, count = 2 },
    }
    assert.same({ all = 6, l4 = 6 }, compute_total(pools).generic)
    local total = compute_total(pools, BY_BOTH, { generic = 5, deadline = 0 })
    assert.same({ unknown = { unknown = { all = 6, l4 = 6 } } }, total.generic)
    assert.same({ {}, 20 }, { total.deadline, total.customer_managed })
    assert.equal("generic may use 6 GPUs, and the quota is 5", total.over)
  end)

  it("keeps the market of a pool with no maximum", function()
    local pool = fleet:with { market = "spot", workers = reference }
    assert.equal(math.huge, compute_total(pool, BY_BOTH).deadline["us-west-2"].spot.all)
  end)

  it(
    "works in a definition",
    function()
      assert.equal(
        "deadline may use 3 spot GPUs in us-west-2, and the quota is 2",
        definition.evaluate [[
        local fleet = deadline.fleet { gpu = "t4", region = "us-west-2", market = "spot", workers = 3 }
        local quota = { deadline = { ["us-west-2"] = { spot = 2 } } }
        return accel.total(fleet, quota, { by = { "region", "market" } }).over]]
      )
    end
  )
end)

describe("a quota by region and market", function()
  local function get_violations(pools, limits)
    return compute_total(pools, BY_BOTH, { deadline = limits }).over
  end

  for description, case in pairs {
    ["19 GPUs"] = { 19, function(limit) return limit end },
    ["17 GPUs in us-west-2"] = { 17, function(limit) return { ["us-west-2"] = limit } end },
    ["2 GPUs in eu-central-1"] = {
      2,
      function(limit) return { all = 19, ["eu-central-1"] = { all = limit } } end,
    },
    ["12 on-demand GPUs"] = { 12, function(limit) return { all = { ["on-demand"] = limit } } end },
    ["7 spot GPUs in us-west-2"] = {
      7,
      function(limit) return { ["us-west-2"] = { spot = limit } } end,
    },
    ["4 spot a10g GPUs in us-west-2"] = {
      4,
      function(limit) return { ["us-west-2"] = { spot = { a10g = limit } }, ["us-east-1"] = 0 } end,
    },
  } do
    it("limits " .. description, function()
      local gpu_count, make_limits = table.unpack(case)
      assert.is_nil(get_violations(fleets, make_limits(gpu_count)))
      assert.equal(
        ("deadline may use %s, and the quota is %d"):format(description, gpu_count - 1),
        get_violations(fleets, make_limits(gpu_count - 1))
      )
    end)
  end

  it("counts an unknown region or market against every limit, once", function()
    local pools = { fleet:with { region = reference }, fleet:with { market = reference } }
    assert.is_nil(get_violations(pools, { all = 20, ["us-west-2"] = { spot = 10, all = 20 } }))
    assert.matches(
      "20 on%-demand",
      get_violations(pools, { ["us-west-2"] = { ["on-demand"] = 19 } })
    )
    assert.matches("10 GPUs in us%-east%-1", get_violations(pools, { ["us-east-1"] = 9 }))
  end)

  it("accepts a region that the catalog lacks, if a pool is in it", function()
    local pool = fleet:with { region = "sa-east-1" }
    assert.matches("10 GPUs in sa%-east%-1", get_violations(pool, { ["sa-east-1"] = 9 }))
  end)

  it("accepts every market that a pool can have", function()
    local quota = {
      gke = { ["on-demand"] = 0, spot = 0, ["flex-start"] = 0, reserved = 0 },
      deadline = { ["on-demand"] = 0, spot = 0, ["wait-and-save"] = 0 },
    }
    assert.is_nil(compute_total({}, "market", quota).over)
  end)

  for arguments, message in pairs {
    ['{ deadline = { l4 = 1 } }, { by = "region" }'] = 'expected a region, got "l4"',
    ['{ deadline = { ["us-wset-2"] = 1 } }, { by = "region" }'] = "us-east-2, us-west-2",
    ['{ gke = { ["us-centrl1"] = 1 } }, { by = "region" }'] = "quota.gke: expected a region",
    ['{ gke = { ["us-west-2"] = 1 } }, { by = "region" }'] = "quota.gke: expected a region",
    ['{ deadline = { reserved = 1 } }, { by = "market" }'] = "expected a market",
    ['{ gke = { ondemand = 1 } }, { by = "market" }'] = 'expected a market, got "ondemand"',
    ['{ gke = { spot = { l44 = 1 } } }, { by = "market" }'] = "quota.gke.spot: expected a chip id",
    ['{ gke = { spot = "1" } }, { by = "market" }'] = "expected a number as a limit, got string",
    ["{ gke = { all = {} } }"] = "expected a number as a limit, got table",
    ["{ gke = 0 / 0 }"] = "got NaN",
    ["{ gke = { spot = 1 } }"] = "requires options.by",
    ['{ by = "region" }'] = "options are the third argument",
    ['nil, { by = "zone" }'] = 'options.by[1]: unexpected value "zone"',
    ["nil, { by = { region = true } }"] = "options.by[region]: unexpected value",
    ['nil, { by = { "region", "market", "region" } }'] = "options.by[3]",
    ['nil, { by = { "region", "region" } }'] = "options.by[2]",
  } do
    it("is rejected as " .. arguments, function()
      local finding = definition.get_only_finding(("accel.total({}, %s)"):format(arguments))
      assert.matches(message, finding.message .. "; " .. finding.hint, 1, true)
    end)
  end
end)
