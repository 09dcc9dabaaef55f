-- The pools that `diff` deletes after a change of address, against OpenTofu's plans. OpenTofu gets
-- the same modules with terraform_data resources, which it can apply without a provider.
local diff_sides = require "spec.support.diff_sides"
local json = require "dkjson"
local tofu = require "spec.support.tofu"

if not tofu.is_installed then
  pending "moves against OpenTofu: run `make setup conformance`"
  return
end

local POOL_TYPE = "google_container_node_pool"
local POOL_BODY = 'name = "a"\ncluster = "c"\nnode_config {\nmachine_type = "g2-standard-8"\n}'

local function resource(label, loop)
  return ('resource "TYPE" "%s" {\n%s\nBODY\n}\n'):format(label, loop or "")
end
local function call(label, loop)
  return ('module "%s" {\nsource = "./pool"\n%s\n}\n'):format(label, loop or "")
end
local function move(from, to) return ("moved {\nfrom = %s\nto = %s\n}\n"):format(from, to) end

local KEY_A, KEY_B = 'for_each = toset(["a"])', 'for_each = toset(["b"])'
local CASES = {
  ["a new label"] = { resource "a", resource "b" },
  ["a move"] = { resource "a", resource "b" .. move("TYPE.a", "TYPE.b") },
  ["a chain of moves"] = {
    resource "a",
    resource "c" .. move("TYPE.b", "TYPE.c") .. move("TYPE.a", "TYPE.b"),
  },
  ["an added count"] = { resource "a", resource("a", "count = 2") },
  ["a removed count"] = { resource("a", "count = 2"), resource "a" },
  ["an added for_each"] = { resource "a", resource("a", KEY_A) },
  ["a new key"] = { resource("a", KEY_A), resource("a", KEY_B) },
  ["a moved key"] = {
    resource("a", KEY_A),
    resource("a", KEY_B) .. move('TYPE.a["a"]', 'TYPE.a["b"]'),
  },
  ["a move to a key"] = { resource "a", resource("a", KEY_A) .. move("TYPE.a", 'TYPE.a["a"]') },
  ["a move from a key"] = { resource("a", KEY_A), resource "a" .. move('TYPE.a["a"]', "TYPE.a") },
  ["a move to index 1"] = {
    resource "a",
    resource("a", "count = 2") .. move("TYPE.a", "TYPE.a[1]"),
  },
  ["a move with an added count"] = {
    resource "a",
    resource("b", "count = 1") .. move("TYPE.a", "TYPE.b"),
  },
  ["a move to an occupied index"] = {
    resource("a", "count = 2"),
    resource("a", "count = 1") .. move("TYPE.a[1]", "TYPE.a[0]"),
  },
  ["a move into a module"] = { resource "a", call "m" .. move("TYPE.a", "module.m.TYPE.a") },
  ["a moved module"] = { call("m", KEY_A), call("n", KEY_A) .. move("module.m", "module.n") },
  -- A count added to a module is left out: OpenTofu implies a move for it, and Terraform does not.
  ["a module moved to an index"] = {
    call "m",
    call("m", "count = 1") .. move("module.m", "module.m[0]"),
  },
  ["a removed block"] = {
    resource "a",
    "removed {\nfrom = TYPE.a\nlifecycle {\ndestroy = false\n}\n}\n",
  },
}

local function instantiate(text, resource_type, body)
  return (text:gsub("TYPE", resource_type):gsub("BODY", body))
end

local function list_planned_actions(old, new)
  local plan = json.decode(
    tofu.run_script(
      {
        ["main.tf"] = instantiate(old, "terraform_data", ""),
        ["new.txt"] = instantiate(new, "terraform_data", ""),
        ["pool/main.tf"] = instantiate(resource "a", "terraform_data", ""),
      },
      "(tofu init && tofu apply -auto-approve && \z
          mv new.txt main.tf && tofu init && tofu plan -out plan) >/dev/null && tofu show -json plan"
    )
  )
  local actions = {}
  for _, planned in ipairs(plan.resource_changes) do
    local action = planned.change.actions[1]
    if action == "create" or action == "delete" then
      local address = action == "delete" and planned.previous_address or planned.address
      actions[address:gsub("terraform_data", POOL_TYPE)] = action
    end
  end
  return actions
end

local function make_side(text)
  local side = { ["main.tf"] = instantiate(text, POOL_TYPE, POOL_BODY) }
  if text:find 'module "' then
    side["pool/main.tf"] = instantiate(resource "a", POOL_TYPE, POOL_BODY)
  end
  return side
end

describe("diff and OpenTofu", function()
  for name, case in pairs(CASES) do
    it("create and delete the same addresses after " .. name, function()
      local actions = {}
      for _, change in ipairs(diff_sides.run(make_side(case[1]), make_side(case[2])).changes) do
        actions[change.address] = change.action
      end
      assert.same(list_planned_actions(case[1], case[2]), actions)
    end)
  end
end)
