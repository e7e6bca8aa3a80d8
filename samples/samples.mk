MPICC ?= mpicc
MPIRUN ?= mpirun --oversubscribe --allow-run-as-root
SAMPLES := $(abspath $(BUILD))/samples
PLAIN_SAMPLES := transpose tiles softmax conjugate_gradient
LINK_SAMPLE = -std=c11 -Wall -Wextra $(CFLAGS) -Iruntime/include -o $@ $< $(BUILD)/liboklc.a $(OKLC_LIBS)

$(SAMPLES)/%: samples/%.c samples/sample.h $(BUILD)/liboklc.a
	@mkdir -p $(@D)
	$(if $(filter %_mpi,$*),$(MPICC),$(CC)) $(LINK_SAMPLE)

$(SAMPLES)/dot.cu: samples/dot.okl $(BUILD)/oklc
	@mkdir -p $(@D)
	$(BUILD)/oklc translate -O2 $< -o $@ --header $(SAMPLES)/dot.h

$(SAMPLES)/linked: samples/linked.cu $(SAMPLES)/dot.cu
	$(NVCC) -std=c++17 -arch=$(GPU_ARCH) -I$(SAMPLES) -L$(CUDA_LIB) -o $@ $^

$(SAMPLES)/interop: samples/interop.cu samples/sample.h $(BUILD)/liboklc.a
	@mkdir -p $(@D)
	$(NVCC) -arch=$(GPU_ARCH) -Iruntime/include -o $@ $< $(BUILD)/liboklc.a \
	    -L$(CUDA_LIB) -Xlinker -rpath=$(CUDA_LIB) -lcublas

samples: $(addprefix $(SAMPLES)/,$(PLAIN_SAMPLES) heat_mpi $(if $(wildcard $(NVCC)),linked interop))

run-demo: $(SAMPLES)/transpose
	cd samples && $<

test-samples: samples
	cd samples && for sample in $(PLAIN_SAMPLES); do \
	    $(SAMPLES)/$$sample cpu && $(SAMPLES)/$$sample sim || exit; done
	cd samples && OMP_NUM_THREADS=1 $(MPIRUN) -n 4 $(SAMPLES)/heat_mpi cpu

test-gpu: test-gpu-samples
test-gpu-samples: samples
	cd samples && for sample in $(PLAIN_SAMPLES) linked interop; do $(SAMPLES)/$$sample cuda || exit; done
	cd samples && $(MPIRUN) -n 4 $(SAMPLES)/heat_mpi

.PHONY: samples run-demo test-samples test-gpu-samples
