# Benchmarks, in a separate build directory so that the default build's CFLAGS cannot affect them.

BENCH_CFLAGS ?= -O2 -g
BENCH_PROGRAMS := $(filter-out %/measure,$(call programs,$(wildcard bench/*.c)))
CASES ?= $(sort $(patsubst bench/cases/%.lua,%,$(wildcard bench/cases/*.lua)))

bench: $(filter setup,$(MAKECMDGOALS)) ## benchmark accel against other tools: all cases, or those in CASES
	@$(MAKE) run-bench BUILD=$(BUILD)/release CFLAGS="$(BENCH_CFLAGS)"

$(BENCH_PROGRAMS): %: %.o $(STATIC)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

# Linked without libaccel, since a child's peak memory is never below its parent's.
$(BUILD)/bench/measure: $(BUILD)/bench/measure.o
	$(step) $(LINK)

run-bench: all $(BUILD)/bench/measure $(BENCH_PROGRAMS)
	@$(IN_BUILD) lua5.4 bench/run.lua $(CASES)

.PHONY: bench run-bench
