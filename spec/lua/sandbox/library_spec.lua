local definition = require "spec.support.definition"

local evaluate, get_only_finding = definition.evaluate, definition.get_only_finding

describe("a definition's library", function()
  it("contains exactly these names", function()
    local function join_member_names(library)
      return evaluate(
        ("local t = {} for k in pairs(%s) do t[#t + 1] = k end return table.concat(t, ' ')"):format(
          library
        )
      )
    end
    assert.equal(
      "_G _VERSION assert error ipairs math next pairs print rawequal require select string table "
        .. "tonumber tostring type utf8",
      join_member_names "_G"
    )
    assert.equal(
      "byte char find format gmatch gsub len lower match rep reverse sub upper",
      join_member_names "string"
    )
    assert.equal("concat insert move pack remove sort unpack", join_member_names "table")
    assert.not_matches("random", join_member_names "math")
    assert.equal(
      "catalog compare_versions config deadline diff expand_zones find fit generic get_chip gke gpus "
        .. "group_by host job map matrix mig none policy ref schedule select show total "
        .. "vars version workload",
      join_member_names "accel"
    )
  end)

  it(
    "omits the other functions from string methods and from accel.core",
    function()
      assert.same(
        {},
        evaluate [[
      local core = require "accel.core"
      return { ("").dump, ("").pack, core.load, core.probe, core.check }
    ]]
      )
    end
  )

  it("does not modify the host's library", function()
    assert.equal(1, evaluate "string.upper = function() return 1 end return ('a'):upper()")
    assert.equal("A", ("a"):upper())
    assert.equal("A", evaluate "return ('a'):upper()")
  end)

  it("makes reading an undefined global an error, with a hint", function()
    local finding = get_only_finding "\n\nreturn gke.pool{ gpu = l4 }"
    assert.same({ "lua-error", 3 }, { finding.rule, finding.line })
    assert.equal('the global "l4" is not defined', finding.message)
    assert.matches("sandbox.*accel.vars", get_only_finding('return os.getenv "HOME"').hint)
    assert.equal(3, evaluate "count = 3 return count")
  end)

  it("iterates over tables in sorted order, with pairs and with next", function()
    local table_source =
      "{ z = 1, a = 1, ab = 1, B = 1, [true] = 1, [false] = 1, [2.5] = 1, [-1] = 1, 1, 1, 1 }"
    for _, iterator in ipairs { "pairs(t)", "next, t" } do
      local body = "local t, keys = %s, {} for k in %s do keys[#keys + 1] = k end return keys"
      assert.same(
        { -1, 1, 2, 2.5, 3, "B", "a", "ab", "z", false, true },
        evaluate(body:format(table_source, iterator))
      )
    end
  end)

  it(
    "allows removing keys during iteration",
    function()
      assert.equal(
        "ac",
        evaluate [[
      local t, seen = { a = 1, b = 1, c = 1 }, ""
      for k in pairs(t) do seen, t.a, t.b = seen .. k, nil, nil end
      return seen
    ]]
      )
    end
  )

  it("rejects iteration over keys that have no order, but allows indexing with them", function()
    assert.matches(
      "no deterministic iteration order",
      get_only_finding("for _ in pairs{ [{}] = 1 } do end").message
    )
    assert.equal(1, evaluate "local key = {} return ({ [key] = 1 })[key]")
  end)

  it("sorts stably", function()
    local sorted = evaluate [[
      local t = {}
      for i = 1, 1000 do t[i] = i end
      table.sort(t, function(a, b) return a % 2 < b % 2 end)
      return t
    ]]
    for i = 1, 500 do
      assert.same({ 2 * i, 2 * i - 1 }, { sorted[i], sorted[500 + i] })
    end
    assert.same({ "B", "a", "b" }, evaluate "local t = { 'b', 'B', 'a' } table.sort(t) return t")
    assert.matches("attempt to compare", get_only_finding("table.sort{ 1, 'a' }").message)
  end)

  it("prints no memory address", function()
    assert.same(
      { "table", "function", "gke.pool{}", "accel.none", "50% table  7 function nil" },
      evaluate [[return {
        tostring{}, tostring(print), tostring(gke.pool{}), tostring(accel.none),
        ("50%% %-6s %d %s %s"):format({}, 7, print, nil),
      }]]
    )
    assert.matches("%%p is not available", get_only_finding('string.format("%-20p", {})').message)
    assert.not_matches("0x", get_only_finding("error{}").message)
  end)

  it(
    "supports the ordinary uses of the functions that it restricts",
    function()
      assert.same(
        { "a-a-a", "", { "x", "a", "b" }, { 1, 1, 2 }, 3 },
        evaluate [[
      local t = { "a", "b", "c" }
      table.insert(t, 1, "x")
      table.remove(t)
      return { ("a"):rep(3, "-"), ("a"):rep(-1), t, table.move({ 1, 2 }, 1, 2, 2), utf8.len "été" }
    ]]
      )
    end
  )

  it("exposes the vars option unchanged", function()
    local vars = { region = "us-east4", nodes = 4, zones = { "a", "b" } }
    assert.same(vars, evaluate("return accel.vars", { vars = vars }))
    assert.same({}, evaluate "return accel.vars")
  end)
end)

