test-docs: $(BUILD)/oklc
	@PATH="$(abspath $(BUILD)):$$PATH" sh tests/docs/run.sh README.md docs/tutorial.md

.PHONY: test-docs
