---@meta _

---@class accel.FieldDescriptor
---@field name string
---@field json_name string
---@field type "int64"|"string"|"enum"|"message"
---@field number? integer the protobuf field number; absent if the field has no wire encoding
---@field has_presence boolean whether a field that is set to its default is distinct from an unset field
---@field deprecated boolean
---@field message? string the full name of a nested message's type
---@field values? table<string, integer> the number of each enum value, by name

---@class accel.Descriptor
---@field name string
---@field full_name string the provider's fully qualified type name
---@field fields accel.FieldDescriptor[]
---@field fields_by_name table<string, accel.FieldDescriptor>
---@field fields_by_number table<integer, accel.FieldDescriptor>

---A field name, a dotted path such as "gpu_sharing_config.gpu_sharing_strategy", or a descriptor.
---@alias accel.FieldPath string|accel.FieldDescriptor

---@class accel.UnknownField
---@field number integer
---@field wire_type "varint"|"fixed64"|"length_delimited"|"group"|"fixed32"
---@field value integer|string bytes if the field is length-delimited; a group's encoded fields; negative for a 64-bit value from 2^63

---@class accel.JsonOptions
---@field indent? boolean whether the JSON is indented on several lines
---@field proto_names? boolean whether keys are the snake_case protobuf names
---@field defaults? boolean whether unset fields without presence are written with their defaults

---@class accel.Message
local Message = {}

---@param path accel.FieldPath
---@return any
function Message:get(path) end

---Returns the number of an enum field's value, or nil if that value has no number.
---@param path accel.FieldPath
---@return integer?
function Message:number(path) end

---Returns whether the field is set or, if it has no presence, differs from its default.
---@param path accel.FieldPath
---@return boolean
function Message:has(path) end

---Replaces one field, or each field in a table. A nil value clears the field.
---@generic T
---@param self T
---@param path accel.FieldPath|table
---@param value? any
---@return T
function Message.set(self, path, value) end

---Clears the field at `path`, or all fields if `path` is nil.
---@generic T
---@param self T
---@param path? accel.FieldPath
---@return T
function Message.clear(self, path) end

---Merges a message, a table of fields or encoded bytes, by protobuf's rules.
---@generic T
---@param self T
---@param other accel.Message|table|string
---@return T? self nil if the bytes are malformed
---@return string? message
---@return string? code
function Message.merge(self, other) end

---@generic T
---@param self T
---@return T
function Message.clone(self) end

---Returns a read-only copy.
---@generic T
---@param self T
---@return T
function Message.build(self) end

---@param options? accel.JsonOptions
---@return string
function Message:to_json(options) end

---Returns the fields that are set, as a table that the constructor accepts.
---With `json_names`, its keys and values are those of the canonical JSON, which `from_table` accepts.
---@param options? { json_names?: boolean }
---@return table
function Message:to_table(options) end

---@return accel.Descriptor
function Message:get_descriptor() end

---Returns the fields that were decoded and that the type does not define, in their wire order.
---Those of nested messages are not included.
---@return accel.UnknownField[]
function Message:get_unknown_fields() end

---Replaces the unknown fields with a list of them, or with encoded bytes.
---@generic T
---@param self T
---@param fields accel.UnknownField[]|string
---@return T? self nil if the bytes are malformed, or if a field is known
---@return string? message
---@return string? code
function Message.set_unknown_fields(self, fields) end

---Removes the unknown fields, also from the nested messages.
---@generic T
---@param self T
---@return T
function Message.discard_unknown_fields(self) end

---@class accel.gke.Message: accel.Message
local GkeMessage = {}

---@return string? bytes nil if the message has a specific driver version, which has no wire encoding
---@return string? message
---@return string? code
function GkeMessage:encode() end

---Returns a v1 copy, with `max_time_shared_clients_per_gpu` converted to a time-sharing config.
---@generic T
---@param self T
---@return T? copy nil if the sharing config conflicts with `max_time_shared_clients_per_gpu`
---@return string? message
---@return string? code
function GkeMessage.to_v1(self) end

---@generic T
---@param self T
---@return T
function GkeMessage.to_v1beta1(self) end

---@alias accel.gke.GPUSharingStrategy "GPU_SHARING_STRATEGY_UNSPECIFIED"|"TIME_SHARING"|"MPS"|integer
---@alias accel.gke.GPUDriverVersion "GPU_DRIVER_VERSION_UNSPECIFIED"|"INSTALLATION_DISABLED"|"DEFAULT"|"LATEST"|"SPECIFIC"|integer

