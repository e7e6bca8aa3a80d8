/* backend.h: what each kind of device provides. Failures go through `fail`. */
#ifndef OKLC_RUNTIME_DEVICES_BACKEND_H
#define OKLC_RUNTIME_DEVICES_BACKEND_H
#include "plan/follow.h"
#include "status.h"
#include "support/unit.h"

typedef struct {
    oklc_pitched to, from;
    size_t row_bytes, rows, planes;
} Copy;

/* Each backend has its own struct behind the `void *` of a device, of loaded code, an event or a
 * graph. */
typedef struct Backend {
    const char *kind;
    Target target;
    /* `variant` is what follows the colon in the device's name, or "". The strings live as long as
     * the state. */
    oklc_status (*open)(const char *variant, void **state, const char **description,
                        const char **architecture);
    void (*close)(void *state);
    oklc_status (*wait)(void *state);

    oklc_status (*alloc)(void *state, size_t bytes, bool is_pinned, void **memory);
    void (*free)(void *state, void *memory, bool is_pinned);
    oklc_status (*copy)(void *state, oklc_stream stream, const Copy *copy);
    oklc_status (*fill)(void *state, oklc_stream stream, void *to, unsigned char byte,
                        size_t bytes);

    oklc_status (*stream_create)(void *state, oklc_stream *stream);
    oklc_status (*stream_wait)(void *state, oklc_stream stream);
    oklc_status (*stream_wait_for_event)(void *state, oklc_stream stream, void *event);
    void (*stream_free)(void *state, oklc_stream stream);
    oklc_status (*event_create)(void *state, void **event);
    oklc_status (*event_record)(void *state, void *event, oklc_stream stream);
    oklc_status (*event_elapsed)(void *state, void *start, void *end, double *microseconds);
    void (*event_free)(void *state, void *event);

    /* The module outlives the code. */
    oklc_status (*load)(void *state, const Module *module, const ModuleKernel *kernel, void **code);
    void (*unload)(void *state, void *code);
    /* Appends any scratch to the arguments itself. */
    oklc_status (*launch)(void *state, void *code, oklc_stream stream, const PlannedLaunch *launch);

    bool (*is_recording)(void *state, oklc_stream stream);
    oklc_status (*graph_begin)(void *state, oklc_stream stream);
    oklc_status (*graph_end)(void *state, oklc_stream stream, void **graph);
    oklc_status (*graph_launch)(void *state, void *graph, oklc_stream stream);
    void (*graph_free)(void *state, void *graph);
} Backend;

/* The members from `open` on, as functions named PREFIX_member. */
// clang-format off
#define BACKEND_FUNCTIONS(prefix, open) \
    open, prefix##_close, prefix##_wait, prefix##_alloc, prefix##_free, prefix##_copy, \
    prefix##_fill, prefix##_stream_create, prefix##_stream_wait, prefix##_stream_wait_for_event, \
    prefix##_stream_free, prefix##_event_create, prefix##_event_record, prefix##_event_elapsed, \
    prefix##_event_free, prefix##_load, prefix##_unload, prefix##_launch, prefix##_is_recording, \
    prefix##_graph_begin, prefix##_graph_end, prefix##_graph_launch, prefix##_graph_free
// clang-format on

extern const Backend cuda_backend, cpu_backend, sim_backend;

/* Turns printed source into a module's image. It needs no open device. */
typedef struct {
    /* All that the image depends on beyond the source and the architecture, for cache keys. */
    oklc_status (*identify)(const char **identity);
    /* Gives the module an image for each source. `unit` has the arena and the helpers' text. */
    oklc_status (*build)(Unit *unit, StringList sources, Module *module);
} Toolchain;

extern const Toolchain nvrtc_toolchain, host_toolchain;
/* "cpu:" or "sim:", then the kind of processor that this is. */
const char *host_architecture(Target target);

#endif
