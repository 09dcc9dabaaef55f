-- Inputs and assertions for the specs of `check --fix`.
local assert = require "luassert"
local command = require "spec.support.command"
local dir = require "pl.dir"
local files = require "spec.support.files"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local fix = {}

-- Returns a GKE node pool in YAML. The GPU is on line 5, and the count on line 6.
function fix.make_yaml(name, gpu, count)
  return ([[
name: %s
config:
  machineType: n1-standard-8
  accelerators:
    - acceleratorType: %s
      acceleratorCount: %d
]]):format(name, gpu, count or 1)
end

fix.MISSPELT_POOL = fix.make_yaml("serve", "nvidia-tesla-T4")
fix.CORRECT_POOL = fix.make_yaml("serve", "nvidia-tesla-t4")

-- Returns a Terraform node pool. The arguments after `name` are expressions.
function fix.make_resource(name, gpu, count, extra_lines)
  return ([[
resource "google_container_node_pool" "%s" {
  name    = "%s"
  cluster = "main"
  node_config {
    machine_type = "n1-standard-8"
    guest_accelerator {
      type  = %s
      count = %s
    }
    %s
  }
}
]]):format(name, name, gpu, count or 1, extra_lines or "")
end

local function to_utf16(text, unit_format)
  local units = {}
  for _, code_point in utf8.codes("\u{FEFF}" .. text) do
    if code_point > 0xFFFF then
      units[#units + 1] = unit_format:pack(0xD800 + ((code_point - 0x10000) >> 10))
      code_point = 0xDC00 + (code_point & 0x3FF)
    end
    units[#units + 1] = unit_format:pack(code_point)
  end
  return table.concat(units)
end

fix.ENCODINGS = {
  { name = "UTF-8", encode = function(text) return text end },
  { name = "UTF-8 with a BOM", encode = function(text) return "\u{FEFF}" .. text end },
  { name = "UTF-16LE", encode = function(text) return to_utf16(text, "<I2") end },
  { name = "UTF-16BE", encode = function(text) return to_utf16(text, ">I2") end },
}

local function mix_line_endings(text)
  local is_crlf = false
  return (
    text:gsub("\n", function()
      is_crlf = not is_crlf
      return is_crlf and "\r\n" or "\n"
    end)
  )
end

fix.LINE_ENDINGS = {
  { name = "LF", convert = function(text) return text end },
  { name = "CRLF", convert = function(text) return (text:gsub("\n", "\r\n")) end },
  { name = "mixed line endings", convert = mix_line_endings },
  { name = "no final newline", convert = function(text) return (text:gsub("\n$", "")) end },
}

-- Returns the contents of all files under `directory`, by relative path.
function fix.read_directory(directory)
  local contents_by_path = {}
  for _, path in ipairs(dir.getallfiles(directory)) do
    contents_by_path[path:sub(#directory + 2)] = assert(utils.readfile(path, true))
  end
  return contents_by_path
end

-- Asserts that `directory` has exactly `expected_files`. A failure shows only one file.
function fix.assert_files(expected_files, directory)
  local actual_files = fix.read_directory(directory)
  for path in pairs(tablex.union(expected_files, actual_files)) do
    assert.equal(expected_files[path], actual_files[path], path)
  end
end

-- Runs `check --fix` with `arguments` in `directory`. Returns the JSON result and the exit status.
function fix.run(directory, arguments)
  local result, run_result = command.run_json(
    tablex.insertvalues({ "check", "--fix" }, arguments or { "." }),
    { directory = directory }
  )
  return result, run_result.status
end

-- Asserts that `check --fix` changes exactly the files of `case.expected`, to those contents, and
-- that a second run changes nothing. `case.reasons` has a pattern for each rejected fix.
function fix.assert_outcome(case)
  return files.with_directory(case.files, function(directory)
    local expected_files = tablex.union(case.files, case.expected or {})
    local result, status = fix.run(directory, case.arguments)
    fix.assert_files(expected_files, directory)
    assert.equal(#(case.reasons or {}), #result.fixes.rejected)
    for i, pattern in ipairs(case.reasons or {}) do
      assert.matches(pattern, result.fixes.rejected[i].reason)
    end
    assert.same({}, fix.run(directory, case.arguments).fixes.applied)
    fix.assert_files(expected_files, directory)
    return result, status
  end)
end

return fix
