-- The start-up cost of a project file, and its policies on many pools.
local AS_OF = "2027-01-04"
local POOL_FORMAT = '{"name": "pool-%d", "initialNodeCount": 1, "locations": ["us-central1-a"], '
  .. '"config": {"machineType": "g2-standard-8", "labels": {"team": "ml"}}}'
local POLICIES = {
  each = [[require("accel").policy("team-label", function(pool)
    if not pool.labels.team then return "the pool has no team" end
  end)]],
  all = [[local accel = require "accel"
  accel.policy("budget", function(pools) return accel.total(pools, { gke = 1 << 30 }).over end, { over = "all" })]],
}

return function(bench)
  local function make_check_command(over, pool_count)
    local directory = ("project/%s-%d/"):format(over, pool_count)
    bench.write_input(
      directory .. ".accelrc.lua",
      function(output) output:write(POLICIES[over]) end
    )
    local path = bench.write_input(directory .. "pools.json", function(output)
      for i = 1, pool_count do
        output:write(i == 1 and "[" or ",\n", POOL_FORMAT:format(i))
      end
      output:write "]"
    end)
    return ("accel check %s --as-of %s"):format(path, AS_OF)
  end

  local small_command = make_check_command("each", 1)
  bench.compare_commands {
    name = "check with .accelrc.lua, 1 pool",
    accel_command = small_command,
    reference = bench.lua_startup_reference,
  }
  for _, over in ipairs { "each", "all" } do
    bench.measure_scaling {
      name = ("check with a project's policy over %s"):format(over),
      base_size = 10000,
      make_command = function(pool_count) return make_check_command(over, pool_count) end,
    }
  end
end
