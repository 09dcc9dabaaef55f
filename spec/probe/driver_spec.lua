local constants = require "spec.probe.constants"
local machines = require "spec.probe.machines"
local probe = require "spec.probe.probe"
local tablex = require "pl.tablex"

local CUDA_ATTRIBUTE = constants.CUDA_ATTRIBUTE
local CUDA_ERROR = constants.CUDA_ERROR
local NVML_ERROR = constants.NVML_ERROR
local MIB = 1 << 20

local function get_field_values(devices, key)
  return tablex.imap(function(device) return device[key] end, devices)
end

describe("probe of a Xavier, which has no NVML", function()
  it("reports CUDA's data with no findings", function()
    local report, status = probe.run_on_mock_json(machines.make_xavier())
    local device = report.devices[1]
    assert.equal(0, status)
    assert.same({}, report.findings)
    assert.same({ 1, "driver", "10.0" }, { report.snapshot, report.origin, report.cuda })
    assert.is_nil(report.driver)
    assert.same({ "Xavier", "xavier", "7.2" }, { device.name, device.chip, device.capability })
    assert.same({ 8, 512 }, { device.multiprocessors, device.cuda_cores })
    assert.equal(16583041024, device.memory_bytes)
    assert.same({ 2147483647, 65535, 65535 }, device.max_grid)
    assert.same({ 32768, 32768, 2048 }, device.max_layered_texture_2d)
    assert.same({ true, false }, { device.integrated, device.ecc })
  end)

  it("distinguishes the NX from the AGX by multiprocessor count", function()
    local machine = machines.make_xavier()
    machine.cuda_devices[1].attributes[CUDA_ATTRIBUTE.MULTIPROCESSOR_COUNT] = 6
    assert.equal("xavier-nx", probe.run_on_mock_json(machine).devices[1].chip)
  end)

  it("omits an attribute whose query fails", function()
    local machine = machines.make_xavier {
      failures = {
        ["cuDeviceGetAttribute 0 " .. CUDA_ATTRIBUTE.COMPUTE_PREEMPTION_SUPPORTED] = CUDA_ERROR.INVALID_VALUE,
      },
    }
    local device = probe.run_on_mock_json(machine).devices[1]
    assert.is_nil(device.compute_preemption)
    assert.is_true(device.cooperative_launch)
  end)
end)

