-- What api/spec/v1/spec.go of NVIDIA/mig-parted and go-nvlib's mig_profile.go accept and reject.
local accel = require "accel"
local mig_parted = require "spec.support.mig_parted"

local check, make_file, make_entry = mig_parted.check, mig_parted.make_file, mig_parted.make_entry
local DISABLED = "{ devices: all, mig-enabled: false }"

describe("a mig-parted entry", function()
  for _, entry in ipairs {
    DISABLED,
    "{ devices: all, mig-enabled: no, mig-devices: {} }",
    "{ devices: all, mig-enabled: ~, mig-devices: ~ }",
    "{ devices: [0, 1.0, 0x2], mig-enabled: on, mig-devices: {} }",
    make_entry "1g.5gb: 2.0, 2g.10gb: 0, 3g.20gb: ~",
    make_entry "01g.005gb: 1, 2c.2g.10gb: 1",
    make_entry "1g.24gb+me.all: 1, 1g.24gb-me: 3",
    make_entry("1g.5gb: 1", 'devices: all, device-filter: ""'),
    make_entry("1g.5gb: 1", "devices: all, device-filter: []"),
    make_entry("1g.5gb: 1", 'devices: all, device-filter: ["0X20b0_10de", "548409566"]'),
    make_entry("1g.5gb: 1", 'devices: all, device-filter: "0x20B010DE:0x134F10DE"'),
  } do
    it("may be " .. entry, function() assert.same({}, (check(make_file(entry)))) end)
  end

  for entry, rule in pairs {
    ["all"] = "wrong-type",
    ["{ mig-enabled: false }"] = "missing-key",
    ["{ devices: all }"] = "missing-key",
    ["{ devices: all, mig-enabled: true }"] = "missing-key",
    ["{ devices: all, mig-enabled: true, mig-devices: ~ }"] = "missing-key",
    ["{ devices: all, mig-enable: false }"] = "unknown-key",
    ["{ devices: all, mig-enabled: true, mig-device: {} }"] = "unknown-key",
    ["{ devices: all, mig-enabled: false, comment: x }"] = "unknown-key",
    ["{ devices: All, mig-enabled: false }"] = "wrong-type",
    ["{ devices: 0, mig-enabled: false }"] = "wrong-type",
    ['{ devices: ["0"], mig-enabled: false }'] = "wrong-type",
    ['{ devices: all, mig-enabled: "true", mig-devices: { 1g.5gb: 1 } }'] = "wrong-type",
    ["{ devices: all, mig-enabled: true, mig-devices: [1g.5gb] }"] = "wrong-type",
    ["{ devices: all, mig-enabled: false, mig-devices: { 1g.5gb: 1 } }"] = "conflicting-keys",
    [make_entry '1g.5gb: "7"'] = "wrong-type",
    [make_entry "1g.5gb: 1.5"] = "wrong-type",
    [make_entry "1g.5gb: -1"] = "bad-value",
    [make_entry "1g.5gb: 0, 2g.10gb: 0"] = "bad-value",
    [make_entry "1g: 1"] = "mig-profile",
    [make_entry "1G.5GB: 1"] = "mig-profile",
    [make_entry "1g.5gb+: 1"] = "mig-profile",
    [make_entry '"1g.5gb+me,me": 1'] = "mig-profile",
    [make_entry "1g.5gb+me-gfx: 1"] = "mig-profile",
    [make_entry("1g.5gb: 1", "devices: all, device-filter: 0x20B010DE")] = "wrong-type",
    [make_entry("1g.5gb: 1", 'devices: all, device-filter: "A100"')] = "mig-filter",
    [make_entry("1g.5gb: 1", 'devices: all, device-filter: "0x20B010DE:1:2"')] = "mig-filter",
  } do
    it("has one error if it is " .. entry, function()
      local findings, result = check(make_file(entry))
      assert.same({ "4 error " .. rule }, findings)
      assert.equal("fails", result.configs[1].verdict)
    end)
  end

  it("gets mig-parted's spelling of a profile as a fix", function()
    for _, name in ipairs { "1g.5gb.me", "mig-1g.5gb.me", "nvidia.com/mig-1g.5gb.me" } do
      local _, result = check(make_file(make_entry(name .. ": 1")))
      assert.equal("1g.5gb+me", result.findings[1].fix.text)
    end
  end)

  it("gets the filter that another notation of a PCI id means", function()
    for _, id in ipairs { "0x20B0", "20b010de", "0x10DE20B0", "10de:20b0" } do
      local _, result =
        check(make_file(make_entry("", ('devices: all, device-filter: "%s"'):format(id))))
      assert.equal('write "0x20B010DE"', result.findings[1].hint)
    end
  end)

  it("is checked with the last value of a repeated key", function()
    assert.same(
      { "4 warning duplicate-key" },
      (check(make_file(make_entry "1g.5gb: 9, 1g.5gb: 7")))
    )
    assert.same(
      { "4 error mig-layout", "4 warning duplicate-key" },
      (check(make_file(make_entry "1g.5gb: 7, 1g.5gb: 9")))
    )
  end)

  it("is not checked if it has a placeholder", function()
    for _, profiles in ipairs { "1g.5gb: {{ count }}", '"${PROFILE}": 1', '1g.5gb: "$COUNT"' } do
      local text = make_file(make_entry(profiles))
      local findings, result = check(text)
      assert.same({ "4 warning unresolved" }, findings)
      assert.equal("not-checked", result.configs[1].verdict)
      assert.equal(1, accel.check(accel.from_text(text, "a.yaml")).partly_checked_mig_configs)
    end
  end)

  it("may use anchors and merge keys", function()
    local text =
      make_file("&base " .. make_entry("3g.20gb: 2", "devices: [0]"), "{ <<: *base, devices: [1] }")
    local findings, result = check(text)
    assert.same({}, findings)
    assert.same(
      { "nvidia-smi mig -i 1 -cgi 3g.20gb,3g.20gb -C" },
      result.configs[1].entries[2].layouts[1].commands
    )
  end)
end)

