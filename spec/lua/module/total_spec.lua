-- What `total` and `show` count against a quota. AWS counts a service-managed fleet as its maximum
-- workers times the maximum GPUs per instance, and does not count a customer-managed fleet.
local accel = require "accel"
local definition = require "spec.support.definition"
local files = require "spec.support.files"

local gke, deadline = accel.gke, accel.deadline
local OPTIONS = { as_of = definition.as_of }
local reference = accel.ref { terraform = "var.x" }
local service_managed_fleet =
  deadline.fleet { name = "cloud", gpu = "l40s", workers = { max = 20 } }

local function compute_total(pools, quota) return accel.total(pools, quota, OPTIONS) end

describe("total, of a pool with an error,", function()
  it("counts a fleet whose runtime is withdrawn", function()
    local fleet = service_managed_fleet:with { runtime = "grid:r570" }
    for _, as_of in ipairs { "2026-06-01", definition.as_of } do
      local total = accel.total(fleet, { deadline = 4 }, { as_of = as_of })
      assert.same({ all = 20, l40s = 20 }, total.deadline)
      assert.equal("deadline may use 20 GPUs, and the quota is 4", total.over)
    end
  end)

  it("counts a node pool whose driver or machine is invalid", function()
    local pool = gke.pool { gpu = "l4", count = 2, nodes = 3 }
    for _, change in ipairs { { driver = "latest", image = "ubuntu" }, { machine = "n1-standard-8" } } do
      assert.is_false(accel.check(pool:with(change), OPTIONS).ok)
      assert.same({ all = 6, l4 = 6 }, compute_total(pool:with(change)).gke)
    end
  end)

  it("has no maximum for a fleet that no instance type fits", function()
    for _, change in ipairs { { count = 0 }, { count = 1, instance_types = { "g6e.48xlarge" } } } do
      local fleet = service_managed_fleet:with(change)
      assert.equal("deadline-no-instance", accel.check(fleet, OPTIONS).findings[1].rule)
      assert.equal(math.huge, compute_total(fleet).deadline.all)
    end
  end)

  it("does not interpret a service-managed fleet's count of 0 as no GPUs", function()
    assert.equal(
      math.huge,
      compute_total(service_managed_fleet:with { gpu = "l44", count = 0 }).deadline.all
    )
    -- Only the g6f sizes fit, which have a fraction of an L4 each.
    assert.equal(
      20,
      compute_total(service_managed_fleet:with { gpu = "l4", count = 0 }).deadline.all
    )
  end)

  it("always reports a quota that the configured counts exceed", function()
    for _, pool in ipairs {
      gke.pool { gpu = "l4", count = 3, nodes = 10 },
      gke.pool { gpu = "l4", count = 2, machine = "g2-standard-4", nodes = 10 },
      gke.pool { gpu = "l44", nodes = 30 },
      gke.pool { gpu = { "t4", "l4" }, nodes = 10 },
      gke.pool { gpu = "l4", nodes = { min = 30, max = 2 } },
      gke.pool { gpu = "l4", nodes = { min = 30 } },
      deadline.fleet { gpu = "l4", market = "wait-and-save", workers = 30 },
      deadline.fleet { gpu = "l4", count = 2, workers = 10 },
      deadline.fleet { gpu = "l4", count = { min = 1 }, workers = 10 },
      deadline.fleet { gpu = { "t4", "l44" }, workers = 30 },
      deadline.fleet { gpu = "l4", workers = { min = 30, max = 2 } },
    } do
      assert.is_false(accel.check(pool, OPTIONS).ok)
      assert.truthy(compute_total(pool, { gke = 15, deadline = 15 }).over)
      assert.truthy(compute_total(pool, { gke = { l4 = 15 }, deadline = { l4 = 15 } }).over)
    end
  end)
end)

describe("total, of a fleet with an unknown value,", function()
  it("counts a partly unknown list of GPUs against every chip, once", function()
    local fleet = service_managed_fleet:with { gpu = { "l40s", reference } }
    assert.same({ all = 20, unknown = 20 }, compute_total(fleet).deadline)
    assert.truthy(compute_total(fleet, { deadline = { t4 = 19 } }).over)
    assert.is_nil(compute_total(fleet, { deadline = { l40s = 20 } }).over)
  end)

  it("uses the explicit count regardless of the market", function()
    local fleet = service_managed_fleet:with { market = reference, count = { min = 1, max = 6 } }
    assert.equal(120, compute_total(fleet).deadline.all)
  end)

  it("has no maximum if the count depends on it", function()
    local instance_types = { "g6e.xlarge", "g6.48xlarge" }
    for _, change in ipairs {
      { count = reference },
      { instance_types = reference },
      { gpu = { "l40s", reference }, instance_types = instance_types },
    } do
      assert.equal(math.huge, compute_total(service_managed_fleet:with(change)).deadline.all)
    end
  end)

  it(
    "is 0 with no workers",
    function()
      assert.equal(
        0,
        compute_total(service_managed_fleet:with { count = reference, workers = 0 }).deadline.all
      )
    end
  )
end)

