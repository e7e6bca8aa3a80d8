FUZZ_OPTIONS ?= -seed=1 -runs=20000
FUZZED := $(BUILD)/fuzz
RUN_FUZZER = -timeout=10 -artifact_prefix=$(FUZZED)/ -verbosity=0 -print_final_stats=1 $(FUZZ_OPTIONS)

$(BUILD)/fuzzers/%: $(call objects,tests/fuzz/%.c src/cli/npy.c) $(COMPILER_OBJECTS)
	$(LINK_TEST) -fsanitize=fuzzer

fuzzers:
	+$(call make_variant,fuzz) CC=clang $(FUZZED)/fuzzers/source $(FUZZED)/fuzzers/formats \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

fuzz: fuzz-source fuzz-formats

fuzz-source: fuzzers
	mkdir -p $(FUZZED)/sources
	$(FUZZED)/fuzzers/source $(RUN_FUZZER) -max_len=4096 $(FUZZED)/sources tests/cases tests/bench/kernels

fuzz-formats: fuzzers $(BUILD)/oklc
	mkdir -p $(FUZZED)/files
	$(BUILD)/oklc compile --no-cache --arch sm_90 -O0 tests/golden/host-code.okl -o $(FUZZED)/files/bundle
	$(BUILD)/oklc run --no-cache --device cpu samples/axpy.okl n=0 a=0 x=1, y=1,2 --save y=$(FUZZED)/files/y.npy
	$(FUZZED)/fuzzers/formats $(RUN_FUZZER) $(FUZZED)/files

.PHONY: fuzz fuzzers fuzz-source fuzz-formats
