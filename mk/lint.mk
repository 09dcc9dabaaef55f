# Formatters and linters. The language server checks only lua/; the others also check the tests.

C_FILES = $(shell find csrc spec bench examples tools -name '*.[ch]' -not -path 'spec/fuzz/corpus/*')
LUA_PATHS := $(wildcard lua bin/accel spec bench examples tools)
CLANG_FORMAT ?= clang-format-22
CLANG_TIDY ?= clang-tidy-22
STYLUA := build/peers/stylua/node_modules/.bin/stylua
LUA_LANGUAGE_SERVER := build/peers/lua-language-server/bin/lua-language-server
# spec/probe/abi contains only assertions on NVIDIA's headers, which need not be installed.
TIDY ?= $(sort $(filter-out spec/probe/abi/%,$(filter %.c,$(C_FILES))))
LINTS := lint-format lint-warnings lint-cycles lint-luacheck lint-types lint-tidy

lint: $(LINTS) ## run the format checks and the linters
$(LINTS) $(addprefix tidy/,$(TIDY)) format: $(filter setup,$(MAKECMDGOALS))

lint-format:
	@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	$(STYLUA) --check $(LUA_PATHS)

lint-warnings:
	@$(MAKE) --silent test-programs BUILD=$(BUILD)/strict LTO= CFLAGS="-O2 -Werror"

lint-cycles: lint-warnings
	@lua5.4 tools/check_cycles.lua $(BUILD)/strict $(SOURCES)

lint-luacheck:
	luacheck --quiet $(LUA_PATHS) $(wildcard *.rockspec)

lint-types:
	$(LUA_LANGUAGE_SERVER) --check=lua --checklevel=Warning --configpath="$(CURDIR)/.luarc.json" \
	  --logpath="$(abspath $(BUILD))/lua-language-server"

lint-tidy: $(addprefix tidy/,$(TIDY))
$(addprefix tidy/,$(TIDY)): tidy/%:
	@echo "  clang-tidy $*"; $(CLANG_TIDY) --quiet $* -- $(ACCEL_CFLAGS) -fno-caret-diagnostics

format: ## format the C and Lua sources
	@$(CLANG_FORMAT) -i $(C_FILES)
	$(STYLUA) $(LUA_PATHS)

.PHONY: lint $(LINTS) $(addprefix tidy/,$(TIDY)) format
