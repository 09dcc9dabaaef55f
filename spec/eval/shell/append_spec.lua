-- Appends to variables, with Bash as the reference.
local accel = require "accel"
local sample = require "spec.support.sample"

local script_reader = sample.make_reader "pools.sh"

local CREATE = "\ngcloud container node-pools create --machine-type g2-standard-8 "
  .. "--accelerator type=nvidia-l4 "
local POOL_NAME_INDEX = 8 -- among the arguments that gcloud receives
local APPEND_COUNT = 3000

local function repeat_line(line)
  local lines = {}
  for number = 1, APPEND_COUNT do
    lines[number] = line:gsub("#", number)
  end
  return "\n" .. table.concat(lines, "\n") .. "\n"
end

local function assert_name_as_in_bash(setup, name)
  local script = setup .. CREATE .. name
  assert.equal(
    sample.get_gcloud_arguments("bash", script)[1][POOL_NAME_INDEX],
    assert(script_reader.load(script))[1].name
  )
end

describe("an append gives the value that Bash does in", function()
  for _, case in ipairs {
    { "S=a; S+=b; T=$S; S+=c; T+=d", "$S$T" },
    { 'S=a; S="$S$S"; S="${S}b$S"; S="${S:-}c"; S+=', "$S" },
    { "S=a; S+=b; (S+=c); T=$(S+=d; echo $S); S+=e", "$S$T" },
    { "S=a; f() { local S=$S; S+=$1; T=$S; }; f b; f c; S+=d", "$S$T" },
    { "S=1; S+=2; S=$S$((S += 1))", "$S" },
    { "S=a; S+=b; S=${S#a}c; S=${#S}d", "$S" },
    { "S=a; for n in 1 2 3; do S+=$n; done", "$S" },
    { "S=a; if test -f x; then S+=b; else S+=b; fi", "$S" },
    { "export S=a; S+=b; T=$(bash -c 'echo $S') ; S+=c", "$S" },
    { "IFS=a; IFS+=b; S=xbyaz; A=($S); IFS=", '"${A[*]}"' },
    { "A=(a); A+=(); A+=('' b); B=(\"${A[@]}\" c); A+=(d); IFS=-", '"${A[*]}${B[*]}"' },
    { 'A=(); A+=(a); A=("${A[@]}" b "${A[@]}"); IFS=-', '"${A[*]}"' },
    { "A=a; A+=(b); A+=([0]=c); A+=(d); A[1]=e; IFS=-", '"${A[*]}"' },
    { 'A=(a b); A=("${A[@]}"c); A=("${A[*]}" d); IFS=-', '"${A[*]}"' },
    { "A=('a b'); A=(${A[@]} c)", '"${A[1]}"' },
    { "declare -A M=([a]=1); M[b]=2; M+=([a]=3 [c]=4); M[b]=5", "x${M[a]}${M[b]}${M[c]}${#M[@]}" },
  } do
    it(case[1], function() assert_name_as_in_bash(case[1], case[2]) end)
  end
end)

describe(APPEND_COUNT .. " appends are evaluated:", function()
  for _, case in ipairs {
    { "A=(a)", "A+=(k#)", "${A[2999]}-${#A[@]}" },
    { "A=(a)", 'A=("${A[@]}" k#)', "${A[2999]}-${#A[@]}" },
    { 'A=(a); add() { A+=("$@"); }', "add k# l#", "${A[2999]}-${#A[@]}" },
    { "S=a", "S+=k#", "${S:9000:20}-${#S}" },
    { "S=a", 'S="$S k#"', '"${S:9000:20}-${#S}"' },
    { "declare -A M", "M[k#]=v#", "${M[k2999]}-${#M[@]}" },
  } do
    it(case[2], function() assert_name_as_in_bash(case[1] .. repeat_line(case[2]), case[3]) end)
  end

  it("the last of which is an error", function()
    local script = "FLAGS=(--cluster c)"
      .. repeat_line "FLAGS+=(--metadata k#=v)"
      .. "FLAGS+=(--accelerator type=nvidia-l4,count=2)\n"
      .. 'gcloud container node-pools create a -m g2-standard-8 "${FLAGS[@]}"'
    local errors = script_reader.check(script).errors_and_warnings
    assert.equal(1, #errors)
    assert.matches(("^gke%%-machine%%-count %d:"):format(APPEND_COUNT + 2), errors[1])
  end)

  it("under undecided conditions, which keep the items before them", function()
    local script = "A=(a b)" .. repeat_line "A+=(k#); [ -f # ] && A+=(l#)" .. CREATE .. "${A[1]}"
    assert.equal("b", assert(script_reader.load(script))[1].name)
  end)
end)

it("a value that is read after each append exceeds the limit", function()
  local script = "S=a" .. repeat_line "S+=key#; : ${S:+x}" .. CREATE .. "a"
  assert.same({ "limit" }, script_reader.check(script).rule_ids)
end)

it("a prefix that many values share stays within the limit", function()
  local setup = "S=a" .. ("\nS+=k"):rep(300) .. '\nf() { local S="$S$1"; N=${#S}; }'
  assert_name_as_in_bash(setup .. ("\nf xy"):rep(1000), "a$N")
end)

it("a supplied variable replaces an unknown value before an append", function()
  local script = "S=$(date); S+=b; S+=c" .. CREATE .. "$S"
  assert.equal("abc", script_reader.load(script, { S = "a" })[1].name)
end)

describe("an unknown value is reported at its use, not at a later append to", function()
  for _, case in ipairs {
    { "an array", "A=(a)\nA+=($(date))\nA+=(--spot)", '"${A[@]}"' },
    { "a string", "S=$(date)\nS+=b\nS+=c", 'a --node-version "$S"' },
  } do
    it(case[1], function()
      local result = sample.with_file("pools.sh", case[2] .. CREATE .. case[3], accel.check)
      local lines = {}
      for _, finding in ipairs(result.findings) do
        if finding.rule == "unresolved" then lines[#lines + 1] = finding.line end
      end
      assert.same({ 4 }, lines)
    end)
  end
end)
