local accel = require "accel"
local definition = require "spec.support.definition"
local files = require "spec.support.files"
local lfs = require "lfs"
local tablex = require "pl.tablex"

local POOL_SOURCE = 'return require("accel").gke.pool{ name = "a", gpu = "l4" }'

-- Checks app/main.lua with the content `source`. `file_contents` and `symlink_targets` add
-- files and symlinks.
local function check_main(source, file_contents, symlink_targets, root)
  file_contents = tablex.union(
    { ["app/main.lua"] = source, ["secret.lua"] = POOL_SOURCE, ["apps/x.lua"] = POOL_SOURCE },
    file_contents or {}
  )
  return files.with_directory(file_contents, function(directory)
    for name, target in pairs(symlink_targets or {}) do
      assert(lfs.link(target, directory .. "/" .. name, true))
    end
    local options =
      { as_of = definition.as_of, root = root and directory .. root, source_limit = 4000 }
    return assert(accel.check(directory .. "/app/main.lua", options))
  end)
end

describe("require in a definition", function()
  it("finds files in its directory and subdirectories, by dots or slashes", function()
    local file_contents =
      { ["app/lib/pools.lua"] = POOL_SOURCE, ["app/base/init.lua"] = POOL_SOURCE }
    for _, name in ipairs { "lib.pools", "lib/pools", "base" } do
      assert.equal(1, check_main(("return require %q"):format(name), file_contents).pools)
    end
  end)

  it("runs a file once", function()
    local file_contents = { ["app/a/b.lua"] = "runs = runs + 1" }
    local source = 'runs = 0 assert(require "a.b" == true and require "a/b" and runs == 1) '
      .. POOL_SOURCE
    assert.is_true(check_main(source, file_contents).ok)
  end)

  it("locates findings in the required file", function()
    local source_by_rule_id = {
      syntax = "\nlocal = 1",
      ["lua-error"] = "\nerror 'x'",
      ["unknown-key"] = "\n" .. POOL_SOURCE:gsub("gpu", "gup"),
    }
    for expected_rule_id, source in pairs(source_by_rule_id) do
      local finding = check_main('return require "lib"', { ["app/lib.lua"] = source }).findings[1]
      assert.same(
        { expected_rule_id, "lib.lua", 2 },
        { finding.rule, finding.file:match "[^/]*$", finding.line }
      )
    end
  end)

  it(
    "accepts another root",
    function() assert.equal(1, check_main('return require "secret"', nil, nil, "/").pools) end
  )

  it(
    "follows a link that resolves inside the root",
    function()
      assert.equal(
        1,
        check_main(
          'return require "b"',
          { ["app/a.lua"] = POOL_SOURCE },
          { ["app/b.lua"] = "a.lua" }
        ).pools
      )
    end
  )

  local symlink_targets = {
    ["app/out.lua"] = "../secret.lua",
    ["app/up"] = "..",
    ["app/sibling"] = "../apps",
    ["app/dangling.lua"] = "../nothing.lua",
  }
  for _, name in ipairs {
    "../secret",
    "..secret",
    "up/../secret",
    "/secret",
    "secret",
    "out",
    "up.secret",
    "sibling.x",
    "dangling",
    "",
    "io",
    "accel.nothing",
  } do
    it(("rejects %q"):format(name), function()
      local result = check_main(("\nreturn require %q"):format(name), nil, symlink_targets)
      assert.same({ "lua-require:2" }, definition.get_errors(result))
      assert.equal(0, result.pools)
    end)
  end

  it("reports an external link and a dangling link identically", function()
    local function get_normalized_message(name)
      local finding =
        check_main(("return require %q"):format(name), nil, symlink_targets).findings[1]
      return ((finding.message .. finding.hint):gsub("under %S+", ""):gsub(name .. '([."])', "%1"))
    end
    assert.equal(get_normalized_message "dangling", get_normalized_message "out")
  end)

  it("rejects a cycle", function()
    local file_contents = { ["app/a.lua"] = 'require "b"', ["app/b.lua"] = '\n\nrequire "a"' }
    assert.same(
      { "lua-require:3" },
      definition.get_errors(check_main('require "a"', file_contents))
    )
  end)

  it("never runs bytecode", function()
    local bytecode = string.dump(load(POOL_SOURCE))
    assert.matches("compiled Lua", check_main(bytecode).findings[1].message)
    assert.matches(
      "compiled Lua",
      check_main('return require "a"', { ["app/a.lua"] = bytecode }).findings[1].message
    )
  end)

  it("counts all the files against the source limit", function()
    local file_contents = { ["app/a.lua"] = ("-"):rep(2500), ["app/b.lua"] = ("-"):rep(2500) }
    assert.same(
      { "source-limit:2" },
      definition.get_errors(check_main('require "a"\nrequire "b"', file_contents))
    )
  end)
end)

describe("a definition's file", function()
  local source = "\n\nerror 'here'"
  local content_by_variant = {
    ["Windows line ends"] = source:gsub("\n", "\r\n"),
    ["a byte order mark"] = "\xEF\xBB\xBF" .. source,
    ["UTF-16"] = "\xFF\xFE" .. source:gsub(".", "%0\0"),
    ["a #! line"] = "#!/usr/bin/env accel" .. source,
  }
  for name, content in pairs(content_by_variant) do
    it(
      "may have " .. name,
      function() assert.same({ "lua-error:3" }, definition.get_errors(check_main(content))) end
    )
  end

  it(
    "must be text",
    function()
      assert.same(
        { "encoding:2" },
        definition.get_errors(check_main("\n-- caf\xE9\n" .. POOL_SOURCE))
      )
    end
  )
end)
