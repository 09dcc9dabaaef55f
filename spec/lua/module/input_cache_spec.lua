-- Catalog files and listings are cached between calls, which must not be observable.
local accel = require "accel"
local command = require "spec.support.command"
local files = require "spec.support.files"
local shell = require "spec.support.shell"
local utils = require "pl.utils"

local POOL = accel.gke.pool { name = "a", gpu = "l4", zones = { "us-central1-a" }, nodes = 9 }

local function make_catalog(digit)
  return ([[{ "format": 1, "chips": { "l4": { "usable_mib": 2000%d } } }]]):format(digit)
end

local function make_listing(digit)
  return ("name: us-central1\nquotas: [{ metric: NVIDIA_L4_GPUS, limit: %d, usage: 0 }]"):format(
    digit
  )
end

-- `get_digit` returns the digit of the text that a call has used, or what a failed call returns.
local OPTIONS = {
  catalog = {
    make_text = make_catalog,
    get_digit = function(input)
      local chip, message, status = accel.get_chip("l4", { catalog = input })
      return chip and chip.usable_mib - 20000, message, status
    end,
  },
  listing = {
    make_text = make_listing,
    get_digit = function(input)
      local result, message, status = accel.check(POOL, { listing = input, as_of = command.as_of })
      return result and tonumber(result.findings[1].message:match "%d$"), message, status
    end,
  },
}

-- Calls until the cache would accept the file's status as proof of its contents.
local function call_across_timestamp_tick(get_digit, path)
  get_digit(path)
  shell.get_output(".", "sleep 0.1")
  get_digit(path)
  return (get_digit(path))
end

for name, option in pairs(OPTIONS) do
  local make_text, get_digit = option.make_text, option.get_digit

  local function with_file(callback)
    files.with_directory(
      { a = make_text(1), b = make_text(2) },
      function(directory) callback(directory .. "/a", directory) end
    )
  end

  describe("a file in the option " .. name, function()
    it("is noticed after each of many immediate rewrites with the same size", function()
      with_file(function(path)
        for count = 1, 200 do
          utils.writefile(path, make_text(count % 8 + 1))
          assert.equal(count % 8 + 1, (get_digit(path)))
        end
      end)
    end)

    for description, script in pairs {
      ["rewritten with its size and modification time"] = "touch -r a b; cat b >a; touch -r b a",
      ["replaced by a rename"] = "touch -r a b; mv b a",
      ["replaced by a symbolic link"] = "ln -sf b a",
    } do
      it("is noticed when it is " .. description, function()
        with_file(function(path, directory)
          assert.equal(1, call_across_timestamp_tick(get_digit, path))
          shell.get_output(directory, script)
          assert.equal(2, (get_digit(path)))
        end)
      end)
    end

    it("fails the call while it is deleted or malformed", function()
      with_file(function(path)
        assert.equal(1, call_across_timestamp_tick(get_digit, path))
        os.remove(path)
        assert.equal("io", select(3, get_digit(path)))
        utils.writefile(path, "{")
        assert.equal("invalid", select(3, get_digit(path)))
        assert.equal("invalid", select(3, get_digit(path)))
        utils.writefile(path, make_text(3))
        assert.equal(3, (get_digit(path)))
      end)
    end)

    it("is distinguished from other texts with the same name", function()
      for count = 1, 40 do
        local digit = count * count % 7 + 1
        assert.equal(digit, (get_digit(accel.from_text(make_text(digit)))))
      end
    end)
  end)
end

describe("cached catalog files", function()
  local get_digit = OPTIONS.catalog.get_digit

  it("apply in the order of each call, and to no other call", function()
    local built_in_mib = accel.get_chip("l4").usable_mib
    local first, second = accel.from_text(make_catalog(1)), accel.from_text(make_catalog(2))
    assert.equal(2, (get_digit { first, second }))
    assert.equal(1, (get_digit { second, first }))
    assert.equal(2, (get_digit(second)))
    assert.equal(built_in_mib, accel.get_chip("l4").usable_mib)
  end)

  it("outlive their eviction by a host function's calls", function()
    local function evict()
      for count = 1, 20 do
        assert.equal(2, (get_digit(accel.from_text(make_catalog(2), count .. ".json"))))
      end
      return "a"
    end
    local definition = [[local accel = require "accel"
      return accel.gke.pool { gpu = "l4", name = accel.host.evict() .. accel.get_chip("l4").usable_mib }]]
    local options = { catalog = accel.from_text(make_catalog(7)), functions = { evict = evict } }
    assert.equal(
      "a20007",
      assert(accel.load(accel.from_text(definition, "a.lua"), options))[1].name
    )
  end)
end)

it("each call reports an incomplete listing", function()
  local listing = accel.from_text(utils.readfile "spec/fuzz/corpus/listing/page.json", "page.json")
  for _ = 1, 2 do
    local finding = accel.check(POOL, { listing = listing, as_of = command.as_of }).findings[1]
    assert.same({ "listing-incomplete", "page.json" }, { finding.rule, finding.file })
  end
end)
