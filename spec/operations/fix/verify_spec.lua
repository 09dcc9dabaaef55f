-- Which edits `check --fix` keeps after it has checked them in memory.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local fix = require "spec.support.fix"

local UNSAFE = { ".", "--unsafe-fixes" }
local T4, V100 = '"nvidia-tesla-t4"', '"nvidia-tesla-v100"'
local CHANGES_B = '^it would change the pool "b" in .*, which does not have this finding$'

-- A machine has up to 4 T4s, or up to 8 V100s.
local COUNT_LOCAL = "locals {\n  count = 8\n}\n"
local POOL_A = fix.make_resource("a", T4, "local.count")
local POOL_B = fix.make_resource("b", V100, "local.count")

local function replace(text, old, new)
  local start, stop = assert(text:find(old, 1, true))
  return text:sub(1, start - 1) .. new .. text:sub(stop + 1)
end

local function make_cpu_pool(name, attribute)
  return ([[
resource "google_container_node_pool" "%s" {
  name    = "%s"
  cluster = "main"
  %s
  node_config {
    machine_type = "e2-standard-4"
  }
}
]]):format(name, name, attribute)
end

describe("check --fix, on a shared literal,", function()
  it("applies one edit if each pool that uses it has the finding", function()
    local text = COUNT_LOCAL .. POOL_A .. fix.make_resource("b", T4, "local.count")
    local result = fix.assert_outcome {
      files = { ["main.tf"] = text },
      arguments = UNSAFE,
      expected = { ["main.tf"] = replace(text, "count = 8", "count = 4") },
    }
    assert.equal(1, #result.fixes.applied)
  end)

  local ignored = "# accel-ignore: gke-gpu-count\n" .. fix.make_resource("b", T4, "local.count")
  for description, case in pairs {
    ["another pool"] = { POOL_B },
    ["a pool that --pool filters out"] = { POOL_B, { ".", "--unsafe-fixes", "--pool", "a" } },
    ["a disabled pool"] = { replace(POOL_B, "  name", "  count = 0\n  name") },
    ["a pool whose finding is ignored"] = { ignored },
    ["a CPU-only pool"] = { make_cpu_pool("b", "node_count = local.count") },
    ["a value that is computed from it"] = { make_cpu_pool("b", "node_count = local.count * 2") },
    ["a pool that has another fix"] = {
      replace(fix.make_resource("b", V100, "local.count / 2"), "machine_type", "Machine_type"),
      expected_text = fix.make_resource("b", V100, "local.count / 2"),
    },
  } do
    it(
      "keeps it for " .. description,
      function()
        fix.assert_outcome {
          files = { ["main.tf"] = COUNT_LOCAL .. POOL_A, ["b.tf"] = case[1] },
          arguments = case[2] or UNSAFE,
          expected = { ["b.tf"] = case.expected_text },
          reasons = { CHANGES_B },
        }
      end
    )
  end

  it("keeps it if it decides whether a pool exists", function()
    local pool = make_cpu_pool("b", 'for_each = toset(local.count > 4 ? ["x"] : [])')
    fix.assert_outcome {
      files = { ["main.tf"] = COUNT_LOCAL .. POOL_A .. pool },
      arguments = UNSAFE,
      reasons = { '^it would %a+ the pool "b"' },
    }
  end)

  it("keeps it for a job", function()
    local job = [[
resource "kubernetes_manifest" "train" {
  manifest = {
    apiVersion = "apps/v1"
    kind       = "Deployment"
    metadata   = { name = "train" }
    spec = {
      replicas = local.count
      template = { spec = { containers = [
        { name = "main", image = "train", resources = { limits = { "nvidia.com/gpu" = 1 } } },
      ] } }
    }
  }
}
]]
    fix.assert_outcome {
      files = { ["main.tf"] = COUNT_LOCAL .. POOL_A .. job },
      arguments = UNSAFE,
      reasons = { '^it would change the job "train"' },
    }
  end)

  local environments = {
    ["main.tf"] = 'variable "gpu" {}\n'
      .. COUNT_LOCAL
      .. fix.make_resource("b", "var.gpu", "local.count"),
    ["dev.tfvars"] = "gpu = " .. T4,
    ["prod.tfvars"] = "gpu = " .. V100,
  }
  it("keeps it for another environment, even if --var-file selects one", function()
    for _, arguments in ipairs { UNSAFE, { ".", "--unsafe-fixes", "--var-file", "dev.tfvars" } } do
      fix.assert_outcome { files = environments, arguments = arguments, reasons = { "prod.tfvars" } }
    end
  end)

  local call = 'module "pool" {\n  source = "../module"\n  gpu = %s\n}\n'
  it("keeps it for a caller of its module that is not among the inputs", function()
    local contents = {
      ["module/main.tf"] = environments["main.tf"],
      ["dev/main.tf"] = call:format(T4),
      ["prod/main.tf"] = call:format(V100),
    }
    for _, arguments in ipairs {
      { "dev", "--unsafe-fixes" },
      { ".", "--unsafe-fixes", "--exclude", "prod" },
    } do
      fix.assert_outcome { files = contents, arguments = arguments, reasons = { CHANGES_B } }
    end
  end)

  it(
    "keeps it for another caller of a module in a git submodule",
    function()
      fix.assert_outcome {
        files = {
          ["module/.git"] = "gitdir: ../.git/modules/module\n",
          ["module/main.tf"] = 'variable "gpu" { default = "nvidia-tesla-t4" }\n'
            .. COUNT_LOCAL
            .. fix.make_resource("b", "var.gpu", "local.count"),
          ["dev/main.tf"] = call:format(T4),
          ["prod/main.tf"] = call:format(V100),
        },
        arguments = { "dev", "--unsafe-fixes" },
        reasons = { CHANGES_B },
      }
    end
  )

  it(
    "keeps it for a named environment of the project",
    function()
      fix.assert_outcome {
        files = {
          [".accelrc.lua"] = 'return { environments = { dev = "vars/a.tfvars", prod = "vars/b.tfvars" } }',
          ["gke/main.tf"] = environments["main.tf"],
          ["vars/a.tfvars"] = environments["dev.tfvars"],
          ["vars/b.tfvars"] = environments["prod.tfvars"],
        },
        arguments = { "gke", "--unsafe-fixes", "--var-file", "vars/a.tfvars" },
        reasons = { "%(prod%)" },
      }
    end
  )

  it("keeps it if a file of its module cannot be parsed, but not for another module's", function()
    local text = COUNT_LOCAL .. POOL_A
    fix.assert_outcome {
      files = { ["a/main.tf"] = text, ["a/b.tf"] = POOL_B .. "}\n" },
      arguments = UNSAFE,
      reasons = { "^a/b.tf may also use it, and cannot be parsed$" },
    }
    fix.assert_outcome {
      files = { ["a/main.tf"] = text, ["b/b.tf"] = POOL_B .. "}\n" },
      arguments = UNSAFE,
      expected = { ["a/main.tf"] = replace(text, "count = 8", "count = 4") },
    }
  end)

  it("applies neither of two conflicting fixes", function()
    local text = replace(COUNT_LOCAL, "8", "7") .. POOL_A .. POOL_B
    fix.assert_outcome {
      files = { ["main.tf"] = text },
      arguments = UNSAFE,
      reasons = { "^one finding needs 4 here, and another 8$" },
    }
  end)

  it("lets the pool that has the finding compute other values from it", function()
    local text = COUNT_LOCAL
      .. fix.make_resource("a", T4, "local.count", "disk_size_gb = local.count * 50")
    fix.assert_outcome {
      files = { ["main.tf"] = text },
      arguments = UNSAFE,
      expected = { ["main.tf"] = replace(text, "count = 8", "count = 4") },
    }
  end)

  it("edits a module of a Lua definition, unless another pool needs it", function()
    local definition = [[
local accel, base = require "accel", require "base"
return {
  base:with { name = "a" },
  %s
}
]]
    local base = 'return require("accel").gke.pool { gpu = "t4", count = 8 }\n'
    fix.assert_outcome {
      files = { ["fleet.accel.lua"] = definition:format "", ["base.lua"] = base },
      arguments = UNSAFE,
      expected = { ["base.lua"] = replace(base, "8", "4") },
    }
    fix.assert_outcome {
      files = {
        ["fleet.accel.lua"] = definition:format 'base:with { name = "b", gpu = "v100" },',
        ["base.lua"] = base,
      },
      arguments = UNSAFE,
      reasons = { CHANGES_B },
    }
  end)
end)

describe("check --fix, on a Lua field that is read with a computed key,", function()
  local text = [[
local base = require("accel").gke.pool { gpu = "nvidia-tesla-l4" }
local key = "gpu"
return base:with { name = "p-" .. base[key] }
]]

  it("needs --unsafe-fixes", function()
    local contents = { ["a.accel.lua"] = text }
    fix.assert_outcome { files = contents, reasons = { "computes a value from it$" } }
    local result = fix.assert_outcome {
      files = contents,
      arguments = UNSAFE,
      expected = { ["a.accel.lua"] = replace(text, "nvidia-tesla-l4", "nvidia-l4") },
    }
    assert.is_false(result.fixes.applied[1].safe)
  end)
end)

describe("check --fix, on part of the root,", function()
  local contents = {
    ["a/a.yaml"] = fix.MISSPELT_POOL,
    ["a/b.yaml"] = fix.make_yaml("b", "nvidia-tesla-t4", 8),
    ["b/.accelrc.lua"] = "return {",
  }

  it(
    "rejects only the fixes that an invalid project file elsewhere may concern",
    function()
      fix.assert_outcome {
        files = contents,
        arguments = { "a", "--unsafe-fixes" },
        expected = { ["a/a.yaml"] = fix.CORRECT_POOL },
        reasons = { "^its other uses cannot be checked: b/.accelrc.lua:1: " },
      }
    end
  )

  it("reads nothing else for a safe fix in the field itself", function()
    for name, expected_count in pairs { ["a.yaml"] = 0, ["b.yaml"] = 2 } do
      files.with_directory({
        [name] = contents["a/" .. name],
        ["count.accel.lua"] = 'require("accel").host.count() return {}',
      }, function(directory)
        local run_count = 0
        local result = accel.check(directory .. "/" .. name, {
          fix = true,
          unsafe_fixes = true,
          root = directory,
          as_of = command.as_of,
          functions = { count = function() run_count = run_count + 1 end },
        })
        assert.same({ 1, expected_count }, { #result.fixes.applied, run_count })
      end)
    end
  end)

  it("also applies the fix of a variable whose error such a fix reveals", function()
    local function make_module(gpu, size)
      local resource = fix.make_resource("a", gpu, "1\n      gpu_partition_size = local.size")
      return ('locals {\n  size = "%s"\n}\n'):format(size)
        .. replace(resource, "n1-standard-8", "a2-highgpu-1g")
    end
    fix.assert_outcome {
      files = { ["a/main.tf"] = make_module('"nvidia-tesla-A100"', "1g.5GB") },
      arguments = { "a" },
      expected = { ["a/main.tf"] = make_module('"nvidia-tesla-a100"', "1g.5gb") },
    }
  end)
end)

describe("check --fix, on a fix that reveals an error,", function()
  local contents = { ["a.yaml"] = fix.make_yaml("a", "nvidia-tesla-T4", 8) }

  it(
    "rejects it",
    function()
      fix.assert_outcome {
        files = contents,
        reasons = { "^the check would then report gke%-gpu%-count in a.yaml$" },
      }
    end
  )

  it(
    "applies it if that error is fixed too",
    function()
      fix.assert_outcome {
        files = contents,
        arguments = UNSAFE,
        expected = { ["a.yaml"] = fix.make_yaml("a", "nvidia-tesla-t4", 4) },
      }
    end
  )

  it(
    "rejects it if that error is a policy's",
    function()
      fix.assert_outcome {
        files = {
          ["a.yaml"] = fix.MISSPELT_POOL,
          [".accelrc.lua"] = 'require("accel").policy("no-t4", function(pool) '
            .. 'if pool.gpu == "t4" then return "use an L4" end end)',
        },
        reasons = { "^the check would then report no%-t4 in a.yaml$" },
      }
    end
  )

  it(
    "applies it if the project ignores that error",
    function()
      fix.assert_outcome {
        files = {
          ["a.yaml"] = contents["a.yaml"],
          [".accelrc.lua"] = 'return { ignore = { "gke-gpu-count" } }',
        },
        expected = { ["a.yaml"] = fix.make_yaml("a", "nvidia-tesla-t4", 8) },
      }
    end
  )
end)

describe("check --fix, on many files,", function()
  -- Returns the number of checks that a run makes, each of which runs the definition once.
  local function count_checks(file_count, is_faulty, last_line)
    local contents = {
      ["count.accel.lua"] = 'local accel = require "accel" accel.host.count() '
        .. 'return accel.gke.pool { name = "b", gpu = "l4" }',
    }
    local expected = { ["count.accel.lua"] = contents["count.accel.lua"] }
    for i = 1, file_count do
      local path = i .. ".yaml"
      local count = is_faulty(i) and 8 or 1
      contents[path] = fix.make_yaml("p" .. i, "nvidia-tesla-T4", count) .. (last_line or "")
      local gpu = is_faulty(i) and "nvidia-tesla-T4" or "nvidia-tesla-t4"
      expected[path] = fix.make_yaml("p" .. i, gpu, count) .. (last_line or ""):gsub("G:", "g:")
    end
    return files.with_directory(contents, function(directory)
      local check_count = 0
      local functions = { count = function() check_count = check_count + 1 end }
      assert(accel.check(directory, { fix = true, as_of = command.as_of, functions = functions }))
      fix.assert_files(expected, directory)
      return check_count
    end)
  end

  it("checks once if there is no fix, and four times if all are good", function()
    assert.equal(1, count_checks(0))
    assert.equal(4, count_checks(200, function() return false end))
  end)

  local function is_third(index) return index % 3 == 0 end

  it(
    "rejects the only fix of a pool without a search",
    function() assert.equal(7, count_checks(200, is_third)) end
  )

  -- A search among 400 edits takes 9 checks.
  it(
    "finds the faulty one of a pool's fixes in a logarithmic number of checks",
    function() assert.equal(7 + 9, count_checks(200, is_third, "      gpuSharingConfiG: {}\n")) end
  )
end)
