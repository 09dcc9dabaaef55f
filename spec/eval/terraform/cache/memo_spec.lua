-- A cached value is reused only where evaluating the expression again would give the same result.
local support = require "spec.dialects.terraform.support"
local tablex = require "pl.tablex"

-- Returns an expression with the value of `expression`, which is expensive enough to be cached.
local function make_expensive(expression)
  return ("[for unused in range(300) : %s][299]"):format(expression)
end

local function make_named_pool(meta_argument, name_expression)
  local arguments = ("%s\nname = %s"):format(meta_argument, name_expression)
  return support.make_pool(support.VALID_CONFIG, arguments)
end

local function make_pool_with_machine(meta_argument, machine_expression)
  local config = support.make_gpu_config(1, '"nvidia-l4"', machine_expression)
  return support.make_pool(config, meta_argument)
end

local function map_range(first, last, transform)
  return tablex.imap(transform, tablex.range(first, last))
end

local function get_findings(file_contents, rule)
  local findings = support.run_command(file_contents, { "check", "." }).findings
  return tablex.filter(findings, function(finding) return finding.rule == rule end)
end

-- More than the uses after which a value is cached or a collection is indexed.
local INSTANCE_COUNT = 12
local COUNT = "count = " .. INSTANCE_COUNT
local NAMES = map_range(0, INSTANCE_COUNT - 1, function(index) return "p" .. index end)

describe("each instance has its own value of", function()
  local function make_inner_loop(variable, body)
    return ("[for %s in range(12) : %s][count.index]"):format(variable, make_expensive(body))
  end

  for _, row in ipairs {
    { "count", make_expensive "count.index" },
    {
      "a name in a nested expensive expression",
      ("[for outer in range(3) : %s][2]"):format(make_expensive "count.index"),
    },
    { "a loop variable", make_inner_loop("item", "item") },
    {
      "a loop variable that shadows another",
      "[for item in [99] : " .. make_inner_loop("item", "item") .. "][0]",
    },
    {
      "a loop variable that shadows local",
      "[for local in [{ zero = count.index }] : " .. make_expensive "local.zero" .. "][0]",
    },
    {
      "count, after a loop that shadows it",
      make_expensive "[for count in [0] : count][0] + count.index",
    },
    { "a name that only some instances read", make_expensive "local.zero == 1 ? 99 : count.index" },
    {
      "a splat's element",
      "([for i in range(12) : { list = range(300), at = i }][*].at)[count.index]",
    },
    { "a function's argument", "length(concat(range(300), range(count.index))) - 300" },
    { "a collection that a loop iterates over", "[for item in range(count.index, 300) : item][0]" },
    { "a resource's attribute", make_expensive "terraform_data.item[count.index].input" },
  } do
    it(row[1], function()
      local declarations =
        'locals {\nzero = 0\n}\nresource "terraform_data" "item" {\ncount = 12\ninput = count.index\n}\n'
      local main_tf = declarations .. make_named_pool(COUNT, ('"p${%s}"'):format(row[2]))
      assert.same(NAMES, support.get_pool_names(main_tf))
    end)
  end

  it("a name after more names than the cache records", function()
    local locals = table.concat(map_range(1, 100, function(i) return ("a%d = 0\n"):format(i) end))
    local references =
      table.concat(map_range(1, 100, function(i) return ("local.a%d, "):format(i) end))
    local name = ('"p${max(%s)}"'):format(("[%s count.index]..."):format(references:rep(2)))
    assert.same(
      NAMES,
      support.get_pool_names(("locals {\n%s}\n"):format(locals) .. make_named_pool(COUNT, name))
    )
  end)

  it("each", function()
    local pool =
      make_named_pool('for_each = toset(["a", "b", "c", "d"])', make_expensive "each.key")
    assert.same({ "a", "b", "c", "d" }, support.get_pool_names(pool))
  end)

  it("a dynamic block's iterator", function()
    local cluster = [[
resource "google_container_cluster" "main" {
  dynamic "node_pool" {
    for_each = range(12)
    content {
      name = "p${%s}"
      node_config { machine_type = "g2-standard-8" }
    }
  }
}
]]
    assert.same(NAMES, support.get_pool_names(cluster:format(make_expensive "node_pool.value")))
  end)

  it("self", function()
    local resource = [[
resource "terraform_data" "pool" {
  count = 12
  input = "p${count.index}"
  provisioner "local-exec" {
    command = "gcloud container node-pools create ${%s} --cluster c --machine-type g2-standard-8"
  }
}
]]
    assert.same(NAMES, support.get_pool_names(resource:format(make_expensive "self.input")))
  end)

  for name, declarations in pairs {
    ["a module's variable"] = 'variable "names" {}\nlocals {\nname = '
      .. make_expensive "var.names[0]"
      .. "\n}\n",
    ["a typed variable"] = 'variable "names" {\ntype = list(string)\n}\nlocals {\nname = var.names[0]\n}\n',
  } do
    it(name, function()
      local call =
        'module "pool" {\nsource = "./pool"\n%s\nnames = concat(["p${count.index}"], range(300))\n}\n'
      assert.same(
        NAMES,
        support.get_pool_names {
          ["main.tf"] = call:format(COUNT),
          ["pool/main.tf"] = declarations .. make_named_pool("", "local.name"),
        }
      )
    end)
  end
end)

