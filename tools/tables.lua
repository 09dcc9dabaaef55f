-- Table functions for the generators, which need only the standard library.
local tables = {}

function tables.list_sorted_keys(map)
  local keys = {}
  for key in pairs(map) do
    keys[#keys + 1] = key
  end
  table.sort(keys)
  return keys
end

return tables
