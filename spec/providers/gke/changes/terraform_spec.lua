local support = require "spec.providers.gke.changes.support"
local terraform_cases = require "spec.providers.gke.changes.terraform_cases"

local function diff_versions(before, after, other_files)
  local old_files = { ["main.tf"] = terraform_cases.format_resource("main", before) }
  local new_files = { ["main.tf"] = terraform_cases.format_resource("main", after) }
  for name, contents in pairs(other_files or {}) do
    old_files[name], new_files[name] = contents, contents
  end
  return support.run_diff(old_files, new_files)
end

describe("a change to Terraform source", function()
  for _, case in ipairs(terraform_cases.list) do
    it(("is %s for %s"):format(case.action, case.name), function()
      local result = diff_versions(case.before, case.after)
      assert.same({ case.action, case.rules or {} }, { result.action, result.change_rules })
    end)
  end
end)
