/* file.h: whole files in and out. On failure these return false and leave errno set. */
#ifndef OKLC_SUPPORT_FILE_H
#define OKLC_SUPPORT_FILE_H
#include "support/text.h"

/* Appends the file to `contents`. Fails with EFBIG past `limit` bytes. */
bool file_read(const char *path, size_t limit, Text *contents);

/* The same from the start of an open file, which stays open. */
bool file_read_descriptor(int descriptor, size_t limit, Text *contents);
/* An open file with no name, or -1. */
int file_in_memory(const void *bytes, size_t length);

/* Readers see the old contents or the new, never a part; a failure leaves the old. */
bool file_replace(const char *path, const void *bytes, size_t length, unsigned mode);

#endif
