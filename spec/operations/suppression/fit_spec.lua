-- The option, a pool's `ignore` and a comment have the same effect on a fit.
local accel = require "accel"
local definition = require "spec.support.definition"
local files = require "spec.support.files"
local support = require "spec.rules.fit.support"

local function run_on_file(operation, name, text, ignore)
  return files.with_directory(
    { [name] = text },
    function(directory)
      return assert(
        operation(directory .. "/" .. name, { as_of = definition.as_of, ignore = ignore })
      )
    end
  )
end

local function fit_pool_workload(path, options) return accel.fit(nil, path, options) end

describe("a suppressed fit rule", function()
  for rule_id, unclosed_constructor in pairs {
    ["fit-memory"] = 'gke.pool{ gpu = "l4", workload = { memory = "40GiB" }',
    ["fit-count"] = 'gke.pool{ gpu = "l4", workload = { count = 2 }',
    ["fit-feature"] = 'deadline.fleet{ gpu = "a10g", workload = { needs = "fp8" }',
    ["fit-driver-bound"] = 'deadline.fleet{ gpu = "a10g", workload = { max_driver = "r535" }',
    ["fit-no-device"] = "deadline.fleet{ customer_managed = true, workload = { count = 1 }",
  } do
    local text = definition.prelude .. "\nreturn " .. unclosed_constructor

    it("does not affect the verdict, with any suppression method: " .. rule_id, function()
      local unsuppressed_result = run_on_file(fit_pool_workload, "a.lua", text .. " }")
      assert.same({ "fails", "error " .. rule_id }, support.summarize_result(unsuppressed_result))
      for _, suppression_arguments in ipairs {
        { text .. " }", rule_id },
        { text .. (', ignore = { "%s" } }'):format(rule_id) },
        { text .. " } -- accel-ignore: " .. rule_id },
      } do
        local result = run_on_file(fit_pool_workload, "a.lua", table.unpack(suppression_arguments))
        assert.same({ "runs" }, support.summarize_result(result))
        assert.same({ true, "runs" }, { result.ok, result.targets[1].verdict })
        assert.same(
          {},
          run_on_file(accel.check, "a.lua", table.unpack(suppression_arguments)).findings
        )
      end
    end)
  end

  it("is suppressed only on the comment's line", function()
    local text = [[
configuration:
  serviceManagedEc2:
    instanceMarketOptions: { type: spot }
    instanceCapabilities:
      vCpuCount: { min: 4 }
      memoryMiB: { min: 16384 }
      osFamily: LINUX
      cpuArchitectureType: x86_64
      acceleratorCapabilities:
        count: { min: 1, max: 1 }
        selections:
          - name: t4 # accel-ignore: fit-memory
          - name: a10g
]]
    local function fit_30_gib(path, options) return accel.fit({ memory = "30GiB" }, path, options) end
    local result = run_on_file(fit_30_gib, "a.yaml", text)
    assert.same({ "runs", "fails" }, support.get_field_values(result.targets, "verdict"))
    assert.same({ "fails", "error fit-memory" }, support.summarize_result(result))
  end)
end)
