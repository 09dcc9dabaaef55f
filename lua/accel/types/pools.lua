---@meta _
-- What the providers' pools share. A class of keys is the parent both of the value that has them
-- and of an `Exact` class, which a constructor takes: on a value, reading an unknown key is flagged
-- only if its class is not exact.

---The type of `accel.none`, which removes a key in `with`.
---@class accel.None

---The expression, in each dialect, for a value that is known only at deployment.
---@class accel.RefKeys
---@field terraform? string an expression, such as "google_service_account.nodes.email"
---@field cloudformation? string|table a name for `Ref`, an attribute such as "Farm.FarmId", or an intrinsic function
---@field api? any
---@field gcloud? string
---@field pod? any
---@field ["config-connector"]? any
---@field value? any the expression's value, if it is known

---@class accel.ExactRefKeys: accel.RefKeys, accel.Exact
---@class accel.Ref: accel.RefKeys

---@alias accel.Text string|accel.Ref|accel.None
---@alias accel.Texts (string|accel.Ref)[]|accel.Ref|accel.None
---@alias accel.Integer integer|accel.Ref|accel.None
---@alias accel.Flag boolean|accel.Ref|accel.None
---A size with a unit, such as "32GiB", or a number of bytes.
---@alias accel.Size accel.Text|number
---@alias accel.Region accel.gke.Region|accel.deadline.Region

---@class accel.Bounds: accel.Exact
---@field min? accel.Integer
---@field max? accel.Integer

---@class accel.SizeBounds: accel.Exact
---@field min? accel.Size
---@field max? accel.Size

---@alias accel.Range accel.Integer|accel.Bounds

---@class accel.WorkloadKeys
---@field memory? string|number|accel.None the memory required on each GPU, such as "20GiB", or a number of bytes
---@field total_memory? string|number|accel.None the memory required on the GPUs of one machine together
---@field count? integer|accel.None the number of GPUs required on one machine
---@field capability? accel.Capability|string|number|accel.None the minimum compute capability, such as "8.0"
---@field needs? accel.Feature|string|accel.Feature[]|accel.None the required features; one string may list several
---@field cuda? string|integer|accel.None the version of the CUDA toolkit that built the program, such as "12.8"
---@field archs? string|string[]|accel.None the program's compiled targets, such as "8.0 9.0+PTX"
---@field torch? string|accel.None the program's PyTorch build, such as "2.6.0+cu124"
---@field image? string|accel.None the program's container image, with its tag
---@field min_driver? string|integer|accel.None the minimum driver release or branch, such as "551.78" or "r570"
---@field max_driver? string|integer|accel.None the maximum driver release or branch
---@field vcpus? number|string|accel.None the number of vCPUs required on one machine
---@field ram? string|number|accel.None the RAM required on one machine, such as "32GiB", or a number of bytes

---@class accel.ExactWorkloadKeys: accel.WorkloadKeys, accel.Exact

---@class accel.Workload: accel.WorkloadKeys
---@field with fun(self: accel.Workload, changes: accel.ExactWorkloadKeys|accel.WorkloadKeys): accel.Workload

---Native fields by dialect, rooted at the resource's body.
---@class accel.Extra: accel.Exact
---@field api? table|accel.None
---@field terraform? table|accel.None attributes and blocks; a list of tables is written as repeated blocks

---@class accel.PoolKeys
---@field name? accel.Text
---@field resource_name? string|accel.None the Terraform label, CloudFormation logical id or Config Connector object name
---@field moved_from? string|accel.None the pool's former Terraform address, for a `moved` block
---@field workload? accel.ExactWorkloadKeys|accel.WorkloadKeys|accel.None the requirements that the pool must satisfy
---@field ignore? accel.RuleOrPolicyId[]|accel.None the rules that are not applied to this pool
---@field meta? any user-defined plain data, which is not sent to any provider

---What a pool has besides its keys, or with a narrower type. It must be the first parent.
---@class accel.PoolMembers
---@field workload? accel.WorkloadKeys
local Pool = {}

---@return accel.Provider
function Pool:get_provider() end

---@class accel.Taint: accel.Exact
---@field key? accel.Text
---@field value? accel.Text
---@field effect? "NoSchedule"|"PreferNoSchedule"|"NoExecute"|"NO_SCHEDULE"|"PREFER_NO_SCHEDULE"|"NO_EXECUTE"|accel.Ref|accel.None

---@alias accel.Pool accel.gke.Pool|accel.deadline.Fleet|accel.generic.Pool
---A pool or a list of pools. Nested lists are flattened, and `false` is skipped.
---@alias accel.Pools accel.Pool|false|any[]

---@class accel.ConfigKeys: accel.Exact
---@field pools? accel.Pools|accel.None
---@field jobs? accel.Jobs|accel.None
---@field settings? table<string, any>|accel.None the host's own plain data

---@class accel.Config
---@field pools accel.Pool[]
---@field jobs accel.Job[]
---@field settings table<string, any>
---@field with fun(self: accel.Config, changes: accel.ConfigKeys): accel.Config
