BENCH_SUPPORT := $(call objects,tests/bench/measure.c) $(TEST_SUPPORT)
BENCH_KERNELS := tests/bench/kernels

$(BUILD)/bench/%: $(BUILD)/obj/tests/bench/%.o $(BENCH_SUPPORT)
	$(LINK_TEST)
.PRECIOUS: $(BUILD)/obj/%.o

$(BUILD)/obj/tests/bench/collectives.o: tests/bench/collectives.cu tests/bench/twins.cuh
	@mkdir -p $(@D)
	$(NVCC) -O2 -std=c++17 -arch=$(GPU_ARCH) -Isrc -Iruntime -Iruntime/include -Itests -c -o $@ $<

$(BUILD)/bench/collectives: $(BUILD)/obj/tests/bench/collectives.o $(BENCH_SUPPORT)
	@mkdir -p $(@D)
	$(NVCC) -arch=$(GPU_ARCH) -o $@ $^ -L$(CUDA_LIB) -Xlinker -rpath=$(CUDA_LIB) -lcublas -lnvrtc

bench: $(addprefix $(BUILD)/bench/,kernels latency collectives)
	$(BUILD)/bench/kernels --device cuda $(BENCH_KERNELS)/*.okl
	$(BUILD)/bench/kernels --device cuda $(BENCH_KERNELS)/others/*.okl
	$(BUILD)/bench/kernels --device cuda $(BENCH_KERNELS)/later/*.okl
	$(BUILD)/bench/collectives $(BENCH_KERNELS)/collectives $(CUDA_ROOT)/include
	$(BUILD)/bench/latency

bench-host: $(BUILD)/oklc $(BUILD)/bench/kernels
	bash tests/bench/scaling.sh $(BUILD)/oklc
	$(BUILD)/bench/kernels --device cpu $(BENCH_KERNELS)/*.okl

.PHONY: bench bench-host
