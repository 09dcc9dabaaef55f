-- Checks csrc/ and spec/ against the layout that docs/development.md describes.
local dir = require "pl.dir"
local path = require "pl.path"
local utils = require "pl.utils"

local MAX_SOURCES_PER_DIRECTORY = 20
local UNMIRRORED_DIRECTORIES = "conformance docs fixtures fuzz install support"

local layers, layer_index = {}, {}
local layout_section = utils.readfile("docs/development.md"):match "## Layout(.-)\n##+ "
for layer in layout_section:gmatch "\n| `([%l/]+)`" do
  table.insert(layers, layer)
  layer_index[layer] = #layers
end

-- The layer of a path that is relative to csrc/, or nil.
local function find_layer(relative_path)
  for _, layer in ipairs(layers) do
    if relative_path:sub(1, #layer + 1) == layer .. "/" then return layer end
  end
end

-- The files under csrc/, relative to it.
local files = {}
for _, file in ipairs(dir.getallfiles "csrc") do
  table.insert(files, file:match "^csrc/(.*)")
end

local function read_source(file) return assert(utils.readfile("csrc/" .. file)) end

-- The includes, each as "file: header", for which `is_violation(file, header)` is true.
local function find_include_violations(is_violation)
  local violations = {}
  for _, file in ipairs(files) do
    for header in read_source(file):gmatch '#include [<"]([^>"]+)' do
      if is_violation(file, header) then table.insert(violations, file .. ": " .. header) end
    end
  end
  return violations
end

describe("a file of csrc", function()
  it("is in a layer of the manual's table", function()
    for _, file in ipairs(files) do
      assert.truthy(find_layer(file), file)
    end
  end)

  it("includes only its own layer and those earlier in the table", function()
    local function is_later_layer(file, header)
      return (layer_index[find_layer(header)] or 0) > layer_index[find_layer(file)]
    end
    assert.same({}, find_include_violations(is_later_layer))
  end)

  it("includes cJSON and libyaml only in syntax", function()
    local function is_parser_header(file, header)
      return find_layer(file) ~= "syntax" and (header == "yaml.h" or header:find "^cjson/")
    end
    assert.same({}, find_include_violations(is_parser_header))
  end)

  it("includes Lua only in lua/binding and later layers", function()
    local function is_lua_header(file, header)
      return layer_index[find_layer(file)] < layer_index["lua/binding"]
        and (header:find "^lua%l*%.h$" or header == "lauxlib.h")
    end
    assert.same({}, find_include_violations(is_lua_header))
  end)

  it("includes a provider's header only in that provider's directory or the registry", function()
    local function is_foreign_provider_header(file, header)
      local directory = header:match "^providers/%w+/"
      return directory and file ~= "providers/registry.c" and file:sub(1, #directory) ~= directory
    end
    assert.same({}, find_include_violations(is_foreign_provider_header))
  end)

  it("shares its directory with at most " .. MAX_SOURCES_PER_DIRECTORY .. " sources", function()
    for _, file in ipairs(files) do
      local directory = path.dirname("csrc/" .. file)
      assert(#dir.getfiles(directory, "*.c") <= MAX_SOURCES_PER_DIRECTORY, directory)
    end
  end)
end)

it("a spec is in a directory that mirrors csrc", function()
  for _, file in ipairs(dir.getallfiles("spec", "*_spec.lua")) do
    local directory = path.dirname(file):gsub("^spec/?", "")
    local top_directory = directory:match "^%l*"
    local is_unmirrored = top_directory ~= ""
      and UNMIRRORED_DIRECTORIES:find(top_directory, 1, true)
    assert(is_unmirrored or path.isdir("csrc/" .. directory), file)
  end
end)
