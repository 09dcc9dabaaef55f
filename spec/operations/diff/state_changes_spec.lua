-- The expected results follow Terraform's documentation of `removed` and `import` blocks.
local diff_sides = require "spec.support.diff_sides"

local POOL, ADDRESS = diff_sides.make_resource {}, "google_container_node_pool.gpu"

local function make_removal(address, destroy)
  return ("removed {\nfrom = %s\nlifecycle {\ndestroy = %s\n}\n}\n"):format(address, destroy)
end

describe("a removed block", function()
  it("keeps the pool and its GPUs if destroy is false", function()
    local added_pool = diff_sides.make_resource { label = "b", name = '"b"', nodes = 1 }
    local result = diff_sides.run(POOL, make_removal(ADDRESS, false) .. added_pool)
    assert.same({ "create b" }, diff_sides.summarize(result))
    assert.equal("note", diff_sides.find_finding(result, "pool-forgotten").severity)
    assert.same({ before = 2, after = 3 }, result.totals[1].gpus)
  end)

  it("keeps the pools of every instance of a module", function()
    local old = {
      ["root/main.tf"] = 'module "a" {\nsource = "./pool"\ncount = 1\n}\n',
      ["root/pool/main.tf"] = POOL,
    }
    assert.same(
      {},
      diff_sides.list_changes(old, { ["root/main.tf"] = make_removal("module.a", false) })
    )
  end)

  for name, new in pairs {
    ["destroy is true"] = make_removal(ADDRESS, true),
    ["it names another resource"] = make_removal(ADDRESS .. "2", false),
    ["it is in another root module"] = { ["other/main.tf"] = make_removal(ADDRESS, false) },
  } do
    it(
      "leaves the deletion if " .. name,
      function() assert.same({ "delete serve" }, diff_sides.list_changes(POOL, new)) end
    )
  end
end)

describe("an import block", function()
  it("marks a created pool as imported", function()
    local import = 'import {\nto = %s\nid = "p/us-central1/main/serve"\n}\n'
    assert.matches("imported", diff_sides.run("", POOL .. import:format(ADDRESS)).changes[1].note)
    assert.is_nil(diff_sides.run("", POOL .. import:format(ADDRESS .. "2")).changes[1].note)
  end)
end)

describe("a moved block", function()
  local function make_move(target)
    return ("moved {\nfrom = %s\nto = %s\n}\n"):format(ADDRESS, target)
  end

  it("makes a deletion uncertain if its target is in a module that is not available", function()
    local call = 'module "a" {\nsource = "example/pool/google"\n}\n'
    assert.same(
      { "delete? serve" },
      diff_sides.list_changes(POOL, call .. make_move("module.a." .. ADDRESS))
    )
  end)

  it("takes precedence over the move to index 0", function()
    local new =
      diff_sides.make_resource { arguments = "count = 2", name = '["extra", "serve"][count.index]' }
    assert.same(
      { "create extra" },
      diff_sides.list_changes(POOL, new .. make_move(ADDRESS .. "[1]"))
    )
  end)
end)

describe("a deletion policy", function()
  it("keeps an abandoned node pool", function()
    local result =
      diff_sides.run(diff_sides.make_resource { arguments = 'deletion_policy = "ABANDON"' }, "")
    assert.same({}, result.changes)
    assert.is_table(diff_sides.find_finding(result, "pool-forgotten"))
  end)
end)
