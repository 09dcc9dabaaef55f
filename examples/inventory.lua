-- Turns captures of machines into generic pools, and reports where each workload runs.
-- Usage: lua5.4 inventory.lua CAPTURE...
local accel = require "accel"

local workloads = {
  { name = "detector", needs = { memory = "4GiB", cuda = "11.4", archs = "7.2 8.0+PTX" } },
  { name = "llm", needs = { memory = "70GiB", count = 8, cuda = "12.8", archs = "9.0" } },
}

local pools, has_failures = {}, false
for _, path in ipairs(arg) do
  local pool, message = accel.generic.from_probe(path, { name = path:match "([^/.]*)[^/]*$" })
  if pool then
    pools[#pools + 1] = pool
    print(("%s: %d x %s, driver %s"):format(pool.name, pool.count, pool.gpu, pool.driver))
  else
    has_failures = true
    io.stderr:write(("%s: %s\n"):format(path, message))
  end
end

for _, workload in ipairs(workloads) do
  for _, pool in ipairs(pools) do
    local result = assert(accel.fit(workload.needs, pool))
    print(("%s on %s: %s"):format(workload.name, pool.name, result.verdict))
    for _, finding in ipairs(result.findings) do
      print("  " .. finding.message)
    end
  end
end
os.exit(#pools > 0 and not has_failures)
