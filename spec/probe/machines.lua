-- Machine descriptions for the mock driver. The values are those of real boards; UUIDs and PCI
-- addresses are synthetic.
local CUDA_ATTRIBUTE = require("spec.probe.constants").CUDA_ATTRIBUTE
local tablex = require "pl.tablex"

local machines = {}

local MIB = 1 << 20
local PASS_THROUGH_MODE = 1 -- NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH

local COMMON_ATTRIBUTES = {
  [CUDA_ATTRIBUTE.MAX_THREADS_PER_BLOCK] = 1024,
  [CUDA_ATTRIBUTE.MAX_BLOCK_DIM_X] = 1024,
  [CUDA_ATTRIBUTE.MAX_BLOCK_DIM_Y] = 1024,
  [CUDA_ATTRIBUTE.MAX_BLOCK_DIM_Z] = 64,
  [CUDA_ATTRIBUTE.MAX_GRID_DIM_X] = 2147483647,
  [CUDA_ATTRIBUTE.MAX_GRID_DIM_Y] = 65535,
  [CUDA_ATTRIBUTE.MAX_GRID_DIM_Z] = 65535,
  [CUDA_ATTRIBUTE.MAX_SHARED_MEMORY_PER_BLOCK] = 49152,
  [CUDA_ATTRIBUTE.TOTAL_CONSTANT_MEMORY] = 65536,
  [CUDA_ATTRIBUTE.WARP_SIZE] = 32,
  [CUDA_ATTRIBUTE.MAX_PITCH] = 2147483647,
  [CUDA_ATTRIBUTE.MAX_REGISTERS_PER_BLOCK] = 65536,
  [CUDA_ATTRIBUTE.TEXTURE_ALIGNMENT] = 512,
  [CUDA_ATTRIBUTE.GPU_OVERLAP] = 1,
  [CUDA_ATTRIBUTE.KERNEL_EXEC_TIMEOUT] = 0,
  [CUDA_ATTRIBUTE.INTEGRATED] = 0,
  [CUDA_ATTRIBUTE.CAN_MAP_HOST_MEMORY] = 1,
  [CUDA_ATTRIBUTE.COMPUTE_MODE] = 0,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE1D_WIDTH] = 131072,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_WIDTH] = 131072,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_HEIGHT] = 65536,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE3D_WIDTH] = 16384,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE3D_HEIGHT] = 16384,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE3D_DEPTH] = 16384,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_LAYERED_WIDTH] = 32768,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_LAYERED_HEIGHT] = 32768,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_LAYERED_LAYERS] = 2048,
  [CUDA_ATTRIBUTE.SURFACE_ALIGNMENT] = 512,
  [CUDA_ATTRIBUTE.CONCURRENT_KERNELS] = 1,
  [CUDA_ATTRIBUTE.ECC_ENABLED] = 1,
  [CUDA_ATTRIBUTE.PCI_BUS_ID] = 0,
  [CUDA_ATTRIBUTE.PCI_DEVICE_ID] = 0,
  [CUDA_ATTRIBUTE.MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
  [CUDA_ATTRIBUTE.ASYNC_ENGINE_COUNT] = 1,
  [CUDA_ATTRIBUTE.UNIFIED_ADDRESSING] = 1,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE1D_LAYERED_WIDTH] = 32768,
  [CUDA_ATTRIBUTE.MAXIMUM_TEXTURE1D_LAYERED_LAYERS] = 2048,
  [CUDA_ATTRIBUTE.PCI_DOMAIN_ID] = 0,
  [CUDA_ATTRIBUTE.MANAGED_MEMORY] = 1,
  [CUDA_ATTRIBUTE.COMPUTE_PREEMPTION_SUPPORTED] = 1,
  [CUDA_ATTRIBUTE.COOPERATIVE_LAUNCH] = 1,
  [CUDA_ATTRIBUTE.COOPERATIVE_MULTI_DEVICE_LAUNCH] = 1,
}

local function merge_attributes(board_attributes)
  return tablex.union(COMMON_ATTRIBUTES, board_attributes)
end

function machines.format_uuid(prefix, serial)
  return ("%s-5eed%04x-0a1b-4c2d-8e3f-00c0ffee%04x"):format(prefix, serial, serial)
end

local function apply_overrides(machine, overrides) return tablex.update(machine, overrides or {}) end

