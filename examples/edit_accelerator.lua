-- Edits one accelerator in a node pool's API JSON, and writes the pool back if it is valid.
-- usage: lua5.4 edit_accelerator.lua INDEX FIELD=VALUE... <pool.json   (FIELD= clears the field)
local accel = require "accel"
local json = require "dkjson"

-- Makes dkjson sort each object's keys, as gcloud does, and keep floats that it would round.
local function prepare_encoding(value)
  if math.type(value) == "float" and tonumber(tostring(value)) ~= value then
    return setmetatable({}, { __tojson = function() return ("%.17g"):format(value) end })
  end
  if type(value) ~= "table" or next(value) == nil then return value end
  local copy, keys = {}, {}
  for key, member in pairs(value) do
    copy[key], keys[#keys + 1] = prepare_encoding(member), key
  end
  table.sort(keys)
  return setmetatable(copy, { __jsonorder = keys })
end

local text = io.read "a"
local pool, end_offset, decode_error = json.decode(text, 1, json.null)
assert(
  type(pool) == "table" and not text:find("%S", end_offset),
  decode_error or "expected one pool"
)
local fields = ((pool.config or {}).accelerators or {})[tonumber(arg[1])]
assert(fields, "the pool has no accelerator at INDEX")

-- v1beta1 has every field of v1, but the API may have keys that accel does not know.
local Config, read_options = accel.gke.v1beta1.AcceleratorConfig, { ignore_unknown = true }
local accelerator = assert(Config.from_table(fields, read_options))
for i = 2, #arg do
  local path, value = arg[i]:match "^(.-)=(.*)$"
  assert(path, "expected FIELD=VALUE")
  if math.type(accelerator:get(path)) then value = tonumber(value) or value end
  local source = accelerator:set(path, value ~= "" and value or nil):to_table { json_names = true }
  -- Copies only this field, so that the unknown keys beside it remain.
  local target, key, nested_key = fields, path:gsub("_(%l)", string.upper):match "(%w+)%.?(%w*)"
  if nested_key ~= "" and target[key] then
    source, target, key = source[key] or {}, target[key], nested_key
  end
  target[key] = source[key]
end
assert(Config.from_table(fields, read_options) == accelerator, "expected the API's JSON names")

local options = { as_of = os.getenv "AS_OF", ignore = "unknown-key" }
local result = assert(accel.check(accel.from_table(pool, "pool"), options))
io.stderr:write(tostring(result), "\n")
if not result.ok then os.exit(1) end
print(json.encode(prepare_encoding(pool), { indent = true }))
