-- Writes COUNT pools as one JSON document. One pool in a hundred is invalid.
-- usage: lua5.4 bench/generate.lua COUNT [OPTION...]
--   gke              a list of node pools (the default)
--   deadline         a ListFleets response
--   server_fields    a whole cluster, with the fields that `gcloud describe` adds
--   indented         one member per line
--   descending_keys  keys from z to a
--   invalid          every pool is invalid
local pools = require "bench.pools"

local pool_count = assert(math.tointeger(tonumber(arg[1])), "usage: generate.lua COUNT [OPTION...]")
local options = {}
for index = 2, #arg do
  options[arg[index]] = true
end

local INDENT, KEY_SUFFIX = options.indented and "  " or "", options.indented and '": ' or '":'
local compare_keys = options.descending_keys and function(a, b) return a > b end or nil

-- No string in a pool needs escaping.
local function encode_json(value, line_prefix)
  if type(value) == "string" then return '"' .. value .. '"' end
  if type(value) ~= "table" then return tostring(value) end
  local inner_prefix, parts, is_list = line_prefix .. INDENT, {}, value[1] ~= nil
  for key in pairs(value) do
    parts[#parts + 1] = key
  end
  if not is_list then table.sort(parts, compare_keys) end
  for index, key in ipairs(parts) do
    parts[index] = (is_list and "" or '"' .. key .. KEY_SUFFIX)
      .. encode_json(value[key], inner_prefix)
  end
  local body = inner_prefix .. table.concat(parts, "," .. inner_prefix) .. line_prefix
  return is_list and "[" .. body .. "]" or "{" .. body .. "}"
end

local make_pool = options.deadline and pools.make_deadline_fleet
  or options.server_fields and pools.make_gke_pool_with_server_fields
  or pools.make_gke_pool
local cluster_members =
  '"name":"bench","currentMasterVersion":"1.33.5-gke.1200000","location":"us-central1",'
local line_prefix = options.indented and "\n    " or ""

io.write(
  "{",
  options.server_fields and cluster_members or "",
  options.deadline and '"fleets"' or '"nodePools"',
  ":["
)
for index = 1, pool_count do
  local pool = make_pool(index, options.invalid or index % 100 == 50)
  io.write(
    index > 1 and "," or "",
    options.indented and line_prefix or "\n",
    encode_json(pool, line_prefix)
  )
end
io.write "\n]}\n"