describe("total, of a customer-managed fleet,", function()
  local cpu_fleet = deadline.fleet { customer_managed = true, vcpus = 8, workers = { max = 100 } }

  it("is counted separately from AWS's quota, as in show", function()
    local fleets = {
      service_managed_fleet,
      cpu_fleet:with { accelerator_types = { "gpu" }, count = 2, workers = 10 },
    }
    assert.same({
      gke = { all = 0 },
      deadline = { all = 20, l40s = 20 },
      generic = { all = 0 },
      customer_managed = 20,
    }, compute_total(fleets, { deadline = 20 }))
    assert.equal(20, accel.show(fleets, OPTIONS).fleet_quotas[1].gpus)
  end)

  it("is 0 if it declares no GPU", function()
    local expected =
      { gke = { all = 0 }, deadline = { all = 0 }, generic = { all = 0 }, customer_managed = 0 }
    assert.same(expected, compute_total(cpu_fleet, { deadline = 0 }))
    assert.same(expected, compute_total(cpu_fleet:with { workers = accel.none }))
  end)

  it("is unknown if it declares GPUs but no count", function()
    local fleet = cpu_fleet:with { accelerator_types = { "gpu" } }
    assert.equal(math.huge, compute_total(fleet).customer_managed)
  end)
end)

describe("the options of total", function()
  it("set the evaluation date", function()
    -- AWS's API model of 2026-10-02 lacks the g6f family, and that of 2026-12-09 has it.
    local fleet = service_managed_fleet:with { gpu = "l4", instance_types = { "g6f.2xlarge" } }
    assert.same({ all = 20, l4 = 20 }, compute_total(fleet).deadline)
    assert.equal(math.huge, accel.total(fleet, nil, { as_of = "2026-06-01" }).deadline.unknown)
    assert.error_matches(function() accel.total(fleet, nil, { as_of = "soon" }) end, "soon")
  end)

  it("add a catalog, whose chips a quota may name", function()
    local options = { catalog = "spec/fixtures/catalog/invented.json" }
    local pool = gke.pool { gpu = "z9", count = 2, nodes = 3 }
    assert.matches("6 z9 GPUs", accel.total(pool, { gke = { z9 = 5 } }, options).over)
    assert.equal("io", select(3, accel.total(pool, nil, { catalog = "missing.json" })))
  end)

  it("are only as_of in a definition", function()
    local body =
      'return accel.total(gke.pool{ gpu = "l4", nodes = 2 }, nil, { as_of = "2026-06-01" })'
    assert.equal(2, definition.evaluate(body).gke.all)
    local finding = definition.get_only_finding 'accel.total({}, nil, { catalog = "a.json" })'
    assert.equal('total: unknown option "catalog"', finding.message)
  end)

  it("are not interpreted as a quota", function()
    assert.error_matches(
      function() accel.total(service_managed_fleet, OPTIONS) end,
      "third argument"
    )
  end)
end)

describe("the fleet_quotas of show", function()
  it("count a fleet with an error", function()
    local fleets = { service_managed_fleet, service_managed_fleet:with { runtime = "grid:r570" } }
    assert.equal(40, accel.show(fleets, OPTIONS).fleet_quotas[1].gpus)
  end)

  it("report how many fleets they could not count", function()
    local result = accel.show({
      service_managed_fleet,
      service_managed_fleet,
      service_managed_fleet:with { workers = reference },
      service_managed_fleet:with { market = reference },
    }, OPTIONS)
    assert.same({
      { market = "on-demand", code = "L-5D6BA491", fleets = 2, gpus = 40, uncounted_fleets = 2 },
      { market = "spot", code = "L-2CCF07BF", fleets = 0, gpus = 0, uncounted_fleets = 1 },
    }, result.fleet_quotas)
    assert.matches("not counted: 2 fleets", tostring(result))
  end)
end)

describe("total, of a loaded pool whose source has no size,", function()
  for name, text in pairs {
    ["class.yaml"] = "apiVersion: cloud.google.com/v1\nkind: ComputeClass\nmetadata: { name: c }\n"
      .. "spec: { priorities: [{ gpu: { type: nvidia-l4, count: 1 } }] }",
    ["config.json"] = '{"machineType": "g2-standard-4", '
      .. '"accelerators": [{"acceleratorType": "nvidia-l4", "acceleratorCount": 1}]}',
  } do
    it("has no maximum until nodes is set: " .. name, function()
      local pool = assert(files.with_directory({ [name] = text }, accel.load))[1]
      assert.equal(math.huge, compute_total(pool).gke.all)
      assert.equal(3, compute_total(pool:with { nodes = 3 }).gke.all)
    end)
  end
end)

describe("total, of 20 GPUs with Terraform's", function()
  local function make_reference(expression, value)
    return accel.ref { terraform = expression, value = value }
  end

  for description, case in pairs {
    ["count of 3"] = { { count = 3 }, 60 },
    ["count with a value"] = { { count = make_reference("var.n", 2) }, 40 },
    ["count that is a condition"] = { { count = make_reference "var.enabled ? 1 : 0" }, 20 },
    ["count that overflows"] = { { count = math.maxinteger }, math.huge },
    ["unknown count"] = { { count = reference }, math.huge },
    ["nested conditions"] = { { count = make_reference "a ? 5 : b ? 1 : 0" }, math.huge },
    ["for_each"] = { { for_each = reference }, math.huge },
  } do
    it(description .. ", is " .. case[2], function()
      local other_fleet = service_managed_fleet:with { gpu = "l4" }
      local fleet = service_managed_fleet:with { extra = { terraform = case[1] } }
      assert.same(
        { all = case[2] + 20, l4 = 20, l40s = case[2] },
        compute_total({ other_fleet, fleet }).deadline
      )
    end)
  end
end)

describe("total, of thousands of pools,", function()
  it("counts each once, with its own number of instances", function()
    local pools = {}
    for index = 1, 2001 do
      pools[index] =
        gke.pool { name = "p" .. index, gpu = "l4", nodes = 2, zones = { "us-central1-a" } }
    end
    pools[1001] = pools[1001]:with { gpu = "t4", extra = { terraform = { count = 3 } } }
    assert.same({ all = 4006, l4 = 4000, t4 = 6 }, compute_total(pools).gke)
  end)
end)
