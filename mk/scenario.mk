# Hosts that run the C API scenario with allocation failures, threads and locales.
# See spec/api.

SCENARIO_HOSTS := $(addprefix $(BUILD)/spec/api/,allocation_failure threads transcript)
SCENARIO := $(call objects,$(wildcard spec/api/scenario/*.c))

$(BUILD)/spec/api/allocation_failure: $(BUILD)/spec/support/counting_allocator.o
$(SCENARIO_HOSTS): %: %.o $(SCENARIO) $(STATIC)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

test-programs: $(SCENARIO_HOSTS)

# ThreadSanitizer checks only instrumented code, so this program compiles cJSON from source.
$(BUILD)/spec/api/threads-with-cjson: $(BUILD)/spec/api/threads.o $(SCENARIO) \
  $(STATIC) $(wildcard build/peers/cjson/cjson-*/cJSON.c)
	$(step) $(LINK) $(filter %.c,$^) $(LUA_LIBS) $(filter-out -lcjson,$(LIBS))
