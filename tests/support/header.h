/* header.h: the `// key: value` comments with which a kernel file describes its own test.
 *
 *   // args: n=1000 x=random:1000    as for `oklc run`
 *   // flags: -DT=float -Iinclude    folders are relative to the file
 *   // kernel: name                  if the file has several */
#ifndef OKLC_TESTS_SUPPORT_HEADER_H
#define OKLC_TESTS_SUPPORT_HEADER_H
#include "oklc.h"
#include "support/text.h"

typedef struct {
    const char *name; /* the file's, with no folder or extension */
    const char *text;
    oklc_source source;
} KernelFile;

/* Ends the program if the file cannot be read. */
KernelFile kernel_file_read(Arena *arena, const char *path);
/* The rest of each line with that key. */
StringList header_lines(Arena *arena, const KernelFile *file, const char *key);
StringList header_words(Arena *arena, const KernelFile *file, const char *key);
/* 0 if there is no such line. */
double header_number(Arena *arena, const KernelFile *file, const char *key);

#endif
