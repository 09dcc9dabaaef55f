-- Runs tools/generate_availability.lua on small sources.
local files = require "spec.support.files"
local json = require "dkjson"
local shell = require "spec.support.shell"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local COMMIT = "git add -A && GIT_COMMITTER_DATE='%sT12:00:00Z' "
  .. "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm test"

--- Runs the tool with `arguments`, in which @ is the directory of `contents`, after the shell
--- commands `setup`. Returns the decoded `table_names`, or nil and the tool's output.
local function generate(contents, setup, arguments, table_names)
  return files.with_directory(contents, function(directory)
    shell.get_output(directory, "git init -q\n" .. setup)
    local command = "lua5.4 tools/generate_availability.lua --data @ " .. arguments
    local succeeded, output = shell.run(".", (command:gsub("@", utils.quote_arg(directory))))
    if not succeeded then return nil, output end
    return tablex.imap(
      function(name)
        return (assert(json.decode(utils.readfile(("%s/%s.json"):format(directory, name)))))
      end,
      table_names
    )
  end)
end

describe("the price tables", function()
  local SOURCE = {
    ["gke.json"] = json.encode {
      gke_node_reservations = { local_ssd_gib = 365 },
      gke_series = { n1 = { attachable = true }, g2 = { attachable = false } },
      gke_machines = {
        ["g2-standard-4"] = { accelerator = "nvidia-l4" },
        ["g2-standard-8"] = { accelerator = "nvidia-l4", provisioning = "spot-or-flex-start" },
        ["g2-standard-12"] = { accelerator = "nvidia-l4" },
      },
    },
    ["tools/machinetyperegion.csv"] = [[
NAME;CPUS;ZONE
g2-standard-4;4;us-east1
g2-standard-8;8;us-east1
g2-standard-12;12;us-east1
n1-standard-2;2;us-east1
e2-highcpu-2;2;us-east1
e2-highmem-2;2;us-east1
e2-standard-2;2;us-east1
]],
    ["pricing.yml"] = [[
about: {timestamp: 1798761600}
compute:
  storage:
    local: {cost: {us-east1: {month: 0.5}}}
  instance:
    g2-standard-4: {cpu: 4, ram: 16, cost: {us-east1: {hour: 1.5, hour_spot: 0.5}, us-west1: {hour: 9}}}
    g2-standard-8: {cpu: 8, ram: 32, cost: {us-east1: {hour: 3, hour_spot: 1}}}
    g2-standard-12: {cpu: 12, ram: 48, cost: {us-east1: {hour: 0}}}
    n1-standard-2: {cpu: 2, ram: 8, cost: {us-east1: {hour: 4}}}
    n1-highmem-2: {cpu: 2, ram: 16, cost: {us-east1: {hour: 6}}}
    e2-highcpu-2: {cpu: 2, ram: 2, cost: {us-east1: {hour: 1.25}}}
    e2-highmem-2: {cpu: 2, ram: 16, cost: {us-east1: {hour: 3}}}
    e2-standard-2: {cpu: 2, ram: 8, cost: {us-east1: {hour: 7}}}
]],
  }

  local function generate_prices(changes)
    return generate(
      tablex.union(SOURCE, changes),
      COMMIT:format "2027-02-01",
      "prices @",
      { "gke_prices", "gke_cpu_prices" }
    )
  end

  it(
    "have what a region offers and sells in each market, and the rates that reproduce it",
    function()
      local gpu_table, cpu_table = table.unpack(assert(generate_prices {}))
      assert.equal("2027-01-01", gpu_table.prices.spot.date)
      assert.same({
        ["us-east1"] = {
          ["g2-standard-4"] = 1.5,
          ["n1/vcpu"] = 1,
          ["n1/gib"] = 0.25,
          ["local-ssd"] = 0.25,
        },
      }, gpu_table.prices["on-demand"].regions)
      assert.same(
        { ["us-east1"] = { ["g2-standard-4"] = 0.5, ["g2-standard-8"] = 1 } },
        gpu_table.prices.spot.regions
      )
      assert.same(
        { ["us-east1"] = { ["e2/vcpu"] = 0.5, ["e2/gib"] = 0.125, ["e2-standard-2"] = 7 } },
        cpu_table.prices["on-demand"].regions
      )
      assert.same({ vcpus = 2, ram_gib = 16 }, cpu_table.machine_sizes["e2-highmem-2"])
    end
  )

  it(
    "are not written from a source in another format",
    function()
      assert.matches(
        "pricing.yml lacks",
        select(2, generate_prices { ["pricing.yml"] = "prices: []" })
      )
    end
  )
end)

