local definition = require "spec.support.definition"

-- Keeps about 5 MiB in blocks of every small size, and resizes and frees them.
local CHURN_SOURCE = [[
local rows = {}
for round = 1, 3 do
  for i = 1, 6000 do
    local row = { text = (" "):rep((i * round) % 600) .. i }
    for j = 1, i % 40 do row[j] = i + j end
    rows[i] = row
  end
  for i, row in ipairs(rows) do
    assert(tonumber(row.text) == i and #row == i % 40)
    for j, value in ipairs(row) do assert(value == i + j) end
  end
end
return gke.pool{ name = "a", gpu = "l4" }]]

describe("a definition with a large heap", function()
  for description, memory_limit in pairs { ["fits in"] = 64 << 20, overflows = 8 << 20 } do
    it(("keeps its values when it %s the slab"):format(description), function()
      local result =
        definition.check(CHURN_SOURCE, { memory_limit = memory_limit, time_limit = 600000 })
      assert.same({}, result.findings)
    end)
  end

  it("is stopped at the memory limit", function()
    local options = { memory_limit = 3 << 20, time_limit = 600000 }
    assert.equal("memory-limit", definition.get_only_finding(CHURN_SOURCE, options).rule)
  end)
end)
