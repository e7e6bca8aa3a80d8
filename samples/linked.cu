// linked.cu: calls a translated kernel through its launcher. It needs nvcc, and no oklc library.
#include "dot.h"

#include <cstdio>
#include <vector>

int main()
{
    const int n = 3000001;
    const std::vector<float> twos(n, 2);
    float *x, *result, found = 0;
    const bool has_failed = cudaMalloc(&x, n * sizeof *x) || cudaMalloc(&result, sizeof *result) ||
                            cudaMemcpy(x, twos.data(), n * sizeof *x, cudaMemcpyDefault) ||
                            cudaMemset(result, 0, sizeof *result) ||
                            launch_dot(nullptr, n, x, x, result) ||
                            cudaMemcpy(&found, result, sizeof found, cudaMemcpyDefault);
    const bool is_right = !has_failed && found == 4.0F * n;
    printf("a dot product linked by nvcc: %s\n", is_right ? "right"
                                                 : has_failed
                                                     ? cudaGetErrorString(cudaGetLastError())
                                                     : "WRONG");
    return !is_right;
}