it("an expression that differs in only some instances has each of its values", function()
  local main_tf = "locals {\nlists = [range(300), range(1, 301)]\n}\n"
    .. make_named_pool(
      COUNT,
      '"p${[for item in local.lists[count.index % 2] : item][0]}-${count.index}"'
    )
  assert.same(
    map_range(0, INSTANCE_COUNT - 1, function(i) return ("p%d-%d"):format(i % 2, i) end),
    support.get_pool_names(main_tf)
  )
end)

it("each environment has its own variables", function()
  local file_contents = {
    ["main.tf"] = 'variable "machine" {}\n'
      .. make_pool_with_machine(COUNT .. '\nname = "p${count.index}"', make_expensive "var.machine"),
  }
  for i = 1, 4 do
    file_contents[("environments/e%d.tfvars"):format(i)] = ('machine = "%s-standard-8"\n'):format(
      i == 4 and "n1" or "g2"
    )
  end
  local findings = get_findings(file_contents, "gke-machine-mismatch")
  assert.same(
    map_range(1, INSTANCE_COUNT, function() return "environments/e4.tfvars" end),
    tablex.imap(function(finding) return finding.file end, findings)
  )
end)

describe("equal arguments of several module calls", function()
  local function make_calls(get_argument)
    local calls = map_range(
      1,
      6,
      function(i)
        return ('module "m%d" {\nsource = "./pool"\nmachine = %s\n}\n'):format(i, get_argument(i))
      end
    )
    return {
      ["main.tf"] = table.concat(calls) .. 'locals {\nmachine = "n1-standard-8"\n}\n',
      ["pool/main.tf"] = 'variable "machine" {}\n'
        .. make_pool_with_machine("", make_expensive "var.machine"),
    }
  end

  it("keep their own locations", function()
    local findings =
      get_findings(make_calls(function() return '"n1-standard-8"' end), "gke-machine-mismatch")
    assert.same(
      { 3, 7, 11, 15, 19, 23 },
      tablex.imap(function(finding) return finding.line end, findings)
    )
  end)

  it("keep their own sensitivity", function()
    local file_contents = make_calls(
      function(i) return i == 5 and "sensitive(local.machine)" or "local.machine" end
    )
    file_contents["pool/main.tf"] = 'variable "machine" {}\n'
      .. make_named_pool("", make_expensive "var.machine")
    local is_shown = tablex.imap(
      function(name) return name == "n1-standard-8" end,
      support.get_pool_names(file_contents)
    )
    assert.same({ true, true, true, true, false, true }, is_shown)
  end)
end)

it("a look-up does not evaluate the branch that an instance skips", function()
  local main_tf = 'locals {\noutside = file("/outside/pools.yaml")\nname = "a"\n}\n'
    .. make_named_pool(COUNT, '"${%s}${count.index}"'):format(
      make_expensive 'local.name == "a" ? "p" : local.outside'
    )
  assert.same({}, support.check(main_tf).errors_and_warnings)
  assert.same(NAMES, support.get_pool_names(main_tf))
end)

