# Builds accel. `make help` lists the goals; docs/development.md explains them.

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/.*define ACCEL_VERSION "\(.*\)"/\1/p' csrc/include/accel.h)
SONAME := libaccel.so.$(firstword $(subst ., ,$(VERSION)))

# Recursively expanded, since `make setup` may not have installed pkg-config and Lua yet.
LUA_PACKAGE ?= lua5.4
LUA_CFLAGS ?= $(shell pkg-config --cflags $(LUA_PACKAGE))
LUA_LIBS ?= $(shell pkg-config --libs $(LUA_PACKAGE))
LIBS := -lcjson -lyaml -lpcre2-8 -lpthread -ldl -lm

# Link-time optimisation of the core. Clang would need a linker plugin. `make LTO=` links faster.
LTO ?= $(if $(findstring clang,$(shell $(CC) --version 2>&1)),,-flto=auto)

ACCEL_CFLAGS = -std=c23 -D_GNU_SOURCE -Wall -Wextra -fPIC -fvisibility=hidden \
  -Icsrc -Icsrc/include $(LUA_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(ACCEL_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o %.a,$^)

# `make V=1` prints the full commands.
step = @mkdir -p $(@D)$(if $(V),;set -x,$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,;echo "  $@"));

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
programs = $(patsubst %.c,$(BUILD)/%,$(1))
# The files at any depth under the directories $(1) whose names match the glob $(2).
find_files = $(sort $(if $(wildcard $(1)),$(shell find $(wildcard $(1)) -name '$(2)')))

SOURCES := $(call find_files,csrc,*.c)
BUILTIN_FILES := $(sort $(wildcard data/*.json lua/accel/*.lua))
MAIN := $(call objects,$(filter csrc/cli/main.c,$(SOURCES)))
CLI := $(filter-out $(MAIN),$(call objects,$(filter csrc/cli/%,$(SOURCES))))
# The registry stays a separate object, so that a test can link one with another provider.
REGISTRY := $(BUILD)/csrc/providers/registry.o
CORE_OBJECTS := $(filter-out $(MAIN) $(CLI) $(REGISTRY),$(call objects,$(SOURCES)))
UNPACKED_CORE := $(BUILD)/core.o $(REGISTRY) $(BUILD)/builtin_files.o
CORE := $(UNPACKED_CORE) $(BUILD)/packed_catalog.o
# The packed form of data/; see catalog/packed.h. A cross build may name that of a native build.
PACKED_CATALOG ?= $(BUILD)/packed_catalog.c

PROGRAM := $(if $(MAIN),$(BUILD)/bin/accel)
MODULE := $(BUILD)/accel/core.so
SHARED := $(BUILD)/lib/libaccel.so
STATIC := $(BUILD)/lib/libaccel.a

all: $(PROGRAM) $(MODULE) $(SHARED) $(STATIC) ## the command, the Lua module and the C libraries

# Optimised once, as a relocatable object that every program and library links.
$(CORE_OBJECTS): ACCEL_CFLAGS += $(LTO)
$(BUILD)/core.o: $(CORE_OBJECTS)
	$(step) $(if $(LTO),$(CC) $(CFLAGS) $(LTO) -flinker-output=nolto-rel,$(LD)) -r -o $@ $^

$(BUILD)/bin/accel: $(MAIN) $(CLI) $(CORE)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

# The interpreter provides Lua's symbols. The CLI is included for the rock's script to call.
$(MODULE): $(CLI) $(CORE) mk/module.map
	$(step) $(LINK) -shared -Wl,--version-script=mk/module.map $(LIBS)

$(BUILD)/lib/$(SONAME): $(CORE) mk/libaccel.map
	$(step) $(LINK) -shared -Wl,-soname,$(SONAME),--version-script=mk/libaccel.map $(LUA_LIBS) $(LIBS)

$(SHARED): $(BUILD)/lib/$(SONAME)
	$(step) ln -sf $(SONAME) $@

# Linked into one object, so that internal symbols become local and cannot conflict with a host's.
$(BUILD)/libaccel.o: $(CORE)
	$(step) $(LD) -r -o $@ $^ && $(OBJCOPY) --wildcard --keep-global-symbol='accel_*' $@

$(STATIC): $(BUILD)/libaccel.o

$(BUILD)/%.a:
	$(step) rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/builtin_files.c: tools/embed.sh $(BUILTIN_FILES)
	$(step) tools/embed.sh $(BUILTIN_FILES) >$@

$(BUILD)/builtin_files.o: $(BUILD)/builtin_files.c | $(filter setup,$(MAKECMDGOALS))
	$(step) $(COMPILE) --embed-dir=.

# A cross build cannot run the packer, nor a rock without liblua link it. They parse data/ when run.
$(BUILD)/packed_catalog.c: $(BUILD)/tools/pack_catalog.o $(UNPACKED_CORE)
	$(step) if { $(CC) $(CFLAGS) $(LDFLAGS) -o $(<:.o=) $^ $(LUA_LIBS) $(LIBS) && $(<:.o=) --dry-run; } \
	  2>$(<:.o=.log); then $(<:.o=) >$@; else \
	  echo "note: the catalog is not packed, so accel starts more slowly; see $(<:.o=.log)"; \
	  printf '#include "catalog/packed.h"\nconst PackedSection packed_sections[] = {{}};\n' >$@; fi

$(BUILD)/packed_catalog.o: $(PACKED_CATALOG)
	$(step) $(COMPILE)

$(BUILD)/%.o: %.c | $(filter setup,$(MAKECMDGOALS))
	$(step) $(COMPILE)

setup: ## install what the other goals on the command line need
	@CC="$(CC)" LUA_PACKAGE=$(LUA_PACKAGE) tools/setup.sh $(or $(filter-out setup,$(MAKECMDGOALS)),test)

demo: $(PROGRAM) ## check and show an example fleet
	$(PROGRAM) check examples/farm.accel.lua
	$(PROGRAM) show examples/farm.accel.lua

clean: ## remove the build directory
	rm -rf $(BUILD)

help:
	@sed -n 's/^\([a-z]*\):.*## /\1|/p' Makefile mk/*.mk | awk -F '|' '{ printf "%-12s %s\n", $$1, $$2 }'

include mk/test.mk $(filter-out mk/test.mk,$(sort $(wildcard mk/*.mk)))
-include $(wildcard $(BUILD)/*.d) $(call find_files,$(addprefix $(BUILD)/,csrc spec bench examples tools),*.d)

.PHONY: all setup demo clean help
.SECONDARY:
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-builtin-rules --no-print-directory
