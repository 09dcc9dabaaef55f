-- Minimal pools, and functions that summarize the findings of `accel check`.
local command = require "spec.support.command"
local files = require "spec.support.files"

local support = {}

function support.make_node_pool(name, machine)
  local text = '{"name": "%s", "config": {"machineType": "%s", "accelerators": '
    .. '[{"acceleratorType": "nvidia-l4", "acceleratorCount": "1"}]}}'
  return text:format(name, machine)
end

-- The L4 is available only on G2 machines.
support.valid_pool = support.make_node_pool("good", "g2-standard-4")
support.invalid_pool = support.make_node_pool("bad", "n1-standard-8")

-- Runs `accel check` with `arguments` (by default ".") in a temporary directory of `file_contents`.
-- Returns the errors and warnings, each as "file:line:column rule", the decoded result and the run.
function support.check(file_contents, arguments, setup)
  return files.with_directory(file_contents, function(directory)
    local options = { directory = directory, setup = setup }
    local result, run = command.run_json({ "check", table.unpack(arguments or { "." }) }, options)
    local errors_and_warnings = {}
    for _, finding in ipairs(result.findings) do
      local summary = ("%s:%s:%s %s"):format(
        finding.file,
        finding.line,
        finding.column,
        finding.rule
      )
      if finding.severity ~= "note" then table.insert(errors_and_warnings, summary) end
    end
    return errors_and_warnings, result, run
  end)
end

-- Like `check`, for one JSON file with the content `text`. The findings omit the file name.
function support.check_json(text, setup)
  local errors_and_warnings, result, run = support.check({ ["a.json"] = text }, { "a.json" }, setup)
  for i, summary in ipairs(errors_and_warnings) do
    errors_and_warnings[i] = summary:sub(#"a.json:" + 1)
  end
  return errors_and_warnings, result, run
end

return support
