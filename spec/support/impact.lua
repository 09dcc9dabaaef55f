-- Runs `accel diff` on two directories, with round prices so that costs can be computed by hand.
local command = require "spec.support.command"
local files = require "spec.support.files"
local jobs = require "spec.support.jobs"
local json = require "dkjson"
local pretty = require "pl.pretty"
local tablex = require "pl.tablex"

local impact = { PRICE_DATE = "2026-11-01" }

local PRICES = json.encode {
  format = 1,
  prices = {
    contract = {
      date = impact.PRICE_DATE,
      market = "on-demand",
      regions = {
        ["us-central1"] = { ["g2-standard-4"] = 1, ["g2-standard-8"] = 1.5, ["g2-standard-24"] = 4 },
      },
    },
  },
}

-- `fields` are merged into two g2-standard-4 nodes in one zone. `false` removes a key.
function impact.make_pool(fields)
  return jobs.make_gke_pool(tablex.union({ nodes = 2, zones = { "us-central1-a" } }, fields or {}))
end

-- Returns a side with one definition, whose value is `accel.CONSTRUCTOR(fields)`.
function impact.make_definition(constructor, fields)
  return {
    ["pools.accel.lua"] = ('return require("accel").%s %s'):format(
      constructor,
      pretty.write(fields)
    ),
  }
end

-- Calls `callback` with a directory that has old/, new/ and prices.json. Each side is an argument of
-- jobs.format_inputs. `other_files` may be nil.
function impact.with_sides(old_side, new_side, other_files, callback)
  local contents_by_path = tablex.union({ ["prices.json"] = PRICES }, other_files or {})
  for directory, side in pairs { old = old_side, new = new_side } do
    for name, text in pairs(jobs.format_inputs(side)) do
      contents_by_path[directory .. "/" .. name] = text
    end
  end
  return files.with_directory(contents_by_path, callback)
end

-- Returns the run. `options` may have `listing`, the text of one, and in its sequence further arguments.
function impact.run(old_side, new_side, options)
  options = options or {}
  local arguments = { "diff", "old", "new", "--catalog", "prices.json", table.unpack(options) }
  if options.listing then tablex.insertvalues(arguments, { "--listing", "listing.json" }) end
  return impact.with_sides(
    old_side,
    new_side,
    { ["listing.json"] = options.listing },
    function(directory) return command.run_with_date(arguments, { directory = directory }) end
  )
end

-- Like `run`. Returns the decoded result, and the run.
function impact.diff(old_side, new_side, options)
  local run = impact.run(
    old_side,
    new_side,
    tablex.insertvalues(tablex.copy(options or {}), { "--format", "json" })
  )
  return assert(json.decode(run.out), run.err), run
end

-- Returns "SEVERITY: MESSAGE" for each finding of `rule`, and the first of those findings.
function impact.list_findings(result, rule)
  local findings = tablex.filter(result.findings, function(finding) return finding.rule == rule end)
  return tablex.imap(
    function(finding) return finding.severity .. ": " .. finding.message end,
    findings
  ),
    findings[1]
end

return impact
