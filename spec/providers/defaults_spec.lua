local accel = require "accel"
local verdicts = require "spec.support.verdicts"

local gke, deadline = accel.gke, accel.deadline

describe("a GKE pool in Lua", function()
  it("gets the smallest machine with whole GPUs", function()
    for expected_machine, settings in pairs {
      ["g2-standard-4"] = { gpu = "l4" },
      ["g2-standard-24"] = { gpu = "l4", count = 2 },
      ["g4-standard-48"] = { gpu = "rtx-pro-6000" },
      ["a2-megagpu-16g"] = { gpu = "a100-40gb", count = 16 },
      ["a3-highgpu-8g"] = { gpu = "h100-80gb", count = 8 },
      ["a3-megagpu-8g"] = { gpu = "nvidia-h100-mega-80gb", count = 8 },
      ["n1-standard-1"] = { gpu = "v100" },
    } do
      assert.are.same(
        { expected_machine },
        verdicts.check(gke.pool(settings)):assert_errors_and_warnings().pool.machines
      )
    end
  end)

  it("infers its count and its H100 variant from the machine", function()
    local pool = verdicts
      .check(gke.pool { gpu = "h100-80gb", machine = "a3-megagpu-8g" })
      :assert_errors_and_warnings().pool
    assert.are.equal(8, pool.units_per_node)
  end)

  it(
    "does not raise the default count of 1 to 8",
    function()
      verdicts
        .check(gke.pool { gpu = "b200", spot = true })
        :assert_errors_and_warnings("error gke-gpu-count")
        :assert_messages_contain "count to 8"
    end
  )

  it(
    "rejects an ambiguous chip name",
    function()
      verdicts
        .check(gke.pool { gpu = "a100" })
        :assert_errors_and_warnings("error gke-unknown-gpu")
        :assert_messages_contain("nvidia-tesla-a100", "nvidia-a100-80gb")
    end
  )

  it(
    "has one finding for one invalid number",
    function()
      verdicts
        .check(gke.pool { gpu = "l4", nodes = -1 })
        :assert_errors_and_warnings "error gke-node-range"
    end
  )
end)

describe("a standalone accelerator", function()
  it("is checked without an enclosing pool", function()
    local function make_accelerator_config(count)
      return gke.AcceleratorConfig {
        accelerator_type = "nvidia-h100-80gb",
        accelerator_count = count,
      }
    end
    verdicts.check(make_accelerator_config(1)):assert_errors_and_warnings()
    verdicts.check(make_accelerator_config(3)):assert_errors_and_warnings "error gke-gpu-count"
    verdicts
      .check(deadline.AcceleratorSelection { name = "l4" })
      :assert_errors_and_warnings()
      :assert_notes()
  end)
end)

describe("a fleet in Lua", function()
  it("defaults to one GPU per worker, and accepts chip ids", function()
    local pool =
      verdicts.check(deadline.fleet { gpu = "rtx-pro-6000" }):assert_errors_and_warnings().pool
    assert.are.same({ "g7e.2xlarge", "g7e.4xlarge", "g7e.8xlarge" }, pool.machines)
  end)

  it("infers its count from its instance types", function()
    local fleet = deadline.fleet { gpu = "l4", instance_types = { "g6.12xlarge" } }
    assert.are.same(
      { min = 4, max = 4 },
      verdicts.check(fleet):assert_errors_and_warnings().pool.gpus
    )
  end)

  it(
    "has one finding for one invalid number",
    function()
      verdicts
        .check(deadline.fleet { gpu = "t4", count = -1 })
        :assert_errors_and_warnings "error deadline-range"
    end
  )

  it("is rendered with minimums that exclude no machine", function()
    local fleet = deadline.fleet {
      name = "render",
      gpu = "rtx-pro-6000",
      workers = { max = 1 },
      farm = "farm-" .. ("0"):rep(32),
      role = "arn:aws:iam::123456789012:role/fleet",
    }
    local body = require("dkjson").decode(accel.render(fleet, "api", { as_of = "2027-01-04" }))
    assert.are.same({
      vCpuCount = { min = 8 },
      memoryMiB = { min = 65536 },
      osFamily = "LINUX",
      cpuArchitectureType = "x86_64",
      acceleratorCapabilities = {
        selections = { { name = "rtx-pro-server-6000" } },
        count = { min = 1, max = 1 },
      },
    }, body.configuration.serviceManagedEc2.instanceCapabilities)
  end)
end)
