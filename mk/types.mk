# The annotations that derive from the catalog, and the program that spec/lua/module/types_spec.lua
# compares the others with.

types: $(MODULE) ## regenerate the editors' aliases of the catalog's names and the rule ids
	@$(IN_BUILD) lua5.4 tools/generate_types.lua >$(BUILD)/catalog_types.lua
	cp $(BUILD)/catalog_types.lua lua/accel/types/catalog.lua

$(BUILD)/spec/lua/module/print_tables: %: %.o $(INTERNALS)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

test-programs: $(BUILD)/spec/lua/module/print_tables

.PHONY: types
