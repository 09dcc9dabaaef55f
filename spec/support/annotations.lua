-- Reads the annotations in lua/accel/types, and compares values with them.
--
-- A type is a list of alternatives, each one of { literal = VALUE }, { name = NAME },
-- { key = TYPE, value = TYPE } and { item = TYPE }.
local dir = require "pl.dir"
local tablex = require "pl.tablex"

local annotations = {
  aliases = {}, -- The type of each alias.
  classes = {}, -- The `file_name`, `parents`, `fields` and `indexers` of each class.
}

local parse_type

-- The parsers return their result and the rest of `text`.
local function parse_alternative(text)
  local literal, rest = text:match '^"(.-)"(.*)'
  if literal then return { { literal = literal } }, rest end
  if text:find "^fun%(" then return { { name = "function" } }, "" end
  if text:find "^{" then return { { name = "table" } }, text:match "^%b{}(.*)" end
  if text:find "^%(" then
    return parse_type(text:match "^%b()":sub(2, -2)), text:match "^%b()(.*)"
  end
  if text:find "^table<" then
    local key, after_key = parse_type(text:sub(#"table<" + 1))
    local value, after_value = parse_type(after_key:sub(#", " + 1))
    return { { key = key, value = value } }, after_value:sub(#">" + 1)
  end
  local name, after_name = text:match "^([%w_.]+)(.*)"
  if name == "false" then return { { literal = false } }, after_name end
  return { { name = assert(name, text) } }, after_name
end

function parse_type(text)
  local alternatives, rest = parse_alternative(text)
  while rest:find "^%[%]" do
    alternatives, rest = { { item = alternatives } }, rest:sub(3)
  end
  if rest:find "^%?" then
    return tablex.insertvalues(alternatives, { { name = "nil" } }), rest:sub(2)
  end
  if not rest:find "^|" then return alternatives, rest end
  local later_alternatives, after_union = parse_type(rest:sub(2))
  return tablex.insertvalues(alternatives, later_alternatives), after_union
end

local function add_field(class, class_name, text)
  local key, optional_mark, type_text = text:match '^%[?"?([%w_-]+)"?%]?(%??) (.*)'
  if key and not text:find "^%[%a" then
    class.fields[key] = {
      id = class_name .. "." .. key,
      type = parse_type(type_text),
      is_optional = optional_mark == "?",
    }
  else
    local key_text, value_text = text:match "^%[(.-)%] (.*)"
    table.insert(class.indexers, { key = parse_type(key_text), type = parse_type(value_text) })
  end
end

local function read_file(file_path)
  local name, signature = nil, { parameters = {}, results = {} }
  for line in io.lines(file_path) do
    local tag, text = line:match "^%-%-%-@?([%l|]+) (.*)"
    if tag == "class" then
      name = text:match "[%w_.]+"
      annotations.classes[name] = annotations.classes[name]
        or { file_name = file_path:match "[^/]*$", parents = {}, fields = {}, indexers = {} }
      for parent in text:sub(#name + 1):gmatch "[%w_.]+" do
        table.insert(annotations.classes[name].parents, parent)
      end
    elseif tag == "field" then
      add_field(annotations.classes[name], name, text)
    elseif tag == "alias" then
      name = text:match "%S+"
      annotations.aliases[name] = text == name and {} or parse_type(text:sub(#name + 2))
    elseif tag == "|" then
      tablex.insertvalues(annotations.aliases[name], (parse_type(text)))
    elseif tag == "param" then
      local parameter_name, type_text = text:match "^([%w_.]+)%?? (.*)"
      signature.parameters[parameter_name] = parse_type(type_text)
      table.insert(signature.parameters, signature.parameters[parameter_name])
    elseif tag == "return" then
      local rest = ", " .. text
      while rest:find "^, " do
        signature.results[#signature.results + 1], rest = parse_type(rest:sub(#", " + 1))
      end
    elseif line:find "^function " then
      local key = line:match "[.:]([%w_]+)%("
      annotations.classes[name].fields[key] =
        { id = name .. "." .. key, type = { { name = "function" } }, signature = signature }
      signature = { parameters = {}, results = {} }
    end
  end
end

for _, file_path in ipairs(dir.getfiles("lua/accel/types", "*.lua")) do
  read_file(file_path)
end

-- Returns the alternatives of `value_type`, with each alias replaced by its own alternatives.
function annotations.expand_aliases(value_type)
  local alternatives = {}
  for _, alternative in ipairs(value_type) do
    local alias = annotations.aliases[alternative.name]
    tablex.insertvalues(
      alternatives,
      alias and annotations.expand_aliases(alias) or { alternative }
    )
  end
  return alternatives
end

-- Returns the set of the literals of `value_type`.
function annotations.get_literals(value_type)
  local literals = {}
  for _, alternative in ipairs(annotations.expand_aliases(value_type)) do
    literals[alternative.literal] = true
  end
  return literals
end

-- Returns the fields of a class by key, and its indexers, both with the inherited ones.
function annotations.get_fields(class_name)
  local class = assert(annotations.classes[class_name], class_name)
  local fields, indexers = {}, tablex.copy(class.indexers)
  for _, parent in ipairs(class.parents) do
    local parent_fields, parent_indexers = annotations.get_fields(parent)
    tablex.update(fields, parent_fields)
    tablex.insertvalues(indexers, parent_indexers)
  end
  return tablex.update(fields, class.fields), indexers
end

-- Returns the `parameters`, by name and position, and the `results` of a function such as "check"
-- or "gke.pool".
function annotations.get_signature(function_name)
  local class_name, key = ("accel." .. function_name):match "(.*)%.(.*)"
  return assert(annotations.get_fields(class_name)[key], function_name .. " is not annotated").signature
end

local function find_class_mismatch(value, class_name, path, used_field_ids)
  local fields, indexers = annotations.get_fields(class_name)
  for key, field in pairs(fields) do
    if value[key] == nil and not field.is_optional then
      return ("%s lacks %s"):format(path, field.id)
    end
    if value[key] ~= nil then used_field_ids[field.id] = true end
  end
  for key, member in pairs(value) do
    local field = fields[key]
    for _, indexer in ipairs(indexers) do
      field = field or not annotations.find_mismatch(key, indexer.key) and indexer
    end
    if not field then return ("%s.%s is not a field of %s"):format(path, key, class_name) end
    local mismatch =
      annotations.find_mismatch(member, field.type, path .. "." .. key, used_field_ids)
    if mismatch then return mismatch end
  end
end

local function find_table_mismatch(value, alternative, path, used_field_ids)
  if alternative.name then
    return find_class_mismatch(value, alternative.name, path, used_field_ids)
  end
  for key, member in pairs(value) do
    local member_path = ("%s[%s]"):format(path, key)
    local mismatch = annotations.find_mismatch(
      key,
      alternative.key or { { name = "integer" } },
      member_path
    ) or annotations.find_mismatch(
      member,
      alternative.value or alternative.item,
      member_path,
      used_field_ids
    )
    if mismatch then return mismatch end
  end
end

-- Returns nil if `value` has the type `value_type`, or else a message that starts with `path`. Adds
-- "CLASS.FIELD" to the set `used_field_ids` for each field that it finds in `value`.
function annotations.find_mismatch(value, value_type, path, used_field_ids)
  local mismatches = {}
  for _, alternative in ipairs(annotations.expand_aliases(value_type)) do
    local name = alternative.name
    if name and (name == "any" or name == type(value) or name == math.type(value)) then
      return nil
    end
    if alternative.literal ~= nil then
      if alternative.literal == value then return nil end
    elseif type(value) == "table" and (not name or annotations.classes[name]) then
      local mismatch = find_table_mismatch(value, alternative, path, used_field_ids or {})
      if not mismatch then return nil end
      table.insert(mismatches, mismatch)
    end
  end
  return mismatches[1] and table.concat(mismatches, "; ") or ("%s cannot be %s"):format(path, value)
end

annotations.parse_type = parse_type

return annotations
