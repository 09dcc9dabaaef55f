-- Prints data/products.json. Run it from the project's root; docs/reference/catalog.md describes the sources.
local USAGE = [[
usage: lua5.4 tools/generate_products.lua OPEN_GPU_KERNEL_MODULES NVIDIA_INSTALLER PCIIDS
Each argument is a local Git clone, as DIRECTORY or DIRECTORY@REVISION.
]]
local facts = require "tools.products.facts"
local git = require "tools.git"
local sources = require "tools.products.sources"
local tables = require "tools.tables"

if #arg ~= 3 then
  io.stderr:write(USAGE)
  os.exit(2)
end
local modules_commit = git.resolve_commit(arg[1])
local installer_commit = git.resolve_commit(arg[2])
local pciids_commit = git.resolve_commit(arg[3])
local devices = sources.read_pci_devices(pciids_commit)

local function strip_vendor(name) return (name:gsub("^NVIDIA ", "")) end

-- Spellings that differ only in case, spaces and the vendor have the same key.
local function make_key(name) return (strip_vendor(name):lower():gsub("[ -]", "")) end

local function get_capability(pci_id)
  return devices[pci_id] and facts.capabilities[devices[pci_id].die]
end

local function require_capability(row)
  return get_capability(row.pci_id)
    or error(
      ("%s (%s) has no die in pci.ids, or no capability in facts.lua"):format(row.name, row.pci_id),
      0
    )
end

local function is_placeholder(name)
  for _, pattern in ipairs(facts.placeholder_patterns) do
    if strip_vendor(name):find(pattern) then return true end
  end
  return false
end

-- Physical products

local function make_product(name, capability)
  for _, class in ipairs(facts.classes) do
    if strip_vendor(name):find(class[1]) then
      local has_mig = class.kind == "data-centre" and facts.mig_capabilities[capability]
      return {
        name = name,
        chip = class.chip,
        capability = not class.chip and capability or nil,
        kind = class.kind,
        memory_gb = not class.has_cpu_memory_in_name and tonumber(name:match "(%d+)GB") or nil,
        arm = class.arm,
        shared_memory = class.shared_memory,
        unlisted_mig = class.unlisted_mig or has_mig or nil,
        values = {},
      }
    end
  end
  error(("no class in facts.lua matches %q"):format(name), 0)
end

local products, products_by_key, product_keys, products_by_pci_id = {}, {}, {}, {}

