/* host.c: the cpu and sim devices. Work is done by the time its call returns, unless its stream is
 * being recorded. */
#include "devices/backend.h"
#include "devices/host/code.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ALIGNMENT = 256 };

typedef struct {
    enum { WORK_COPY, WORK_FILL, WORK_LAUNCH } kind;
    Copy copy; /* a fill has one row */
    unsigned char byte;
    const HostCode *code;
    PlannedLaunch launch;
} Work;

typedef struct {
    Arena arena;
    LIST(Work) works;
} Recording;

struct CUstream_st {
    Recording *recording;
};

static oklc_status open_host(Target target, const char *variant, void **state,
                             const char **description, const char **architecture)
{
    bool is_reversed = target == TARGET_SIM && strcmp(variant, "reverse") == 0;
    if (*variant && !is_reversed)
        return fail(OKLC_BAD_ARGUMENT, "this device has no variant '%s'", variant);
    Host *host = *state = calloc(1, sizeof *host);
    if (!host)
        return out_of_memory();
    host->is_reversed = is_reversed;
    *description =
        target == TARGET_SIM ? "a GPU simulated on the host" : "the host, through OpenMP";
    *architecture = host_architecture(target);
    return OKLC_OK;
}

static oklc_status cpu_open(const char *variant, void **state, const char **description,
                            const char **architecture)
{
    return open_host(TARGET_CPU, variant, state, description, architecture);
}

static oklc_status sim_open(const char *variant, void **state, const char **description,
                            const char **architecture)
{
    return open_host(TARGET_SIM, variant, state, description, architecture);
}

static void host_close(void *host)
{
    simulator_free(((Host *)host)->spare);
    free(host);
}

static oklc_status host_wait(UNUSED void *host)
{
    return OKLC_OK;
}

static oklc_status host_alloc(UNUSED void *host, size_t bytes, UNUSED bool is_pinned, void **memory)
{
    if (posix_memalign(memory, ALIGNMENT, bytes) != 0)
        return fail(OKLC_OUT_OF_MEMORY, "cannot allocate %zu bytes", bytes);
    ask_for_large_pages(*memory, bytes);
    return OKLC_OK;
}

static void host_free(UNUSED void *host, void *memory, UNUSED bool is_pinned)
{
    free(memory);
}

static char *row_of(oklc_pitched memory, size_t plane, size_t row)
{
    return (char *)memory.start + (plane * memory.rows_per_plane + row) * memory.pitch;
}

static oklc_status perform(Host *host, const Work *work)
{
    const Copy *copy = &work->copy;
    if (work->kind == WORK_LAUNCH)
        return host_run(host, work->code, &work->launch);
    if (work->kind == WORK_FILL)
        memset(copy->to.start, work->byte, copy->row_bytes);
    for (size_t plane = 0; plane < copy->planes; ++plane)
        for (size_t row = 0; row < copy->rows; ++row)
            memmove(row_of(copy->to, plane, row), row_of(copy->from, plane, row), copy->row_bytes);
    return OKLC_OK;
}

typedef struct {
    Recording *recording;
    Work work;
} Addition;

static void add_to_recording(void *context)
{
    Addition *addition = context;
    Arena *arena = &addition->recording->arena;
    Work *work = &addition->work;
    if (work->kind == WORK_LAUNCH) {
        const ModuleKernel *kernel = work->code->kernel;
        int count = kernel->entries.items[work->launch.entry].parameter_count;
        void **kept = ARENA_ARRAY(arena, void *, count + 1);
        for (int i = 0; i < count; ++i) {
            bool is_struct = i < kernel->parameters.count &&
                             kernel->parameters.items[i].kind == PARAMETER_STRUCT;
            kept[i] =
                arena_copy(arena, work->launch.arguments[i],
                           is_struct ? (size_t)kernel->parameters.items[i].size : sizeof(Value));
        }
        work->launch.arguments = kept;
    }
    PUSH(arena, addition->recording->works, *work);
}

static bool host_is_recording(UNUSED void *host, oklc_stream stream)
{
    return stream && stream->recording;
}

static oklc_status submit(Host *host, oklc_stream stream, Work work)
{
    if (!host_is_recording(host, stream))
        return perform(host, &work);
    Addition addition = {stream->recording, work};
    return arena_run(&stream->recording->arena, add_to_recording, &addition) == ARENA_FINISHED
               ? OKLC_OK
               : out_of_memory();
}

static oklc_status host_copy(void *host, oklc_stream stream, const Copy *copy)
{
    return submit(host, stream, (Work){.kind = WORK_COPY, .copy = *copy});
}

static oklc_status host_fill(void *host, oklc_stream stream, void *to, unsigned char byte,
                             size_t bytes)
{
    return submit(
        host, stream,
        (Work){.kind = WORK_FILL, .copy = {.to.start = to, .row_bytes = bytes}, .byte = byte});
}

static oklc_status host_launch(void *host, void *code, oklc_stream stream,
                               const PlannedLaunch *launch)
{
    return submit(host, stream, (Work){.kind = WORK_LAUNCH, .code = code, .launch = *launch});
}

static oklc_status host_graph_begin(UNUSED void *host, oklc_stream stream)
{
    return (stream->recording = calloc(1, sizeof *stream->recording)) ? OKLC_OK : out_of_memory();
}

static oklc_status host_graph_end(UNUSED void *host, oklc_stream stream, void **graph)
{
    *graph = stream->recording;
    stream->recording = NULL;
    return OKLC_OK;
}

static oklc_status host_graph_launch(void *host, void *graph, oklc_stream stream)
{
    EACH (work, ((Recording *)graph)->works)
        TRY(submit(host, stream, work));
    return OKLC_OK;
}

static void host_graph_free(UNUSED void *host, void *graph)
{
    if (graph)
        arena_free(&((Recording *)graph)->arena);
    free(graph);
}

static oklc_status host_stream_create(UNUSED void *host, oklc_stream *stream)
{
    return (*stream = calloc(1, sizeof **stream)) ? OKLC_OK : out_of_memory();
}

static oklc_status host_stream_wait(void *host, oklc_stream stream)
{
    return host_is_recording(host, stream)
               ? fail(OKLC_FAILED, "cannot wait for a stream that is being recorded")
               : OKLC_OK;
}

static oklc_status host_stream_wait_for_event(UNUSED void *host, UNUSED oklc_stream stream,
                                              UNUSED void *event)
{
    return OKLC_OK;
}

static void host_stream_free(void *host, oklc_stream stream)
{
    host_graph_free(host, stream->recording);
    free(stream);
}

static oklc_status host_event_create(UNUSED void *host, void **event)
{
    return (*event = calloc(1, sizeof(struct timespec))) ? OKLC_OK : out_of_memory();
}

static oklc_status host_event_record(UNUSED void *host, void *event, UNUSED oklc_stream stream)
{
    clock_gettime(CLOCK_MONOTONIC, event);
    return OKLC_OK;
}

static oklc_status host_event_elapsed(UNUSED void *host, void *start, void *end,
                                      double *microseconds)
{
    const struct timespec *from = start, *to = end;
    *microseconds =
        1e6 * (double)(to->tv_sec - from->tv_sec) + 1e-3 * (double)(to->tv_nsec - from->tv_nsec);
    return OKLC_OK;
}

static void host_event_free(UNUSED void *host, void *event)
{
    free(event);
}

const Backend cpu_backend = {"cpu", TARGET_CPU, BACKEND_FUNCTIONS(host, cpu_open)};
const Backend sim_backend = {"sim", TARGET_SIM, BACKEND_FUNCTIONS(host, sim_open)};
