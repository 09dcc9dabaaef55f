---@meta _
-- The result of `accel.show`. A value that is not known is absent.

---@alias accel.Market "on-demand"|"spot"|"wait-and-save"|"reserved"|"flex-start"

---@class accel.CountRange
---@field min? integer
---@field max? integer

---A machine that a pool may have.
---@class accel.Shape
---@field machine? string
---@field chip? accel.ChipId|string
---@field gpus? integer
---@field fraction? integer the denominator, if the machine has a fraction of a GPU
---@field vcpus? integer
---@field ram_mib? integer
---@field usable_mib? integer the memory that a program can use on each GPU, partition or MPS client
---@field estimated? boolean whether `usable_mib` is a low estimate from a total or a nominal size
---@field nominal_mib? integer the same memory as it is advertised
---@field unconfirmed? boolean whether the catalog's facts on the machine are unconfirmed

---@class accel.PoolDriver
---@field choice "default"|"latest"|"pinned"|"manual"
---@field min_branch? integer
---@field max_branch? integer
---@field estimated? boolean whether the branches are estimated
---@field release? string
---@field jetpack? string a Jetson's JetPack version
---@field min_cuda? string the newest CUDA that `min_branch` supports
---@field max_cuda? string the newest CUDA that `max_branch` supports

---@class accel.PoolQuota
---@field gpus integer the GPU count at full size
---@field market accel.Market
---@field code? string a fleet's AWS quota code
---@field default? integer AWS's default for that quota

---What one empty Kubernetes node offers to Pods. GKE's amounts are estimates.
---@class accel.Allocatable
---@field cpu_millicores? integer
---@field memory_mib? integer
---@field ephemeral_storage_mib? integer
---@field pods? integer

---@class accel.NodeTaint
---@field key? string
---@field value? string empty if the taint has none
---@field effect? "NoSchedule"|"PreferNoSchedule"|"NoExecute"
---@field possible? boolean whether the nodes may lack it

---@class accel.PoolSummary
---@field name? string
---@field provider accel.Provider
---@field file? string
---@field line? integer
---@field environment? string
---@field ok boolean whether the pool has no error
---@field switched_off? boolean whether the pool is disabled
---@field cpu_only? boolean whether the pool has `gpu = false`
---@field customer_managed? boolean
---@field region? string
---@field market? accel.Market
---@field chips (accel.ChipId|string)[]
---@field other_chips? boolean whether the pool may also have chips that are not in `chips`
---@field machines string[]
---@field fractional_machines? string[] a fleet's instance types with a fraction of a GPU
---@field shapes accel.Shape[]
---@field gpus? accel.CountRange the GPUs on each machine
---@field vcpus? integer the vCPUs of each machine of a generic pool
---@field ram_mib? integer the RAM of each machine of a generic pool
---@field unidentified_gpu? { memory_mib?: integer, capability?: string } what a Node's labels state of a GPU whose chip is unknown
---@field extended_resources? table<string, integer> the allocatable devices of a Node, by resource name
---@field declared_mib? integer the minimum GPU memory that a customer-managed fleet declares
---@field partition? string
---@field partitions_per_gpu? integer
---@field sharing? "time-sharing"|"mps"
---@field clients? integer
---@field units_per_node? integer the `nvidia.com/gpu` that each node advertises
---@field size? accel.CountRange the number of machines
---@field size_per_zone? accel.CountRange
---@field hourly_usd? number the price of one machine; of the most expensive type, if there are several
---@field min_hourly_usd? number the price of the cheapest type, if that is lower
---@field price_date? string the date of the oldest rate in the price
---@field missing_rate? string the rate that the catalog lacks for a price
---@field cost? accel.Cost
---@field cost_per_zone? accel.Cost if the pool's zones are not known
---@field runtime? string the runtime that a fleet gets
---@field driver? accel.PoolDriver
---@field max_gpus? integer the GPU count at full size
---@field quota? accel.PoolQuota
---@field allocatable? accel.Allocatable
---@field labels? table<string, string> the labels that all of its nodes certainly have
---@field taints? accel.NodeTaint[]
---@field unknown? string[] the fields whose values are not known

---@class accel.QuotaTotal
---@field environment? string
---@field region? string
---@field market? accel.Market
---@field gpus integer a lower bound if some pools are uncounted

---@class accel.deadline.QuotaTotal: accel.QuotaTotal
---@field code string the AWS quota code
---@field fleets integer the number of fleets that are summed
---@field uncounted_fleets? integer the number of fleets with an unknown maximum or market

---@class accel.gke.QuotaTotal: accel.QuotaTotal
---@field project? string
---@field accelerator? string
---@field pools integer the number of pools that are summed
---@field uncounted_pools? integer the number of pools with an unknown maximum or market

---@class accel.Cost
---@field min? number US dollars per hour at the minimum size
---@field max? number US dollars per hour at full size

---@class accel.CostTotal
---@field environment? string
---@field min number US dollars per hour at the minimum size
---@field max number US dollars per hour at full size
---@field price_date string the oldest date of the prices
---@field newest_price_date? string the newest, if it differs
---@field pools integer the number of pools summed
---@field uncounted_pools? integer the number of pools whose price or size is unknown

---@class accel.ShowResult: accel.VerdictResult
---@field pools accel.PoolSummary[]
---@field cost_totals accel.CostTotal[]
---@field fleet_quotas accel.deadline.QuotaTotal[]
---@field node_pool_quotas accel.gke.QuotaTotal[]
