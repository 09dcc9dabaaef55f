-- Helpers that generate, transform, filter and group lists of pools.
local core = require "accel.core"

local compose = {}

---@param helper_name string
---@param value any
local function check_callback(helper_name, value)
  if type(value) == "function" then return end
  core.raise_error(
    ("%s: expected a function as argument 2, got %s"):format(helper_name, type(value))
  )
end

---@param value any
---@return boolean
local function is_list(value)
  if type(value) ~= "table" then return false end
  local key_count = 0
  for key in pairs(value) do
    key_count = key_count + 1
    if value[key_count] == nil or math.type(key) ~= "integer" then return false end
  end
  return true
end

-- Appends a callback's return values to `results`, skipping nil and false.
---@param results any[]
---@param ... any
local function append_results(results, ...)
  for i = 1, select("#", ...) do
    results[#results + 1] = select(i, ...) or nil
  end
end

---@param axes table<string, any[]>
---@return string[]
local function get_axis_names(axes)
  local usage_hint = 'write accel.matrix({ gpu = { "l4", "t4" } }, function(c) ... end)'
  if type(axes) ~= "table" then
    core.raise_error("matrix: expected a table of axes, got " .. type(axes), usage_hint)
  end
  local axis_names = {}
  for name in pairs(axes) do
    if type(name) ~= "string" then
      core.raise_error("matrix: expected a string as an axis name, got " .. type(name), usage_hint)
    end
    axis_names[#axis_names + 1] = name
  end
  table.sort(axis_names)
  for _, name in ipairs(axis_names) do
    if not is_list(axes[name]) then
      local actual_type = type(axes[name]) ---@type string
      if actual_type == "table" then actual_type = "a table with nil items or named keys" end
      core.raise_error(
        ("matrix: axes.%s: expected a list, got %s"):format(name, actual_type),
        usage_hint
      )
    end
  end
  return axis_names
end

---@param axes table<string, any[]>
---@param make_pools fun(combination: table<string, any>): accel.Pools?
---@return accel.Pool[]
function compose.matrix(axes, make_pools)
  local axis_names = get_axis_names(axes)
  check_callback("matrix", make_pools)
  local results, axis_values = {}, {}

  ---@param axis_index integer
  local function iterate_axis(axis_index)
    if axis_index > #axis_names then
      -- The nil members reserve capacity, which saves three rehashes per combination.
      local combination = { a = nil, b = nil, c = nil, d = nil }
      for i = 1, #axis_names do
        combination[axis_names[i]] = axis_values[i]
      end
      return append_results(results, make_pools(combination))
    end
    for _, value in ipairs(axes[axis_names[axis_index]]) do
      axis_values[axis_index] = value
      iterate_axis(axis_index + 1)
    end
  end

  iterate_axis(1)
  return core.flatten_with_jobs(results, "matrix: the callback's result")
end

---@param pools accel.Pools
---@param transform fun(pool: accel.Pool): accel.Pools?
---@return accel.Pool[]
function compose.map(pools, transform)
  pools = core.flatten_with_jobs(pools, "map: argument 1")
  check_callback("map", transform)
  local results = {}
  for _, pool in ipairs(pools) do
    append_results(results, transform(pool))
  end
  return core.flatten_with_jobs(results, "map: the callback's result")
end

---@param pools accel.Pools
---@param predicate fun(pool: accel.Pool): any
---@return accel.Pool[]
function compose.select(pools, predicate)
  pools = core.flatten_with_jobs(pools, "select: argument 1")
  check_callback("select", predicate)
  local selected = {}
  for _, pool in ipairs(pools) do
    if predicate(pool) then selected[#selected + 1] = pool end
  end
  return selected
end

-- A table is not a valid key, since the copies of a pool share none.
local is_key_type = { string = true, number = true, boolean = true }

---@generic K
---@param pools accel.Pools
---@param get_key fun(pool: accel.Pool): K
---@return table<K, accel.Pool[]> pools_by_key
---@return K[] keys in the order of their first pools
function compose.group_by(pools, get_key)
  pools = core.flatten_with_jobs(pools, "group_by: argument 1")
  check_callback("group_by", get_key)
  local pools_by_key, keys = {}, {}
  for i, pool in ipairs(pools) do
    local key = get_key(pool)
    if not is_key_type[type(key)] or key ~= key then
      core.raise_error(
        ("group_by: expected a string, a number or a boolean as the key of pool %d, got %s"):format(
          i,
          type(key) == "number" and "NaN" or type(key)
        ),
        'for a key that a pool may lack, return a default, as in pool.region or "none"'
      )
    end
    if not pools_by_key[key] then
      pools_by_key[key], keys[#keys + 1] = {}, key
    end
    table.insert(pools_by_key[key], pool)
  end
  return pools_by_key, keys
end

return compose