-- A name on dies of several capabilities becomes several products. Its first spelling is kept.
local function add_product(name, pci_id, capability)
  if is_placeholder(name) then return end
  local key = make_key(name) .. " " .. (capability or "")
  local product = products_by_key[key]
  if not product then
    product = make_product(name, capability)
    products[#products + 1], products_by_key[key], product_keys[make_key(name)] =
      product, product, true
  end
  if product.values[pci_id] then return end
  product.values[pci_id] = true
  products_by_pci_id[pci_id] = products_by_pci_id[pci_id] or {}
  table.insert(products_by_pci_id[pci_id], product)
end

local legacy_rows = sources.read_legacy_gpus(installer_commit)
for _, row in ipairs(sources.read_supported_gpus(modules_commit)) do
  add_product(row.name, row.pci_id, require_capability(row))
end
for _, row in ipairs(legacy_rows) do
  if get_capability(row.pci_id) then
    add_product(row.name, row.pci_id, get_capability(row.pci_id))
  end
end

-- Returns the family and the profile of a name such as "GRID A100D-1-10C".
local function split_vgpu_name(name)
  local family, profile = name:match "^(.-)%-(%d[%d-]*%u*4?)$"
  -- A bare number above 99 is a board's number, as in "P104-101".
  if profile and not profile:find "GB$" and not profile:find "^%d%d%d$" then
    return family, profile
  end
end

-- The driver gives GeForce names to some vGPUs of data-centre boards. They are omitted, because
-- they would make the name of the real product ambiguous.
local vgpu_rows = {}
for _, row in ipairs(sources.read_driver_names(modules_commit)) do
  if not product_keys[make_key(row.name)] and not is_placeholder(row.name) then
    if split_vgpu_name(row.name) then
      vgpu_rows[#vgpu_rows + 1] = row
    else
      add_product(row.name, row.pci_id, require_capability(row))
    end
  end
end

for pci_id in facts.pci_ids_with_product_names:gmatch "%x+" do
  local name = devices[pci_id].name:gsub(" OEM$", "")
  add_product(name, pci_id, get_capability(pci_id))
end

-- A name that a GPU before Kepler also has is ambiguous. That GPU is listed with no capability.
for _, row in ipairs(legacy_rows) do
  if not get_capability(row.pci_id) and product_keys[make_key(row.name)] then
    add_product(row.name, row.pci_id, nil)
  end
end

for _, product in ipairs(facts.other_products) do
  products[#products + 1] = product
  for pci_id in pairs(product.values or {}) do
    products_by_pci_id[pci_id] = { product }
  end
end

local unnamed_devices = {}
for _, pci_id in ipairs(tables.list_sorted_keys(devices)) do
  local capability = get_capability(pci_id)
  if capability and not products_by_pci_id[pci_id] then
    if products_by_key[make_key(devices[pci_id].name or "") .. " " .. capability] then
      add_product(devices[pci_id].name, pci_id, capability)
    else
      unnamed_devices[capability] = unnamed_devices[capability]
        or {
          capability = capability,
          unlisted_mig = facts.mig_capabilities[capability],
          values = {},
        }
      unnamed_devices[capability].values[pci_id] = true
    end
  end
end

for _, module in ipairs(facts.jetson_modules) do
  local sizes_gb = module.sizes_gb
  products[#products + 1] = {
    name = "NVIDIA " .. module.name,
    chip = module.chip,
    memory_gb = sizes_gb[1],
    max_memory_gb = sizes_gb[2] and sizes_gb[#sizes_gb],
  }
  for _, size_gb in ipairs(sizes_gb) do
    local name = ("NVIDIA %s %dGB"):format(module.name, size_gb)
    products[#products + 1] = { name = name, chip = module.chip, memory_gb = size_gb }
  end
end

-- vGPUs

-- Returns the product that has the device id of a vGPU. If several have it, as A2 and A16 do, the
-- vGPU's name selects one, or else its model number.
local function find_board(family_name, pci_id)
  local model_match
  for _, board in ipairs(products_by_pci_id[pci_id] or {}) do
    if make_key(board.name) == make_key(family_name) then return board end
    if not model_match and board.name:match "%d+" == family_name:match "%d+" then
      model_match = board
    end
  end
  return model_match or (products_by_pci_id[pci_id] or {})[1]
end

local families = {}
for _, row in ipairs(vgpu_rows) do
  local name, profile = split_vgpu_name(row.name)
  local board = find_board(name, row.pci_id)
  local family = families[make_key(name)]
  if not family then
    family = {
      name = name,
      capability = require_capability(row),
      values = {},
      board = board and board.name,
    }
    family.kind = board and board.kind or "data-centre"
    family.arm = board and board.arm
    families[make_key(name)] = family
  end
  assert(family.capability == require_capability(row), name .. " has several capabilities")
  if board and board.name ~= family.board then family.board = nil end
  family.values[profile] = true
end

-- Output

local ATTRIBUTE_KEYS = {
  "chip",
  "capability",
  "kind",
  "memory_gb",
  "max_memory_gb",
  "arm",
  "shared_memory",
  "unlisted_mig",
  "board",
}

local groups = {}

-- Adds `item` to the list `list_key` of the group that has its attributes.
local function add_entry(list_key, item)
  local members = {}
  for _, key in ipairs(ATTRIBUTE_KEYS) do
    if item[key] then members[#members + 1] = ("%q: %q"):format(key, item[key]) end
  end
  members[#members + 1] = ("%q: ["):format(list_key)
  local heading = table.concat(members, ", ")
  local sort_key = ("%s %05.1f %s"):format(list_key, tonumber(item.capability or 0), heading)
  groups[sort_key] = groups[sort_key] or { heading = heading, entries = {} }
  local values = table.concat(tables.list_sorted_keys(item.values or {}), " ")
  local separator = item.name and values ~= "" and ": " or ""
  table.insert(groups[sort_key].entries, ("%q"):format((item.name or "") .. separator .. values))
end

for _, product in ipairs(products) do
  add_entry("names", product)
end
for _, family in pairs(families) do
  add_entry("vgpus", family)
end
for _, item in pairs(unnamed_devices) do
  add_entry("pci_ids", item)
end

local group_texts = {}
for index, sort_key in ipairs(tables.list_sorted_keys(groups)) do
  local group = groups[sort_key]
  table.sort(group.entries)
  group_texts[index] = ("    {%s\n      %s]}"):format(
    group.heading,
    table.concat(group.entries, ",\n      ")
  )
end

local newest_time = math.max(modules_commit.time, installer_commit.time, pciids_commit.time)
io.write(
  ([[
{
  "format": 1,
  "product_table": {
    "generator": "tools/generate_products.lua",
    "date": "%s",
    "sources": ["nvidia-modules", "nvidia-installer", "pci-ids", "jetson-stats"],
    "commits": [
      "NVIDIA/open-gpu-kernel-modules@%s",
      "NVIDIA/nvidia-installer@%s",
      "pciutils/pciids@%s"
    ]
  },
  "product_groups": [
%s
  ]
}
]]):format(
    os.date("!%Y-%m-%d", newest_time),
    modules_commit.id,
    installer_commit.id,
    pciids_commit.id,
    table.concat(group_texts, ",\n")
  )
)
