/* build.h: from OKL source to an encoded module, by way of the cache. */
#ifndef OKLC_RUNTIME_BUILD_H
#define OKLC_RUNTIME_BUILD_H
#include "compile/compile.h"
#include "status.h"
#include "support/hash.h"

/* A checksum of oklc's own sources. */
extern const char build_id[];

/* A source that has been preprocessed. */
typedef struct {
    Unit *unit;
    TokenList tokens;
    CompileOptions options; /* as the source asks, for a GPU */
    Hash contents;          /* of the program, wherever its files lie */
} OpenSource;

/* Runs `job` on a deep stack, and gives its status, or its diagnostics if it is abandoned. */
oklc_status with_source(const oklc_source *source, oklc_status (*job)(OpenSource *, void *context),
                        void *context);

/* Under which the best layout of a kernel on one kind of device is remembered. */
Hash tuning_key(const OpenSource *open, const char *kernel, const char *device_description);

typedef struct {
    const char *architecture;
    const char *device_description; /* whose tunings apply; NULL for none */
    int threads;                    /* that the toolchain may use; 0 is all processors */
    bool needs_one_kernel, is_watched;
} BuildOptions;

/* The caller frees `*bytes`. */
oklc_status build_module(const oklc_source *source, BuildOptions options, void **bytes,
                         size_t *size);

#endif
