-- Input that exceeds a limit is rejected. The command runs with limited memory and CPU time.
local build = require "spec.support.build"
local command = require "spec.support.command"
local sample = require "spec.support.sample"

local ULIMITS = "ulimit -t 10" .. (build.sanitized and "" or " && ulimit -v 400000")

-- Returns `count` copies of `line`, with @ replaced by the index and < by the previous index.
local function generate_lines(line, count)
  local lines = {}
  for i = 1, count do
    lines[i] = line:gsub("[@<]", { ["@"] = i, ["<"] = i - 1 })
  end
  return table.concat(lines, "\n") .. "\n"
end

local FLEET_FORMAT = "{Type: 'AWS::Deadline::Fleet', Properties: {DisplayName: %s}}"

local function make_nested_loops(depth)
  if depth == 0 then return "{F: " .. FLEET_FORMAT:format "a" .. "}" end
  return ("{'Fn::ForEach::L': [I, [1, 2, 3, 4, 5, 6, 7, 8], %s]}"):format(
    make_nested_loops(depth - 1)
  )
end

local function make_nested_substitutions(depth)
  if depth == 0 then return "text" end
  return ("!Sub ['${A}${A}${A}${A}', {A: %s}]"):format(make_nested_substitutions(depth - 1))
end

local function make_fleet_template(name)
  return "Resources: {F: " .. FLEET_FORMAT:format(name) .. "}\n"
end

describe("the command rejects", function()
  for _, row in ipairs {
    { "nested lists", "yaml", ("["):rep(1e6), "nested more than 200 levels deep" },
    { "nested blocks", "yaml", ("- "):rep(1e6), "nested more than 200 levels deep" },
    {
      "nesting by aliases",
      "yaml",
      "- &a0 x\n" .. generate_lines("- &a@ [*a<]", 300),
      "nested more than",
    },
    {
      "aliases that double",
      "yaml",
      "- &a0 x\n" .. generate_lines("- &a@ [*a<, *a<]", 60),
      "aliases expand",
    },
    {
      "aliases of long text",
      "yaml",
      "- &a " .. ("x"):rep(1e6) .. "\n" .. ("- *a\n"):rep(1e4),
      "aliases expand",
    },
    {
      "merges that grow",
      "yaml",
      "- &a0 {}\n" .. generate_lines("- &a@ {k@: x, MERGE: [*a<, *a<]}", 100):gsub("MERGE", "<<"),
      "aliases expand",
    },
    { "many tag directives", "yaml", generate_lines("%TAG !t@! x", 1e5) .. "---\na", "directives" },
    { "loops in loops", "yaml", "Resources: " .. make_nested_loops(30), "template expands" },
    {
      "substitutions that grow",
      "yaml",
      make_fleet_template(make_nested_substitutions(40)),
      "template expands",
    },
    {
      "a long chain of conditions",
      "yaml",
      make_fleet_template "a"
        .. "Conditions:\n  C: !Condition C1000\n"
        .. generate_lines("  C@: !Condition C<", 1000),
      "nest more than 200 deep",
    },
    {
      "a class whose many priorities inherit many labels",
      "yaml",
      "apiVersion: cloud.google.com/v1\nkind: ComputeClass\nspec:\n priorities:\n"
        .. (" - gpu: {}\n"):rep(1e5)
        .. " nodePoolConfig:\n  nodeLabels:\n"
        .. generate_lines("   k@: v", 1e5),
      "inherit more than",
    },
    { "nested substitutions", "sh", ("$("):rep(1e6), "nested more than 200 levels deep" },
    { "nested defaults", "sh", ("${a:-"):rep(1e6), "nested more than 200 levels deep" },
    { "nested branches", "sh", ("if "):rep(1e6), "nested more than 200 levels deep" },
    {
      "variables that double",
      "sh",
      "a0=x\n" .. generate_lines("a@=$a<$a<", 60),
      "variables expand",
    },
    { "arrays that double", "sh", "a=('')\n" .. ('a+=("${a[@]}")\n'):rep(60), "variables expand" },
  } do
    local name, extension, text, expected_message = table.unpack(row)
    it(name, function()
      sample.with_file("big." .. extension, "# gcloud container\n" .. text, function(path)
        local result = command.run({ "check", path }, { setup = ULIMITS })
        assert.equal(1, result.status, result.err)
        assert.matches(expected_message .. "[^\n]*%[limit%]", result.out)
      end)
    end)
  end
end)
