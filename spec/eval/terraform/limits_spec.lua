-- Input that exceeds a limit is rejected. The command runs with limited memory and CPU time.
local build = require "spec.support.build"
local support = require "spec.dialects.terraform.support"

local ULIMITS = build.sanitized and "ulimit -t 60" or "ulimit -t 10 && ulimit -v 700000"

local function make_named_pool(expression)
  return support.make_pool(support.VALID_CONFIG, "name = " .. expression)
end

-- Returns a pool whose name is the last of `count` locals. In `step_expression`, @ denotes the
-- previous local.
local function make_locals_chain(first_expression, step_expression, count)
  local lines = { "locals {", "a0 = " .. first_expression }
  for i = 1, count do
    lines[#lines + 1] = ("a%d = %s"):format(i, step_expression:gsub("@", "local.a" .. i - 1))
  end
  return table.concat(lines, "\n") .. "\n}\n" .. make_named_pool("local.a" .. count)
end

local function make_recursive_module(count)
  return ('module "again" {\nsource = "./"\ncount = %d\n}\n'):format(count) .. make_named_pool '"a"'
end

local function make_module_tree(depth)
  local file_contents = { ["m" .. depth .. "/main.tf"] = support.make_pool "" }
  for i = 0, depth - 1 do
    file_contents["m" .. i .. "/main.tf"] = ('module "a" {\nsource = "../m%d"\ncount = 2\n}'):format(
      i + 1
    )
  end
  return file_contents
end

local LOOP_PREFIX = "[for a in local.a0 : "

describe("the command rejects", function()
  for _, row in ipairs {
    { "nested brackets", make_named_pool(("["):rep(1e6)), "limit of 200 levels" },
    { "nested blocks", make_named_pool(1) .. ("a {\n"):rep(1e5), "limit of 200 levels" },
    { "nested templates", make_named_pool(('"${'):rep(1e5)), "limit of 200 levels" },
    { "nested negations", make_named_pool(("!"):rep(1e6)), "limit of 200 levels" },
    { "a long sum", make_named_pool(("1+"):rep(1e5) .. "1"), "a chain of more than 1000" },
    { "a long chain of locals", make_locals_chain(1, "@", 5000), "a chain of more than 1000" },
    { "values nested by locals", make_locals_chain(1, "[@]", 300), "nested more than 200 deep" },
    { "text that doubles", make_locals_chain('"ab"', '"${@}${@}"', 60), "more than 256 MiB" },
    { "lists that double", make_locals_chain("[1]", "concat(@, @)", 60), "more than 256 MiB" },
    {
      "lists that share their halves",
      make_locals_chain("[1]", "[@, @]", 60),
      "more than 256 MiB",
    },
    {
      "nested loops",
      make_locals_chain("range(1000)", LOOP_PREFIX:rep(4) .. "a" .. ("]"):rep(4), 1),
      "more than",
    },
    { "a wide format", make_named_pool 'format("%999999999999s", "a")', "more than" },
    {
      "a huge count",
      support.make_pool(support.VALID_CONFIG, "count = 1e15"),
      "more than 200000 resources",
    },
    { "a module that calls itself", make_recursive_module(1), "more than 32 deep" },
    { "modules that branch", make_module_tree(30), "more than" },
  } do
    local name, sources, expected_message = table.unpack(row)
    it(name, function()
      local result, process = support.run_command(sources, { "check", "." }, { setup = ULIMITS })
      assert.equal(1, process.status)
      assert.equal("limit", result.findings[1].rule)
      assert.matches(expected_message, result.findings[1].message, 1, true)
    end)
  end
end)

describe("the memory of a root module is released when it ends", function()
  local ROOT_COUNT = 4 -- Together they need more than the memory limit.

  local function run_on_root_modules(main_tf, arguments)
    local file_contents = {}
    for i = 1, ROOT_COUNT do
      file_contents[("r%d/main.tf"):format(i)] = main_tf
    end
    return support.run_command(file_contents, arguments, { setup = ULIMITS })
  end

  for _, arguments in ipairs { { "check", "." }, { "render", ".", "--to", "lua" } } do
    it("at a limit, in " .. arguments[1], function()
      local loops = "[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : c]]]"
      local findings = run_on_root_modules(make_named_pool(loops), arguments).findings
      assert.equal(ROOT_COUNT, #findings)
      assert.matches("more than 256 MiB", findings[ROOT_COUNT].message)
    end)
  end

  it("with the files that it read", function()
    local file_contents, root_count = {}, 14
    for i = 1, root_count do
      file_contents[("r%d/main.tf"):format(i)] = make_named_pool 'try(file("data.json"), "a")'
    end
    local setup = "for root in r*; do truncate -s 60M $root/data.json; done && " .. ULIMITS
    local result = support.run_command(file_contents, { "check", "." }, { setup = setup })
    assert.same({ root_count, {} }, { result.pools, result.findings })
  end)
end)

it("a module that exceeds a limit does not prevent checking the next", function()
  local result = support.check {
    ["a/main.tf"] = make_recursive_module(1),
    ["b/main.tf"] = support.make_pool(support.INVALID_CONFIG),
  }
  assert.same({ "error limit", "error gke-machine-mismatch" }, result.errors_and_warnings)
end)
