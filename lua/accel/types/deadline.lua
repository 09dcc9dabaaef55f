---@meta _
-- Deadline Cloud fleets.

---@alias accel.deadline.ChipName accel.ChipId|accel.deadline.GpuName
---@alias accel.deadline.InstanceTypes (accel.deadline.InstanceType|string|accel.Ref)[]|accel.Ref|accel.None
---@alias accel.deadline.Gpu accel.deadline.ChipName|accel.Ref|accel.deadline.SelectionFields

---@class accel.deadline.RootVolume: accel.Exact
---@field size? accel.Size rounded up to whole GiB; by default 250 GiB
---@field iops? accel.Integer by default 3,000
---@field throughput_mib? accel.Integer in MiB per second; by default 125

---@class accel.deadline.Amount: accel.Exact
---@field min? number|accel.Ref|accel.None
---@field max? number|accel.Ref|accel.None

---@class accel.deadline.Extra: accel.Extra
---@field cloudformation? table|accel.None

---@class accel.deadline.FleetKeys: accel.PoolKeys
---@field description? accel.Text
---@field gpu? accel.deadline.Gpu|accel.deadline.Gpu[]|false|accel.None the chips that a worker may have; false for a fleet with no GPU
---@field runtime? "latest"|accel.deadline.Runtime|accel.Ref|accel.None the driver runtime of every GPU
---@field count? accel.Range the number of GPUs on each worker; by default that of `instance_types`, or 1
---@field vcpus? accel.Range the vCPU count of each worker; a single number is the minimum
---@field ram? accel.Size|accel.SizeBounds the memory of each worker; a single size, such as "32GiB", is the minimum
---@field os? "linux"|"windows"|"macos"|"LINUX"|"WINDOWS"|"MACOS"|accel.Ref|accel.None by default "linux"; "macos" requires `customer_managed`
---@field arch? "x86_64"|"arm64"|accel.Ref|accel.None
---@field market? "on-demand"|"spot"|"wait-and-save"|accel.Ref|accel.None
---@field instance_types? accel.deadline.InstanceTypes the allowed EC2 instance types
---@field excluded_types? accel.deadline.InstanceTypes the excluded EC2 instance types
---@field root_volume? accel.deadline.RootVolume|accel.Size the workers' root volume, or only its size
---@field capabilities? table<string, number|accel.deadline.Amount|string|accel.Texts>|accel.None custom amounts and attributes, by name
---@field workers? accel.Range
---@field customer_managed? boolean|accel.None whether the customer provisions the workers instead of Deadline Cloud
---@field mode? "no-scaling"|"event-based-auto-scaling"|"NO_SCALING"|"EVENT_BASED_AUTO_SCALING"|accel.Ref|accel.None how a customer-managed fleet scales; by default "no-scaling"
---@field accelerator_types? accel.Texts the accelerator types of a customer-managed fleet, such as { "gpu" }
---@field gpu_memory? accel.Size|accel.SizeBounds the GPU memory of a customer-managed fleet's workers; a single size is the minimum
---@field farm? accel.Text the id of the fleet's farm
---@field role? accel.Text the ARN of the workers' IAM role
---@field region? accel.deadline.Region|accel.Text the AWS Region
---@field tags? table<string, accel.Text>|accel.Ref|accel.None
---@field extra? accel.deadline.Extra|accel.None

---@class accel.deadline.ExactFleetKeys: accel.deadline.FleetKeys, accel.Exact

---@class accel.deadline.Fleet: accel.PoolMembers, accel.deadline.FleetKeys
---@field with fun(self: accel.deadline.Fleet, changes: accel.deadline.ExactFleetKeys|accel.deadline.FleetKeys): accel.deadline.Fleet
local Fleet = {}

---Returns new messages for the pool's accelerators, or nil if one is invalid or unknown.
---@param options? accel.DatedOptions
---@return accel.deadline.AcceleratorSelection[], string?, accel.Code?
function Fleet:get_accelerators(options) end

---Returns a copy whose accelerators are exactly `messages`.
---@param messages accel.deadline.AcceleratorSelection[]
---@return accel.deadline.Fleet
function Fleet:with_accelerators(messages) end

---@class accel.deadline
local deadline = {}

---Describes a fleet. Every key is optional until the fleet is checked.
---@param keys accel.deadline.ExactFleetKeys|accel.deadline.FleetKeys
---@return accel.deadline.Fleet
function deadline.fleet(keys) end

---Returns the runtimes that support a chip.
---@param chip accel.deadline.ChipName
---@param options? accel.DatedOptions
---@return accel.deadline.Runtime[], string?, accel.Code?
function deadline.runtimes(chip, options) end

---Returns the runtime that a selection gets, or nil if the selection is invalid.
---@param selection accel.deadline.ChipName|accel.deadline.SelectionFields
---@param options? accel.DatedOptions
---@return accel.deadline.Runtime?, string?, accel.Code?, accel.VerdictResult? refusal the findings, if it is invalid
function deadline.resolve(selection, options) end
