-- Texts that have a meaning in GitHub's Markdown, and a diff that quotes one everywhere it can.
local impact = require "spec.support.impact"

local injection = {}

injection.TEXTS = {
  "@team/ops",
  "#12 GH-12 owner/repo#12 a1b2c3d4e5",
  "a | b \\| c",
  "`code` ``two``",
  "<img src=x> <!-- accel-diff -->",
  "[link](https://example.invalid) www.example.invalid a@example.invalid",
  "**bold** _it_ ~~gone~~ :tada: $x$ &amp;",
  "one\n\n# two\r- three",
  "\27[31mred",
  "trailing \\",
  ("`"):rep(100),
}

-- Returns the Markdown for a pool named `text`, with a changed label and a job that stops fitting.
function injection.format_diff(text)
  local function make_side(gpu, label)
    local definition = [[
      local accel = require "accel"
      return accel.config {
        pools = accel.generic.pool { name = %q, gpu = %q, nodes = 1, labels = { note = %q } },
        jobs = accel.job { name = %q, workload = { memory = "20GiB" } },
      }]]
    return { ["@a|`#1.accel.lua"] = definition:format(text, gpu, label, text) }
  end
  local run = impact.run(make_side("l4", "old"), make_side("t4", text), { "--format", "markdown" })
  assert(run.status == 1, run.err)
  return run.out
end

return injection
