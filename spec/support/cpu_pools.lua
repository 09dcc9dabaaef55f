-- The keys of valid pools without GPUs, for the providers' schemas and tools.
local pools = {}

pools.gke = {
  {
    name = "default",
    gpu = false,
    cluster = "main",
    location = "us-central1",
    nodes = { max = 3 },
  },
  {
    name = "system",
    gpu = false,
    cluster = "main",
    location = "us-central1",
    machine = "e2-standard-4",
    spot = true,
    nodes_per_zone = 1,
  },
}

pools.deadline = {
  { name = "default" },
  { name = "batch", market = "wait-and-save", vcpus = { min = 16, max = 64 }, ram = "64GiB" },
  { name = "typed", instance_types = { "c5.4xlarge" }, os = "windows" },
  { name = "own", customer_managed = true },
}
for _, fleet in ipairs(pools.deadline) do
  fleet.gpu, fleet.workers = false, { max = 10 }
  fleet.farm, fleet.role = "farm-" .. ("0"):rep(32), "arn:aws:iam::123456789012:role/worker"
end

return pools
