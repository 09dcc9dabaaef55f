-- `check --fix`. A dry run does all but the writing, so its input can be reused.
local POOL = [[
---
name: pool-%d
config:
  machineType: n1-standard-8
  accelerators:
    - acceleratorType: nvidia-tesla-T4
      acceleratorCount: %d
]]

local SHARED_LOCATIONS = {
  ["pools that use one Lua local"] = {
    file_name = "fleet.accel.lua",
    header = 'local gke = require("accel").gke\nlocal gpu = "nvidia-tesla-l4"\nreturn {\n',
    item = 'gke.pool { name = "pool-%d", gpu = gpu },\n',
    footer = "}\n",
  },
  ["jobs in one Terraform loop"] = {
    file_name = "main.tf",
    header = "locals {\n  effects = {\n",
    item = 'job-%d = "NO_SCHEDULE"\n',
    footer = [[
  }
}
resource "kubernetes_manifest" "job" {
  for_each = local.effects
  manifest = {
    apiVersion = "v1"
    kind       = "Pod"
    metadata   = { name = each.key }
    spec = {
      tolerations = [{ key = "a", operator = "Exists", effect = each.value }]
      containers  = [{ name = "a", image = "a", resources = { limits = { "nvidia.com/gpu" = 1 } } }]
    }
  }
}
]],
  },
}

return function(bench)
  -- The fix of each `rejection_interval`th pool reveals an invalid count, so it is rejected.
  local function write_pools(pool_count, file_count, rejection_interval)
    local directory = ("fix-%d-%d-%d"):format(pool_count, file_count, rejection_interval or 0)
    local path
    for file_index = 1, file_count do
      path = bench.write_input(("%s/%d.yaml"):format(directory, file_index), function(output)
        for index = file_index, pool_count, file_count do
          output:write(
            POOL:format(index, rejection_interval and index % rejection_interval == 0 and 8 or 1)
          )
        end
      end)
    end
    return path:match "^(.*)/"
  end

  local function make_command(directory)
    return ("accel check --fix --dry-run --format json --root %s %s"):format(directory, directory)
  end

  for _, case in ipairs {
    { "10,000 fixes in one file", write_pools(10000, 1), 10 },
    { "10,000 fixes in 1,000 files", write_pools(10000, 1000), 10 },
    { "10,000 fixes, 100 rejected", write_pools(10000, 1, 100), 15 },
  } do
    bench.compare_commands {
      name = "check --fix, " .. case[1],
      accel_command = make_command(case[2]),
      expected_status = 1,
      max_time_ratio = case[3],
      reference = { name = "accel check", command = "accel check " .. case[2], expected_status = 1 },
    }
  end
  for name, case in pairs(SHARED_LOCATIONS) do
    bench.measure_scaling {
      name = "check --fix with more " .. name,
      base_size = 2000,
      expected_status = 1,
      make_command = function(count)
        local path = ("fix-%d-%s/%s"):format(count, case.file_name, case.file_name)
        return make_command(bench
          .write_input(path, function(output)
            output:write(case.header)
            for index = 1, count do
              output:write(case.item:format(index))
            end
            output:write(case.footer)
          end)
          :match "^(.*)/")
      end,
    }
  end
  bench.measure_scaling {
    name = "check --fix with more fixes",
    base_size = 2000,
    expected_status = 1,
    make_command = function(pool_count) return make_command(write_pools(pool_count, 1)) end,
  }
end
