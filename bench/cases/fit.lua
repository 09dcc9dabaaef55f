-- fit, find and mig. Only --binary has a baseline: cuobjdump, which lists the same targets.
local elf = require "spec.probe.binary.elf"

local AS_OF = "2027-01-04"
local WORKLOAD_FLAGS = "--memory 20GiB --cuda 12.8 --archs '8.0 9.0+PTX' --as-of " .. AS_OF
local LUA_WORKLOAD = '{ memory = "20GiB", cuda = "12.8", archs = "8.0 9.0+PTX" }'
local LUA_OPTIONS = ('{ as_of = "%s" }'):format(AS_OF)

local REPORT_PATH = "spec/fixtures/probe/log/collect-env.txt"

-- `variant` names a second query of the same operation.
local OPERATIONS = {
  {
    name = "fit",
    cli_arguments = "--gpu l4 --driver r570 " .. WORKLOAD_FLAGS,
    lua_arguments = LUA_WORKLOAD .. ', { gpu = "l4", driver = "r570" }, ' .. LUA_OPTIONS,
    call_count = 10000,
  },
  {
    name = "fit",
    variant = "torch",
    cli_arguments = "--torch 2.6.0+cu124 --gpu 'RTX 5070 Ti' --driver r580",
    expected_status = 1,
    lua_arguments = '{ torch = "2.6.0+cu124" }, { gpu = "RTX 5070 Ti", driver = "r580" }',
    call_count = 1000,
  },
  {
    name = "fit",
    variant = "report",
    cli_arguments = "--from " .. REPORT_PATH,
    lua_arguments = ('{}, accel.probe { from = "%s" }'):format(REPORT_PATH),
    call_count = 1000,
  },
  {
    name = "find",
    variant = "total-memory",
    cli_arguments = "--total-memory 160GiB --as-of " .. AS_OF,
    lua_arguments = '{ total_memory = "160GiB" }, ' .. LUA_OPTIONS,
    call_count = 100,
  },
  {
    name = "find",
    cli_arguments = WORKLOAD_FLAGS,
    lua_arguments = LUA_WORKLOAD .. ", " .. LUA_OPTIONS,
    call_count = 100,
  },
  {
    name = "find",
    variant = "region",
    cli_arguments = "--memory 20GiB --region us-central1 --as-of " .. AS_OF,
    lua_arguments = ('{ memory = "20GiB" }, { region = "us-central1", as_of = "%s" }'):format(
      AS_OF
    ),
    call_count = 100,
  },
  {
    name = "mig",
    cli_arguments = "a100-40gb 3g 2g 2g",
    lua_arguments = '"a100-40gb", { "3g", "2g", "2g" }',
    call_count = 10000,
  },
}

local function measure_operations(bench)
  for _, operation in ipairs(OPERATIONS) do
    local command = ("accel %s %s"):format(operation.name, operation.cli_arguments)
    local label = operation.name .. (operation.variant and " (" .. operation.variant .. ")" or "")
    bench.compare_commands {
      name = label .. ", command",
      accel_command = command,
      expected_status = operation.expected_status,
      reference = bench.lua_startup_reference,
    }
    local loop_format =
      [[lua5.4 -e 'local accel = require "accel" for _ = 1, %d do accel.%s(%s) end']]
    bench.compare_commands {
      name = ("%s, %d calls from Lua"):format(label, operation.call_count),
      accel_command = loop_format:format(
        operation.call_count,
        operation.name,
        operation.lua_arguments
      ),
    }
    bench.compare_commands {
      name = ("%s, %d calls from C"):format(label, operation.call_count),
      accel_command = ("%s/fit %s %d %s"):format(
        bench.program_directory,
        operation.variant or operation.name,
        operation.call_count,
        AS_OF
      ),
    }
  end
end

local function measure_pools(bench)
  local function make_command(count)
    return ("accel fit %s %s"):format(bench.generate_pools(count), WORKLOAD_FLAGS)
  end
  local check_command = ("accel check %s --as-of %s"):format(bench.generate_pools(20000), AS_OF)
  bench.compare_commands {
    name = "fit, 20000 pools",
    accel_command = make_command(20000),
    expected_status = 1,
    reference = { name = "accel check", command = check_command, expected_status = 1 },
  }
  bench.measure_scaling {
    name = "fit on pools",
    base_size = 2000,
    expected_status = 1,
    make_command = make_command,
  }
end

local function measure_binaries(bench)
  local function make_command(path)
    return "accel fit --gpu h100-80gb --driver r620 --binary " .. path
  end
  local nvcc, cuobjdump =
    bench.external_tools.find_program("nvcc", "nvcc13"),
    bench.external_tools.find_program "cuobjdump"
  if nvcc and cuobjdump then
    local source_path =
      bench.write_input("fit/k.cu", "echo '__global__ void k() {} void f() { k<<<1, 1>>>(); }'")
    local object_path = source_path:gsub("cu$", "o")
    bench.run_command(
      ("%s -c -arch=all-major -Xcompiler -fPIC %s -o %s"):format(nvcc, source_path, object_path)
    )
    for _, module_count in ipairs { 1, 2000 } do
      local library_path = source_path:gsub("k.cu$", module_count .. ".so")
      local link_format = "cc -shared -Wl,-z,muldefs -o %s $(yes %s | head -n %d)"
      bench.run_command(link_format:format(library_path, object_path, module_count))
      bench.compare_commands {
        name = ("--binary, %d x 8 targets by nvcc"):format(module_count),
        accel_command = make_command(library_path),
        max_time_ratio = module_count > 1 and 0.5 or nil, -- With one module, process startup dominates.
        reference = {
          name = "cuobjdump",
          command = cuobjdump .. " --list-elf --list-ptx " .. library_path,
        },
      }
    end
  else
    bench.report_skipped("--binary", "nvcc or cuobjdump is not installed; run `make setup bench`")
  end

  local elf_bytes = elf.build_program { { "sm_80", "sm_90", toolkit_release = "13.0" } }
  bench.measure_scaling {
    name = "--binary on a directory of files",
    base_size = 100,
    make_command = function(count)
      local first_path = bench.write_input(
        ("fit/%d/0.so"):format(count),
        function(output) output:write(elf_bytes) end
      )
      local directory = first_path:match "^(.*)/"
      bench.run_command(("cd %s && seq %d | xargs -I N cp 0.so N.so"):format(directory, count - 1))
      return make_command(directory)
    end,
  }
end

return function(bench)
  measure_operations(bench)
  measure_pools(bench)
  measure_binaries(bench)
end
