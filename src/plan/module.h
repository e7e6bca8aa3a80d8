/* module.h: compiled kernels, complete in themselves: what each takes, the plan that stands for its
 * host code, and the device's code. A cache entry and a bundle are each one encoded module. */
#ifndef OKLC_PLAN_MODULE_H
#define OKLC_PLAN_MODULE_H
#include "support/scalar.h"
#include "support/text.h"

enum { MODULE_FORMAT_VERSION = 1 };

/* The format stores the numbers of all these enums. */
typedef enum { TARGET_CUDA, TARGET_CPU, TARGET_SIM, TARGET_COUNT } Target;
typedef enum {
    PARAMETER_SCALAR,
    PARAMETER_POINTER,
    PARAMETER_STRUCT,
    PARAMETER_KIND_COUNT
} ParameterKind;

typedef enum {
    STEP_CONSTANT, /* slot = the value of `kind` whose halves are a and b */
    STEP_ARGUMENT, /* slot = the `kind` at byte b of argument a */
    STEP_CONVERT,  /* slot = a as `kind` */
    STEP_APPLY,    /* slot = a op b, with the operator in `kind` */
    STEP_CALL,     /* slot = function `kind` of a and b */
    STEP_JUMP,     /* to step a */
    STEP_BRANCH,   /* to step a unless slot */
    STEP_REQUIRE,  /* fails with message a unless slot */
    STEP_PASS,     /* slot is argument a of the next launch */
    STEP_LAUNCH,   /* entry a, with its grid and block in six slots */
    STEP_COUNT,
} StepKind;

typedef struct {
    int step, kind, slot, a, b;
} Step;

typedef struct {
    const char *name;
    int kind;
    int scalar; /* its own, or that of what it points to */
    int size;   /* likewise; 0 for void */
    int is_const;
} Parameter;

typedef struct {
    const char *symbol, *layout;
    int image;
    int parameter_count; /* not counting scratch */
    int dynamic_shared_bytes, scratch_bytes, follows_early, is_serial;
} ModuleEntry;

typedef struct {
    const char *name;
    LIST(Parameter) parameters;
    LIST(ModuleEntry) entries;
    LIST(Step) steps;
    StringList messages;
    int slot_count;
    int argument_count; /* the most that any entry takes */
} ModuleKernel;

/* A cubin, PTX or a shared object. A NUL follows it. */
typedef struct {
    const char *bytes;
    int size;
} Image;

typedef struct {
    int target;
    const char *architecture; /* sm_90, or what the host's code needs */
    const char *warnings;
    LIST(ModuleKernel) kernels;
    LIST(Image) images; /* several can be compiled at once */
} Module;

Text module_encode(Arena *arena, const Module *module);
/* NULL, or why the bytes are no module. The module points into them. */
const char *module_decode(Arena *arena, const void *bytes, size_t size, Module *module);
/* The only kernel if `name` is NULL. */
const ModuleKernel *module_find(const Module *module, const char *name);
const char *module_kernel_names(Arena *arena, const Module *module);

#endif
