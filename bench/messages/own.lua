-- usage: own.lua wire|json ITERATIONS. See bench/cases/messages.lua.
local AcceleratorConfig = require("accel").gke.AcceleratorConfig

local round_trip = ({
  wire = function(config) return AcceleratorConfig.decode(config:encode()) end,
  json = function(config) return AcceleratorConfig.from_json(config:to_json()) end,
})[arg[1]]

for _ = 1, 5 do
  local start_seconds = os.clock()
  for _ = 1, tonumber(arg[2]) do
    local config = AcceleratorConfig {
      accelerator_count = 1,
      accelerator_type = "nvidia-tesla-a100",
      gpu_partition_size = "1g.5gb",
      gpu_sharing_config = { max_shared_clients_per_gpu = 2, gpu_sharing_strategy = 1 },
      gpu_driver_installation_config = { gpu_driver_version = 3 },
    }
    assert(round_trip(config).accelerator_count == 1)
  end
  print(os.clock() - start_seconds)
end
