-- Injects typos into random valid pools. `check --fix` must restore the original bytes.
local accel = require "accel"
local command = require "spec.support.command"
local convert = require "spec.support.convert"
local files = require "spec.support.files"
local fix = require "spec.support.fix"
local json = require "dkjson"
local random_choice = require "spec.support.random_choice"
local random_pools = require "spec.support.random_pools"

local SEED = tonumber(os.getenv "ACCEL_SEED") or 1
local FILE_COUNT, MAX_ATTEMPT_COUNT = 24, 5000

local GKE_GPU, DEADLINE_GPU = "nvidia%-[%w-]+", '"[alt]%d+[gs]?"'

local function to_compute_class(text)
  return convert.to_yaml(convert.to_compute_class(json.decode(text)))
end

-- `gpu` is a pattern for the GPU's name, whose first capture precedes it. `key` is a known key.
local DIALECTS = {
  { "gke", "api", "json", gpu = '("acceleratorType": ")(' .. GKE_GPU .. ")", key = "machineType" },
  { "gke", "terraform", "tf", gpu = '( type += ")(' .. GKE_GPU .. ")", key = "machine_type" },
  { "gke", "gcloud", "sh", gpu = "(type=)(" .. GKE_GPU .. ")" },
  { "gke", "config-connector", "yaml", gpu = '(type: "?)(' .. GKE_GPU .. ")", key = "machineType" },
  {
    "gke",
    "api",
    "yaml",
    gpu = "(type: )(" .. GKE_GPU .. ")",
    key = "machineType",
    convert = to_compute_class,
  },
  { "gke", "lua", "accel.lua", key = "machine" },
  { "deadline", "api", "json", gpu = '("name": )(' .. DEADLINE_GPU .. ")", key = "selections" },
  { "deadline", "cloudformation", "yaml", gpu = '(Name: "?)([alt]%d+[gs]?)', key = "Selections" },
  {
    "deadline",
    "terraform",
    "tf",
    gpu = "( name += )(" .. DEADLINE_GPU .. ")",
    key = "selections",
  },
}

local function change_last_letter_case(key) return key:sub(1, -2) .. key:sub(-1):upper() end

-- Returns `text` with a misspelt GPU, key or both.
local function inject_typos(dialect, text)
  local choice = math.random(3)
  if dialect.gpu and (choice ~= 1 or not dialect.key) then
    text = text:gsub(dialect.gpu, function(prefix, name) return prefix .. name:upper() end, 1)
  end
  if dialect.key and (choice ~= 2 or not dialect.gpu) then
    text = text:gsub("%f[%w_]" .. dialect.key .. "%f[^%w_]", change_last_letter_case, 1)
  end
  return text
end

local function is_valid(contents, name)
  return accel.check(accel.from_text(contents, name), { as_of = command.as_of, allow_empty = true }).ok
end

-- Returns the bytes of a valid pool and of its copy with typos, or nothing.
local function make_case(dialect, make_pool)
  local provider, name = dialect[1], "pool." .. dialect[3]
  local constructor = provider == "gke" and accel.gke.pool or accel.deadline.fleet
  local arguments = make_pool()
  arguments.name = "pool-" .. math.random(1000000)
  local is_rendered, text = pcall(accel.render, constructor(arguments), dialect[2], {
    as_of = command.as_of,
    ignore = { "left-behind" },
  })
  if not is_rendered or not text then return end
  if dialect.convert then text = dialect.convert(text) end
  local encoding, line_ending =
    random_choice.choose(fix.ENCODINGS), random_choice.choose(fix.LINE_ENDINGS)
  local function save(source) return encoding.encode(line_ending.convert(source)) end
  local original, faulty = save(text), save(inject_typos(dialect, text))
  if is_valid(original, name) and not is_valid(faulty, name) then return original, faulty end
end

describe("check --fix, with seed " .. SEED .. ",", function()
  for _, dialect in ipairs(DIALECTS) do
    it(
      ("restores random %s pools in %s"):format(
        dialect[1],
        dialect.convert and "a ComputeClass" or dialect[2]
      ),
      function()
        math.randomseed(SEED)
        local make_pool = random_pools.new_generator(dialect[1])
        local contents, expected, file_count = {}, {}, 0
        for _ = 1, MAX_ATTEMPT_COUNT do
          local original, faulty = make_case(dialect, make_pool)
          if original then
            file_count = file_count + 1
            local path = ("%d/pool.%s"):format(file_count, dialect[3])
            contents[path], expected[path] = faulty, original
          end
          if file_count == FILE_COUNT then break end
        end
        assert.equal(FILE_COUNT, file_count)
        -- Kubernetes may drop an unknown key, so its correction can change what is provisioned.
        local is_kubernetes = dialect.convert or dialect[2] == "config-connector"
        local arguments = { ".", is_kubernetes and "--unsafe-fixes" or nil }
        files.with_directory(contents, function(directory)
          local result, status = fix.run(directory, arguments)
          assert.same({}, result.fixes.rejected)
          fix.assert_files(expected, directory)
          assert.same({ 0, 0 }, { status, result.errors })
          assert.same({}, fix.run(directory, arguments).fixes.applied)
          fix.assert_files(expected, directory)
        end)
      end
    )
  end
end)
