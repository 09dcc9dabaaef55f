local accel = require "accel"
local tablex = require "pl.tablex"

local OPTIONS = { as_of = "2027-01-04" }
local POOL =
  accel.generic.pool { name = "lab", gpu = "a100-80gb", driver = "570.86.15", vcpus = 32 }

local function get_actions(old, new)
  local changes = assert(accel.diff(old, new, OPTIONS)).changes
  return tablex.imap(function(change) return change.action end, changes)
end

local function make_node(cpu, product, spec)
  return accel.from_table {
    apiVersion = "v1",
    kind = "Node",
    metadata = { name = "n1", labels = { ["nvidia.com/gpu.product"] = product } },
    spec = spec,
    status = { allocatable = { cpu = cpu, memory = "32Gi", ["nvidia.com/gpu"] = "1" } },
  }
end

describe("a change to a generic pool", function()
  for _, case in ipairs {
    { { gpu = "NVIDIA A100-SXM4-80GB", count = 1, nodes = 1, os = "linux", arch = "amd64" } },
    { { gpu = "h100-80gb" }, "replace" },
    { { count = 4 }, "replace" },
    { { vcpus = 64 }, "replace" },
    { { driver = "580.65.06" }, "recreate-nodes" },
    { { partition = "3g.40gb" }, "recreate-nodes" },
    { { nodes = 3 }, "update" },
    { { labels = { team = "ml" } }, "update" },
    { { ram = "256GiB" }, "update" }, -- The old version did not state its RAM.
  } do
    local keys, action = case[1], case[2]
    it(
      ("is %s for %s"):format(action or "none", action and next(keys) or "defaults and aliases"),
      function() assert.same({ action }, get_actions(POOL, POOL:with(keys))) end
    )
  end
end)

describe("a change to a Node", function()
  local node = make_node("8", "NVIDIA-L4")

  it(
    "is none for another spelling of a quantity",
    function() assert.same({}, get_actions(node, make_node("8000m", "NVIDIA-L4"))) end
  )

  it("is an update for a cordon, and a replacement for another GPU", function()
    assert.same(
      { "update" },
      get_actions(node, make_node("8", "NVIDIA-L4", { unschedulable = true }))
    )
    assert.same({ "replace" }, get_actions(node, make_node("8", "Tesla-T4")))
  end)
end)
