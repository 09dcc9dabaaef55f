-- Expressions that `render_with_root_module` moves from a called module to the root module.
local support = require "spec.dialects.terraform.support"

local function render_with_root_module(file_contents)
  file_contents["main.tf"] =
    'variable "root" {}\nmodule "pool" {\nsource = "./pool"\naccount = var.root\n}\n'
  return support.run_command(file_contents, { "render", ".", "--to", "terraform" }).text
end

local function make_pool(service_account)
  return support.make_pool(support.VALID_CONFIG .. "\nservice_account = " .. service_account)
end

describe("a rendered expression", function()
  for sensitive_value, expected_substring in pairs {
    ["true"] = "= sensitive(var.root)\n",
    ['"true"'] = "= sensitive(var.root)\n",
    ["false"] = "= var.root\n",
    ['"false"'] = "= var.root\n",
  } do
    it("follows a variable's sensitive = " .. sensitive_value, function()
      local variable = ('variable "account" { sensitive = %s }\n'):format(sensitive_value)
      local output =
        render_with_root_module { ["pool/main.tf"] = variable .. make_pool "var.account" }
      assert.matches(expected_substring, output, 1, true)
    end)

    it("follows an output's sensitive = " .. sensitive_value, function()
      local output = render_with_root_module {
        ["pool/main.tf"] = 'variable "account" {}\n'
          .. 'module "inner" {\nsource = "./inner"\na = var.account\n}\n'
          .. make_pool "module.inner.a",
        ["pool/inner/main.tf"] = 'variable "a" {}\n'
          .. ('output "a" {\nvalue = var.a\nsensitive = %s\n}\n'):format(sensitive_value),
      }
      assert.matches(expected_substring, output, 1, true)
    end)
  end

  it('applies the default of a variable with nullable = "false"', function()
    local variable = 'variable "account" {\nnullable = "false"\ndefault = "a"\n}\n'
    local output =
      render_with_root_module { ["pool/main.tf"] = variable .. make_pool "var.account" }
    assert.matches('= var.root == null ? "a" : var.root\n', output, 1, true)
  end)
end)
