-- One fleet in three languages: five classes of pool, in two environments, for each of `teams`.
local accel = require "accel"

local base_pool = accel.gke.pool {
  cluster = "ml",
  location = "us-central1",
  zones = { "us-central1-a" },
  driver = "latest",
  nodes = { min = 0, max = 8 },
}
local pool_classes = {
  base_pool:with { name = "serve", gpu = "l4", count = 2 },
  base_pool:with { name = "share", gpu = "l4", sharing = { strategy = "time-sharing", clients = 4 } },
  base_pool:with { name = "notebook", gpu = "a100-40gb", partition = "1g.5gb" },
  base_pool:with { name = "tune", gpu = "a100-80gb", count = 4 },
  base_pool:with { name = "train", gpu = "h100-80gb", count = 8 },
}

local teams = {}
for team = 1, tonumber(accel.vars.teams) do
  teams[team] = "t" .. team
end

return accel.matrix(
  { class = pool_classes, env = { "dev", "prod" }, team = teams },
  function(combination)
    return combination.class:with {
      name = ("%s-%s-%s"):format(combination.class.name, combination.env, combination.team),
      spot = combination.env == "dev",
      nodes = { max = combination.env == "dev" and 2 or 8 },
      labels = { env = combination.env, team = combination.team },
    }
  end
)
