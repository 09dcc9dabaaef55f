-- lua-language-server on an installed prefix, with the configuration from the manual.
local build = require "spec.support.build"
local dir = require "pl.dir"
local files = require "spec.support.files"
local installed = require "spec.support.installed"
local language_server = require "spec.support.language_server"
local markdown = require "spec.support.markdown"
local pages = require "spec.docs.pages"
local path = require "pl.path"
local split_lines = require("pl.stringx").splitlines
local tablex = require "pl.tablex"
local utils = require "pl.utils"

if build.sanitized then return end -- The language server runs none of accel's C.

local ASSIGNMENT, PARAMETER, FIELD =
  "assign-type-mismatch", "param-type-mismatch", "undefined-field"

-- Each misuse in examples/misuses.lua: its line, the diagnostic's code, its text and the correction.
local MISUSES = {
  { 7, ASSIGNMENT, "mashine", "machine" },
  { 8, ASSIGNMENT, "maximum", "max" },
  { 9, ASSIGNMENT, '"1"', "1" },
  { 10, ASSIGNMENT, "timesharing", "time-sharing" },
  { 11, ASSIGNMENT, "nodes", "workers" },
  { 12, ASSIGNMENT, "cuda_version", "cuda" },
  { 13, ASSIGNMENT, "asof", "as_of" },
  { 14, FIELD, "machine", "instance_types" },
  { 17, ASSIGNMENT, "a100", "a100-40gb" },
  { 18, ASSIGNMENT, "l40x", "l40s" },
  { 19, ASSIGNMENT, "grid:580", "grid:r580" },
  { 20, PARAMETER, "h100-80g", "h100-80gb" },
  { 21, ASSIGNMENT, "nvidia_l4", "l4" },
  { 22, FIELD, "h300", "h200" },
  { 25, FIELD, "error_count", "errors" },
  { 26, PARAMETER, "checked.pools", "checked.skipped" },
  { 28, FIELD, "text", "message" },
  { 30, FIELD, "memory_mib", "usable_mib" },
  { 31, FIELD, "offers", "targets" },
  { 33, "need-check-nil", "loaded[1]", "assert(loaded)[1]" },
}

-- The errors that examples/mistakes.lua shows on purpose.
local DELIBERATE_ERRORS = { "mashine", '"a100"' }

local function make_corrected_source()
  local lines = utils.readlines "examples/misuses.lua"
  for _, misuse in ipairs(MISUSES) do
    local line_number, _, text, correction = table.unpack(misuse)
    lines[line_number] = lines[line_number]:gsub(utils.escape(text), correction, 1)
  end
  return table.concat(lines, "\n")
end

-- Returns the examples, and the manual's Lua blocks as programs, by file name.
local function read_published_sources()
  local sources = {}
  for _, example_path in ipairs(dir.getfiles("examples", "*.lua")) do
    sources[path.basename(example_path)] = utils.readfile(example_path)
  end
  for _, page_path in ipairs(pages) do
    for _, block in ipairs(markdown.parse_blocks(utils.readfile(page_path))) do
      if block.program then
        sources[("%s.%d.lua"):format(path.basename(page_path), block.line)] = block.program
      end
    end
  end
  return sources
end

-- Calls `callback` with a workspace that has `sources` and the manual's configuration.
local function with_workspace(sources, callback)
  local configuration = utils.readfile("docs/guides/fleet.md"):match "```json\n(.-)\n"
  configuration = configuration:gsub("/usr/local", function() return installed.get_prefix() end)
  return files.with_directory(tablex.union(sources, { [".luarc.json"] = configuration }), callback)
end

describe("lua-language-server", function()
  if not language_server.program then return pending "is not installed: make setup lint" end

  local function list_warnings(sources) return with_workspace(sources, language_server.check) end

  it("flags each misuse in the example, and nothing else", function()
    local expected = {}
    for index, misuse in ipairs(MISUSES) do
      expected[index] = { file = "misuses.lua", line = misuse[1], code = misuse[2] }
    end
    assert.same(expected, list_warnings { ["misuses.lua"] = utils.readfile "examples/misuses.lua" })
  end)

  it("flags nothing in the corrected example, which runs", function()
    with_workspace({ ["corrected.lua"] = make_corrected_source() }, function(directory)
      assert.same({}, language_server.check(directory))
      assert.matches("serve\n$", installed.get_output(directory, "lua5.4 corrected.lua"))
    end)
  end)

  it("flags only the deliberate errors in the other examples and the manual", function()
    local sources = read_published_sources()
    sources["misuses.lua"] = nil
    local is_flagged = {}
    for _, warning in ipairs(list_warnings(sources)) do
      local line = split_lines(sources[warning.file])[warning.line]
      local index = tablex.find_if(
        DELIBERATE_ERRORS,
        function(text) return line:find(text, 1, true) end
      )
      assert(index, ("%s in %s: %s"):format(warning.code, warning.file, line))
      is_flagged[index] = true
    end
    assert.equal(#DELIBERATE_ERRORS, tablex.size(is_flagged))
  end)

  it(
    "flags nothing in a program that computes its names and passes results back",
    function()
      assert.same(
        {},
        list_warnings {
          ["program.lua"] = utils.readfile "spec/fixtures/editor/program.lua",
          ["pools.lua"] = "return { own_key = 1 }",
        }
      )
    end
  )

  it("completes functions, keys, names from the catalog and result fields", function()
    -- The cursor is at the `@`.
    local expected_by_line = {
      ["print(accel.@)"] = "matrix",
      ["accel.gke.pool { @ }"] = "machine_family",
      ['accel.gke.pool { gpu = "@" }'] = "h100-80gb",
      ['accel.gke.pool { gpu = "nvidia@" }'] = "nvidia-tesla-t4",
      ['accel.gke.pool { machine = "@" }'] = "g2-standard-8",
      ['accel.gke.pool { zones = { "@" } }'] = "us-central1-a",
      ['accel.deadline.fleet { gpu = { "l4", "@" } }'] = "rtx-pro-server-6000",
      ['accel.deadline.fleet { runtime = "@" }'] = "grid:r580",
      ['accel.deadline.fleet { instance_types = { "@" } }'] = "g6e.xlarge",
      ['accel.explain "@"'] = "gke-machine-mismatch",
      ["print(accel.catalog.chips.l4.@)"] = "usable_mib",
      ["print(accel.find({}).offers[1].@)"] = "surplus_mib",
    }
    -- The undefined field gives a diagnostic, which shows that the workspace has loaded.
    local prelude = 'local accel = require "accel"; print(accel.undefined)\n'
    with_workspace({}, function(directory)
      local client <close> = language_server.start(directory)
      for index, line in ipairs(tablex.keys(expected_by_line)) do
        local file_name = index .. ".lua"
        client:open_document(file_name, prelude .. line:gsub("@", ""))
        local labels = client:get_completions(file_name, 1, line:find "@" - 1)
        assert(labels[expected_by_line[line]], line)
      end
    end)
  end)
end)
