/* build_id.c: which oklc this is. */
#include "build.h"

const char build_id[] = OKLC_BUILD_ID;

const char *oklc_version(void)
{
    return OKLC_VERSION;
}
