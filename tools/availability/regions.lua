-- Generates data/deadline_regions.json from a clone of aws-cloudformation/cfn-lint.
local git = require "tools.git"
local json = require "dkjson"
local output = require "tools.availability.output"
local tables = require "tools.tables"

local regions = {}

local SCHEMAS = "src/cfnlint/data/schemas/"
local INSTANCE_TYPES_PATH = SCHEMAS .. "extensions/aws_ec2_instance/instancetype_enum.json"
local RESOURCE_TYPES_PATH = SCHEMAS .. "providers"

--- Returns the id and the date of the last commit up to `commit` that changed `path`.
local function find_last_change(commit, path)
  local line =
    git.run(commit.directory, ("log -1 --format='%%H %%ct' %s -- %s"):format(commit.id, path))
  local id, time = line:match "^(%x+) (%d+)"
  if not id then error(("%s has no %s"):format(commit.directory, path), 0) end
  return id, os.date("!%Y-%m-%d", tonumber(time))
end

--- cfn-lint removed its resource types by Region on 2026-06-16, so this reads their last version.
local function list_fleet_regions(commit)
  local revision = find_last_change(commit, RESOURCE_TYPES_PATH)
  if git.run(commit.directory, ("ls-tree %s %s"):format(revision, RESOURCE_TYPES_PATH)) == "" then
    revision = revision .. "^"
  end
  local paths = git.run(
    commit.directory,
    ("grep -l -F AWS::Deadline::Fleet %s -- '%s/*.py'"):format(revision, RESOURCE_TYPES_PATH)
  )
  local names = {}
  for file_name in paths:gmatch "([%w_]+)%.py\n" do
    names[#names + 1] = file_name:gsub("_", "-")
  end
  return names
end

--- `catalog` is the document of data/deadline.json.
function regions.generate(commit, catalog)
  local schemas_by_region = assert(json.decode(git.read_file(commit, INSTANCE_TYPES_PATH)))
  local families_by_region = {}
  for _, region in ipairs(list_fleet_regions(commit)) do
    local families = {}
    -- The isolated partitions have resource types, but no instance types.
    for _, name in ipairs(schemas_by_region[region] and schemas_by_region[region].enum or {}) do
      local instance = catalog.deadline_instances[name]
      if instance then families[instance.family] = true end
    end
    families_by_region[region] = schemas_by_region[region] and tables.list_sorted_keys(families)
  end
  local members = output.format_members(
    families_by_region,
    function(families) return ('{"families": %s}'):format(output.format_list(families)) end
  )
  local _, date = find_last_change(commit, INSTANCE_TYPES_PATH)
  return output.format_file {
    '"deadline_region_table": ' .. output.format_object({
      ('"date": %q, "sources": ["cfn-lint-regions"]'):format(date),
      ('"generated_from": "aws-cloudformation/cfn-lint@%s"'):format(commit.id),
    }, 1),
    '"deadline_regions": ' .. output.format_object(members, 1),
  }
end

return regions
