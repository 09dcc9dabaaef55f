---@meta _
-- The arguments and the result of `accel.total`.

---@alias accel.TotalGroup "region"|"market"

---@class accel.TotalOptions: accel.DatedOptions
---@field by? accel.TotalGroup|accel.TotalGroup[] the levels between a provider and its chips
---@field region? accel.Region|string the region of the pools that state none
---@field result_limit? integer the maximum number of values that are copied out of Lua

---Limits by each of `options.by` in turn, and then by chip id.
---@class accel.Limits: accel.Exact
---@field all? number|accel.Limits the limit of the sum
---@field [accel.ChipId] number?
---@field [accel.Region|accel.Market] number|accel.Limits?

---The maximum GPU count by provider. A number limits the sum.
---@class accel.Quota: accel.Exact
---@field gke? number|accel.Limits
---@field deadline? number|accel.Limits
---@field generic? number|accel.Limits

---The maximum GPU count by each of `options.by` in turn, and then by chip id.
---@class accel.GpuCounts
---@field all? number the sum, on the level of the chips
---@field unknown? number|accel.GpuCounts the GPUs whose chip, region or market is not known
---@field [accel.ChipId] number
---@field [accel.Region|accel.Market] accel.GpuCounts

---@class accel.Total
---@field gke accel.GpuCounts
---@field deadline accel.GpuCounts
---@field generic accel.GpuCounts
---@field customer_managed? number the maximum GPU count of customer-managed fleets, which no quota covers
---@field over? string a description of each exceeded quota; nil if none is exceeded
