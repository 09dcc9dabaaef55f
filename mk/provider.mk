# The command with a third provider, which spec/providers/registry_spec.lua runs.

RACK := spec/providers/rack

$(BUILD)/$(RACK)/accel: $(call objects,$(wildcard $(RACK)/*.c)) $(MAIN) $(CLI) \
  $(filter-out $(REGISTRY),$(CORE))
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

test-programs: $(BUILD)/$(RACK)/accel
