-- Runs a definition's source in the sandbox. The prelude declares `accel`, `gke` and `deadline` on
-- the first line, so line numbers match those of `source`.
local accel = require "accel"
local assert = require "luassert"
local files = require "spec.support.files"
local tablex = require "pl.tablex"

local definition = { as_of = "2027-01-04" }

definition.prelude =
  'local accel = require "accel" local gke, deadline = accel.gke, accel.deadline '

local function run_on_source(operation, source, options)
  return files.with_directory({ ["main.lua"] = definition.prelude .. source }, function(directory)
    local merged_options = tablex.update({ as_of = definition.as_of }, options or {})
    return operation(directory .. "/main.lua", merged_options)
  end)
end

function definition.check(source, options)
  return assert(run_on_source(accel.check, source, options))
end

function definition.load(source, options) return assert(run_on_source(accel.load, source, options)) end

-- Runs `body` as a function body in the sandbox and returns its result.
function definition.evaluate(body, options)
  local source =
    'return gke.pool{ name = "a", gpu = "l4", meta = { value = (function() %s end)() } }'
  return definition.load(source:format(body), options)[1].meta.value
end

-- Returns the errors of `result`, each as "rule:line".
function definition.get_errors(result)
  local errors = {}
  for _, finding in ipairs(result.findings) do
    if finding.severity == "error" then
      errors[#errors + 1] = finding.rule .. ":" .. finding.line
    end
  end
  return errors
end

-- Asserts that checking `source` fails with exactly one finding, and returns that finding.
function definition.get_only_finding(source, options)
  local result = definition.check(source, options)
  assert.is_false(result.ok)
  assert.equal(1, #result.findings, tostring(result))
  return result.findings[1]
end

return definition
