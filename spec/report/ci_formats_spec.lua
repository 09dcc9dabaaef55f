-- --format sarif and --format github.
local SPECIAL_CHARACTER_FILES = require "spec.support.special_characters"
local command = require "spec.support.command"
local files = require "spec.support.files"
local json = require "dkjson"

local function run_check(format, path_suffix)
  return files.with_directory(
    SPECIAL_CHARACTER_FILES,
    function(directory)
      return command.run_with_date(
        { "check", "--format", format, path_suffix and directory .. path_suffix or "." },
        { directory = directory }
      )
    end
  )
end

local function check_empty_input(format)
  return command.run_with_date(
    { "check", "--allow-empty", "--format", format, "-" },
    { input = "[]" }
  )
end

describe("SARIF", function()
  it("gives each finding its rule, level, location and pool", function()
    local run = run_check "sarif"
    local sarif_log = json.decode(run.out)
    local results, rules = sarif_log.runs[1].results, sarif_log.runs[1].tool.driver.rules
    assert.same({ 1, "2.1.0" }, { run.status, sarif_log.version })
    assert.same({ "error", "warning" }, { results[1].level, results[2].level })
    assert.same({ results[1].ruleId, results[2].ruleId }, { rules[1].id, rules[2].id })
    assert.same({
      physicalLocation = {
        artifactLocation = { uri = "in%20fra/100%25%2Ca%3A%C3%A9.json" },
        region = { startLine = 3, startColumn = 23, endLine = 3, endColumn = 50 },
      },
      logicalLocations = { { name = "serve", kind = "resource" } },
    }, results[1].locations[1])
  end)

  it("escapes user text that would parse as a placeholder or a link", function()
    local text = json.decode(run_check("sarif").out).runs[1].results[1].message.text
    assert.matches("{{0}} \\[a\\](b)", text, 1, true)
    assert.matches("\nhint: ", text)
  end)

  it("makes an absolute path a file URI", function()
    local run = run_check("sarif", "/old.json")
    assert.matches('"uri": "file:///[^"]*/old.json"', run.out)
  end)

  it(
    "has an empty list of results when there are no findings",
    function() assert.matches('"results": []', check_empty_input("sarif").out, 1, true) end
  )
end)

describe("GitHub's workflow commands", function()
  it("are one per finding, escaped as the runner requires", function()
    local run = run_check "github"
    local lines = require("pl.stringx").splitlines(run.out)
    assert.equal(1, run.status)
    assert.matches(
      "^::error file=in fra/100%%25%%2Ca%%3Aé.json,line=3,col=23,endLine=3,endColumn=50,title=[%a-]+::",
      lines[1]
    )
    assert.matches("5%25\\n::error::x", lines[1], 1, true)
    assert.matches("%0Ahint: ", lines[1], 1, true)
    assert.matches("^::warning file=old.json,line=1,", lines[2])
    for index = 3, #lines do
      assert.matches("^::notice ", lines[index])
    end
  end)

  it(
    "are absent when there are no findings",
    function() assert.same({ status = 0, out = "", err = "" }, check_empty_input "github") end
  )
end)
