-- A pool rendered to `api` or `lua` loads back equal to the original.
local accel = require "accel"
local cjson = require "cjson"
local offerings = require "spec.support.offerings"
local pretty = require "pl.pretty"
local random_pools = require "spec.support.random_pools"
local shell = require "spec.support.shell"
local tablex = require "pl.tablex"
local utils = require "pl.utils"

local POOL_COUNT, OPTIONS =
  500, { as_of = offerings.AS_OF, ignore = { "left-behind", "gke-label", "gke-pool-name" } }
local CONSTRUCTORS = { gke = accel.gke.pool, deadline = accel.deadline.fleet }
local FILE_NAME_BY_DIALECT = { api = "pool.json", lua = "pool.accel.lua" }

local function normalize_range(value, default)
  if type(value) ~= "table" then return { min = value or default, max = value or default } end
  return { min = value.min or default, max = value.max }
end

-- Each function sets the documented defaults, so that equal pools are equal tables. Values that
-- accel infers are copied from `reloaded_pool`; the comparison of `show` summaries covers them.
local apply_defaults_by_provider = {}

function apply_defaults_by_provider.gke(pool, reloaded_pool)
  pool.count = pool.count or 1
  pool.machine = pool.machine or reloaded_pool.machine
  pool.spot = pool.spot or false
  if pool.flex_start and not (pool.nodes or pool.nodes_per_zone) then pool.nodes = { max = 1 } end
  if type(pool.nodes) == "number" and not pool.flex_start then
    pool.nodes, pool.nodes_per_zone = nil, pool.nodes // #pool.zones
  end
  pool.nodes = pool.nodes and normalize_range(pool.nodes, 0)
  pool.nodes_per_zone = normalize_range(pool.nodes_per_zone, 0)
end

function apply_defaults_by_provider.deadline(fleet, reloaded_pool)
  fleet.count = normalize_range(fleet.count, 1)
  fleet.workers = normalize_range(fleet.workers, 0)
  fleet.os = fleet.os or "linux"
  fleet.arch = fleet.arch or "x86_64"
  fleet.market = fleet.market or "on-demand"
  fleet.vcpus = fleet.vcpus or reloaded_pool.vcpus
  fleet.ram = fleet.ram or reloaded_pool.ram
end

local function get_summary(pool)
  local summary = accel.show(pool, OPTIONS).pools[1]
  summary.file, summary.line, summary.column = nil, nil, nil
  return summary
end

for dialect, file_name in pairs(FILE_NAME_BY_DIALECT) do
  describe(("a pool rendered to %s"):format(dialect), function()
    local directory
    lazy_setup(function() directory = shell.make_temp_directory() end)
    lazy_teardown(function() shell.remove_tree(directory) end)

    local function load_single_pool(text)
      assert(utils.writefile(directory .. "/" .. file_name, text))
      local pools = assert(accel.load(directory .. "/" .. file_name, OPTIONS))
      assert.equal(1, #pools)
      return pools[1]
    end

    local function assert_round_trip(provider, pool_fields)
      local pool = CONSTRUCTORS[provider](pool_fields)
      local text = assert(accel.render(pool, dialect, OPTIONS))
      local reloaded = load_single_pool(text)
      local expected, actual = tablex.copy(pool_fields), tablex.copy(reloaded)
      if dialect == "api" then
        expected.cluster, expected.location, expected.project = nil, nil, nil
      end
      apply_defaults_by_provider[provider](expected, actual)
      apply_defaults_by_provider[provider](actual, {})
      assert.equal(pretty.write(expected), pretty.write(actual), text)
      local expected_summary = get_summary(pool)
      -- A request has the location in its URL, so only its zones give a region.
      if dialect == "api" and not pool.zones and expected_summary.region then
        for _, key in ipairs {
          "region",
          "hourly_usd",
          "price_date",
          "cost",
          "cost_per_zone",
          "missing_rate",
        } do
          expected_summary[key] = nil
        end
        local labels = expected_summary.labels or {}
        labels["topology.kubernetes.io/region"] = nil
      end
      assert.same(expected_summary, get_summary(reloaded), text)
      assert.equal(text, accel.render(reloaded, dialect, OPTIONS))
      return text
    end

    for provider, constructor in pairs(CONSTRUCTORS) do
      it(("round-trips for %d random %s pools"):format(POOL_COUNT, provider), function()
        math.randomseed(20261209)
        local generate_pool_fields, valid_count = random_pools.new_generator(provider), 0
        for _ = 1, POOL_COUNT * 10 do
          local pool_fields = generate_pool_fields()
          if accel.check(constructor(pool_fields), OPTIONS).ok then
            assert_round_trip(provider, pool_fields)
            valid_count = valid_count + 1
            if valid_count == POOL_COUNT then break end
          end
        end
        assert.equal(POOL_COUNT, valid_count)
      end)
    end

    it("escapes special characters in names and labels, for an independent parser too", function()
      for _, name in ipairs(random_pools.SPECIAL_STRINGS) do
        local pool_fields = { name = name, gpu = "nvidia-l4", labels = { [name] = name } }
        local text = assert_round_trip("gke", pool_fields)
        local pool = dialect == "api" and cjson.decode(text) or assert(load(text))()
        pool = pool[1] or pool
        assert.equal(name, pool.name)
        assert.same(pool_fields.labels, (pool.config or pool).labels)
        assert.is_nil(text:find "[\0-\9\11-\31\127]", text)
      end
    end)
  end)
end
