-- The options that only a host has: functions, modules and policies.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"

-- Returns a definition that evaluates `expression` on its line 2, as a pool's `meta.value`.
local function make_definition(expression)
  local template = "local accel = require 'accel'\nlocal value = %s\n"
    .. "return accel.gke.pool { name = 'a', gpu = 'l4', meta = { value = value } }"
  return accel.from_text(template:format(expression), "test.lua")
end

local function evaluate(expression, options)
  options.as_of = command.as_of
  local pools, message = accel.load(make_definition(expression), options)
  if not pools then return nil, message end
  return pools[1].meta.value
end

local function call_function(host_function, arguments)
  return evaluate(
    ("accel.host.f(%s)"):format(arguments or ""),
    { functions = { f = host_function } }
  )
end

describe("a host function", function()
  it("receives copies of the arguments, and returns plain data", function()
    local arguments
    local value = call_function(function(...)
      arguments = table.pack(...)
      return { zones = { "a", "b" }, ratio = 0.5, is_enabled = false }
    end, "1, nil, { key = { true } }, 'x'")
    assert.same({ 1, nil, { key = { true } }, "x", n = 4 }, arguments)
    assert.same({ zones = { "a", "b" }, ratio = 0.5, is_enabled = false }, value)
    assert.same({}, { call_function(function() end) })
  end)

  it("returns the null of a JSON library as nil", function()
    for _, null in ipairs { require("cjson").null, require("dkjson").null } do
      assert.same({}, { call_function(function() return null end) })
      assert.same({ used = 1 }, call_function(function() return { limit = null, used = 1 } end))
    end
  end)

  it("receives and returns pools", function()
    local options = { functions = { f = function(pool) return pool:with { count = 2 } end } }
    assert.equal(2, evaluate("accel.host.f(accel.gke.pool { gpu = 'l4' }):with({}).count", options))
  end)

  it("is available to every operation that runs definitions", function()
    local call_count = 0
    local options = { functions = { f = function() call_count = call_count + 1 end } }
    local definition = make_definition "accel.host.f()"
    assert(accel.check(definition, options))
    assert(accel.show(definition, options))
    assert(accel.load_config(definition, options))
    assert(accel.render(definition, "api", options))
    assert(accel.fit({ memory = "1GiB" }, definition, options))
    options.from, options.expect = "spec/fixtures/scenario/capture.csv", definition
    assert(accel.probe(options))
    assert.equal(6, call_count)
  end)

  local error_object = setmetatable({}, { __tostring = function() return "no quota" end })
  for description, case in pairs {
    ["raises a string"] = { "f: no quota", function() error("no quota", 0) end },
    ["raises an object"] = { "f: no quota", function() error(error_object) end },
    ["raises a number"] = { "f: 403", function() error(403) end },
    ["raises a table"] = { "f: it raised an error of type table", function() error {} end },
    ["returns nil and a message"] = { "f: no quota", function() return nil, "no quota" end },
    ["returns a function"] = {
      "its return value.g is a function",
      function() return { g = print } end,
    },
    ["yields"] = { "attempt to yield across a C-call boundary", coroutine.yield },
  } do
    it("that " .. description .. " fails the definition at the calling line", function()
      local _, message = coroutine.wrap(call_function)(case[2])
      assert.matches("^test.lua:2: accel.host.f: ", message)
      assert.matches(case[1], message, 1, true)
      assert.equal(1, call_function(function() return 1 end))
    end)
  end

  it("may call accel, and run another definition", function()
    local function get_inner_value()
      return call_function(function() return accel.get_chip("T4").id end)
    end
    assert.equal("t4", call_function(get_inner_value))
  end)

  it("cannot nest calls without limit", function()
    local depth = 0
    local function recurse()
      depth = depth + 1
      return call_function(recurse)
    end
    assert.matches("deeper than the limit of 8 levels", select(2, call_function(recurse)))
    assert.equal(8, depth)
  end)

  it("counts towards the time limit", function()
    local function wait()
      local start_time = os.clock()
      repeat
      until os.clock() - start_time > 0.05
    end
    local _, message =
      evaluate("accel.host.wait()", { functions = { wait = wait }, time_limit = 20 })
    assert.matches("time-limit", message, 1, true)
  end)
end)

describe("the modules option", function()
  it("supplies modules to require", function()
    assert.equal(
      4,
      evaluate(
        "require('site.sizes').large",
        { modules = { ["site.sizes"] = "return { large = 4 }" } }
      )
    )
    assert.matches(
      "^<site>:2: ",
      select(2, evaluate("require 'site'", { modules = { site = "\nerror 'x'" } }))
    )
  end)
end)

describe("the policies option", function()
  local POLICY =
    "require('accel').policy('%s', function(pool) return pool.name .. ' is rejected' end)"

  it("applies files and texts to the pools of any input", function()
    files.with_directory({ ["site.lua"] = POLICY:format "first" }, function(directory)
      local result = accel.check(accel.gke.pool { name = "a", gpu = "l4", ignore = { "first" } }, {
        policies = { directory .. "/site.lua", accel.from_text(POLICY:format "second") },
      })
      assert.same({ "first", "second" }, { result.findings[1].rule, result.findings[2].rule })
    end)
  end)
end)

describe("a wrong host option raises", function()
  for message, options in pairs {
    ["functions.f: expected a function, got the number 1"] = { functions = { f = 1 } },
    ["functions: expected a table of named functions"] = { functions = { print } },
    ["modules.a: expected a string, got a table"] = { modules = { a = {} } },
    ["reserved for accel's own modules"] = { modules = { accel = "" } },
    ["policies: expected a path or an input in memory"] = { policies = true },
    ["did you mean functions?"] = { function_ = {} },
  } do
    it(message, function()
      assert.error_matches(function() evaluate("1", options) end, message, 1, true)
    end)
  end
end)