describe("a mig-parted file", function()
  local file = make_file(DISABLED)
  for name, case in pairs {
    ["no version"] = { (file:gsub("version: v1\n", "")), "1 error missing-key" },
    ["another version"] = { (file:gsub("v1", "v2")), "1 error bad-value" },
    ["a numeric version"] = { (file:gsub("v1", "1")), "1 error bad-value" },
    ["a misspelt mig-configs"] = { (file:gsub("configs", "config")), "2 error unknown-key" },
    ["another key"] = { file .. "default: main\n", "5 error unknown-key" },
    ["no config"] = { "version: v1\nmig-configs: {}\n", "2 error bad-value" },
    ["a config without entries"] = { file .. "  other: []\n", "5 error bad-value" },
    ["a config that is a map"] = { file .. "  other: " .. DISABLED, "5 error wrong-type" },
  } do
    it("has one error with " .. name, function() assert.same({ case[2] }, (check(case[1]))) end)
  end

  it("has one error if the content of a map is not indented", function()
    local entry = "devices: all\n      mig-enabled: true\n      mig-devices:"
    for text, expected in pairs {
      [make_file(entry .. "\n      1g.5gb: 1\n      2g.10gb: 1")] = { 7, "mig-devices" },
      [file:gsub("  main", "main") .. "other: [" .. DISABLED .. "]\n"] = { 3, "mig-configs" },
    } do
      local findings, result = check(text)
      assert.same({ expected[1] .. " error unknown-key" }, findings)
      assert.matches("indent the content of " .. expected[2], result.findings[1].hint, 1, true)
    end
  end)

  it("is refused with a hint if it is a template", function()
    local template = "{{- if .Values.mig }}\n" .. file .. "{{- end }}\n"
    local result, message = accel.mig(accel.from_text(template, "mig.yaml"))
    assert.is_nil(result)
    assert.matches("is a template.*; expand the template", message)
  end)

  it("may have a byte order mark and CRLF", function()
    local text = make_file(make_entry "1g.5gb: 8")
    assert.same({ "4 error mig-layout" }, (check("\u{FEFF}" .. text:gsub("\n", "\r\n"))))
  end)

  it("may be between shell prompts or code fences", function()
    local text = make_file(make_entry "1g.5gb: 8")
    for before, after in pairs {
      ["$ cat config.yaml"] = "$",
      ["(base) me@host:~$ cat config.yaml"] = "(base) me@host:~$ \n",
      ["[root@host ~]# cat config.yaml"] = "[root@host ~]#\r\n",
      ["```yaml"] = "```\n",
    } do
      assert.same({ "5 error mig-layout" }, (check(before .. "\n" .. text .. after)))
    end
  end)

  it("may be a Lua table", function()
    local entry = { devices = { 0 }, ["mig-enabled"] = true, ["mig-devices"] = {} }
    local result =
      accel.mig(accel.from_table { version = "v1", ["mig-configs"] = { main = { entry } } })
    assert.same({}, result.findings)
    assert.same({ 0 }, result.configs[1].entries[1].devices)
  end)
end)
