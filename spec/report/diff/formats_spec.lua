local accel = require "accel"
local command = require "spec.support.command"
local impact = require "spec.support.impact"
local injection = require "spec.support.markdown_injection"
local jobs = require "spec.support.jobs"
local json = require "dkjson"
local regions = require "spec.support.regions"

local assert_contains = regions.assert_contains

local RESOURCE = [[
resource "google_container_node_pool" "%s" {
  name           = "%s"
  node_locations = ["us-central1-a"]
  node_count     = %d
  node_config {
    machine_type = "%s"
    spot         = %s
  }
}
]]

local function make_side(batch_node_count, machine, is_spot)
  return {
    ["batch.tf"] = RESOURCE:format("batch", "batch", batch_node_count, "g2-standard-4", false),
    ["serve.tf"] = RESOURCE:format("serve", "serve", 1, machine, is_spot),
    ["pod.json"] = jobs.make_pod { name = "llm", requests = { cpu = 6 } },
  }
end

local OLD_SIDE, NEW_SIDE = make_side(2, "g2-standard-8", true), make_side(5, "g2-standard-4", false)

local function format_diff(format) return impact.run(OLD_SIDE, NEW_SIDE, { "--format", format }).out end

describe("the report of diff", function()
  it("starts with what is destroyed, and its cause, in text", function()
    local text = format_diff "text"
    assert.matches(
      "^replace serve: GKE node pool at new/serve.tf:1\n"
        .. "  spot +true %-> false  %(forces replacement, new/serve.tf:7%)\n",
      text
    )
    assert_contains(text, "$2.00 -> $5.00 (+$3.00)")
    assert_contains(text, "Prices as of " .. impact.PRICE_DATE)
    assert_contains(text, "Pod llm  schedulable (up to 1 replica) -> unschedulable")
    assert_contains(text, "1 pool to replace, 1 to update: 1 error")
  end)

  it("counts the items that two long collections share", function()
    local function make_labeled_side(team)
      return { impact.make_pool { labels = { a = "1", b = "2", c = "3", d = "4", team = team } } }
    end
    assert_contains(
      impact.run(make_labeled_side "ml", make_labeled_side "ops").out,
      "[team=ml, 4 unchanged] -> [team=ops, 4 unchanged]"
    )
  end)

  it("starts with a marker in Markdown", function()
    local text = format_diff "markdown"
    assert.matches("^<!%-%- accel%-diff %-%->\n", text)
    assert_contains(text, "| `batch` | update | 2 → 5 (+3) | $2.00 → $5.00 (+$3.00) |")
    assert_contains(text, "spot: `true` → `false` at `new/serve.tf:7`, **forces replacement**")
    assert_contains(text, "Prices as of " .. impact.PRICE_DATE)
  end)

  it("has the marker without a change too, so that it replaces an earlier comment", function()
    local text = impact.run(OLD_SIDE, OLD_SIDE, { "--format", "markdown" }).out
    assert.matches("^<!%-%- accel%-diff %-%->\n### accel diff: no pool changes\n", text)
  end)

  it("has its findings in SARIF and in workflow commands", function()
    local rule_ids = {}
    for _, entry in ipairs(json.decode(format_diff "sarif").runs[1].results) do
      rule_ids[entry.ruleId] = entry.level
    end
    assert.equal("error", rule_ids["job-regression"])
    assert.matches(
      "::error file=new/pod.json,[^\n]*title=job%-regression::Pod llm",
      format_diff "github"
    )
  end)

  it("is the same from Lua", function()
    impact.with_sides(OLD_SIDE, NEW_SIDE, nil, function(directory)
      local old_path, new_path = directory .. "/old", directory .. "/new"
      local result = accel.diff(old_path, new_path, { as_of = command.as_of })
      assert.same({ before = 3, after = 6 }, result.totals[1].gpus)
      for _, format in ipairs { "text", "markdown", "sarif", "github" } do
        assert.equal(
          command.run_with_date({ "diff", old_path, new_path, "--format", format }).out,
          result:format(format)
        )
      end
    end)
  end)
end)

describe("the Markdown of diff", function()
  -- Follows CommonMark: a code span ends at the next run of as many backticks.
  local function remove_code_spans(line)
    local start, stop = line:find "`+"
    if not start then return line end
    local _, span_end = assert(line:find("%f[`]" .. line:sub(start, stop) .. "%f[^`]", stop + 1))
    return line:sub(1, start - 1) .. remove_code_spans(line:sub(span_end + 1))
  end

  for _, text in ipairs(injection.TEXTS) do
    it(("keeps %q in code spans"):format(text:sub(1, 20)), function()
      for line in injection.format_diff(text):gsub("^.-\n.-\n", "", 1):gmatch "[^\n]+" do
        local prose = remove_code_spans(line:gsub("^#### ", ""))
        assert.is_nil(
          prose:find "[@#<>%[%]~&_\\%c]" or prose:find "example" or prose:find "GH",
          line
        )
        if line:find "^|" then assert.equal(5, select(2, line:gsub("\\|", ""):gsub("|", ""))) end
      end
    end)
  end

  it("fits a comment, lists the errors first, and says what it omits", function()
    local function make_fleet(gpu)
      local definition = [[
        local accel, pools = require "accel", {}
        for i = 1, 2000 do
          pools[i] = accel.gke.pool { name = "pool-" .. i, gpu = "%s", nodes = 1, zones = { "us-central1-a" } }
        end
        pools[2000] = pools[2000]:with { workload = { memory = "20GiB" } }
        return pools]]
      return { ["pools.accel.lua"] = definition:format(gpu) }
    end
    local text = impact.run(make_fleet "l4", make_fleet "t4", { "--format", "markdown" }).out
    assert.is_true(#text <= 65536)
    local _, row_count = text:gsub("\n| `pool%-", "")
    assert_contains(text, ("omits %d more changed pools"):format(2000 - row_count))
    assert_contains(text, "| **All pools** |  | 2000 |")
    assert.matches("#### Findings\n\n%- %*%*error%*%*[^\n]*pool%-2000", text)
  end)
end)
