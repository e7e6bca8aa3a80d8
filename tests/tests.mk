# The test programs use the library's internals, so they link its objects.
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c) src/cli/values.c src/cli/npy.c) $(LIBRARY_OBJECTS)
LINK_TEST = mkdir -p $(@D) && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OKLC_LIBS)
$(BUILD)/obj/tests/%.o: private OKLC_CPPFLAGS += -Itests

$(BUILD)/tests/generated: $(call objects,$(wildcard tests/generate/*.c)) $(TEST_SUPPORT)
	$(LINK_TEST)

$(BUILD)/tests/suites: $(call objects,$(wildcard tests/suites/*.c)) $(TEST_SUPPORT)
	$(LINK_TEST) $(shell pkg-config --libs --static check)

RUN_SUITES = OKLC_PROGRAM=$(abspath $(BUILD)/oklc) $(BUILD)/tests/suites
SUITES = cases cache limits command golden faults preprocess diagnostics axis simulator files npy \
    launch memory bundle threads
GENERATED_KERNELS ?= 60

# A goal for each suite, so that -j shares them out.
test: $(addprefix test/,$(SUITES)) test-generated

test/%: $(BUILD)/oklc $(BUILD)/tests/suites
	@$(RUN_SUITES) $*

test-generated: $(BUILD)/tests/generated
	@$< sim 0 $(GENERATED_KERNELS)

test-gpu: $(BUILD)/tests/suites $(BUILD)/tests/generated
	OKLC_TEST_DEVICES=cuda $(RUN_SUITES) cases files launch memory bundle threads
	$(BUILD)/tests/generated cuda 0 $(GENERATED_KERNELS)

# LeakSanitizer misreads the thread-local blocks of loaded kernels, so it is told to leave them alone.
# OpenMP's runtime is not built for ThreadSanitizer, which would take its workers for races.
test-sanitized:
	+ASAN_OPTIONS=intercept_tls_get_addr=0 $(call make_variant,address) \
	    CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' \
	    GENERATED_KERNELS=20 test
	+OMP_NUM_THREADS=1 $(call make_variant,thread) CFLAGS='-O1 -g -fsanitize=thread' test/threads

golden: $(BUILD)/oklc
	for source in tests/golden/*.okl; do for level in O0 O2; do \
	    $< translate -w -$$level $$source -o $${source%.okl}.$$level.cu || exit; done; done

.PHONY: test test-generated test-gpu test-sanitized golden
