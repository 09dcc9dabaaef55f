-- The prices of pools. Expected values are sums of the rates that each test gives. The built-in
-- ones are those of us-central1 in the source's pricing.yml of 2026-12-17.
local accel = require "accel"
local tablex = require "pl.tablex"

local AS_OF, LIST_DATE, BUILT_IN_DATE = "2027-01-04", "2027-01-02", "2026-12-17"

local function make_list(market, region, rates, os)
  return { date = LIST_DATE, market = market, os = os, regions = { [region] = rates } }
end

local function make_catalog(lists) return accel.from_table { format = 1, prices = lists } end

local function show_pool(pool, list)
  local options = { as_of = AS_OF, catalog = list and make_catalog { own = list } }
  return assert(accel.show(pool, options)).pools[1]
end

local function make_node_pool(keys)
  local defaults = { name = "a", gpu = "l4", zones = { "us-central1-a" }, nodes = 1 }
  return accel.gke.pool(tablex.union(defaults, keys))
end

local function show_node_pool(keys, rates, market, os)
  return show_pool(
    make_node_pool(keys),
    rates and make_list(market or "on-demand", "us-central1", rates, os)
  )
end

local function assert_price(expected, pool) assert.near(expected, pool.hourly_usd, 1e-6) end

local function assert_no_price(pool, missing_rate)
  assert.same(
    { nil, nil, nil, missing_rate },
    { pool.hourly_usd, pool.price_date, pool.cost, pool.missing_rate }
  )
end

