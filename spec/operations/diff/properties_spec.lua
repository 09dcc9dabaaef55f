-- Properties of the diff of random fleets. ACCEL_SEED selects other inputs.
local accel = require "accel"
local make_node_settings = require "spec.support.node_settings"
local offerings = require "spec.support.offerings"
local pretty = require "pl.pretty"
local random_choice = require "spec.support.random_choice"
local random_pools = require "spec.support.random_pools"
local tablex = require "pl.tablex"

local choose, is_chosen = random_choice.choose, random_choice.is_chosen

local SEED = math.tointeger(os.getenv "ACCEL_SEED" or 20270108)
local FLEET_COUNT, MAX_FLEET_SIZE, MUTATION_COUNT, MAX_ATTEMPT_COUNT = 30, 4, 60, 1000
local OPTIONS = { as_of = offerings.AS_OF, ignore = { "gke-label", "gke-pool-name" } }
-- A request's body has every setting except the pool's parent, which is in its URL.
local API_OPTIONS =
  { as_of = OPTIONS.as_of, ignore = { "left-behind", table.unpack(OPTIONS.ignore) } }

local FILE_NAME_BY_DIALECT = {
  api = "pools.json",
  cloudformation = "stack.yaml",
  ["config-connector"] = "pools.yaml",
  gcloud = "create.sh",
  lua = "pools.accel.lua",
  terraform = "main.tf",
}

local function make_gke_generator()
  local generate = random_pools.new_generator "gke"
  return function()
    if is_chosen(0.9) then return generate() end
    local keys = make_node_settings()
    for _, key in ipairs { "location_policy", "auto_repair", "upgrade", "sandbox", "secure_boot" } do
      if is_chosen(0.5) then keys[key] = nil end
    end
    return keys
  end
end

local function make_fleet_generator()
  local generate = random_pools.new_generator "deadline"
  return function()
    local keys = generate()
    if is_chosen(0.85) then return keys end
    keys.gpu, keys.runtime, keys.market, keys.root_volume = nil, nil, nil, nil
    keys.instance_types, keys.excluded_types = nil, nil
    keys.customer_managed, keys.accelerator_types = true, { "gpu" }
    return keys
  end
end

local function generate_generic_pool()
  local function maybe(value) return is_chosen(0.5) and value or nil end
  local keys = choose {
    { gpu = "rtx-4090", count = maybe(math.random(8)), driver = maybe "580.65.06" },
    { gpu = "NVIDIA A100-SXM4-80GB", partition = maybe "3g.40gb", arch = maybe "amd64" },
    { gpu = "l4", os = maybe "windows", ram = maybe "64GiB" },
    { gpu = "xavier", driver = maybe "jetpack:5.0.2" },
  }
  keys.name = choose(random_pools.SPECIAL_STRINGS)
  keys.vcpus = maybe(math.random(64))
  keys.nodes = maybe(choose { math.random(0, 9), { max = 9 }, { min = 2, max = 5 } })
  keys.labels = maybe { team = "ml" }
  keys.taints = maybe { { key = "gpu", effect = "NoSchedule" } }
  return keys
end

-- Each mutation sets `key` to `value`, which must change the result's field `field`.
local PROVIDERS = {
  gke = {
    constructor = accel.gke.pool,
    new_generator = make_gke_generator,
    dialects = { "api", "gcloud", "terraform", "config-connector", "lua" },
    mutations = {
      { key = "machine", value = "n1-standard-16", field = "machine" },
      { key = "version", value = "1.35.3-gke.1500000", field = "version" },
      { key = "zones", value = { "us-central1-f" }, field = "zones" },
      { key = "disk", value = { size = 2001 }, field = "disk_size" },
      { key = "labels", value = { changed = "yes" }, field = "labels" },
      { key = "taints", value = { { key = "changed", effect = "NoExecute" } }, field = "taints" },
      { key = "service_account", value = "changed@p.example", field = "service_account" },
      { key = "scopes", value = { "https://example.com/changed" }, field = "scopes" },
      { key = "sharing", value = { strategy = "time-sharing", clients = 17 }, field = "clients" },
      { key = "upgrade", value = { max_surge = 7, max_unavailable = 0 }, field = "max_surge" },
      { key = "reservation", value = { "changed" }, field = "reservation_names" },
    },
  },
  deadline = {
    constructor = accel.deadline.fleet,
    new_generator = make_fleet_generator,
    dialects = { "api", "terraform", "cloudformation", "lua" },
    mutations = {
      { key = "gpu", value = { "t4", "a10g", "l4" }, field = "gpu" },
      { key = "workers", value = { max = 77 }, field = "workers_max" },
      { key = "vcpus", value = { min = 1, max = 999 }, field = "vcpus_max" },
      { key = "ram", value = { min = "1GiB", max = "3000GiB" }, field = "ram_max" },
      { key = "description", value = "changed", field = "description" },
      { key = "tags", value = { changed = "yes" }, field = "tags" },
      { key = "root_volume", value = { size = "999GiB" }, field = "volume_size" },
      { key = "capabilities", value = { ["amount.changed"] = 3 }, field = "custom_amounts" },
      { key = "excluded_types", value = { "g4dn.metal" }, field = "excluded_types" },
      { key = "role", value = "arn:aws:iam::123456789012:role/changed", field = "role" },
      { key = "farm", value = "farm-" .. ("f"):rep(32), field = "farm" },
    },
  },
  generic = {
    constructor = accel.generic.pool,
    new_generator = function() return generate_generic_pool end,
    dialects = { "lua" },
    mutations = {
      { key = "gpu", value = "t4", field = "gpu" },
      { key = "count", value = 9, field = "count" },
      { key = "driver", value = "570.86.15", field = "driver" },
      { key = "vcpus", value = 65, field = "vcpus" },
      { key = "ram", value = "7GiB", field = "ram" },
      { key = "nodes", value = { max = 77 }, field = "nodes_max" },
      { key = "labels", value = { changed = "yes" }, field = "labels" },
      { key = "taints", value = { { key = "changed", effect = "NoExecute" } }, field = "taints" },
    },
  },
}

