local accel = require "accel"
local definition = require "spec.support.definition"

local gke, deadline = accel.gke, accel.deadline

-- Returns the error message of `callback`, a one-line function that must raise at that line.
local function get_error_message(callback)
  local ok, message = pcall(callback)
  assert.is_false(ok)
  local location = ("pools_spec.lua:%d: "):format(debug.getinfo(callback, "S").linedefined)
  return message:sub(select(2, assert(message:find(location, 1, true))) + 1)
end

describe("a constructor", function()
  it("returns a plain table that contains only the given keys", function()
    assert.same({ name = "a", gpu = "l4" }, gke.pool { name = "a", gpu = "l4" })
    assert.same({ gpu = { "l4", "l40s" } }, deadline.fleet { gpu = { "l4", "l40s" } })
    assert.same({ memory = "20GiB" }, accel.workload { memory = "20GiB" })
  end)

  it("copies its argument", function()
    local keys = { labels = { team = "ml" } }
    local pool = gke.pool(keys)
    keys.labels.team = "web"
    assert.equal("ml", pool.labels.team)
    assert.is_nil(getmetatable(keys))
  end)

  it("raises at the caller's line, and suggests the correct key", function()
    assert.matches("machine", get_error_message(function() return gke.pool { mashine = "g2" } end))
    assert.matches(
      "workers",
      get_error_message(function() return deadline.fleet { worker = 1 } end)
    )
    assert.matches(
      "clients",
      get_error_message(function() gke.pool { sharing = { client = 2 } } end)
    )
    assert.matches("memory", get_error_message(function() accel.workload { memroy = "1GiB" } end))
    assert.matches("terraform", get_error_message(function() accel.ref { teraform = "a.b" } end))
  end)

  it("suggests its own key for the other provider's", function()
    assert.matches("write nodes", get_error_message(function() gke.pool { workers = 1 } end))
    assert.matches("write market", get_error_message(function() deadline.fleet { spot = true } end))
  end)

  it("rejects one reference for several values", function()
    local ref = accel.ref { terraform = "var.x" }
    assert.matches(
      "a single accel.ref",
      get_error_message(function() gke.pool { sharing = ref } end)
    )
    assert.matches(
      "a single accel.ref",
      get_error_message(function() gke.pool { taints = ref } end)
    )
    assert.matches(
      "accel.ref",
      get_error_message(function() gke.pool { extra = { terraform = ref } } end)
    )
    assert.same({ size = ref }, gke.pool({ disk = { size = ref } }).disk)
  end)

  it("raises on a wrong type", function()
    assert.matches("count", get_error_message(function() gke.pool { count = "two" } end))
    assert.matches("named keys, got a string", get_error_message(function() gke.pool "a" end))
    assert.matches("named keys, got nil", get_error_message(function() gke.pool() end))
    assert.matches("named keys, got a list", get_error_message(function() gke.pool { "a" } end))
  end)

  it("raises on a value that is not plain data, and reports its path", function()
    local function make_pool_with_meta(value) return gke.pool { meta = { a = { 1, value } } } end
    local inheriting_table = setmetatable({}, { __index = { a = 1 } })
    for value, expected_message in pairs {
      [print] = "is a function",
      [io.stdout] = "is a FILE*",
      [math.huge] = "is not a finite number",
      ["\xFF"] = "is not valid UTF-8",
      ["a\0b"] = "is not valid UTF-8, or contains a NUL",
      [{ 1, nil, 3 }] = "is neither a list nor",
      [{ 1, a = 1 }] = "is neither a list nor",
      [{ [7] = 1 }] = "is neither a list nor",
      [inheriting_table] = "inherits through a metatable",
    } do
      assert.matches(
        "gke.pool.meta.a[2] " .. expected_message,
        select(2, pcall(make_pool_with_meta, value)),
        1,
        true
      )
    end
  end)

  it("takes a class library's lists and maps, which inherit only methods", function()
    local zones, labels = require "pl.List" { "us-east1-b" }, require "pl.Map" { team = "ml" }
    local pool = gke.pool { zones = zones, labels = labels }
    assert.same({ { "us-east1-b" }, { team = "ml" } }, { pool.zones, pool.labels })
  end)

  it("works in a coroutine, also after it has raised in another", function()
    assert.is_false(coroutine.resume(coroutine.create(gke.pool), { gup = 1 }))
    assert.same({ name = "a" }, coroutine.wrap(gke.pool) { name = "a" })
  end)
end)

