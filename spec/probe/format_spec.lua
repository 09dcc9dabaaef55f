local machines = require "spec.probe.machines"
local probe = require "spec.probe.probe"

local function assert_contains(text, ...)
  for _, substring in ipairs { ... } do
    assert.matches(substring, text, 1, true)
  end
end

local function make_peer_server()
  return machines.make_server(
    "h100",
    2,
    { can_access_peer = function(from_index) return from_index == 0 end }
  )
end

describe("probe's text", function()
  it("has a row for each GPU, and the details once for identical GPUs", function()
    local text = probe.run_on_mock(machines.make_server({ "l4", "l4", "t4" }, 3)).out
    assert_contains(
      text,
      "Driver 580.65.06, CUDA 13.0\n",
      "\n1    NVIDIA L4  l4    8.9         58   7424   22478 MiB  0000:20:00.0\n",
      "\nGPUs 0 to 1\n",
      "\nGPU 2\n",
      machines.format_uuid("GPU", 1)
    )
    assert.equal(2, select(2, text:gsub("Warp size", "")))
  end)

  it("shows peers, MIG instances and hidden GPUs", function()
    assert_contains(
      probe.run_on_mock(make_peer_server()).out,
      "GPU  Has peer access to\n0    1\n1    none\n"
    )
    local text = probe.run_on_mock(machines.make_mig_server(2, { [0] = "3g.20gb" })).out
    assert_contains(text, "\nhidden ", "\n3g.20gb       0000:20:00.0  42   19968 MiB  MIG-")
  end)
end)

describe("probe --format devicequery", function()
  local function render_devicequery(machine)
    return probe.run_on_mock(machine, "--format devicequery").out
  end

  it("has the lines of the driver's CUDA version", function()
    local versioned_lines =
      { "Cooperative Kernel", "Preemption", "Managed Memory", "(008)", "MultiDevice" }
    for cuda_version, expected_presence in pairs {
      [8000] = "nnnnn",
      [9010] = "ynnny",
      [10000] = "yynny",
      [11020] = "yyyny",
      [11030] = "yyyyy",
      [13000] = "yyyyn",
    } do
      local text, actual_presence =
        render_devicequery(machines.make_xavier { cuda_version = cuda_version }), ""
      for _, line in ipairs(versioned_lines) do
        actual_presence = actual_presence .. (text:find(line, 1, true) and "y" or "n")
      end
      assert.equal(expected_presence, actual_presence, cuda_version)
    end
  end)

  it(
    "rounds as deviceQuery does",
    function()
      assert_contains(
        render_devicequery(machines.make_orin()),
        "765 MHz (0.76 GHz)",
        "7618 MBytes (7987728384 bytes)"
      )
    end
  )

  it("has a line for each pair of peers, and round-trips", function()
    local text = render_devicequery(make_peer_server())
    assert_contains(text, "(GPU0) -> NVIDIA H100 80GB HBM3 (GPU1) : Yes\n", "(GPU0) : No\n")
    assert.equal(text, probe.run_on_capture(text, "--format devicequery").out)
  end)
end)

describe("probe --format markdown", function()
  it("has a row for each of deviceQuery's lines", function()
    local text = probe.run_on_mock(machines.make_xavier(), "--format markdown").out
    assert_contains(
      text,
      '### Device 0: "Xavier"\n\n| Capability | Value |\n|---|---|\n',
      "| ( 8) Multiprocessors, ( 64) CUDA Cores/MP | 512 CUDA Cores |\n",
      "| Max dimension size of a grid size (x,y,z) | (2147483647, 65535, 65535) |\n",
      "| Compute Mode | Default (multiple host threads"
    )
    local header_row_count, cuda_10_row_count = 2, 33
    assert.equal(header_row_count + cuda_10_row_count, select(2, text:gsub("\n|", "")))
  end)

  it("round-trips, peers included", function()
    local text = probe.run_on_mock(make_peer_server(), "--format markdown").out
    assert_contains(text, "(GPU1) | Yes |\n")
    assert.equal(text, probe.run_on_capture(text, "--format markdown").out)
  end)

  it(
    "includes the error",
    function()
      assert_contains(
        probe.run_on_mock({}, "--format markdown").out,
        "- **error**: no NVIDIA driver"
      )
    end
  )
end)

describe("a device's name", function()
  local snapshot = [[{"snapshot": 1, "devices": [{"name": "a|<b>\u001b[2J\nResult = FAIL"}]}]]

  for _, format in ipairs { "text", "devicequery", "markdown" } do
    it("is escaped in " .. format, function()
      local text = probe.run_on_capture(snapshot, "--format " .. format).out
      assert.matches("2J", text)
      assert.not_matches("\27", text)
      assert.not_matches("\nResult = FAIL", text)
      if format == "markdown" then assert_contains(text, [[a\|\<b>]]) end
    end)
  end
end)