describe("an error in a definition", function()
  local cases = {
    { "a syntax error", "\nlocal = 1", "syntax", 2, "<name> expected near '='" },
    { "error", '\n\nerror "no region"', "lua-error", 3, "no region" },
    { "error with no position", '\nerror("no region", 0)', "lua-error", 2, "no region" },
    {
      "error with level 2",
      'local function f() error("bad", 2) end\n\nf()',
      "lua-error",
      3,
      "bad",
    },
    { "assert", '\nassert(accel.vars.env, "pass --var env")', "lua-error", 2, "pass --var env" },
    {
      "invalid UTF-8 and control characters",
      'error "a\\xFF\\27[2J"',
      "lua-error",
      1,
      "a\\xFF\\x1B[2J",
    },
    { "no return", "local _ = gke.pool{}", "lua-result", 1, "the definition returns no pools" },
    {
      "a plain table",
      '\nreturn { gpu = "l4" }',
      "lua-result",
      2,
      "the result is a table with named keys",
    },
    {
      "a string among the pools",
      '\nreturn { "a" }',
      "lua-result",
      2,
      "the result contains a string",
    },
    {
      "a workload among the pools",
      "\nreturn { accel.workload{} }",
      "lua-result",
      2,
      "the result contains an accel.workload",
    },
    {
      "nil among the pools",
      "local p = gke.pool{}\nreturn { p, nil, p }",
      "lua-result",
      2,
      "the result contains nil",
    },
  }
  for _, case in ipairs(cases) do
    local description, source, expected_rule_id, expected_line, expected_prefix = table.unpack(case)
    it("is one finding at its line: " .. description, function()
      local finding = get_only_finding(source)
      assert.same(
        { expected_rule_id, expected_line, expected_prefix },
        { finding.rule, finding.line, finding.message:sub(1, #expected_prefix) }
      )
    end)
  end
end)

describe("a definition's limits", function()
  local MANY_POOLS_SOURCE = [[
    local pools = {}
    local base = gke.pool{
      gpu = "l4", count = 2, zones = { "us-central1-a", "us-central1-b" }, nodes = { min = 0, max = 8 },
      taints = { { key = "team", value = "ml", effect = "NoSchedule" } }, disk = { size = 200 },
    }
    for i = 1, 10000 do
      pools[i] = base:with{ name = "pool-" .. i, labels = { owner = "o" .. i, tier = "t" .. i } }
    end
    return pools
  ]]

  it("allow 10,000 pools by default", function()
    -- The time limit is raised, since the machine may be loaded or the build instrumented.
    local result = definition.check(MANY_POOLS_SOURCE, { time_limit = 600000 })
    assert.same({ true, 10000 }, { result.ok, result.pools })
  end)

  it("can each be set, and are reported with their value", function()
    local function get_limit_finding(options) return get_only_finding(MANY_POOLS_SOURCE, options) end
    assert.matches(
      "time limit of 1 ms",
      get_only_finding("while true do end", { time_limit = 1 }).message
    )
    assert.matches("memory limit of 2 MiB", get_limit_finding({ memory_limit = "2MiB" }).message)
    assert.matches("memory limit of 100 bytes", get_limit_finding({ memory_limit = 100 }).message)
    assert.matches("source limit of 200 bytes", get_limit_finding({ source_limit = 200 }).message)
    assert.matches(
      "result limit of 1000 values",
      get_limit_finding({ result_limit = 1000, time_limit = 600000 }).message
    )
  end)

  it("scale the maximum size of one value with the memory limit", function()
    assert.matches("one string or table", get_only_finding('local _ = ("x"):rep(2 << 20)').message)
    assert.equal(2 << 20, evaluate('return #("x"):rep(2 << 20)', { memory_limit = "256MiB" }))
  end)

  it("give exactly one finding at every memory limit that is too small", function()
    local source = 'return accel.map(gke.pool{ name = "a", gpu = "l4" }, function(p) return p end)'
    local limit_bytes, step_bytes = 1, 211
    while not definition.check(source, { memory_limit = limit_bytes }).ok do
      assert.equal("memory-limit", get_only_finding(source, { memory_limit = limit_bytes }).rule)
      limit_bytes = limit_bytes + step_bytes
    end
    assert.is_true(limit_bytes > 10000)
  end)
end)
