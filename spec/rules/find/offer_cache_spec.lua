-- A Lua state reuses the checked offers between calls. The command, which runs one, is the reference.
local accel = require "accel"
local cjson = require "cjson"
local command = require "spec.support.command"
local files = require "spec.support.files"

local FILES = {
  ["catalog.json"] = '{ "format": 1, "chips": { "l4": { "usable_mib": 15000 } } }',
  ["zones.json"] = [[[{ "kind": "compute#acceleratorType", "name": "nvidia-l4", "zone": "us-central1-f" },
    { "kind": "compute#acceleratorType", "name": "nvidia-tesla-t4", "zone": "us-central1-a" }] ]],
}

it("each call of find gives the offers of a new process, whatever preceded it", function()
  files.with_directory(FILES, function(directory)
    -- Each query differs from the previous one in one member.
    local workload, options = { memory = "20GiB" }, { as_of = command.as_of }
    for _, change in ipairs {
      { workload, "memory", "16GiB" },
      { workload, "vcpus", 12 },
      { workload, "ram", "100GiB" },
      { workload, "max_driver", "r595" },
      { options, "as_of", "2028-06-01" },
      { options, "as_of", command.as_of },
      { options, "region", "us-west-2" },
      { options, "region", "us-central1" },
      { options, "listing", directory .. "/zones.json" },
      { options, "listing", nil },
      { options, "catalog", directory .. "/catalog.json" },
      { options, "catalog", nil },
      { options, "region", nil },
      { workload, "memory", "900GiB" },
    } do
      change[1][change[2]] = change[3]
      local arguments = { "find" }
      for _, members in ipairs { workload, options } do
        for key, value in pairs(members) do
          table.insert(arguments, ("--%s=%s"):format(key:gsub("_", "-"), value))
        end
      end
      local expected = command.run_json(arguments)
      local actual = cjson.decode(accel.find(workload, options):format "json")
      assert.same(expected.offers, actual.offers, change[2])
      assert.equal(#expected.findings, #actual.findings, change[2])
    end
  end)
end)
