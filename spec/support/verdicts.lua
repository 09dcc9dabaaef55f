-- A pool's verdict, with chainable assertions:
-- verdicts.check(pool):assert_errors_and_warnings("error RULE"):assert_messages_contain "TEXT"
local accel = require "accel"
local assert = require "luassert"
local cases = require "spec.support.cases"
local files = require "spec.support.files"
local json = require "dkjson"

local verdicts = {}

local Verdict = {}
Verdict.__index = Verdict

--- Asserts that the errors and warnings equal the arguments, each as "severity rule", sorted.
function Verdict:assert_errors_and_warnings(...)
  assert.are.same({ ... }, cases.list_errors_and_warnings(self.findings), self.messages)
  return self
end

--- Asserts that the rule ids of the notes equal the arguments.
function Verdict:assert_notes(...)
  local rule_ids = {}
  for _, finding in ipairs(self.findings) do
    if finding.severity == "note" then table.insert(rule_ids, finding.rule) end
  end
  assert.are.same({ ... }, rule_ids, self.messages)
  return self
end

--- Asserts that each argument is a substring of the messages and hints.
function Verdict:assert_messages_contain(...)
  for _, substring in ipairs { ... } do
    assert.matches(substring, self.messages, 1, true)
  end
  return self
end

--- Asserts every expectation of `case`, an entry of cases.lua.
function Verdict:assert_case(case)
  self
    :assert_errors_and_warnings(table.unpack(case.expected_errors_and_warnings))
    :assert_messages_contain(table.unpack(case.expected_substrings))
  if #case.expected_notes > 0 then self:assert_notes(table.unpack(case.expected_notes)) end
  for key, value in pairs(case.expected_pool_fields) do
    assert.are.same(value, self.pool[key])
  end
end

--- Returns the verdict of `input`, any input of accel.check. Its `pool` is accel.show's first pool.
function verdicts.check(input, as_of)
  local options = { as_of = as_of or "2027-01-04" }
  local findings = assert(accel.check(input, options)).findings
  local lines = {}
  for i, finding in ipairs(findings) do
    lines[i] = ("%s; %s"):format(finding.message, finding.hint)
  end
  local pool = assert(accel.show(input, options)).pools[1]
  return setmetatable(
    { findings = findings, messages = table.concat(lines, "\n"), pool = pool },
    Verdict
  )
end

--- Writes `body` to a JSON file and returns that file's verdict.
function verdicts.check_json(body, as_of)
  return files.with_directory(
    { ["pool.json"] = json.encode(body) },
    function(directory) return verdicts.check(directory .. "/pool.json", as_of) end
  )
end

return verdicts
