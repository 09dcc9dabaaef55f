local support = require "spec.dialects.terraform.support"

local INVALID_POOL = support.make_pool(support.INVALID_CONFIG)

describe("HCL is read with", function()
  for name, text in pairs {
    ["CRLF"] = (INVALID_POOL .. "a = <<-E\n  x\n  E\n"):gsub("\n", "\r\n"),
    ["a byte order mark"] = "\u{FEFF}" .. INVALID_POOL,
    ["UTF-16"] = "\xFF\xFE" .. INVALID_POOL:gsub(".", "%0\0"),
    ["no final newline"] = INVALID_POOL:sub(1, -2),
    ["tabs"] = INVALID_POOL:gsub(" ", "\t"),
    ["comments of each kind"] = "# a\n// b\n/* c\n*/\n" .. INVALID_POOL:gsub("=", "/* d */ ="),
    ["bare labels"] = INVALID_POOL:gsub('"(google[%w_]+)" "gpu"', "%1 gpu"),
    ["non-ASCII identifiers"] = "locals { größe = 1 }\n" .. INVALID_POOL,
    ["unrelated blocks"] = 'terraform {}\ncheck "a" {\nassert { condition = self.a[*].b }\n}\n'
      .. INVALID_POOL,
  } do
    it(name, function()
      local findings = support.run_command(text, { "check", "." }).findings
      assert.same({ 1, "gke-machine-mismatch" }, { #findings, findings[1].rule })
    end)
  end
end)

describe("a syntax error has its position and cause:", function()
  for _, row in ipairs {
    { "a {\n  b = 1\n", "1:3", 'this "{" is never closed' },
    { 'a = "b\n', "1:5", "not closed on its line" },
    { "a = <<E\nb\n", "1:5", "heredoc is never closed" },
    { "/* a", "1:1", "comment is never closed" },
    { "a = 'b'", "1:5", "double quotes" },
    { "a = “b”", "1:5", "curly quote" },
    { "a =\u{A0}1", "1:4", "no-break space" },
    { "a = 1, b = 2", "1:6", "a line of its own" },
    { "a = [1 2]", "1:8", "a comma" },
    { "a = 1 ? 2\n", "1:10", 'expected ":"' },
    { 'a = "\\d"', "1:6", "invalid escape sequence" },
    { 'a = "%{if b}c"', "1:6", '"endif"' },
    { "a = 1\na = 2", "2:1", "duplicate argument" },
    { "a = 1\rb = 2", "1:6", "carriage return" },
    { 'a = "\xE9"', "1:6", "Windows-1252" },
  } do
    local text, expected_position, expected_substring = table.unpack(row)
    it(expected_substring, function()
      local findings = support.run_command(text, { "check", "main.tf" }).findings
      assert.equal(1, #findings)
      assert.equal(expected_position, findings[1].line .. ":" .. findings[1].column)
      assert.matches(
        expected_substring,
        ("%s; %s"):format(findings[1].message, findings[1].hint),
        1,
        true
      )
    end)
  end
end)
