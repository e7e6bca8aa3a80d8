#include "devices/host/code.h"

#include "support/file.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The loader has a lock of its own, but ThreadSanitizer cannot see it, and would report races in
 * applications that build on several threads. */
static pthread_mutex_t loader_lock = PTHREAD_MUTEX_INITIALIZER;

/* The loader takes two files of one name for the same, and descriptors are used again. So the path
 * spells the file's inode number, a "./" or a "//" for each bit. */
static void *open_library(int descriptor)
{
    struct stat file;
    char path[256] = "/proc/self/fd/", *end = path + strlen(path);
    if (fstat(descriptor, &file) != 0)
        return NULL;
    for (ino_t bits = file.st_ino; bits; bits >>= 1)
        end = stpcpy(end, bits & 1 ? "./" : "//");
    snprintf(end, (size_t)(path + sizeof path - end), "%d", descriptor);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    /* OpenMP's idle threads would crash if their code left with the last kernel. */
    Dl_info openmp;
    void *function = library ? dlsym(library, "omp_get_max_threads") : NULL;
    if (function && dladdr(function, &openmp))
        dlopen(openmp.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    return library;
}

static oklc_status find_entries(HostCode *code, const Module *module)
{
    int descriptor =
        file_in_memory(module->images.items[0].bytes, (size_t)module->images.items[0].size);
    if (descriptor < 0)
        return fail(OKLC_FAILED, "cannot make a file in memory: %m");
    pthread_mutex_lock(&loader_lock);
    code->library = open_library(descriptor);
    pthread_mutex_unlock(&loader_lock);
    close(descriptor);
    if (!code->library)
        return fail(OKLC_FAILED, "cannot load %s: %s", code->kernel->name, dlerror());
    EACH (entry, code->kernel->entries) {
        char *symbol;
        if (asprintf(&symbol, "%s_call", entry.symbol) < 0)
            return out_of_memory();
        code->entries[entry_at] = (EntryPoint *)dlsym(code->library, symbol);
        free(symbol);
        if (!code->entries[entry_at])
            return fail(OKLC_BAD_BUNDLE, "the code of %s lacks %s", code->kernel->name,
                        entry.symbol);
    }
    return OKLC_OK;
}

oklc_status host_load(void *host, const Module *module, const ModuleKernel *kernel, void **code)
{
    HostCode *made =
        calloc(1, sizeof *made + (size_t)kernel->entries.count * sizeof *made->entries);
    if (!made)
        return out_of_memory();
    made->kernel = kernel;
    oklc_status status = find_entries(made, module);
    if (status == OKLC_OK)
        *code = made;
    else
        host_unload(host, made);
    return status;
}

void host_unload(UNUSED void *host, void *code)
{
    void *library = ((HostCode *)code)->library;
    pthread_mutex_lock(&loader_lock);
    if (library)
        dlclose(library);
    pthread_mutex_unlock(&loader_lock);
    free(code);
}

static enum okl_fault simulate(Host *host, const HostCode *code, const PlannedLaunch *launch)
{
    const ModuleEntry *entry = &code->kernel->entries.items[launch->entry];
    Simulator *simulator = atomic_exchange(&host->spare, NULL);
    if (!simulator)
        simulator = simulator_new();
    void *scratch = calloc(1, (size_t)entry->scratch_bytes + 1);
    void **last = &launch->arguments[entry->parameter_count], *displaced = *last;
    *last = &scratch;
    enum okl_fault fault = simulator && scratch
                               ? simulator_run(simulator, code->entries[launch->entry], launch,
                                               host->is_reversed, host->observer)
                               : OKL_NO_STACK;
    *last = displaced;
    free(scratch);
    simulator_free(fault ? simulator : atomic_exchange(&host->spare, simulator));
    return fault;
}

oklc_status host_run(Host *host, const HostCode *code, const PlannedLaunch *launch)
{
    switch (code->kernel->entries.items[launch->entry].is_serial
                ? (enum okl_fault)code->entries[launch->entry](NULL, launch->arguments)
                : simulate(host, code, launch)) {
    case OKL_NO_FAULT:
        break;
    case OKL_TRAPPED:
        return fail(OKLC_FAILED, "the kernel stopped at a failed assertion or a trap");
    case OKL_MISALIGNED:
        return fail(
            OKLC_FAILED,
            "the kernel used a misaligned address; `oklc check` finds hints that are false");
    case OKL_DEADLOCKED:
        return fail(OKLC_FAILED,
                    "threads wait at a barrier or a warp operation that others never reach");
    case OKL_NO_STACK:
        return out_of_memory();
    }
    return OKLC_OK;
}
