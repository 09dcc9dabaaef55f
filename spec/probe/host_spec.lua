local machines = require "spec.probe.machines"
local probe = require "spec.probe.probe"
local mock = require "spec.probe.mock"

local function run_host(test_case, failures)
  local machine = machines.make_server("h100", 2, { failures = failures })
  return mock.with_driver(
    machine,
    function(setup_command) return probe.run_host(setup_command, test_case) end
  )
end

describe("a host program that calls probe", function()
  it(
    "can still use CUDA, and so can its children",
    function() assert.equal("devices 2, loaded 0, unreaped 0, child 0, self 0", run_host "later") end
  )

  it(
    "keeps CUDA for its children when it has only loaded the library",
    function() assert.equal("devices 2, loaded 1, unreaped 0, child 0, self 0", run_host "loaded") end
  )

  it(
    "is probed in-process once it has initialised CUDA",
    function() assert.equal("self 0, devices 2, forks 1, child 3", run_host "cuda-first") end
  )

  it(
    "does not fork once it has initialised NVML too",
    function() assert.equal("nvml 0, self 0, devices 2, forks 0, child 3", run_host "both-first") end
  )

  for failure, expected_device_count in pairs { [false] = 2, crash = -1, exit = -1 } do
    it(
      ("keeps its signal handlers and buffered output isolated (%s)"):format(
        failure or "no failure"
      ),
      function()
        local expected = ("unflushed, devices %d, kept 4, ran 0"):format(expected_device_count)
        assert.equal(expected, run_host("handlers", { cuInit = failure or nil }))
      end
    )
  end

  it(
    "may probe from several threads concurrently",
    function() assert.equal("devices 2 2 2 2", run_host "threads") end
  )

  it(
    "may have closed its standard streams",
    function() assert.equal("devices 2", run_host "daemon") end
  )

  it(
    "leaks no child process, descriptor or memory at any allocation failure",
    function()
      assert.equal(
        "refused some, then devices 2, unreaped 0, descriptors 0, blocks 0",
        run_host "allocation-failure"
      )
    end
  )
end)