describe("the built-in price of a node", function()
  local G2_USD, N1_VCPU_USD, N1_GIB_USD, SSD_USD = 0.706832, 0.031611, 0.004237, 0.041096

  for name, case in pairs {
    ["on demand"] = { {}, G2_USD },
    ["as Spot"] = { { spot = true }, 0.423016 },
    ["as preemptible"] = { { preemptible = true }, 0.423016 },
    ["with an added Local SSD"] = { { local_ssd = { ephemeral = 1 } }, G2_USD + SSD_USD },
    ["with a partition"] = { { gpu = "a100-40gb", partition = "1g.5gb" }, 3.673385 },
    ["with its bundled Local SSD"] = {
      { gpu = "a100-80gb", local_ssd = { ephemeral = 1 } },
      5.068798,
    },
    ["with a fractional GPU"] = {
      { gpu = "rtx-pro-6000", machine = "g4-standard-24", zones = { "us-central1-b" } },
      2.249965,
    },
    ["of a Spot-only machine"] = {
      { gpu = "h100-80gb", machine = "a3-highgpu-1g", spot = true },
      6.587558,
    },
    ["without GPUs"] = { { gpu = false, machine = "n2-standard-8" }, 0.388472 },
    ["of the default machine"] = { { gpu = false }, 0.033506 },
    ["of N1 without GPUs"] = { { gpu = false, machine = "n1-standard-4" }, 0.189999 },
  } do
    it(name, function()
      local pool = show_node_pool(case[1])
      assert_price(case[2], pool)
      assert.equal(BUILT_IN_DATE, pool.price_date)
    end)
  end

  for name, case in pairs {
    ["Flex-start"] = { { flex_start = true, nodes = { max = 1 } }, "g2-standard-4" },
    ["a reservation"] = { { reservation = { "mine" } }, "g2-standard-4" },
    ["a Spot-only machine on demand"] = {
      { gpu = "h100-80gb", machine = "a3-highgpu-1g" },
      "a3-highgpu-1g",
    },
    ["a region that lacks the machine"] = { { zones = { "africa-south1-a" } }, "g2-standard-4" },
    ["an attached GPU"] = { { gpu = "v100" }, "nvidia-tesla-v100" },
    ["a custom G2"] = { { machine = "g2-custom-4-32768" }, "g2-custom/vcpu" },
    ["extended memory"] = { { gpu = false, machine = "custom-2-30720-ext" }, "custom-2-30720-ext" },
    ["a machine without its disks"] = {
      { gpu = "a100-80gb", machine = "a2-ultragpu-1g-nolssd" },
      "a2-ultragpu-1g-nolssd",
    },
    ["Titanium SSDs"] = { { gpu = "rtx-pro-6000", local_ssd = { ephemeral = 4 } }, "g4/local-ssd" },
    ["a workstation licence"] = { { gpu = "nvidia-l4-vws" }, "nvidia-l4-vws/license" },
    ["a confidential node"] = {
      { gpu = false, machine = "n2d-standard-2", confidential = true },
      "n2d-standard-2/confidential",
    },
    ["Windows"] = { { gpu = false, image = "windows_ltsc_containerd" }, "e2-medium" },
    ["a machine type that does not exist"] = {
      { gpu = false, machine = "e2-standard-7" },
      "e2-standard-7",
    },
    ["an unknown market"] = { { spot = accel.ref { terraform = "var.spot" } } },
    ["an unknown machine"] = { { machine = accel.ref { terraform = "var.machine" } } },
    ["an unknown CPU machine"] = {
      { gpu = false, machine = accel.ref { terraform = "var.machine" } },
    },
    ["an unknown disk count"] = {
      { local_ssd = { ephemeral = accel.ref { terraform = "var.disks" } } },
    },
    ["a machine that cannot have the GPU"] = { { machine = "n1-standard-4" } },
  } do
    it("is absent for " .. name, function() assert_no_price(show_node_pool(case[1]), case[2]) end)
  end

  it("needs a region, which the option may give", function()
    local pool = accel.gke.pool { name = "a", gpu = "l4" }
    assert_no_price(show_pool(pool))
    assert_price(G2_USD, accel.show(pool, { as_of = AS_OF, region = "us-central1" }).pools[1])
    assert_no_price(accel.show(pool, { as_of = AS_OF, region = "us-west-2" }).pools[1])
  end)

  it("is summed with the user's rate of an attached GPU, and has the older date", function()
    local rates = { ["nvidia-tesla-t4"] = 0.5 }
    local pool = show_node_pool({ gpu = "t4", count = 2, machine = "n1-standard-8" }, rates)
    assert_price(8 * N1_VCPU_USD + 30 * N1_GIB_USD + 1, pool)
    assert.equal(BUILT_IN_DATE, pool.price_date)
    pool = show_node_pool({ gpu = "t4", machine = "custom-4-10240" }, rates)
    assert_price(4 * 0.03319155 + 10 * 0.004446 + 0.5, pool)
  end)

  it("gives way to the user's rate, only in its market", function()
    local rates = { ["g2-standard-4"] = 0.5 }
    local pool = show_node_pool({}, rates)
    assert.same({ 0.5, LIST_DATE }, { pool.hourly_usd, pool.price_date })
    pool = show_node_pool({ spot = true }, rates)
    assert.same({ 0.423016, BUILT_IN_DATE }, { pool.hourly_usd, pool.price_date })
  end)

  it("is hidden by null", function()
    local catalog = accel.from_text(
      [[{"format": 1, "prices": {"own": {"date": "2027-01-02", "market": "on-demand",
        "regions": {"us-central1": {"g2-standard-4": null}}}}}]],
      "prices.json"
    )
    assert_no_price(accel.show(make_node_pool {}, { catalog = catalog }).pools[1], "g2-standard-4")
  end)
end)

describe("the user's rates price", function()
  it("each market", function()
    local rates = { ["g2-standard-4"] = 0.25 }
    assert_price(
      0.25,
      show_node_pool({ flex_start = true, nodes = { max = 1 } }, rates, "flex-start")
    )
    assert_price(0.25, show_node_pool({ reservation = { "mine" } }, rates, "reserved"))
  end)

  it("a Windows node", function()
    local keys = { gpu = false, image = "windows_ltsc_containerd" }
    assert_price(0.25, show_node_pool(keys, { ["e2-medium"] = 0.25 }, "on-demand", "windows"))
  end)

  it("a custom machine by its parts", function()
    local rates = { ["g2-custom/vcpu"] = 1, ["g2-custom/gib"] = 0.125, ["nvidia-l4"] = 100 }
    assert_price(108, show_node_pool({ machine = "g2-custom-4-32768" }, rates))
    rates = { ["e2-custom/vcpu"] = 1, ["e2-custom/gib"] = 0.5 }
    assert_price(2.75, show_node_pool({ gpu = false, machine = "e2-custom-2-1536" }, rates))
  end)

  it("a workstation, as its base type and a licence", function()
    local rates = { ["g2-standard-24"] = 2, ["nvidia-l4-vws/license"] = 0.25 }
    assert_price(2.5, show_node_pool({ gpu = "nvidia-l4-vws", count = 2 }, rates))
  end)
end)

