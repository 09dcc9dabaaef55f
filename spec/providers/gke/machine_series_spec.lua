-- The machine series identifies a GPU pool, even if the machine type does not exist.
local sample = require "spec.support.sample"

local TEMPLATES = {
  ["main.tf"] = 'resource "google_container_node_pool" "train" {\n  node_config { machine_type = "%s" }\n}\n',
  ["pool.json"] = '{ "name": "train", "config": { "machineType": "%s" } }',
  ["pool.sh"] = "gcloud container node-pools create train --machine-type %s",
  ["pool.accel.lua"] = 'return require("accel").gke.pool { machine = "%s" }',
}

for file_name, template in pairs(TEMPLATES) do
  describe("with no accelerator in " .. file_name, function()
    local check = sample.make_reader(file_name).check

    for _, machine in ipairs { "a2-highgpu-3g", "g2-standard-6", "G2-standard-4", "a9-future-8g" } do
      it(
        machine .. " is one error",
        function() assert.same({ "gke-unknown-machine" }, check(template:format(machine)).rule_ids) end
      )
    end

    it(
      "a custom G2 with no such shape is one error",
      function() assert.equal(1, #check(template:format "g2-custom-6-24576").rule_ids) end
    )

    if not file_name:find "lua$" then
      it("a machine of another series is not a GPU pool", function()
        for _, machine in ipairs { "g1-small", "n1-standard-4", "e2-medium", "c4a-standard-4" } do
          assert.equal(0, check(template:format(machine)).pool_count)
        end
      end)
    end
  end)
end
