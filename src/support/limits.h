/* limits.h: how large an input may be. oklc(1) states each of these. */
#ifndef OKLC_SUPPORT_LIMITS_H
#define OKLC_SUPPORT_LIMITS_H
enum {
    MAX_SOURCE_BYTES = 64 << 20, /* all files of one compilation together */
    MAX_TOKENS = 4 << 20,        /* after preprocessing */
    MAX_MACRO_TOKENS = 4 << 20,  /* made while expanding macros */
    MAX_INCLUDE_DEPTH = 200,
    MAX_INCLUDES = 50000,
    MAX_MACRO_NESTING = 256, /* calls within the arguments of calls */
    MAX_EXPR_DEPTH = 4096,
    MAX_STMT_DEPTH = 1024,
    MAX_TYPE_DEPTH = 64,
    MAX_OBJECT_BYTES = 1 << 30,
    MAX_INNER_EXTENT = 1 << 16, /* of a loop whose iterations each keep @exclusive values */
    MAX_CALL_DEPTH = 256,
    MAX_SHARING_ROUNDS = 64, /* in which a shared local makes one that is set earlier shared too */
    MAX_INLINED_NODES = 1 << 18, /* statements copied from helpers into one kernel */
    MAX_HOST_INSTRUCTIONS = 1 << 20,
    MAX_HOST_SLOTS = 4096,
    MAX_ARGUMENTS = 2048,
    MAX_ERRORS = 20,
    MAX_WARNINGS = 100,
};

#endif
