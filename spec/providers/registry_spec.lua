-- The provider in spec/providers/rack is one source file and one registry row, linked with the
-- unchanged objects of the command.
local build = require "spec.support.build"
local files = require "spec.support.files"
local json = require "dkjson"
local quote = require("pl.utils").quote_arg
local shell = require "spec.support.shell"

local PREAMBLE = [[
local accel = require "accel"
local lab = accel.rack.group { name = "lab", gpu = "l4", slots = 3 }
]]

-- Runs the command with `arguments` on a definition that ends with `source`. Returns the result.
local function run_on_definition(arguments, source)
  local program = quote(build.directory .. "/spec/providers/rack/accel")
  return files.with_directory({ ["lab.accel.lua"] = PREAMBLE .. source }, function(directory)
    local script = "%s %s lab.accel.lua --as-of 2027-01-04 --format json"
    local _, output = shell.run(directory, script:format(program, arguments))
    return (assert(json.decode(output), output))
  end)
end

local function list_rule_ids(result)
  local ids = {}
  for index, finding in ipairs(result.findings) do
    ids[index] = finding.rule
  end
  return ids
end

describe("a third provider", function()
  it("has its pools checked together with other providers' pools", function()
    local result =
      run_on_definition("check", 'return { lab, accel.gke.pool { name = "lab", gpu = "l4" } }')
    assert.same({ true, 2, {} }, { result.ok, result.pools, result.findings })
  end)

  it("reports its own rule on its own field, and no other provider's", function()
    local result = run_on_definition("check", 'return lab:with { slots = 43, gpu = "rtx-4090" }')
    assert.same({ "rack-slots" }, list_rule_ids(result))
    assert.equal(3, result.findings[1].line)
  end)

  it(
    "has its rule suppressed by id",
    function()
      assert.is_true(
        run_on_definition("check --ignore rack-slots", "return lab:with { slots = 43 }").ok
      )
    end
  )

  it(
    "rejects another provider's key",
    function()
      assert.same(
        { "unknown-key" },
        list_rule_ids(run_on_definition("check", "return lab:with { spot = true }"))
      )
    end
  )

  it("is shown", function()
    local pool = run_on_definition("show", "return lab").pools[1]
    assert.same({ "rack", 3 }, { pool.provider, pool.max_gpus })
  end)

  it("is counted by total", function()
    local result =
      run_on_definition("show", "return lab:with { slots = accel.total({ lab, lab }).rack.l4 }")
    assert.equal(6, result.pools[1].max_gpus)
  end)

  it("is a target of fit", function()
    assert.equal("runs", run_on_definition("fit --memory 20GiB", "return lab").verdict)
    assert.equal("fails", run_on_definition("fit --memory 30GiB", "return lab").verdict)
  end)

  it(
    "is rendered as Lua",
    function()
      assert.matches(
        "accel%.rack%.group {.*slots = 3,",
        run_on_definition("render --to lua", "return lab").text
      )
    end
  )

  it("is reported as omitted from a dialect that it lacks", function()
    local source = 'return { lab, accel.gke.pool { name = "serve", gpu = "l4", nodes = 1 } }'
    assert.same(
      { "left-behind" },
      list_rule_ids(run_on_definition("render --to terraform", source))
    )
  end)
end)
