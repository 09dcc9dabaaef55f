-- The sandbox has its own pattern matcher. Lua's matcher, in this process, gives the expected
-- results.
local definition = require "spec.support.definition"

local CASE_RUNNER_SOURCE = [[
  local function serialize(...)
    local values = table.pack(...)
    for i = 1, values.n do values[i] = ("%q"):format(values[i]) end
    return (table.concat(values, ","):gsub("[\128-\255]", string.byte))
  end
  local results = {}
  for i, case in ipairs(cases) do
    local subject, pattern, init = table.unpack(case)
    local matches = {}
    for a, b in subject:gmatch(pattern, init) do matches[#matches + 1] = serialize(a, b) end
    results[i] = table.concat({
      serialize(subject:find(pattern, init)), serialize(subject:find(pattern, init, true)),
      serialize(subject:match(pattern, init)), table.concat(matches, ";"),
      serialize(subject:gsub(pattern, "<%0|%1%%>")), serialize(subject:gsub(pattern, { a = 1, b = false }, 2)),
      serialize(subject:gsub(pattern, function(a, b) return b or a ~= "a" and "x" end)),
    }, " / ")
  end
  return results
]]

local function assert_same_as_lua(cases)
  local case_literals = {}
  for i, case in ipairs(cases) do
    local subject, pattern, start_index = table.unpack(case)
    local function escape_bytes(text)
      return (text:gsub(".", function(c) return ("\\%03d"):format(c:byte()) end))
    end
    case_literals[i] = ('{ "%s", "%s", %s },'):format(
      escape_bytes(subject),
      escape_bytes(pattern),
      start_index
    )
  end
  local body = ("local cases = {%s} %s"):format(table.concat(case_literals), CASE_RUNNER_SOURCE)
  local expected, actual = load(body)(), definition.evaluate(body, { time_limit = 60000 })
  for i, case in ipairs(cases) do
    local subject, pattern = table.unpack(case)
    assert.equal(expected[i], actual[i], ("%q on %q"):format(pattern, subject))
  end
end

describe("patterns in a definition", function()
  it(
    "agree with Lua's on typical resource names",
    function()
      assert_same_as_lua {
        { "train-h100-80gb-8", "^(%w+)%-(.-)%-(%d+)$" },
        { "us-central1-a", "%-%a$" },
        { "arn:aws:iam::111122223333:role/Render", "^arn:([^:]*):([^:]*):([^:]*):([^:]*):(.*)$" },
        { "  padded \t", "^%s*(.-)%s*$" },
        { "a=1, b=2", "(%w+)=(%w+)" },
        { "f(a(b)c)d", "%b()" },
        { "THE (quick) fox", "%f[%a]%a+" },
        { 'say "hi" now', "([\"'])(.-)%1" },
        { "1.32.2-gke.1586000", "()%.()", -9 },
        { "a]b^c-d", "[]^-]" },
        { "a\0b", "\0" },
      }
    end
  )

  it("agree with Lua's on every class and byte", function()
    local bytes, cases = {}, {}
    for i = 0, 255 do
      bytes[i + 1] = string.char(i)
    end
    for letter in ("acdeghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.%"):gmatch "." do
      cases[#cases + 1] = { table.concat(bytes), "%" .. letter .. "+" }
      cases[#cases + 1] = { table.concat(bytes), "[^%" .. letter .. "\200-\210]" }
    end
    assert_same_as_lua(cases)
  end)

  it("agree with Lua's on generated patterns", function()
    math.randomseed(7)
    local function choose_random_element(list) return list[math.random(#list)] end
    local single_character_items =
      { "a", "b", ".", "%d", "%A", "%(", "[ab]", "[^a]", "[a-c1]", "[%d-]", "[]a]", "$", "^" }
    local special_items = { "()", "%b()", "%baa", "%f[a]", "%f[^%w]" }
    local function make_random_pattern(depth)
      local text = ""
      for _ = 1, math.random(0, 3) do
        local choice = math.random(10)
        text = text
          .. (
            choice <= 2 and depth < 2 and "(" .. make_random_pattern(depth + 1) .. ")"
            or choice == 3 and choose_random_element(special_items)
            or choose_random_element(single_character_items)
              .. choose_random_element { "", "", "*", "+", "-", "?" }
          )
      end
      return text
    end
    local cases = {}
    for i = 1, 4000 do
      local subject, pattern = "", make_random_pattern(0)
      for _ = 1, math.random(0, 8) do
        subject = subject
          .. choose_random_element { "a", "a", "b", "c", "1", "(", ")", "-", "]", "^", "$" }
      end
      if pattern:find "^%(" and i % 3 == 0 then pattern = pattern .. "%1" end
      cases[i] = { subject, pattern, i % 4 == 0 and math.random(-10, 10) or nil }
    end
    assert_same_as_lua(cases)
  end)

  local MAX_CAPTURES = 32
  for _, pattern in ipairs {
    "[a",
    "[]",
    "a%",
    "(a",
    "a)+",
    "%b(",
    "%fa",
    "%1",
    "(a%1)",
    ("()"):rep(MAX_CAPTURES + 1),
  } do
    it("reject the malformed pattern " .. pattern, function()
      assert.is_false(pcall(string.match, "a", pattern))
      local finding = definition.get_only_finding(('\nlocal _ = ("a"):match(%q)'):format(pattern))
      assert.matches("^malformed pattern", finding.message)
      assert.equal(2, finding.line)
    end)
  end

  it("reject an invalid replacement", function()
    assert.matches("replacement", definition.get_only_finding(';("a"):gsub("a", "%2")').message)
    assert.matches(
      "replacement",
      definition.get_only_finding(';("a"):gsub("a", { a = {} })').message
    )
  end)
end)
