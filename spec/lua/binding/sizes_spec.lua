local accel = require "accel"
local definition = require "spec.support.definition"

local GIB = 1 << 30
local options = { as_of = definition.as_of }

describe("a byte count as a size", function()
  local function get_verdict(memory) return accel.fit({ memory = memory }, { gpu = "l4" }).verdict end

  it("is a workload's memory, as an integer, a float or the command's text", function()
    for _, memory in ipairs { 20 * GIB, 20 * 2 ^ 30, 20.1 * GIB, 2e10, "21474836480" } do
      assert.equal("runs", get_verdict(memory))
    end
    local result = accel.fit({ memory = 30 * GIB }, { gpu = "l4" })
    assert.matches("32212254720 bytes (30 GiB) does not fit", result.findings[1].message, 1, true)
  end)

  it("is exact", function()
    local usable_bytes = accel.fit({ count = 1 }, { gpu = "l4" }).targets[1].usable_mib << 20
    assert.equal("runs", get_verdict(usable_bytes))
    assert.not_equal("runs", get_verdict(usable_bytes + 1))
  end)

  it("may come from a probe's result", function()
    local probe = assert(accel.probe { from = "spec/fuzz/corpus/capture/devicequery.txt" })
    local memory = probe.devices[1].memory_bytes
    assert.not_equal("fails", accel.fit({ memory = memory }, probe).verdict)
    assert.equal("fails", accel.fit({ memory = memory * 2 }, probe).verdict)
  end)

  it("is rejected below 1 MiB, where another unit was meant", function()
    for _, memory in ipairs { 20, 24576, 0, -GIB, (1 << 20) - 1, 1 << 60 } do
      assert.error_matches(function() get_verdict(memory) end, "has no unit")
    end
    assert.error_matches(function() accel.deadline.fleet { ram = 32768 } end, "a size with a unit")
    local source = 'return gke.pool{ gpu = "l4", workload = { memory = 20 } }'
    assert.equal("bad-value", definition.get_only_finding(source).rule)
  end)

  it("is a fleet's ram and gpu_memory", function()
    local fleet = accel.deadline.fleet { name = "a", customer_managed = true, workers = 1 }
    local loaded = assert(accel.load(
      fleet:with {
        accelerator_types = { "gpu" },
        ram = { min = 32 * GIB, max = 64 * 2 ^ 30 },
        gpu_memory = 16 * GIB + 1,
      },
      options
    ))[1]
    assert.same({ min = "32GiB", max = "64GiB" }, loaded.ram)
    assert.equal("16385MiB", loaded.gpu_memory)
  end)

  it("is reported if its range contains no whole MiB", function()
    local source = 'return deadline.fleet{ gpu = "a10g", ram = { min = 32e9, max = 32000000001 } }'
    assert.matches("no whole number of MiB", definition.get_only_finding(source).message)
  end)

  it("is a disk's size, where a small number is GB", function()
    for _, disk in ipairs { 200, 200 * GIB, 200e9, { size = 200 * GIB } } do
      local pool = accel.gke.pool { name = "a", gpu = "l4", disk = disk }
      assert.matches('"diskSizeGb": 200%f[%D]', accel.render(pool, "api", options))
    end
    local source = 'return gke.pool{ gpu = "l4", disk = (200 << 30) + 1 }'
    assert.matches("whole number of gigabytes", definition.get_only_finding(source).hint)
  end)
end)