describe("with", function()
  local function make_base_pool()
    return gke.pool {
      name = "a",
      gpu = "l4",
      zones = { "us-central1-a", "us-central1-b" },
      nodes = { min = 1, max = 8 },
      labels = { team = "ml", tier = "dev" },
      workload = accel.workload { memory = "8GiB", cuda = "12.8" },
    }
  end

  it("merges tables, and replaces lists and plain values", function()
    local pool =
      make_base_pool():with { name = "b", zones = { "us-east4-a" }, labels = { tier = "prod" } }
    assert.same({ "b", "l4", { "us-east4-a" } }, { pool.name, pool.gpu, pool.zones })
    assert.same({ team = "ml", tier = "prod" }, pool.labels)
    assert.same({}, make_base_pool():with({ zones = {} }).zones)
    assert.same(make_base_pool().labels, make_base_pool():with({ labels = {} }).labels)
    assert.equal(3, make_base_pool():with({ nodes = 3 }).nodes)
    assert.same(
      { max = 2 },
      make_base_pool():with({ nodes = 3 }):with({ nodes = { max = 2 } }).nodes
    )
  end)

  it("removes by accel.none, at any depth", function()
    local pool = make_base_pool():with {
      zones = accel.none,
      labels = { tier = accel.none },
      spot = accel.none,
    }
    assert.same({ nil, { team = "ml" }, nil }, { pool.zones, pool.labels, pool.spot })
    assert.same(
      { size = 9 },
      make_base_pool():with({ disk = { size = 9, type = accel.none } }).disk
    )
  end)

  it("merges a table into a workload, and lets a workload replace it", function()
    local merged = make_base_pool():with { workload = { memory = "9GiB" } }
    assert.same({ memory = "9GiB", cuda = "12.8" }, merged.workload)
    assert.same(
      { count = 1 },
      make_base_pool():with({ workload = accel.workload { count = 1 } }).workload
    )
    assert.same({ memory = "8GiB" }, make_base_pool().workload:with { cuda = accel.none })
  end)

  it("shares nothing with the original or the changes", function()
    local original, changes = make_base_pool(), { meta = { owners = { "ana" } } }
    local pool = original:with(changes)
    pool.labels.team, pool.zones[1], pool.workload.cuda, pool.meta.owners[1] = "x", "x", "x", "x"
    assert.same(make_base_pool(), original)
    assert.same({ meta = { owners = { "ana" } } }, changes)
  end)

  it("copies a message", function()
    local original = gke.pool { gpu = gke.AcceleratorConfig { accelerator_count = 1 } }
    original:with({}).gpu.accelerator_count = 2
    assert.equal(1, original.gpu.accelerator_count)
  end)

  it("raises at the caller's line, even in a tail call", function()
    local pool = make_base_pool()
    assert.matches("spot", get_error_message(function() return pool:with { sport = true } end))
    assert.matches(
      "zones",
      get_error_message(function() return pool:with { zone = accel.none } end)
    )
    assert.matches("colon", get_error_message(function() return pool.with { spot = true } end))
  end)
end)

