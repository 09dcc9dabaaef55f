-- The text reports of a pool's capacity and of a cluster's resource limits.
local accel = require "accel"

local OPTIONS = { as_of = "2027-01-04" }

local function assert_contains_all(result, expected_texts)
  local text = assert(result):format "text"
  for _, expected_text in ipairs(expected_texts) do
    assert.matches(expected_text, text, nil, true)
  end
end

describe("the text of show", function()
  it("describes a partitioned and shared node pool", function()
    local pool = accel.gke.pool {
      name = "notebooks",
      gpu = "a100-40gb",
      partition = "1g.5gb",
      sharing = { strategy = "time-sharing", clients = 2 },
      nodes = { min = 0, max = 4 },
    }
    assert_contains_all(accel.show(pool, OPTIONS), {
      "notebooks: GKE node pool\n",
      "  machine  a2-highgpu-1g: 1 x a100-40gb, 12 vCPUs, 85 GiB\n",
      "  MIG      7 x 1g.5gb per GPU\n",
      "  sharing  time-sharing, 2 clients per partition\n",
      "  nodes    0 to 4\n",
      "  quota    4 on-demand GPUs at full size\n",
      "  labels   cloud.google.com/{gke-accelerator=nvidia-tesla-a100,\n",
      "kubernetes.io/{arch=amd64, os=linux}",
      "  taints   possibly nvidia.com/gpu=present:NoSchedule\n",
    })
  end)

  it("lists a fleet's instance types, runtime and quota", function()
    local fleet = accel.deadline.fleet {
      name = "render",
      gpu = "l40s",
      runtime = "grid:r580",
      vcpus = { min = 8, max = 16 },
      market = "spot",
      workers = { max = 20 },
    }
    assert_contains_all(accel.show(fleet, OPTIONS), {
      "render: Deadline Cloud fleet\n",
      "  machines g6e.2xlarge  1 x l40s    8 vCPUs    64 GiB",
      "           g6e.4xlarge  1 x l40s   16 vCPUs   128 GiB",
      "  driver   pinned: grid:r580 (seen as 580.",
      "  workers  0 to 20\n",
      "  quota    20 spot GPUs, idle or not (L-2CCF07BF, by default 0)\n",
    })
  end)
end)

it("the summary of check counts a file with resource limits and no pool", function()
  local script = "gcloud container clusters update main --enable-autoprovisioning"
    .. " --max-cpu 64 --max-memory 256 --max-accelerator type=nvidia-l4,count=8\n"
  assert_contains_all(
    accel.check(accel.from_text(script, "limits.sh"), OPTIONS),
    { "0 pools and 1 set of resource limits in 1 file: no errors" }
  )
end)
