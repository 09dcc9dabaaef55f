---@meta _
-- What all results share, and those of `check`, `render` and `explain`.

---@alias accel.Severity "error"|"warning"|"note"
---A built-in rule's id, or a policy's.
---@alias accel.RuleOrPolicyId accel.RuleId|string

---A replacement for the range of a finding.
---@class accel.Fix
---@field text string the replacement text
---@field safe boolean whether it can be applied without a review

---A pool that a finding affects, and the call that created it.
---@class accel.AffectedPool
---@field name? string
---@field file string
---@field line integer

---@class accel.Finding
---@field rule string the id of the rule or the policy
---@field severity accel.Severity
---@field message string
---@field hint? string
---@field file? string
---@field line? integer
---@field column? integer
---@field end_line? integer the line on which the range ends; absent if there is no range
---@field end_column? integer the exclusive end column of the range
---@field whole_line? boolean whether the finding is in Lua, where its range is a line unless it has a fix
---@field excerpt? string the source text of `line`
---@field fix? accel.Fix
---@field pool? string the name of the pool
---@field pool_count? integer the number of pools that inherit the finding
---@field pools? accel.AffectedPool[] those pools
---@field environment? string the variable file, Terragrunt unit or deployment file under which it arises
---@field key_path? string the path of the value, in a setting or in an input from `from_table`

---A command's JSON output as a table. `tostring` returns the command's text output.
---@class accel.Result
---@field config? string[] the project files that applied
---@field ok boolean whether the command would exit 0
local Result = {}

---Returns the command's output for a `--format`, by default "text".
---@param name? "text"|"json"
---@return string
function Result:format(name) end

---@class accel.VerdictResult: accel.Result
---@field as_of string the date whose rules were applied
---@field findings accel.Finding[]

---An input that names a GPU and gave no pool.
---@class accel.SkippedInput
---@field file string
---@field line integer
---@field reason string

---@class accel.Edit
---@field rule accel.RuleId
---@field file string
---@field line integer
---@field column integer
---@field before string the text that it replaces
---@field after string
---@field safe boolean
---@field reason? string why it was rejected
---@field omitted_from_diff? boolean in a dry run, true if the diff could disclose a secret of its file

---@class accel.Fixes
---@field dry_run boolean
---@field files integer the number of files that were, or would be, changed
---@field applied accel.Edit[]
---@field rejected accel.Edit[]
---@field diff? string in a dry run, a unified diff
---@field diff_hex? string its bytes in hexadecimal, if it changes a UTF-16 file

---@class accel.CheckResult: accel.VerdictResult
---@field pools integer the number of pools
---@field jobs integer the number of jobs
---@field partly_checked integer the number of pools on which an unknown value disabled a rule
---@field incomplete_jobs? integer the number of jobs that are patches or templates
---@field resource_limits? integer the number of sets of auto-provisioning limits
---@field mig_configs? integer the number of configs in mig-parted files
---@field partly_checked_mig_configs? integer the number of those with an unchecked layout
---@field files integer the number of files
---@field errors integer
---@field warnings integer
---@field notes integer
---@field skipped accel.SkippedInput[]
---@field rules table<string, string> the summary of each rule that has a finding, by id
---@field fixes? accel.Fixes what the option `fix` did
local CheckResult = {}

---Returns the command's output for a `--format`, by default "text".
---@param name? "text"|"json"|"sarif"|"github"
---@return string
function CheckResult:format(name) end

---@class accel.RenderResult: accel.VerdictResult
---@field text? string the output, which may omit pools or fields

---@class accel.Rule
---@field id accel.RuleId
---@field severity accel.Severity
---@field summary string
---@field reason string
---@field sources string[]

---@class accel.ExplainResult: accel.Result
local ExplainResult = {}

---Returns the command's output for a `--format`, by default "text".
---@param name? "text"|"json"|"markdown"
---@return string
function ExplainResult:format(name) end

---@class accel.RuleResult: accel.ExplainResult, accel.Rule

---@class accel.RuleListResult: accel.ExplainResult
---@field rules accel.Rule[]
