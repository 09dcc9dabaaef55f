-- Reads a clone of Cyclenerd/google-cloud-pricing-cost-calculator.
local git = require "tools.git"
local lyaml = require "lyaml"

local calculator = {}

--- Returns the set of regions that offer each machine type.
function calculator.read_machine_regions(commit)
  local path = "tools/machinetyperegion.csv"
  local regions_by_name = {}
  for line in git.read_file(commit, path):gmatch "\n([^\r\n]+)" do
    local name, region = line:match "^([^;]+);.-([^;]+)$"
    assert(name, ("%s: expected NAME;...;REGION, got %q"):format(path, line))
    regions_by_name[name] = regions_by_name[name] or {}
    regions_by_name[name][region] = true
  end
  assert(next(regions_by_name), path .. " has no rows")
  return regions_by_name
end

--- Returns the document of pricing.yml.
function calculator.read_pricing(commit)
  local pricing = lyaml.load(git.read_file(commit, "pricing.yml"))
  assert(
    type(pricing) == "table" and pricing.compute and pricing.about and pricing.about.timestamp,
    "pricing.yml lacks compute or about.timestamp"
  )
  return pricing
end

return calculator
