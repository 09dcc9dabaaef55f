local accel = require "accel"
local support = require "spec.rules.fit.support"
local tablex = require "pl.tablex"

local summarize_result, get_finding_text = support.summarize_result, support.get_finding_text
local MIB = 1 << 20

local function make_device(name, capability, memory_mib, overrides)
  local bytes = memory_mib * MIB
  local fields = { name = name, capability = capability, memory_bytes = bytes }
  return tablex.update(fields, overrides or { usable_memory_bytes = bytes })
end

local L4, T4 = make_device("NVIDIA L4", "8.9", 22518), make_device("Tesla T4", "7.5", 14918)

-- The array part of `machine` lists the devices; its string keys are the snapshot's other fields.
local function fit_snapshot(workload, machine)
  local snapshot = { snapshot = 1, devices = { table.unpack(machine) } }
  for key, value in pairs(machine) do
    if type(key) == "string" then snapshot[key] = value end
  end
  return accel.fit(workload, snapshot, support.FIXED_DATE_OPTIONS)
end

describe("fit on probed devices", function()
  it("prefers the device's reported memory to the catalog's", function()
    assert.same({ "runs" }, summarize_result(fit_snapshot({ memory = "22518MiB" }, { L4 })))
    assert.same(
      { "may-run", "warning fit-memory" },
      summarize_result(fit_snapshot({ memory = "24GB" }, { L4 }))
    )
    assert.equal(
      "fails",
      fit_snapshot({ memory = "12GiB" }, { make_device("NVIDIA L4", "8.9", 11444) }).verdict
    )
  end)

  it("subtracts reserved memory from a total that includes it", function()
    local device_without_usable_memory = make_device("NVIDIA L4", "8.9", 23034, {})
    assert.equal(
      "may-run",
      fit_snapshot({ memory = "23000MiB" }, { device_without_usable_memory }).verdict
    )
  end)

  it("uses the memory size of the probed Jetson variant", function()
    local orin_8gb = { make_device("Orin", "8.7", 7618) }
    assert.equal("may-run", fit_snapshot({ memory = "8GiB" }, orin_8gb).verdict)
    assert.equal("fails", fit_snapshot({ memory = "9GiB" }, orin_8gb).verdict)
  end)

  it("evaluates a GPU that the catalog lacks", function()
    local machine = { make_device("NVIDIA GeForce GTX 1060", "6.1", 6144), cuda = "12.4" }
    assert.same(
      { "runs" },
      summarize_result(fit_snapshot({ memory = "6GiB", cuda = "12.4", archs = "6.0" }, machine))
    )
    assert.same(
      { "fails", "error fit-memory" },
      summarize_result(fit_snapshot({ memory = "7GiB" }, machine))
    )
  end)

  it("warns of a toolkit that is older than a GPU which the catalog lacks", function()
    local machine = { make_device("NVIDIA Graphics Device", "14.0", 65536), cuda = "14.0" }
    assert.same(
      { "may-run", "warning fit-toolkit" },
      summarize_result(fit_snapshot({ cuda = "13.0" }, machine))
    )
  end)

  it("assigns a job the largest instance when MIG is enabled", function()
    local instances = {
      { profile = "1g.18gb", memory_bytes = 16384 * MIB },
      { profile = "2g.35gb", memory_bytes = 33280 * MIB },
    }
    local mig_device = make_device("NVIDIA H200", "9.0", 143771, { mig_mode = true })
    assert.equal("may-run", fit_snapshot({ memory = "1GiB" }, { mig_device }).verdict)
    mig_device.mig_instances = instances
    assert.equal("runs", fit_snapshot({ memory = "32GiB" }, { mig_device }).verdict)
    assert.equal("fails", fit_snapshot({ memory = "40GiB" }, { mig_device }).verdict)
  end)

  it("uses the CUDA version that a compatibility package reports", function()
    assert.equal("fails", fit_snapshot({ cuda = "13.0" }, { L4, driver = "535.230.02" }).verdict)
    assert.equal(
      "runs",
      fit_snapshot({ cuda = "13.0" }, { L4, driver = "535.230.02", cuda = "13.0" }).verdict
    )
  end)

  it("does not interpret a Jetson's driver version as a desktop version", function()
    local orin =
      { make_device("Orin", "8.7", 7618), driver = "540.4.0", cuda = "12.6", l4t = "36.4.3" }
    assert.same({ "runs" }, summarize_result(fit_snapshot({ cuda = "12.6", archs = "8.7" }, orin)))
    assert.equal("may-run", fit_snapshot({ min_driver = "r560" }, orin).verdict)
  end)

  it("requires enough compatible GPUs", function()
    assert.same(
      { "runs" },
      summarize_result(fit_snapshot({ count = 2, needs = "bf16" }, { L4, L4, T4 }))
    )
    assert.same(
      { "fails", "error fit-feature" },
      summarize_result(fit_snapshot({ count = 2, needs = "bf16" }, { L4, T4 }))
    )
    assert.matches(
      "needs 3 GPUs, but CUDA detects 2",
      get_finding_text(fit_snapshot({ count = 3 }, { L4, L4 }))
    )
  end)

  it("names the devices to select when the first is incompatible", function()
    local result = fit_snapshot({ count = 2, needs = "bf16" }, { T4, L4, L4 })
    assert.same({ "may-run", "warning fit-device-choice" }, summarize_result(result))
    assert.matches("CUDA_VISIBLE_DEVICES=1,2", get_finding_text(result))
  end)

  it("fails with no device, or with one in prohibited compute mode", function()
    local prohibited_device =
      make_device("NVIDIA L4", "8.9", 22518, { compute_mode = "prohibited" })
    assert.same(
      { "fails", "error fit-no-device" },
      summarize_result(fit_snapshot({ needs = "bf16" }, {}))
    )
    assert.matches(
      "prohibited",
      get_finding_text(fit_snapshot({ needs = "bf16" }, { prohibited_device }))
    )
  end)
end)
