$(BUILD)/bench/%: $(call objects,tests/bench/%.c tests/bench/measure.c) $(TEST_SUPPORT)
	$(LINK_TEST)
