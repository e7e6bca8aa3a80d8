# Formatting and static checks. runtime/helpers holds fragments of C++, which are only formatted.
FORMATTED = $(sort $(shell find src runtime tests samples \( -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' \) \
    -not -path 'tests/golden/*'))
TIDIED = $(filter %.c,$(FORMATTED))
SCRIPTS = .ci/run $(shell find runtime tests samples -name '*.sh')

lint: lint-format lint-scripts lint-manual lint-code

format:
	clang-format -i $(FORMATTED)

lint-format:
	@clang-format --dry-run -Werror $(FORMATTED)

lint-scripts:
	shellcheck $(SCRIPTS)
	shellcheck -s bash runtime/packaging/completions/oklc

lint-manual:
	mandoc -T lint -W warning man/*.[1-9]

# A goal for each file, so that -j shares them out.
lint-code: $(addprefix tidy/,$(TIDIED))

tidy/%: | $(GENERATED)
	@clang-tidy --quiet $* -- $(OKLC_CPPFLAGS) $(BUILD_ID_CPPFLAGS) -Itests $(OKLC_CFLAGS) \
	    -fno-caret-diagnostics $(patsubst -I%,-isystem %,$(shell pkg-config --cflags mpi-c))

.PHONY: lint format lint-format lint-scripts lint-manual lint-code
