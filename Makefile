# `make help` lists the targets.
BUILD ?= build
CFLAGS ?= -O2 -g
CUDA_HOME ?= /usr/local/cuda

OKLC_CPPFLAGS = -D_GNU_SOURCE -Isrc -Iruntime -Iruntime/include -I$(BUILD)/gen -isystem $(CUDA_HOME)/include
OKLC_CFLAGS = -std=c11 -Wall -Wextra -fPIC -fvisibility=hidden -pthread
OKLC_LIBS = -pthread -ldl -lm

COMPILER_SOURCES := $(filter-out src/cli/%,$(wildcard src/*/*.c))
RUNTIME_SOURCES := $(wildcard runtime/*.c runtime/*/*.c runtime/*/*/*.c)
CLI_SOURCES := $(wildcard src/cli/*.c)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
COMPILER_OBJECTS := $(call objects,$(COMPILER_SOURCES)) $(BUILD)/gen/lexer.o $(BUILD)/gen/parser.tab.o
LIBRARY_OBJECTS := $(COMPILER_OBJECTS) $(call objects,$(RUNTIME_SOURCES))

all: $(BUILD)/oklc

$(BUILD)/gen/lexer.c: grammar/lexer.re
	@mkdir -p $(@D)
	re2c -W --no-generation-date -o $@ $<

$(BUILD)/gen/parser.tab.c $(BUILD)/gen/parser.tab.h &: grammar/parser.y
	@mkdir -p $(@D)
	bison -Wall -Wno-precedence -Werror -d -o $(BUILD)/gen/parser.tab.c $<

COMPILE = $(CC) $(OKLC_CPPFLAGS) $(CPPFLAGS) $(OKLC_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.c | $(BUILD)/gen/parser.tab.h
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/gen/%.o: $(BUILD)/gen/%.c
	$(COMPILE)

# These embed files that the compiler's list of dependencies does not name.
$(BUILD)/obj/src/print/helpers.o: $(wildcard runtime/helpers/*.h)
$(BUILD)/obj/src/preprocess/preprocess.o: src/preprocess/predefined.okl

compiler-objects: $(COMPILER_OBJECTS)

$(BUILD)/oklc: $(call objects,$(CLI_SOURCES)) $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -l:libyaml.a $(OKLC_LIBS)

-include $(wildcard tests/*.mk tests/*/*.mk samples/*.mk)
-include $(shell find $(BUILD)/obj $(BUILD)/gen -name '*.d' 2>/dev/null)
.DEFAULT_GOAL := all
.PHONY: all compiler-objects
