-- Helpers shared by the fit, find and mig specs.
local tablex = require "pl.tablex"

local support = { FIXED_DATE_OPTIONS = { as_of = "2027-01-04" } }

function support.get_field_values(list, key)
  return tablex.imap(function(item) return item[key] end, list)
end

-- Returns a list of the verdict followed by each finding as "severity rule", sorted.
function support.summarize_result(result)
  local findings = tablex.imap(
    function(finding) return finding.severity .. " " .. finding.rule end,
    result.findings
  )
  table.sort(findings)
  return { result.verdict, table.unpack(findings) }
end

-- Returns "message; hint" of the single finding in `result`.
function support.get_finding_text(result)
  assert(#result.findings == 1, ("expected 1 finding, got %d"):format(#result.findings))
  local finding = result.findings[1]
  return finding.message .. "; " .. (finding.hint or "")
end

return support
