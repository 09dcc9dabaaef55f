-- The ids in `--ignore` and in a pool's `ignore`.
local accel = require "accel"
local command = require "spec.support.command"
local definition = require "spec.support.definition"
local files = require "spec.support.files"

local SOURCE_WITHOUT_POLICY = definition.prelude .. 'return gke.pool{ name = "a", gpu = "l4" }'
local SOURCE_WITH_POLICY = definition.prelude
  .. 'accel.policy("team-label", function() return "no team" end) return gke.pool{ gpu = "l4" }'

local function run_with_ignore(rule_id, file_contents, command_arguments)
  local arguments = require("pl.List")(command_arguments or { "check" })
    .. { ".", "--ignore", rule_id }
  return files.with_directory(
    file_contents,
    function(directory) return command.run_with_date(arguments, { directory = directory }) end
  )
end

describe("--ignore, after a definition has run,", function()
  it("rejects an unknown id in every command", function()
    for _, command_arguments in ipairs {
      { "check" },
      { "show" },
      { "render", "--to", "lua" },
      { "fit", "--memory", "1GiB" },
    } do
      local run = run_with_ignore(
        "gke-gpu-cuont",
        { ["a.accel.lua"] = SOURCE_WITHOUT_POLICY },
        command_arguments
      )
      assert.same({ 2, "" }, { run.status, run.out })
      assert.matches("did you mean gke-gpu-count", run.err, 1, true)
    end
    assert.equal(2, run_with_ignore("team-lable", { ["a.accel.lua"] = SOURCE_WITH_POLICY }).status)
  end)

  it("raises in Lua", function()
    assert.error_matches(
      function() definition.load('return gke.pool{ gpu = "l4" }', { ignore = "nothing" }) end,
      'unknown rule "nothing"'
    )
  end)

  it("accepts the policy of any definition", function()
    for _, name in ipairs { "a.accel.lua", "c.accel.lua" } do
      local file_contents = { [name] = SOURCE_WITH_POLICY, ["b.accel.lua"] = SOURCE_WITHOUT_POLICY }
      assert.equal(0, run_with_ignore("team-label", file_contents).status)
    end
  end)

  it("does not hide the error of a definition that stopped before its policy", function()
    local run =
      run_with_ignore("team-label", { ["a.accel.lua"] = "error 'early' " .. SOURCE_WITH_POLICY })
    assert.equal(1, run.status)
    assert.matches("early", run.out)
  end)
end)

describe("a pool's ignore", function()
  it("gives one note for an unknown id", function()
    local pool = accel.gke.pool { gpu = "l4", ignore = { "gke-gpu-cuont", "gke-zones" } }
    local result = accel.check({ pool, pool:with { name = "b" } }, { strict = true })
    local finding = result.findings[1]
    assert.same({ true, 1 }, { result.ok, #result.findings })
    assert.same({ "unknown-rule", "did you mean gke-gpu-count?" }, { finding.rule, finding.hint })
  end)

  it("may name a policy that is declared after the pool", function()
    local result = definition.check [[
      local pool = gke.pool{ gpu = "l4", ignore = { "later" } }
      accel.policy("later", function() return "violated" end)
      return pool
    ]]
    assert.same({}, result.findings)
  end)
end)
