# `make help` lists the targets and settings.
BUILD ?= build
CFLAGS ?= -O2 -g
CUDA_HOME ?= /usr/local/cuda
NVCC ?= $(CUDA_ROOT)/bin/nvcc
GPU_ARCH ?= sm_90
OBJCOPY ?= objcopy
YAML_LIBS ?= -l:libyaml.a

ifneq ($(and $(filter setup clean,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)
# `setup` and `clean` change what the rules below find, so each goal gets a make of its own.
.PHONY: $(MAKECMDGOALS)
.NOTPARALLEL:
$(MAKECMDGOALS):
	@$(MAKE) --no-print-directory $@
else

VERSION := $(shell sed -n 's/^.define OKLC_VERSION "\(.*\)"/\1/p' runtime/include/oklc.h)
SONAME := liboklc.so.$(firstword $(subst ., ,$(VERSION)))
SHARED_LIBRARY := liboklc.so.$(VERSION)

# The first of the user's toolkit, the copy that `setup` fetches, and the distribution's.
CUDA_ROOT := $(firstword $(foreach root,$(abspath $(CUDA_HOME) $(BUILD)/cuda) /usr,\
    $(and $(wildcard $(root)/include/cuda.h),$(wildcard $(root)/include/nvrtc.h),$(root))))
ifdef CUDA_ROOT
CUDA_LIB := $(firstword $(wildcard $(CUDA_ROOT)/lib64) $(CUDA_ROOT)/lib)
CUDA_CPPFLAGS := $(patsubst %,-isystem %/include,$(filter-out /usr,$(CUDA_ROOT))) \
    -DOKLC_CUDA_LIB='"$(CUDA_LIB)"'
LEFT_OUT := runtime/devices/without_cuda.c
else
LEFT_OUT := runtime/devices/cuda/%
endif

OKLC_CPPFLAGS = -D_GNU_SOURCE -Isrc -Iruntime -Iruntime/include -I$(BUILD)/gen $(CUDA_CPPFLAGS)
OKLC_CFLAGS = -std=c11 -Wall -Wextra -fPIC -fvisibility=hidden -pthread
OKLC_LIBS = -pthread -ldl -lm

COMPILER_SOURCES := $(filter-out src/cli/%,$(wildcard src/*/*.c))
RUNTIME_SOURCES := $(filter-out $(LEFT_OUT),$(wildcard runtime/*.c runtime/*/*.c runtime/*/*/*.c))
CLI_SOURCES := $(wildcard src/cli/*.c)
GENERATED := $(addprefix $(BUILD)/gen/,lexer.c parser.tab.c parser.tab.h)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
COMPILER_OBJECTS := $(call objects,$(COMPILER_SOURCES)) $(BUILD)/gen/lexer.o $(BUILD)/gen/parser.tab.o
LIBRARY_OBJECTS := $(COMPILER_OBJECTS) $(call objects,$(RUNTIME_SOURCES))

# Runs make on a differently built copy: $(call make_variant,FOLDER) SETTINGS GOALS
make_variant = $(MAKE) --no-print-directory BUILD=$(BUILD)/$(1) CUDA_HOME=$(CUDA_ROOT)

all: $(BUILD)/oklc $(BUILD)/liboklc.a $(BUILD)/liboklc.so

help:
	@cat runtime/packaging/help.txt

setup:
	@sh runtime/packaging/install-packages.sh build
ifndef CUDA_ROOT
	@sh runtime/packaging/fetch-nvrtc.sh $(BUILD)/cuda
endif

demo: all run-demo

clean:
	rm -rf $(BUILD)

ifneq ($(wildcard grammar/generated),)
$(GENERATED): $(BUILD)/gen/%: grammar/generated/%
	@mkdir -p $(@D)
	cp $< $@
else
$(BUILD)/gen/lexer.c: grammar/lexer.re
	@mkdir -p $(@D)
	re2c -W --no-generation-date -o $@ $<

$(BUILD)/gen/%.tab.c $(BUILD)/gen/%.tab.h: grammar/%.y
	@mkdir -p $(@D)
	bison -Wall -Wno-precedence -Werror -d -o $(BUILD)/gen/parser.tab.c $<
endif

COMPILE = $(CC) $(OKLC_CPPFLAGS) $(CPPFLAGS) $(OKLC_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c | $(GENERATED)
	$(COMPILE)

# These embed files that the compiler's list of dependencies does not name.
$(BUILD)/obj/src/print/helpers.o: $(wildcard runtime/helpers/*.h)
$(BUILD)/obj/src/preprocess/preprocess.o: src/preprocess/predefined.okl

# Cached kernels are keyed on this checksum of everything that decides their code.
IDENTIFYING_SOURCES := $(sort $(COMPILER_SOURCES) $(RUNTIME_SOURCES) $(filter-out src/cli/%,\
    $(wildcard src/*/*.h src/*/*.okl grammar/*.re grammar/*.y runtime/helpers/*.h)))
BUILD_ID_CPPFLAGS = -DOKLC_BUILD_ID='"$(shell cat $(IDENTIFYING_SOURCES) | sha256sum | cut -c1-32)"'
$(BUILD)/obj/runtime/build_id.o: private OKLC_CPPFLAGS += $(BUILD_ID_CPPFLAGS)
$(BUILD)/obj/runtime/build_id.o: $(IDENTIFYING_SOURCES)

# Rewritten only when the toolkit moves, comes or goes, which rebuilds the runtime.
$(BUILD)/gen/cuda-root: FORCE
	@mkdir -p $(@D)
	@echo '$(CUDA_ROOT)' | cmp -s - $@ || echo '$(CUDA_ROOT)' >$@
ifndef CUDA_ROOT
	@echo 'No CUDA headers found: building without the cuda device. Set CUDA_HOME or run "make setup".' >&2
endif
$(call objects,$(RUNTIME_SOURCES)): $(BUILD)/gen/cuda-root

$(BUILD)/oklc: $(call objects,$(CLI_SOURCES)) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(YAML_LIBS) $(OKLC_LIBS)

# One object with the internal names made local, so that none can clash with an application's.
$(BUILD)/obj/liboklc.o: $(LIBRARY_OBJECTS)
	$(LD) -r -o $@ $^
	$(OBJCOPY) --localize-hidden $@

$(BUILD)/liboklc.a: $(BUILD)/obj/liboklc.o
	$(AR) rcs $@ $<

$(BUILD)/$(SHARED_LIBRARY): $(LIBRARY_OBJECTS) runtime/packaging/liboklc.map
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -o $@ $(LIBRARY_OBJECTS) $(OKLC_LIBS) \
	    -Wl,-soname,$(SONAME),--version-script,runtime/packaging/liboklc.map

$(BUILD)/liboklc.so: $(BUILD)/$(SHARED_LIBRARY)
	ln -sf $(SHARED_LIBRARY) $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

include runtime/packaging/install.mk runtime/packaging/lint.mk
include $(wildcard tests/*.mk tests/*/*.mk samples/*.mk)
-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.PHONY: all help setup demo clean FORCE

endif
