local accel = require "accel"
local gke, Selection = accel.gke, accel.deadline.AcceleratorSelection

local function get_error_rule_ids(input)
  local rule_ids = {}
  for _, finding in ipairs(accel.check(input, { as_of = "2026-12-09" }).findings) do
    if finding.severity == "error" then rule_ids[#rule_ids + 1] = finding.rule end
  end
  return rule_ids
end

describe("accel.check on messages", function()
  local a100_config =
    gke.AcceleratorConfig { accelerator_type = "nvidia-tesla-a100", accelerator_count = 1 }

  it("checks an AcceleratorConfig of either version", function()
    assert.same(
      {},
      get_error_rule_ids(a100_config:clone():set("gpu_partition_size", "1g.5gb"):build())
    )
    assert.equal(1, #get_error_rule_ids(a100_config:clone():set("gpu_partition_size", "1g.10gb")))
    assert.same(
      {},
      get_error_rule_ids(a100_config:to_v1beta1():set("max_time_shared_clients_per_gpu", 48))
    )
    assert.equal(
      1,
      #get_error_rule_ids(a100_config:to_v1beta1():set("max_time_shared_clients_per_gpu", 49))
    )
  end)

  it("reports an enum number that has no name", function()
    local driver_version_9_bytes = "\x32\x02\x08\x09"
    assert.equal(1, #get_error_rule_ids(a100_config:clone():merge(driver_version_9_bytes)))
  end)

  it("treats a list of selections as one fleet", function()
    local l4, t4 = Selection { name = "l4" }, Selection { name = "t4" }
    assert.same({}, get_error_rule_ids { l4, t4 })
    assert.equal(1, #get_error_rule_ids { l4, t4:clone():set("runtime", "latest") })
  end)

  it("accepts a message as a pool's gpu", function()
    assert.same(
      {},
      get_error_rule_ids(gke.pool { name = "a", gpu = a100_config, machine = "a2-highgpu-1g" })
    )
    assert.same(
      { "gke-machine-mismatch" },
      get_error_rule_ids(gke.pool { name = "a", gpu = a100_config, machine = "n1-standard-8" })
    )
  end)

  it("rejects a nested message, and a string that contains a NUL", function()
    assert.error_matches(
      function() get_error_rule_ids(a100_config.gpu_sharing_config) end,
      "only a part"
    )
    assert.error_matches(
      function() get_error_rule_ids(Selection { name = "l4\0x" }) end,
      "contains a NUL"
    )
  end)
end)
