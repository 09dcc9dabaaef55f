-- `group_by` and `expand_zones`.
local accel = require "accel"
local definition = require "spec.support.definition"
local tablex = require "pl.tablex"

local gke, deadline = accel.gke, accel.deadline
local OPTIONS = { as_of = definition.as_of }
local ZONES = { "us-central1-a", "us-central1-b", "us-central1-c" }
local reference = accel.ref { terraform = "var.x" }
local base = gke.pool { name = "serve", gpu = "l4", zones = ZONES, nodes = 3 }

local function list_values(pools, key)
  return tablex.imap(function(pool) return pool[key] end, pools)
end

describe("group_by", function()
  it("returns the pools of each key, and the keys in order", function()
    local a, b, c = base:with { spot = true }, base:with { spot = false }, base:with { spot = true }
    local groups, keys = accel.group_by({ a, false, { b, c } }, function(pool) return pool.spot end)
    assert.same({ true, false }, keys)
    assert.same({ 2, 1 }, { #groups[true], #groups[false] })
    assert.is_true(rawequal(groups[true][1], a) and rawequal(groups[true][2], c))
    assert.same({ {}, {} }, { accel.group_by({}, error) })
  end)

  for key, actual in pairs { ["nil"] = "nil", ["0 / 0"] = "NaN", ["{}"] = "table" } do
    it("rejects the key " .. key .. " at the caller's line", function()
      local source = "\nreturn accel.group_by(gke.pool {}, function() return %s end)"
      local finding = definition.get_only_finding(source:format(key))
      assert.equal(2, finding.line)
      assert.matches("the key of pool 1, got " .. actual, finding.message)
    end)
  end

  it("requires a function", function()
    assert.error_matches(function() accel.group_by(base, "gpu") end, "expected a function")
  end)
end)

describe("expand_zones", function()
  local function assert_no_findings(pools)
    local result = accel.check(pools, OPTIONS)
    assert.equal(0, #result.findings, tostring(result))
  end

  local function sum_sizes(pools)
    local min, max = 0, 0
    for _, summary in ipairs(accel.show(pools, OPTIONS).pools) do
      min, max = min + summary.size.min, max + summary.size.max
    end
    return { min, max }
  end

  it("returns a named pool for each zone, and does not modify its argument", function()
    local pools = accel.expand_zones(base)
    assert.same({ "serve-a", "serve-b", "serve-c" }, list_values(pools, "name"))
    assert.same({ { ZONES[1] }, { ZONES[2] }, { ZONES[3] } }, list_values(pools, "zones"))
    assert.same({ "serve", 3, ZONES }, { base.name, base.nodes, base.zones })
  end)

  it("preserves the sum of each bound, in valid pools", function()
    local sizes = {
      { nodes = accel.none, nodes_per_zone = 2 },
      { nodes = accel.none, nodes_per_zone = { min = 1, max = 4 } },
      { nodes = { min = 0, max = 2 }, location_policy = "any", initial_nodes = 0 },
    }
    for max = 1, 7 do
      table.insert(sizes, { nodes = max })
      for min = 0, max do
        table.insert(sizes, { nodes = { min = min, max = max } })
      end
    end
    for _, size in ipairs(sizes) do
      local pool = base:with(size)
      local pools = accel.expand_zones(pool)
      assert_no_findings(pools)
      assert.same(sum_sizes(pool), sum_sizes(pools))
    end
    assert.same({ 3, 2, 2 }, list_values(accel.expand_zones(base:with { nodes = 7 }), "nodes"))
  end)

  it("divides the default size of a Flex-start pool", function()
    local pool = base:with { flex_start = true, nodes = accel.none }
    assert.same(sum_sizes(pool), sum_sizes(accel.expand_zones(pool)))
  end)

  it("appends the zone to a name prefix", function()
    local pools = accel.expand_zones(base:with { name = accel.none, name_prefix = "gpu-" })
    assert.same({ "gpu-a-", "gpu-b-", "gpu-c-" }, list_values(pools, "name_prefix"))
  end)

  it("does not shorten a name, so that the check reports one that becomes too long", function()
    local result = accel.check(accel.expand_zones(base:with { name = ("x"):rep(39) }), OPTIONS)
    assert.same({ false, "gke-pool-name" }, { result.ok, result.findings[1].rule })
  end)

  it("gives each pool its own Terraform address", function()
    local moved_from = "google_container_node_pool.old"
    local pools = accel.expand_zones(base:with { resource_name = "gpu", moved_from = moved_from })
    assert.same({ "gpu-a", "gpu-b", "gpu-c" }, list_values(pools, "resource_name"))
    assert.equal(1, select(2, accel.render(pools, "terraform", OPTIONS):gsub("moved {", "")))
  end)

  it("skips a repeated zone, and uses whole zones if their letters are equal", function()
    local pools = accel.expand_zones(base:with { zones = { "us-east4-a", ZONES[1], "us-east4-a" } })
    assert.same({ "serve-us-east4-a", "serve-us-central1-a" }, list_values(pools, "name"))
    assert.same({ 2, 1 }, list_values(pools, "nodes"))
  end)

  it("returns a pool without zones as it is", function()
    local pools = { base:with { zones = accel.none }, deadline.fleet { gpu = "t4" } }
    assert.same(pools, accel.expand_zones(pools))
  end)

  it("rejects a reference that it would have to divide", function()
    for _, changes in ipairs {
      { zones = reference },
      { zones = { ZONES[1], reference } },
      { name = reference },
      { nodes = reference },
      { nodes = { max = reference } },
    } do
      assert.error_matches(function() accel.expand_zones(base:with(changes)) end, "is an accel.ref")
    end
    assert.equal(
      3,
      #accel.expand_zones(base:with { nodes = accel.none, nodes_per_zone = reference })
    )
    assert.same(
      reference,
      accel.expand_zones(base:with { zones = { ZONES[1] }, nodes = reference })[1].nodes
    )
  end)

  it("works in a definition, and adds no finding to that of a wrong type", function()
    local source = 'return accel.expand_zones(gke.pool { name = "a", gpu = "l4", nodes = %s,'
      .. ' zones = { "us-central1-a", "us-central1-b" } })'
    assert.same({ "a-a", "a-b" }, list_values(definition.load(source:format "2"), "name"))
    assert.equal("wrong-type", definition.get_only_finding(source:format "true").rule)
  end)
end)