---@class accel.gke.GPUSharingFields
---@field max_shared_clients_per_gpu? integer
---@field gpu_sharing_strategy? accel.gke.GPUSharingStrategy

---@class accel.gke.GPUDriverInstallationFields
---@field gpu_driver_version? accel.gke.GPUDriverVersion
---@field specific_version? string the driver release if `gpu_driver_version` is SPECIFIC; it has no wire encoding

---@class accel.gke.AcceleratorFields
---@field accelerator_count? integer
---@field accelerator_type? accel.gke.AcceleratorType|string
---@field gpu_partition_size? accel.gke.Partition|string
---@field max_time_shared_clients_per_gpu? integer a deprecated field that exists only in v1beta1
---@field gpu_sharing_config? accel.gke.GPUSharingFields
---@field gpu_driver_installation_config? accel.gke.GPUDriverInstallationFields

---@class accel.deadline.SelectionFields
---@field name? accel.deadline.GpuName|string
---@field runtime? "latest"|accel.deadline.Runtime|string an unset runtime is distinct from "latest"

---@class accel.gke.GPUSharingConfig: accel.gke.Message, accel.gke.GPUSharingFields
---@class accel.gke.GPUDriverInstallationConfig: accel.gke.Message, accel.gke.GPUDriverInstallationFields
---@class accel.gke.AcceleratorConfig: accel.gke.Message, accel.gke.AcceleratorFields
---@class accel.deadline.AcceleratorSelection: accel.Message, accel.deadline.SelectionFields

---@class accel.MessageType
---@field full_name string the provider's fully qualified type name
---@field fields accel.FieldDescriptor[]
---@field get_descriptor fun(): accel.Descriptor

---@alias accel.FromJsonOptions { ignore_unknown?: boolean }

---@class accel.gke.AcceleratorConfigType: accel.MessageType
---@field decode fun(bytes: string): accel.gke.AcceleratorConfig?, string?, string?
---@field from_json fun(text: string, options?: accel.FromJsonOptions): accel.gke.AcceleratorConfig?, string?, string?
---@field from_table fun(value: table, options?: accel.FromJsonOptions): accel.gke.AcceleratorConfig?, string?, string?
---@overload fun(fields?: accel.gke.AcceleratorFields): accel.gke.AcceleratorConfig

---@class accel.gke.GPUSharingConfigType: accel.MessageType
---@field decode fun(bytes: string): accel.gke.GPUSharingConfig?, string?, string?
---@field from_json fun(text: string, options?: accel.FromJsonOptions): accel.gke.GPUSharingConfig?, string?, string?
---@field from_table fun(value: table, options?: accel.FromJsonOptions): accel.gke.GPUSharingConfig?, string?, string?
---@overload fun(fields?: accel.gke.GPUSharingFields): accel.gke.GPUSharingConfig

---@class accel.gke.GPUDriverInstallationConfigType: accel.MessageType
---@field decode fun(bytes: string): accel.gke.GPUDriverInstallationConfig?, string?, string?
---@field from_json fun(text: string, options?: accel.FromJsonOptions): accel.gke.GPUDriverInstallationConfig?, string?, string?
---@field from_table fun(value: table, options?: accel.FromJsonOptions): accel.gke.GPUDriverInstallationConfig?, string?, string?
---@overload fun(fields?: accel.gke.GPUDriverInstallationFields): accel.gke.GPUDriverInstallationConfig

---@class accel.deadline.AcceleratorSelectionType: accel.MessageType
---@field from_json fun(text: string, options?: accel.FromJsonOptions): accel.deadline.AcceleratorSelection?, string?, string?
---@field from_table fun(value: table, options?: accel.FromJsonOptions): accel.deadline.AcceleratorSelection?, string?, string?
---@overload fun(fields?: accel.deadline.SelectionFields): accel.deadline.AcceleratorSelection

---@class accel.gke.MessageTypes
---@field AcceleratorConfig accel.gke.AcceleratorConfigType
---@field GPUSharingConfig accel.gke.GPUSharingConfigType
---@field GPUDriverInstallationConfig accel.gke.GPUDriverInstallationConfigType

---@class accel.gke: accel.gke.MessageTypes
---@field v1beta1 accel.gke.MessageTypes

---@class accel.deadline
---@field AcceleratorSelection accel.deadline.AcceleratorSelectionType
