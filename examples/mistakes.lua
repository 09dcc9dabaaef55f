-- Each pool has one error, and the finding's hint describes the fix.
--
--   accel check examples/mistakes.lua
local accel = require "accel"
local gke, deadline = accel.gke, accel.deadline

return {
  gke.pool { name = "typo", gpu = "l4", mashine = "g2-standard-8" },
  gke.pool { name = "serve", gpu = "l4", count = 2, machine = "n1-standard-8" },
  gke.pool { name = "train", gpu = "a100" },
  gke.pool { name = "notebooks", gpu = "a100-80gb", partition = "1g.5gb" },
  gke.pool { name = "shared", gpu = "l4", sharing = { strategy = "mps", clients = 100 } },
  deadline.fleet { name = "render", gpu = "a10g", count = 2 },
  deadline.fleet { name = "preview", gpu = "t4", runtime = "grid:r535" },
  deadline.fleet { name = "overnight", gpu = "l40s", market = "wait-and-save" },
}
