-- Splits a pool into one pool for each of its zones.
local core = require "accel.core"

-- Returns `value`, after raising an error if it is an accel.ref.
---@param value any
---@param key string
---@return any
local function require_known(value, key)
  if core.is_reference(value) then
    core.raise_error(
      ("expand_zones: %s is an accel.ref, which cannot be divided among zones"):format(key),
      "set it with :with after the pool is expanded"
    )
  end
  return value
end

-- Returns the distinct zones of `pool`. In a definition a constructor reports a value of the wrong
-- type and continues, so these functions skip such values.
---@param pool table
---@return string[]
local function list_zones(pool)
  local zones, is_listed = {}, {}
  for _, zone in ipairs(type(require_known(pool.zones, "zones")) == "table" and pool.zones or {}) do
    if type(require_known(zone, "a zone")) == "string" and not is_listed[zone] then
      zones[#zones + 1], is_listed[zone] = zone, true
    end
  end
  return zones
end

-- Returns the last component of each zone or, if two are equal, the zones.
---@param zones string[]
---@return string[]
local function list_suffixes(zones)
  local suffixes, is_listed = {}, {}
  for i, zone in ipairs(zones) do
    local suffix = zone:match "^.*%-(.*)" or zone
    if is_listed[suffix] then return zones end
    suffixes[i], is_listed[suffix] = suffix, true
  end
  return suffixes
end

-- Returns the part of `node_count` for zone `index`. The first zones get the remainder.
---@param node_count any
---@param index integer
---@param zone_count integer
---@return number?
local function divide_node_count(node_count, index, zone_count)
  if zone_count > 1 then require_known(node_count, "nodes") end
  if type(node_count) ~= "number" then return nil end
  return node_count // zone_count + (index <= node_count % zone_count and 1 or 0)
end

-- Returns the changes that give zone `index` its part of `pool.nodes`.
---@param pool table
---@param index integer
---@param zone_count integer
---@return table
local function make_size_changes(pool, index, zone_count)
  local nodes = pool.nodes
  if not (nodes or pool.nodes_per_zone) and (pool.flex_start == true or pool.queued == true) then
    nodes = { max = 1 } -- The default size of such a pool is a total too.
  end
  if type(nodes) ~= "table" or core.is_reference(nodes) then
    return { nodes = divide_node_count(nodes, index, zone_count) }
  end
  local min, max =
    divide_node_count(nodes.min, index, zone_count), divide_node_count(nodes.max, index, zone_count)
  if max == 0 and (min or 0) == 0 then -- An autoscaler requires a maximum of at least 1.
    return { nodes = 0, initial_nodes = core.none, location_policy = core.none }
  end
  return { nodes = { min = min, max = max } }
end

---@param pools accel.Pools
---@return accel.Pool[]
local function expand_zones(pools)
  local results = {}
  for _, pool in ipairs(core.flatten(pools, "expand_zones: argument 1")) do
    local zones = list_zones(pool)
    if not zones[1] then results[#results + 1] = pool end
    for i, suffix in ipairs(list_suffixes(zones)) do
      local changes = make_size_changes(pool, i, #zones)
      changes.zones = { zones[i] }
      for _, key in ipairs { "name", "name_prefix", "resource_name" } do
        if type(require_known(pool[key], key)) == "string" then
          changes[key] = (key == "name_prefix" and "%s%s-" or "%s-%s"):format(pool[key], suffix)
        end
      end
      -- Terraform moves an address to only one resource.
      if i > 1 and pool.moved_from then changes.moved_from = core.none end
      results[#results + 1] = pool:with(changes)
    end
  end
  return results
end

return { expand_zones = expand_zones }
