---@meta _
-- The module. The `_` keeps the language server from resolving `require "accel"` to this file.

---The type of a key that a table does not accept. It has no values, so every assignment is flagged.
---@enum accel.UnknownKey
local _ = {}

---A table with no keys but its class's fields. The language server otherwise ignores unknown keys
---in a table constructor. This must be the last parent of a class.
---@class accel.Exact
---@field [string] accel.UnknownKey

---The error code of a call that returned nil.
---@alias accel.Code "io"|"invalid"|"empty"|"refused"
---@alias accel.Dialect "api"|"gcloud"|"terraform"|"cloudformation"|"config-connector"|"pod"|"lua"
---@alias accel.Provider "gke"|"deadline"|"generic"
---A chip's id, a provider's name for it, or the name that its driver reports.
---@alias accel.ChipName accel.ChipId|accel.gke.AcceleratorType|accel.deadline.GpuName|accel.DeviceName
---The same, or the name or PCI id of any product.
---@alias accel.ProductName accel.ChipName|string

---The result of `accel.from_text` or `accel.from_table`.
---@class accel.InMemoryFile

---A path, or a file's content.
---@alias accel.File string|accel.InMemoryFile
---Pools, jobs, configs, accelerator messages or files, alone or in lists.
---@alias accel.Input accel.Pools|accel.Job|accel.Config|accel.Message|accel.File

---@class accel.Catalog
---@field chips table<accel.ChipId, accel.Chip>

---@class accel
---@field version string
---@field gke accel.gke
---@field deadline accel.deadline
---@field generic accel.generic
---@field none accel.None in `with`, removes a key
---@field catalog accel.Catalog
---@field vars table<string, any> in a definition, the variables from `--var` or the host
---@field host table<string, function> in a definition, the host's functions
local accel = {}

---Describes what a program requires of a GPU.
---@param keys accel.ExactWorkloadKeys|accel.WorkloadKeys
---@return accel.Workload
function accel.workload(keys) end

---Describes a workload's replicas and where they may run.
---@param keys accel.ExactJobKeys|accel.JobKeys
---@return accel.Job
function accel.job(keys) end

---Represents a value that is known only at deployment.
---@param forms accel.ExactRefKeys|accel.RefKeys
---@return accel.Ref
function accel.ref(forms) end

---Makes a definition's complete return value.
---@param keys accel.ConfigKeys
---@return accel.Config
function accel.config(keys) end

---Makes an input of text, which is accepted wherever a file's path is.
---@param text string the bytes of a file, in any encoding that the file may have
---@param name? string the file name, which selects the format; by default `<text>`, `<text 2>` and so on
---@return accel.InMemoryFile
function accel.from_text(text, name) end

---Makes an input of decoded JSON, which is accepted wherever a file's path is.
---`accel.none` and a hole in a list are null, and a message is its fields. An empty table is a list
---if lua-cjson or dkjson marks it as one, and otherwise has the type that its field takes.
---A function, a pool, a string that is not UTF-8 or a key with a NUL raises an error.
---@param value table
---@param name? string the file name that findings show; by default `<table>`
---@return accel.InMemoryFile
function accel.from_table(value, name) end

---Checks that the provider accepts the pools. A definition cannot call it.
---@param input accel.Input
---@param options? accel.CheckOptions
---@return accel.CheckResult, string?, accel.Code?
---@overload fun(path: string, options?: accel.CheckOptions): accel.CheckResult?, string?, accel.Code?
function accel.check(input, options) end

---Reports the pools that each job can run on.
---@param jobs accel.Input
---@param pools? accel.Input by default, those of the first argument
---@param options? accel.Options
---@return accel.ScheduleResult, string?, accel.Code?
---@overload fun(input: accel.Input, options: accel.Options): accel.ScheduleResult, string?, accel.Code?
---@overload fun(path: string, pools?: accel.Input, options?: accel.Options): accel.ScheduleResult?, string?, accel.Code?
function accel.schedule(jobs, pools, options) end

---Reports what deploying `new` does to the pools of `old`, or what one Terraform plan does.
---@param old accel.Input
---@param new accel.Input
---@param options? accel.DiffOptions
---@return accel.DiffResult, string?, accel.Code?
---@overload fun(old: string, new: accel.Input, options?: accel.DiffOptions): accel.DiffResult?, string?, accel.Code?
---@overload fun(plan: accel.File, options?: accel.DiffOptions): accel.DiffResult?, string?, accel.Code?
function accel.diff(old, new, options) end

---Resolves each pool's machines, memory, driver and quota.
---@param input accel.Input
---@param options? accel.Options
---@return accel.ShowResult, string?, accel.Code?
---@overload fun(path: string, options?: accel.Options): accel.ShowResult?, string?, accel.Code?
function accel.show(input, options) end

---Writes the pools in a dialect. A definition cannot call it.
---@param input accel.Input
---@param dialect accel.Dialect
---@param options? accel.Options
---@return string, string?, accel.Code?, accel.RenderResult? refusal the findings, if it is refused
---@overload fun(path: string, dialect: accel.Dialect, options?: accel.Options): string?, string?, accel.Code?, accel.RenderResult?
function accel.render(input, dialect, options) end

