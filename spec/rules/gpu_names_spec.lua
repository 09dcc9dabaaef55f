local cases = require "spec.support.cases"
local verdicts = require "spec.support.verdicts"

-- Returns the fix of the only error in `body`, or nil if it has none.
local function get_fix(body, rule)
  local verdict = verdicts.check_json(body):assert_errors_and_warnings("error " .. rule)
  for _, finding in ipairs(verdict.findings) do
    if finding.rule == rule then return finding.fix end
  end
end

local function get_node_pool_fix(gpu, machine)
  return get_fix(cases.make_node_pool { 1, gpu, machine }, "gke-unknown-gpu")
end

local function get_fleet_fix(gpu)
  return get_fix(cases.make_fleet { { gpu } }, "deadline-unknown-gpu")
end

local function make_expected_fix(name, is_safe) return { text = '"' .. name .. '"', safe = is_safe } end

describe("the fix for an unknown GPU name", function()
  it("is safe if only the case, the separators or the vendor prefixes differ", function()
    assert.same(
      make_expected_fix("nvidia-l4", true),
      get_node_pool_fix("NVIDIA_L4", "g2-standard-8")
    )
    assert.same(
      make_expected_fix("nvidia-tesla-t4", true),
      get_node_pool_fix("nvidia-t4", "n1-standard-4")
    )
    assert.same(make_expected_fix("t4", true), get_fleet_fix "nvidia-tesla-t4")
  end)

  it("is unsafe for a typo, a prefix of a name or an instance type", function()
    assert.same(
      make_expected_fix("nvidia-l4", false),
      get_node_pool_fix("nvdia-l4", "g2-standard-8")
    )
    assert.same(make_expected_fix("rtx-pro-server-6000", false), get_fleet_fix "rtx-pro-server")
    assert.same(make_expected_fix("a10g", false), get_fleet_fix "g5.xlarge")
  end)

  it(
    "is unsafe if the machine has another GPU",
    function()
      assert.same(
        make_expected_fix("nvidia-tesla-t4", false),
        get_node_pool_fix("nvidia-t4", "g2-standard-8")
      )
    end
  )

  it("is absent if several names or none match", function()
    assert.is_nil(get_node_pool_fix("nvidia-h100", "n1-standard-4"))
    assert.is_nil(get_fleet_fix "a100")
  end)
end)