describe("the price of a fleet", function()
  local RATES =
    { ["g6e.xlarge"] = 2, ["g6e.2xlarge"] = 2.5, ["g5.xlarge"] = 1, ["c6i.large"] = 0.125 }

  local function show_fleet(keys, list)
    local defaults = {
      name = "a",
      gpu = "l40s",
      region = "us-west-2",
      vcpus = { min = 4, max = 8 },
      workers = { min = 1, max = 10 },
    }
    return show_pool(accel.deadline.fleet(tablex.union(defaults, keys)), list)
  end

  local function show_priced_fleet(keys)
    return show_fleet(keys, make_list("on-demand", "us-west-2", RATES))
  end

  it("is not built in", function() assert_no_price(show_fleet {}, "g6e.xlarge") end)

  it("is the range of its instance types", function()
    local fleet = show_priced_fleet {}
    assert.same({ 2, 2.5, LIST_DATE }, { fleet.min_hourly_usd, fleet.hourly_usd, fleet.price_date })
    assert.same({ min = 2, max = 25 }, fleet.cost)
  end)

  it(
    "needs the rate of every instance type",
    function() assert_no_price(show_priced_fleet { vcpus = { min = 4, max = 16 } }, "g6e.4xlarge") end
  )

  it("omits the instance types that its Region lacks", function()
    local keys = { gpu = { "a10g", "l40s" }, region = "eu-west-1", vcpus = { min = 4, max = 4 } }
    assert.equal(1, show_fleet(keys, make_list("on-demand", "eu-west-1", RATES)).hourly_usd)
  end)

  it("depends on its Region, market and operating system", function()
    for _, keys in ipairs { { region = "us-east-1" }, { market = "spot" }, { os = "windows" } } do
      assert_no_price(show_priced_fleet(keys), "g6e.xlarge")
    end
    local list = make_list("spot", "us-west-2", RATES, "windows")
    assert.equal(2.5, show_fleet({ market = "spot", os = "windows" }, list).hourly_usd)
  end)

  it("needs exact instance types if it has no GPUs", function()
    local function show_cpu_fleet(types)
      return show_priced_fleet { gpu = false, vcpus = 2, instance_types = types }
    end
    assert.equal(0.125, show_cpu_fleet({ "c6i.large" }).hourly_usd)
    assert_no_price(show_cpu_fleet { "c6i.large", "m6i.*" })
    assert_no_price(show_cpu_fleet(nil))
  end)
end)

describe("a price list", function()
  local function make_list_text(members)
    return accel.from_text(
      ('{"format": 1, "prices": {"own": {%s}}}'):format(members),
      "prices.json"
    )
  end

  local function make_rate_text(region, rate)
    return ('"date": "2027-01-02", "market": "spot", "regions": {"%s": {"g6.xlarge": %s}}'):format(
      region,
      rate
    )
  end

  for members, expected in pairs {
    ['"market": "spot"'] = '"own" needs "date"',
    ['"date": "2027-01-02"'] = '"own" needs "market"',
    ['"date": "2027-01-02", "market": "spot", "os": "macos"'] = '"os" must be "linux" or "windows"',
    ['"date": "2027-01-02", "market": "spot", "regions": {"us-west-2": 1}'] = '"us-west-2" must be an object',
    [make_rate_text("us-west-2", "0")] = '"g6.xlarge" must be a number of dollars above 0',
    [make_rate_text("us-west-2", "-1")] = "above 0",
    [make_rate_text("us-west-2", "1e-12")] = "above 0",
    [make_rate_text("us-west-2", "1e300")] = "up to 100000",
    [make_rate_text("us-west-2", '"1.5"')] = "must be a number",
    [make_rate_text("us-west-2", '1, "g6.xlarge": 2')] = '"g6.xlarge" appears twice',
    [make_rate_text("us-central1-a", "1")] = '"us-central1-a" is not the name of a region',
    [make_rate_text("us-west-2", "1"):gsub("spot", "flex-start")] = "spot or wait-and-save, not",
  } do
    it("is rejected with " .. members, function()
      local results =
        { pcall(accel.show, make_node_pool {}, { catalog = make_list_text(members) }) }
      local message = tostring(results[1] and results[3] or results[2])
      assert.matches("prices.json:1:%d+: ", message)
      assert.matches(expected, message, nil, true)
    end)
  end

  it("overrides earlier lists, and replaces the one with its name", function()
    local earlier =
      make_list("on-demand", "us-central1", { ["g2-standard-4"] = 1, ["g2-standard-8"] = 2 })
    local later = make_list("on-demand", "us-central1", { ["g2-standard-4"] = 3 })
    later.date = "2027-01-03"
    local pools = { make_node_pool {}, make_node_pool { name = "b", machine = "g2-standard-8" } }
    local function get_prices(later_name)
      local catalogs = { make_catalog { first = earlier }, make_catalog { [later_name] = later } }
      return tablex.imap(
        function(pool) return { pool.hourly_usd, pool.price_date } end,
        accel.show(pools, { as_of = AS_OF, catalog = catalogs }).pools
      )
    end
    assert.same({ { 3, "2027-01-03" }, { 2, LIST_DATE } }, get_prices "second")
    assert.same({ { 3, "2027-01-03" }, { 0.853624, BUILT_IN_DATE } }, get_prices "first")
  end)
end)

