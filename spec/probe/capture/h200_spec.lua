-- Captures of a real H200, with its serial number, UUID and PDI replaced. Each expected value is
-- the one that nvidia-smi printed.
local probe = require "spec.probe.probe"

local NAME, DRIVER, PCI_ADDRESS, PCI_ID = "NVIDIA H200", "580.178.04", "0000:00:06.0", "10de:2335"
local UUID, BOARD_MEMORY_BYTES = "GPU-11111111-2222-3333-4444-555555555555", 143771 << 20

local TABLE_FIELDS = {
  pci_address = PCI_ADDRESS,
  board_memory_bytes = BOARD_MEMORY_BYTES,
  compute_mode = "default",
  mig_mode = false,
}
local QUERY_FIELDS = { uuid = UUID, pci_id = PCI_ID, ecc = true }

describe("a real H200's", function()
  for file_name, case in pairs {
    ["list.txt"] = { { uuid = UUID } },
    ["table.txt"] = { TABLE_FIELDS, driver = DRIVER },
    ["query.txt"] = { TABLE_FIELDS, QUERY_FIELDS, driver = DRIVER },
    ["query.csv"] = { TABLE_FIELDS, QUERY_FIELDS, driver = DRIVER },
    ["snapshot.json"] = { TABLE_FIELDS, QUERY_FIELDS, driver = DRIVER },
    ["collect-env.txt"] = { driver = DRIVER },
  } do
    it(file_name .. " gives nvidia-smi's values", function()
      local report, status = probe.run_on_capture_json(probe.read_fixture("h200/" .. file_name))
      assert.equal(0, status)
      assert.equal(case.driver, report.driver ~= probe.null and report.driver or nil)
      assert.equal(1, #report.devices)
      local device = report.devices[1]
      assert.same({ NAME, "h200", "9.0" }, { device.name, device.chip, device.capability })
      for _, expected_fields in ipairs(case) do
        for key, expected_value in pairs(expected_fields) do
          assert.equal(expected_value, device[key], key)
        end
      end
    end)
  end
end)
