-- Sources in which «old→new» marks a literal and the text that its fix must leave there.
local marked_source = require "spec.support.marked_source"
local stringx = require "pl.stringx"
local tablex = require "pl.tablex"
local assert = require "luassert"

local marked_fix = {}

local function select_version(marked_files, capture)
  return tablex.map(function(text) return (text:gsub("«(.-)→(.-)»", capture)) end, marked_files)
end

local function list_findings(file_contents, rule, arguments)
  local _, findings = marked_source.find_finding(file_contents, ".", rule, table.unpack(arguments))
  return tablex.filter(findings, function(finding) return finding.rule == rule end), findings
end

local function get_offset(text, line, column)
  local preceding_lines = stringx.split(text, "\n")
  local line_start = 1
  for i = 1, line - 1 do
    line_start = line_start + #preceding_lines[i] + 1
  end
  return utf8.offset(text, column, line_start)
end

-- Applies the fixes as an editor would: each range once, from the last to the first.
local function apply_fixes(file_contents, findings)
  local fixed_contents, edits = tablex.copy(file_contents), {}
  for _, finding in ipairs(findings) do
    local name = finding.file:gsub("^%./", "")
    local text = assert(file_contents[name], name)
    local start = get_offset(text, finding.line, finding.column)
    edits[name .. ":" .. start] = {
      name = name,
      start = start,
      finish = get_offset(text, finding.end_line, finding.end_column),
      text = finding.fix.text,
    }
  end
  edits = tablex.values(edits)
  table.sort(edits, function(a, b) return a.start > b.start end)
  for _, edit in ipairs(edits) do
    local text = fixed_contents[edit.name]
    fixed_contents[edit.name] = text:sub(1, edit.start - 1) .. edit.text .. text:sub(edit.finish)
  end
  return fixed_contents
end

-- Asserts that each finding of `rule` has a fix of `safety`, which is "safe", "unsafe" or "none",
-- and that the fixes make the marked changes and remove the findings. Further arguments are options
-- of `accel check`.
function marked_fix.assert_fix(marked_files, rule, safety, ...)
  local file_contents = select_version(marked_files, "%1")
  local findings, all_findings = list_findings(file_contents, rule, { ... })
  assert(
    #findings > 0,
    "no finding of " .. rule .. " in " .. require("dkjson").encode(all_findings)
  )
  for _, finding in ipairs(findings) do
    local fix = finding.fix
    assert.equal(safety, not fix and "none" or fix.safe and "safe" or "unsafe", finding.message)
  end
  if safety == "none" then return end
  local expected_contents = select_version(marked_files, "%2")
  assert.same(expected_contents, apply_fixes(file_contents, findings))
  assert.same({}, (list_findings(expected_contents, rule, { ... })))
end

-- Defines a test for each of `cases`: { title, safety, text or files, rule =, file_name =,
-- options = }. `defaults` has the rule and file name of a case without them.
function marked_fix.define_tests(it, defaults, cases)
  for _, case in ipairs(cases) do
    local title, safety, contents = table.unpack(case)
    if type(contents) == "string" then
      contents = { [case.file_name or defaults.file_name] = contents }
    end
    it(("%s: %s"):format(title, safety == "none" and "no fix" or safety), function()
      local rule = case.rule or defaults.rule
      marked_fix.assert_fix(contents, rule, safety, table.unpack(case.options or {}))
    end)
  end
end

return marked_fix
