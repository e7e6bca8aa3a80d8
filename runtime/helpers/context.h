// What code that runs on the host shares with the runtime. This is both C and C++.
#ifndef OKL_CONTEXT_H
#define OKL_CONTEXT_H

enum okl_fault { OKL_NO_FAULT, OKL_TRAPPED, OKL_MISALIGNED, OKL_DEADLOCKED, OKL_NO_STACK };

enum { OKL_WATCH_READ = 1, OKL_WATCH_WRITE = 2, OKL_WATCH_ATOMIC = 4, OKL_WATCH_SCOPE_SHIFT = 3 };

// A site is a name, a location and a line of source, a line each.
struct okl_watcher {
    void *(*access)(struct okl_watcher *, const void *address, const void *array, int size,
                    unsigned mode, const char *site);
    void (*subscript)(struct okl_watcher *, long long index, long long length, const char *site);
    void (*iteration)(struct okl_watcher *, int axis, long long value, const char *site);
    void (*array)(struct okl_watcher *, const void *start, int size, int grain, int is_shared,
                  const char *site);
    void (*lent)(struct okl_watcher *, const void *address);
    void (*hint)(struct okl_watcher *, long long value, int dim, int step, int multiple,
                 int contiguous, int constancy, const char *site);
    void (*barrier)(struct okl_watcher *, const char *site);
};

struct okl_index {
    unsigned x, y, z;
};

struct okl_context {
    struct okl_index thread, block, block_size, grid_size;
    int rank; // of the thread in its block
    char *shared;
    unsigned long long lanes[1024]; // what each thread offers to its warp
    // Waits for those lanes of the warp, or with 0 for the block. Gives how many of them voted.
    int (*wait)(struct okl_context *, unsigned lanes, int vote);
    void (*fail)(struct okl_context *, enum okl_fault); // does not return
    struct okl_watcher *watcher;
};

#endif
