# libFuzzer runs. New inputs go in build/fuzz/corpus, and crashing inputs in build/fuzz/faults.

FUZZ ?= $(FUZZ_TARGETS)
FUZZ_SECONDS ?= 300
FUZZ_CC ?= clang-22

fuzz: $(filter setup,$(MAKECMDGOALS)) ## fuzz each reader, or those in FUZZ, for FUZZ_SECONDS
	@$(MAKE) $(addprefix run-fuzzer-,$(FUZZ)) BUILD=$(BUILD)/fuzz CC="$(FUZZ_CC)" \
	  CFLAGS="$(SANITIZERS) -fsanitize=fuzzer-no-link"

$(BUILD)/fuzzers/%: $(BUILD)/spec/fuzz/%.o $(FUZZ_HARNESS) $(INTERNALS)
	$(step) $(LINK) -fsanitize=fuzzer $(LUA_LIBS) $(LIBS)

run-fuzzer-%: $(BUILD)/fuzzers/%
	@mkdir -p $(BUILD)/corpus/$* $(BUILD)/faults
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 \
	  -artifact_prefix=$(BUILD)/faults/$*- $(addprefix -dict=,$(wildcard spec/fuzz/$*.dict)) \
	  $(BUILD)/corpus/$* spec/fuzz/corpus/$*

.PHONY: fuzz
