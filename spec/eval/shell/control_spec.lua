-- Loops, functions, conditions, sourced files and here-documents, with Bash as the reference.
local accel = require "accel"
local files = require "spec.support.files"
local sample = require "spec.support.sample"
local shell = require "spec.support.shell"
local tablex = require "pl.tablex"

local script_reader = sample.make_reader "pools.sh"

-- CREATE is a placeholder for a command prefix whose next word is a pool's name.
local function expand_placeholder(text)
  return (
    text:gsub(
      "CREATE ",
      "gcloud container node-pools create --machine-type=g2-standard-8 "
        .. "--accelerator=type=nvidia-l4 "
    )
  )
end

-- Prints the last argument, which is the pool's name.
local MOCK_GCLOUD = '#!/bin/sh\nfor name; do :; done\necho "pool $name" >> "$POOL_LOG"\n'

local function run_with_bash(directory)
  local output = files.with_directory(
    { gcloud = MOCK_GCLOUD },
    function(mock_directory)
      return shell.get_output(
        directory,
        ("export POOL_LOG=%s/log PATH=%s:$PATH; chmod +x %s/gcloud; bash main.sh >/dev/null; cat $POOL_LOG"):format(
          mock_directory,
          mock_directory,
          mock_directory
        )
      )
    end
  )
  local names = {}
  for name in output:gmatch "pool ([^\n]*)" do
    table.insert(names, name)
  end
  return names
end

