-- Builds minimal ELF files that contain GPU code, with the layout that nvcc produces.
local elf = { X86_64 = 62, AARCH64 = 183 }

local EM_CUDA, ELF_HEADER_SIZE = 190, 64
local SHT_PROGBITS, SHT_STRTAB, SHT_DYNAMIC, SHT_NOTE, SHF_EXECINSTR = 1, 3, 6, 7, 4
local ET_DYN, SECTION_HEADER_SIZE = 3, 64
local FATBIN_MAGIC, FATBIN_VERSION, FATBIN_HEADER_SIZE = 0xBA55ED50, 1, 16
local PTX_ENTRY_KIND, CUBIN_ENTRY_KIND, ENTRY_VERSION, ENTRY_HEADER_SIZE = 1, 2, 0x101, 64
local EMPTY_CUBIN_SIZE, KERNEL_CUBIN_SIZE = 872, 3240
local LINUX_64_BIT_FLAGS = 0x11
local ENTRY_FLAGS = { [""] = 0, a = 0x100000, f = 0x200000, lz4 = 0x2000, zstd = 0x8000 }

-- Returns the bytes of an ELF file. Each of `sections` has `name` and `bytes`, and optionally
-- `type`, `flags` and `link`.
function elf.build_file(sections, machine, elf_version)
  local all_sections = { { name = "", bytes = "", type = 0 }, table.unpack(sections) }
  local string_table, section_names = { name = ".shstrtab", type = SHT_STRTAB }, ""
  all_sections[#all_sections + 1] = string_table
  local name_offsets = {}
  for index, section in ipairs(all_sections) do
    name_offsets[index], section_names = #section_names, section_names .. section.name .. "\0"
  end
  string_table.bytes = section_names
  local section_bodies, section_headers, offset = {}, {}, ELF_HEADER_SIZE
  for index, section in ipairs(all_sections) do
    section_bodies[index] = section.bytes
    section_headers[index] = ("<I4I4I8I8"):pack(
      name_offsets[index],
      section.type or SHT_PROGBITS,
      section.flags or 0,
      0
    ) .. ("<I8I8I4I4I8I8"):pack(offset, #section.bytes, section.link or 0, 0, 1, 0)
    offset = offset + #section.bytes
  end
  return ("<c16I2I2I4"):pack("\127ELF\2\1\1", ET_DYN, machine or elf.X86_64, elf_version or 1)
    .. ("<I8I8I8I4I2I2I2I2I2I2"):pack(
      0,
      0,
      offset,
      0,
      ELF_HEADER_SIZE,
      0,
      0,
      SECTION_HEADER_SIZE,
      #all_sections,
      #all_sections - 1
    )
    .. table.concat(section_bodies)
    .. table.concat(section_headers)
end

local function build_cubin(module)
  local sections = {}
  if not module.has_no_kernel then
    sections[1] = { name = ".text.k", bytes = "\0", flags = SHF_EXECINSTR }
  end
  if module.toolkit_release then
    local text = ("\0ptxas\0Cuda compilation tools, release %s, V%s.1\0"):format(
      module.toolkit_release,
      module.toolkit_release
    )
    sections[#sections + 1] = { name = ".note.nv.tkinfo", type = SHT_NOTE, bytes = text }
  end
  return elf.build_file(sections, EM_CUDA, module.elf_version)
end

local function build_entry(target, module)
  local kind, capability, suffix = target:match "^(%l+)_(%d+)(%l?)$"
  local is_ptx = kind == "compute"
  local payload = (is_ptx or module.compression) and "unread" or build_cubin(module)
  local format_version = is_ptx and (module.ptx_isa_version or { 7, 0 })
    or { 1, module.cubin_format or 7 }
  local flags = LINUX_64_BIT_FLAGS | ENTRY_FLAGS[suffix] | ENTRY_FLAGS[module.compression or ""]
  local uncompressed_size = module.compression
      and (module.has_no_kernel and EMPTY_CUBIN_SIZE or KERNEL_CUBIN_SIZE)
    or 0
  return ("<I2I2I4I8I8"):pack(
    is_ptx and PTX_ENTRY_KIND or CUBIN_ENTRY_KIND,
    ENTRY_VERSION,
    ENTRY_HEADER_SIZE,
    #payload,
    0
  ) .. ("<I2I2I4I8I8I8I8"):pack(
    format_version[2],
    format_version[1],
    capability,
    0,
    flags,
    0,
    uncompressed_size
  ) .. payload
end

-- Returns the fatbin container of `module`, a list of targets such as "sm_80". Optional fields:
-- `ptx_isa_version`, `toolkit_release`, `elf_version` (124 for CUDA 12.4), `cubin_format`,
-- `compression` ("lz4" or "zstd") and `has_no_kernel`.
function elf.build_container(module)
  local entries = {}
  for index, target in ipairs(module) do
    entries[index] = build_entry(target, module)
  end
  local bytes = table.concat(entries)
  return ("<I4I2I2I8"):pack(FATBIN_MAGIC, FATBIN_VERSION, FATBIN_HEADER_SIZE, #bytes) .. bytes
end

local function build_code_section(name, modules, padding)
  local containers = {}
  for index, module in ipairs(modules) do
    containers[index] = elf.build_container(module)
  end
  return { name = name, bytes = table.concat(containers, ("\0"):rep(padding or 0)) }
end

-- Returns the bytes of `program`, a list of modules. Optional fields: `machine`,
-- `needed_library` (DT_NEEDED), `padding_bytes` (between containers) and `relocatable_modules`.
function elf.build_program(program)
  local sections = {
    {
      name = ".dynstr",
      type = SHT_STRTAB,
      bytes = "\0" .. (program.needed_library or "libc.so.6") .. "\0",
    },
    { name = ".dynamic", type = SHT_DYNAMIC, link = 1, bytes = ("<I8I8I8I8"):pack(1, 1, 0, 0) },
    build_code_section(".nv_fatbin", program, program.padding_bytes),
    program.relocatable_modules
      and build_code_section("__nv_relfatbin", program.relocatable_modules),
  }
  return elf.build_file(sections, program.machine)
end

return elf
