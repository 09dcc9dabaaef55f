-- Rewrites a price or region table of data/. Run it from the project's root; docs/reference/catalog.md
-- describes the sources.
local USAGE = [[
usage: lua5.4 tools/generate_availability.lua [--data DIRECTORY] TABLE SOURCE...
  prices CLONE               of Cyclenerd/google-cloud-pricing-cost-calculator
  regions CLONE              of aws-cloudformation/cfn-lint
  zones GPU_PAGE ZONE_PAGE   Google's "GPU locations" and "Regions and zones", as Markdown
A clone is DIRECTORY or DIRECTORY@REVISION. The tables are in data/ by default.
]]
local git = require "tools.git"
local json = require "dkjson"
local prices = require "tools.availability.prices"
local regions = require "tools.availability.regions"
local zones = require "tools.availability.zones"

local has_data_option = arg[1] == "--data"
local data_directory = has_data_option and arg[2] or "data"
local operands = { table.unpack(arg, has_data_option and 3 or 1) }

local function read_file(path)
  local file <close> = assert(io.open(path))
  return assert(file:read "a")
end

local function get_table_path(name) return ("%s/%s.json"):format(data_directory, name) end

local function read_table(name) return (assert(json.decode(read_file(get_table_path(name))))) end

-- Each `generate` returns the text of its files by name.
local generators = {
  prices = {
    source_count = 1,
    generate = function(clone)
      local commit = git.resolve_commit(clone)
      return prices.generate(commit, read_table "gke")
    end,
  },
  regions = {
    source_count = 1,
    generate = function(clone)
      return {
        deadline_regions = regions.generate(git.resolve_commit(clone), read_table "deadline"),
      }
    end,
  },
  zones = {
    source_count = 2,
    generate = function(gpu_page, zone_page)
      return {
        gke_zones = zones.generate(
          read_file(gpu_page),
          read_file(zone_page),
          read_table "gke_zones"
        ),
      }
    end,
  },
}

local generator = generators[operands[1]]
if not generator or #operands ~= generator.source_count + 1 then
  io.stderr:write(USAGE)
  os.exit(2)
end
for name, text in pairs(generator.generate(table.unpack(operands, 2))) do
  local file = assert(io.open(get_table_path(name), "w"))
  assert(file:write(text))
  assert(file:close())
end
