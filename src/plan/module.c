/* module.c: the format. After "OKLC" come its version and a checksum of all that follows. Integers
 * take four bytes, lowest first; bytes and lists follow their length; strings end in a NUL. */
#include "plan/module.h"

#include "support/hash.h"
#include "support/limits.h"
#include "support/mathematics.h"

#include <string.h>

enum { CHECKSUM_AT = 8, HEADER_SIZE = CHECKSUM_AT + sizeof(Hash) };

/* One description of the format serves for both directions. */
typedef struct {
    Text out;
    const char *next, *end; /* set when reading */
    bool is_damaged;
} Codec;

static void code_int(Codec *codec, int *value, int least, int most)
{
    if (!codec->next) {
        text_add_bytes(&codec->out, value, sizeof *value);
        return;
    }
    codec->is_damaged |= codec->end - codec->next < (ptrdiff_t)sizeof *value;
    if (!codec->is_damaged)
        memcpy(value, codec->next, sizeof *value);
    codec->is_damaged |= *value < least || *value > most;
    if (codec->is_damaged)
        *value = 0;
    else
        codec->next += sizeof *value;
}

static void code_bytes(Codec *codec, const char **bytes, int *size)
{
    code_int(codec, size, 0, INT32_MAX - 1);
    if (!codec->next) {
        text_add_bytes(&codec->out, *bytes, (size_t)*size);
        text_add_bytes(&codec->out, "", 1);
        return;
    }
    codec->is_damaged |= codec->end - codec->next <= *size || codec->next[*size];
    *bytes = codec->is_damaged ? "" : codec->next;
    if (!codec->is_damaged)
        codec->next += *size + 1;
}

static void code_string(Codec *codec, const char **string)
{
    int length = *string ? (int)strlen(*string) : 0;
    code_bytes(codec, string, &length);
}

/* Each item takes at least four bytes, which bounds what a damaged count can allocate. */
#define CODE_EACH(item, codec, list)                                                               \
    code_int(codec, &(list).count, 0,                                                              \
             (codec)->next ? (int)(((codec)->end - (codec)->next) / 4) : INT32_MAX);               \
    if ((codec)->next)                                                                             \
        (list).items =                                                                             \
            arena_alloc((codec)->out.arena, (size_t)(list).count * sizeof *(list).items);          \
    EACH_REF (item, list)

static bool step_is_valid(const ModuleKernel *kernel, Step step)
{
    bool a_is_slot = step.a >= 0 && step.a < kernel->slot_count,
         b_is_slot = step.b >= 0 && step.b < kernel->slot_count;
    switch ((StepKind)step.step) {
    case STEP_CONSTANT:
        return step.kind < SCALAR_NONE;
    case STEP_ARGUMENT: {
        if (step.kind >= SCALAR_NONE || step.a < 0 || step.a >= kernel->parameters.count)
            return false;
        Parameter parameter = kernel->parameters.items[step.a];
        return step.b >= 0 && step.b <= (parameter.kind == PARAMETER_STRUCT ? parameter.size : 8) -
                                            (int)scalar_size(step.kind);
    }
    case STEP_CONVERT:
        return step.kind < SCALAR_NONE && a_is_slot;
    case STEP_APPLY:
        return step.kind < OPERATOR_COUNT && a_is_slot && b_is_slot;
    case STEP_CALL:
        return step.kind < host_function_count() && a_is_slot && b_is_slot;
    case STEP_JUMP:
    case STEP_BRANCH:
        return step.a >= 0 && step.a <= kernel->steps.count;
    case STEP_REQUIRE:
        return step.a >= 0 && step.a < kernel->messages.count;
    case STEP_PASS:
        return step.a >= 0 && step.a < kernel->argument_count;
    case STEP_LAUNCH:
        return step.a >= 0 && step.a < kernel->entries.count && step.slot + 6 <= kernel->slot_count;
    case STEP_COUNT:
        break;
    }
    return false;
}

