local accel = require "accel"
local dir = require "pl.dir"
local elf = require "spec.probe.binary.elf"
local path = require "pl.path"
local shell = require "spec.support.shell"
local support = require "spec.rules.fit.support"
local utils = require "pl.utils"

local summarize_result, get_finding_text = support.summarize_result, support.get_finding_text
local NO_IMAGE_ERROR, OLD_DRIVER_ERROR = "error fit-no-image", "error fit-driver-cuda"

local directory
before_each(function() directory = shell.make_temp_directory() end)
after_each(function() shell.remove_tree(directory) end)

-- `bytes_or_program` is a byte string, or a program description for elf.build_program.
local function write_file(name, bytes_or_program)
  local file_path = path.join(directory, name)
  dir.makepath(path.dirname(file_path))
  assert(
    utils.writefile(
      file_path,
      type(bytes_or_program) == "table" and elf.build_program(bytes_or_program) or bytes_or_program,
      true
    )
  )
  return file_path
end

local function fit_binary(binary, gpu, driver, cuda)
  local target = { gpu = gpu or "l4", driver = driver or "r580" }
  return accel.fit({ binary = binary, cuda = cuda }, target, support.FIXED_DATE_OPTIONS)
end

local function fit_program(program, ...) return fit_binary(write_file("app", program), ...) end

local function get_error_text(binary)
  local result, message, code = fit_binary(binary)
  assert.is_nil(result)
  return code .. ": " .. message
end

describe("a binary", function()
  it("reports its targets, CPU architecture and toolkit", function()
    local result = fit_program {
      { "sm_80", "sm_90a", "sm_100f", "compute_90", ptx_isa_version = { 8, 8 } },
      { "sm_86" },
      machine = elf.AARCH64,
      padding_bytes = 24,
    }
    local archs = { "sm_80", "sm_86", "sm_90a", "sm_100f", "compute_90" }
    local expected = { path = directory .. "/app", cpu = "arm64", cuda = "12.9", archs = archs }
    assert.same({ expected }, result.binaries)
  end)

  for expected_cuda, program in pairs {
    ["12.4"] = { { "sm_80", elf_version = 124 }, needed_library = "libcudart.so.12" },
    ["13.0"] = { { "sm_80", toolkit_release = "13.0", cubin_format = 8 } },
    ["13"] = { { "sm_80", compression = "zstd", cubin_format = 8 } },
    ["12"] = { needed_library = "libcudart.so.12" },
    ["11"] = { needed_library = "libcudart.so.11.0" },
    ["10.2"] = { needed_library = "libcudart.so.10.2" },
    ["11.8"] = { needed_library = "libcudart-1a2b3c4d.so.11.8.89" },
  } do
    it(
      "reports CUDA " .. expected_cuda,
      function() assert.equal(expected_cuda, fit_program(program).binaries[1].cuda) end
    )
  end

  it("is only may-run while its toolkit is undetectable and cuda is not set", function()
    local compressed_program = { { "sm_120", compression = "lz4", cubin_format = 8 } }
    assert.same(
      { "may-run", "note fit-unchecked" },
      summarize_result(fit_program(compressed_program, "rtx-5090", "r570"))
    )
    assert.same(
      { "runs" },
      summarize_result(fit_program(compressed_program, "rtx-5090", "r570", "12.8"))
    )
    assert.same(
      { "fails", OLD_DRIVER_ERROR },
      summarize_result(fit_program(compressed_program, "rtx-5090", "r570", "13.0"))
    )
  end)

  it("does not count the empty cubin that the linker adds as an image", function()
    for _, compression in ipairs { false, "lz4", "zstd" } do
      local program = {
        { "sm_75", has_no_kernel = true, compression = compression },
        { "sm_90", elf_version = 128 },
      }
      assert.same({ "fails", NO_IMAGE_ERROR }, summarize_result(fit_program(program, "t4")))
    end
  end)

  it("may run when only some of its modules have an image", function()
    local result = fit_program { { "sm_80", elf_version = 128 }, { "sm_90" }, { "sm_90" } }
    assert.same({ "may-run", "warning fit-no-image" }, summarize_result(result))
    assert.matches("2 of its 3 modules", get_finding_text(result))
    assert.same(
      { "runs" },
      summarize_result(fit_program { { "sm_80", elf_version = 128 }, { "sm_90a" } })
    )
  end)

  it("reports the cubin that most of its modules use as its image", function()
    local program = { { "sm_90a" }, { "sm_80", "sm_90" }, { "sm_80", "sm_90" } }
    assert.equal("sm_90", fit_program(program, "h100-80gb").targets[1].image)
  end)

  it("needs a driver as new as its PTX only if no cubin is compatible", function()
    local program = { { "sm_80", "compute_80", ptx_isa_version = { 8, 7 } } }
    assert.same(
      { "fails", "error fit-ptx" },
      summarize_result(fit_program(program, "h100-80gb", "r550"))
    )
    assert.equal("may-run", fit_program(program, "l4", "r550").verdict)
  end)

  it("needs R550 for zstd, and not for LZ4", function()
    local function fit_compressed(compression)
      return fit_program({ { "sm_80", compression = compression } }, "l4", "r535", "12.2")
    end
    assert.same({ "fails", "error fit-compression" }, summarize_result(fit_compressed "zstd"))
    assert.same({ "runs" }, summarize_result(fit_compressed "lz4"))
  end)

  it("is relinked from relocatable PTX if every object has PTX", function()
    local cubin_module, ptx_module = { "sm_80", elf_version = 128 }, { "sm_80", "compute_80" }
    local function fit_on_h100(program) return fit_program(program, "h100-80gb") end
    assert.equal(
      "compute_80",
      fit_on_h100({ cubin_module, relocatable_modules = { ptx_module } }).targets[1].image
    )
    assert.same({ "runs" }, summarize_result(fit_on_h100 { relocatable_modules = { ptx_module } }))
    assert.same(
      { "fails", NO_IMAGE_ERROR },
      summarize_result(
        fit_on_h100 { cubin_module, relocatable_modules = { ptx_module, cubin_module } }
      )
    )
  end)

  it("must match the machine's CPU architecture and operating system", function()
    local program = write_file("app", { { "compute_80", ptx_isa_version = { 8, 2 } } })
    local fleet = accel.deadline.fleet { name = "f", gpu = "l4", count = 1, os = "windows" }
    assert.matches(
      "x86_64, but the machine runs arm64",
      get_finding_text(fit_binary(program, "orin", "jetpack:6.2"))
    )
    assert.same({ "fails", "error fit-platform" }, summarize_result(fit_binary(program, "gh200")))
    assert.equal(
      "fails",
      accel.fit({ binary = program }, fleet, support.FIXED_DATE_OPTIONS).verdict
    )
  end)

  it("cannot be combined with archs", function()
    local workload = { binary = write_file("app", { { "sm_80" } }), archs = "8.0" }
    assert.error_matches(
      function() accel.fit(workload, { gpu = "l4" }) end,
      "cannot be combined with archs"
    )
  end)
end)

