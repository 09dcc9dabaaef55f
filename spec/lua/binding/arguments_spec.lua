-- No function silently ignores an argument or an option, in a program or in a definition.
local accel = require "accel"
local definition = require "spec.support.definition"

local PRELUDE = 'local pool, Config = gke.pool{ gpu = "l4" }, gke.AcceleratorConfig local message = Config() '
  .. "local function identity(value) return value end "

-- Each call has all the arguments that its function takes, and then `...`.
local SHARED_CALLS = {
  "gke.pool({}, ...)",
  "deadline.fleet({}, ...)",
  "accel.workload({}, ...)",
  "accel.ref({}, ...)",
  "pool:with({}, ...)",
  "accel.workload({}):with({}, ...)",
  "accel.matrix({}, function() end, ...)",
  "accel.map(pool, identity, ...)",
  "accel.select(pool, identity, ...)",
  "accel.total(pool, {}, {}, ...)",
  "accel.show(pool, {}, ...)",
  "accel.fit({ count = 1 }, pool, {}, ...)",
  "accel.find({ count = 16 }, {}, ...)",
  'accel.mig("a100-40gb", "3g", {}, ...)',
  'accel.gpus("l4", {}, ...)',
  'deadline.runtimes("l4", {}, ...)',
  'deadline.resolve("l4", {}, ...)',
  "Config({}, ...)",
  'Config.decode("", ...)',
  'Config.from_json("{}", {}, ...)',
  "Config.from_table({}, {}, ...)",
  "pool:get_accelerators({}, ...)",
  "pool:with_accelerators({}, ...)",
  'message:get("accelerator_type", ...)',
  'message:has("accelerator_type", ...)',
  'message:number("gpu_sharing_config.gpu_sharing_strategy", ...)',
  'message:set("accelerator_count", 1, ...)',
  "message:set({}, nil, ...)",
  'message:clear("accelerator_type", ...)',
  "message:merge({}, ...)",
  "message:clone(...)",
  "message:build(...)",
  "message:encode(...)",
  "message:to_json({}, ...)",
  "message:to_table({}, ...)",
  "message:get_descriptor(...)",
  "message:get_unknown_fields(...)",
  "message:set_unknown_fields({}, ...)",
  "message:discard_unknown_fields(...)",
  "message:to_v1(...)",
  "message:to_v1beta1(...)",
}
local PROGRAM_ONLY_CALLS = {
  "accel.check(pool, {}, ...)",
  "accel.load(pool, {}, ...)",
  'accel.render(pool, "lua", {}, ...)',
  'accel.probe({ from = "examples/h100.json" }, ...)',
  'accel.explain("syntax", {}, ...)',
}

local function run_in_program(call, ...)
  local text = definition.prelude .. PRELUDE .. "\nreturn " .. call
  return pcall(assert(load(text, "=user")), ...)
end

local function check_in_definition(call, arguments)
  local statement = call:gsub("%.%.%.", arguments)
  return definition.check(PRELUDE .. "\n" .. statement .. "\nreturn pool")
end

local function assert_rejects_extra_arguments(call)
  for _, arguments in ipairs { table.pack {}, table.pack(false), table.pack(nil, "x") } do
    local ok, message = run_in_program(call, table.unpack(arguments, 1, arguments.n))
    assert.is_false(ok)
    assert.matches("^user:2: ", message)
    assert.truthy(message:find "argument" or message:find "takes one table", message)
  end
  local ok, result = run_in_program(call, nil, nil)
  assert.truthy(ok and result ~= nil, result)
end

describe("an extra non-nil argument", function()
  for _, call in ipairs(SHARED_CALLS) do
    it("is an error in " .. call, function()
      assert_rejects_extra_arguments(call)
      local findings = check_in_definition(call, "nil, 1").findings
      assert.same({ 1, "error", 2 }, { #findings, findings[1].severity, findings[1].line })
      assert.matches("argument", findings[1].message)
      assert.same({}, check_in_definition(call, "nil, nil").findings)
    end)
  end

  for _, call in ipairs(PROGRAM_ONLY_CALLS) do
    it("is an error in " .. call, function() assert_rejects_extra_arguments(call) end)
  end

  it("is an error in accel.policy", function()
    local call = 'accel.policy("p", function() end, {}, ...)'
    assert.matches(
      "at most 3 arguments, got 4",
      check_in_definition(call, "{}").findings[1].message
    )
    assert.same({}, check_in_definition(call, "nil").findings)
  end)

  it("is counted without the receiver", function()
    local _, message = run_in_program "pool:with({}, {})"
    assert.matches("with: expected at most 1 argument, got 2", message)
    _, message = run_in_program "message:clone{}"
    assert.matches("clone: expected no arguments, got 1", message)
  end)
end)

describe("an unknown option", function()
  for _, call in ipairs(require("pl.List")(PROGRAM_ONLY_CALLS) .. SHARED_CALLS) do
    local call_with_option, replacement_count =
      call:gsub(", {}, %.%.%.", ", { no_such_option = true }")
    if replacement_count > 0 then
      it("is an error in " .. call_with_option, function()
        local ok, message = run_in_program(call_with_option)
        assert.is_false(ok)
        assert.matches("^user:2: .*option", message)
      end)
    end
  end
end)

describe("a message's metamethod", function()
  it("accepts the arguments that Lua passes", function()
    local message = accel.gke.AcceleratorConfig()
    message.accelerator_count, message.accelerator_type = 2, nil
    local fields = {}
    for name, value in pairs(message) do
      fields[name] = value
    end
    assert.same({ accelerator_count = 2 }, fields)
    assert.equal('{"acceleratorCount":"2"}', ("%s"):format(message))
    assert.is_true(message == message:clone())
  end)
end)

describe("a type error", function()
  it("has the article that the type's name requires", function()
    local userdata = assert(io.tmpfile())
    userdata:close()
    for type_name, expected_article in pairs {
      error = "an",
      object = "an",
      list = "a",
      userdata = "a",
    } do
      debug.setmetatable(userdata, { __name = type_name })
      assert.error_matches(
        function() accel.gke.pool(userdata) end,
        ("got %s %s"):format(expected_article, type_name)
      )
    end
  end)
end)
