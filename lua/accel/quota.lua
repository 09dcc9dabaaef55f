-- Parses the quota argument of `total`, and compares a total with it. Under each provider, both
-- have a level of tables for each name in `by`, and then one for the chips.
local core = require "accel.core"

local quota = {}

local USAGE_HINT =
  "write it as { gke = { l4 = 32 }, deadline = 64 }; options are the third argument"

---One number of a quota. It covers every region, market or chip unless it names one.
---@alias accel.QuotaLimit { provider: string, region: string?, market: string?, chip: string?, max_gpus: number }

---@param list any[]
---@param value any
---@return boolean
local function contains(list, value)
  for _, item in ipairs(list) do
    if item == value then return true end
  end
  return false
end

---@param path string
---@param level string
---@param key any
---@param valid_keys string[]
local function raise_invalid_key(path, level, key, valid_keys)
  local expected = level
  local hint = "the valid keys are " .. table.concat({ "all", table.unpack(valid_keys) }, ", ")
  if level == "chip" then
    expected = "chip id"
    hint = "accel gpus lists the chips' ids; a region or a market requires options.by"
  end
  core.raise_error(('total: %s: expected a %s, got "%s"'):format(path, expected, key), hint)
end

-- Returns the limits in `limits_by_provider`. A misspelt key would limit nothing, so a key must be
-- in the catalog or, for a region that is newer than the catalog, in `summaries`.
---@param limits_by_provider any
---@param by accel.TotalGroup[]
---@param summaries table[] `show`'s pools
---@param catalog? accel.File|accel.File[]
---@return accel.QuotaLimit[]
function quota.parse(limits_by_provider, by, summaries, catalog)
  local limits, scope = {}, {}

  ---@param provider string
  ---@param region any
  local function has_pool_in_region(provider, region)
    for _, summary in ipairs(summaries) do
      if summary.provider == provider and summary.region == region then return true end
    end
    return false
  end

  ---@param provider string
  ---@param value any
  ---@param path string
  ---@param depth integer
  local function parse_value(provider, value, path, depth)
    if type(value) == "number" and value == value then
      local region, market, chip = scope.region, scope.market, scope.chip
      limits[#limits + 1] =
        { provider = provider, region = region, market = market, chip = chip, max_gpus = value }
      return
    elseif type(value) ~= "table" or depth > #by + 1 then
      local actual = type(value) == "number" and "NaN" or type(value)
      core.raise_error(
        ("total: %s: expected a number as a limit, got %s"):format(path, actual),
        USAGE_HINT
      )
    end
    local level = by[depth] or "chip"
    local valid_keys = assert(core.quota.list_keys(provider, level, { catalog = catalog }))
    for key, item in pairs(value) do
      local is_valid = key == "all"
        or contains(valid_keys, key)
        or level == "region" and has_pool_in_region(provider, key)
      if not is_valid then raise_invalid_key(path, level, key, valid_keys) end
      scope[level] = key ~= "all" and key or nil
      parse_value(provider, item, path .. "." .. key, depth + 1)
    end
    scope[level] = nil
  end

  if type(limits_by_provider) ~= "table" then
    core.raise_error("total: quota: expected a table, got " .. type(limits_by_provider), USAGE_HINT)
  end
  for provider, value in pairs(limits_by_provider) do
    if not contains(core.providers, provider) then
      core.raise_error(('total: quota: expected a provider, got "%s"'):format(provider), USAGE_HINT)
    end
    parse_value(provider, value, "quota." .. provider, 1)
  end
  return limits
end

-- Returns the GPUs of `group` that `limit` may cover. Those whose region, market or chip is unknown
-- may be in any.
---@param group table
---@param limit accel.QuotaLimit
---@param by accel.TotalGroup[]
---@param depth integer
---@return number
local function count_gpus(group, limit, by, depth)
  if depth > #by then
    return limit.chip and (group[limit.chip] or 0) + (group.unknown or 0) or group.all
  end
  local limit_key = limit[by[depth]]
  local gpu_count = 0 ---@type number
  for key, subgroup in pairs(group) do
    if not limit_key or key == limit_key or key == "unknown" then
      gpu_count = gpu_count + count_gpus(subgroup, limit, by, depth + 1)
    end
  end
  return gpu_count
end

---@param limit accel.QuotaLimit
---@param gpu_count number
---@return string
local function format_violation(limit, gpu_count)
  return ("%s may use %s %s%sGPUs%s, and the quota is %s"):format(
    limit.provider,
    gpu_count == math.huge and "an unknown number of" or gpu_count,
    limit.market and limit.market .. " " or "",
    limit.chip and limit.chip .. " " or "",
    limit.region and " in " .. limit.region or "",
    math.tointeger(limit.max_gpus) or limit.max_gpus
  )
end

-- Returns a description of each exceeded limit, or nil if there is none.
---@param total table
---@param limits accel.QuotaLimit[]
---@param by accel.TotalGroup[]
---@return string?
function quota.describe_violations(total, limits, by)
  local violations = {}
  for _, limit in ipairs(limits) do
    local gpu_count = count_gpus(total[limit.provider], limit, by, 1)
    if gpu_count > limit.max_gpus then
      violations[#violations + 1] = format_violation(limit, gpu_count)
    end
  end
  table.sort(violations)
  return violations[1] and table.concat(violations, "; ")
end

return quota
