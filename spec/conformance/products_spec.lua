-- Compares data/products.json with its sources, and with tables that were compiled independently.
local accel = require "accel"
local json = require "dkjson"
local repositories = require "spec.support.repositories"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local define_test = repositories.make_test_definer("products", it, pending)
local read_file, read_output = repositories.read_file, repositories.read_output

--- Returns the capability of `name`, or nil and the error message.
local function get_capability(name)
  local succeeded, result = pcall(accel.fit, { capability = "3.0" }, { gpu = name })
  if succeeded then return result.targets[1].capability end
  return nil, tostring(result)
end

--- Compares `rows` of { name, capability }. `expected_differences` has accel's capability for each
--- name on which the table is wrong. Rows that accel cannot resolve to one capability are counted.
local function compare_rows(title, rows, min_agreement_count, expected_differences)
  local agreement_count, ambiguous_names, unknown_names, differences = 0, {}, {}, {}
  for _, row in ipairs(rows) do
    local name, expected = row[1], ("%.1f"):format(row[2])
    local actual, message = get_capability(name)
    if actual == expected then
      agreement_count = agreement_count + 1
    elseif actual then
      differences[name] = actual
    elseif message:find("capability " .. expected, 1, true) then
      ambiguous_names[#ambiguous_names + 1] = name
    else
      unknown_names[#unknown_names + 1] = name
    end
  end
  print(("\n%s: %d of %d rows agree"):format(title, agreement_count, #rows))
  print(("  %d ambiguous: %s"):format(#ambiguous_names, table.concat(ambiguous_names, ", ")))
  print(("  %d unknown: %s"):format(#unknown_names, table.concat(unknown_names, ", ")))
  assert.same(expected_differences, differences)
  assert.is_true(agreement_count >= min_agreement_count)
end

local function list_readme_rows()
  local rows = {}
  local readme = read_file("open-gpu-kernel-modules", "README.md")
  for name, pci_id in readme:gmatch "\n| ([^|\n]-) *| (%x%x%x%x)[ %x]*|" do
    rows[#rows + 1] = { name = name, pci_id = pci_id }
  end
  assert.is_true(#rows > 800)
  return rows
end

describe("the product table", function()
  define_test(
    "is what the generator prints",
    { "open-gpu-kernel-modules", "nvidia-installer", "pciids" },
    function()
      local text = assert(utils.readfile "data/products.json")
      local arguments = {}
      for index, commit in ipairs(json.decode(text).product_table.commits) do
        arguments[index] = repositories.get_path(commit:match "/(.+)$")
      end
      assert.is_true(
        text == read_output("lua5.4 tools/generate_products.lua " .. utils.quote_arg(arguments))
      )
    end
  )

  define_test(
    "has each name and PCI id of the kernel modules' README",
    { "open-gpu-kernel-modules" },
    function()
      local rows, names = list_readme_rows(), {}
      for _, row in ipairs(rows) do
        local chip = assert(accel.get_chip(row.name), row.name)
        assert.equal(chip.capability, get_capability("10de:" .. row.pci_id), row.name)
        assert.equal(chip.id, accel.get_chip((row.name:gsub("[()]", ""):gsub(" ", "-"))).id)
        names[row.name] = true
      end
      print(("\nREADME: %d rows and %d names resolve"):format(#rows, tablex.size(names)))
    end
  )

  define_test(
    "has the architecture of NVIDIA's PCI id ranges",
    { "open-gpu-kernel-modules", "gpu-admin-tools" },
    function()
      local architectures, compared_count = {}, 0
      local text = read_file("gpu-admin-tools", "gpu/devid_chips.py")
      for first, last, architecture in text:gmatch "%((0x%x+), (0x%x+), '(%l+)'" do
        for device_id = tonumber(first), tonumber(last) do
          architectures[device_id] = architecture
        end
      end
      local rows = list_readme_rows()
      for _, row in ipairs(rows) do
        local expected = architectures[tonumber(row.pci_id, 16)]
        if expected then
          assert.equal(expected, accel.get_chip(row.name).architecture:lower(), row.name)
          compared_count = compared_count + 1
        end
      end
      print(
        ("\ngpu-admin-tools: covers %d of %d rows, and all agree"):format(compared_count, #rows)
      )
      assert.is_true(compared_count > 800)
    end
  )

  define_test(
    "agrees with a copy of NVIDIA's CUDA GPUs page of 2022",
    { "GPU-Compute-Capability" },
    function()
      local rows = {}
      for _, section in
        pairs(json.decode(read_file("GPU-Compute-Capability", "data/cuda-gpus.json")))
      do
        for _, columns in pairs(section) do
          for index, name in ipairs(columns.GPU) do
            local capability = tonumber(columns["Compute Capability"][index])
            if capability and capability >= 3 then rows[#rows + 1] = { name, capability } end
          end
        end
      end
      -- pci.ids and gpu-admin-tools agree on the die of each difference.
      compare_rows("CUDA GPUs", rows, 180, {
        ["GeForce 910M"] = "3.5", -- GK208
        ["GeForce GT 735M"] = "3.5", -- GK208
        ["Quadro K2200M"] = "5.0", -- GM107
        ["Quadro M620"] = "5.0", -- GM107
        ["Quadro M3000M"] = "5.2", -- GM204
        ["Quadro M4000M"] = "5.2", -- GM204
        ["Quadro M5000M"] = "5.2", -- GM204
      })
    end
  )

  define_test("agrees with Hugging Face's hardware table", { "huggingface.js" }, function()
    local rows = {}
    local text = read_file("huggingface.js", "packages/tasks/src/hardware-nvidia.ts")
    for name, capability in text:gmatch '\n\t"?([^\t\n":]+)"?: {.-computeCapability: ([%d.]+)' do
      rows[#rows + 1] = { (name:gsub(" Mobile$", " Laptop")), tonumber(capability) }
    end
    compare_rows("Hugging Face", rows, 120, { B300 = "10.3" }) -- The table has no 10.3.
  end)

  define_test("agrees with Ollama's hardware table", { "ollama" }, function()
    local rows, capability = {}, nil
    local text = assert(read_file("ollama", "docs/gpu.mdx"):match "## Nvidia(.-)\n##")
    for first_cell, cards in text:gmatch "\n| *([%d.]*) *|[^|\n]+|([^\n]+)" do
      capability = tonumber(first_cell) or capability
      for name in cards:gmatch "`([^`]+)`" do
        rows[#rows + 1] = { name, capability }
      end
    end
    -- The table repeats the errors of NVIDIA's page.
    compare_rows(
      "Ollama",
      rows,
      110,
      { M620 = "5.0", M3000M = "5.2", M4000M = "5.2", M5000M = "5.2" }
    )
  end)
end)