---Returns the enabled pools. A definition cannot call it.
---@param input accel.Input
---@param options? accel.Options
---@return accel.Pool[]?, string?, accel.Code?, accel.CheckResult? refusal the findings, if it is refused
function accel.load(input, options) end

---Returns the enabled pools, the jobs and the settings. A definition cannot call it.
---@param input accel.Input
---@param options? accel.Options
---@return accel.Config?, string?, accel.Code?, accel.CheckResult? refusal the findings, if it is refused
function accel.load_config(input, options) end

---Checks that a program runs on a target.
---@param workload accel.Needs|accel.WorkloadKeys? nil for each pool's own
---@param target? accel.Input|accel.BareGpu|accel.ProbeResult by default this machine
---@param options? accel.FitOptions
---@return accel.FitResult, string?, accel.Code?
---@overload fun(workload: accel.Needs|accel.WorkloadKeys?, path: string, options?: accel.FitOptions): accel.FitResult?, string?, accel.Code?
function accel.fit(workload, target, options) end

---Lists valid pools for a workload.
---@param workload accel.Needs|accel.WorkloadKeys
---@param options? accel.FindOptions
---@return accel.FindResult, string?, accel.Code?
function accel.find(workload, options) end

---Reports the GPUs of this machine or of a capture. A definition cannot call it.
---@param options? accel.ProbeOptions
---@return accel.ProbeResult?, string?, accel.Code?
function accel.probe(options) end

---Places MIG instances on one GPU or, outside a definition, checks mig-parted files. The name of one
---config may follow the files.
---@param chip accel.ChipName
---@param profiles accel.MigProfileName|string|(accel.MigProfileName|string)[]
---@param options? accel.MigOptions
---@return accel.MigResult, string?, accel.Code?
---@overload fun(chip: accel.ChipName?, files: accel.File|accel.File[], options?: accel.MigOptions): accel.MigConfigsResult, string?, accel.Code?
---@overload fun(files: accel.InMemoryFile|accel.File[], options?: accel.MigOptions): accel.MigConfigsResult, string?, accel.Code?
function accel.mig(chip, profiles, options) end

---Describes a chip and the providers' offers of it.
---@param chip? accel.ProductName by default all chips
---@param options? accel.DatedOptions
---@return accel.GpusResult, string?, accel.Code?
function accel.gpus(chip, options) end

---Returns a chip, or nil if no chip or several have that name.
---@param name accel.ProductName
---@param options? accel.DatedOptions
---@return accel.Chip?, string?, accel.Code?
function accel.get_chip(name, options) end

---Compares versions such as "12.8", "580.65.06", "r580" or "1.32.2-gke.1586000".
---A missing component is 0.
---@param a string|integer
---@param b string|integer
---@return integer order -1, 0 or 1
function accel.compare_versions(a, b) end

---Describes a rule or, if `rule` is nil, lists the rules. A definition cannot call it.
---@param rule accel.RuleId
---@param options? accel.CatalogOptions
---@return accel.RuleResult, string?, accel.Code?
---@overload fun(rule?: nil, options?: accel.CatalogOptions): accel.RuleListResult, string?, accel.Code?
function accel.explain(rule, options) end

---Returns the pools that `make_pools` returns for each combination of the axes' items.
---@param axes table<string, any[]>
---@param make_pools fun(combination: table<string, any>): accel.PoolsOrJobs?, ...: accel.PoolsOrJobs?
---@return accel.Pool[]
function accel.matrix(axes, make_pools) end

---Returns the pools that `transform` returns for each pool.
---@param pools accel.Pools
---@param transform fun(pool: accel.Pool): accel.PoolsOrJobs?, ...: accel.PoolsOrJobs?
---@return accel.Pool[]
function accel.map(pools, transform) end

---Returns the pools for which `predicate` returns true.
---@param pools accel.Pools
---@param predicate fun(pool: accel.Pool): any
---@return accel.Pool[]
function accel.select(pools, predicate) end

---Partitions the pools by a key, which is a string, a number or a boolean.
---@param pools accel.Pools
---@param get_key fun(pool: accel.Pool): any
---@return table<any, accel.Pool[]> pools_by_key
---@return any[] keys in the order of their first pools
function accel.group_by(pools, get_key) end

---Replaces each node pool that has `zones` with one pool for each zone. Other pools are unchanged.
---`name`, `name_prefix` and `resource_name` end in the zone's letter or, if two letters are equal,
---in the zone. Each bound of `nodes` is divided, with the remainder in the first zones; a part with
---a maximum of 0 is a fixed size. Only the first pool keeps `moved_from`.
---An `accel.ref` in `zones`, in a name or in `nodes` raises an error.
---@param pools accel.Pools
---@return accel.Pool[]
function accel.expand_zones(pools) end

---Sums the pools' maximum GPU counts, and compares them with a quota.
---@param pools accel.Pools
---@param quota? accel.Quota
---@param options? accel.TotalOptions
---@return accel.Total, string?, accel.Code?
function accel.total(pools, quota, options) end

---Declares a custom rule. Only a definition or a project file can call it.
---@param id string
---@param find_violation fun(subject: any): string?, string? returns a message and a hint, or nothing
---@param options accel.PolicyOptions
---@overload fun(id: string, find_violation: fun(pool: accel.Pool): string?, string?)
function accel.policy(id, find_violation, options) end
