---@meta _
-- The options and the result of `accel.diff`.

---@alias accel.ChangeAction "create"|"delete"|"replace"|"recreate-nodes"|"update"

---@class accel.DiffOptions: accel.Options
---@field old_as_of? string the date of the old version, as YYYY-MM-DD; by default `as_of`

---An unknown value is "(unknown)", and a sensitive one "(sensitive value)".
---@class accel.FieldChange
---@field field string
---@field before? any
---@field after? any
---@field action accel.ChangeAction
---@field kind? "native"|"derived" a setting that accel does not model, or a consequence
---@field uncertain? boolean a value is unknown, so the two may be equal
---@field unclassified? boolean no source gives the action, which may be more disruptive
---@field by_provider? boolean the date causes this derived change, and no edit
---@field file? string
---@field line? integer

---An unknown count is absent.
---@class accel.CountChange
---@field before? integer
---@field after? integer

---US dollars per hour. An unknown amount is absent.
---@class accel.CostChange
---@field before? number
---@field after? number

---@class accel.DiffQuantities
---@field gpus? accel.CountChange at full size
---@field min_gpus? accel.CountChange at minimum size
---@field hourly_usd? accel.CostChange at full size
---@field min_hourly_usd? accel.CostChange at minimum size

---@class accel.Rollout
---@field strategy "surge"|"blue-green"|"create-before-destroy"
---@field extra_gpus? integer those that it needs temporarily, at full size

---@class accel.PoolChange: accel.DiffQuantities
---@field pool? string
---@field provider string
---@field action accel.ChangeAction
---@field uncertain? boolean the action depends on an unknown value or a skipped input
---@field create_before_destroy? boolean
---@field reason? string the cause of an action that no field causes
---@field note? string
---@field tool? "terraform"|"cloudformation"|"config-connector"|"api" absent if both versions are Lua
---@field address? string the Terraform address or the logical id
---@field environment? string
---@field file? string
---@field line? integer
---@field fields accel.FieldChange[]
---@field gpus accel.CountChange at full size
---@field by_provider? boolean only the date changes the pool
---@field per_zone? accel.DiffQuantities for one zone, if the pool's zones are unknown
---@field missing_rate? string the first rate that the catalog lacks
---@field machine_hourly_usd? accel.CostChange the price of one machine, if the cost is unknown
---@field prices_as_of? string
---@field rollout? accel.Rollout

---The sums over all pools of one environment, changed or not.
---@class accel.DiffTotals: accel.DiffQuantities
---@field environment? string
---@field changed_pools integer
---@field per_zone? accel.DiffQuantities the pools whose zones are unknown, which the other sums omit
---@field uncounted_pools? integer those that the GPUs omit
---@field unpriced_pools? integer those that the cost omits

---@class accel.QuotaChange
---@field name string
---@field provider string
---@field environment? string
---@field account? string
---@field region? string
---@field market? string
---@field gpus accel.CountChange at full size
---@field peak_gpus? integer while the change is deployed
---@field uncounted_pools? integer
---@field lower_bound? boolean `gpus` counts a pool whose full size is unknown at its least
---@field limit? integer from a listing
---@field usage? integer from a listing

---@class accel.VerdictChange
---@field before string
---@field after string

---A job, or a pool's workload, that fits less well than before.
---@class accel.JobChange
---@field name string
---@field kind string
---@field file? string
---@field line? integer
---@field environment? string
---@field verdict accel.VerdictChange
---@field max_replicas? accel.CountChange

---@class accel.DiffResult: accel.VerdictResult
---@field changes accel.PoolChange[]
---@field totals accel.DiffTotals[]
---@field quotas accel.QuotaChange[] those whose use changes
---@field jobs accel.JobChange[]
---@field prices_as_of? string the date of the oldest price
---@field old_as_of? string
---@field skipped accel.SkippedInput[] those of the new version
---@field rules table<string, string> the summary of each rule that has a finding, by id
local DiffResult = {}

---Returns the command's output for a `--format`, by default "text".
---@param name? "text"|"json"|"markdown"|"sarif"|"github"
---@return string
function DiffResult:format(name) end
