-- Parses deviceQuery's output independently of accel.
local CUDA_ATTRIBUTE = require("spec.probe.constants").CUDA_ATTRIBUTE

local devicequery = {}

-- Maps a line prefix to the CUDA attributes of the values on that line.
local ATTRIBUTES_BY_LINE_PREFIX = {
  ["CUDA Capability"] = {
    CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MAJOR,
    CUDA_ATTRIBUTE.COMPUTE_CAPABILITY_MINOR,
  },
  ["GPU Max Clock"] = { CUDA_ATTRIBUTE.CLOCK_RATE },
  ["Memory Clock"] = { CUDA_ATTRIBUTE.MEMORY_CLOCK_RATE },
  ["Memory Bus"] = { CUDA_ATTRIBUTE.GLOBAL_MEMORY_BUS_WIDTH },
  ["L2 Cache"] = { CUDA_ATTRIBUTE.L2_CACHE_SIZE },
  ["Maximum Texture"] = {
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE1D_WIDTH,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_WIDTH,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_HEIGHT,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE3D_WIDTH,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE3D_HEIGHT,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE3D_DEPTH,
  },
  ["Maximum Layered 1D"] = {
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE1D_LAYERED_WIDTH,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE1D_LAYERED_LAYERS,
  },
  ["Maximum Layered 2D"] = {
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_LAYERED_WIDTH,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_LAYERED_HEIGHT,
    CUDA_ATTRIBUTE.MAXIMUM_TEXTURE2D_LAYERED_LAYERS,
  },
  ["Total amount of constant"] = { CUDA_ATTRIBUTE.TOTAL_CONSTANT_MEMORY },
  ["Total amount of shared"] = { CUDA_ATTRIBUTE.MAX_SHARED_MEMORY_PER_BLOCK },
  ["Total shared"] = { CUDA_ATTRIBUTE.MAX_SHARED_MEMORY_PER_MULTIPROCESSOR },
  ["Total number of reg"] = { CUDA_ATTRIBUTE.MAX_REGISTERS_PER_BLOCK },
  ["Warp"] = { CUDA_ATTRIBUTE.WARP_SIZE },
  ["Maximum number of threads per m"] = { CUDA_ATTRIBUTE.MAX_THREADS_PER_MULTIPROCESSOR },
  ["Maximum number of threads per b"] = { CUDA_ATTRIBUTE.MAX_THREADS_PER_BLOCK },
  ["Max dimension size of a t"] = {
    CUDA_ATTRIBUTE.MAX_BLOCK_DIM_X,
    CUDA_ATTRIBUTE.MAX_BLOCK_DIM_Y,
    CUDA_ATTRIBUTE.MAX_BLOCK_DIM_Z,
  },
  ["Max dimension size of a g"] = {
    CUDA_ATTRIBUTE.MAX_GRID_DIM_X,
    CUDA_ATTRIBUTE.MAX_GRID_DIM_Y,
    CUDA_ATTRIBUTE.MAX_GRID_DIM_Z,
  },
  ["Maximum memory pitch"] = { CUDA_ATTRIBUTE.MAX_PITCH },
  ["Texture alignment"] = { CUDA_ATTRIBUTE.TEXTURE_ALIGNMENT },
  ["Concurrent copy"] = { CUDA_ATTRIBUTE.GPU_OVERLAP, CUDA_ATTRIBUTE.ASYNC_ENGINE_COUNT },
  ["Run time limit"] = { CUDA_ATTRIBUTE.KERNEL_EXEC_TIMEOUT },
  ["Integrated"] = { CUDA_ATTRIBUTE.INTEGRATED },
  ["Support host"] = { CUDA_ATTRIBUTE.CAN_MAP_HOST_MEMORY },
  ["Alignment req"] = { CUDA_ATTRIBUTE.SURFACE_ALIGNMENT },
  ["Device has ECC"] = { CUDA_ATTRIBUTE.ECC_ENABLED },
  ["Device supports Unified"] = { CUDA_ATTRIBUTE.UNIFIED_ADDRESSING },
  ["Device supports Managed"] = { CUDA_ATTRIBUTE.MANAGED_MEMORY },
  ["Device supports Compute"] = { CUDA_ATTRIBUTE.COMPUTE_PREEMPTION_SUPPORTED },
  ["Supports Cooperative"] = { CUDA_ATTRIBUTE.COOPERATIVE_LAUNCH },
  ["Supports MultiDevice"] = { CUDA_ATTRIBUTE.COOPERATIVE_MULTI_DEVICE_LAUNCH },
  ["Device PCI"] = {
    CUDA_ATTRIBUTE.PCI_DOMAIN_ID,
    CUDA_ATTRIBUTE.PCI_BUS_ID,
    CUDA_ATTRIBUTE.PCI_DEVICE_ID,
  },
  ["("] = { CUDA_ATTRIBUTE.MULTIPROCESSOR_COUNT },
}
local DIGIT_BY_BOOLEAN_WORD = { Yes = "1", Enabled = "1", No = "0", Disabled = "0" }
local KHZ_MULTIPLIERS =
  { [CUDA_ATTRIBUTE.CLOCK_RATE] = 1000, [CUDA_ATTRIBUTE.MEMORY_CLOCK_RATE] = 1000 }

local function parse_values(line)
  local values = {}
  for digits in line:gsub("%a+", DIGIT_BY_BOOLEAN_WORD):gsub("L2", ""):gsub("%dD", ""):gmatch "%d+" do
    values[#values + 1] = tonumber(digits)
  end
  return values
end

local function parse_device(name, device_text)
  local device = { name = name, attributes = { [CUDA_ATTRIBUTE.COMPUTE_MODE] = 0 } }
  device.memory_bytes = tonumber(device_text:match "%((%d+) bytes%)")
  device.core_count = tonumber(device_text:match "(%d+) CUDA Cores\n")
  for line in device_text:gmatch "%s*([^\n]+)" do
    for prefix, attributes in pairs(ATTRIBUTES_BY_LINE_PREFIX) do
      for index, attribute in ipairs(line:sub(1, #prefix) == prefix and attributes or {}) do
        device.attributes[attribute] = parse_values(line)[index] * (KHZ_MULTIPLIERS[attribute] or 1)
      end
    end
  end
  return device
end

-- Returns the machine description that makes the mock driver reproduce `text`.
function devicequery.parse_machine(text)
  local major, minor = text:match "Runtime Version%s+(%d+)%.(%d)"
  local machine =
    { cuda_version = 1000 * tonumber(major) + 10 * tonumber(minor), cuda_devices = {} }
  for name, device_text in text:gmatch 'Device %d+: "(.-)"(.-)Compute Mode' do
    table.insert(machine.cuda_devices, parse_device(name, device_text))
  end
  function machine.can_access_peer(from_index, to_index)
    return text:find(("%%(GPU%d%%) %%-> [^\n]*%%(GPU%d%%) : Yes"):format(from_index, to_index))
  end
  return machine
end

-- Returns the device and peer-access lines of `text`, without whitespace and the runtime version.
function devicequery.get_normalized_lines(text)
  local lines = {}
  for line in text:match("(Device 0.*)deviceQuery, CUDA"):gmatch "%S[^\n]*" do
    if not line:find "^MapSMtoCores" then
      lines[#lines + 1] = line:gsub("%s", ""):gsub("(RuntimeVersion[%d.]+)/.*", "%1")
    end
  end
  return lines
end

return devicequery
