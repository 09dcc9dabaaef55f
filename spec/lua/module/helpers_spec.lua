local accel = require "accel"
local definition = require "spec.support.definition"
local tablex = require "pl.tablex"

local gke, deadline = accel.gke, accel.deadline

local function join_names(pools)
  return table.concat(tablex.imap(function(pool) return pool.name end, pools), " ")
end

local function make_pool(name) return gke.pool { name = name, gpu = "l4" } end

describe("matrix", function()
  it("iterates the axes in name order, with the last varying fastest", function()
    local axes = { zone = { "y", "x" }, env = { "prod", "dev" }, spot = { false } }
    local pools = accel.matrix(
      axes,
      function(combination)
        return make_pool(combination.env .. combination.zone .. tostring(combination.spot))
      end
    )
    assert.equal("prodyfalse prodxfalse devyfalse devxfalse", join_names(pools))
  end)

  it("skips an absent, nil or false result, and flattens the others", function()
    local pools = accel.matrix({ n = { 1, 2, 3, 4, 5 } }, function(combination)
      if combination.n == 2 then return nil end
      if combination.n == 3 then return false end
      if combination.n == 4 then return { make_pool "a", { make_pool "b" } } end
      if combination.n == 5 then return make_pool "c", make_pool "d" end
    end)
    assert.equal("a b c d", join_names(pools))
  end)

  it(
    "returns an empty list for an empty axis",
    function() assert.same({}, accel.matrix({ n = {} }, error)) end
  )

  it("lets its function yield", function()
    local resume = coroutine.wrap(
      function() return accel.matrix({ n = { 7 } }, coroutine.yield) end
    )
    assert.same({ n = 7 }, resume())
    assert.equal("a", join_names(resume(make_pool "a")))
  end)
end)

describe("map and select", function()
  local pools = { make_pool "a", { make_pool "b", false, { make_pool "c" } } }

  it("map changes, drops and multiplies pools", function()
    local mapped = accel.map(
      pools,
      function(pool) return pool.name ~= "b" and { pool, pool:with { name = pool.name .. "2" } } end
    )
    assert.equal("a a2 c c2", join_names(mapped))
  end)

  it("select returns the same pool objects, in order", function()
    local selected = accel.select(pools, function(pool) return pool.name ~= "b" end)
    assert.equal("a c", join_names(selected))
    assert.equal(pools[1], selected[1])
  end)
end)

describe("total", function()
  local pools = {
    gke.pool { name = "a", gpu = "l4", count = 2, nodes = { max = 8 } },
    gke.pool { name = "b", gpu = "nvidia-l4", nodes = 3 },
    gke.pool { name = "c", gpu = "h100-80gb", machine = "a3-highgpu-8g", nodes = { max = 2 } },
    deadline.fleet { name = "d", gpu = { "l4", "l40s" }, count = 1, workers = { max = 20 } },
  }

  it("sums the maximum GPU counts by provider and chip", function()
    assert.same({
      gke = { all = 35, l4 = 19, ["h100-80gb"] = 16 },
      deadline = { all = 20, l4 = 20, l40s = 20 },
      generic = { all = 0 },
    }, accel.total(pools))
    assert.same(
      { gke = { all = 0 }, deadline = { all = 0 }, generic = { all = 0 } },
      accel.total {}
    )
  end)

  it("reports what exceeds a quota", function()
    assert.is_nil(accel.total(pools, { gke = { l4 = 19, t4 = 0 }, deadline = 20 }).over)
    assert.equal(
      "deadline may use 20 GPUs, and the quota is 19; gke may use 19 l4 GPUs, and the quota is 18",
      accel.total(pools, { gke = { l4 = 18, all = 35 }, deadline = 19 }).over
    )
    assert.matches("the quota is 19$", accel.total(pools, { deadline = 38 / 2 }).over)
  end)

  it("counts a pool whose error the check ignores", function()
    local text = [[
      accel.policy("quota", function(all) return accel.total(all, { gke = 1 }).over end, { over = "all" })
      accel.policy("other-policy", function() return "violated" end)
      return gke.pool{ gpu = "l4", count = 2, machine = "n1-standard-8", nodes = 1 }
    ]]
    local options = { ignore = { "gke-machine-mismatch", "other-policy" } }
    assert.equal("quota", definition.get_only_finding(text, options).rule)
  end)

  it("reports a pool of unknown size as exceeding any quota", function()
    local pool = gke.pool { name = "a", gpu = "l4", nodes_per_zone = { max = 2 } }
    assert.matches("an unknown number of l4", accel.total(pool, { gke = { l4 = 1000 } }).over)
    pool = gke.pool { name = "a", gpu = accel.ref { terraform = "var.gpu" }, count = 1, nodes = 9 }
    assert.truthy(accel.total(pool, { gke = { l4 = 8 } }).over)
  end)
end)

