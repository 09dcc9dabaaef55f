-- The source range of a finding.
local marked_source = require "spec.support.marked_source"

local find_finding, get_range = marked_source.find_finding, marked_source.get_range
local make_pool, make_template = marked_source.make_pool, marked_source.make_cloudformation_template
local UNKNOWN_GPU = "gke-unknown-gpu"

local function assert_range(name, marked_text, rule, encode)
  local text, expected = marked_source.parse(marked_text)
  local finding = find_finding({ [name] = encode and encode(text) or text }, name, rule)
  assert.same(expected, get_range(assert(finding, "no finding of " .. rule)))
end

local function encode_utf16(text)
  local units = { "\xFF\xFE" }
  for _, code in utf8.codes(text) do
    local offset = code - 0x10000
    units[#units + 1] = offset < 0 and string.pack("<I2", code)
      or string.pack("<I2I2", 0xD800 + (offset >> 10), 0xDC00 + (offset & 0x3FF))
  end
  return table.concat(units)
end

describe("the range of a value", function()
  for _, case in ipairs {
    { "a.json", '«"é😀"»' },
    { "a.json", '«"a\\"\\u0062"» ' },
    { "a.yaml", "«é 😀»  # comment" },
    { "a.yaml", "«'it''s'»" },
    { "a.yaml", '«"a\\"b"»' },
    { "a.yaml", "«first\n      second»" },
    { "a.yaml", "«|\n      first\n      é»\n" },
    { "a.yaml", "«&anchor x»" },
    { "a.tf", '«"é😀"» # comment' },
    { "a.tf", '«"a${"b"}\\""»' },
    { "a.tf", "«<<-EOT\n  é\n  EOT»" },
    { "a.tf", '«format("%d", 1)» /* comment */' },
    { "a.tf", '«join("-", [»\n"a", "b"])' },
    { "a.tf", 'true ? «"x"» : "y"' },
    { "a.tf.json", '«"é😀"»' },
    { "a.tf.json", '«"${upper(\\"x\\")}"»' },
    { "a.sh", "«é😀»" },
    { "a.sh", "'«a b»'" },
    { "a.sh", '«a"b"\\ c»' },
    { "a.sh", "«a\\\nb»" },
    { "a.sh", "${GPU:-«x»}" },
  } do
    local name, text = case[1], make_pool(case[1], case[2])
    it(("in %s: %q"):format(name, case[2]), function()
      assert_range(name, text, UNKNOWN_GPU)
      assert_range(name, text:gsub("\n", "\r\n"), UNKNOWN_GPU)
      assert_range(name, text, UNKNOWN_GPU, encode_utf16)
    end)
  end

  it("has an exclusive end, in characters", function()
    local text =
      '{"config": {"accelerators": [\n {"acceleratorType": "é😀", "acceleratorCount": 1}]}}'
    assert.same({ 2, 22, 2, 26 }, get_range(find_finding({ ["a.json"] = text }, ".", UNKNOWN_GPU)))
  end)

  it("is its definition, if it is reached through a reference", function()
    assert_range(
      "a.tf",
      'locals { gpu = «"x"» }\n' .. make_pool("a.tf", "local.gpu"),
      UNKNOWN_GPU
    )
    assert_range("a.sh", 'GPU="«x y»"\n' .. make_pool("a.sh", '"$GPU"'), UNKNOWN_GPU)
    assert_range("a.sh", "A=1\n" .. make_pool("a.sh", "«x${A}y$A»"), UNKNOWN_GPU)
    assert_range(
      "a.yaml",
      make_template("Parameters:\n  Gpu: { Type: String, Default: «x» }", "!Ref Gpu"),
      "deadline-unknown-gpu"
    )
  end)

  it("is the expression, if the value is unknown", function()
    assert_range("a.tf", make_pool("a.tf", "«data.a.b» # comment"), "unresolved")
    assert_range("a.sh", make_pool("a.sh", "x«${GPU}»y"), "unresolved")
    assert_range("a.sh", make_pool("a.sh", '«$(get ")" (a))»'), "unresolved")
  end)

  it("covers a number or an operation", function()
    local rule = "gke-machine-count"
    assert_range("a.json", make_pool("a.json", '"nvidia-l4"', '"acceleratorCount": «33»'), rule)
    assert_range("a.tf", make_pool("a.tf", '"nvidia-l4"', "count = «3 * (5 + 6)» # a"), rule)
  end)

  it("is correct in a streamed list", function()
    local json_pool = make_pool("a.json", '"nvidia-l4"')
    local json_pools = ("[%s%s]"):format(
      (json_pool .. ","):rep(500),
      make_pool("a.json", '«"é"»')
    )
    assert_range("a.json", json_pools, UNKNOWN_GPU)
    local yaml_pool =
      "- config: {accelerators: [{acceleratorCount: 1, acceleratorType: %s}]} # é\n"
    local yaml_pools = yaml_pool:format("nvidia-l4"):rep(1000) .. yaml_pool:format "«é»"
    assert_range("a.yaml", yaml_pools, UNKNOWN_GPU)
  end)
end)

describe("the range of a key", function()
  for _, case in ipairs {
    { "a.json", '"nvidia-l4"', '«"acceleratorCöunt"» : 1' },
    { "a.yaml", "nvidia-l4", "«acceleratorCöunt» : 1" },
    { "a.tf", '"nvidia-l4"', "«cöunt» = 1" },
    { "a.tf.json", '"nvidia-l4"', '«"cöunt"»: 1' },
    { "a.sh", "nvidia-l4", "«cöunt»=1" },
  } do
    it(
      "in " .. case[1],
      function() assert_range(case[1], make_pool(table.unpack(case)), "unknown-key") end
    )
  end
end)

describe("the range of", function()
  it("a collection is at most its first line", function()
    local text = '{"config": {"accelerators": [%s]}}'
    assert_range("a.json", text:format '«{"acceleratorCount": 1}»', "missing-key")
    assert_range("a.json", text:format '«{» \r\n"acceleratorCount": 1}', "missing-key")
    assert_range(
      "a.yaml",
      "config:\n  accelerators:\n  - «acceleratorCount: 1»\n    gpuPartitionSize: 1g.5gb\n",
      "missing-key"
    )
  end)

  it(
    "a Lua finding is its line, without the surrounding whitespace",
    function()
      assert_range(
        "a.lua",
        'local accel = require "accel"\r\n\t «return accel.gke.pool{ name = "a", gpu = "é" }» \t\r\n',
        UNKNOWN_GPU
      )
    end
  )

  it("a syntax error is one token", function()
    assert_range("a.json", '{"a": «tru», "b": 1}', "syntax")
    assert_range("a.tf", 'a = «“»b"\n', "syntax")
  end)

  it(
    "an error at the end of the text is absent",
    function()
      assert.same({ 1, 7 }, get_range(find_finding({ ["a.json"] = '{"a": ' }, "a.json", "syntax")))
    end
  )
end)

describe("a range does not disclose the length of", function()
  local SENSITIVE_VARIABLE = 'variable "gpu" {\nsensitive = true\ndefault = "secret"\n}\n'

  it("a sensitive value", function()
    local texts = { ["a.tf"] = SENSITIVE_VARIABLE .. make_pool("a.tf", "var.gpu") }
    assert.same({ 3, 11 }, get_range(find_finding(texts, ".", UNKNOWN_GPU)))
  end)

  it("a token with a syntax error in a variable file", function()
    local texts = { ["a.tf"] = make_pool("a.tf", "var.gpu"), ["terraform.tfvars"] = "a = 1 secret" }
    assert.same({ 1, 7 }, get_range(find_finding(texts, ".", "syntax")))
  end)

  it("a collection in a variable file", function()
    local texts = {
      ["a.tf"] = make_pool("a.tf", "var.gpu"),
      ["terraform.tfvars"] = 'gpu = { password = "secret" }',
    }
    assert.same({ 1, 7 }, get_range(find_finding(texts, ".", "wrong-type")))
  end)

  it("anything but the pool's own scalar in a variable file", function()
    local texts = {
      ["a.tf"] = make_pool("a.tf", "var.gpu.type"),
      ["terraform.tfvars"] = 'gpu = { type = "x", password = "secret" }',
    }
    assert.same({ 1, 16, 1, 19 }, get_range(find_finding(texts, ".", UNKNOWN_GPU)))
  end)
end)