describe("probe of eight H100s", function()
  local function make_server(overrides) return machines.make_server("h100", 8, overrides) end

  it("joins NVML's data to the matching CUDA device, though their orders differ", function()
    local machine = make_server()
    machine.nvml_devices[1].mig_modes = "0 1"
    local report, status = probe.run_on_mock_json(machine)
    assert.equal(0, status)
    assert.same({ "580.65.06", "13.0", 8 }, { report.driver, report.cuda, #report.devices })
    for device_number, device in ipairs(report.devices) do
      assert.equal(machines.format_uuid("GPU", device_number - 1), device.uuid)
      assert.equal(("0000:%02x:00.0"):format(16 * device_number), device.pci_address)
      assert.same({ "h100-80gb", "10de:2330" }, { device.chip, device.pci_id })
      assert.same({ 81079 * MIB, 81559 * MIB }, { device.memory_bytes, device.board_memory_bytes })
      assert.same({ "pass-through", false }, { device.virtualisation, device.mig_mode })
      assert.equal(device_number == 8, device.mig_mode_pending)
    end
  end)

  it("reports peer access for each ordered pair", function()
    local report = probe.run_on_mock_json(make_server {
      can_access_peer = function(from_index, to_index) return from_index < 2 and to_index < 4 end,
    })
    assert.same(
      { { 1, 2, 3 }, { 0, 2, 3 }, {}, {}, {}, {}, {}, {} },
      get_field_values(report.devices, "peers")
    )
  end)

  it("follows CUDA_VISIBLE_DEVICES, and lists hidden devices separately", function()
    local report, status = probe.run_on_mock_json(make_server { visible_devices = "5,2" })
    assert.equal(0, status)
    assert.same(
      { machines.format_uuid("GPU", 5), machines.format_uuid("GPU", 2) },
      get_field_values(report.devices, "uuid")
    )
    assert.same({ 0, 1 }, get_field_values(report.devices, "index"))
    assert.equal(6, #report.hidden_devices)
    assert.same({ "note probe-partial" }, probe.list_findings(report))
  end)

  it("warns of a GPU that only NVML lists, if nothing hides it from CUDA", function()
    local machine = make_server()
    table.remove(machine.cuda_devices)
    assert.same({ "warning probe-partial" }, probe.list_findings(probe.run_on_mock_json(machine)))
  end)

  it("skips a GPU that NVML has no permission to open, and warns of one that is lost", function()
    assert.same(
      {},
      probe.run_on_mock_json(make_server { failures = { ["open 2"] = NVML_ERROR.NO_PERMISSION } }).findings
    )
    local report =
      probe.run_on_mock_json(make_server { failures = { ["open 2"] = NVML_ERROR.GPU_IS_LOST } })
    assert.same({ "warning probe-driver-fault" }, probe.list_findings(report))
    assert.matches("fallen off the bus", report.findings[1].message)
  end)
end)

describe("probe with part of the driver", function()
  it("works with NVML alone, and warns that CUDA programs cannot run", function()
    local report, status =
      probe.run_on_mock_json(machines.make_server("l4", 1, { cuda_devices = false }))
    local device = report.devices[1]
    assert.equal(0, status)
    assert.same({ "warning probe-no-driver" }, probe.list_findings(report))
    assert.same({ "580.65.06", "13.0" }, { report.driver, report.cuda })
    assert.same({ "l4", "8.9" }, { device.chip, device.capability })
    assert.same({ 58, 7424 }, { device.multiprocessors, device.cuda_cores })
    assert.same({ 23034 * MIB, 22478 * MIB }, { device.memory_bytes, device.usable_memory_bytes })
    assert.same({ 2040000, 6251000 }, { device.clock_khz, device.memory_clock_khz })
  end)

  it("works with CUDA alone, and notes what is missing", function()
    local report, status =
      probe.run_on_mock_json(machines.make_server("l4", 1, { nvml_devices = false }))
    assert.same({ 0, "l4" }, { status, report.devices[1].chip })
    assert.same({ "note probe-partial" }, probe.list_findings(report))
  end)

  it("works with an Orin's NVML, which supports few queries", function()
    local report = probe.run_on_mock_json(machines.make_orin())
    local device = report.devices[1]
    assert.same({}, report.findings)
    assert.is_nil(report.hidden_devices)
    assert.same({ "540.4.0", "12.6" }, { report.driver, report.cuda })
    assert.same({ "Orin", "orin", 7987728384 }, { device.name, device.chip, device.memory_bytes })
  end)

  it("works with a driver that lacks the newer functions", function()
    local device =
      probe.run_on_mock_json(machines.make_server("t4", 1, { is_old_driver = true })).devices[1]
    assert.same(
      { machines.format_uuid("GPU", 0), 15360 * MIB },
      { device.uuid, device.board_memory_bytes }
    )
  end)

  it("drops a name that is not UTF-8, and finds the chip by its PCI id", function()
    local machine = machines.make_server("l4", 1, { cuda_devices = false })
    machine.nvml_devices[1].name = "\xf8\x95\xa0\x81"
    local device = probe.run_on_mock_json(machine).devices[1]
    assert.same({ probe.null, "l4" }, { device.name, device.chip })
  end)
end)

describe("probe with MIG", function()
  local layout = { [0] = "3g.20gb", [2] = "2g.10gb", [5] = "1g.5gb" }

  it("reports the instance that CUDA enumerates, and all that NVML lists", function()
    local report = probe.run_on_mock_json(machines.make_mig_server(1, layout))
    local device = report.devices[1]
    assert.same({}, report.findings)
    assert.same(
      { "a100-40gb", "3g.20gb", true },
      { device.chip, device.partition, device.mig_mode }
    )
    assert.same({ 42, 19968 * MIB }, { device.multiprocessors, device.memory_bytes })
    assert.equal(machines.format_uuid("MIG", 100), device.uuid)
    assert.same(
      { "3g.20gb", "2g.10gb", "1g.5gb" },
      get_field_values(device.mig_instances, "profile")
    )
    assert.same({ 42, 28, 14 }, get_field_values(device.mig_instances, "multiprocessors"))
    assert.equal(4864 * MIB, device.mig_instances[3].memory_bytes)
  end)

  it("reports each instance when CUDA enumerates several, as it does from R570", function()
    local machine = machines.make_mig_server(1, layout)
    machines.expose_instance(machine, machine.nvml_devices[1], 5)
    local report = probe.run_on_mock_json(machine)
    assert.same({}, report.findings)
    assert.same({ "3g.20gb", "1g.5gb" }, get_field_values(report.devices, "partition"))
    assert.same(
      { machines.format_uuid("MIG", 100), machines.format_uuid("MIG", 105) },
      get_field_values(report.devices, "uuid")
    )
    assert.equal(1, select(2, probe.run_on_mock(machine).out:gsub("\n2g%.10gb ", "")))
  end)

  it("works in a container, which may not query the parent GPU's memory", function()
    local permission_errors = {
      ["nvmlDeviceGetMemoryInfo 1"] = NVML_ERROR.NO_PERMISSION,
      ["nvmlDeviceGetMemoryInfo_v2 1"] = NVML_ERROR.NO_PERMISSION,
    }
    local report = probe.run_on_mock_json(
      machines.make_mig_server(1, { [0] = "1g.5gb" }, { failures = permission_errors })
    )
    assert.same({}, report.findings)
    assert.equal(4864 * MIB, report.devices[1].memory_bytes)
    assert.is_nil(report.devices[1].board_memory_bytes)
  end)
end)

describe("probe of a chip that the catalog lacks", function()
  it("gives the full report except the core count, which no driver reports", function()
    local machine = machines.make_server("h100", 1)
    machine.cuda_devices[1].name, machine.nvml_devices[1].pci_id = "NVIDIA Z900", 0x7FFF10DE
    machine.cuda_devices[1].attributes[CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MAJOR] = 19
    local report, status = probe.run_on_mock_json(machine)
    local device = report.devices[1]
    assert.equal(0, status)
    assert.same({ "note probe-unknown-chip" }, probe.list_findings(report))
    assert.is_nil(device.chip)
    assert.same({ "19.0", 132 }, { device.capability, device.multiprocessors })
    assert.same({ probe.null, 52428800 }, { device.cuda_cores, device.l2_cache_bytes })
    assert.matches("(132) Multiprocessors", probe.run_on_mock(machine).out, 1, true)
  end)
end)
