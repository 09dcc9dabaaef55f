-- A random field that accel does not model is kept in its own dialect, and reported in any other.
local json = require "dkjson"
local random_sources = require "spec.mapping.random_sources"
local support = require "spec.mapping.support"

local SAMPLE_COUNT, SEED = 40, 20270107

local function flatten_json(text) return support.flatten_table((json.decode(text))) end
local function flatten_resource(text)
  return support.filter_paths(support.flatten_hcl(text), "^resource")
end
local function flatten_fleets(text)
  return support.filter_paths(support.flatten_yaml(text), "^Resources")
end

local SOURCES = {
  gke_api = {
    file_name = "pool.json",
    dialect = "api",
    other_dialect = "terraform",
    flatten = flatten_json,
  },
  deadline_api = {
    file_name = "fleet.json",
    dialect = "api",
    other_dialect = "cloudformation",
    flatten = flatten_json,
  },
  cloudformation = {
    file_name = "farm.json",
    dialect = "cloudformation",
    other_dialect = "api",
    flatten = flatten_fleets,
  },
  config_connector = {
    file_name = "pool.json",
    dialect = "config-connector",
    other_dialect = "gcloud",
    flatten = support.flatten_yaml,
  },
  gcloud = {
    file_name = "pool.sh",
    dialect = "gcloud",
    other_dialect = "terraform",
    flatten = support.get_sorted_gcloud_arguments,
  },
  terraform_node_pool = {
    file_name = "main.tf",
    dialect = "terraform",
    other_dialect = "gcloud",
    flatten = flatten_resource,
  },
  terraform_fleet = {
    file_name = "main.tf",
    dialect = "terraform",
    other_dialect = "api",
    flatten = flatten_resource,
  },
}

for name, source in pairs(SOURCES) do
  describe("random unmodelled fields of " .. name, function()
    local function for_each_sample(callback)
      math.randomseed(SEED)
      for _ = 1, SAMPLE_COUNT do
        local text, added_keys = random_sources["generate_" .. name]()
        local file_contents = { [source.file_name] = text }
        local direct_output, output_via_lua, definition =
          support.render_round_trip(file_contents, source.dialect)
        callback {
          text = text,
          file_contents = file_contents,
          added_keys = added_keys,
          outputs = { direct_output, output_via_lua },
          definition = definition,
        }
      end
    end

    it("are kept, directly and through Lua, with nothing added", function()
      for_each_sample(function(sample)
        for _, output in ipairs(sample.outputs) do
          assert.same(
            source.flatten(sample.text),
            source.flatten(output),
            sample.text .. sample.definition
          )
        end
      end)
    end)

    it("are reported when the dialect changes, directly and through Lua", function()
      for_each_sample(function(sample)
        for _, file_contents in ipairs {
          sample.file_contents,
          { ["pools.accel.lua"] = sample.definition },
        } do
          local messages = support.get_rule_messages(
            support.render(file_contents, source.other_dialect),
            "left-behind"
          )
          for _, key in ipairs(sample.added_keys) do
            assert.matches(key, messages, 1, true, sample.text .. sample.definition)
          end
        end
      end)
    end)
  end)
end
