/* oklc.h: builds OKL kernels and runs them. oklc(3) is the reference.
 * Every call may come from any thread. A call that fails returns a status, sets its results to
 * NULL, and leaves a message for oklc_last_error. The library never prints or exits. */
#ifndef OKLC_H
#define OKLC_H
#include <stddef.h>
#include <stdint.h>

#define OKLC_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum {
    OKLC_OK,
    OKLC_BAD_ARGUMENT, /* of a call or of a launch */
    OKLC_BAD_SOURCE,   /* the message holds the diagnostics */
    OKLC_BAD_BUNDLE,
    OKLC_UNAVAILABLE, /* no such device, driver, NVRTC or host compiler */
    OKLC_OUT_OF_MEMORY,
    OKLC_FAILED, /* the device, a kernel or a file operation */
} oklc_status;

typedef struct oklc_device oklc_device;
typedef struct oklc_kernel oklc_kernel;
typedef struct oklc_event oklc_event;
typedef struct oklc_graph oklc_graph;
/* The same type as CUstream and cudaStream_t. NULL is the default stream. */
typedef struct CUstream_st *oklc_stream;

const char *oklc_version(void);
/* Of this thread's last failure. Valid until its next call. */
const char *oklc_last_error(void);

/* Devices. `name` is "cuda", "cuda:N", "cpu", "sim" or "sim:reverse"; NULL is "cuda" if there is a
 * GPU, else "cpu". Closing frees all that was made through the device, and nothing else. */
oklc_status oklc_device_open(const char *name, oklc_device **device);
void oklc_device_close(oklc_device *device);
int oklc_gpu_count(void);
const char *oklc_device_kind(const oklc_device *device);         /* "cuda", "cpu" or "sim" */
const char *oklc_device_description(const oklc_device *device);  /* such as the GPU's name */
const char *oklc_device_architecture(const oklc_device *device); /* such as "sm_90" */
/* Waits after each launch, so that a failure names its kernel. OKLC_DEBUG=1 sets it too. */
void oklc_device_set_debug(oklc_device *device, int is_on);
oklc_status oklc_device_wait(oklc_device *device);

/* Memory is a plain pointer, so the application's own serves as well. Copies go in any direction.
 */
oklc_status oklc_alloc(oklc_device *device, size_t bytes, void **memory);
oklc_status oklc_alloc_pitched(oklc_device *device, size_t row_bytes, size_t rows, size_t *pitch,
                               void **memory);
oklc_status oklc_alloc_pinned(oklc_device *device, size_t bytes, void **memory);
oklc_status oklc_free(oklc_device *device, void *memory);
/* Follows all work on the default stream, and waits. */
oklc_status oklc_copy(oklc_device *device, void *to, const void *from, size_t bytes);
oklc_status oklc_copy_async(oklc_device *device, oklc_stream stream, void *to, const void *from,
                            size_t bytes);
oklc_status oklc_fill_async(oklc_device *device, oklc_stream stream, void *to, unsigned char byte,
                            size_t bytes);

/* Rows are `pitch` bytes apart, and planes `rows_per_plane` rows. */
typedef struct {
    void *start;
    size_t pitch, rows_per_plane;
} oklc_pitched;
oklc_status oklc_copy_2d_async(oklc_device *device, oklc_stream stream, void *to, size_t to_pitch,
                               const void *from, size_t from_pitch, size_t row_bytes, size_t rows);
oklc_status oklc_copy_3d_async(oklc_device *device, oklc_stream stream, oklc_pitched to,
                               oklc_pitched from, size_t row_bytes, size_t rows, size_t planes);

oklc_status oklc_stream_create(oklc_device *device, oklc_stream *stream);
oklc_status oklc_stream_wait(oklc_device *device, oklc_stream stream);
oklc_status oklc_stream_wait_for_event(oklc_stream stream, oklc_event *event);
void oklc_stream_free(oklc_device *device, oklc_stream stream);
oklc_status oklc_event_create(oklc_device *device, oklc_event **event);
oklc_status oklc_event_record(oklc_event *event, oklc_stream stream);
/* Waits for `end`. */
oklc_status oklc_event_elapsed(oklc_event *start, oklc_event *end, double *microseconds);
void oklc_event_free(oklc_event *event);

/* What to build. Zero is the default for every field, and lists end with NULL. */
typedef struct {
    const char *path; /* the file; with `text`, only a name for messages */
    const char *text;
    const char *kernel;         /* NULL: the only one, or in a bundle all of them */
    const char *const *defines; /* "NAME", "NAME=VALUE" or "NAME(a)=VALUE" */
    const char *const *include_paths;
    const char *const *includes; /* files to read before the source */
    const char *layout;          /* pins one, as oklc_tune gives it */
    int is_direct;               /* -O0 */
    int warnings_are_errors;
    int omits_barriers; /* OCCA's okl/add_barriers = false */
    int bypasses_cache;
} oklc_source;

oklc_status oklc_build(oklc_device *device, const oklc_source *source, oklc_kernel **kernel);
/* On several threads. If one fails, all are NULL. */
oklc_status oklc_build_many(oklc_device *device, const oklc_source *sources, size_t count,
                            oklc_kernel **kernels);
void oklc_kernel_free(oklc_kernel *kernel);
const char *oklc_kernel_name(const oklc_kernel *kernel);
const char *oklc_kernel_warnings(const oklc_kernel *kernel); /* "" if there were none */

