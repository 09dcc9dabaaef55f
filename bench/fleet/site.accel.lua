-- A host's configuration: a generic pool, a Jetson pool and three kinds of fleet for each of `teams`.
local accel = require "accel"

local worker =
  accel.deadline.fleet { region = "us-west-2", workers = { max = 8 }, tags = { site = "a" } }
local templates = {
  accel.generic.pool { name = "lab", gpu = "a100-40gb", partition = "3g.20gb", driver = "580.65.06" },
  accel.generic.pool { name = "edge", gpu = "orin", ram = "32GiB", driver = "jetpack:6.2" },
  worker:with { name = "cpu", gpu = false },
  worker:with { name = "gpu", gpu = "l40s", root_volume = "500GiB" },
  worker:with { name = "own", customer_managed = true, capabilities = { ["attr.app"] = "nuke" } },
}

local pools = {}
for team = 1, tonumber(accel.vars.teams) do
  for _, template in ipairs(templates) do
    pools[#pools + 1] = template:with { name = template.name .. team, meta = { cost = team } }
  end
end
return accel.config { pools = pools, settings = { threads = 4 } }