function machines.make_xavier(overrides)
  local board_attributes = {
    [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MAJOR] = 7,
    [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MINOR] = 2,
    [CUDA_ATTRIBUTE.MULTIPROCESSOR_COUNT] = 8,
    [CUDA_ATTRIBUTE.CLOCK_RATE] = 1377000,
    [CUDA_ATTRIBUTE.MEMORY_CLOCK_RATE] = 1377000,
    [CUDA_ATTRIBUTE.GLOBAL_MEMORY_BUS_WIDTH] = 256,
    [CUDA_ATTRIBUTE.L2_CACHE_SIZE] = 524288,
    [CUDA_ATTRIBUTE.MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 98304,
    [CUDA_ATTRIBUTE.INTEGRATED] = 1,
    [CUDA_ATTRIBUTE.ECC_ENABLED] = 0,
  }
  local device =
    { name = "Xavier", memory_bytes = 16583041024, attributes = merge_attributes(board_attributes) }
  return apply_overrides(
    { cuda_version = 10000, is_old_driver = true, cuda_devices = { device } },
    overrides
  )
end

-- On an Orin, NVML reports a different name, a UUID with no prefix, and no memory or PCI data.
function machines.make_orin(overrides)
  local board_attributes = {
    [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MAJOR] = 8,
    [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MINOR] = 7,
    [CUDA_ATTRIBUTE.MULTIPROCESSOR_COUNT] = 4,
    [CUDA_ATTRIBUTE.CLOCK_RATE] = 765000,
    [CUDA_ATTRIBUTE.MEMORY_CLOCK_RATE] = 612000,
    [CUDA_ATTRIBUTE.GLOBAL_MEMORY_BUS_WIDTH] = 128,
    [CUDA_ATTRIBUTE.L2_CACHE_SIZE] = 2097152,
    [CUDA_ATTRIBUTE.MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 167936,
    [CUDA_ATTRIBUTE.MAX_THREADS_PER_MULTIPROCESSOR] = 1536,
    [CUDA_ATTRIBUTE.INTEGRATED] = 1,
    [CUDA_ATTRIBUTE.ECC_ENABLED] = 0,
  }
  local uuid = machines.format_uuid("GPU", 0)
  return apply_overrides({
    cuda_version = 12060,
    driver_version = "540.4.0",
    cuda_devices = {
      {
        name = "Orin",
        memory_bytes = 7987728384,
        uuid = uuid,
        attributes = merge_attributes(board_attributes),
      },
    },
    nvml_devices = { { name = "Orin (nvgpu)", uuid = uuid:sub(5) } },
  }, overrides)
end

-- `mig_modes` and `ecc_modes` are "CURRENT PENDING", where 1 is enabled.
local BOARDS = {
  h100 = {
    name = "NVIDIA H100 80GB HBM3",
    pci_id = 0x233010DE,
    capability_major = 9,
    capability_minor = 0,
    multiprocessor_count = 132,
    core_count = 16896,
    cuda_memory_mib = 81079,
    memory_mib = 81559,
    sm_clock_mhz = 1980,
    memory_clock_mhz = 2619,
    memory_bus_bits = 5120,
    l2_cache_bytes = 52428800,
    mig_modes = "0 0",
  },
  a100 = {
    name = "NVIDIA A100-SXM4-40GB",
    pci_id = 0x20B010DE,
    capability_major = 8,
    capability_minor = 0,
    multiprocessor_count = 108,
    core_count = 6912,
    cuda_memory_mib = 40338,
    memory_mib = 40960,
    sm_clock_mhz = 1410,
    memory_clock_mhz = 1215,
    memory_bus_bits = 5120,
    l2_cache_bytes = 41943040,
    mig_modes = "0 0",
  },
  l4 = {
    name = "NVIDIA L4",
    pci_id = 0x27B810DE,
    capability_major = 8,
    capability_minor = 9,
    multiprocessor_count = 58,
    core_count = 7424,
    cuda_memory_mib = 22478,
    memory_mib = 23034,
    sm_clock_mhz = 2040,
    memory_clock_mhz = 6251,
    memory_bus_bits = 192,
    l2_cache_bytes = 50331648,
  },
  t4 = {
    name = "Tesla T4",
    pci_id = 0x1EB810DE,
    capability_major = 7,
    capability_minor = 5,
    multiprocessor_count = 40,
    core_count = 2560,
    cuda_memory_mib = 14918,
    memory_mib = 15360,
    sm_clock_mhz = 1590,
    memory_clock_mhz = 5001,
    memory_bus_bits = 256,
    l2_cache_bytes = 4194304,
  },
}

-- NVML's order may differ from CUDA's, so `machine.nvml_devices` is in the reverse order of
-- `machine.cuda_devices`.
local function add_board(machine, board, index)
  local uuid, pci_bus = machines.format_uuid("GPU", index), 16 * (index + 1)
  local board_attributes = {
    [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MAJOR] = board.capability_major,
    [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MINOR] = board.capability_minor,
    [CUDA_ATTRIBUTE.MULTIPROCESSOR_COUNT] = board.multiprocessor_count,
    [CUDA_ATTRIBUTE.CLOCK_RATE] = board.sm_clock_mhz * 1000,
    [CUDA_ATTRIBUTE.MEMORY_CLOCK_RATE] = board.memory_clock_mhz * 1000,
    [CUDA_ATTRIBUTE.GLOBAL_MEMORY_BUS_WIDTH] = board.memory_bus_bits,
    [CUDA_ATTRIBUTE.L2_CACHE_SIZE] = board.l2_cache_bytes,
    [CUDA_ATTRIBUTE.PCI_BUS_ID] = pci_bus,
    [CUDA_ATTRIBUTE.MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 102400,
  }
  table.insert(machine.cuda_devices, {
    name = board.name,
    memory_bytes = board.cuda_memory_mib * MIB,
    uuid = uuid,
    attributes = merge_attributes(board_attributes),
  })
  local gpu = tablex.union(
    board,
    { uuid = uuid, pci_bus = pci_bus, virtualisation_mode = PASS_THROUGH_MODE, ecc_modes = "1 1" }
  )
  gpu.capability = ("%d.%d"):format(board.capability_major, board.capability_minor)
  gpu.reserved_mib = board.memory_mib - board.cuda_memory_mib
  table.insert(machine.nvml_devices, 1, gpu)
end

-- Returns a machine with `count` GPUs. `board_names` is a key of BOARDS, or a list with one key per
-- GPU.
function machines.make_server(board_names, count, overrides)
  local machine =
    { cuda_version = 13000, driver_version = "580.65.06", cuda_devices = {}, nvml_devices = {} }
  for index = 0, count - 1 do
    add_board(
      machine,
      BOARDS[type(board_names) == "table" and board_names[index + 1] or board_names],
      index
    )
  end
  return apply_overrides(machine, overrides)
end

local MIG_PROFILES = {
  ["1g.5gb"] = { multiprocessor_count = 14, memory_mib = 4864 },
  ["2g.10gb"] = { multiprocessor_count = 28, memory_mib = 9856 },
  ["3g.20gb"] = { multiprocessor_count = 42, memory_mib = 19968 },
}

-- Appends the MIG instance `index` of `gpu` to the devices that CUDA enumerates.
function machines.expose_instance(machine, gpu, index)
  local instance = gpu.mig_instances[index]
  table.insert(machine.cuda_devices, {
    name = gpu.name .. " MIG " .. instance.profile,
    uuid = instance.uuid,
    parent_uuid = gpu.uuid,
    memory_bytes = instance.memory_mib * MIB,
    attributes = merge_attributes {
      [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MAJOR] = 8,
      [CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MINOR] = 0,
      [CUDA_ATTRIBUTE.MULTIPROCESSOR_COUNT] = instance.multiprocessor_count,
      [CUDA_ATTRIBUTE.PCI_BUS_ID] = gpu.pci_bus,
    },
  })
end

-- Returns a machine with `count` A100s, each partitioned into `profiles`, which maps NVML's
-- instance index to a profile. CUDA enumerates only instance 0 of one GPU.
function machines.make_mig_server(count, profiles, overrides)
  local machine = machines.make_server("a100", count)
  for gpu_number, gpu in ipairs(machine.nvml_devices) do
    gpu.mig_instances, gpu.core_count = {}, nil
    for index, profile in pairs(profiles) do
      local resources = MIG_PROFILES[profile]
      local uuid = machines.format_uuid("MIG", 100 * gpu_number + index)
      gpu.mig_instances[index] = {
        profile = profile,
        uuid = uuid,
        multiprocessor_count = resources.multiprocessor_count,
        memory_mib = resources.memory_mib,
      }
    end
  end
  machine.cuda_devices = {}
  if profiles[0] then machines.expose_instance(machine, machine.nvml_devices[count], 0) end
  return apply_overrides(machine, overrides)
end

return machines