static void code_kernel(Codec *codec, ModuleKernel *kernel, int image_count)
{
    code_string(codec, &kernel->name);
    code_int(codec, &kernel->slot_count, 1, MAX_HOST_SLOTS);
    code_int(codec, &kernel->argument_count, 0, MAX_ARGUMENTS);
    CODE_EACH (parameter, codec, kernel->parameters) {
        code_string(codec, &parameter->name);
        code_int(codec, &parameter->kind, 0, PARAMETER_KIND_COUNT - 1);
        code_int(codec, &parameter->scalar, 0, SCALAR_NONE - (parameter->kind == PARAMETER_SCALAR));
        code_int(codec, &parameter->size, 0, MAX_OBJECT_BYTES);
        code_int(codec, &parameter->is_const, 0, 1);
    }
    codec->is_damaged |= kernel->parameters.count > kernel->argument_count;
    CODE_EACH (entry, codec, kernel->entries) {
        code_string(codec, &entry->symbol);
        code_string(codec, &entry->layout);
        code_int(codec, &entry->image, 0, image_count - 1);
        code_int(codec, &entry->parameter_count, 0, kernel->argument_count);
        code_int(codec, &entry->dynamic_shared_bytes, 0, INT32_MAX);
        code_int(codec, &entry->scratch_bytes, 0, INT32_MAX);
        code_int(codec, &entry->follows_early, 0, 1);
        code_int(codec, &entry->is_serial, 0, 1);
    }
    CODE_EACH (message, codec, kernel->messages)
        code_string(codec, message);
    CODE_EACH (step, codec, kernel->steps) {
        code_int(codec, &step->step, 0, STEP_COUNT - 1);
        code_int(codec, &step->kind, 0, INT32_MAX);
        code_int(codec, &step->slot, 0, kernel->slot_count - 1);
        code_int(codec, &step->a, INT32_MIN, INT32_MAX);
        code_int(codec, &step->b, INT32_MIN, INT32_MAX);
        codec->is_damaged = codec->is_damaged || !step_is_valid(kernel, *step);
    }
}

static void code_module(Codec *codec, Module *module)
{
    code_int(codec, &module->target, 0, TARGET_COUNT - 1);
    code_string(codec, &module->architecture);
    code_string(codec, &module->warnings);
    CODE_EACH (image, codec, module->images)
        code_bytes(codec, &image->bytes, &image->size);
    codec->is_damaged |=
        !module->images.count || (module->target != TARGET_CUDA && module->images.count > 1);
    CODE_EACH (kernel, codec, module->kernels)
        code_kernel(codec, kernel, module->images.count);
}

Text module_encode(Arena *arena, const Module *module)
{
    Codec codec = {.out.arena = arena};
    Module copy = *module;
    Hash checksum = {0};
    text_add(&codec.out, "OKLC");
    code_int(&codec, &(int){MODULE_FORMAT_VERSION}, 0, 0);
    text_add_bytes(&codec.out, &checksum, sizeof checksum);
    code_module(&codec, &copy);
    checksum = hash_of(codec.out.bytes + HEADER_SIZE, codec.out.length - HEADER_SIZE);
    memcpy(codec.out.bytes + CHECKSUM_AT, &checksum, sizeof checksum);
    return codec.out;
}

const char *module_decode(Arena *arena, const void *bytes, size_t size, Module *module)
{
    const char *start = bytes;
    int version;
    if (size < HEADER_SIZE || size > INT32_MAX || memcmp(start, "OKLC", 4) != 0)
        return "it is not an oklc bundle";
    memcpy(&version, start + 4, sizeof version);
    if (version != MODULE_FORMAT_VERSION)
        return arena_printf(arena, "it has format version %d, and this oklc reads version %d",
                            version, MODULE_FORMAT_VERSION);
    Hash checksum = hash_of(start + HEADER_SIZE, size - HEADER_SIZE);
    if (memcmp(&checksum, start + CHECKSUM_AT, sizeof checksum) != 0)
        return "it is damaged or cut short: its checksum does not match";
    Codec codec = {.out.arena = arena, .next = start + HEADER_SIZE, .end = start + size};
    *module = (Module){0};
    code_module(&codec, module);
    return codec.is_damaged || codec.next != codec.end ? "it is damaged: its contents make no sense"
                                                       : NULL;
}

const ModuleKernel *module_find(const Module *module, const char *name)
{
    EACH_REF (kernel, module->kernels)
        if (name ? strcmp(kernel->name, name) == 0 : module->kernels.count == 1)
            return kernel;
    return NULL;
}

const char *module_kernel_names(Arena *arena, const Module *module)
{
    Text names = {.arena = arena};
    EACH_REF (kernel, module->kernels)
        text_printf(&names, "%s%s", kernel_at ? ", " : "", kernel->name);
    return text_string(&names);
}
