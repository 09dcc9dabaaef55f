local accel = require "accel"
local cjson = require "cjson"
local command = require "spec.support.command"
local files = require "spec.support.files"
local tablex = require "pl.tablex"

local OPTIONS = { as_of = command.as_of }
local CAPTURE_PATH = "spec/fixtures/scenario/capture.csv"
local INVALID_DEFINITION = [[
local gke = require("accel").gke
return {
  gke.pool { name = "a", gpu = "l4", count = 2, machine = "g2-standard-8" },
  gke.pool { name = "b", gpu = "l4", machine = "n1-standard-8" },
}]]

-- Returns the value of `expression` in a definition.
local function evaluate_in_definition(expression)
  local text = ("local accel = require 'accel' return accel.config { settings = { value = %s } }"):format(
    expression
  )
  local options = { as_of = command.as_of, allow_empty = true }
  return assert(accel.load_config(accel.from_text(text, "test.lua"), options)).settings.value
end

describe("result:format", function()
  local function assert_formats_match(result, arguments, formats)
    collectgarbage()
    for _, format in ipairs(formats or { "text", "json" }) do
      local all_arguments = tablex.insertvalues(tablex.copy(arguments), { "--format", format })
      local run = arguments[1] == "explain" and command.run or command.run_with_date
      assert.equal(run(all_arguments).out, result:format(format))
    end
    assert.equal(result:format "text", result:format())
    assert.equal(result:format(), tostring(result) .. "\n")
    assert.same(result, cjson.decode(cjson.encode(result)))
  end

  it("equals the output of check", function()
    files.with_directory({ ["a.lua"] = INVALID_DEFINITION }, function(directory)
      local path = directory .. "/a.lua"
      assert_formats_match(
        accel.check(path, OPTIONS),
        { "check", path },
        { "text", "json", "sarif", "github" }
      )
    end)
  end)

  it("equals the output of the other commands", function()
    local path, workload = "examples/ml.accel.lua", { memory = "20GiB" }
    assert_formats_match(accel.show(path, OPTIONS), { "show", path })
    assert_formats_match(
      accel.fit(workload, { gpu = "l4" }, OPTIONS),
      { "fit", "--memory", "20GiB", "--gpu", "l4" }
    )
    assert_formats_match(accel.find(workload, OPTIONS), { "find", "--memory", "20GiB" })
    assert_formats_match(accel.gpus("a100-40gb", OPTIONS), { "gpus", "a100-40gb" })
    assert_formats_match(
      accel.mig("a100-40gb", { "3g.20gb" }, OPTIONS),
      { "mig", "a100-40gb", "3g.20gb" }
    )
    assert_formats_match(accel.explain "syntax", { "explain", "syntax" })
    assert_formats_match(
      accel.probe { from = CAPTURE_PATH, as_of = command.as_of },
      { "probe", "--from", CAPTURE_PATH },
      { "text", "json", "devicequery" }
    )
  end)

  it("ignores changes to the table", function()
    local result = accel.gpus("l4", OPTIONS)
    local expected = result:format "json"
    result.chips = nil
    assert.equal(expected, result:format "json")
  end)

  it("is available in a definition", function()
    local expected = command.run_with_date({ "gpus", "l4" }).out
    assert.equal(expected, evaluate_in_definition "accel.gpus('l4'):format()")
    assert.equal(expected, evaluate_in_definition "tostring(accel.gpus 'l4')" .. "\n")
  end)

  it("does not limit the size of a result that a definition only reads", function()
    local show = [[accel.show(accel.matrix({ index = { string.rep("x", 5000):byte(1, -1) } },
      function() return accel.gke.pool { gpu = "l4" } end))]]
    assert.equal(5000, evaluate_in_definition("#" .. show .. ".pools"))
    assert.matches("too large to print", evaluate_in_definition("tostring(" .. show .. ")"))
    assert.error_matches(
      function() evaluate_in_definition(show .. ":format()") end,
      "limit of 512 KiB"
    )
  end)

  it("raises for a wrong argument", function()
    local result = accel.gpus "l4"
    assert.error_matches(
      function() result:format "sarif" end,
      'unknown format "sarif"; expected text or json'
    )
    assert.error_matches(function() result:format(1) end, "expected a string, got a number")
    assert.error_matches(function() result.format "json" end, "with a colon")
  end)
end)

