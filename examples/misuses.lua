-- Each line with a comment has one misuse, which lua-language-server flags without running it.
-- docs/guides/fleet.md has the configuration.
local accel = require "accel"
local gke, deadline = accel.gke, accel.deadline

-- Keys
local pool = gke.pool { name = "serve", gpu = "l4", mashine = "g2-standard-8" } -- a misspelt key
pool = pool:with { nodes = { maximum = 8 } } -- a misspelt nested key
pool = pool:with { count = "1" } -- a string for an integer
pool = pool:with { sharing = { strategy = "timesharing", clients = 2 } } -- not a strategy
local fleet = deadline.fleet { name = "render", gpu = "l4", nodes = 4 } -- another provider's key
local llm = accel.workload { memory = "20GiB", cuda_version = "12.8" } -- not a workload's key
local checked = accel.check({ pool, fleet }, { asof = "2027-01-04" }) -- a misspelt option
print(fleet.machine) -- a key that no fleet has

-- Chip ids and other names from the catalog
pool:with { gpu = "a100" } -- an ambiguous chip id
fleet:with { gpu = { "l4", "l40x" } } -- a misspelt chip id in a list
fleet:with { runtime = "grid:580" } -- a misspelt runtime
accel.mig("h100-80g", "3g.40gb") -- a misspelt chip id as an argument
accel.total(pool, { gke = { nvidia_l4 = 16 } }) -- not a chip id, in a quota
print(accel.catalog.chips.h300) -- a chip that the catalog lacks

-- Result fields
print(checked.error_count) -- not a field of check's result
print(ipairs(checked.pools)) -- a count, used as a list
for _, finding in ipairs(checked.findings) do
  print(finding.text) -- not a field of a finding
end
print(accel.show(pool).pools[1].shapes[1].memory_mib) -- not a field of a nested table
print(accel.fit(llm, pool).offers) -- a field of another operation's result
local loaded = accel.load(pool)
print(loaded[1].name) -- no test for nil
