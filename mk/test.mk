# The tests. busted runs them all: spec/c_programs_spec.lua reports for cmocka and the fuzz corpora.
# Another file in mk/ can add prerequisites with `test-programs: $(BUILD)/thing`.

C_TESTS := $(call programs,$(call find_files,spec,*_test.c))
C_TEST_SUPPORT := $(BUILD)/spec/support/counting_allocator.o
FUZZ_TARGETS := $(patsubst spec/fuzz/%.c,%,$(wildcard spec/fuzz/*.c))
FUZZ_REPLAYS := $(addprefix $(BUILD)/spec/fuzz/,$(FUZZ_TARGETS))
EXAMPLES := $(call programs,$(wildcard examples/*.c))

# The core with its internal symbols still global.
INTERNALS := $(BUILD)/internals.a
$(INTERNALS): $(CORE)

$(C_TESTS): %: %.o $(C_TEST_SUPPORT) $(INTERNALS)
	$(step) $(LINK) -lcmocka $(LUA_LIBS) $(LIBS)

FUZZ_HARNESS := $(BUILD)/fuzz_harness.a
$(FUZZ_HARNESS): $(call objects,$(wildcard spec/support/fuzz_*.c))

$(FUZZ_REPLAYS): %: %.o $(BUILD)/spec/support/replay.o $(FUZZ_HARNESS) $(INTERNALS)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

$(EXAMPLES): %: %.o $(STATIC)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

# The environment that makes a spec and its subprocesses use this build;
# see spec/support/build.lua.
IN_BUILD = ACCEL_BUILD="$(abspath $(BUILD))" ACCEL_CC="$(CC) $(CFLAGS)" \
  PATH="$(abspath $(BUILD))/bin:$$PATH" LUA_CPATH_5_4="$(abspath $(BUILD))/?.so;;" \
  LUA_PATH_5_4="$(CURDIR)/lua/?.lua;$(CURDIR)/lua/?/init.lua;;" MAKEFLAGS=
BUSTED = $(IN_BUILD) busted --output=spec/support/summary.lua

test-programs: all $(C_TESTS) $(FUZZ_REPLAYS) $(EXAMPLES)

test: test-programs ## run the tests, or those under SPEC
	@$(BUSTED) $(or $(SPEC),$(filter-out spec/conformance/%,$(call find_files,spec,*_spec.lua)))

conformance: test-programs ## compare with the providers' own schemas, samples and tools
	@$(BUSTED) $(or $(SPEC),spec/conformance)

SANITIZERS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# A sanitizer report exits with 99, which differs from accel's exit statuses. Without nodelete, the
# stack traces of the module's leaks have no symbols.
sanitize: $(BUILD)/sanitize/bin/lua5.4 ## run the tests under AddressSanitizer and UBSan
	@ACCEL_SANITIZED=1 ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 \
	  $(MAKE) test BUILD=$(BUILD)/sanitize LTO= CFLAGS="$(SANITIZERS)" LDFLAGS=-Wl,-z,nodelete

# The runtime must load before the module does. LD_PRELOAD would affect every tool that a spec runs.
# It is preloaded by soname: given a path, ld.so leaks a string when the module loads it again.
$(BUILD)/sanitize/bin/lua5.4: | $(filter setup,$(MAKECMDGOALS))
	$(step) printf '#!/bin/sh\nexec ld.so --argv0 lua5.4 --preload %s %s "$$@"\n' \
	  "$$(objdump -p $$($(CC) -print-file-name=libasan.so) | awk '/SONAME/ { print $$2 }')" \
	  "$$(command -v lua5.4)" >$@ && chmod +x $@

coverage: $(filter setup,$(MAKECMDGOALS)) ## run the tests and print the C line coverage
	@rm -f $(call find_files,$(BUILD)/coverage,*.gcda)
	@$(MAKE) test BUILD=$(BUILD)/coverage LTO= CFLAGS="-O0 -g --coverage -fprofile-update=atomic"
	@tools/coverage.sh $(BUILD)/coverage

.PHONY: test-programs test conformance sanitize coverage
