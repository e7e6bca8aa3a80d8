/* properties.h: OCCA's kernel properties. They are JSON with optional quotes, which YAML covers. */
#ifndef OKLC_CLI_PROPERTIES_H
#define OKLC_CLI_PROPERTIES_H
#include "cli/commands.h"

/* Properties that do not concern a translation are passed over. */
oklc_status apply_properties(Arena *arena, const char *json, Request *request);

#endif
