-- The result limit in a program's own Lua state, where no memory limit bounds a copy.
local accel = require "accel"
local definition = require "spec.support.definition"

local gke = accel.gke
local DEFAULT_RESULT_LIMIT = 1000000

-- Returns `depth` + 1 shared tables that expand to 2^depth copies of `leaf`.
local function build_shared_tree(leaf, depth)
  local tree = { leaf }
  for _ = 1, depth do
    tree = { tree, tree }
  end
  return tree
end

local function repeat_item(item, length)
  local list = {}
  for index = 1, length do
    list[index] = item
  end
  return list
end

local function assert_exceeds_limit(call, expected_limit)
  assert.error_matches(
    call,
    ("result limit of %d values"):format(expected_limit or DEFAULT_RESULT_LIMIT)
  )
end

describe("a table that expands to 2^40 values", function()
  local pool = gke.pool { name = "p", gpu = "l4" }
  local number_tree, pool_tree = build_shared_tree(1, 40), build_shared_tree(pool, 40)
  local pool_with_tree = pool:with {}
  pool_with_tree.meta = number_tree

  for name, call in pairs {
    ["gke.pool"] = function() gke.pool { name = "p", gpu = "l4", meta = number_tree } end,
    ["deadline.fleet"] = function() accel.deadline.fleet { meta = number_tree } end,
    ["accel.workload"] = function() accel.workload { archs = number_tree } end,
    ["accel.ref"] = function() accel.ref { api = number_tree } end,
    ["the changes of with"] = function() pool:with { meta = number_tree } end,
    ["the base of with"] = function() pool_with_tree:with { name = "q" } end,
    ["accel.matrix"] = function()
      accel.matrix({}, function() return pool_tree end)
    end,
    ["accel.map"] = function() accel.map(pool_tree, error) end,
    ["accel.select"] = function() accel.select(build_shared_tree(false, 40), error) end,
    ["accel.total"] = function() accel.total(pool_tree) end,
    ["a list for accel.check"] = function() accel.check(pool_tree) end,
    ["a pool for accel.check"] = function() accel.check { pool, pool_with_tree } end,
    ["accel.find"] = function() accel.find { archs = number_tree } end,
    ["the options"] = function() accel.check(pool, { vars = { x = number_tree } }) end,
  } do
    it("raises in " .. name, function() assert_exceeds_limit(call) end)
  end
end)

describe("the result limit", function()
  it("accepts a list of any length", function()
    local pools = repeat_item(gke.pool { gpu = "l4", nodes = 1 }, 100000)
    assert.equal(100000, accel.check(pools, { as_of = definition.as_of }).pools)
    assert.equal(100000, #accel.map(pools, function(pool) return { pool } end))
    local message = gke.AcceleratorConfig { accelerator_type = "nvidia-l4", accelerator_count = 1 }
    assert.equal(
      50000,
      accel.check(repeat_item(message, 50000), { as_of = definition.as_of }).pools
    )
  end)

  it("does not let one pool use the budget of the others", function()
    local pools = repeat_item(gke.pool { gpu = "l4" }, 1000)
    pools[#pools + 1] = gke.pool { gpu = "l4" }
    pools[#pools].meta = repeat_item(1, DEFAULT_RESULT_LIMIT + 1000)
    assert_exceeds_limit(function() accel.check(pools) end)
  end)

  it("is raised by the result_limit option", function()
    local pool = gke.pool { gpu = "l4", nodes = 2 }
    pool.meta = repeat_item(1, DEFAULT_RESULT_LIMIT + 100)
    assert_exceeds_limit(function() accel.check(pool) end)
    assert_exceeds_limit(
      function() accel.check(pool, { result_limit = DEFAULT_RESULT_LIMIT + 1 }) end,
      DEFAULT_RESULT_LIMIT + 1
    )
    assert.is_true(accel.check(pool, { result_limit = 2e6 }, nil).ok)
  end)

  it("is raised for the lists of accel.total too", function()
    local lists = build_shared_tree(false, 19)
    assert_exceeds_limit(function() accel.total(lists) end)
    assert.equal(0, accel.total(lists, nil, { result_limit = 2e6 }).gke.all)
  end)

  it(
    "is not lowered for a call's own arguments",
    function() assert.is_true(accel.check(gke.pool { gpu = "l4" }, { result_limit = 1 }).ok) end
  )

  it("cannot be raised by a definition", function()
    local text = [[
      local tree = {}
      for _ = 1, 40 do tree = { tree, tree } end
      accel.show(tree, { result_limit = 1 << 50 })
    ]]
    assert.equal("result-limit", definition.get_only_finding(text, { time_limit = 600000 }).rule)
  end)
end)
