local support = require "spec.dialects.terraform.support"

describe("an expression has the value that OpenTofu gives it:", function()
  local rows, pool_names = support.read_expressions(), nil

  lazy_setup(function()
    local source_parts = { support.read_fixture "expressions.tf" }
    for i, row in ipairs(rows) do
      local expression = row[1]
      source_parts[i + 1] = support
        .make_pool(support.VALID_CONFIG, "name = " .. expression)
        :gsub('"gpu"', '"gpu' .. i .. '"')
    end
    pool_names = support.get_pool_names(table.concat(source_parts))
  end)

  for i, row in ipairs(rows) do
    local expression, expected_value = table.unpack(row)
    it(expression, function() assert.equal(expected_value, pool_names[i]) end)
  end
end)

describe("an unknown value", function()
  local function evaluate_name(expression)
    return support.get_pool_names(
      'variable "x" {}\n' .. support.make_pool(support.VALID_CONFIG, "name = " .. expression)
    )[1]
  end

  for expression, expected_name in pairs {
    ['var.x ? "a" : "a"'] = "a",
    ['var.x || true ? "a" : "b"'] = "a",
    ['{ a = "a", b = var.x }.a'] = "a",
    ["length([var.x, var.x])"] = "2",
    ['merge({ a = var.x }, { a = "a" }).a'] = "a",
    ['coalesce("a", var.x)'] = "a",
  } do
    it(
      "does not affect " .. expression,
      function() assert.equal(expected_name, evaluate_name(expression)) end
    )
  end

  for _, expression in ipairs {
    '"a-${var.x}"',
    'var.x ? "a" : "b"',
    'try(var.x.a, "a")',
    'can(var.x.a) ? "a" : "b"',
    'coalesce(var.x, "a")',
    'lookup(var.x, "a", "a")',
    'merge({ a = "a" }, var.x).a',
    'contains([var.x], "a") ? "a" : "b"',
    'length(toset([var.x, "a"]))',
    '"${1e21}x"',
    'try(sha1("a"), "a")',
    -- PCRE2 would give other results than RE2 for these.
    'regex("([a-z]*-?)*", "gpu-pool")[0]',
    'regex("(?i)\\\\p{Lu}", "aB")',
    'regex("\\\\p{Han}", "、漢")',
    'regex("a{01}", "a{01}")',
    'replace("ab", "/(a)/", "$1é")',
    -- RE2 rejects the first four, and PCRE2 would backtrack exponentially on the last.
    'regex("a(?=b)", "ab")',
    'regex("(a)\\\\1", "aa")[0]',
    'regex("a++", "aa")',
    'regex("a{1001}|a", "a")',
    ('try(regex("^(a|aa)+$", "%sb")[0], "a")'):format(("a"):rep(60)),
    'provider::google::name_from_id("a")',
  } do
    it(
      "leaves " .. expression .. " unknown",
      function() assert.equal("?", evaluate_name(expression)) end
    )
  end
end)
