/* device.h: an open device, and the things that it must free when it closes. */
#ifndef OKLC_RUNTIME_DEVICE_H
#define OKLC_RUNTIME_DEVICE_H
#include "devices/backend.h"

#include <pthread.h>
#include <stdatomic.h>

struct oklc_device {
    const Backend *backend;
    void *state;
    const char *description, *architecture;
    atomic_bool is_debugging;
    pthread_mutex_t lock;
    void *owned; /* a search tree */
};

typedef void Release(oklc_device *device, void *handle);

/* If this fails, it releases the handle. */
oklc_status device_adopt(oklc_device *device, void *handle, Release *release);
/* False if the device does not own the handle. */
bool device_release(oklc_device *device, void *handle);

#endif
