/* preprocess.h: C's preprocessor, with OKL's ways of spelling attributes and directives. */
#ifndef OKLC_PREPROCESS_PREPROCESS_H
#define OKLC_PREPROCESS_PREPROCESS_H
#include "preprocess/token.h"

typedef struct {
    const char *path;
    const char *text;   /* NULL: read `path` */
    StringList defines; /* NAME, NAME=VALUE or NAME(a)=VALUE */
    StringList include_paths;
    StringList includes; /* files read before the source */
    StringList headers;  /* texts read before the source */
    const char *mode;    /* OKL_MODE */
} Input;

typedef struct {
    TokenList tokens; /* ends with TOKEN_END */
    StringList files; /* every file that was read */
} Preprocessed;

/* The result lives in the unit's arena. Problems become diagnostics. */
Preprocessed preprocess(Unit *unit, const Input *input);

#endif
