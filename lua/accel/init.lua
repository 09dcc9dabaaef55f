-- GPU pools: define, check, fit and render them. The types are in accel/types.
local core = require "accel.core"

-- A helper is loaded on first use, and called through C so that errors report the caller's line.
---@param module_name string
---@param function_name string
---@param max_argument_count integer
---@return function
local function wrap_helper(module_name, function_name, max_argument_count)
  local function call_helper(...) return require(module_name)[function_name](...) end
  return core.entry(call_helper, function_name, max_argument_count)
end

---@type accel
---@diagnostic disable-next-line: missing-fields -- The loops below add them.
local accel = {
  version = core.version,
  config = core.config,
  job = core.job,
  workload = core.workload,
  ref = core.ref,
  none = core.none,
  catalog = core.catalog,
  vars = core.vars,
  host = core.host,
  compare_versions = core.compare_versions,
  from_text = core.from_text,
  from_table = core.from_table,

  matrix = wrap_helper("accel.compose", "matrix", 2),
  map = wrap_helper("accel.compose", "map", 2),
  select = wrap_helper("accel.compose", "select", 2),
  group_by = wrap_helper("accel.compose", "group_by", 2),
  expand_zones = wrap_helper("accel.zones", "expand_zones", 1),
  total = wrap_helper("accel.total", "total", 3),
  policy = core.policy,
}

for _, name in ipairs(core.providers) do
  accel[name] = core[name]
end

accel.generic = {
  pool = core.generic.pool,
  from_probe = wrap_helper("accel.generic", "from_probe", 3),
}

-- A definition has only some of the operations. A helper wraps the one of its own name.
for _, name in ipairs(core.operations) do
  accel[name] = accel[name] or core[name]
end

return accel
