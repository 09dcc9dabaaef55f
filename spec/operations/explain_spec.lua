local accel = require "accel"
local command = require "spec.support.command"
local dir = require "pl.dir"
local utils = require "pl.utils"

local rules = assert(accel.explain()).rules

local function get_explain_output(...) return command.run({ "explain", ... }).out end

describe("explain", function()
  it("gives every rule a unique, readable id, a reason and a source", function()
    local seen_ids = {}
    for _, rule in ipairs(rules) do
      assert.matches("^%l[%l%d-]+$", rule.id)
      assert.is_nil(seen_ids[rule.id], rule.id)
      seen_ids[rule.id] = true
      assert.matches("^%S.*[^.]$", rule.summary)
      assert.matches("%.$", rule.reason)
      assert.is_true(#rule.sources > 0, rule.id)
    end
  end)

  it("lists the rules, one per line", function()
    local text = get_explain_output()
    assert.are.equal(#rules + 1, select(2, text:gsub("\n", "")))
    assert.matches("\ndeadline%-market +error +A GPU fleet is on%-demand or Spot\n", text)
  end)

  it("prints one rule with its reason and sources", function()
    local text = get_explain_output "gke-machine-mismatch"
    assert.matches("^gke%-machine%-mismatch %(error%)\n", text)
    assert.matches("attach to N1 machines", text)
    assert.matches("\nSources\n  https://docs.cloud.google.com/", text)
  end)

  it("returns the same data in Lua as the command's JSON", function()
    local command_result =
      require("dkjson").decode(get_explain_output("deadline-market", "--format", "json"))
    local result = accel.explain "deadline-market"
    assert.are.equal("error", command_result.severity)
    for key, value in pairs(command_result) do
      assert.are.same(value, result[key])
    end
  end)

  it("suggests the rule for a typo", function()
    local run = command.run { "explain", "gke-machine-mismach" }
    assert.are.equal(2, run.status)
    assert.matches("gke-machine-mismatch", run.err, 1, true)
  end)

  it("is the source of docs/reference/rules.md", function()
    local stale_docs_message = "run `accel explain --format markdown >docs/reference/rules.md`"
    assert(
      get_explain_output("--format", "markdown") == utils.readfile "docs/reference/rules.md",
      stale_docs_message
    )
  end)
end)

describe("every provider's rule", function()
  local spec_sources = { utils.readfile "spec/support/cases.lua" }
  for _, file in ipairs(dir.getallfiles("spec/providers", "*.lua")) do
    if file:find "_spec%.lua$" and not file:find "explain" or file:find "_cases%.lua$" then
      table.insert(spec_sources, utils.readfile(file))
    end
  end
  local all_specs_text = table.concat(spec_sources)

  it("is expected by some spec", function()
    for _, rule in ipairs(rules) do
      if rule.id:find "^gke%-" or rule.id:find "^deadline%-" then
        assert(all_specs_text:find(rule.id .. '"', 1, true), rule.id .. " has no spec")
      end
    end
  end)
end)
