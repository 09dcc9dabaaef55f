-- Reads the tables of GPU names from local Git repositories.
local git = require "tools.git"

local sources = {}

--- Returns each distinct text of `path` at `commit` and at the earlier tags, newest first.
local function read_releases(commit, path)
  local log = git.run(commit.directory, "log --no-walk --tags --format='%ct %H'")
  local releases = {}
  for time, id in log:gmatch "(%d+) (%x+)" do
    if tonumber(time) <= commit.time then
      releases[#releases + 1] = ("%012d %s"):format(time, id)
    end
  end
  table.sort(releases, function(a, b) return a > b end)
  local texts, seen_blobs = {}, {}
  for _, release in ipairs { commit.id, table.unpack(releases) } do
    local entry = git.run(commit.directory, ("ls-tree %s %s"):format(release:match "%x+$", path))
    local blob = entry:match "blob (%x+)"
    if blob and not seen_blobs[blob] then
      seen_blobs[blob] = true
      texts[#texts + 1] = git.run(commit.directory, "cat-file blob " .. blob)
    end
  end
  return texts
end

local function add_row(rows, pci_id, name)
  local key = pci_id:upper() .. name
  if rows[key] then return end
  rows[key] = true
  rows[#rows + 1] = { pci_id = pci_id:upper(), name = name }
end

--- Returns the rows of the README of every release of the open kernel modules.
function sources.read_supported_gpus(commit)
  local rows = {}
  for _, text in ipairs(read_releases(commit, "README.md")) do
    for name, pci_id in text:gmatch "\n| ([^|\n]-) *| (%x%x%x%x)[ %x]*|" do
      add_row(rows, pci_id, name)
    end
  end
  return rows
end

--- Returns the rows of the driver's own name table, which includes vGPUs. Only earlier releases
--- have the vGPUs of Maxwell to Volta.
function sources.read_driver_names(commit)
  local rows = {}
  for _, text in ipairs(read_releases(commit, "src/nvidia/generated/g_nv_name_released.h")) do
    for pci_id, name in text:gmatch '{ 0x(%x%x%x%x), 0x%x+, 0x%x+, "([^"]+)"' do
      add_row(rows, pci_id, name)
    end
  end
  return rows
end

--- Returns the rows of nvidia-installer's table of GPUs that need a legacy driver.
function sources.read_legacy_gpus(commit)
  local rows = {}
  local text = git.read_file(commit, "nvGpus.h")
  for pci_id, name in text:gmatch '{ 0x(%x%x%x%x), 0x%x+, 0x%x+, +%d+, +"([^"]+)"' do
    add_row(rows, pci_id, name)
  end
  return rows
end

local NON_GPU_PATTERNS = { "Audio", "USB", "UCSI", "[Bb]ridge", "NVSwitch", "Reserved", "Initial" }

local function is_gpu(description)
  for _, pattern in ipairs(NON_GPU_PATTERNS) do
    if description:find(pattern) then return false end
  end
  return true
end

--- Returns the `die` and the bracketed `name` of each NVIDIA GPU in pci.ids, by device id.
function sources.read_pci_devices(commit)
  local vendor_text = assert(git.read_file(commit, "pci.ids"):match "\n10de  (.-\n)%x%x%x%x  ")
  local devices = {}
  for pci_id, description in vendor_text:gmatch "\n\t(%x%x%x%x)  ([^\n]+)" do
    local die = description:match "^%u%u%d%d[%dB]"
    if die and is_gpu(description) then
      devices[pci_id:upper()] = { die = die, name = description:match "%[(.*)%]" }
    end
  end
  return devices
end

return sources
