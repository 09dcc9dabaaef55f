-- Runs `accel diff` on two sets of files.
local command = require "spec.support.command"
local files = require "spec.support.files"
local tablex = require "pl.tablex"

local support = {}

local ACTION_RANKS =
  { none = 0, update = 1, ["recreate-nodes"] = 2, create = 3, delete = 3, replace = 4 }

local CHANGE_RULES = tablex.makeset {
  "gke-removal-no-effect",
  "gke-change-ignored",
  "gke-update-not-sent",
  "gke-older-provider",
  "gke-initial-count",
  "gke-cluster-replaced",
  "gke-replacement-fails",
  "gke-immutable-setting",
  "gke-zones-with-changes",
}

-- Returns the most disruptive action of `changes`, or "none".
function support.get_worst_action(changes)
  local action = "none"
  for _, change in ipairs(changes) do
    if ACTION_RANKS[change.action] > ACTION_RANKS[action] then action = change.action end
  end
  return action
end

-- Each argument maps file names to contents. Returns the JSON result with three more members:
-- `action`, the most disruptive one; `change_findings`, those of the rules on GKE changes; and
-- `change_rules`, their ids.
function support.run_diff(old_files, new_files)
  local contents_by_path = {}
  for directory, side_files in pairs { old = old_files, new = new_files } do
    for name, contents in pairs(side_files) do
      contents_by_path[directory .. "/" .. name] = contents
    end
  end
  local result, run = files.with_directory(
    contents_by_path,
    function(directory)
      return command.run_json(
        { "diff", "old", "new", "--cpu-pools", "--allow-empty" },
        { directory = directory }
      )
    end
  )
  assert(result, run and run.err)
  result.action, result.change_findings, result.change_rules =
    support.get_worst_action(result.changes), {}, {}
  for _, finding in ipairs(result.findings) do
    if CHANGE_RULES[finding.rule] then
      table.insert(result.change_findings, finding)
      table.insert(result.change_rules, finding.rule)
    end
  end
  return result
end

return support