describe("an invalid call to a helper", function()
  local invalid_calls = {
    ['accel.matrix({ gpu = "l4" }, print)'] = "matrix: axes.gpu: expected a list, got string",
    ["accel.matrix({ n = { 1, nil, 3 } }, print)"] = "axes.n: expected a list, got a table with nil",
    ["accel.matrix({ { 1 } }, print)"] = "matrix: expected a string as an axis name, got number",
    ["accel.matrix({ n = { 1 } })"] = "matrix: expected a function as argument 2, got nil",
    ["accel.matrix({ n = { 1 } }, function(c) return c end)"] = "a table with named keys",
    ["accel.matrix({ gup = { 1 } }, accel.gke.pool)"] = "gup",
    ["accel.map(nil, print)"] = "map: argument 1 is nil",
    ["accel.select({}, { spot = true })"] = "select: expected a function as argument 2, got table",
    ["accel.total({}, { gcp = 1 })"] = 'quota: expected a provider, got "gcp"',
    ["accel.total({}, { gke = { a100 = 1 } })"] = 'expected a chip id, got "a100"',
  }
  for call, expected_substring in pairs(invalid_calls) do
    it("is reported at the caller's line, even in a tail call: " .. call, function()
      local chunk = load("\nreturn " .. call, "=user", "t", { accel = accel, print = print })
      local _, error_message = pcall(chunk)
      assert.matches("^user:2: ", error_message)
      assert.matches(expected_substring, error_message, 1, true)
      local finding = definition.check("\nreturn " .. call).findings[1]
      assert.same({ "main.lua", 2 }, { finding.file:match "[^/]*$", finding.line })
      assert.matches(expected_substring, finding.message, 1, true)
    end)
  end
end)

describe("a policy", function()
  local source_template = [[
    accel.policy("team-label", function(pool)
      if not pool.labels then return pool.name .. " has no team", "add labels.team" end
    end%s)
    return {
      gke.pool{ name = "a", gpu = "l4", labels = { team = "ml" } },
      gke.pool{ name = "b", gpu = "l4", %s },
    }
  ]]

  it("reports findings with the same fields as a built-in rule", function()
    local finding = definition.get_only_finding(source_template:format("", ""))
    finding.file, finding.column, finding.excerpt, finding.whole_line = nil, nil, nil, nil
    assert.same({
      rule = "team-label",
      severity = "error",
      message = "b has no team",
      hint = "add labels.team",
      line = 6,
      end_line = 6,
      end_column = 44,
      pool = "b",
    }, finding)
  end)

  it("may have warning severity", function()
    local warning_policy_source = source_template:format(', { severity = "warning" }', "")
    assert.is_true(definition.check(warning_policy_source).ok)
    assert.equal(
      "warning",
      definition.get_only_finding(warning_policy_source, { strict = true }).severity
    )
  end)

  it("can be ignored by a pool or by an option", function()
    assert.same(
      {},
      definition.check(source_template:format("", 'ignore = { "team-label" }')).findings
    )
    assert.same(
      {},
      definition.check(source_template:format("", ""), { ignore = "team-label" }).findings
    )
  end)

  it("may evaluate all the pools at once", function()
    local finding = definition.get_only_finding [[
      local function check_quota(pools) return accel.total(pools, { gke = { l4 = 5 } }).over end
      accel.policy("quota", check_quota, { over = "all" })
      return accel.matrix({ name = { "a", "b" }, gpu = { "l4" }, nodes = { 3 } }, gke.pool)
    ]]
    assert.same({ "quota", 2 }, { finding.rule, finding.line })
    assert.equal("gke may use 6 l4 GPUs, and the quota is 5", finding.message)
  end)

  it("is an error if it raises, or returns an ambiguous boolean", function()
    for _, body in ipairs { "return pool.labels.team", "return true", "return false" } do
      local finding = definition.get_only_finding(
        ('\naccel.policy("p", function(pool) %s end)\nreturn gke.pool{ gpu = "l4" }'):format(body)
      )
      assert.same({ "lua-error", 2 }, { finding.rule, finding.line })
    end
  end)

  it("requires a valid id and known options", function()
    assert.matches("id", definition.get_only_finding('accel.policy("My Rule", print)').message)
    assert.matches(
      "option",
      definition.get_only_finding('accel.policy("p", print, { level = 1 })').message
    )
  end)

  it("is rejected outside a definition, where it would never run", function()
    assert.error_matches(function() accel.policy("p", print) end, "only when accel runs")
  end)
end)
