-- Every case, in every YAML or shell dialect that can express it.
local cases = require "spec.support.cases"
local json = require "dkjson"
local convert = require "spec.support.convert"
local sample = require "spec.support.sample"
local verdicts = require "spec.support.verdicts"

local function make_template(fleet)
  return { Resources = { Fleet = convert.to_fleet_resource(fleet) } }
end
local function identity(body) return body end
local function make_gcloud_converter(command_group)
  return function(pool) return convert.to_gcloud(pool, command_group) end
end

local SERIALIZER_BY_EXTENSION = { yaml = convert.to_yaml, json = json.encode, sh = identity }

for _, variant in ipairs {
  { "deadline", "cloudformation", "yaml", make_template },
  { "deadline", "cloudformation", "json", make_template },
  { "deadline", "api", "yaml", identity },
  { "gke", "api", "yaml", identity },
  { "gke", "config-connector", "yaml", convert.to_config_connector },
  { "gke", "config-connector", "json", convert.to_config_connector },
  { "gke", "compute-class", "yaml", convert.to_compute_class },
  { "gke", "gcloud", "sh", make_gcloud_converter "node-pools" },
  { "gke", "gcloud", "sh", make_gcloud_converter "clusters", "for a cluster" },
} do
  local provider, dialect, extension, convert_body, title_suffix = table.unpack(variant)
  describe(
    ("%s as %s in .%s %s"):format(provider, dialect, extension, title_suffix or ""),
    function()
      for _, case in ipairs(cases.get_for_dialect(provider, dialect)) do
        it(case.name, function()
          sample.with_file(
            "case." .. extension,
            SERIALIZER_BY_EXTENSION[extension](convert_body(case.body)),
            function(path) verdicts.check(path, case.as_of):assert_case(case) end
          )
        end)
      end
    end
  )
end

describe("a strategy with no clients", function()
  local pool = cases.make_node_pool { 1, "nvidia-l4", "g2-standard-8", strategy = "TIME_SHARING" }
  local yaml_reader = sample.make_reader "case.yaml"

  it("gets two from gcloud", function()
    local summaries = sample.make_reader("case.sh").show(convert.to_gcloud(pool, "node-pools"))
    assert.equal(2, summaries[1].units_per_node)
  end)

  it(
    "is rejected by Config Connector's schema",
    function()
      assert.same(
        { "missing-key" },
        yaml_reader.check(convert.to_yaml(convert.to_config_connector(pool))).rule_ids
      )
    end
  )

  it("is an error in a ComputeClass", function()
    local rule_ids = yaml_reader.check(convert.to_yaml(convert.to_compute_class(pool))).rule_ids
    assert.same({ "gke-sharing-incomplete" }, rule_ids)
  end)
end)
