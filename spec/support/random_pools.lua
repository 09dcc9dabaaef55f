-- Generates pool constructor arguments with random settings. Seed math.random first.
local offerings = require "spec.support.offerings"
local tablex = require "pl.tablex"

local random = math.random
local random_pools = {}

-- Strings with special meaning in Lua, JSON, YAML, HCL, a shell or a terminal.
random_pools.SPECIAL_STRINGS = {
  'it\'s "quoted"',
  "two\nlines\r\n\tand a tab",
  "$(touch x) `id` $HOME",
  "${var.x} %{if true}",
  "no",
  "null",
  "end",
  "12.10",
  "007",
  "back\\slash \\n \\u0041 \\",
  '", gpu = error "ran", x = "',
  "]] ]=] --[[ --",
  "%s %n",
  "\27[2J\0011\127\u{85}\u{2028}\u{202E}",
  " padded ",
  "é 日本 🙂",
}

local function choose_argument(...) return (select(random(select("#", ...)), ...)) end
local function choose_or_nil(value) return choose_argument(value, nil) end
local function choose_element(list) return list[random(#list)] end
local function make_random_string()
  return choose_argument("word-" .. random(99), choose_element(random_pools.SPECIAL_STRINGS))
end

local function make_random_list(make_element)
  local list = {}
  for i = 1, random(3) do
    list[i] = make_element(i)
  end
  return list
end

local function make_random_range(lower_bound)
  local min = lower_bound + random(0, 3)
  return { min = choose_or_nil(min), max = min + random(9) }
end

local function make_random_labels()
  local labels = {}
  for _, key in ipairs(make_random_list(make_random_string)) do
    labels[key] = choose_argument(make_random_string(), make_random_string(), "")
  end
  return labels
end

local function make_random_taint()
  local effect = choose_argument("NoSchedule", "PreferNoSchedule", "NoExecute")
  return { key = make_random_string(), value = choose_or_nil(make_random_string()), effect = effect }
end

local function randomize_gke_pool(pool)
  pool.zones =
    choose_or_nil(make_random_list(function(i) return "us-central1-" .. ("abc"):sub(i, i) end))
  pool.nodes = nil
  if random(2) == 1 then
    pool.nodes =
      choose_argument(make_random_range(0), pool.zones and #pool.zones * random(0, 4), nil)
  else
    pool.nodes_per_zone = choose_argument(make_random_range(0), random(0, 4))
  end
  pool.driver = pool.driver or choose_argument("default", "latest", "disabled", nil)
  pool.sharing = pool.sharing
    or choose_argument(
      { strategy = choose_argument("time-sharing", "mps"), clients = random(2, 16) },
      nil,
      nil
    )
  pool.image = choose_argument("cos", "ubuntu", nil, nil)
  pool.version = choose_or_nil("1.35.3-gke." .. random(1389000, 1400000))
  pool.spot = pool.spot or choose_argument(true, false, nil)
  -- Flex-start autoscales, and the API cannot distinguish a maximum of 0 from none.
  local is_empty = pool.nodes == 0 or pool.nodes_per_zone == 0
  pool.flex_start = not (pool.spot or is_empty) and choose_argument(true, nil, nil, nil) or nil
  pool.reservation = pool.flex_start and "none"
    or choose_argument("any", make_random_list(make_random_string), nil, nil)
  pool.disk = choose_or_nil {
    type = choose_argument("pd-ssd", "hyperdisk-balanced", nil),
    size = random(100, 2000),
  }
  pool.labels = choose_or_nil(make_random_labels())
  pool.taints = choose_or_nil(make_random_list(make_random_taint))
  pool.service_account = choose_or_nil(make_random_string())
  pool.scopes = choose_or_nil(make_random_list(make_random_string))
  pool.extra = choose_or_nil {
    api = { management = { autoUpgrade = true }, config = { tags = { make_random_string() } } },
  }
end

local function randomize_fleet(fleet)
  if not fleet.instance_types then
    if fleet.gpu ~= "l4" and random(2) == 1 then fleet.gpu = { fleet.gpu, "l4" } end
    fleet.count = choose_argument(1, 4, make_random_range(1), nil)
    fleet.vcpus = choose_argument(random(2, 16), { min = random(2, 8), max = random(48, 192) }, nil)
    fleet.ram = choose_argument("32GiB", "16385MiB", { min = "8GiB", max = "768GiB" }, nil)
    fleet.excluded_types = choose_or_nil { "g5.48xlarge", "g6.48xlarge" }
  end
  fleet.os = choose_argument("linux", "windows", nil)
  fleet.arch = choose_or_nil "x86_64"
  fleet.market = choose_argument("spot", "on-demand", nil)
  fleet.workers = choose_argument(make_random_range(0), random(0, 9))
  fleet.description = choose_or_nil(make_random_string())
  fleet.tags = choose_or_nil { [make_random_string()] = make_random_string() }
  fleet.root_volume = choose_or_nil { size = random(100, 900) .. "GiB", iops = choose_or_nil(4000) }
  fleet.capabilities = choose_or_nil {
    ["amount.slots"] = choose_argument(2, 0.5, { min = 1, max = 4 }),
    ["attr.software"] = choose_or_nil { "maya", "no" },
  }
  fleet.extra =
    choose_or_nil { api = { hostConfiguration = { scriptBody = make_random_string() } } }
end

-- Returns a generator of pools for `provider` ("gke" or "deadline"). Some pools violate a rule.
function random_pools.new_generator(provider)
  local base_pools, randomize =
    offerings.get_pools(provider), provider == "gke" and randomize_gke_pool or randomize_fleet
  return function()
    local pool = tablex.copy(choose_element(base_pools))
    pool.name = make_random_string()
    randomize(pool)
    return pool
  end
end

return random_pools
