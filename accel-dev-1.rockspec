rockspec_format = "3.0"
package = "accel"
version = "dev-1"

-- `luarocks make` builds the checkout and ignores this. To install from git, put the address of
-- your clone here. `make dist` derives a release's rockspec by replacing `version` and `source`.
source = {
  url = "git+file:///usr/local/src/accel",
}

description = {
  summary = "Check GPU pools for GKE and AWS Deadline Cloud, and probe the local GPUs",
  detailed = [[
    accel tells, offline and before anything is deployed, whether a provider will accept a pool of
    GPU machines, whether a program will run on it, and whether a machine is what was ordered.
  ]],
  license = "MIT AND BSD-3-Clause", -- The latter for data; see docs/NOTICE.
  labels = { "gpu", "cuda", "cloud", "commandline" },
}

supported_platforms = { "linux" }

dependencies = { "lua >= 5.4, < 5.5" }

external_dependencies = {
  CJSON = { header = "cjson/cJSON.h", library = "cjson" },
  PCRE2 = { header = "pcre2.h", library = "pcre2-8" },
  YAML = { header = "yaml.h", library = "yaml" },
}

build = {
  type = "make",
  build_target = "module",
  install_target = "install-module",
  variables = {
    BUILD = "build/rock",
    CFLAGS = "$(CFLAGS)",
    CPPFLAGS = "-I$(CJSON_INCDIR) -I$(PCRE2_INCDIR) -I$(YAML_INCDIR)",
    LDFLAGS = "-L$(CJSON_LIBDIR) -L$(PCRE2_LIBDIR) -L$(YAML_LIBDIR)",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    LUA_CMODDIR = "$(LIBDIR)",
    LUA_LMODDIR = "$(LUADIR)",
  },
  install = { bin = { accel = "bin/accel" } },
  copy_directories = { "docs", "examples" },
}

test = { type = "command", command = "make test" }
