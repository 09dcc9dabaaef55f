local external_tools = require "spec.support.external_tools"
local probe = require "spec.probe.probe"
local shell = require "spec.support.shell"
local toolkit = require "spec.probe.toolkit"

describe("NVML's own", function()
  local directory = external_tools.find_directory "nvml"
  if not directory then return pending "header and stub: run `make setup conformance`" end

  local function find_nvml_file(name)
    return shell
      .get_output(".", ("realpath %s/targets/*/%s"):format(directory, name))
      :match "[^\n]+"
  end

  it(
    "nvml.h agrees with every constant, layout and signature",
    function() assert(toolkit.check_abi("nvml", find_nvml_file "include/nvml.h")) end
  )

  it("stub library reports no GPU, and its warnings are not in the report", function()
    local report, status =
      probe.run_on_mock_json { ["libnvidia-ml.so.1"] = find_nvml_file "lib/stubs/libnvidia-ml.so" }
    assert.same({ 1, { "error probe-no-driver" } }, { status, probe.list_findings(report) })
    assert.same({ kind = "error", call = "nvmlInit_v2", code = 9 }, report.nvml_fault)
  end)
end)
