#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    FILE *file;
    size_t limit;
    Text *contents;
    int error;
} Reading;

static void read_to_end(void *context)
{
    Reading *reading = context;
    char block[16384];
    for (size_t got; !reading->error && (got = fread(block, 1, sizeof block, reading->file));) {
        text_add_bytes(reading->contents, block, got);
        if (reading->contents->length > reading->limit)
            reading->error = EFBIG;
    }
    if (ferror(reading->file))
        reading->error = errno;
}

bool file_read(const char *path, size_t limit, Text *contents)
{
    Reading reading = {.file = fopen(path, "rbe"), .limit = limit, .contents = contents};
    if (!reading.file)
        return false;
    if (arena_run(contents->arena, read_to_end, &reading) != ARENA_FINISHED)
        reading.error = ENOMEM;
    fclose(reading.file);
    errno = reading.error;
    return !reading.error;
}

static bool write_and_close(int descriptor, const void *bytes, size_t length)
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file)
        return false;
    bool written = !length || fwrite(bytes, length, 1, file) == 1;
    return fclose(file) == 0 && written;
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
