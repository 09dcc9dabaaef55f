-- Renders source files, and flattens documents so that two can be compared value by value.
local accel = require "accel"
local assert = require "luassert"
local command = require "spec.support.command"
local files = require "spec.support.files"
local lyaml = require "lyaml"
local pretty = require "pl.pretty"
local sample = require "spec.support.sample"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local support = {}

-- Returns the JSON result of `accel render . --to DIALECT ...` in a directory that contains
-- `file_contents`.
function support.render(file_contents, dialect, ...)
  local arguments = { "render", ".", "--to", dialect, ... }
  return files.with_directory(
    file_contents,
    function(directory) return command.run_json(arguments, { directory = directory }) end
  )
end

function support.read_fixture(name) return (assert(utils.readfile("spec/fixtures/render/" .. name))) end

-- Asserts that `text`, with whitespace collapsed, contains each of the remaining arguments.
function support.assert_contains(text, ...)
  for _, substring in ipairs { ... } do
    assert.matches(substring, (text:gsub("%s+", " ")), 1, true)
  end
end

-- Asserts that rendering produces no text and a `cannot-render` error containing
-- `expected_message`.
function support.assert_render_rejected(file_contents, dialect, expected_message)
  local result = support.render(file_contents, dialect)
  assert.is_nil(result.text)
  assert.matches(expected_message, support.get_rule_messages(result, "cannot-render"), 1, true)
end

-- Returns the messages and hints of the findings of `rule`, one finding per line.
function support.get_rule_messages(result, rule)
  local messages = {}
  for _, finding in ipairs(result.findings) do
    if finding.rule == rule then
      table.insert(messages, ("%s; %s"):format(finding.message, finding.hint))
    end
  end
  return table.concat(messages, "\n")
end

local function get_rendered_text(result) return result.text or error(pretty.write(result.findings)) end

-- Returns the output rendered directly to `dialect`, the output rendered through a Lua definition,
-- and that definition.
function support.render_round_trip(file_contents, dialect, ...)
  local definition = get_rendered_text(support.render(file_contents, "lua", ...))
  local output_via_lua =
    get_rendered_text(support.render({ ["pools.accel.lua"] = definition }, dialect))
  return get_rendered_text(support.render(file_contents, dialect, ...)), output_via_lua, definition
end

-- Returns the output of accel.render for the pools that accel.load returns.
function support.render_loaded(file_contents, dialect)
  return assert(accel.render(assert(files.with_directory(file_contents, accel.load)), dialect))
end

-- Asserts that both outputs of support.render_round_trip contain each of the remaining arguments.
function support.assert_outputs_contain(file_contents, dialect, ...)
  local direct_output, output_via_lua = support.render_round_trip(file_contents, dialect)
  support.assert_contains(direct_output, ...)
  support.assert_contains(output_via_lua, ...)
end

-- Returns a map from dotted path to string for each scalar and empty table in `value`.
function support.flatten_table(value, path, values_by_path)
  values_by_path = values_by_path or {}
  if type(value) ~= "table" or not next(value) then
    values_by_path[path] = type(value) == "table" and "empty"
      or tostring(math.tointeger(value) or value)
    return values_by_path
  end
  for key, item in pairs(value) do
    support.flatten_table(item, path and path .. "." .. key or key, values_by_path)
  end
  return values_by_path
end

function support.flatten_yaml(text) return support.flatten_table(lyaml.load(text)) end

-- Returns a map from path to expression for HCL with one argument per line. Repeated blocks are
-- numbered.
function support.flatten_hcl(text)
  local values_by_path, path_stack, count_by_path = {}, {}, {}
  for line in text:gmatch "[^\n]+" do
    local key, value = line:match "^%s*(%S+)%s+= (.*)"
    local header = line:match "^%s*(.-)%s*{}?$"
    local prefix = #path_stack > 0 and path_stack[#path_stack] .. "." or ""
    if line:find "^%s*[}%]],?$" then
      table.remove(path_stack)
    elseif key and value ~= "{" and value ~= "[" then
      values_by_path[prefix .. key] = value
    elseif header or key then
      local path = prefix .. (key or header:gsub('"', ""))
      count_by_path[path] = (count_by_path[path] or 0) + 1
      if count_by_path[path] > 1 then path = path .. "#" .. count_by_path[path] end
      values_by_path[path] = key and "value" or "block"
      if not line:find "{}$" then table.insert(path_stack, path) end
    end
  end
  return values_by_path
end

-- Returns the sorted arguments that `script` passes to gcloud, with flags normalized to
-- --flag=value.
function support.get_sorted_gcloud_arguments(script)
  local arguments = {}
  for _, argument in ipairs(sample.get_gcloud_arguments("bash", script)[1]) do
    local previous_argument = arguments[#arguments]
    if previous_argument and previous_argument:find "^%-%-[^=]*$" and not argument:find "^%-%-" then
      arguments[#arguments] = previous_argument .. "=" .. argument
    else
      table.insert(arguments, argument)
    end
  end
  table.sort(arguments)
  return arguments
end

-- Returns the entries of `values_by_path` whose path matches `pattern`.
function support.filter_paths(values_by_path, pattern)
  local filtered = tablex.copy(values_by_path)
  for path in pairs(values_by_path) do
    if not path:find(pattern) then filtered[path] = nil end
  end
  return filtered
end

return support
