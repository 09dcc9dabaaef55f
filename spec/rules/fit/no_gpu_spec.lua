-- A workload on a customer-managed fleet whose workers may have no GPU.
local accel = require "accel"
local support = require "spec.rules.fit.support"

local cpu_fleet =
  accel.deadline.fleet { name = "cpu", customer_managed = true, vcpus = 8, workers = 100 }

local function summarize_fleet_fit(workload, overrides)
  return support.summarize_result(
    accel.fit(workload, cpu_fleet:with(overrides), support.FIXED_DATE_OPTIONS)
  )
end

describe("a customer-managed fleet", function()
  local memory_workload = { memory = "20GiB" }

  it("fails every requirement, with one finding, if it declares no GPU", function()
    for _, workload in ipairs { memory_workload, { count = 1 }, { count = 2 }, { cuda = "12.8" } } do
      for _, overrides in ipairs {
        {},
        { accelerator_types = {} },
        { count = { min = 0 } },
        { count = 0, accelerator_types = { "gpu" }, gpu_memory = "80GiB" },
      } do
        assert.same({ "fails", "error fit-no-device" }, summarize_fleet_fit(workload, overrides))
      end
    end
  end)

  it("fails a check only if it has a workload", function()
    assert.same({}, accel.check(cpu_fleet, support.FIXED_DATE_OPTIONS).findings)
    local result =
      accel.check(cpu_fleet:with { workload = memory_workload }, support.FIXED_DATE_OPTIONS)
    assert.same({ false, "fit-no-device" }, { result.ok, result.findings[1].rule })
  end)

  it(
    "has its other requirements evaluated if that finding is ignored",
    function()
      assert.same(
        { "may-run", "note fit-unchecked" },
        summarize_fleet_fit(memory_workload, { ignore = { "fit-no-device" } })
      )
    end
  )

  it("may run if any key declares GPUs or is unresolved", function()
    for _, overrides in ipairs {
      { accelerator_types = { "gpu" } },
      { count = 1 },
      { gpu_memory = { max = "80GiB" } },
      { count = accel.ref { terraform = "var.gpus" } },
    } do
      assert.equal("may-run", summarize_fleet_fit(memory_workload, overrides)[1])
    end
  end)

  it("runs only if every worker has a GPU", function()
    assert.same(
      { "runs" },
      summarize_fleet_fit(memory_workload, { gpu_memory = "24GiB", count = { min = 1, max = 2 } })
    )
    assert.same(
      { "may-run", "warning fit-no-device" },
      summarize_fleet_fit(memory_workload, { gpu_memory = "24GiB", count = { min = 0, max = 2 } })
    )
  end)
end)
