-- The fix of a finding.
local marked_source = require "spec.support.marked_source"
local stringx = require "pl.stringx"

local find_finding = marked_source.find_finding
local make_pool, make_cloudformation_template =
  marked_source.make_pool, marked_source.make_cloudformation_template
local UNKNOWN_GPU_RULE, UNKNOWN_FLEET_GPU_RULE = "gke-unknown-gpu", "deadline-unknown-gpu"

local function apply_fix(text, finding)
  local lines = stringx.split(text, "\n")
  local line = lines[finding.line]
  assert.equal(finding.line, finding.end_line)
  lines[finding.line] = line:sub(1, utf8.offset(line, finding.column) - 1)
    .. finding.fix.text
    .. line:sub(utf8.offset(line, finding.end_column))
  return table.concat(lines, "\n")
end

-- Asserts that the fix changes `text` to `expected`, which has no finding of `rule`. Returns the
-- findings of `expected`.
local function assert_fix(file_name, text, expected, rule)
  local finding =
    assert(find_finding({ [file_name] = text }, file_name, rule), "no finding of " .. rule)
  assert.is_table(finding.fix)
  local fixed_text = apply_fix(text, finding)
  assert.equal(expected, fixed_text)
  local remaining_finding, findings = find_finding({ [file_name] = fixed_text }, file_name, rule)
  assert.is_nil(remaining_finding)
  return findings
end

-- Replaces the GPU and count of a pool, and asserts that the result has no error.
local function assert_pool_fix(file_name, invalid_arguments, fixed_arguments, rule)
  local text, expected =
    make_pool(file_name, table.unpack(invalid_arguments)),
    make_pool(file_name, table.unpack(fixed_arguments))
  for _, finding in ipairs(assert_fix(file_name, text, expected, rule)) do
    assert.not_equal("error", finding.severity, finding.message)
  end
end

describe("a fix keeps the quoting", function()
  for _, case in ipairs {
    { "a.json", '"%s"' },
    { "a.yaml", "%s # comment" },
    { "a.yaml", "'%s'" },
    { "a.yaml", '"%s"' },
    { "a.tf", '"%s"' },
    { "a.tf", 'true ? "%s" : null' },
    { "a.tf", '("%s")' },
    { "a.tf.json", '"%s"' },
    { "a.sh", "%s" },
    { "a.sh", "'%s'" },
    { "a.sh", '"%s"' },
  } do
    local file_name, quoting_format = table.unpack(case)
    it(("of the GPU name %s in %s"):format(quoting_format, file_name), function()
      local invalid_source, fixed_source =
        quoting_format:format "nvida-l4", quoting_format:format "nvidia-l4"
      assert_pool_fix(file_name, { invalid_source }, { fixed_source }, UNKNOWN_GPU_RULE)
    end)
  end

  for _, case in ipairs {
    { "a.json", '"nvidia-l4"', '"acceleratorC%snt": 1' },
    { "a.yaml", "nvidia-l4", "acceleratorC%snt: 1" },
    { "a.yaml", "nvidia-l4", "'acceleratorC%snt': 1" },
    { "a.tf", '"nvidia-l4"', "c%snt = 1" },
    { "a.tf.json", '"nvidia-l4"', '"c%snt": 1' },
    { "a.sh", "nvidia-l4", "c%snt=1" },
  } do
    local file_name, gpu, member_format = table.unpack(case)
    it(
      ("of the key in %s in %s"):format(member_format, file_name),
      function()
        assert_pool_fix(
          file_name,
          { gpu, member_format:format "o" },
          { gpu, member_format:format "ou" },
          "unknown-key"
        )
      end
    )
  end

  for _, case in ipairs {
    { "a.json", '"nvidia-l4"', '"acceleratorCount": "%d"' },
    { "a.yaml", "nvidia-l4", "acceleratorCount: %d" },
    { "a.tf", '"nvidia-l4"', "count = %d" },
    { "a.sh", "nvidia-l4", "count=%d" },
  } do
    local file_name, gpu, member_format = table.unpack(case)
    it(
      ("of the integer in %s in %s"):format(member_format, file_name),
      function()
        assert_pool_fix(
          file_name,
          { gpu, member_format:format(2) },
          { gpu, member_format:format(1) },
          "gke-machine-count"
        )
      end
    )
  end

  it("of a fleet's GPU name", function()
    local invalid_source, fixed_source =
      make_cloudformation_template("", "'L40S'"), make_cloudformation_template("", "'l40s'")
    assert_fix("a.yaml", invalid_source, fixed_source, UNKNOWN_FLEET_GPU_RULE)
  end)
end)

