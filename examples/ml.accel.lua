-- An ML cluster on GKE: shared L4s for inference, MIG slices for notebooks and H100s for training.
-- The output goes beside the Terraform that declares the cluster and the service account.
--
--   accel check examples/ml.accel.lua --var env=prod
--   accel render examples/ml.accel.lua --var env=prod --to terraform >pools.tf
local accel = require "accel"
local gke = accel.gke

local env = accel.vars.env or "dev"
local scale = assert(({ dev = 1, prod = 4 })[env], "env is dev or prod")

local base = gke.pool {
  cluster = accel.ref { terraform = "google_container_cluster.ml.id" },
  service_account = accel.ref { terraform = "google_service_account.nodes.email" },
  zones = { "us-central1-a", "us-central1-c" },
  driver = "latest",
  labels = { env = env },
}

-- Only pods that tolerate the taint are scheduled on the pool.
local function dedicated(purpose)
  return base:with {
    name = purpose,
    labels = { purpose = purpose },
    taints = { { key = "purpose", value = purpose, effect = "NoSchedule" } },
  }
end

accel.policy("team-label", function(pool)
  if pool.labels.team then return end
  return "the pool has no team to bill", 'add labels = { team = "..." }'
end)

accel.policy(
  "gpu-quota",
  function(all) return accel.total(all, { gke = { l4 = 16, ["h100-80gb"] = 32 } }).over end,
  { over = "all" }
)

return {
  dedicated("inference"):with {
    gpu = "l4",
    sharing = { strategy = "time-sharing", clients = 4 },
    nodes = { min = 2, max = 4 * scale },
    labels = { team = "serving" },
    workload = accel.workload { memory = "5GiB", needs = "bf16" },
  },
  dedicated("notebooks"):with {
    gpu = "a100-40gb",
    partition = "1g.5gb",
    nodes = { max = scale },
    labels = { team = "research" },
  },
  dedicated("training"):with {
    gpu = "h100-80gb",
    count = 8,
    spot = env == "dev",
    nodes = { max = scale },
    disk = { type = "pd-ssd", size = "500GB" },
    labels = { team = "research" },
    workload = accel.workload { memory = "70GiB", count = 8, needs = "fp8" },
    extra = { terraform = { placement_policy = { { type = "COMPACT" } } } },
    zones = { "us-central1-a" },
  },
}