-- Returns `pools` as an input in `dialect`, or nil if they are invalid or lose a setting in it.
local function render_input(pools, dialect)
  local text = accel.render(pools, dialect, dialect == "api" and API_OPTIONS or OPTIONS)
  -- In a Kubernetes manifest, $(...) and ${...} are placeholders, whose values are unknown.
  if text and dialect == "config-connector" and text:find "%$[({]" then return nil end
  return text and accel.from_text(text, FILE_NAME_BY_DIALECT[dialect]), text
end

-- Returns the first results of `generate` that are not nil.
local function generate_until_valid(generate)
  for _ = 1, MAX_ATTEMPT_COUNT do
    local values = table.pack(generate())
    if values[1] then return table.unpack(values, 1, values.n) end
  end
  error "no valid input was generated"
end

local function assert_no_diff(first_input, second_input, details)
  for _, sides in ipairs { { first_input, second_input }, { second_input, first_input } } do
    local changes = assert(accel.diff(sides[1], sides[2], OPTIONS)).changes
    assert.equal(0, #changes, changes[1] and pretty.write(changes) .. details)
  end
end

local function list_changed_fields(result)
  local names = {}
  for _, change in ipairs(result.changes) do
    for _, field in ipairs(change.fields) do
      names[field.field] = true
    end
  end
  return names
end

local function make_pool_keys(generate_keys, dialect, index)
  local keys = generate_keys()
  -- Only `api` has these settings.
  if dialect ~= "api" and dialect ~= "lua" then keys.extra = nil end
  keys.name = index == 1 and keys.name or "pool-" .. index
  return keys
end

for provider_name, provider in pairs(PROVIDERS) do
  for _, dialect in ipairs(provider.dialects) do
    describe(("a random %s fleet in %s (seed %d)"):format(provider_name, dialect, SEED), function()
      local generate_keys = provider.new_generator()
      before_each(function() math.randomseed(SEED) end)

      it("has no diff against its definition or its rendering in another dialect", function()
        for _ = 1, FLEET_COUNT do
          local pools = random_choice.make_list(
            dialect == "api" and 1 or MAX_FLEET_SIZE,
            function(index)
              return generate_until_valid(function()
                local pool = provider.constructor(make_pool_keys(generate_keys, dialect, index))
                return render_input(pool, dialect) and pool
              end)
            end
          )
          local input, text = assert(render_input(pools, dialect))
          assert_no_diff(pools, input, text)
          local other_dialect = choose(provider.dialects)
          if other_dialect ~= "api" or #pools == 1 then
            local other_input, other_text = render_input(input, other_dialect)
            if other_input then assert_no_diff(input, other_input, text .. other_text) end
          end
        end
      end)

      it("has a change that names the one field that differs", function()
        for index = 1, MUTATION_COUNT do
          local mutation = provider.mutations[index % #provider.mutations + 1]
          local old_input, new_input, keys = generate_until_valid(function()
            local old_keys = make_pool_keys(generate_keys, dialect, 1)
            if tablex.deepcompare(old_keys[mutation.key], mutation.value) then return nil end
            local new_keys =
              tablex.update(tablex.copy(old_keys), { [mutation.key] = mutation.value })
            local new = render_input(provider.constructor(new_keys), dialect)
            return new and render_input(provider.constructor(old_keys), dialect), new, old_keys
          end)
          local result = assert(accel.diff(old_input, new_input, OPTIONS))
          local details = pretty.write { mutation, keys, result.changes }
          assert.equal(1, #result.changes, details)
          assert.is_true(list_changed_fields(result)[mutation.field], details)
        end
      end)
    end)
  end
end
