local accel = require "accel"

local function parse_targets(archs, cuda_version)
  return table.concat(accel.fit({ archs = archs, cuda = cuda_version }, { gpu = "l4" }).archs, " ")
end

local function define_parse_tests(rows)
  for _, row in ipairs(rows) do
    local archs, expected_targets = table.unpack(row)
    it(
      "parses " .. archs,
      function() assert.equal(expected_targets, parse_targets(archs, row.cuda_version)) end
    )
  end
end

-- stylua: ignore start
describe("TORCH_CUDA_ARCH_LIST", function()
  define_parse_tests {
    { "8.0 9.0+PTX", "sm_80 sm_90 compute_90" },
    { "9.0a;7.5; 12.0+PTX;", "sm_75 sm_90a sm_120 compute_120" },
    { "Turing;Ampere", "sm_75 sm_80 sm_86 compute_75 compute_86" },
    { "Ampere+Tegra", "sm_87" },
    { 'export TORCH_CUDA_ARCH_LIST="8.0;8.0;10.0f"', "sm_80 sm_100f" },
  }

  it("parses a Lua list that includes numbers", function()
    assert.equal("sm_80 sm_86 sm_90 compute_90", parse_targets { 8.0, 8.6, "9.0+PTX" })
  end)
end)

describe("CMake's CUDA_ARCHITECTURES", function()
  define_parse_tests {
    { "75;86-real;90-virtual", "sm_75 sm_86 compute_75 compute_90" },
    { "-DCMAKE_CUDA_ARCHITECTURES=90a-real;100", "sm_90a sm_100 compute_100" },
    { "all-major", "sm_75 sm_80 sm_90 sm_100 sm_110 sm_120 compute_120", cuda_version = "13.0" },
    { "all-major", "sm_50 sm_60 sm_70 sm_80 sm_90 compute_90", cuda_version = "12.4" },
  }
end)

describe("the list that PyTorch prints", function()
  define_parse_tests {
    { "['sm_75', 'sm_90a', 'sm_120', 'compute_120']", "sm_75 sm_90a sm_120 compute_120" },
    { "sm_50 sm_86", "sm_50 sm_86" },
  }
end)

describe("nvcc's flags", function()
  define_parse_tests {
    { "-gencode arch=compute_80,code=sm_86", "sm_86" },
    { "-gencode=arch=compute_80,code=compute_80", "compute_80" },
    { "-gencode arch=compute_80,code=[sm_80,compute_80]", "sm_80 compute_80" },
    { [[--generate-code arch=compute_80,code=\"sm_80,sm_86\"]], "sm_80 sm_86" },
    { "-gencode;arch=compute_75,code=sm_75;-gencode;arch=compute_90,code=sm_90", "sm_75 sm_90" },
    { "nvcc -O3 -arch=sm_80 \\\n  -o app smooth.cu", "sm_80 compute_80" },
    { "-arch sm_90a", "sm_90a compute_90 compute_90a" },
    { "-arch=compute_80 -code=sm_86,compute_80", "sm_86 compute_80" },
    { "-arch=sm_80 -arch=sm_90", "sm_90 compute_90" },
    { "-gencode arch=compute_100f,code=sm_103", "sm_103f" },
    { "-gencode arch=compute_80,code=[lto_80,sm_80]", "sm_80" },
  }
end)

describe("an invalid target list", function()
  for text, expected_message in pairs {
    ["8.0 sm80"] = '"sm80" is not a CUDA target',
    ["8,0"] = '"8" is not a CUDA target',
    ["8.0-real"] = '"8.0-real" is not a CUDA target',
    ["8.5"] = "is not in the catalog",
    ["8.0a"] = 'capability 8.0 has no "a" target',
    ["Amprere"] = "did you mean Ampere?",
    ["native"] = "the machine that did the build",
    ["-arch=all"] = "specify the toolkit",
    ["-O3"] = "names no CUDA target",
    [" "] = "names no CUDA target",
    ["-gencode arch=compute_80"] = "has no code after it",
    ["-gencode arch=compute_80,code=[sm_80,sm86]"] = '"sm86" is not a CUDA target',
    ["-gencode arch=compute_90,code=sm_80"] = "not code that nvcc generates from compute_90",
    ["-gencode arch=compute_80,code=compute_90"] = "not code that nvcc generates",
    ["-gencode arch=compute_90a,code=sm_90"] = "not code that nvcc generates",
    ["-gencode arch=compute_100f,code=sm_120"] = "not code that nvcc generates",
    ["-code=sm_80"] = "needs an -arch",
    ["-arch=sm_80 -ach=sm_90"] = '"sm_90" is not preceded by -arch',
  } do
    it("rejects " .. text, function()
      assert.error_matches(function() parse_targets(text) end, expected_message, 1, true)
    end)
  end
end)
-- stylua: ignore end
