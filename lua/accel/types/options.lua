---@meta _
-- The operations' arguments and options.

---@class accel.CatalogOptions: accel.Exact
---@field catalog? accel.File|accel.File[] files that extend or override the built-in catalog
---@field config? accel.File a project file to apply, as the command applies .accelrc.lua

---@class accel.DatedOptions: accel.CatalogOptions
---@field as_of? string the date whose rules apply, as YYYY-MM-DD; by default today

---@class accel.MigOptions: accel.DatedOptions
---@field ignore? accel.RuleOrPolicyId|accel.RuleOrPolicyId[] the rules whose findings are suppressed
---@field strict? boolean whether warnings also cause a failure

---@class accel.VerdictOptions: accel.MigOptions
---@field region? accel.Region|string the region of the pools that state none
---@field listing? accel.File|accel.File[] gcloud or aws output, for the checks of zones and quota

---@class accel.Options: accel.VerdictOptions
---@field pool? string select only the pools whose names match this glob
---@field allow_empty? boolean whether an input without a GPU pool is accepted
---@field cpu_pools? boolean whether a provider's pool without GPUs is read as one with `gpu = false`
---@field vars? table<string, any>|(accel.File|table<string, any>)[] variables and parameters, or a list of them and files
---@field var_file? accel.File|accel.File[] Terraform variable files
---@field exclude? string|string[] globs of the paths that a directory walk skips
---@field root? string the directory that symlinks and modules may not leave; also a definition's `require` search path
---@field time_limit? integer the maximum run time of a definition, in milliseconds
---@field memory_limit? integer|string the maximum memory of a definition, in bytes or as a size such as "64MiB"
---@field source_limit? integer|string the maximum size of a definition's source, in bytes or as a size
---@field result_limit? integer the maximum number of values that are copied out of Lua
---@field functions? table<string, function> a definition's `accel.host`; a JSON null that one returns becomes nil, or `accel.none` in a list
---@field modules? table<string, string> Lua sources for a definition's `require`, by module name
---@field policies? accel.File|accel.File[] Lua files with policies that a definition cannot remove

---@class accel.CheckOptions: accel.Options
---@field fix? boolean whether the safe fixes are applied to the files
---@field unsafe_fixes? boolean with `fix`, whether the other fixes are applied too
---@field dry_run? boolean with `fix`, whether the result has a diff and no file is written

---@class accel.FindOptions: accel.VerdictOptions
---@field provider? "gke"|"deadline" search only this provider
---@field to? accel.Dialect the dialect in which the best offer is rendered to `text`

---@class accel.FitOptions: accel.Options
---@field from? accel.File a capture, to read instead of this machine
---@field timeout? integer the driver timeout in milliseconds

---@class accel.ProbeOptions: accel.FitOptions
---@field expect? accel.Pool|accel.File the pool, or a file with it, to compare this machine with

---@class accel.PolicyOptions: accel.Exact
---@field severity? accel.Severity the severity of a violation; by default "error"
---@field over? "each"|"all" whether the function is called with each subject (the default) or once with the list of all
---@field subject? "pool"|"job" what the function receives; by default pools
---@field summary? string the condition that must hold, for `accel explain` and SARIF

---The workload of `fit` and `find`.
---@class accel.Needs: accel.WorkloadKeys, accel.Exact
---@field binary? accel.File an ELF file, or a directory of them

---The target of `fit` that is neither a pool nor a machine.
---@class accel.BareGpu: accel.Exact
---@field gpu accel.ProductName|accel.Capability|number
---@field driver? string|integer a driver version, such as "580.65.06", "r580", "cuda:12.6" or "jetpack:5.0.2"
