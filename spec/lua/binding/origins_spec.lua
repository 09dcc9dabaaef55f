-- In each source, a comment `--<` marks a line that must have an error.
local accel = require "accel"
local command = require "spec.support.command"
local definition = require "spec.support.definition"
local files = require "spec.support.files"

local options = { as_of = definition.as_of }

local function check_in_module(source)
  local chunk = assert(load(definition.prelude .. source))
  return assert(accel.check(chunk(), options))
end

local function list_errors(result)
  local errors = {}
  for _, finding in ipairs(result.findings) do
    if finding.severity == "error" then errors[#errors + 1] = finding end
  end
  return errors
end

-- Returns the errors of `source`, after asserting that they are on the marked lines.
local function assert_error_lines(source)
  local expected_lines, line_number, errors = {}, 0, nil
  for line in source:gmatch "[^\n]*" do
    line_number = line_number + 1
    if line:find "%-%-<" then expected_lines[#expected_lines + 1] = line_number end
  end
  for _, check in ipairs { check_in_module, definition.check } do
    local result, lines = check(source), {}
    errors = list_errors(result)
    for i, finding in ipairs(errors) do
      lines[i] = finding.line
    end
    assert.same(expected_lines, lines, tostring(result))
  end
  return errors
end

local matrix_source = [[
local base = deadline.fleet{ runtime = "grid:r999", count = 1, workers = 2 } --<
local spot = base:with{ market = "spot" }
return accel.matrix({ gpu = { "t4", "a10g", "l4", "l40s" }, n = { 1, 2, 3, 4 } }, function(c)
  return spot:with{ name = c.gpu .. "-" .. c.n, gpu = c.gpu, workers = { max = 2 + c.n } }
end)]]

describe("a finding on an inherited value", function()
  it("is reported once, at the template, with its pools", function()
    local finding = assert_error_lines(matrix_source)[1]
    assert.equal("deadline-unknown-runtime", finding.rule)
    assert.same({ 16, 16, "t4-1" }, { finding.pool_count, #finding.pools, finding.pool })
    assert.same({ name = "l40s-4", file = finding.file, line = 4 }, finding.pools[16])
    assert.equal(1, definition.check(matrix_source).errors)
  end)

  for _, format in ipairs { "text", "sarif", "github" } do
    it("says how many pools it affects in the format " .. format, function()
      files.with_directory({ ["a.lua"] = definition.prelude .. matrix_source }, function(directory)
        local output =
          command.run_with_date({ "check", directory .. "/a.lua", "--format", format }).out
        local expected = "affects 16 pools: t4%-1, t4%-2, t4%-3, t4%-4 and 12 more"
        assert.equal(1, select(2, output:gsub("has no runtime", "")))
        assert.matches(expected, output)
      end)
    end)
  end

  it("leaves each of its pools invalid", function()
    local pools = load(definition.prelude .. matrix_source)()
    assert.is_nil(accel.load(pools, { pool = "l4-2", as_of = definition.as_of }))
    local summaries = accel.show(pools, options).pools
    assert.equal(16, #summaries)
    for _, summary in ipairs(summaries) do
      assert.is_false(summary.ok)
    end
  end)

  it("counts unnamed pools, and identifies them by their lines", function()
    local errors = assert_error_lines [[
      local base = gke.pool{ gpu = "l5" } --<
      return { base:with{}, base:with{} }]]
    assert.same({ 2, 2 }, { errors[1].pool_count, errors[1].pools[2].line })
  end)

  for _, keys in ipairs {
    'machine = "g9-standard-8"',
    "count = 0",
    'zones = { "us-central1-a", "us-central1" }',
    'labels = { ["a b"] = "c" }',
    'taints = { { key = "a b", value = "c", effect = "NoSchedule" } }',
    'sharing = { strategy = "time-sharing", clients = -1 }',
    "nodes = { min = 5, max = 2 }",
    'disk = "1 parsec"',
    'driver = "newest"',
    'workload = { memory = "20" }',
  } do
    it("is at the template for " .. keys, function()
      local errors = assert_error_lines(([[
        local base = gke.pool{ %s } --<
        return accel.matrix({ gpu = { "l4", "t4" } }, function(c)
          return base:with{ name = c.gpu, gpu = c.gpu, spot = true, labels = { team = "ml" } }
        end)]]):format(keys))
      assert.equal(2, errors[1].pool_count)
    end)
  end

  local sources_by_description = {
    ["is at an intermediate with, for a nested key"] = [[
      local base = gke.pool{ gpu = "l4", sharing = { strategy = "mps", clients = 2 } }
      local dev = base:with{ sharing = { clients = -1 } } --<
      return dev:with{ name = "a", sharing = { strategy = "time-sharing" } }:with{ spot = true }]],
    ["is at a with that repeats the value"] = [[
      local base = gke.pool{ gpu = "l5" }
      return base:with{ gpu = "l5" } --<]],
    ["keeps its origin when its shorthand is expanded"] = [[
      local base = gke.pool{ gpu = "l5" } --<
      local named = base:with{ name = "a" }
      return named:with{ gpu = { accelerator_count = 1 } }:with{ spot = true }]],
    ["keeps its origin in a list that a change is merged into"] = [[
      local base = deadline.fleet{ gpu = { "l40s", "l5" }, count = 1 } --<
      local named = base:with{ name = "a" }
      return named:with{ gpu = { runtime = "latest" } }]],
    ["is at the call that stated a message"] = [[
      local base = gke.pool{ gpu = gke.AcceleratorConfig{ accelerator_type = "nvidia-l5" } } --<
      return base:with{ name = "a" }:with{ spot = true }]],
    ["is at the workload that stated it"] = [[
      local small = accel.workload{ memory = "20" } --<
      local base = gke.pool{ gpu = "l4", workload = small:with{ count = 1 } }
      return base:with{ name = "a", workload = { cuda = "12.8" } }]],
    ["is at the with that merged it into a workload"] = [[
      local base = gke.pool{ gpu = "l4", workload = accel.workload{ count = 1 } }
      local large = base:with{ workload = { memory = "20" } } --<
      return large:with{ name = "a" }]],
    ["is at the later of 300 calls that each state a value"] = [[
      local pool = gke.pool{ gpu = "l4" }
      for i = 1, 300 do pool = pool:with{ meta = { ["key" .. i] = i } } end
      pool = pool:with{ count = 0 } --<
      return pool:with{ name = "a" }]],
    ["is at the template after a table of it is replaced or emptied"] = [[
      local base = gke.pool{ gpu = "l5", nodes = 4, zones = { "us-central1-a" } } --<
      return base:with{ nodes = { max = 2 }, zones = {} }:with{ name = "a" }]],
    ["keeps its origin when an empty table is merged into its shorthand"] = [[
      local base = gke.pool{ gpu = "l4", nodes = -1 } --<
      return base:with{ name = "a", nodes = {} }]],
    ["survives a long chain of with"] = [[
      local pool = gke.pool{ gpu = "l5" } --<
      for i = 1, 1000 do pool = pool:with{ name = "p" .. i } end
      return pool]],
  }
  for description, source in pairs(sources_by_description) do
    it(description, function() assert_error_lines(source) end)
  end

  it("names the template's file, after the template was collected", function()
    files.with_directory({
      ["base.lua"] = '\nreturn require("accel").gke.pool{ gpu = "l5" }, nil',
      ["main.lua"] = 'local pool = require("base"):with{ name = "a" }\nreturn pool',
    }, function(directory)
      local pool = dofile(directory .. "/base.lua"):with { name = "a" }:with { spot = true }
      collectgarbage()
      collectgarbage()
      for _, input in ipairs { pool, directory .. "/main.lua" } do
        local finding = accel.check(input, options).findings[1]
        assert.same({ directory .. "/base.lua", 2 }, { finding.file, finding.line })
        assert.matches('gpu = "l5"', finding.excerpt)
      end
    end)
  end)
end)

describe("a shared finding", function()
  -- GKE documents 1, 2, 4 and 8 L4 GPUs on a node, and 1, 2 and 4 T4 GPUs.
  it("has each pool's hint, if their hints differ", function()
    local errors = assert_error_lines [[
      local base = gke.pool{ count = 0 } --<
      return { base:with{ name = "a", gpu = "l4" }, base:with{ name = "b", gpu = "t4" },
        base:with{ name = "c", gpu = "l4" } }]]
    assert.matches("^for a and c, [^;]* 1, 2, 4 or 8; for b, [^;]* 1, 2 or 4$", errors[1].hint)
  end)

  it("includes the template, if that is a pool too", function()
    for _, pools in ipairs { "base, derived", "derived, base" } do
      local errors = assert_error_lines(([[
        local base = gke.pool{ name = "a", gpu = "l5" } --<
        local derived = base:with{ name = "b" }
        return { %s }]]):format(pools))
      assert.equal(2, errors[1].pool_count)
    end
  end)

  local team_files = {
    ["templates.lua"] = [[
      local accel = require "accel"
      return { fleet = accel.deadline.fleet{ gpu = "l40s", runtime = "grid:r999" },
        pool = accel.gke.pool{ gpu = "l4", spot = "yes" } }]],
    ["dev/a.accel.lua"] = 'return require("templates").fleet:with{ name = "dev" }',
    ["prod/a.accel.lua"] = [[
      local fleet = require("templates").fleet
      return { fleet:with{ name = "prod" }, fleet:with{ name = "prod-spot", market = "spot" } }]],
  }

  it("is one finding for all the definitions that require its template", function()
    files.with_directory(team_files, function(directory)
      local result = accel.check(directory, { root = directory, as_of = definition.as_of })
      local runtime_error, type_error = table.unpack(list_errors(result))
      assert.same({ 2, 2, 3 }, { result.errors, runtime_error.line, type_error.line })
      assert.same({
        { name = "dev", file = directory .. "/dev/a.accel.lua", line = 1 },
        { name = "prod", file = directory .. "/prod/a.accel.lua", line = 2 },
        { name = "prod-spot", file = directory .. "/prod/a.accel.lua", line = 2 },
      }, runtime_error.pools)
    end)
  end)

  it("lists only the selected pools", function()
    files.with_directory(team_files, function(directory)
      local result =
        accel.check(directory, { root = directory, pool = "prod*", as_of = definition.as_of })
      local finding = assert(list_errors(result)[2])
      assert.same({ "prod", 2 }, { finding.pool, finding.pool_count })
    end)
  end)
end)

describe("a conflict", function()
  for _, case in ipairs {
    { 'gpu = "l4", machine = "g2-standard-8"', 'gpu = "t4"' },
    { 'gpu = "l4", count = 2', 'machine = "g2-standard-8"' },
    { 'gpu = "a100-40gb", partition = "1g.5gb"', 'gpu = "l4"' },
    { 'gpu = "l4", nodes = { min = 2, max = 4 }', "nodes = { max = 1 }" },
    { 'gpu = "l4", nodes = { min = 2, max = 4 }', "nodes = { max = accel.none }" },
    { 'gpu = "l4", nodes = 2', "nodes = { max = accel.none }" },
    { 'gpu = "l4", nodes = 2', "nodes_per_zone = 2" },
    { 'gpu = "l4", gvnic = true, fast_socket = true', "gvnic = false" },
    { 'gpu = "l4", gvnic = true, fast_socket = true', "gvnic = accel.none" },
    { 'gpu = "l4", zones = { "us-central1-a" }', 'location = "us-east4"' },
    { 'gpu = "l4", workload = accel.workload{ memory = "20GiB" }', 'gpu = "t4"' },
    { 'gpu = "l4", machine = "g2-standard-8"', "gpu = false" },
    { 'gpu = "l4", spot = true, extra = { api = { config = { spot = true } } }', "spot = false" },
    { 'gpu = "t4"', 'workload = { memory = "20GiB" }' },
    { 'gpu = "l4", workload = { max_driver = "r580" }', 'workload = { min_driver = "r590" }' },
    { 'gpu = "l4", count = 4', 'gpu = "a10g", count = 2', "deadline.fleet" },
    {
      'gpu = "t4", count = 1, runtime = "grid:r580"',
      "customer_managed = true, gpu = accel.none",
      "deadline.fleet",
    },
    { 'gpu = "t4", count = 1, vcpus = 16', "vcpus = { max = 8 }", "deadline.fleet" },
  } do
    it(("of %s with %s is at the later call"):format(case[1], case[2]), function()
      local errors = assert_error_lines(([[
        local base = %s{ %s }
        local changed = base:with{ %s } --<
        local named = changed:with{ name = "a" }
        return { base:with{ name = "valid" }, named:with{ meta = { team = "ml" } } }
      ]]):format(case[3] or "gke.pool", case[1], case[2]))
      assert.same({ "a", 4 }, { errors[1].pool, errors[1].pools[1].line })
    end)
  end

  it("in a loop names its pool in a GitHub annotation", function()
    local source = [[
      local base = gke.pool{ machine = "g2-standard-8" }
      return accel.matrix({ gpu = { "l4", "h200" } }, function(c)
        return base:with{ name = "serve-" .. c.gpu, gpu = c.gpu }
      end)]]
    files.with_directory({ ["a.lua"] = definition.prelude .. source }, function(directory)
      local result = command.run_with_date { "check", directory .. "/a.lua", "--format", "github" }
      assert.matches("line=3,[^\n]*%%0Apool: serve%-h200", result.out)
    end)
  end)

  it(
    "within a template stays there",
    function()
      assert_error_lines [[
      local base = gke.pool{ gpu = "t4", machine = "g2-standard-8", spot = true } --<
      return { base:with{ name = "a", nodes = 2 }, base:with{ name = "b", spot = accel.none } }]]
    end
  )
end)

describe("a finding at the pool", function()
  for _, statement in ipairs {
    "pool.count = 3",
    "pool.nodes.min = 9",
    "pool.nodes.max = nil",
    "pool.gvnic = nil",
    'table.insert(pool.zones, "us-central1")',
    'pool.workload.memory = "20"',
    'pool.gpu.accelerator_type = "nvidia-l5"',
  } do
    it(
      "is that of the assignment " .. statement,
      function()
        assert_error_lines(([[
        local base = gke.pool{ count = 1, gpu = gke.AcceleratorConfig{ accelerator_type = "nvidia-l4" },
          nodes = { min = 1, max = 4 }, gvnic = true, fast_socket = true, zones = { "us-central1-a" },
          workload = accel.workload{ memory = "1GiB" } }
        local pool = base:with{ name = "a" } --<
        %s
        return pool]]):format(statement))
      end
    )
  end

  it(
    "is that of a missing key",
    function()
      assert_error_lines [[
      local base = gke.pool{ count = 1 }
      return { base:with{ name = "a", gpu = "l4" },
        base:with{ name = "b" } } --<]]
    end
  )

  it("is separate for each pool of a loop, with its own hint", function()
    local result = definition.check [[
      accel.policy("owner", function(pool) return "no owner", "assign " .. pool.name end)
      local base = gke.pool{ gpu = "l4" }
      return accel.matrix({ name = { "a", "b" } }, function(c) return base:with(c) end)]]
    local actual = {}
    for i, finding in ipairs(result.findings) do
      actual[i] = { finding.pool, finding.line, finding.hint }
    end
    assert.same({ { "a", 3, "assign a" }, { "b", 3, "assign b" } }, actual)
  end)

  it("is that of a duplicate name", function()
    local finding = definition.get_only_finding [[
      local base = gke.pool{ name = "a", gpu = "l4" }
      return { base:with{ count = 1 },
        base:with{ count = 2 } }]]
    assert.same({ "duplicate-name", 3 }, { finding.rule, finding.line })
  end)
end)

describe("ignoring an inherited finding", function()
  local comment = "-- accel-ignore: gke-unknown-gpu"
  local source = [[
    local base = gke.pool{ gpu = "l5" } %s
    return { base:with{ name = "a", %s }, %s
      base:with{ name = "b" } }]]

  it(
    "applies to all pools at the template",
    function() assert.is_true(definition.check(source:format(comment, "", "")).ok) end
  )

  it("applies to one pool by its key or its comment", function()
    for _, text in ipairs {
      source:format("", 'ignore = { "gke-unknown-gpu" }', ""),
      source:format("", "", comment),
    } do
      local finding = definition.get_only_finding(text)
      assert.same({ 1, "b", 1 }, { finding.line, finding.pool, finding.pool_count })
    end
  end)
end)

describe("pools that one line derives from different templates", function()
  -- The templates outnumber the cached metatables, and differ only in their lines.
  it("each keep the line of their own template", function()
    local template_line = 'templates[#templates + 1] = gke.pool{ gpu = "l4", count = 3 } --<\n'
    local errors = assert_error_lines("local templates = {}\n" .. template_line:rep(100) .. [[
local pools = {}
for i = 1, 2 * #templates do pools[i] = templates[(i + 1) // 2]:with{ name = "p" .. i } end
return pools]])
    assert.equal(100, #errors)
  end)
end)
