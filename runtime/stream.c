/* stream.c: streams, and the events and graphs that are recorded on them. */
#include "device.h"

#include <stdlib.h>

struct oklc_event {
    oklc_device *device;
    void *handle;
};

struct oklc_graph {
    oklc_device *device;
    void *handle;
};

static void release_stream(oklc_device *device, void *stream)
{
    device->backend->stream_free(device->state, stream);
}

oklc_status oklc_stream_create(oklc_device *device, oklc_stream *stream)
{
    oklc_stream made;
    REQUIRE(stream);
    *stream = NULL;
    REQUIRE(device);
    TRY(device->backend->stream_create(device->state, &made));
    TRY(device_adopt(device, made, release_stream));
    *stream = made;
    return OKLC_OK;
}

oklc_status oklc_stream_wait(oklc_device *device, oklc_stream stream)
{
    REQUIRE(device);
    return device->backend->stream_wait(device->state, stream);
}

oklc_status oklc_stream_wait_for_event(oklc_stream stream, oklc_event *event)
{
    REQUIRE(event);
    return event->device->backend->stream_wait_for_event(event->device->state, stream,
                                                         event->handle);
}

void oklc_stream_free(oklc_device *device, oklc_stream stream)
{
    if (device && stream)
        device_release(device, stream);
}

static void release_event(oklc_device *device, void *pointer)
{
    oklc_event *event = pointer;
    if (event->handle)
        device->backend->event_free(device->state, event->handle);
    free(event);
}

oklc_status oklc_event_create(oklc_device *device, oklc_event **event)
{
    REQUIRE(event);
    *event = NULL;
    REQUIRE(device);
    oklc_event *made = calloc(1, sizeof *made);
    if (!made)
        return out_of_memory();
    made->device = device;
    TRY(device_adopt(device, made, release_event));
    oklc_status status = device->backend->event_create(device->state, &made->handle);
    if (status == OKLC_OK)
        *event = made;
    else
        oklc_event_free(made);
    return status;
}

oklc_status oklc_event_record(oklc_event *event, oklc_stream stream)
{
    REQUIRE(event);
    return event->device->backend->event_record(event->device->state, event->handle, stream);
}

oklc_status oklc_event_elapsed(oklc_event *start, oklc_event *end, double *microseconds)
{
    REQUIRE(start);
    REQUIRE(end);
    REQUIRE(microseconds);
    if (start->device != end->device)
        return fail(OKLC_BAD_ARGUMENT, "the events belong to different devices");
    return end->device->backend->event_elapsed(end->device->state, start->handle, end->handle,
                                               microseconds);
}

void oklc_event_free(oklc_event *event)
{
    if (event)
        device_release(event->device, event);
}

oklc_status oklc_graph_begin(oklc_device *device, oklc_stream stream)
{
    REQUIRE(device);
    if (!stream)
        return fail(OKLC_BAD_ARGUMENT,
                    "the default stream cannot be recorded; use oklc_stream_create");
    if (device->backend->is_recording(device->state, stream))
        return fail(OKLC_BAD_ARGUMENT, "the stream is already being recorded");
    return device->backend->graph_begin(device->state, stream);
}

static void release_graph(oklc_device *device, void *graph)
{
    device->backend->graph_free(device->state, ((oklc_graph *)graph)->handle);
    free(graph);
}

oklc_status oklc_graph_end(oklc_device *device, oklc_stream stream, oklc_graph **graph)
{
    void *handle;
    REQUIRE(graph);
    *graph = NULL;
    REQUIRE(device);
    if (!device->backend->is_recording(device->state, stream))
        return fail(OKLC_BAD_ARGUMENT, "the stream is not being recorded");
    TRY(device->backend->graph_end(device->state, stream, &handle));
    oklc_graph *made = malloc(sizeof *made);
    if (!made) {
        device->backend->graph_free(device->state, handle);
        return out_of_memory();
    }
    *made = (oklc_graph){device, handle};
    TRY(device_adopt(device, made, release_graph));
    *graph = made;
    return OKLC_OK;
}

oklc_status oklc_graph_launch(oklc_graph *graph, oklc_stream stream)
{
    REQUIRE(graph);
    return graph->device->backend->graph_launch(graph->device->state, graph->handle, stream);
}

void oklc_graph_free(oklc_graph *graph)
{
    if (graph)
        device_release(graph->device, graph);
}