it("a cached unknown value keeps its description in every instance", function()
  local main_tf = make_pool_with_machine(
    COUNT,
    make_expensive "{ list = [data.remote.state.machine] }" .. ".list[0]"
  )
  local findings = get_findings(main_tf, "unresolved")
  assert.is_true(#findings > 0)
  for _, finding in ipairs(findings) do
    assert.matches("data.remote.state", finding.message, 1, true)
  end
end)

describe("a search of a large list", function()
  local LOCALS = [[
variable "unset" {}
locals {
  numbers = [for i in range(100) : 49 - i % 50]
  items   = [for i in range(100) : { group = i % 50, at = i }]
  mixed   = concat(local.numbers, [var.unset])
  partial = concat(local.items, [{ group = var.unset, at = 100 }])
  secret  = concat(local.items, [{ group = sensitive(99), at = 100 }])
}
]]
  local function filter_items(list, condition)
    return ('join("-", [for item in local.%s : item.at if %s])'):format(list, condition)
  end
  local function get_both_items(i) return ("%d-%d"):format(i, i + 50) end
  local function get_unknown() return nil end

  for _, row in ipairs {
    {
      "finds the first of equal items",
      "index(local.numbers, count.index)",
      function(i) return 49 - i end,
    },
    {
      "distinguishes types",
      "contains(local.numbers, tostring(count.index))",
      function() return "false" end,
    },
    {
      "misses an absent item",
      "contains(local.numbers, count.index + 40)",
      function(i) return tostring(i < 10) end,
    },
    {
      "is unknown if only an unknown item may match",
      "contains(local.mixed, count.index + 40)",
      function(i) return i < 10 and "true" or nil end,
    },
    {
      "keeps the order of a loop",
      filter_items("items", "item.group == count.index"),
      get_both_items,
    },
    {
      "applies the rest of a condition",
      filter_items("items", "count.index == item.group && item.at >= 50"),
      function(i) return i + 50 end,
    },
    {
      "applies the conditions before an equality",
      filter_items("items", "item.at >= 50 && count.index < 10 && item.group == count.index"),
      function(i) return i < 10 and i + 50 or "" end,
    },
    {
      "ignores an unknown item that an earlier condition rejects",
      filter_items("partial", "item.at < 100 && item.group == count.index"),
      get_both_items,
    },
    {
      "applies both sides of ||",
      filter_items("items", "item.group == count.index || item.at == 99"),
      function(i) return get_both_items(i) .. "-99" end,
    },
    {
      "evaluates a side that has both kinds of names",
      filter_items("items", "item.group - count.index == 0"),
      get_both_items,
    },
    {
      "is unknown with an unknown item",
      filter_items("partial", "item.group == count.index"),
      get_unknown,
    },
    {
      "is unknown with an unknown operand",
      filter_items("items", 'item.group == "${var.unset}${count.index}"'),
      get_unknown,
    },
  } do
    local name, expression, get_expected = table.unpack(row)
    it(name, function()
      local expected = map_range(
        0,
        INSTANCE_COUNT - 1,
        function(i) return get_expected(i) and ("p%d-%s"):format(i, get_expected(i)) or "?" end
      )
      local pool = make_named_pool(COUNT, ('"p${count.index}-${%s}"'):format(expression))
      assert.same(expected, support.get_pool_names(LOCALS .. pool))
    end)
  end

  for name, expression in pairs {
    guard = filter_items("secret", "item.group < 99 && item.at == count.index"),
    item = filter_items("secret", "item.group == count.index"),
    operand = filter_items("items", "item.group == sensitive(count.index + 100)"),
  } do
    it("is sensitive with a sensitive " .. name, function()
      local pool = make_named_pool(COUNT, ('"hidden${count.index}-${%s}"'):format(expression))
      local names = support.get_pool_names(LOCALS .. pool)
      assert.equal(INSTANCE_COUNT, #names)
      assert.not_matches("hidden", table.concat(names))
    end)
  end
end)

describe("a data file that several root modules decode", function()
  local function make_roots(path)
    local file_contents = {
      ["pools.yaml"] = "m1: g2-standard-8\nm2: g2-standard-8\nm3: g2-standard-8\nm4: n1-standard-8\n",
    }
    for i = 1, 4 do
      file_contents[("r%d/main.tf"):format(i)] =
        make_pool_with_machine("", ('yamldecode(file("%s")).m%d'):format(path, i))
    end
    return file_contents
  end

  it("keeps its locations", function()
    local finding = get_findings(make_roots "../pools.yaml", "gke-machine-mismatch")[1]
    assert.same({ "pools.yaml", 4 }, { finding.file, finding.line })
  end)

  it("is reported under the path that each uses", function()
    local setup = "for root in r?; do ln -s ../pools.yaml $root/link.yaml; done"
    local findings =
      support.run_command(make_roots "link.yaml", { "check", "." }, { setup = setup }).findings
    assert.same({ "gke-machine-mismatch", "r4/link.yaml" }, { findings[1].rule, findings[1].file })
  end)

  it("is parsed in the syntax that each names", function()
    local file_contents = make_roots "../pools.yaml"
    file_contents["r4/main.tf"] =
      make_pool_with_machine("", 'try(jsondecode(file("../pools.yaml")).m1, "n1-standard-8")')
    assert.equal(1, #get_findings(file_contents, "gke-machine-mismatch"))
  end)
end)
