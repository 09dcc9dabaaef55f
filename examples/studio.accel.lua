-- A studio's farm in two Regions, with CPU, GPU and customer-managed fleets. For each Region:
--
--   accel render studio.accel.lua --to cloudformation --region us-west-2 >us-west-2.yaml
--   aws cloudformation deploy --region us-west-2 --template-file us-west-2.yaml \
--     --stack-name fleets --parameter-overrides FarmId=... RoleArn=...
local accel = require "accel"

local worker = accel.deadline.fleet { vcpus = 8, ram = "32GiB", tags = { show = "aurora" } }
local cloud_fleets = {
  worker:with { name = "simulation", gpu = false, market = "spot", workers = { max = 40 } },
  worker:with { name = "lighting", gpu = "l40s", market = "spot", workers = { max = 24 } },
  worker:with { name = "look-dev", gpu = "a10g", root_volume = "500GiB", workers = { max = 8 } },
}

local workstations = worker:with {
  name = "workstations",
  description = "The artists' machines, at night",
  region = "us-west-2",
  customer_managed = true,
  accelerator_types = { "gpu" },
  count = 1,
  gpu_memory = "24GiB",
  capabilities = { ["attr.software"] = { "maya", "nuke" } },
  workers = { max = 30 },
}

local quota = {
  ["us-west-2"] = { spot = 32, ["on-demand"] = 8 },
  ["eu-central-1"] = { spot = 24, ["on-demand"] = 8 },
}
accel.policy("gpu-quota", function(fleets)
  local total = accel.total(fleets, { deadline = quota }, { by = { "region", "market" } })
  return total.over
end, { over = "all" })

local axes = { region = { "us-west-2", "eu-central-1" }, template = cloud_fleets }
return {
  accel.matrix(axes, function(c) return c.template:with { region = c.region } end),
  workstations,
}
