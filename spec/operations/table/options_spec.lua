-- The command, the module and the sandbox accept the same options for an operation.
local accel = require "accel"
local command = require "spec.support.command"
local definition = require "spec.support.definition"

-- The operands of each operation in Lua, with the workload and the target given as tables.
local LUA_OPERANDS_BY_OPERATION = {
  check = "{}",
  show = "{}",
  render = '{}, "lua"',
  fit = '{ count = 1 }, { gpu = "l4" }',
  find = "{ count = 1 }",
  mig = '"a100-40gb", "3g"',
  gpus = '"l4"',
  explain = '"syntax"',
}

-- Adds to the set `keys` the valid keys listed by the unknown-key error that `call` raises.
local function collect_valid_keys(call, keys)
  local _, message = pcall(load("local accel = ... return " .. call), accel)
  for key in assert(message:match "valid keys are (.*)", message):gmatch "[%a_]+" do
    keys[key] = key ~= "and" or nil
  end
  return keys
end

describe("the Lua options of an operation", function()
  for name, operands in pairs(LUA_OPERANDS_BY_OPERATION) do
    it("are the flags of " .. name, function()
      local expected_keys = {}
      for flag in command.run({ "help", name }).out:gmatch "\n  %-%-([%a-]+)" do
        expected_keys[flag == "var" and "vars" or flag:gsub("-", "_")] = true
      end
      expected_keys.format, expected_keys.color, expected_keys.help = nil, nil, nil
      expected_keys.no_config = nil -- Only the command searches for a project file.
      for _, host_key in ipairs { "functions", "modules", "policies" } do
        expected_keys[host_key] = expected_keys.vars
      end

      local keys = { to = name == "render" or nil }
      collect_valid_keys(("accel.%s(%s, { zzzzzzzz = 1 })"):format(name, operands), keys)
      if name == "fit" or name == "find" then
        collect_valid_keys(("accel.%s{ zzzzzzzz = 1 }"):format(name), keys)
      end
      if name == "fit" then collect_valid_keys("accel.fit({}, { zzzzzzzz = 1 })", keys) end
      assert.same(expected_keys, keys)
    end)
  end

  it("exclude those that name a file or a limit in a definition", function()
    local finding = definition.get_only_finding "accel.fit({}, {}, { zzzzzzzz = 1 })"
    assert.matches(
      "valid keys are as_of, region, ignore, strict, pool and allow_empty$",
      finding.message
    )
  end)

  it("have the command's choices", function()
    local function make_find_call(options)
      return function() accel.find({ count = 1 }, options) end
    end
    assert.error_matches(
      make_find_call { provider = "azure" },
      "provider: expected gke or deadline"
    )
    assert.error_matches(make_find_call { to = "hcl" }, "dialect: expected api, .* or lua")
  end)
end)

describe("an invalid dialect", function()
  it("has the same message for the command and for Lua's render and find", function()
    local run = command.run { "render", "examples", "--to=hcl" }
    local message = assert(run.err:match 'dialect: expected api, .* or lua, got "hcl"', run.err)
    assert.equal(2, run.status)
    assert.error_matches(function() accel.render({}, "hcl") end, message, 1, true)
    assert.error_matches(function() accel.find({}, { to = "hcl" }) end, message, 1, true)
  end)
end)

describe("--pool", function()
  it("requires an input", function()
    for _, name in ipairs { "fit", "probe" } do
      local run = command.run { name, "--from=examples/h100.json", "--pool=a" }
      assert.equal(2, run.status)
      assert.matches("%-%-pool selects a pool from .*, which is not given", run.err)
    end
  end)
end)

describe("mig", function()
  it("applies and validates as_of", function()
    assert.equal("2027-01-04", accel.mig("a100-40gb", "3g", { as_of = "2027-01-04" }).as_of)
    local run = command.run { "mig", "a100-40gb", "3g", "--as-of=2027-02-30" }
    assert.equal(2, run.status)
    assert.matches("not a valid YYYY-MM-DD date", run.err, 1, true)
  end)
end)

describe("find", function()
  it("fails if --to has no offer to render, even if find-no-offer is ignored", function()
    local run =
      command.run { "find", "--memory=900GiB", "--ignore=find-no-offer", "--to=terraform" }
    assert.same({ 1, "" }, { run.status, run.out })
  end)

  it("takes --ignore and --strict", function()
    local arguments = { "find", "--memory=999999GiB", "--strict" }
    local rule_id = command.run_json(arguments).findings[1].rule
    table.insert(arguments, "--ignore=" .. rule_id)
    assert.same({}, command.run_json(arguments).findings)
  end)
end)

describe("accel.fit", function()
  local workload, options = { memory = "20GiB" }, { from = "examples/h100.json" }

  it(
    "reads a capture",
    function()
      assert.same(accel.fit(workload, accel.probe(options)), accel.fit(workload, nil, options))
    end
  )

  it("requires a target in a definition", function()
    local finding = definition.get_only_finding "accel.fit { count = 1 }"
    assert.matches("fit: target: expected .*, got nil", finding.message)
  end)

  it("rejects a capture with another target", function()
    assert.error_matches(
      function() accel.fit(workload, { gpu = "l4" }, options) end,
      "specify one target"
    )
  end)
end)