typedef enum {
    OKLC_BOOL,
    OKLC_INT8,
    OKLC_UINT8,
    OKLC_INT16,
    OKLC_UINT16,
    OKLC_INT32,
    OKLC_UINT32,
    OKLC_INT64,
    OKLC_UINT64,
    OKLC_HALF,
    OKLC_BFLOAT16,
    OKLC_FLOAT,
    OKLC_DOUBLE,
    OKLC_OTHER, /* a struct, or void */
} oklc_type;

typedef struct {
    const char *name;
    oklc_type type; /* of the value, or of what it points to */
    size_t size;    /* likewise */
    int is_pointer, is_const;
} oklc_parameter;
size_t oklc_kernel_parameter_count(const oklc_kernel *kernel);
oklc_parameter oklc_kernel_parameter(const oklc_kernel *kernel, size_t index);

/* A bundle holds compiled kernels, and loads with no compiler and no source. `architecture` is such
 * as "sm_90", which needs no GPU, or what oklc_device_architecture gives. Release it with free. */
oklc_status oklc_bundle_compile(const char *architecture, const oklc_source *source, void **bundle,
                                size_t *size);
oklc_status oklc_bundle_load(oklc_device *device, const void *bundle, size_t size,
                             const char *kernel_name, oklc_kernel **kernel);
oklc_status oklc_bundle_load_file(oklc_device *device, const char *path, const char *kernel_name,
                                  oklc_kernel **kernel);

/* Numbers are converted to the parameter's type, and refused if they do not fit it. */
typedef enum {
    OKLC_ARG_SIGNED,
    OKLC_ARG_UNSIGNED,
    OKLC_ARG_REAL,
    OKLC_ARG_POINTER,
    OKLC_ARG_BYTES
} oklc_arg_kind;
typedef struct {
    oklc_arg_kind kind;
    size_t size; /* of OKLC_ARG_BYTES */
    union {
        long long whole;
        unsigned long long natural;
        double real;
        const void *pointer;
    } value;
} oklc_arg;

#define OKLC_ARG_MAKER_(name, Type, which, field)                                                  \
    static inline oklc_arg name(Type given)                                                        \
    {                                                                                              \
        oklc_arg arg;                                                                              \
        arg.kind = which;                                                                          \
        arg.size = 0;                                                                              \
        arg.value.field = given;                                                                   \
        return arg;                                                                                \
    }
OKLC_ARG_MAKER_(oklc_signed, long long, OKLC_ARG_SIGNED, whole)
OKLC_ARG_MAKER_(oklc_unsigned, unsigned long long, OKLC_ARG_UNSIGNED, natural)
OKLC_ARG_MAKER_(oklc_real, double, OKLC_ARG_REAL, real)
OKLC_ARG_MAKER_(oklc_pointer, const void *, OKLC_ARG_POINTER, pointer)

/* A struct by value. */
static inline oklc_arg oklc_bytes(const void *bytes, size_t size)
{
    oklc_arg arg = oklc_pointer(bytes);
    arg.kind = OKLC_ARG_BYTES;
    arg.size = size;
    return arg;
}

/* Works out the grid from the arguments, and does not wait. */
oklc_status oklc_launch_args(oklc_kernel *kernel, oklc_stream stream, const oklc_arg *args,
                             size_t count);

/* Launches and asynchronous copies on `stream` between these two calls are recorded, not run. */
oklc_status oklc_graph_begin(oklc_device *device, oklc_stream stream);
oklc_status oklc_graph_end(oklc_device *device, oklc_stream stream, oklc_graph **graph);
oklc_status oklc_graph_launch(oklc_graph *graph, oklc_stream stream);
void oklc_graph_free(oklc_graph *graph);

/* The median time of a launch, which is repeated for some tens of milliseconds. */
oklc_status oklc_time(oklc_kernel *kernel, const oklc_arg *args, size_t count,
                      double *microseconds);

typedef struct {
    size_t done, total;
    const char *layout;  /* the one just tried */
    double microseconds; /* 0 if it does not suit the kernel, or gave other results */
    const char *problem; /* then, why */
} oklc_tune_progress;

typedef struct {
    char layout[512];
    double microseconds, direct_microseconds, default_microseconds;
} oklc_tuning;

/* Times other layouts on copies of the data, and has later builds of `source` for this kind of GPU
 * use the best. Give each pointer as oklc_bytes(pointer, size of its data). `report` may be NULL.
 */
oklc_status oklc_tune(oklc_device *device, const oklc_source *source, const oklc_arg *args,
                      size_t count,
                      void (*report)(void *context, const oklc_tune_progress *progress),
                      void *context, oklc_tuning *best);

/* Runs a kernel on the host and looks for races and bad accesses. Give each pointer as
 * oklc_bytes(host pointer, size of its data). Findings give OKLC_FAILED, and are the message. */
oklc_status oklc_check(const oklc_source *source, const oklc_arg *args, size_t count);

typedef struct {
    char folder[4096];
    size_t entries, bytes, limit, tunings;
} oklc_cache_usage;
oklc_status oklc_cache_measure(oklc_cache_usage *usage);
oklc_status oklc_cache_clear(int clears_tunings);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

/* oklc_launch(kernel, n, 2.0, x, y) and oklc_launch_on(stream, kernel, ...) */
#include "oklc_launch.h"

#endif
