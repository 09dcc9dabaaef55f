local accel = require "accel"
local dir = require "pl.dir"
local utils = require "pl.utils"

-- Returns the sorted ids of the Rule objects that csrc/ defines.
local function list_defined_ids()
  local ids = {}
  for _, file in ipairs(dir.getallfiles("csrc", "*.c")) do
    for name, initializer in utils.readfile(file):gmatch "const Rule ([%w_]+) =%s*(%b{})" do
      local id = initializer:match '%.id = "([^"]+)"'
      ids[#ids + 1] = assert(id, ("%s: %s has no .id"):format(file, name))
    end
  end
  table.sort(ids)
  return ids
end

describe("the rule registry", function()
  local defined_ids = list_defined_ids()

  it("has no two rules with the same id", function()
    for index, id in ipairs(defined_ids) do
      assert.are_not.equal(defined_ids[index - 1], id)
    end
  end)

  it("lists each Rule object exactly once", function()
    local registered_ids = {}
    for index, rule in ipairs(assert(accel.explain()).rules) do
      registered_ids[index] = rule.id
    end
    table.sort(registered_ids)
    assert.same(defined_ids, registered_ids)
  end)
end)