describe("findings", function()
  local result
  before_each(
    function() result = accel.check(accel.from_text(INVALID_DEFINITION, "a.lua"), OPTIONS) end
  )

  it("print as their part of the report", function()
    local first, second = tostring(result.findings[1]), tostring(result.findings[2])
    assert.matches(
      "^a.lua:3: error: g2%-standard%-8 has 1 GPU, not 2 %[gke%-machine%-count%]\n",
      first
    )
    assert.equal(first .. "\n" .. second, tostring(result.findings))
    assert.equal(tostring(result.findings), tostring(result):match "(.*)\n2 fixable [^\n]*\n")
    assert.equal("", tostring(accel.check("examples/ml.accel.lua", OPTIONS).findings))
  end)

  it("print as a list that exceeds the limit on a call's arguments", function()
    local FINDING_COUNT = 100000
    for index = 1, FINDING_COUNT do
      result.findings[index] = tablex.union(result.findings[1], { message = "error " .. index })
    end
    assert.equal(FINDING_COUNT, select(2, tostring(result.findings):gsub("a%.lua:3: error", "")))
  end)

  it("print their current members, with control characters escaped", function()
    local finding = result.findings[1]
    finding.message, finding.column, finding.whole_line = "a\27b", math.mininteger, nil
    finding.pools, finding.pool_count = { 1, {} }, -1
    assert.matches("error: a\\x1Bb", tostring(finding), 1, true)
    finding.rule = nil
    assert.error_matches(function() tostring(finding) end, "without a rule")
  end)
end)

describe("a failure", function()
  local input = accel.from_text(INVALID_DEFINITION, "a.lua")
  for name, call in pairs {
    load = accel.load,
    load_config = accel.load_config,
    render = function(inputs, options) return accel.render(inputs, "terraform", options) end,
  } do
    it("of " .. name .. " returns all findings", function()
      local value, message, code, result = call(input, OPTIONS)
      assert.same({ nil, "refused", false }, { value, code, result.ok })
      assert.matches("^a.lua:3: ", message)
      assert.same(accel.check(input, OPTIONS).findings, result.findings)
      assert.matches("a.lua:4: error", result:format(), 1, true)
    end)

    it("of " .. name .. " for an unused input returns that finding", function()
      local result = select(4, call({ "examples/ml.accel.lua", accel.from_text "{}" }, OPTIONS))
      assert.is_false(result.ok)
      assert.matches("<text>: note: this file is not used", tostring(result), 1, true)
    end)

    it(
      "of " .. name .. " to read a file has no result",
      function() assert.equal(3, select("#", call "missing.json")) end
    )
  end

  it(
    "is the only case with extra values",
    function() assert.equal(1, select("#", accel.load("examples/ml.accel.lua", OPTIONS))) end
  )
end)

for environment, evaluate in pairs {
  ["in a program"] = function(expression)
    return assert(load("local accel = ... return " .. expression))(accel)
  end,
  ["in a definition"] = evaluate_in_definition,
} do
  describe(environment, function()
    it("accel.get_chip finds a chip by any of its names, and never guesses", function()
      for _, name in ipairs { "t4", "T4", "nvidia-tesla-t4", "Tesla T4" } do
        assert.same(
          { "t4", "7.5" },
          evaluate(("{ accel.get_chip(%q).id, accel.get_chip(%q).capability }"):format(name, name))
        )
      end
      for _, name in ipairs { "a100", "t44", "" } do
        assert.is_nil(evaluate(("accel.get_chip(%q)"):format(name)))
      end
    end)

    it("accel.compare_versions compares each part as a number", function()
      for _, case in ipairs {
        { "'12.10', '12.9'", 1 },
        { "'12', '12.0.0'", 0 },
        { "'535.54.03', '535.104.05'", -1 },
        { "'r580', 580", 0 },
        { "'r580', '580.65.06'", -1 },
        { "'1.32.2-gke.1586000', '1.32.2-gke.999'", 1 },
      } do
        assert.equal(case[2], evaluate(("accel.compare_versions(%s)"):format(case[1])))
      end
      for arguments, message in pairs {
        ["12.10, '12.9'"] = "argument 1: expected a string, got a number; quote it",
        ["'12.9'"] = "argument 2: expected a string, got nil",
        ["'12.9', 'latest'"] = '"latest" is not a version',
      } do
        assert.error_matches(
          function() evaluate(("accel.compare_versions(%s)"):format(arguments)) end,
          message,
          1,
          true
        )
      end
    end)
  end)
end

describe("pairs(accel.catalog)", function()
  local LIST_ENTRIES = [[(function(entries)
    for _ = 1, 2 do
      for key, chips in pairs(accel.catalog) do entries[#entries + 1] = key .. chips.l4.id end
    end
    return entries
  end)({})]]

  it("works before the first access, in a program", function()
    local core = assert(
      package.loadlib(package.searchpath("accel.core", package.cpath), "luaopen_accel_core")
    )()
    assert.same({ "chipsl4", "chipsl4" }, load("local accel = ... return " .. LIST_ENTRIES)(core))
  end)

  it(
    "works before the first access, in a definition",
    function() assert.same({ "chipsl4", "chipsl4" }, evaluate_in_definition(LIST_ENTRIES)) end
  )
end)