describe("a directory of binaries", function()
  it("reads each file once and skips files without CUDA code", function()
    write_file("pkg/lib/libk.so.1", { { "sm_80", elf_version = 124 } })
    write_file("pkg/lib/libplain.so", {})
    write_file("pkg/__init__.py", "import os\n")
    write_file("pkg/empty", "")
    shell.get_output(
      directory,
      "cd pkg/lib; ln -s libk.so.1 libk.so.2; ln -s .. up; ln -s gone dangling"
    )
    local result = fit_binary(directory)
    assert.same({ "runs" }, summarize_result(result))
    assert.same({ "pkg/lib/libk.so.1" }, support.get_field_values(result.binaries, "path"))
  end)

  it("fails if a file has no image, unless that file targets later GPUs", function()
    write_file("core.so", { { "sm_80", "sm_90", elf_version = 124 } })
    write_file("hopper.so", { { "sm_90a" } })
    assert.same({ "may-run", "warning fit-no-image" }, summarize_result(fit_binary(directory)))
    write_file("old.so", { { "sm_80" } })
    assert.matches(
      "^old.so has no kernel image",
      get_finding_text(fit_binary(directory, "h100-80gb"))
    )
    assert.equal("fails", fit_binary(directory, "h100-80gb").verdict)
  end)

  it("may run when one of its builds for several toolkits does", function()
    write_file("cuda12.so", { { "sm_70", "sm_80", elf_version = 122 } })
    write_file("cuda13.so", { { "sm_80", toolkit_release = "13.0" } })
    assert.same({ "runs" }, summarize_result(fit_binary(directory)))
    assert.matches(
      "CUDA 13 cannot run.*CUDA 12",
      get_finding_text(fit_binary(directory, "l4", "r535"))
    )
    assert.same(
      { "may-run", "warning fit-builds" },
      summarize_result(fit_binary(directory, "v100"))
    )
    assert.same(
      { "fails", OLD_DRIVER_ERROR },
      summarize_result(fit_binary(directory, "t4", "r470"))
    )
  end)

  it("is evaluated by the files for the machine's CPU architecture", function()
    write_file("x86/k.so", { { "sm_80", elf_version = 122 } })
    write_file("arm/k.so", { { "sm_87", elf_version = 122 }, machine = elf.AARCH64 })
    assert.same({ "runs" }, summarize_result(fit_binary(directory, "orin", "jetpack:6.2")))
  end)
end)

