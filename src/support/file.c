#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    size_t limit;
    Text *contents;
    int error;
} Reading;

static void read_to_end(void *context)
{
    Reading *reading = context;
    Text *contents = reading->contents;
    struct stat status;
    /* One byte more than the size shows the end; a pipe has no size. */
    size_t room = fstat(reading->descriptor, &status) == 0 && status.st_size
                      ? (size_t)status.st_size + 1
                      : 1 << 16;
    for (ssize_t got = 1; got && !reading->error;) {
        if (contents->length > reading->limit || room - 1 > reading->limit)
            reading->error = EFBIG;
        else if ((got = TEMP_FAILURE_RETRY(
                      read(reading->descriptor, text_reserve(contents, room), room))) < 0)
            reading->error = errno;
        else
            contents->bytes[contents->length += (size_t)got] = '\0';
        room = got > 0 && (size_t)got < room ? room - (size_t)got : 1 << 16;
    }
}

static int read_rest(int descriptor, size_t limit, Text *contents)
{
    Reading reading = {descriptor, limit, contents, 0};
    return arena_run(contents->arena, read_to_end, &reading) == ARENA_FINISHED ? reading.error
                                                                               : ENOMEM;
}

bool file_read_descriptor(int descriptor, size_t limit, Text *contents)
{
    return lseek(descriptor, 0, SEEK_SET) == 0 && !(errno = read_rest(descriptor, limit, contents));
}

bool file_read(const char *path, size_t limit, Text *contents)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    int error = read_rest(descriptor, limit, contents);
    close(descriptor);
    errno = error;
    return !error;
}

static bool write_and_close(int descriptor, const void *bytes, size_t length)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file)
        return false;
    bool written = !length || fwrite(bytes, length, 1, file) == 1;
    return fclose(file) == 0 && written;
}

int file_in_memory(const void *bytes, size_t length)
{
    int descriptor = memfd_create("oklc", MFD_CLOEXEC);
    if (descriptor < 0 || (write_and_close(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), bytes, length) &&
                           lseek(descriptor, 0, SEEK_SET) == 0))
        return descriptor;
    close(descriptor);
    return -1;
}

bool file_replace(const char *path, const void *bytes, size_t length, unsigned mode)
{
    char resolved[PATH_MAX], draft[PATH_MAX + 32];
    struct stat existing;
    if (stat(path, &existing) == 0) {
        /* Renaming onto a device, a pipe or a link would replace it instead of writing to it. */
        if (!S_ISREG(existing.st_mode))
            return write_and_close(open(path, O_WRONLY | O_CLOEXEC), bytes, length);
        if (realpath(path, resolved))
            path = resolved;
        mode = existing.st_mode & 0777;
    }
    unsigned long long unique;
    if (getentropy(&unique, sizeof unique) != 0)
        return false;
    snprintf(draft, sizeof draft, "%s.%016llx.tmp", path, unique);
    int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (write_and_close(descriptor, bytes, length) && rename(draft, path) == 0)
        return true;
    int error = errno;
    unlink(draft);
    errno = error;
    return false;
}
