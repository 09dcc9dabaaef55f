-- Formats JSON with a stable key order and short lines, so that an update has a readable diff.
local tables = require "tools.tables"

local output = {}

local MAX_LINE_LENGTH = 140

function output.format_list(strings)
  local items = {}
  for index, text in ipairs(strings) do
    items[index] = ("%q"):format(text)
  end
  return "[" .. table.concat(items, ", ") .. "]"
end

--- Returns a '"key": value' for each member of `map`, sorted by key.
function output.format_members(map, format_value)
  local members = {}
  for index, key in ipairs(tables.list_sorted_keys(map)) do
    members[index] = ("%q: %s"):format(key, format_value(map[key]))
  end
  return members
end

--- Returns an object with one of `members` on each line. `depth` is that of the object.
function output.format_object(members, depth)
  local indent = ("  "):rep(depth)
  return ("{\n%s  %s\n%s}"):format(indent, table.concat(members, ",\n  " .. indent), indent)
end

--- Like format_object, but each line has as many members as fit.
function output.format_filled_object(members, depth)
  local lines = {}
  for _, member in ipairs(members) do
    local line = lines[#lines]
    if line and 2 * depth + #line + #member + 5 <= MAX_LINE_LENGTH then
      lines[#lines] = line .. ", " .. member
    else
      lines[#lines + 1] = member
    end
  end
  return output.format_object(lines, depth)
end

--- Returns a catalog file that has "format" and then `members`.
function output.format_file(members)
  return output.format_object({ '"format": 1', table.unpack(members) }, 0) .. "\n"
end

return output
