-- examples/inventory.lua, run from an installed prefix.
local files = require "spec.support.files"
local installed = require "spec.support.installed"

local SCRIPT = 'lua5.4 "$EXAMPLES/inventory.lua" "$EXAMPLES"/captures/* '

describe("the inventory example", function()
  it("reports where each workload runs on a Jetson and an 8-GPU server", function()
    local output = files.with_directory(
      {},
      function(directory) return installed.get_output(directory, SCRIPT) end
    )
    local lines = {}
    for line in output:gmatch "[^\n]+" do
      if not line:find "^ " then lines[#lines + 1] = line end
    end
    assert.same({
      "edge: 1 x xavier, driver cuda:11.4",
      "train: 8 x h100-80gb, driver 580.65.06",
      "detector on edge: runs",
      "detector on train: runs",
      "llm on edge: fails",
      "llm on train: runs",
    }, lines)
  end)

  it("reports a failed capture, continues, and exits 1", function()
    local output = files.with_directory(
      { ["down.txt"] = "cudaGetDeviceCount returned 802\n" },
      function(directory)
        return installed.get_output(directory, SCRIPT .. 'down.txt 2>&1 || echo "exit $?"')
      end
    )
    assert.matches("down.txt: the probe failed: .*Fabric Manager", output)
    assert.matches("llm on train: runs\nexit 1", output)
  end)
end)
