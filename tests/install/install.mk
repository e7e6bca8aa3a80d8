test-install: deb dist
	+@MAKE='$(MAKE)' CUDA_HOME='$(CUDA_ROOT)' sh tests/install/run.sh $(VERSION) $(abspath $(BUILD))

.PHONY: test-install
