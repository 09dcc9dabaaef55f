local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local show = require "spec.support.show"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local OPTIONS = { as_of = command.as_of }

local function get_field_values(list, key)
  return tablex.imap(function(item) return item[key] end, list)
end

-- Returns the `show` summaries of the definition at `path` and of its output in `dialect`.
local function show_source_and_rendered(path, dialect, output_name, vars)
  local options = { as_of = command.as_of, vars = vars }
  local reloaded = files.with_directory(
    { [output_name] = assert(accel.render(path, dialect, options)) },
    function(directory) return show.list_unlocated_pools(directory, OPTIONS) end
  )
  return show.list_unlocated_pools(path, options), reloaded
end

describe("the example", function()
  it("render farm has no finding, and its template gives the same fleets", function()
    assert.same({}, accel.check("examples/farm.accel.lua", OPTIONS).findings)
    local source_pools, rendered_pools =
      show_source_and_rendered("examples/farm.accel.lua", "cloudformation", "farm.yaml")
    assert.equal(6, #source_pools)
    assert.same(source_pools, rendered_pools)
  end)

  for _, env in ipairs { "dev", "prod" } do
    it("ML cluster passes in " .. env .. ", and its Terraform gives the same pools", function()
      local result = command.run_with_date {
        "check",
        "examples/ml.accel.lua",
        "--strict",
        "--var",
        "env=" .. env,
      }
      assert.equal(0, result.status, result.out)
      local source_pools, rendered_pools =
        show_source_and_rendered("examples/ml.accel.lua", "terraform", "pools.tf", { env = env })
      assert.same({ 4, 7, 8 }, get_field_values(source_pools, "units_per_node"))
      assert.same(source_pools, rendered_pools)
    end)
  end

  it("mistakes.lua has one finding per error, with a hint that fixes it", function()
    -- Each row is the invalid text, its replacement and, if different, the expected text of the
    -- hint.
    local fixes = {
      { "mashine", "machine" },
      { "n1-standard-8", "g2-standard-24" },
      { '"a100"', '"nvidia-a100-80gb"', "nvidia-a100-80gb" },
      { "1g.5gb", "1g.10gb" },
      { "clients = 100", "clients = 48", "48" },
      { '"a10g", count = 2', '"a10g", count = 4', "4" },
      { "grid:r535", "grid:r580" },
      { "wait-and-save", "spot" },
    }
    local text = utils.readfile "examples/mistakes.lua"
    local findings = accel.check("examples/mistakes.lua", OPTIONS).findings
    assert.equal(#fixes, #findings)
    for i, fix in ipairs(fixes) do
      local invalid_text, replacement, expected_hint = table.unpack(fix)
      assert.matches(invalid_text, findings[i].excerpt, 1, true)
      assert.matches(expected_hint or replacement, findings[i].hint, 1, true)
      text = text:gsub(utils.escape(invalid_text), replacement)
    end
    files.with_directory({ ["fixed.lua"] = text }, function(directory)
      local result = accel.check(directory .. "/fixed.lua", OPTIONS)
      assert.same({ 8, {} }, { result.pools, result.findings })
    end)
  end)
end)

describe("the benchmark's fleet", function()
  it("of 10,000 pools fits the default limits of memory and size", function()
    local options = { as_of = command.as_of, vars = { teams = 1000 }, time_limit = 60000 }
    local result = accel.check("bench/fleet/fleet.accel.lua", options)
    assert.same({ true, 10000 }, { result.ok, result.pools })
  end)
end)

describe("the manual", function()
  it("has each key of the constructors", function()
    local text = utils.readfile "docs/reference/lua.md"
    local constructors =
      { accel.gke.pool, accel.deadline.fleet, accel.workload, accel.job, accel.config }
    for _, constructor in ipairs(constructors) do
      local _, message = pcall(constructor, { qqqqqqqq = 1 })
      for key in message:match(".* are (.*)"):gsub(" and ", " "):gmatch "[%w_]+" do
        assert.truthy(text:find("`" .. key .. "`", 1, true), key)
      end
    end
  end)

  it("has each member of the module", function()
    local text = utils.readfile "docs/reference/lua.md"
      .. utils.readfile "docs/reference/library.md"
    for name in pairs(accel) do
      assert.truthy(
        text:find("accel%." .. name .. "%f[^%w_]") or text:find("`" .. name .. "`"),
        name
      )
    end
  end)
end)