local function assert_same_pools_as_bash(texts_by_path)
  files.with_directory(tablex.map(expand_placeholder, texts_by_path), function(directory)
    local options = tablex.union(sample.FIXED_DATE_OPTIONS, { root = directory })
    local names = {}
    for _, pool in ipairs(assert(accel.show(directory .. "/main.sh", options)).pools) do
      table.insert(names, pool.name)
    end
    local expected_names = run_with_bash(directory)
    assert.is_true(#expected_names > 0)
    assert.same(expected_names, names)
  end)
end

describe("the pools are those that Bash creates for", function()
  for _, text in ipairs {
    [[for n in a b "c-d"; do CREATE p$n; done]],
    [[L="a b"; for n in $L; do for m in 1 2; do CREATE $n$m; done; done]],
    [[L=(a b); L+=(c); for n in "${L[@]}"; do CREATE $n; done]],
    [[L=(a b); for i in "${!L[@]}"; do CREATE "${L[$i]}$i${#L[@]}"; done]],
    [[for n in p{1..3} q{08..12..2} {a,b{c,d}}x r{c..a}; do CREATE $n; done]],
    [[for n in $(seq 2) `seq 4 2 8`; do CREATE p$n; done]],
    [[for ((i = 1; i <= 8; i *= 2)); do CREATE p$i-$((i * 2 + 1)); done]],
    [[i=0; while [ $i -lt 2 ]; do CREATE p$i; i=$((i + 1)); done]],
    [[i=0; until ((i == 2)); do CREATE p$((i++)); done]],
    [[for n in a b c d; do [ $n = b ] && continue; CREATE $n; [ $n != c ] || break; done]],
    [[for s in a:b c:d; do IFS=: read -r x y <<< "$s"; CREATE $y$x; done]],
    [[for s in a:b:c; do CREATE ${s%%:*}${s##*:}${s:2:1}; done]],
    [[L=a,b; IFS=,; for n in $L; do CREATE $n; done]],
    "while read -r x y; do CREATE $x-$y; done <<EOF\na b\nc d\nEOF",
    [[declare -A M=([a]=x); M[b]=y; for k in a b; do CREATE "${M[$k]}"; done]],
    [[f() { CREATE "$1-${2:-z}$#"; }; f a b; f c]],
    [[f() { local n=$1; shift; for m; do CREATE $n$m; done; }; f a b c]],
    [[f() { g "${@:2}" "$1"; }; g() { CREATE "$1$2"; }; f a b]],
    [[run() { "$@"; }; run CREATE a; run CREATE b]],
    [[gcloud() { command gcloud "$@"; }; CREATE a]],
    [[retry() { for i in 1 2 3; do "$@" && return; done; }; retry CREATE a]],
    [[retry() { until "$@"; do sleep 1; done; }; retry CREATE a]],
    [[f() { while [ $# -gt 0 ]; do case $1 in -n) n=$2; shift 2;; *) shift;; esac; done; CREATE $n; }; f x -n a]],
    [[f() { case $1 in l*) echo a;; t4 | p4) echo b;; esac; }; CREATE $(f l4); CREATE "$(f p4)"]],
    [=[f() { if [[ $1 == a* && -z $2 ]]; then n=x; else n=y; fi; CREATE $n; }; f ab; f b]=],
    [[n=a; f() { local n=b; g; }; g() { CREATE $n; }; f; g]],
    [[n=a; f() { [ $RANDOM = x ] && return; local n=b; n=c; }; f; CREATE $n]],
    [[n=a; f() { n=b; local n=c; local n=d; }; f; CREATE $n; f; CREATE x$n]],
    [[n=a; f() { if [ $RANDOM = x ]; then local n=b; else local n=c; fi; }; f; CREATE $n]],
    [[n=a; f() { for m in b c; do local n=$m; done; g; CREATE $n; }; g() { local n=d; }; f; CREATE $n]],
    [[f() { n=$1; }; f a; CREATE $n; f b; CREATE $n]],
    [[f() { [ $1 = a ]; }; for n in a b; do if f $n; then CREATE x$n; else CREATE y$n; fi; done]],
    [[set -- a b; CREATE $2; printf -v n '%s-%d' a 1; CREATE $n]],
    [[c="CREATE a"; eval "$c"; eval n=b; CREATE $n]],
    "n=a; bash <<EOF\nm=b; CREATE $n\\$m\nEOF",
    "export n=a; bash <<'EOF'\nCREATE ${n:-b}\nEOF",
    "if true; then\n\tbash -s a <<-\\EOF\n\t\tCREATE $1\n\tEOF\nfi",
    "cat <<EOF | sh\nCREATE a\nEOF",
    [[for n in a b; do bash -ec 'CREATE $1' _ $n; done]],
    "cat > inner.sh <<'EOF'\nCREATE $1\nEOF\nbash inner.sh a",
    "cat > vars <<EOF\nn=a\nEOF\necho n+=b >> vars; . ./vars; CREATE $n",
    "n=a; for m in b\ndo\n  CREATE $n$m\ndone",
  } do
    it(text, function() assert_same_pools_as_bash { ["main.sh"] = text } end)
  end

  for _, text in ipairs {
    ". ./lib/pools.sh",
    'source "$(dirname "$0")/lib/pools.sh"',
    'source "${BASH_SOURCE%/*}"/lib/pools.sh 2>/dev/null || . lib/pools.sh',
    'D="$(cd "$(dirname "${BASH_SOURCE[0]}")" >/dev/null 2>&1 && pwd)"; cd /; . "$D/lib/pools.sh"',
    'D=$(dirname "$(readlink -f "$0")"); . $D/lib/../lib/pools.sh',
    'cd "$(dirname "$0")/lib" || exit; . ./pools.sh',
    "[ -f lib/pools.sh ] && . lib/pools.sh",
  } do
    it(
      text,
      function()
        assert_same_pools_as_bash {
          ["main.sh"] = text .. "\ncreate_pool a; create_pool b",
          ["lib/pools.sh"] = '. "$(dirname "${BASH_SOURCE[0]}")/names.env" x\n'
            .. "create_pool() { CREATE $PREFIX$1; }",
          ["lib/names.env"] = "export PREFIX=p$1-",
        }
      end
    )
  end
end)

local COMMAND = "gcloud container node-pools create p --cluster c "
local L4_COMMAND = COMMAND .. "--accelerator type=nvidia-l4 --machine-type "

-- Returns the result, and each finding as "file severity rule".
local function check_directory(texts_by_path, path)
  return files.with_directory(texts_by_path, function(directory)
    local root = texts_by_path["outside.env"] and directory .. "/root" or directory
    local options = tablex.union(sample.FIXED_DATE_OPTIONS, { root = root, allow_empty = true })
    local result = assert(accel.check(directory .. "/" .. (path or "."), options))
    result.summaries = {}
    for _, finding in ipairs(result.findings) do
      if finding.severity ~= "note" or finding.rule == "outside-root" then
        local name = finding.file:match "[^/]*$"
        table.insert(result.summaries, ("%s %s %s"):format(name, finding.severity, finding.rule))
      end
    end
    return result
  end)
end

describe("one mistake gives one error in", function()
  for name, text in pairs {
    ["a call"] = 'pool() { gcloud container node-pools create "$1" --machine-type "$2" '
      .. '--accelerator "type=$3,count=$4"; }\n'
      .. "pool a g2-standard-8 nvidia-l4 1\npool b g2-standard-8 nvidia-l4 2",
    ["an iteration"] = 'for n in 1 2 3; do gcloud container node-pools create "a$n" '
      .. '--machine-type "a2-highgpu-${n}g" --accelerator "type=nvidia-tesla-a100,count=$n"; done',
    ["a literal that iterations share"] = "for n in a b; do "
      .. L4_COMMAND:gsub(" p ", " $n ")
      .. "n1-standard-8; done",
    ["a wrapper's arguments"] = 'gc() { gcloud container "$@"; }\n'
      .. L4_COMMAND:gsub("gcloud container", "gc")
      .. "n1-standard-8",
    ["a function that is never called"] = "f() { " .. L4_COMMAND .. "n1-standard-8; }",
    ["a callee of such a function"] = "f() { " .. L4_COMMAND .. "$1; }; g() { f n1-standard-8; }",
    ["a here-document"] = "bash <<EOF\n" .. L4_COMMAND .. "n1-standard-8\nEOF\n",
    ["a here-document with CRLF"] = "bash <<EOF\r\n" .. L4_COMMAND .. "n1-standard-8\r\nEOF\r\n",
    ["the known start of an array"] = "A=(n1-standard-8); if a; then A+=(--spot); fi\n"
      .. L4_COMMAND
      .. '"${A[@]}"',
  } do
    it(name, function()
      local result = script_reader.check(text)
      assert.equal(1, #result.rule_ids, result.messages)
      assert.matches("^error: ", result.messages)
    end)
  end

  local COMPUTE_CLASS = "apiVersion: cloud.google.com/v1\nkind: ComputeClass\n"
    .. "metadata:\n  name: $NAME\nspec:\n  priorities:\n  - machineType: $M\n"
    .. "    gpu: { type: nvidia-l4, count: 1 }\nEOF\n"
  for _, command in ipairs {
    "kubectl apply -f - <<EOF",
    "cat <<EOF | kubectl create -f -",
    "cat > class.yaml <<EOF",
    "cat <<EOF | sudo kubectl apply -f -",
    "tee class.yaml >/dev/null <<EOF",
    "apply() { kubectl apply -f -; }; apply <<EOF",
  } do
    it(command, function()
      local result = script_reader.check("M=n1-standard-8\n" .. command .. "\n" .. COMPUTE_CLASS)
      assert.same({ "gke-machine-mismatch 1:3" }, result.errors_and_warnings)
    end)
  end
end)

describe("a value is unknown", function()
  for _, text in ipairs {
    "f() { M=e2-small; if a; then return; fi; M=g2-standard-8; }; f; USE",
    "M=e2-small; f() { if a; then local M=x; else M=g2-standard-8; fi; }; f; USE",
    "M=e2-small; f() { if a; then M=g2-standard-8; return; fi; local M=x; }; f; USE",
    "M=e2-small; f() { if a; then local M; else M=g2-standard-8; local M; fi; }; f; USE",
    "M=e2-small; f() { a && local M; M=g2-standard-8; }; f; USE",
    "M=e2-small; while a; do USE; M=g2-standard-8; done",
    "for M in e2-small g2-standard-8; do a && break; done; USE",
    "case $1 in a) M=e2-small ;; *) M=g2-standard-8 ;; esac; USE",
    "for M in e2-small g2-standard-8; do if echo $M | grep -q g2; then USE; fi; done",
    "for M in *.txt; do USE; done",
    "M=e2-small; f() { a && f; }; f; USE",
    "M=e2-small; sudo bash -c 'USE'",
    "M=e2-small; export $(cat .env); USE",
  } do
    it("in " .. text, function()
      local result = script_reader.check((text:gsub("USE", L4_COMMAND .. "$M")))
      assert.same({}, result.errors_and_warnings)
      assert.matches("variable M is not known", result.unresolved_messages)
    end)
  end
end)

describe("a command that no path reaches", function()
  for _, text in ipairs {
    "G=no; if [ $G = yes ]; then USE; fi",
    "for g in a b; do case $g in c) USE ;; esac; done",
    "f() { [ $1 = a ] || USE; }; f a",
  } do
    it("has its error downgraded in " .. text, function()
      local result = check_directory { ["a.sh"] = text:gsub("USE", L4_COMMAND .. "n1-standard-8") }
      assert.same({ "a.sh warning gke-machine-mismatch" }, result.summaries)
    end)
  end
end)

describe("a sourced file", function()
  local CALLER = ". ./env.sh\n" .. L4_COMMAND .. '"$MACHINE"\n'

  it("has the error, and its other values stay hidden", function()
    local result = check_directory {
      ["env.sh"] = "MACHINE=n1-standard-8 TOKEN=FAKE-PASSWORD\n",
      ["main.sh"] = CALLER,
    }
    assert.same({ "env.sh error gke-machine-mismatch" }, result.summaries)
    assert.not_matches("FAKE-PASSWORD", require("pl.pretty").write(result), 1, true)
  end)

  it("overrides an earlier assignment", function()
    local result = check_directory {
      ["env.sh"] = "MACHINE=g2-standard-8\n",
      ["main.sh"] = "MACHINE=n1-standard-8\n" .. CALLER,
    }
    assert.same({}, result.summaries)
  end)

  it("is not read outside the root", function()
    local result = check_directory({
      ["outside.env"] = "MACHINE=n1-standard-8\n",
      ["root/main.sh"] = CALLER:gsub("%./env.sh", "../outside.env"),
    }, "root")
    assert.same({ "main.sh note outside-root", "main.sh warning unresolved" }, result.summaries)
  end)

  it("may be part of a cycle", function()
    local result = check_directory {
      ["env.sh"] = ". ./other.sh; MACHINE=n1-standard-8\n",
      ["other.sh"] = '[ -n "$LOADED" ] && return; LOADED=1; . ./env.sh\n',
      ["main.sh"] = CALLER,
    }
    assert.same({ "env.sh error gke-machine-mismatch" }, result.summaries)
  end)

  it("is checked through its callers", function()
    local result = check_directory {
      ["a_library.sh"] = ("create() { %s$1; }\n%sg2-standard-4\nunused() { %s$1; }"):format(
        L4_COMMAND,
        L4_COMMAND,
        L4_COMMAND
      ),
      ["b.sh"] = ". ./a_library.sh; create g2-standard-8",
      ["c.sh"] = ". ./a_library.sh; create e2-small",
    }
    assert.same({ "c.sh error gke-machine-mismatch" }, result.summaries)
    assert.equal(4, result.pools)
  end)
end)

it("a script whose calls multiply exceeds the limit", function()
  local lines = { "f0() { gcloud version; }" }
  for i = 1, 40 do
    table.insert(lines, ("f%d() { f%d; f%d; }"):format(i, i - 1, i - 1))
  end
  assert.same({ "limit" }, script_reader.check(table.concat(lines, "\n") .. "\nf40").rule_ids)
end)
