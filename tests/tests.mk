# The test programs use the library's internals, so they link its objects.
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c) src/cli/values.c src/cli/npy.c) $(LIBRARY_OBJECTS)
LINK_TEST = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OKLC_LIBS)
$(BUILD)/obj/tests/%.o: private OKLC_CPPFLAGS += -Itests

$(BUILD)/tests/generated: $(call objects,$(wildcard tests/generate/*.c)) $(TEST_SUPPORT)
	$(LINK_TEST)
