local impact = require "spec.support.impact"
local jobs = require "spec.support.jobs"
local tablex = require "pl.tablex"

local make_pool = impact.make_pool
local T4 = { gpu = "t4", machine = "n1-standard-4" }
local TAINTS = { { key = "team", value = "ml", effect = "NoSchedule" } }

local function make_deployment(fields, replica_count)
  local pod = jobs.make_pod(
    tablex.union(
      { name = "llm", nodeSelector = { [jobs.ACCELERATOR_LABEL] = "nvidia-l4" } },
      fields or {}
    )
  )
  return jobs.make_workload("Deployment", pod, { replicas = replica_count or 1 })
end

local function list_regressions(old_side, new_side, options)
  local result = impact.diff(old_side, new_side, options)
  return (impact.list_findings(result, "job-regression")), result
end

local function assert_one_regression(pattern, old_side, new_side, options)
  local messages, result = list_regressions(old_side, new_side, options)
  assert.equal(1, #messages, table.concat(messages, "\n"))
  assert.matches(pattern, messages[1])
  local errors = tablex.filter(
    result.findings,
    function(finding) return finding.severity == "error" end
  )
  assert.equal(messages[1]:find "^error" and 1 or 0, #errors)
  return result
end

describe("a job that could run", function()
  local deployment = make_deployment()

  it("is an error that names the change and the reason", function()
    local result = assert_one_regression(
      "^error: Deployment llm can no longer run after gpu is replaced %(.*gpu.*%): .*nvidia%-l4",
      { make_pool(), deployment },
      { make_pool(T4), deployment }
    )
    assert.is_false(result.ok)
    assert.same({ before = "schedulable", after = "unschedulable" }, result.jobs[1].verdict)
  end)

  it(
    "is an error if its only pool is deleted",
    function()
      assert_one_regression(
        "^error: .* after gpu is deleted: no other pool",
        { make_pool(), deployment },
        { deployment }
      )
    end
  )

  it("is not reported if another pool takes it", function()
    local other_pool = make_pool { name = "other" }
    assert.same(
      {},
      (
        list_regressions(
          { make_pool(), other_pool, deployment },
          { make_pool(T4), other_pool, deployment }
        )
      )
    )
  end)

  it(
    "is matched in another file",
    function()
      assert_one_regression(
        "^error: .*gpu is updated %(taints%)",
        { make_pool(), ["a.json"] = deployment },
        { make_pool { taints = TAINTS }, ["b/c.json"] = deployment }
      )
    end
  )

  it("is matched by its file among jobs of the same name", function()
    local other = make_deployment { limits = { [jobs.GPU] = 2 } }
    local messages = list_regressions(
      { make_pool(), ["b/job.json"] = other, ["a/job.json"] = deployment },
      { make_pool(), ["b/job.json"] = other }
    )
    assert.same({}, messages)
  end)

  it(
    "blames the job's own edit, not an unrelated change",
    function()
      assert_one_regression(
        "^error: .* after it is edited: .*CPU",
        { make_pool(), deployment },
        { make_pool { nodes = 3 }, make_deployment { requests = { cpu = 4 } } }
      )
    end
  )

  it("blames a new DaemonSet", function()
    local job = make_deployment { requests = { cpu = 2 } }
    local pod = jobs.make_pod {
      name = "agent",
      requests = { cpu = 3 },
      limits = { [jobs.GPU] = false },
      tolerations = { { operator = "Exists" } },
    }
    assert_one_regression(
      "^error: .* after a DaemonSet",
      { make_pool(), job },
      { make_pool(), job, jobs.make_workload("DaemonSet", pod) }
    )
  end)

  it("is an error if fewer replicas fit than it requests", function()
    local job = make_deployment(nil, 4)
    local result = assert_one_regression(
      "^error: .*4 replicas, but its pools hold at most 3$",
      { make_pool { nodes = 4 }, job },
      { make_pool { nodes = 3 }, job }
    )
    assert.same({ before = 4, after = 3 }, result.jobs[1].max_replicas)
    assert.same(
      {},
      (list_regressions({ make_pool { nodes = 9 }, job }, { make_pool { nodes = 4 }, job }))
    )
  end)

  it("is a warning if a batch Job's Pods only have to wait for each other", function()
    local job = jobs.make_workload("Job", jobs.make_pod { name = "eval" }, { parallelism = 4 })
    assert_one_regression(
      "^warning: Job eval is scheduled only in part",
      { make_pool { nodes = 4 }, job },
      { make_pool { nodes = 3 }, job }
    )
    job.metadata.labels = { ["kueue.x-k8s.io/queue-name"] = "gpu" }
    assert_one_regression(
      "^error: Job eval can no longer run",
      { make_pool { nodes = 4 }, job },
      { make_pool { nodes = 3 }, job }
    )
  end)

  local function make_zoneless_side(node_count, replica_count, variable_attributes)
    local text = [[
      variable "size" {
        default = %d
        %s
      }
      resource "google_container_node_pool" "gpu" {
        name       = "gpu"
        location   = "us-central1"
        node_count = var.size
        node_config { machine_type = "g2-standard-4" }
      }]]
    return {
      ["main.tf"] = text:format(node_count, variable_attributes or ""),
      ["job.json"] = make_deployment(nil, replica_count),
    }
  end

  it("is a warning if its replicas now depend on an unknown number of zones", function()
    assert_one_regression(
      "^warning: .* may be scheduled only in part after gpu is updated .*6 replicas.* hold 1 with one zone",
      make_zoneless_side(6, 6),
      make_zoneless_side(1, 6)
    )
    assert.same({}, (list_regressions(make_zoneless_side(9, 6), make_zoneless_side(6, 6))))
    assert.same({}, (list_regressions(make_zoneless_side(2, 6), make_zoneless_side(3, 6))))
    assert.same({}, (list_regressions(make_zoneless_side(2, 6), make_zoneless_side(2, 6))))
  end)

  it("is a warning if a sensitive value hides the effect of a change", function()
    local old_side = make_zoneless_side(77, 60, "sensitive = true")
    local result = assert_one_regression(
      "^warning: Deployment llm may no longer run after gpu is updated .*depend on a sensitive value$",
      old_side,
      make_zoneless_side(53, 60, "sensitive = true")
    )
    assert.same({}, result.jobs)
    assert.same({}, (list_regressions(old_side, old_side)))
  end)

  it("is a warning, without an entry in jobs, if only its replica count grows", function()
    local result = assert_one_regression(
      "^warning: .* after it is edited: it has 30 replicas",
      { make_pool(), make_deployment(nil, 2) },
      { make_pool(), make_deployment(nil, 30) }
    )
    assert.same({}, result.jobs)
  end)

  it("is a warning if it already lacked replicas, and loses more", function()
    local job = make_deployment(nil, 4)
    assert_one_regression("^warning: ", { make_pool { nodes = 3 }, job }, { make_pool(), job })
    assert.same({}, (list_regressions({ make_pool(), job }, { make_pool { nodes = 3 }, job })))
  end)

  it("is a warning if it becomes uncertain", function()
    local job = make_deployment { requests = { cpu = "3900m" } } -- 20m below the allocatable CPU.
    assert_one_regression(
      "^warning: Deployment llm may no longer run",
      { make_pool { machine = "g2-standard-8" }, job },
      { make_pool(), job }
    )
  end)

  it("leaves an invalid pool to that pool's error", function()
    local messages, result = list_regressions(
      { make_pool(), deployment },
      { make_pool { count = 3 }, deployment }
    )
    assert.same({}, messages)
    assert.is_false(result.ok)
  end)

  it("may be ignored", function()
    local _, run = impact.diff(
      { make_pool(), deployment },
      { make_pool(T4), deployment },
      { "--ignore", "job-regression" }
    )
    assert.equal(0, run.status)
  end)

  it("keeps running if Terraform ignores the removal of its GPUs", function()
    local text = [[
      resource "google_container_node_pool" "gpu" {
        name           = "gpu"
        node_locations = ["us-central1-a"]
        node_count     = 1
        node_config {
          machine_type = "n1-standard-4"
          %s
        }
      }]]
    local block = 'guest_accelerator {\n type = "nvidia-tesla-t4"\n count = 1\n}'
    local pod = jobs.make_pod()
    assert.same(
      {},
      (
        list_regressions(
          { pod, ["main.tf"] = text:format(block) },
          { pod, ["main.tf"] = text:format "" }
        )
      )
    )
  end)

  it("may be a step of an OpenJD template", function()
    local function make_side(count)
      local side = impact.make_definition(
        "deadline.fleet",
        { name = "render", gpu = "l4", count = count, workers = { max = 2 } }
      )
      side["job.yaml"] = [[
specificationVersion: jobtemplate-2023-09
name: shot
steps:
- name: render
  hostRequirements: { amounts: [{ name: amount.worker.gpu, min: 4 }] }
  script: { actions: { onRun: { command: render } } }
]]
      return side
    end
    assert_one_regression(
      "^error: step shot/render can no longer run after render is updated",
      make_side(4),
      make_side(1)
    )
  end)
end)

describe("a job that could not run", function()
  it("is not an error", function()
    local result, run = impact.diff(
      { make_pool(T4), make_deployment() },
      { make_pool(tablex.union(T4, { nodes = 3 })), make_deployment() }
    )
    assert.same({ 0, {} }, { run.status, result.jobs })
  end)

  it("gets the findings of check if it is new", function()
    local result = impact.diff({ make_pool(T4) }, { make_pool(T4), make_deployment() })
    assert.equal(1, #impact.list_findings(result, "job-no-pool"))
    assert.is_true(result.ok)
  end)
end)

describe("a DaemonSet", function()
  local daemon_set = jobs.make_workload("DaemonSet", jobs.make_pod { name = "exporter" })

  it(
    "is an error if it loses all its pools",
    function()
      assert_one_regression(
        "^error: DaemonSet exporter can no longer run",
        { make_pool(), daemon_set },
        { make_pool { taints = TAINTS }, daemon_set }
      )
    end
  )

  it("is a warning if it loses one", function()
    local other_pool = make_pool { name = "other" }
    assert_one_regression(
      "^warning: .* one of its pools after gpu is updated.*team",
      { make_pool(), other_pool, daemon_set },
      { make_pool { taints = TAINTS }, other_pool, daemon_set }
    )
  end)
end)

describe("a pool's workload", function()
  local WORKLOAD = { workload = { memory = "20GiB" } }
  local too_small = tablex.union(T4, WORKLOAD)

  it("is one error if the pool no longer runs it", function()
    local result = assert_one_regression(
      "^error: workload of gpu can no longer run after gpu is replaced.*20 GiB",
      { make_pool(WORKLOAD) },
      { make_pool(too_small) }
    )
    assert.same(
      { "gpu", "workload", "fails" },
      { result.jobs[1].name, result.jobs[1].kind, result.jobs[1].verdict.after }
    )
  end)

  it(
    "is an error if only the workload grows",
    function()
      assert_one_regression(
        "after it is edited",
        { make_pool(WORKLOAD) },
        { make_pool { workload = { memory = "40GiB" } } }
      )
    end
  )

  it(
    "is not an error if it already failed",
    function()
      assert.is_true(
        impact.diff({ make_pool(too_small) }, { make_pool(tablex.union(too_small, { nodes = 3 })) }).ok
      )
    end
  )

  it("gets the findings of check if it is new", function()
    local messages, result = list_regressions({ make_pool(T4) }, { make_pool(too_small) })
    assert.same({ {}, false }, { messages, result.ok })
  end)
end)