describe("the id of a rate", function()
  local function load_rate(region, id)
    local text = (
      '{"format": 1, "prices": {"own": {"date": "2027-01-02", "market": "spot", '
      .. '"regions": {"%s": {\n"%s": 1}}}}}'
    ):format(region, id)
    local is_ok, result, message =
      pcall(accel.show, make_node_pool {}, { catalog = accel.from_text(text, "prices.json") })
    return is_ok and result, tostring(is_ok and message or result)
  end

  for _, case in ipairs {
    { "us-central1", "g2-standard-5", "did you mean g2-standard-" },
    { "us-central1", "a2-higpu-1g", "did you mean a2-highgpu-1g?" },
    { "us-central1", "n1-standard-3", "did you mean n1-standard-" },
    { "us-central1", "nvidia-tesla-t5", "did you mean nvidia-tesla-t4?" },
    { "us-central1", "local_ssd", "did you mean local-ssd?" },
    { "us-central1", "t4" },
    { "us-central1", "n2-standrd-4" },
    { "us-central1", "n2/vcpus" },
    { "us-central1", "n1-custm/gib" },
    { "us-central1", "nvidia-l4-wvs/license" },
    { "us-central1", "g6.xlarge" },
    { "us-west-2", "g6.xlarg", "did you mean g6.xlarge?" },
    { "us-west-2", "g6.3xlarge" },
    { "us-west-2", "c5.xlarg" },
    { "us-west-2", "g2-standard-4" },
  } do
    local region, id, hint = table.unpack(case)
    it(("is rejected if it is %s in %s"):format(id, region), function()
      local result, message = load_rate(region, id)
      assert.is_falsy(result)
      assert.matches(('prices.json:2:1: "%s" is not a machine type'):format(id), message, nil, true)
      if hint then assert.matches(hint, message, nil, true) end
    end)
  end

  -- Real machine types, from the providers' lists.
  for region, ids in pairs {
    ["us-central1"] = "c4d-standard-8 c3-standard-4-lssd e2-micro g1-small n1-ultramem-40 n2-custom-4-8192 "
      .. "custom-4-8192 g2-custom-4-19456 ct5lp-hightpu-4t x4-megamem-960-metal nvidia-tesla-t4 "
      .. "nvidia-l4-vws/license g4/local-ssd n2d-standard-2/confidential",
    ["us-west-2"] = "g4dn.metal c5.large m7i-flex.2xlarge r7i.metal-24xl u-6tb1.56xlarge",
  } do
    it("is accepted if a pool in " .. region .. " may use it", function()
      for id in ids:gmatch "%S+" do
        assert(load_rate(region, id))
      end
    end)
  end

  it("is accepted if it is built in", function()
    for _, path in ipairs { "data/gke_prices.json", "data/gke_cpu_prices.json" } do
      local lists = require("dkjson").decode(require("pl.utils").readfile(path)).prices
      assert(accel.show(make_node_pool {}, { catalog = make_catalog(lists) }))
    end
  end)
end)
