---@meta _
-- GKE node pools.

---@class accel.gke.Sharing: accel.Exact
---@field strategy? "time-sharing"|"mps"|"TIME_SHARING"|"MPS"|accel.Ref|accel.None
---@field clients? accel.Integer the maximum number of containers that share one GPU or partition

---@class accel.gke.Disk: accel.Exact
---@field type? accel.Text the disk type, such as "pd-ssd"
---@field size? accel.Text|integer a size such as "200GB", or a number of GB

---@alias accel.gke.ReservationType "none"|"any"|"specific"|"NO_RESERVATION"|"ANY_RESERVATION"|"SPECIFIC_RESERVATION"|accel.Ref|accel.None

---@class accel.gke.Reservation: accel.Exact
---@field type? accel.gke.ReservationType
---@field names? accel.Texts
---@field key? accel.Text

---@class accel.gke.Upgrade: accel.Exact
---@field strategy? "surge"|"blue-green"|"short-lived"|"SURGE"|"BLUE_GREEN"|"SHORT_LIVED"|accel.Ref|accel.None
---@field max_surge? accel.Integer
---@field max_unavailable? accel.Integer

---@class accel.gke.Placement: accel.Exact
---@field type? "compact"|"COMPACT"|accel.Ref|accel.None
---@field policy? accel.Text the name of a placement or workload policy

---@class accel.gke.LocalSsd: accel.Exact
---@field ephemeral? accel.Integer the number of disks for ephemeral storage; 0 selects a machine's bundled disks
---@field block? accel.Integer the number of raw block disks; 0 selects a machine's bundled disks
---@field scsi? accel.Integer the number of SCSI disks

---@class accel.gke.Network: accel.Exact
---@field network string|accel.Ref
---@field subnetwork string|accel.Ref

---@class accel.gke.Extra: accel.Extra
---@field gcloud? table|accel.None
---@field pod? table|accel.None
---@field ["config-connector"]? table|accel.None

---@alias accel.gke.Gpu accel.ChipId|accel.gke.AcceleratorType|accel.Ref|accel.gke.AcceleratorFields

---@class accel.gke.PoolKeys: accel.PoolKeys
---@field gpu? accel.gke.Gpu|accel.gke.Gpu[]|false|accel.None a chip id, an accelerator type or a message; false for a pool with no GPU
---@field count? accel.Integer the number of GPUs on each node; by default that of `machine`, or 1
---@field machine? accel.gke.Machine|accel.Text the machine type; by default the smallest that has whole GPUs
---@field machine_family? accel.gke.Series|accel.Text the series to choose the machine from
---@field min_vcpus? accel.Integer the minimum number of vCPUs of the machine
---@field min_ram_mib? accel.Integer the minimum RAM of the machine, in MiB
---@field partition? accel.gke.Partition|accel.Ref|accel.None a MIG size
---@field sharing? accel.gke.Sharing|accel.None
---@field driver? "default"|"latest"|"disabled"|accel.Text a driver selection, or a release such as "580.65.06"
---@field image? "cos"|"ubuntu"|accel.Text
---@field version? accel.Text the GKE version, such as "1.33"
---@field spot? accel.Flag
---@field preemptible? accel.Flag
---@field flex_start? accel.Flag
---@field queued? accel.Flag whether the pool uses queued provisioning
---@field reservation? accel.gke.ReservationType|(string|accel.Ref)[]|accel.gke.Reservation the reservation affinity; a list contains the names of specific reservations
---@field zones? (accel.gke.Zone|string|accel.Ref)[]|accel.Ref|accel.None
---@field nodes? accel.Range the total node count across all zones
---@field nodes_per_zone? accel.Range
---@field initial_nodes? accel.Integer the node count in each zone when an autoscaled pool is created
---@field labels? table<string, accel.Text>|accel.Ref|accel.None
---@field taints? accel.Taint[]|accel.None
---@field disk? accel.gke.Disk|accel.Text|integer the boot disk, or only its type or its size
---@field service_account? accel.Text
---@field scopes? accel.Texts OAuth scopes
---@field gpu_direct? "rdma"|accel.Text
---@field name_prefix? accel.Text the start of a generated name in Terraform and Config Connector, for a pool with no `name`
---@field location_policy? "balanced"|"any"|"BALANCED"|"ANY"|accel.Ref|accel.None how the autoscaler chooses zones
---@field auto_repair? accel.Flag
---@field upgrade? accel.gke.Upgrade|accel.None
---@field max_run_duration? accel.Text a number of seconds, such as "3600s"
---@field placement? accel.gke.Placement|accel.None
---@field local_ssd? accel.gke.LocalSsd|accel.None
---@field confidential? accel.Flag whether the nodes are Confidential GKE Nodes
---@field confidential_type? "sev"|"sev-snp"|"tdx"|"SEV"|"SEV_SNP"|"TDX"|accel.Ref|accel.None setting it also enables `confidential`
---@field sandbox? "gvisor"|"microvm"|"GVISOR"|"MICROVM"|accel.Ref|accel.None
---@field secure_boot? accel.Flag
---@field integrity_monitoring? accel.Flag
---@field gvnic? accel.Flag
---@field fast_socket? accel.Flag whether NCCL Fast Socket is enabled
---@field networks? accel.gke.Network[]|accel.Ref|accel.None the additional node networks
---@field cluster? accel.Text
---@field location? accel.gke.Region|accel.gke.Zone|accel.Text the cluster's region or zone
---@field project? accel.Text
---@field extra? accel.gke.Extra|accel.None

---@class accel.gke.ExactPoolKeys: accel.gke.PoolKeys, accel.Exact

---@class accel.gke.Pool: accel.PoolMembers, accel.gke.PoolKeys
---@field with fun(self: accel.gke.Pool, changes: accel.gke.ExactPoolKeys|accel.gke.PoolKeys): accel.gke.Pool
local Pool = {}

---Returns new messages for the pool's accelerators, or nil if one is invalid or unknown.
---@param options? accel.DatedOptions
---@return accel.gke.AcceleratorConfig[], string?, accel.Code?
function Pool:get_accelerators(options) end

---Returns a copy whose accelerators are exactly `messages`.
---@param messages accel.gke.AcceleratorConfig[]
---@return accel.gke.Pool
function Pool:with_accelerators(messages) end

---@class accel.gke
local gke = {}

---Describes a node pool. Every key is optional until the pool is checked.
---@param keys accel.gke.ExactPoolKeys|accel.gke.PoolKeys
---@return accel.gke.Pool
function gke.pool(keys) end