describe("in a definition", function()
  local function list_errors(text) return definition.get_errors(definition.check(text)) end

  it(
    "a finding is at the line that created the pool",
    function()
      assert.same(
        { "gke-machine-mismatch:3" },
        list_errors [[
      local base = gke.pool{ name = "a", gpu = "l4" }
      local function with_machine(machine)
        return base:with{ name = "b", machine = machine }
      end
      return { base, with_machine("n1-standard-" .. 8) }
    ]]
      )
    end
  )

  it(
    "each error is reported once, however many pools share it",
    function()
      assert.same(
        { "unknown-key:1", "wrong-type:3", "gke-machine-mismatch:4" },
        list_errors [[
      local base, pools = gke.pool{ gup = "l4" }, {}
      for i = 1, 5 do pools[i] = base:with{ name = "a" .. i } end
      for i = 6, 9 do pools[i] = gke.pool{ name = "a" .. i, gpu = "l4", count = "two" } end
      return { pools, gke.pool{ name = "b", gpu = "l4", machine = "n1-standard-8" } }
    ]]
      )
    end
  )

  it(
    "an error caused by an earlier error is not a second finding",
    function()
      assert.same(
        { "unknown-key:1" },
        list_errors "local _ = gke.pool{ node = { max = 1 } }.nodes.max"
      )
    end
  )

  it("an error that leaves pools unread cannot be ignored", function()
    for rule_id, text in pairs {
      ["unknown-key"] = "return gke.pool{ gup = 1 }",
      ["lua-error"] = "error 'no'",
      ["time-limit"] = "while true do end",
      ["syntax"] = "return {",
    } do
      local options = { ignore = rule_id, allow_empty = true, time_limit = 200 }
      assert.equal(
        rule_id,
        definition.get_only_finding(text .. " -- accel-ignore: " .. rule_id, options).rule
      )
    end
  end)

  it("a common error gets a hint", function()
    for text, expected_hint in pairs {
      ["return gke.pool{ gpu = \u{201C}l4\u{201D} }"] = "curly quote",
      ["accel.check{}"] = "no accel.check",
      ["return gke.pool{ count = accel.vars.n }"] = "tonumber",
    } do
      assert.matches(expected_hint, definition.get_only_finding(text, { vars = { n = "2" } }).hint)
    end
  end)

  it("a change made to a pool in place is checked too", function()
    local text = 'local pool = gke.pool{ name = "a", gpu = "l4" }\npool.%s\nreturn pool'
    assert.same({ "unknown-key:1" }, list_errors(text:format "sport = true"))
    assert.same({ "wrong-type:1" }, list_errors(text:format "meta = { print }"))
  end)

  it("lists nest, false is skipped, and multiple return values are a list", function()
    local pools = definition.load [[
      local function make_pool(name) return gke.pool{ name = name, gpu = "l4" } end
      return { make_pool "a", false, { {}, { make_pool "b" } } }, make_pool "c"
    ]]
    assert.same(
      { "a", "b", "c" },
      require("pl.tablex").imap(function(pool) return pool.name end, pools)
    )
  end)

  describe("two pools with the same name", function()
    local function check_same_name_pools(first_keys, second_keys, constructor)
      local pool_template = (constructor or "gke.pool") .. '{ name = "a", gpu = "l4", %s }'
      return list_errors(
        ("return {\n%s,\n%s }"):format(
          pool_template:format(first_keys),
          pool_template:format(second_keys)
        )
      )
    end

    it("are an error in one cluster or farm", function()
      assert.same({ "duplicate-name:3" }, check_same_name_pools('cluster = "x"', 'cluster = "x"'))
      assert.same({ "duplicate-name:3" }, check_same_name_pools("", ""))
      local farm_keys = 'workers = 1, farm = accel.ref{ terraform = "a.id" }'
      assert.same(
        { "duplicate-name:3" },
        check_same_name_pools(farm_keys, farm_keys, "deadline.fleet")
      )
    end)

    it("are valid in different clusters or farms", function()
      assert.same({}, check_same_name_pools('cluster = "x"', 'cluster = "y"'))
      assert.same(
        {},
        check_same_name_pools(
          'cluster = "x", location = "us-east4"',
          'cluster = "x", location = "us-west1"'
        )
      )
      local farm_keys = 'workers = 1, farm = accel.ref{ terraform = "%s.id" }'
      assert.same(
        {},
        check_same_name_pools(farm_keys:format "a", farm_keys:format "b", "deadline.fleet")
      )
    end)
  end)
end)

describe("a table of a pool", function()
  for _, key_count in ipairs { 15, 16, 17, 60 } do
    it(("is rendered in key order, with the values of its %d keys"):format(key_count), function()
      local labels, expected_lines = {}, {}
      for i = 1, key_count do
        labels[("k%02d"):format(i)] = "v" .. i
        expected_lines[i] = ('      k%02d = "v%d"\n'):format(i, i)
      end
      local pool = gke.pool { name = "a", cluster = "ml", gpu = "l4", labels = labels }
      local text = assert(accel.render(pool, "terraform", { as_of = definition.as_of }))
      assert.truthy(text:find("{\n" .. table.concat(expected_lines) .. "    }", 1, true), text)
    end)
  end
end)
