/* unit.h: what every phase of one compilation shares: memory, names, sources and diagnostics. */
#ifndef OKLC_SUPPORT_UNIT_H
#define OKLC_SUPPORT_UNIT_H
#include "support/map.h"
#include "support/text.h"

#include <stdint.h>

/* One spelling, stored once, so names compare by address. */
typedef struct Name {
    const char *text;
    int length;
    int grammar_token;       /* for keywords and punctuators */
    struct Macro *macro;     /* what it stands for in the preprocessor now */
    struct Binding *binding; /* and in the parser */
    struct Symbol *external; /* and where nothing declares it */
    struct Symbol *builtin;  /* and in generated code */
    struct Name *next;
} Name;

/* A place in the sources. The zeroed Span is nowhere: the mark of generated code. */
typedef struct {
    uint32_t offset;    /* into all sources laid end to end */
    uint32_t expansion; /* 1 + its index in Unit.expansions when a macro's body put it here */
} Span;

typedef struct {
    const Name *macro;
    Span use;
} Expansion;

typedef struct {
    Arena *arena;
    Arena *scratch; /* for analyses: each pass borrows from it, and returns only trees */
    struct {
        Name **buckets;
        size_t count, capacity;
    } names;
    LIST(struct Source *) sources;
    LIST(Expansion) expansions;
    Text diagnostics;
    Map reported;
    int errors, warnings;
    bool warnings_are_errors, hide_warnings, hiding_notes;
    Span span;                        /* given to nodes as they are built */
    const struct Expr *small_ints[8]; /* the latest of each, for use again at the same span */
    Map templates;                    /* the tokens of each piece of quoted code */
} Unit;

Unit *unit_new(Arena *arena);
Name *intern_bytes(Unit *unit, const char *bytes, size_t length);
Name *intern(Unit *unit, const char *string);

#endif
