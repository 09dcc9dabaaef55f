# The command with Lua, cJSON, libyaml and PCRE2 compiled in from Debian's sources. dist.mk makes it
# once per architecture, with a BUILD and a CC of its own.

ifdef BUNDLE_LIBRARIES
BUNDLED_INCLUDE := $(BUILD)/bundled/include

LUA_SOURCE = $(wildcard build/peers/lua/lua5.4-*/)
CJSON_SOURCE = $(wildcard build/peers/cjson/cjson-*/)
YAML_SOURCE = $(wildcard build/peers/libyaml/libyaml-*/)
PCRE2_SOURCE = $(wildcard build/peers/pcre2/pcre2-*/)

ifneq ($(words $(LUA_SOURCE) $(CJSON_SOURCE) $(YAML_SOURCE) $(PCRE2_SOURCE)),4)
$(error expected one source tree each of Lua, cJSON, libyaml and PCRE2 in build/peers; run `make setup dist`)
endif

# The programs, and the libraries that the sandbox never opens.
LUA_EXCLUDED := lua luac linit lcorolib ldblib liolib loadlib loslib
LUA_OBJECTS := $(call objects,$(filter-out \
  $(LUA_EXCLUDED:%=$(LUA_SOURCE)src/%.c),$(sort $(wildcard $(LUA_SOURCE)src/*.c))))
YAML_OBJECTS := $(call objects,$(sort $(wildcard $(YAML_SOURCE)src/*.c)))
# These are programs, or are included by other sources.
PCRE2_EXCLUDED := dftables fuzzsupport jit_match jit_misc jit_test printint ucptables
PCRE2_OBJECTS := $(BUILD)/bundled/pcre2_chartables.o $(call objects,$(filter-out \
  $(PCRE2_EXCLUDED:%=$(PCRE2_SOURCE)src/pcre2_%.c),$(sort $(wildcard $(PCRE2_SOURCE)src/pcre2_*.c))))
BUNDLED_OBJECTS := $(call objects,$(CJSON_SOURCE)cJSON.c) $(LUA_OBJECTS) $(YAML_OBJECTS) $(PCRE2_OBJECTS)
OWN_OBJECTS := $(MAIN) $(CLI) $(CORE_OBJECTS) $(filter-out %/core.o,$(CORE))
BUNDLED_HEADERS := $(addprefix $(BUNDLED_INCLUDE)/,cjson/cJSON.h pcre2.h pcre2/config.h)
LUA_MULTIARCH_HEADER := $(BUNDLED_INCLUDE)/lua5.4-deb-multiarch.h

override LUA_CFLAGS := -I$(LUA_SOURCE)src
override CPPFLAGS := -I$(BUNDLED_INCLUDE) -I$(YAML_SOURCE)include

# The options that affect behaviour are those of Debian's builds, which the tests run with.
$(BUNDLED_OBJECTS): ACCEL_CFLAGS = -std=gnu17 -fPIC -fvisibility=hidden -fstack-protector-strong \
  -fmacro-prefix-map=build/peers/= $(CPPFLAGS) $(LIBRARY_CPPFLAGS)
$(LUA_OBJECTS): LIBRARY_CPPFLAGS = -DLUA_USE_LINUX -DLUA_COMPAT_5_3
# accel never asks for libyaml's version.
$(YAML_OBJECTS): LIBRARY_CPPFLAGS = -DYAML_VERSION_STRING='""' \
  $(foreach part,MAJOR MINOR PATCH,-DYAML_VERSION_$(part)=0)
$(PCRE2_OBJECTS): LIBRARY_CPPFLAGS = -I$(BUNDLED_INCLUDE)/pcre2 -I$(PCRE2_SOURCE)src \
  -DHAVE_CONFIG_H -DHAVE_MEMMOVE -DPCRE2_CODE_UNIT_WIDTH=8 -DSUPPORT_PCRE2_8 -DSUPPORT_UNICODE

$(BUNDLED_INCLUDE)/cjson/cJSON.h: $(CJSON_SOURCE)cJSON.h
$(BUNDLED_INCLUDE)/pcre2.h: $(PCRE2_SOURCE)src/pcre2.h.generic
$(BUNDLED_INCLUDE)/pcre2/config.h: $(PCRE2_SOURCE)src/config.h.generic
$(BUILD)/bundled/pcre2_chartables.c: $(PCRE2_SOURCE)src/pcre2_chartables.c.dist
$(BUNDLED_HEADERS) $(BUILD)/bundled/pcre2_chartables.c:
	$(step) cp $< $@

# Debian's luaconf.h includes it for package.cpath, which only loadlib.c uses.
$(LUA_MULTIARCH_HEADER):
	$(step) touch $@

$(BUILD)/bundled/pcre2_chartables.o: $(BUILD)/bundled/pcre2_chartables.c
	$(step) $(COMPILE)

$(OWN_OBJECTS) $(BUNDLED_OBJECTS): | $(BUNDLED_HEADERS) $(LUA_MULTIARCH_HEADER)

# A PIE for ASLR, since it reads untrusted input. RELR relocations would require glibc 2.36.
$(BUILD)/bundled/accel: $(OWN_OBJECTS) $(BUNDLED_OBJECTS)
	$(step) $(LINK) -s -pie -lpthread -ldl -lm

# Debian's copyright file is the only one in Lua's sources that holds the licence alone.
$(BUILD)/bundled/BUNDLED-LICENSES: $(LUA_SOURCE)debian/copyright $(CJSON_SOURCE)LICENSE \
  $(YAML_SOURCE)License $(wildcard $(PCRE2_SOURCE)LICENCE*)
	$(step) for licence in $^; do \
	  changelog=$$(echo $$licence | cut -d/ -f1-4)/debian/changelog && \
	  sed -E '1!d; s/^(\S+) \((.*)\).*/==> \1 \2 <==\n/' $$changelog && cat $$licence && echo || exit; \
	done >$@

prebuilt: $(BUILD)/bundled/accel $(BUILD)/bundled/BUNDLED-LICENSES

-include $(BUNDLED_OBJECTS:.o=.d)
.PHONY: prebuilt
endif