describe("the table of Regions", function()
  local SCHEMAS = "src/cfnlint/data/schemas/"
  local SOURCE = {
    ["deadline.json"] = json.encode {
      deadline_instances = { ["g6.xlarge"] = { family = "g6" }, ["g5.xlarge"] = { family = "g5" } },
    },
    [SCHEMAS .. "extensions/aws_ec2_instance/instancetype_enum.json"] = json.encode {
      ["us-east-1"] = { enum = { "g6.xlarge", "m5.large", "g5.xlarge" } },
      ["eu-west-3"] = { enum = { "g6.xlarge" } },
    },
    [SCHEMAS .. "providers/us_east_1.py"] = 'types = {"AWS::Deadline::Fleet": "1"}',
    [SCHEMAS .. "providers/us_iso_east_1.py"] = 'types = {"AWS::Deadline::Fleet": "1"}',
    [SCHEMAS .. "providers/eu_west_3.py"] = "types = {}",
  }

  for name, later_commands in pairs {
    ["has the GPU families of each Region with fleets"] = "",
    ["uses resource types that were later removed"] = ("\nrm -r %sproviders\n%s"):format(
      SCHEMAS,
      COMMIT:format "2027-03-01"
    ),
  } do
    it(name, function()
      local setup = COMMIT:format "2027-02-01" .. later_commands
      local document = assert(generate(SOURCE, setup, "regions @", { "deadline_regions" }))[1]
      assert.same({ ["us-east-1"] = { families = { "g5", "g6" } } }, document.deadline_regions)
      assert.equal("2027-02-01", document.deadline_region_table.date)
    end)
  end
end)

describe("the table of zones", function()
  local QUOTAS = { ["nvidia-l4"] = { family = "NVIDIA_L4" } }
  local PAGE = [[
Zone | Location | Zone type | GPU machine type
---|---|---|---
`us-east1-b` | Somewhere | Standard | • A3 Edge
• G2
• A2 Standard

`us-east1-ai1a` | Elsewhere | AI zone | • A4X Max

### Limited availability regions and zones

  * For A3 Mega (NVIDIA H100) machine types, these have limited capacity:
    * Somewhere: `us-east1-b,c`
  * For A2 Standard (NVIDIA A100 40GB) machine types, `a2-megagpu-16g` is only in `us-east1-b`.

## Other
Last updated 2027-02-01 UTC.
]]

  local function generate_zones(page)
    return generate({
      ["gke_zones.json"] = json.encode {
        gke_zone_table = { default_zone_count = 3, sources = { "gce-zones" } },
        gke_quotas = QUOTAS,
      },
      ["gpus.md"] = page,
      ["zones.md"] = "us-east1-b, us-east1-c and us-east1-d are in us-east1.",
    }, "", "zones @/gpus.md @/zones.md", { "gke_zones" })
  end

  it("has the page's table and notes, and the zones without GPUs", function()
    local document = assert(generate_zones(PAGE))[1]
    assert.same({
      ["us-east1-ai1a"] = { ai_zone = true, gpus = { "nvidia-gb300" } },
      ["us-east1-b"] = {
        gpus = { "nvidia-l4", "nvidia-tesla-a100", "nvidia-h100-80gb", "nvidia-h100-mega-80gb" },
        machines = { "a3-edgegpu-8g", "a2-megagpu-16g" },
      },
      ["us-east1-c"] = { gpus = { "nvidia-h100-mega-80gb" } },
      ["us-east1-d"] = { gpus = {} },
    }, document.gke_zones)
    assert.equal("2027-02-01", document.gke_zone_table.date)
    assert.same(QUOTAS, document.gke_quotas)
  end)

  it("is not written from an unknown machine type or another page", function()
    assert.matches('"G9" is not in', select(2, generate_zones((PAGE:gsub("G2", "G9")))))
    assert.matches("expected the page", select(2, generate_zones "<html></html>"))
  end)
end)
