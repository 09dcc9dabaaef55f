local constants = require "spec.probe.constants"
local machines = require "spec.probe.machines"
local probe = require "spec.probe.probe"

local CUDA_ERROR = constants.CUDA_ERROR
local NVML_ERROR = constants.NVML_ERROR

local function make_server(failures, overrides)
  local machine = machines.make_server("h100", 2, overrides)
  machine.failures = failures
  return machine
end

describe("a failed probe reports one cause and a hint:", function()
  -- stylua: ignore
  local cases = {
    { "no driver", {}, "no-driver", "no NVIDIA driver", "install the NVIDIA driver" },
    { "the stub library",
      make_server({ cuInit = CUDA_ERROR.STUB_LIBRARY, cuDriverGetVersion = CUDA_ERROR.STUB_LIBRARY },
        { nvml_devices = false }),
      "stub-library", "stub library", "LD_LIBRARY_PATH" },
    { "no device", machines.make_server("h100", 0), "no-device", "no CUDA device", "lspci" },
    { "all devices hidden", make_server(nil, { visible_devices = "" }),
      "no-device", 'CUDA_VISIBLE_DEVICES=""', "unset CUDA_VISIBLE_DEVICES" },
    { "MIG with no instance", machines.make_mig_server(1, {}), "no-device", "MIG mode is on", "nvidia-smi mig" },
    { "no kernel module", make_server { cuInit = CUDA_ERROR.NO_DEVICE, nvmlInit = NVML_ERROR.DRIVER_NOT_LOADED },
      "no-driver", "kernel module is not loaded", "modprobe nvidia" },
    { "a version mismatch",
      make_server { cuInit = CUDA_ERROR.SYSTEM_DRIVER_MISMATCH, nvmlInit = NVML_ERROR.LIB_RM_VERSION_MISMATCH },
      "driver-mismatch", "error 803, CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "reboot" },
    { "a mismatch that only NVML shows",
      make_server({ nvmlInit = NVML_ERROR.LIB_RM_VERSION_MISMATCH }, { cuda_devices = false }),
      "driver-mismatch", "libnvidia-ml.so.1", "reboot" },
    { "cuda-compat on a GeForce", make_server { cuInit = CUDA_ERROR.COMPAT_NOT_SUPPORTED_ON_DEVICE },
      "driver-mismatch", "forward compatibility", "cuda-compat" },
    { "error 802",
      make_server { cuInit = CUDA_ERROR.SYSTEM_NOT_READY }, "not-ready", "error 802", "nvidia-fabricmanager" },
    { "a status with no name", make_server { cuInit = 4242 }, "driver-fault", "error 4242)", "dmesg" },
    { "an error on a later device", make_server { ["cuDeviceTotalMem 1"] = CUDA_ERROR.DEVICE_UNAVAILABLE },
      "driver-fault", "cuDeviceTotalMem_v2 returned error 46", "dmesg" },
    { "a crash", make_server { ["cuDeviceGetName 1"] = "crash" },
      "driver-fault", "crashed in cuDeviceGetName with SIGSEGV", "reinstall" },
    { "a driver that calls exit", make_server { cuInit = "exit" },
      "driver-fault", "crashed in cuInit", "reinstall" },
  }
  for _, case in ipairs(cases) do
    local title, machine, expected_rule_suffix, expected_message, expected_hint = table.unpack(case)
    it(title, function()
      local report, status = probe.run_on_mock_json(machine)
      assert.equal(1, status)
      assert.same({ "error probe-" .. expected_rule_suffix }, probe.list_findings(report))
      assert.matches(expected_message, report.findings[1].message, 1, true)
      assert.matches(expected_hint, report.findings[1].hint, 1, true)
    end)
  end
end)

describe("a broken driver", function()
  it("that hangs times out, naming the call", function()
    local report, status = probe.run_on_mock_json(make_server { cuInit = "hang" }, "--timeout 1000")
    assert.equal(1, status)
    assert.matches("hung in cuInit: the probe timed out after 1 s", report.findings[1].message)
    assert.equal("580.65.06", report.driver)
  end)

  it("still has its GPUs listed through NVML", function()
    local report = probe.run_on_mock_json(make_server { cuInit = CUDA_ERROR.SYSTEM_NOT_READY })
    assert.same({ 2, "h100-80gb" }, { #report.devices, report.devices[1].chip })
  end)

  for _, failure in ipairs { "crash", "hang" } do
    it(("whose NVML has a %s keeps CUDA's report"):format(failure), function()
      local report, status =
        probe.run_on_mock_json(make_server { nvmlInit = failure }, "--timeout 1000")
      assert.same({ 0, 2 }, { status, #report.devices })
      assert.same({ "warning probe-driver-fault" }, probe.list_findings(report))
    end)
  end

  it("round-trips through a snapshot with the same cause", function()
    local original =
      probe.run_on_mock(make_server { cuInit = CUDA_ERROR.SYSTEM_NOT_READY }, "--format json")
    local reloaded = probe.run_on_capture(original.out, "--format json")
    assert.same({ 1, original.out }, { reloaded.status, reloaded.out })
  end)

  it("fails in deviceQuery's format as deviceQuery does", function()
    local result = probe.run_on_mock(
      make_server { cuInit = CUDA_ERROR.SYSTEM_NOT_READY },
      "--format devicequery"
    )
    assert.matches("cudaGetDeviceCount returned 802\n%-> [%u_]+\nResult = FAIL\n", result.out)
    assert.matches("Fabric Manager", result.out)
  end)
end)
