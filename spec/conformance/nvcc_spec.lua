-- Compiles programs with nvcc. cuobjdump lists their targets, which are the expected values for
-- accel's parsing of both the binaries and the flags.
local accel = require "accel"
local external_tools = require "spec.support.external_tools"
local shell = require "spec.support.shell"
local support = require "spec.rules.fit.support"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local CUDA_SOURCE = [[
__global__ void twice(float *x) { x[threadIdx.x] *= 2; }
int main() { twice<<<1, 1>>>(0); }
]]
local CMAKE_LISTS = [[
cmake_minimum_required(VERSION 4.4)
project(k CUDA)
add_executable(app k.cu)
]]

local function find_tool(program, package_name)
  return utils.quote_arg(
    assert(external_tools.find_program(program, package_name), "run `make setup conformance`")
  )
end

local directory
lazy_setup(function()
  directory = shell.make_temp_directory()
  assert(utils.writefile(directory .. "/k.cu", CUDA_SOURCE))
  assert(utils.writefile(directory .. "/CMakeLists.txt", CMAKE_LISTS))
end)
lazy_teardown(function() shell.remove_tree(directory) end)

local function sort_unique(list)
  local unique_items = tablex.keys(tablex.makeset(list))
  table.sort(unique_items)
  return unique_items
end

local function dump_targets(file)
  local targets, cuobjdump = {}, find_tool "cuobjdump"
  for prefix, flag in pairs { sm_ = "--dump-elf-symbols", compute_ = "--dump-ptx" } do
    local text = shell.get_output(directory, ("%s %s %s"):format(cuobjdump, flag, file))
    local kind = prefix == "sm_" and "elf" or "ptx"
    for target in text:gmatch("Fatbin " .. kind .. " code:%s+=+%s+arch = sm_(%w+)") do
      targets[#targets + 1] = prefix .. target
    end
  end
  return sort_unique(targets)
end

local function fit_binary(file, gpu, driver)
  local target = { gpu = gpu or "h100-80gb", driver = driver or "r620" }
  return assert(
    accel.fit({ binary = directory .. "/" .. file }, target, support.FIXED_DATE_OPTIONS)
  )
end

local function parse_archs(archs, cuda_version)
  return sort_unique(accel.fit({ archs = archs, cuda = cuda_version }, { gpu = "l4" }).archs)
end

for package_name, cuda_version in pairs { nvcc12 = "12.9", nvcc13 = "13.0" } do
  describe("nvcc " .. cuda_version, function()
    local function run_nvcc(flags)
      shell.get_output(directory, ("%s %s"):format(find_tool("nvcc", package_name), flags))
    end

    for _, flags in ipairs {
      "-arch=sm_80",
      "-arch=compute_86",
      "-arch=sm_90a",
      "-arch=compute_90a",
      "-arch=sm_100f",
      "-arch=all",
      "-arch=all-major",
      "-arch=compute_80 -code=sm_86,compute_80",
      "-arch=sm_75 -gencode arch=compute_90,code=sm_90",
      "-gencode arch=compute_80,code=[sm_80,compute_80] -gencode arch=compute_120,code=sm_120a",
      "-gencode arch=compute_100f,code=sm_103",
    } do
      it("builds the targets that accel parses from " .. flags, function()
        run_nvcc("k.cu -o app " .. flags)
        local expected_targets, binary = dump_targets "app", fit_binary("app").binaries[1]
        assert.is_true(#expected_targets > 0)
        assert.same(expected_targets, sort_unique(binary.archs))
        assert.same(expected_targets, parse_archs(flags, cuda_version))
        assert.equal(cuda_version, binary.cuda)
        assert.equal(
          shell.get_output(".", "uname -m"):find "x86" and "x86_64" or "arm64",
          binary.cpu
        )
      end)
    end

    it("rejects the same pairs of arch and code as accel", function()
      local targets = utils.split "80 86 90 90a 100 100a 100f 103 103a 103f 120f"
      for _, arch in ipairs(targets) do
        for _, target in ipairs(targets) do
          for _, kind in ipairs { "sm", "compute" } do
            local flags = ("-gencode arch=compute_%s,code=%s_%s"):format(arch, kind, target)
            local compiled = shell.run(
              directory,
              ("%s -fatbin k.cu %s"):format(find_tool("nvcc", package_name), flags)
            )
            assert.equal(compiled or false, (pcall(parse_archs, flags)), flags)
          end
        end
      end
    end)

    it("builds the targets that accel parses from CMAKE_CUDA_ARCHITECTURES", function()
      local architectures = "75;86-real;90-virtual;90a-real"
      local script = "rm -rf out; CUDACXX=%s %s -B out -DCMAKE_CUDA_ARCHITECTURES='%s'; make -C out"
      shell.get_output(
        directory,
        script:format(find_tool("nvcc", package_name), find_tool "cmake", architectures)
      )
      assert.same(dump_targets "out/app", parse_archs(architectures))
    end)

    it("links an empty cubin for another GPU, with or without compression", function()
      run_nvcc "-c k.cu -gencode arch=compute_80,code=sm_80"
      for _, compression_flag in ipairs { "", "--compress-mode=size", "-Xfatbin=-compress-all" } do
        run_nvcc("k.o -o app -arch=sm_90 " .. compression_flag)
        assert.same({ "sm_80", "sm_90" }, dump_targets "app")
        assert.same({ "fails", "error fit-no-image" }, support.summarize_result(fit_binary "app"))
      end
    end)

    it("builds a stripped, compressed library whose major CUDA version is detected", function()
      local flags = "-shared -Xcompiler -fPIC -Xlinker -s --compress-mode=size -cudart shared"
      run_nvcc("k.cu -o k.so -gencode arch=compute_90,code=sm_90 " .. flags)
      local binary = fit_binary("k.so").binaries[1]
      assert.same({ cuda_version:match "%d+", { "sm_90" } }, { binary.cuda, binary.archs })
      assert.equal("fails", fit_binary("k.so", nil, "r535").verdict)
    end)

    it("keeps relocatable PTX for the driver to link", function()
      run_nvcc "k.cu -o app -rdc=true -arch=sm_80"
      assert.equal("compute_80", fit_binary("app").targets[1].image)
      run_nvcc "k.cu -o app -rdc=true -gencode arch=compute_80,code=sm_80"
      assert.equal("fails", fit_binary("app").verdict)
    end)

    it("builds a program that is rejected after truncation", function()
      run_nvcc "k.cu -o app"
      shell.get_output(directory, "truncate --size=-4096 app")
      assert.error_matches(function() fit_binary "app" end, "truncated")
    end)
  end)
end
