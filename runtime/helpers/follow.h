// This launch may start while the one before it runs, so it waits for that one. Only a small grid
// lets the next start early in turn: the signal costs each block time, and blocks that are placed
// while others run are spread unevenly.
__device__ inline void okl_follow_earlier_launch()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if (gridDim.x <= 16 && gridDim.y * gridDim.z == 1)
        asm volatile("griddepcontrol.launch_dependents;");
#endif
}