describe("an invalid binary", function()
  local ELF_OFFSETS =
    { class = 4, section_table = 40, section_header_size = 58, string_table_index = 62 }
  local FATBIN_OFFSETS =
    { size = 8, entry_header_size = 20, entry_payload_size = 24, entry_capability = 44 }
  local valid_binary = elf.build_program { { "sm_80", "compute_80" } }
  local container_offset = valid_binary:find("\x50\xED\x55\xBA", 1, true) - 1
  local function patch_binary(offset, format, value)
    local bytes = format:pack(value)
    return valid_binary:sub(1, offset) .. bytes .. valid_binary:sub(offset + #bytes + 1)
  end

  for expected_message, bytes in pairs {
    ["unzip it"] = "PK\3\4",
    ["the program that links it"] = "!<arch>\n",
    ["for a Windows program"] = "MZ\144\0",
    ["the library that the script loads"] = "#!/bin/sh\n",
    ["is not an ELF"] = "",
    ["found no CUDA code"] = elf.build_program {},
    ["an invalid word size"] = patch_binary(ELF_OFFSETS.class, "B", 9),
    ["has been stripped"] = patch_binary(ELF_OFFSETS.section_table, "<I8", 0),
    ["table extends past the end of the file"] = patch_binary(
      ELF_OFFSETS.section_table,
      "<i8",
      -64
    ),
    ["the wrong size"] = patch_binary(ELF_OFFSETS.section_header_size, "<I2", 40),
    ["have no names"] = patch_binary(ELF_OFFSETS.string_table_index, "<I2", 99),
    ["no valid fatbin header"] = patch_binary(container_offset, "B", 1),
    ["past the end of its section"] = patch_binary(
      container_offset + FATBIN_OFFSETS.size,
      "<i8",
      -16
    ),
    ["an invalid header"] = patch_binary(
      container_offset + FATBIN_OFFSETS.entry_header_size,
      "<I4",
      0
    ),
    ["past the end of its module"] = patch_binary(
      container_offset + FATBIN_OFFSETS.entry_payload_size,
      "<i8",
      -64
    ),
    ["an invalid target"] = patch_binary(
      container_offset + FATBIN_OFFSETS.entry_capability,
      "<I4",
      1 << 31
    ),
  } do
    it(
      "is rejected with: " .. expected_message,
      function()
        assert.matches("^invalid: .*" .. expected_message, get_error_text(write_file("app", bytes)))
      end
    )
  end

  it("is rejected when truncated at any offset", function()
    for size = 0, #valid_binary - 1 do
      assert.matches("^invalid: ", get_error_text(write_file("app", valid_binary:sub(1, size))))
    end
  end)

  it("is rejected inside a directory too", function()
    write_file("good.so", valid_binary)
    write_file("truncated.so", valid_binary:sub(1, -9))
    assert.matches("truncated.so.*may be truncated", get_error_text(directory))
  end)

  it("is rejected above the target limit", function()
    local module = {}
    for index = 1, 257 do
      module[index] = "sm_" .. 10 + index
    end
    assert.matches("limit of 256 targets", get_error_text(write_file("app", { module })))
  end)

  it("is rejected if it is missing or a FIFO", function()
    assert.matches("^io: .*No such file", get_error_text(directory .. "/absent"))
    shell.get_output(directory, "mkfifo pipe")
    assert.matches("^io: .*neither a file nor a directory", get_error_text(directory .. "/pipe"))
  end)
end)
