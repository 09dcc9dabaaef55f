-- Compares the annotations with the C tables, the module and the catalog, in both directions.
local Set = require "pl.Set"
local accel = require "accel"
local annotations = require "spec.support.annotations"
local build = require "spec.support.build"
local shell = require "spec.support.shell"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

-- The records of print_tables.c: `tables.option.check` is a list of { KEY }.
local tables = { option = {}, key = {}, value = {}, dialect = {} }
for line in shell.get_output(build.directory, "spec/lua/module/print_tables"):gmatch "[^\n]+" do
  local kind, name, rest = line:match "(%S+) (%S+) ?(.*)"
  tables[kind][name] = tables[kind][name] or {}
  table.insert(tables[kind][name], utils.split(rest))
end

-- These operations are not members of the module: one is a method, and the other is internal.
tables.option["gke.Pool.get_accelerators"] = tables.option["pool.get_accelerators"]
tables.option["pool.get_accelerators"], tables.option["quota.list_keys"] = nil, nil

local function get_sorted_keys(map)
  local keys = tablex.keys(map)
  table.sort(keys)
  return keys
end

local function assert_same_keys(expected, actual)
  expected, actual = Set(tablex.keys(expected)), Set(tablex.keys(actual))
  assert.same(
    { missing = {}, extra = {} },
    { missing = get_sorted_keys(expected - actual), extra = get_sorted_keys(actual - expected) }
  )
end

local function get_module_member(dotted_name)
  local member = accel
  for key in dotted_name:gmatch "[^.]+" do
    member = member[key]
  end
  return member
end

local function is_exact(class_name)
  local class = annotations.classes[class_name]
  return class_name == "accel.Exact" or class ~= nil and is_exact(class.parents[#class.parents])
end

-- Returns the fields of the exact class among the alternatives of `value_type` or of its items, and
-- whether they are an item's.
local function get_exact_fields(value_type)
  for _, alternative in ipairs(annotations.expand_aliases(value_type)) do
    if is_exact(alternative.name) then return annotations.get_fields(alternative.name), false end
    local item_fields = alternative.item and get_exact_fields(alternative.item)
    if item_fields then return item_fields, true end
  end
end

-- Returns the type of each key of `value_type`, at any depth, by its dotted path.
local function get_key_types(value_type)
  local types_by_path = {}
  for key, field in pairs(get_exact_fields(value_type) or {}) do
    types_by_path[key] = field.type
    for path, nested_type in pairs(get_key_types(field.type)) do
      types_by_path[key .. "." .. path] = nested_type
    end
  end
  return types_by_path
end

-- Returns a value of `value_type` for each of its keys at any depth, which has only that key.
local function make_single_key_tables(value_type)
  local fields, is_list = get_exact_fields(value_type)
  local values = {}
  for key, field in pairs(fields or {}) do
    for _, member in ipairs(tablex.insertvalues({ "1" }, make_single_key_tables(field.type))) do
      table.insert(values, is_list and { { [key] = member } } or { [key] = member })
    end
  end
  return values
end

describe("the annotations", function()
  it("have the members of the module, of accel.catalog and of each provider", function()
    assert_same_keys(accel, annotations.get_fields "accel")
    assert_same_keys(accel.catalog, annotations.get_fields "accel.Catalog")
    for _, provider in ipairs(require("accel.core").providers) do
      assert_same_keys(accel[provider], annotations.get_fields("accel." .. provider))
    end
  end)

  -- accel.total wraps the operation of that name, and has options of its own.
  for name, options in pairs(tablex.difference(tables.option, { total = true })) do
    it("have the options of " .. name, function()
      local expected = Set(tablex.imap(function(record) return record[1] end, options))
      assert_same_keys(
        expected,
        get_exact_fields(annotations.get_signature(name).parameters.options)
      )
    end)
  end

  for name, keys in pairs(tables.key) do
    local function get_keys_type() return annotations.get_signature(name).parameters[1] end

    it("have the keys of " .. name, function()
      local types_by_path, expected = get_key_types(get_keys_type()), {}
      for _, record in ipairs(keys) do
        expected[record[1]] = true
      end
      -- A codec's keys are not in the tables; the next test covers them.
      for path in pairs(types_by_path) do
        if path:find "%." then expected[path] = true end
      end
      assert_same_keys(expected, types_by_path)
    end)

    it("have no nested key that " .. name .. " rejects as unknown", function()
      local call = get_module_member(name)
      local target = name == "fit" and { gpu = "l4" } or nil -- By default it probes this machine.
      assert.matches("unknown", select(2, pcall(call, { no_such_key = "1" })))
      for _, argument in ipairs(make_single_key_tables(get_keys_type())) do
        local is_accepted, message = pcall(call, argument, target)
        assert(is_accepted or not message:find "unknown", message)
      end
    end)
  end

  for name, values in pairs(tables.value) do
    it("accept the enum values of " .. name, function()
      local types_by_path = get_key_types(annotations.get_signature(name).parameters[1])
      for _, record in ipairs(values) do
        local path, value = table.unpack(record)
        if path == "taints" then path = "taints.effect" end
        assert.is_nil(annotations.find_mismatch(value, types_by_path[path], path))
      end
    end)
  end

  it("have the dialects, in accel.Dialect, in `extra` and in accel.ref", function()
    local dialects = annotations.get_literals(annotations.parse_type "accel.Dialect")
    assert_same_keys(tables.dialect, dialects)
    local native_dialects = Set(tablex.keys(dialects)) - "lua"
    assert_same_keys(
      native_dialects,
      tablex.union(
        annotations.get_fields "accel.gke.Extra",
        (annotations.get_fields "accel.deadline.Extra")
      )
    )
    assert_same_keys(native_dialects + "value", annotations.get_fields "accel.RefKeys")
  end)
end)

describe("the generated aliases", function()
  it("are those of the catalog and the rules", function()
    local expected = shell.get_output(".", "lua5.4 tools/generate_types.lua")
    assert(
      expected == utils.readfile "lua/accel/types/catalog.lua",
      "they are stale: run `make types`"
    )
  end)

  it("have only names that resolve to a chip", function()
    for name in pairs(annotations.get_literals(annotations.parse_type "accel.ChipName")) do
      assert.truthy(accel.get_chip(name), name)
    end
  end)
end)
