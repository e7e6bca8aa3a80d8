/* file.h: whole files in and out. On failure these return false and leave errno set. */
#ifndef OKLC_SUPPORT_FILE_H
#define OKLC_SUPPORT_FILE_H
#include "support/text.h"

/* Appends the file to `contents`. Fails with EFBIG past `limit` bytes. */
bool file_read(const char *path, size_t limit, Text *contents);

/* Readers see the old contents or the new, never a part; a failure leaves the old. */
bool file_replace(const char *path, const void *bytes, size_t length, unsigned mode);

#endif
