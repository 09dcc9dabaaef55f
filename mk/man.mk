# The man page, whose commands and flags come from the operation table and the option table.

MAN_PAGE := $(BUILD)/accel.1
MAN_GENERATOR := $(BUILD)/tools/generate_man_page

$(MAN_GENERATOR): %: %.o $(CLI) $(CORE)
	$(step) $(LINK) $(LUA_LIBS) $(LIBS)

$(MAN_PAGE): docs/accel.1.in $(MAN_GENERATOR)
	$(step) $(MAN_GENERATOR) $< >$@

man: $(MAN_PAGE) ## generate the man page
install test-programs: man

-include $(MAN_GENERATOR).d
.PHONY: man
