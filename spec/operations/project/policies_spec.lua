local accel = require "accel"
local json = require "dkjson"
local project = require "spec.support.project"

local TEAM_POLICY, POOL = project.TEAM_POLICY, project.make_terraform_pool()
local JOB_OPTIONS = '{ subject = "job" }'

local function make_policy(body, options, id)
  local template = 'local accel = require "accel"\naccel.policy("%s", function(x) %s end, %s)\n'
  return template:format(id or "rule", body, options or "{}")
end

local function list_messages(run)
  local messages = {}
  for _, finding in ipairs(run.result.findings) do
    if finding.rule == "rule" then messages[finding.file] = finding.message end
  end
  return messages
end

local STEP = [[
specificationVersion: jobtemplate-2023-09
name: render
steps:
  - name: frames
    hostRequirements:
      amounts: [{ name: amount.worker.gpu, min: 4 }, { name: amount.worker.memory, min: 1024 }]
    script: { actions: { onRun: { command: render } } }
]]
local LUA_JOB =
  'require("accel").job{ name = "llm", replicas = 2, workload = { count = 2, ram = "1GiB" } }'

describe("a project's pool policy", function()
  it("receives the pools of every dialect", function()
    local check = project.run {
      [".accelrc.lua"] = make_policy "return x:get_provider() .. ' ' .. x.name",
      ["main.tf"] = POOL,
      ["pools.accel.lua"] = 'return require("accel").generic.pool{ name = "lab", gpu = "l4" }',
      ["create.sh"] = "gcloud container node-pools create shell --cluster c --machine-type g2-standard-8",
      ["pool.yaml"] = [[
apiVersion: container.cnrm.cloud.google.com/v1beta1
kind: ContainerNodePool
metadata: { name: connector }
spec: { location: us-central1, clusterRef: { name: c }, nodeConfig: { machineType: g2-standard-8 } }
]],
      ["farm.yaml"] = accel.render(
        accel.deadline.fleet { name = "farm", gpu = "l4", workers = { max = 2 } },
        "cloudformation"
      ),
    }
    assert.same({
      ["main.tf"] = "gke serve",
      ["pools.accel.lua"] = "generic lab",
      ["create.sh"] = "gke shell",
      ["pool.yaml"] = "gke connector",
      ["farm.yaml"] = "deadline farm",
    }, list_messages(check))
  end)

  it("applies in each command, with a job policy", function()
    local contents = {
      [".accelrc.lua"] = TEAM_POLICY .. make_policy("return 'no'", JOB_OPTIONS),
      ["main.tf"] = POOL,
      ["job.yaml"] = project.make_deployment("web", 1),
    }
    project.with_tree(contents, function(run)
      for _, arguments in ipairs {
        { "check", "." },
        { "show", "." },
        { "schedule", "." },
        { "render", ".", "--to", "terraform" },
        { "render", ".", "--to", "lua" },
        { "diff", ".", "." },
      } do
        local outcome = run(arguments)
        assert.equal(1, outcome.status, arguments[1])
        assert.is_nil(outcome.result.text)
        assert.same(
          { "job.yaml:1 rule", "main.tf:1 team-label" },
          { table.unpack(outcome.findings, 1, 2) }
        )
      end
      local sarif =
        json.decode(run({ "check", "main.tf", "--format", "sarif" }, { text = true }).out).runs[1]
      assert.equal("team-label", sarif.results[1].ruleId)
      assert.equal("main.tf", sarif.results[1].locations[1].physicalLocation.artifactLocation.uri)
    end)
  end)

  it("honours each way to ignore it", function()
    local contents = {
      [".accelrc.lua"] = TEAM_POLICY,
      ["a/main.tf"] = "# accel-ignore: team-label\n" .. POOL,
      ["a/b.accel.lua"] = 'return require("accel").gke.pool{ name = "b", gpu = "l4", ignore = { "team-label" } }',
      ["c/main.tf"] = POOL,
    }
    assert.same({}, project.run(contents, { "check", "a" }).result.findings)
    assert.same(
      {},
      project.run(contents, { "check", "c", "--ignore", "team-label" }).result.findings
    )
  end)

  it("that raises an error is reported once, and the others still run", function()
    local check = project.run {
      [".accelrc.lua"] = make_policy "return x.none.team" .. TEAM_POLICY,
      ["a/main.tf"] = POOL,
      ["b/main.tf"] = POOL,
    }
    assert.same(
      { ".accelrc.lua:2 lua-error", "a/main.tf:1 team-label", "b/main.tf:1 team-label" },
      check.findings
    )
    assert.same({ name = "serve", file = "a/main.tf", line = 1 }, check.result.findings[1].pools[1])
  end)

  it("is stopped at the limits", function()
    for body, rule in pairs {
      ["while true do end"] = "time-limit",
      ["return ('x'):rep(1 << 28)"] = "memory-limit",
    } do
      local contents =
        { [".accelrc.lua"] = make_policy(body), ["a/main.tf"] = POOL, ["b/main.tf"] = POOL }
      assert.same(
        { ".accelrc.lua:2 " .. rule },
        project.run(contents, { "check", ".", "--time-limit", "500" }).findings
      )
    end
  end)

  it("has limits that grow with the input", function()
    local pools = {}
    for i = 1, 3000 do
      pools[i] = {
        name = "pool-" .. i,
        initialNodeCount = 1,
        locations = { "us-central1-a" },
        config = { machineType = "g2-standard-8" },
      }
    end
    local contents = {
      [".accelrc.lua"] = make_policy(
        "return accel.total(x).gke.all .. ' GPUs'",
        '{ over = "all" }'
      ),
      ["pools.json"] = json.encode(pools),
    }
    local check =
      project.run(contents, { "check", ".", "--memory-limit", "1MiB", "--result-limit", "1000" })
    assert.equal("3000 GPUs", list_messages(check)[".accelrc.lua"])
  end)
end)

