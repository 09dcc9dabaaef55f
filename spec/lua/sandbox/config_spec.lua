-- accel.config and accel.load_config.
local accel = require "accel"
local definition = require "spec.support.definition"
local files = require "spec.support.files"

local OPTIONS = { as_of = definition.as_of }
local POOL = 'gke.pool{ name = "a", gpu = "l4" }'

local function load_config(source)
  return files.with_directory(
    { ["main.lua"] = definition.prelude .. source },
    function(directory) return assert(accel.load_config(directory .. "/main.lua", OPTIONS)) end
  )
end

describe("accel.config", function()
  it("gives a program the pools and the settings", function()
    local config = load_config [[
      local pool = gke.pool{ name = "a", gpu = "l4" }
      return accel.config{
        pools = { { pool, false }, pool:with{ name = "b" } },
        settings = { listen = "127.0.0.1:8080", log = { level = 2, sinks = { "file" } } },
      }]]
    assert.same({ "a", "b" }, { config.pools[1].name, config.pools[2].name })
    assert.same(
      { listen = "127.0.0.1:8080", log = { level = 2, sinks = { "file" } } },
      config.settings
    )
    assert.equal(2, accel.check(config, OPTIONS).pools)
    assert.same(config.settings, accel.load_config(config, OPTIONS).settings)
  end)

  it(
    "has empty settings if the definition returns only pools",
    function() assert.same({}, load_config("return " .. POOL).settings) end
  )

  it(
    "is accepted by load, which returns its pools",
    function()
      assert.equal("a", definition.load("return accel.config{ pools = " .. POOL .. " }")[1].name)
    end
  )

  it("merges settings and replaces pools in `with`", function()
    local pool = accel.gke.pool { name = "a", gpu = "l4" }
    local base = accel.config { pools = pool, settings = { log = { level = 1 }, debug = true } }
    local changed = base:with { settings = { log = { file = "x" }, debug = accel.none } }
    assert.same({ log = { level = 1, file = "x" } }, changed.settings)
    assert.same({ log = { level = 1 }, debug = true }, base.settings)
    assert.equal("a", changed.pools[1].name)
    assert.equal("b", base:with({ pools = { pool:with { name = "b" } } }).pools[1].name)
    assert.same({}, base:with({ pools = accel.none }).pools)
    assert.equal(1, #base.pools)
  end)

  it("is subject to the rules and to the definition's policies", function()
    local result = definition.check [[accel.policy("p", function() return "no" end)
      return accel.config{ pools = {
        gke.pool{ name = "a", gpu = "l4", count = 3 } } }]]
    assert.same({ "p:3", "gke-gpu-count:3" }, definition.get_errors(result))
  end)

  for description, case in pairs {
    ["a misspelt key"] = { "{ pools = POOL, setings = {} }", "unknown-key" },
    ["a list"] = { "{ POOL }", "wrong-type" },
    ["settings that are a list"] = { "{ pools = POOL, settings = { 1 } }", "wrong-type" },
    ["a function among the settings"] = {
      "{ pools = POOL, settings = { f = print } }",
      "wrong-type",
    },
    ["pools that are not pools"] = { '{ pools = { { gpu = "l4" } } }', "wrong-type" },
  } do
    it("rejects " .. description, function()
      local finding =
        definition.get_only_finding("\nreturn accel.config" .. case[1]:gsub("POOL", POOL))
      assert.same({ case[2], 2 }, { finding.rule, finding.line })
    end)
  end

  it("rejects a misspelt key that is assigned later", function()
    local source = "local c = accel.config{ pools = %s } c.setings = {} return c"
    assert.equal("unknown-key", definition.get_only_finding(source:format(POOL)).rule)
  end)

  it("must be the only result", function()
    local source = "return { accel.config{ pools = %s } }"
    assert.equal("lua-result", definition.get_only_finding(source:format(POOL)).rule)
  end)

  it("holds 10,000 pools within the default memory limit", function()
    local result = definition.check(
      [[
      local base, pools = gke.pool{ gpu = "l4", nodes = { max = 4 }, labels = { team = "ml" } }, {}
      for i = 1, 10000 do pools[i] = base:with{ name = "p" .. i } end
      return accel.config{ pools = pools }:with{ settings = { a = 1 } }]],
      { time_limit = 600000 }
    )
    assert.same({ true, 10000 }, { result.ok, result.pools })
  end)
end)
