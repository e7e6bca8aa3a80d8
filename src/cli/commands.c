#include "cli/commands.h"

#include "support/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

Request request_of(const Options *options, bool is_tuned_by_default)
{
    return (Request){
        {.path = options->file,
         .defines = options->defines,
         .include_paths = options->include_paths,
         .includes = options->includes,
         .mode = "CUDA"},
        {.kernel = options->kernel,
         .layouts = options->layout,
         .is_tuned = options->level ? strcmp(options->level, "-O2") == 0 : is_tuned_by_default,
         .normalise.numbers_outermost_first =
             options->dim_order && strcmp(options->dim_order, "outermost") == 0}};
}

oklc_status write_output(const Options *options, const char *path, const void *bytes, size_t size)
{
    struct stat source, target;
    if (strcmp(path, "-") == 0) {
        fwrite(bytes, 1, size, stdout);
        return OKLC_OK;
    }
    if (stat(path, &target) == 0 && S_ISREG(target.st_mode) && stat(options->file, &source) == 0 &&
        source.st_dev == target.st_dev && source.st_ino == target.st_ino)
        return fail(OKLC_FAILED, "'%s' is the source, and would be overwritten", path);
    return file_replace(path, bytes, size, 0666) ? OKLC_OK
                                                 : fail(OKLC_FAILED, "cannot write '%s': %m", path);
}
