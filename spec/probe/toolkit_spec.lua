local probe = require "spec.probe.probe"
local toolkit = require "spec.probe.toolkit"

describe("#native: the CUDA toolkit's", function()
  local header_path, stub_path =
    toolkit.find_file "include/cuda.h", toolkit.find_file "lib64/stubs/libcuda.so"
  if not (header_path and stub_path) then return pending "header and stub: none in CUDA_HOME" end

  it(
    "cuda.h matches every constant and signature",
    function() assert(toolkit.check_abi("cuda", header_path)) end
  )

  it("stub library is named as the cause", function()
    local report, status = probe.run_on_mock_json { ["libcuda.so.1"] = stub_path }
    assert.same({ 1, { "error probe-stub-library" } }, { status, probe.list_findings(report) })
    assert.is_nil(report.cuda)
  end)
end)
