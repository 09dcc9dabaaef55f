-- Expected outcomes are from Google's page "Ensure resources for node upgrades".
local impact = require "spec.support.impact"
local regions = require "spec.support.regions"
local tablex = require "pl.tablex"

local function make_listing(limit, usage)
  return limit and regions.make_region_listing("us-central1", { NVIDIA_L4_GPUS = { limit, usage } })
end

-- Upgrades a pool of 4 nodes with 2 GPUs each.
local function upgrade_pool(fields, limit, usage)
  local function make_side(version)
    return {
      impact.make_pool(
        tablex.union({ machine = "g2-standard-24", nodes = 4, version = version }, fields)
      ),
    }
  end
  return impact.diff(make_side "1.32", make_side "1.33", { listing = make_listing(limit, usage) })
end

local function list_severities(result)
  local severities = {}
  for _, finding in ipairs(result.findings) do
    if finding.rule:find "quota" or finding.rule:find "rollout" then
      table.insert(severities, finding.severity .. " " .. finding.rule)
    end
  end
  return severities
end

describe("a node upgrade", function()
  local BLUE_GREEN = { upgrade = { strategy = "blue-green" } }
  local IN_PLACE = { max_surge = 0, max_unavailable = 1 }

  for name, case in pairs {
    ["one node by default"] = { {}, "surge", 2 },
    ["its maximum surge"] = { { upgrade = { max_surge = 3, max_unavailable = 0 } }, "surge", 6 },
    ["at most the pool's size"] = {
      { upgrade = { max_surge = 9, max_unavailable = 0 } },
      "surge",
      8,
    },
    ["a copy of a blue-green pool"] = { BLUE_GREEN, "blue-green", 8 },
  } do
    it("adds " .. name, function()
      local result = upgrade_pool(case[1])
      assert.same({ strategy = case[2], extra_gpus = case[3] }, result.changes[1].rollout)
      assert.equal(8 + case[3], result.quotas[1].peak_gpus)
      assert.same({}, list_severities(result))
    end)
  end

  for name, case in pairs {
    ["passes with one spare node"] = { {}, 10, 8 },
    ["passes with fewer spare nodes than its surge"] = {
      { upgrade = { max_surge = 3, max_unavailable = 0 } },
      10,
      8,
    },
    ["fails with less than a node spare"] = { {}, 9, 8, "error rollout-quota" },
    ["may fail at full size"] = { { nodes = { min = 1, max = 4 } }, 8, 2, "warning rollout-quota" },
    ["may fail because of other usage"] = { {}, 12, 12, "warning rollout-quota" },
    ["leaves a pool above its quota to that rule"] = {
      { nodes = { min = 1, max = 8 } },
      8,
      2,
      "warning quota",
    },
    ["needs no quota if it deletes first"] = {
      { upgrade = IN_PLACE },
      8,
      0,
      "note rollout-capacity",
    },
    ["passes blue-green with twice the pool"] = { BLUE_GREEN, 16, 8 },
    ["fails blue-green with less"] = { BLUE_GREEN, 15, 0, "error rollout-quota" },
    ["may fail in a full reservation"] = {
      { reservation = { "block" } },
      nil,
      nil,
      "warning rollout-capacity",
    },
    ["passes in a reservation if it deletes first"] = {
      { reservation = { "block" }, upgrade = IN_PLACE },
    },
  } do
    it(name, function()
      local severities = list_severities(upgrade_pool(case[1], case[2], case[3]))
      -- `check` warns that the listed usage may not be the pool's own.
      if case[4] ~= "warning quota" then
        severities = tablex.filter(severities, function(s) return s ~= "warning quota" end)
      end
      assert.same({ case[4] }, severities)
    end)
  end

  it("names the quota and the settings that need none", function()
    local result, run = upgrade_pool({}, 8, 0)
    local messages, finding = impact.list_findings(result, "rollout-quota")
    assert.same({
      "error: the surge upgrade fails: it needs 2 more GPUs, "
        .. "but the listed quota NVIDIA_L4_GPUS in us-central1 is 8, with 8 in use",
    }, messages)
    assert.matches("maximum surge of 0 and 1 unavailable node", finding.hint)
    assert.equal(1, run.status)
  end)

  it(
    "is not reported for a pool that ignores the rule",
    function()
      assert.same({}, list_severities(upgrade_pool({ ignore = { "rollout-quota" } }, 8, 0)))
    end
  )
end)

describe("a replacement", function()
  local function replace_pool(creates_first, limit)
    local function make_side(name)
      local text = [[
        resource "google_container_node_pool" "gpu" {
          name           = "%s"
          node_locations = ["us-central1-a"]
          node_count     = 3
          node_config { machine_type = "g2-standard-4" }
          lifecycle { create_before_destroy = %s }
        }]]
      return { ["main.tf"] = text:format(name, creates_first) }
    end
    return impact.diff(make_side "blue", make_side "green", { listing = make_listing(limit, 0) })
  end

  it("needs quota for both pools under create_before_destroy", function()
    local result = replace_pool(true, 6)
    assert.same({ strategy = "create-before-destroy", extra_gpus = 3 }, result.changes[1].rollout)
    assert.equal(6, result.quotas[1].peak_gpus)
    assert.same({}, list_severities(result))
    assert.same({ "error rollout-quota" }, list_severities(replace_pool(true, 5)))
  end)

  it("needs none if it deletes first", function()
    local result = replace_pool(false, 3)
    assert.is_nil(result.changes[1].rollout)
    assert.same({}, list_severities(result))
  end)
end)
