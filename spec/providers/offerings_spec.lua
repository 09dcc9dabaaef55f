-- Runs the rules over the whole catalog, with expected values computed from the data files.
local accel = require "accel"
local cjson = require "cjson"
local offerings = require "spec.support.offerings"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local gke, deadline = accel.gke, accel.deadline
local OPTIONS = { as_of = offerings.AS_OF }

local function read_catalog(provider)
  return cjson.decode(utils.readfile("data/" .. provider .. ".json"))
end

local function get_errors(pool)
  local findings = assert(accel.check(pool, OPTIONS)).findings
  return tablex.filter(findings, function(finding) return finding.severity == "error" end)
end

describe("every offering passes:", function()
  for provider, constructor in pairs { gke = gke.pool, deadline = deadline.fleet } do
    it(provider, function()
      local pools = {}
      for i, offering in ipairs(offerings.get_pools(provider)) do
        pools[i] = constructor(setmetatable(offering, nil))
      end
      local result = assert(accel.check(pools, OPTIONS))
      assert.is_true(result.ok, tostring(result))
      assert.is_true(#pools > 50)
      assert.are.equal(#pools, result.pools)
    end)
  end
end)

describe("every GPU on every GKE machine", function()
  local catalog = read_catalog "gke"

  local function is_attachable(accelerator, count, machine)
    local limit = accelerator.attachments and accelerator.attachments[tostring(count)]
    if not limit then return false end
    return machine.series == "n1"
      and machine.vcpus <= limit.max_vcpus
      and machine.ram_gib <= limit.max_ram_gib
  end

  -- Returns the pool settings that the first suggestion in `hint` changes.
  local function parse_hint(hint)
    local count, machine = hint:match "^(%d+) x %S+ [%a ]+ ([%w-]+)"
    if machine then return { count = tonumber(count), machine = machine } end
    return {
      count = tonumber(hint:match "^set the count to (%d+)"),
      gpu = hint:match "^use (nvidia[%w-]+)",
      machine = hint:match "^use (n1[%w-]+)",
    }
  end

  for gpu, accelerator in tablex.sort(catalog.gke_accelerators) do
    if not accelerator.base and (not accelerator.ends or accelerator.ends > offerings.AS_OF) then
      it(gpu .. " passes where it is offered, and elsewhere applying the hint fixes it", function()
        for machine_name, machine in pairs(catalog.gke_machines) do
          for _, count in ipairs { 1, 2, 3, 8, 16 } do
            local pool = gke.pool { gpu = gpu, count = count, machine = machine_name }
            local errors, description = get_errors(pool), ("%d on %s"):format(count, machine_name)
            local is_built_in = machine.accelerator == gpu and machine.gpus == count
            assert.are.equal(
              is_built_in or is_attachable(accelerator, count, machine),
              #errors == 0,
              description
            )
            if #errors == 1 and errors[1].rule ~= "gke-gpu-count" then
              assert.are.same({}, get_errors(pool:with(parse_hint(errors[1].hint))), description)
            end
          end
        end
      end)
    end
  end
end)

describe("a fleet of every shape", function()
  local catalog = read_catalog "deadline"

  local function list_matching_instances(gpu, count, max_vcpus, min_ram_gib)
    local instance_types = {}
    for name, instance in tablex.sort(catalog.deadline_instances) do
      local fits = instance.gpus == count
        and instance.vcpus <= max_vcpus
        and instance.ram_gib >= min_ram_gib
      if fits and catalog.deadline_families[instance.family].accelerator == gpu then
        table.insert(instance_types, name)
      end
    end
    return instance_types
  end

  for gpu in tablex.sort(catalog.deadline_accelerators) do
    it(gpu .. " launches exactly the matching types, and is rejected if none matches", function()
      for _, count in ipairs { 1, 2, 4, 8 } do
        for _, max_vcpus in ipairs { 2, 8, 48, 192 } do
          for _, min_ram_gib in ipairs { 1, 64, 512 } do
            local vcpu_range = { min = 1, max = max_vcpus }
            local fleet = deadline.fleet {
              gpu = gpu,
              count = count,
              vcpus = vcpu_range,
              ram = min_ram_gib .. "GiB",
            }
            local summary = assert(accel.show(fleet, OPTIONS)).pools[1]
            local instance_types = tablex.imap(
              function(shape) return shape.machine end,
              summary.shapes
            )
            table.sort(instance_types)
            assert.are.same(
              list_matching_instances(gpu, count, max_vcpus, min_ram_gib),
              instance_types
            )
            assert.are.equal(#instance_types > 0, summary.ok)
          end
        end
      end
    end)
  end
end)
