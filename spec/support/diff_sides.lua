-- Runs `diff` on two directories.
local command = require "spec.support.command"
local files = require "spec.support.files"

local diff_sides = {}

local function add_side(contents_by_path, directory, side, default_name)
  contents_by_path[directory .. "/.keep"] = ""
  for name, text in pairs(type(side) == "string" and { [default_name] = side } or side) do
    contents_by_path[directory .. "/" .. name] = text
  end
end

-- Each side is a map from paths to contents, or the text of main.tf. Returns the JSON result and
-- the process's result.
function diff_sides.run(old, new, ...)
  local contents_by_path, arguments = {}, { "diff", "base/infra", "head", ... }
  add_side(contents_by_path, "base/infra", old, "main.tf")
  add_side(contents_by_path, "head", new, "main.tf")
  return files.with_directory(
    contents_by_path,
    function(directory) return command.run_json(arguments, { directory = directory }) end
  )
end

-- Returns each change as "ACTION POOL: FIELD FIELD", without derived fields. "?" marks uncertainty.
function diff_sides.summarize(result)
  local summaries = {}
  for index, change in ipairs(result.changes) do
    local field_names = {}
    for _, field in ipairs(change.fields) do
      if field.kind ~= "derived" then
        table.insert(field_names, field.field .. (field.uncertain and "?" or ""))
      end
    end
    summaries[index] = ("%s%s %s%s%s"):format(
      change.action,
      change.uncertain and "?" or "",
      change.pool or "-",
      #field_names > 0 and ": " or "",
      table.concat(field_names, " ")
    )
  end
  return summaries
end

function diff_sides.list_changes(...) return diff_sides.summarize((diff_sides.run(...))) end

function diff_sides.find_finding(result, rule)
  for _, finding in ipairs(result.findings) do
    if finding.rule == rule then return finding end
  end
end

-- Returns a google_container_node_pool with two L4 nodes. `name` and `cluster` are expressions.
function diff_sides.make_resource(settings)
  return ([[
resource "google_container_node_pool" "%s" {
  name       = %s
  cluster    = %s
  node_locations = %s
  node_count = %s
  %s
  node_config {
    machine_type = "g2-standard-8"
    %s
    guest_accelerator {
      type  = "nvidia-l4"
      count = 1
    }
  }
}
]]):format(
    settings.label or "gpu",
    settings.name or '"serve"',
    settings.cluster or '"main"',
    settings.zones or '["us-central1-a"]',
    settings.nodes or 2,
    settings.arguments or "",
    settings.node_config or ""
  )
end

return diff_sides
