-- Parses the fenced code blocks of a Markdown page, and compares output with a block's lines.
local split_lines = require("pl.stringx").splitlines

local markdown = {}

local LUA_PRELUDE =
  'local accel = require "accel"; local gke, deadline = accel.gke, accel.deadline; '

-- Sets `program` on each Lua block: its text and, unless it is a file, the prelude or the program
-- that it continues.
local function add_lua_programs(blocks)
  local previous_program
  for _, block in ipairs(blocks) do
    if block.language == "lua" and not block.attributes.skip then
      block.program = table.concat(block.lines, "\n") .. "\n"
      if not block.attributes.file then
        block.program = (block.attributes.continued and previous_program or LUA_PRELUDE)
          .. block.program
        previous_program = block.program
      end
    end
  end
end

-- Each block has its `language`, first `line`, `lines`, and the `attributes` after the language:
-- "```lua continued file=a.lua" gives { continued = "", file = "a.lua" }.
function markdown.parse_blocks(text)
  local blocks, open_block, indent = {}, nil, ""
  for line_number, line in ipairs(split_lines(text)) do
    local fence_indent, language, attribute_text = line:match "^( *)```(%S*)(.*)"
    if open_block and language == "" then
      open_block = nil
    elseif open_block then
      table.insert(open_block.lines, line:sub(#indent + 1))
    elseif language then
      open_block, indent =
        { language = language, line = line_number, lines = {}, attributes = {} }, fence_indent
      for key, value in attribute_text:gmatch "(%a+)=?(%S*)" do
        open_block.attributes[key] = value
      end
      table.insert(blocks, open_block)
    end
  end
  add_lua_programs(blocks)
  return blocks
end

local function line_matches(expected, actual)
  local escaped = expected:gsub("%p", "%%%0")
  return actual:find("^" .. escaped:gsub("%%%.%%%.%%%.", ".*") .. "%s*$") ~= nil
end

local function lines_match_from(expected, actual, expected_index, actual_index)
  if not expected[expected_index] then return not actual[actual_index] end
  if expected[expected_index]:find "^%s*%.%.%.$" then
    return lines_match_from(expected, actual, expected_index + 1, actual_index)
      or (
        actual[actual_index] ~= nil
        and lines_match_from(expected, actual, expected_index, actual_index + 1)
      )
  end
  return actual[actual_index] ~= nil
    and line_matches(expected[expected_index], actual[actual_index])
    and lines_match_from(expected, actual, expected_index + 1, actual_index + 1)
end

local function remove_blank_lines(lines)
  local non_blank_lines = {}
  for _, line in ipairs(lines) do
    if line:find "%S" then non_blank_lines[#non_blank_lines + 1] = line:gsub("\t", " ") end
  end
  return non_blank_lines
end

-- Returns whether `output` matches `expected_lines`, ignoring blank lines. "..." matches any text
-- within a line or, on its own line, any number of lines.
function markdown.matches_output(expected_lines, output)
  return lines_match_from(
    remove_blank_lines(expected_lines),
    remove_blank_lines(split_lines(output)),
    1,
    1
  )
end

return markdown
