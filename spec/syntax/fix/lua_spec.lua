-- Fixes in Lua definitions.
local marked_fix = require "spec.support.marked_fix"
local marked_source = require "spec.support.marked_source"

local HEADER = 'local accel = require "accel"\nlocal gke, deadline = accel.gke, accel.deadline\n'
local GPU = '«"nvidia-tesla-l4"→"nvidia-l4"»'

local function make_definition(body) return HEADER .. body:gsub("GPU", GPU) end

local CASES = {
  { "a string", "safe", 'return gke.pool { name = "é", gpu = GPU }' },
  { "single quotes", "safe", "return gke.pool({ gpu = «'nvidia-tesla-l4'→'nvidia-l4'» })" },
  {
    "a later line, after comments",
    "safe",
    'return gke.pool { -- gpu = "nvidia-tesla-l4",\n  --[[ } ]] name = "a";\n  ["gpu"] = GPU,\n}',
  },
  {
    "a value that another key also has",
    "safe",
    'return gke.pool { name = "nvidia-tesla-l4", gpu = GPU }',
  },
  {
    "a pool that shares its first line with a list",
    "safe",
    'return { gke.pool { name = "a", gpu = GPU },\n  gke.pool { name = "b", gpu = GPU } }',
  },
  {
    "a template",
    "safe",
    'local base = gke.pool { gpu = GPU }\nreturn { base:with { name = "a" }, base:with { name = "b" } }',
  },
  {
    "a template in another file",
    "safe",
    {
      ["a.accel.lua"] = 'return require("base"):with { name = "a" }',
      ["base.lua"] = make_definition "return gke.pool { gpu = GPU }",
    },
  },
  {
    "a call to with",
    "safe",
    'local base = gke.pool { gpu = "t4" }\nreturn base:with {\n  gpu = GPU }',
  },
  {
    "a constructor in a loop",
    "safe",
    'local pools = {}\nfor i = 1, 3 do\n  pools[i] = gke.pool { name = "p" .. i, gpu = GPU }\nend\nreturn pools',
  },
  {
    "a list item",
    "safe",
    'return deadline.fleet { gpu = { "a10g", «"nvidia-l4"→"l4"» } }',
    rule = "deadline-unknown-gpu",
  },
  {
    "an integer that another key also has",
    "unsafe",
    'return gke.pool { gpu = "l4", machine = "g2-standard-8", nodes = 2, count = «2→1» }',
    rule = "gke-machine-count",
  },
  {
    "a key",
    "safe",
    'return gke.pool {\n  gpu = "l4",\n  «Count→count» = 1,\n}',
    rule = "unknown-key",
  },
  {
    "a key in brackets",
    "unsafe",
    'return gke.pool { gpu = "l4", [«"cuont"→"count"»] = 1 }',
    rule = "unknown-key",
  },
  {
    "an enum",
    "safe",
    'return gke.pool { gpu = "l4", driver = «"Latest"→"latest"» }',
    rule = "bad-value",
  },
  {
    "a quoted integer",
    "safe",
    'return gke.pool { gpu = "l4", count = «"1"→1» }',
    rule = "wrong-type",
  },
  { "a local", "safe", "local gpu = GPU\nreturn gke.pool { gpu = gpu }" },
  {
    "a constant of two pools",
    "safe",
    "local gpu <const> = GPU\nreturn {\n"
      .. '  gke.pool { name = "a", gpu = gpu },\n  gke.pool { name = "b", gpu = gpu },\n}',
  },
  {
    "a local in a name",
    "unsafe",
    'local gpu = GPU\nreturn gke.pool { name = "p-" .. gpu, gpu = gpu }',
  },
  {
    "a local that another provider needs unchanged",
    "unsafe",
    'local gpu = «"nvidia-l4"→"l4"»\nreturn {\n  gke.pool { gpu = gpu },\n  deadline.fleet { gpu = gpu },\n}',
    rule = "deadline-unknown-gpu",
  },
  {
    "a field that is read back",
    "unsafe",
    "local base = gke.pool { gpu = GPU }\nreturn base:with { name = base.gpu }",
  },
  {
    "a list that is read back",
    "unsafe",
    'local base = deadline.fleet { gpu = { "a10g", «"nvidia-l4"→"l4"» } }\n'
      .. "return base:with { name = base.gpu[2] }",
    rule = "deadline-unknown-gpu",
  },
  {
    "a field that one of the files that require it reads back",
    "unsafe",
    {
      ["a.accel.lua"] = 'return require("base"):with { name = "a" }',
      ["b.accel.lua"] = 'local base = require "base"\nreturn base:with { name = base.gpu }',
      ["base.lua"] = make_definition "return gke.pool { gpu = GPU }",
    },
  },
  {
    "a field that a required function reads",
    "unsafe",
    {
      ["a.accel.lua"] = make_definition 'return require("add_name")(gke.pool { gpu = GPU })',
      ["add_name.lua"] = "return function(pool) return pool:with { name = pool.gpu } end",
    },
  },
  {
    "a table of settings",
    "unsafe",
    "local settings = { type = GPU }\nreturn gke.pool { gpu = settings.type }",
  },
  {
    "a function's argument",
    "unsafe",
    "local function make_pool(gpu) return gke.pool { gpu = gpu } end\nreturn make_pool(GPU)",
  },
  { "a variable's default", "unsafe", "return gke.pool { gpu = accel.vars.gpu or GPU }" },
  { "a concatenation", "none", 'return gke.pool { gpu = "nvidia-tesla-" .. "l4" }' },
  { "an escape", "none", 'return gke.pool { gpu = "nvidia-tesla-l\\52" }' },
  {
    "a computed value that another key has as a literal",
    "none",
    'return gke.pool { name = "nvidia-tesla-l4", gpu = ("NVIDIA-TESLA-L4"):lower() }',
  },
  {
    "two constructors on one line",
    "none",
    'return { gke.pool { gpu = "nvidia-l4" }, deadline.fleet { gpu = "nvidia-l4" } }',
    rule = "deadline-unknown-gpu",
  },
}

for _, case in ipairs(CASES) do
  if type(case[3]) == "string" then case[3] = make_definition(case[3]) end
end

describe(
  "the fix of",
  function()
    marked_fix.define_tests(it, { file_name = "a.accel.lua", rule = "gke-unknown-gpu" }, CASES)
  end
)

it("a comment on the line of a fix's literal ignores the finding", function()
  local text = HEADER
    .. 'return gke.pool {\n  name = "a",\n  gpu = "nvida-l4", -- accel-ignore: gke-unknown-gpu new\n}'
  local _, findings = marked_source.find_finding({ ["a.lua"] = text }, "a.lua", "gke-unknown-gpu")
  assert.same({}, findings)
end)