describe("a project's policy on an unknown value", function()
  local function check_pool(body, settings, options)
    local pool = 'variable "x" {}\n' .. project.make_terraform_pool(settings)
    return project.run { [".accelrc.lua"] = make_policy(body, options), ["main.tf"] = pool }
  end
  local TEAM = { labels = '{ team = var.x, tier = "a" }' }

  for _, case in ipairs {
    { "if x.labels.team == 'ml' then return 'no' end", TEAM, "labels.team" },
    { "if x.labels.team ~= 'ml' then return 'no' end", TEAM, "labels.team" },
    { "for _ in pairs(x.labels) do end", TEAM, "labels.team" },
    { "next(x.labels)", TEAM, "labels.team" },
    { "if not x.labels then return 'no' end", { labels = "var.x" }, "labels" },
    { "if x.name:find '^a' then return 'no' end", { name = "var.x" }, "name" },
    { "if x.nodes_per_zone > 4 then return 'no' end", { nodes = "var.x" }, "nodes_per_zone" },
    { "return accel.total(x, { gke = 4 }).over", { nodes = 1 }, "maximum size" }, -- It has no zones.
    { "return accel.total(x, { gke = 4 }).over", { nodes = "var.x" }, "" },
    { "return accel.total(x, { gke = 4 }).over", { nodes = "var.x" }, "", '{ over = "all" }' },
  } do
    it("neither passes nor fails: " .. case[1], function()
      local findings = {}
      for _, finding in ipairs(check_pool(case[1], case[2], case[4]).result.findings) do
        if finding.rule ~= "unresolved" then table.insert(findings, finding) end
      end
      assert.same(
        { 1, "unchecked-policy", "warning" },
        { #findings, findings[1].rule, findings[1].severity }
      )
      assert.matches("pool's " .. case[3], findings[1].message, 1, true)
    end)
  end

  it("is checked if it reads only the known ones", function()
    assert.same({ ["main.tf"] = "a" }, list_messages(check_pool("return x.labels.tier", TEAM)))
    assert.same({}, check_pool("return x.labels.none", TEAM).findings)
    assert.same(
      { ["main.tf"] = "l4" },
      list_messages(check_pool("return accel.show(x).pools[1].chips[1]", TEAM))
    )
  end)

  it("treats an accel.ref as its value, or as unknown without one", function()
    local template = 'local accel = require "accel" return accel.gke.pool{ name = "a", gpu = "l4", '
      .. 'labels = { team = accel.ref{ terraform = "var.team", %s } } }'
    local check = project.run {
      [".accelrc.lua"] = make_policy "return x.labels.team",
      ["a.accel.lua"] = template:format 'value = "ml"',
      ["b.accel.lua"] = template:format "",
    }
    assert.same({ "a.accel.lua:1 rule", "b.accel.lua:1 unchecked-policy" }, check.findings)
  end)
end)

describe("a project's policy on a sensitive value", function()
  local SOURCE = 'variable "x" {\n  sensitive = true\n  default = "hunter"\n}\n'
    .. project.make_terraform_pool { labels = '{ team = var.x, tier = "a" }' }

  for _, case in ipairs {
    { "return x.labels.team:upper()" },
    { "print(x.labels.team) return 'a', x.labels.team:upper()" },
    { "error(x.labels.team:upper())" },
    { "for _, value in pairs(x.labels) do return value:upper() end" },
    { "return x[1].labels.team:upper()", '{ over = "all" }' },
  } do
    it("fails without showing it: " .. case[1], function()
      local check =
        project.run { [".accelrc.lua"] = make_policy(case[1], case[2]), ["main.tf"] = SOURCE }
      assert.equal(1, check.status)
      assert.not_matches("hunter", (check.out .. check.err):lower())
    end)
  end

  it("does not show it in a later call", function()
    local check = project.run {
      [".accelrc.lua"] = "local first "
        .. make_policy "if first then print(first) return first end first = x.labels.team",
      ["a/main.tf"] = SOURCE,
      ["b/main.tf"] = POOL,
    }
    assert.same({ "b/main.tf:1 rule" }, check.findings)
    assert.not_matches("hunter", check.out .. check.err)
  end)

  it("keeps its message if it reads another one", function()
    local check =
      project.run { [".accelrc.lua"] = make_policy "return x.labels.tier", ["main.tf"] = SOURCE }
    assert.same({ ["main.tf"] = "a" }, list_messages(check))
  end)
end)

describe("a job policy", function()
  local DESCRIBE = "return table.concat({ x.kind, x.name, x.gpus, x.vcpus, x.ram_mib }, ' ')"

  it("of a project receives the jobs of every dialect, and no pool", function()
    local check = project.run {
      [".accelrc.lua"] = make_policy(DESCRIBE, JOB_OPTIONS),
      ["web.yaml"] = project.make_deployment("web", 1),
      ["step.yaml"] = STEP,
      ["jobs.accel.lua"] = "return " .. LUA_JOB,
      ["main.tf"] = POOL,
    }
    assert.same({
      ["web.yaml"] = "Deployment web 1 0.5 2048",
      ["step.yaml"] = "step render/frames 4 0 1024",
      ["jobs.accel.lua"] = "job llm 2 0 1024",
    }, list_messages(check))
  end)

  it("sees zero requests in a step without host requirements", function()
    local check = project.run {
      [".accelrc.lua"] = make_policy(DESCRIBE, JOB_OPTIONS),
      ["step.yaml"] = STEP
        .. "  - { name: encode, script: { actions: { onRun: { command: encode } } } }\n",
    }
    assert.same({ ["step.yaml"] = "step render/encode 0 0 0" }, list_messages(check))
  end)

  it("sees a Pod's labels, namespace and images, and honours a comment", function()
    local body =
      "return table.concat({ x.labels.team or 'none', x.namespace, x.images[1], x.replicas }, ' ')"
    local check = project.run {
      [".accelrc.lua"] = make_policy(body, JOB_OPTIONS),
      ["a.yaml"] = project.make_deployment("a", 1, "{ team: vision }"),
      ["b.yaml"] = project.make_deployment("b", 1, "null"),
      ["c.yaml"] = "# accel-ignore: rule\n" .. project.make_deployment("c", 1),
    }
    assert.same({
      ["a.yaml"] = "vision ml example.com/server:1 3",
      ["b.yaml"] = "none ml example.com/server:1 3",
    }, list_messages(check))
  end)

  it("is not checked on a value that a template leaves open", function()
    local check = project.run {
      [".accelrc.lua"] = make_policy("return x.labels.team", JOB_OPTIONS),
      ["a.yaml"] = project.make_deployment("a", 1, '{ team: "${TEAM}" }'),
    }
    assert.same({ "a.yaml:1 unchecked-policy" }, check.findings)
  end)

  it("may receive all jobs", function()
    local check = project.run {
      [".accelrc.lua"] = make_policy(
        "return tostring(x[1].gpus + x[2].gpus)",
        '{ subject = "job", over = "all" }'
      ),
      ["a.yaml"] = project.make_deployment("a", 1),
      ["b.yaml"] = project.make_deployment("b", 2),
    }
    assert.same({ [".accelrc.lua"] = "3" }, list_messages(check))
  end)

  it("works in a definition and for a host", function()
    local policy = make_policy(DESCRIBE, JOB_OPTIONS)
    local function check(text, options)
      return accel.check(accel.from_text(text, "a.lua"), options).findings
    end
    local finding = check(policy .. "return " .. LUA_JOB)[1]
    assert.same({ "rule", "job llm 2 0 1024", 3 }, { finding.rule, finding.message, finding.line })
    local ignoring_job = "return " .. LUA_JOB .. ':with{ ignore = { "rule" } }'
    assert.same({}, check(policy .. ignoring_job))
    assert.equal(
      "job llm 2 0 1024",
      check(ignoring_job, { policies = accel.from_text(policy, "p.lua") })[1].message
    )
  end)
end)
