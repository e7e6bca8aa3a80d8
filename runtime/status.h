/* status.h: how the runtime reports failure. */
#ifndef OKLC_RUNTIME_STATUS_H
#define OKLC_RUNTIME_STATUS_H
#include "oklc.h"
#include "support/text.h"

/* The arguments may include the old message. */
PRINTF_LIKE(1) void set_last_error(const char *format, ...);
/* Sets this thread's message and gives `status` back. */
#define fail(status, ...) (set_last_error(__VA_ARGS__), (oklc_status)(status))

static inline oklc_status out_of_memory(void)
{
    return fail(OKLC_OUT_OF_MEMORY, "out of memory");
}

/* Only for functions that hold nothing. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        oklc_status tried_ = (call);                                                               \
        if (tried_ != OKLC_OK)                                                                     \
            return tried_;                                                                         \
    } while (0)

/* Keeps a null handle, such as a failed call leaves, from ending the caller's process. */
#define REQUIRE(pointer)                                                                           \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return fail(OKLC_BAD_ARGUMENT, "%s: '%s' is NULL", __func__, #pointer);                \
    } while (0)

#endif