describe("a fix is", function()
  local function get_fix(gpu)
    return find_finding({ ["a.yaml"] = make_pool("a.yaml", gpu) }, ".", UNKNOWN_GPU_RULE).fix
  end

  it(
    "safe for another spelling of the same GPU",
    function() assert.same({ text = "nvidia-l4", safe = true }, get_fix "L4") end
  )

  it(
    "unsafe for the nearest name",
    function() assert.same({ text = "nvidia-l4", safe = false }, get_fix "nvida-l4") end
  )

  it("absent if the name matches two GPUs", function() assert.is_nil(get_fix "a100") end)

  for gpu, nearest_name in pairs {
    ["nvidia-x200"] = "nvidia-b200",
    ["nvidia-rtx-6000"] = "nvidia-rtx-pro-6000",
    ["nvidia-rtx-ada-6000"] = "nvidia-rtx-pro-6000",
  } do
    it(("absent for %s, whose nearest name is another chip"):format(gpu), function()
      local finding = find_finding({ ["a.yaml"] = make_pool("a.yaml", gpu) }, ".", UNKNOWN_GPU_RULE)
      assert.matches("the closest match is " .. nearest_name, finding.hint, 1, true)
      assert.is_nil(finding.fix)
    end)
  end
end)

local function make_module_call(node_pools)
  return ('module "a" {\n  source = "%s"\n  node_pools = %s\n}\n'):format(
    "terraform-google-modules/kubernetes-engine/google",
    node_pools
  )
end

it("a fix replaces a literal inside a tuple and an object", function()
  local pools_format = '[{ name = "a", accelerator_type = "%s", accelerator_count = 1 }]'
  assert_fix(
    "a.tf",
    make_module_call(pools_format:format "l4"),
    make_module_call(pools_format:format "nvidia-l4"),
    UNKNOWN_GPU_RULE
  )
end)

describe("there is no fix for", function()
  for _, case in ipairs {
    { "a block scalar", "a.yaml", make_pool("a.yaml", "|-\n      l4") },
    { "a Terraform function", "a.tf", make_pool("a.tf", 'lower("l4")') },
    {
      "a number that a function returns",
      "a.tf",
      make_pool("a.tf", '"nvidia-l4"', "count = max(2, 1)"),
      "gke-machine-count",
    },
    { "a Terraform template", "a.tf", make_pool("a.tf", '"l${4}"') },
    { "a template in JSON", "a.tf.json", make_pool("a.tf.json", '"l${4}"') },
    { "a sensitive value", "a.tf", make_pool("a.tf", 'sensitive("l4")') },
    { "a partly quoted shell word", "a.sh", make_pool("a.sh", "l'4'") },
    {
      "a key whose correction is already present",
      "a.yaml",
      make_pool("a.yaml", "nvidia-l4", "acceleratorCount: 1\n    acceleratorCont: 1"),
      "unknown-key",
    },
  } do
    local title, file_name, text, rule = table.unpack(case)
    it(title, function()
      local finding = find_finding({ [file_name] = text }, file_name, rule or UNKNOWN_GPU_RULE)
      assert.is_nil(assert(finding).fix)
    end)
  end
end)
