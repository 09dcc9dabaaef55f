-- Sums GPU counts by provider and chip, and optionally by region and market.
local core = require "accel.core"
local quota = require "accel.quota"

local BATCH_SIZE = 1000

-- A definition, in which `core.check` is nil, can neither name a file nor raise its own limits.
local option_names = core.check and { "as_of", "by", "catalog", "region", "result_limit" }
  or { "as_of", "by", "region" }

-- Returns the options for `core.total`, which validates their values.
---@param options any
---@return table
local function make_core_options(options)
  local usage_hint = "valid keys are " .. table.concat(option_names, ", ")
  if type(options) ~= "table" then
    core.raise_error("total: options: expected a table, got " .. type(options), usage_hint)
  end
  local core_options = {}
  for _, name in ipairs(option_names) do
    core_options[name] = options[name]
  end
  for name in pairs(options) do
    if core_options[name] == nil then
      core.raise_error(('total: unknown option "%s"'):format(name), usage_hint)
    end
  end
  core_options.by, core_options.allow_empty = nil, true
  return core_options
end

---@param by any
---@return accel.TotalGroup[]
local function parse_by_option(by)
  if by == nil then return {} end
  if type(by) ~= "table" then by = { by } end
  for index, name in pairs(by) do
    local is_valid = (index == 1 or index == 2 and by[1] and by[1] ~= name)
      and (name == "region" or name == "market")
    if not is_valid then
      core.raise_error(
        ('total: options.by[%s]: unexpected value "%s"'):format(index, name),
        'write by = { "region", "market" }, or one of them'
      )
    end
  end
  return by
end

-- Returns the GPU counts of the group that `summary` belongs to, and creates it if necessary.
---@param provider_total table
---@param summary table One of `show`'s pools.
---@param by accel.TotalGroup[]
---@return table<string, number>
local function get_group(provider_total, summary, by)
  local group = provider_total
  for depth = 1, #by do
    local key = summary[by[depth]] or "unknown"
    group[key] = group[key] or (depth == #by and { all = 0 } or {})
    group = group[key]
  end
  return group
end

-- Returns the maximum number of copies that Terraform's `count` or `for_each` in `extra` creates.
---@param pool table
---@return number
local function get_max_instance_count(pool)
  local body = type(pool.extra) == "table" and pool.extra.terraform
  if type(body) ~= "table" or not (body.count or body.for_each) then return 1 end
  local count = body.count
  if core.is_reference(count) then
    local is_condition = tostring(count.terraform):find "^[^?]*%?%s*[01]%s*:%s*[01]%s*$"
    count = count.value or is_condition and 1
  end
  return type(count) == "number" and math.max(count, 1) or math.huge
end

-- A pool with an error counts too: it may already be deployed, or be deployed once it is corrected.
---@param total table
---@param summary table One of `show`'s pools.
---@param instance_count number
---@param by accel.TotalGroup[]
local function add_pool_gpus(total, summary, instance_count, by)
  local max_gpus = summary.max_gpus or math.huge -- An unknown maximum exceeds every quota.
  if max_gpus > 0 and instance_count > 1 then
    -- As a float, so that it cannot wrap around.
    max_gpus = math.tointeger(1.0 * max_gpus * instance_count) or math.huge
  end
  if summary.customer_managed then
    total.customer_managed = (total.customer_managed or 0) + max_gpus
    return
  end
  if max_gpus == math.huge and core.stop_policy then core.stop_policy "maximum size" end
  local gpus_by_chip = get_group(total[summary.provider], summary, by)
  gpus_by_chip.all = gpus_by_chip.all + max_gpus
  if #summary.chips > 0 and not summary.other_chips then
    for _, chip in ipairs(summary.chips) do
      gpus_by_chip[chip] = (gpus_by_chip[chip] or 0) + max_gpus
    end
  elseif max_gpus > 0 then
    gpus_by_chip.unknown = (gpus_by_chip.unknown or 0) + max_gpus
  end
end

-- Returns `show`'s entry for each of `pools`. The core copies its argument, so it gets one batch at
-- a time.
---@param pools table[]
---@param core_options table
---@return table[]?, string?, accel.Code?
local function list_summaries(pools, core_options)
  local summaries = {}
  for first = 1, math.max(#pools, 1), BATCH_SIZE do
    local batch = table.move(pools, first, math.min(first + BATCH_SIZE - 1, #pools), 1, {})
    local result, message, code = core.total(batch, core_options)
    if not result then return nil, message, code end
    table.move(result.pools, 1, #result.pools, #summaries + 1, summaries)
  end
  return summaries
end

---@param pools accel.Pools
---@param limits_by_provider? accel.Quota
---@param options? accel.TotalOptions
---@return accel.Total?, string?, accel.Code?
local function compute_total(pools, limits_by_provider, options)
  if options == nil then options = {} end
  local core_options = make_core_options(options)
  local by = parse_by_option(options.by)
  pools = core.flatten(pools, "total: argument 1", options)
  local summaries, message, code = list_summaries(pools, core_options)
  if not summaries then return nil, message, code end
  local limits = limits_by_provider == nil and {}
    or quota.parse(limits_by_provider, by, summaries, options.catalog)
  local total = {}
  for _, provider in ipairs(core.providers) do
    total[provider] = by[1] and {} or { all = 0 }
  end
  for i, summary in ipairs(summaries) do
    add_pool_gpus(total, summary, get_max_instance_count(pools[i]), by)
  end
  total.over = quota.describe_violations(total, limits, by)
  return total
end

return { total = compute_total }
