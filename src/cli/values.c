#include "cli/values.h"

#include "kernel.h"
#include "support/file.h"
#include "support/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_RANDOM_LIMIT = 128 };

static oklc_status read_number(const Parameter *parameter, const char *text, const char **end,
                               Scalar *number)
{
    char *stop;
    size_t length = strcspn(text, ",");
    int base = strchr("xX", text[strspn(text, "+-0")]) && length > 2 ? 16 : 10;
    errno = 0;
    *number = *text == '-' ? (Scalar){SCALAR_I64, {.i = strtoll(text, &stop, base)}}
                           : (Scalar){SCALAR_U64, {.u = strtoull(text, &stop, base)}};
    if (errno || stop != text + length || scalar_is_float(parameter->scalar))
        *number = (Scalar){SCALAR_F64, {.f = strtod(text, &stop)}};
    if (starts_with(text, "true") || starts_with(text, "false")) {
        *number = scalar_int(*text == 't');
        stop = strchr(text, 'e') + 1;
    }
    *end = stop;
    if (!length || stop != text + length)
        return fail(OKLC_BAD_ARGUMENT, "'%s': '%.*s' is not a number", parameter->name, (int)length,
                    text);
    if (!scalar_fits(*number, parameter->scalar))
        return fail(OKLC_BAD_ARGUMENT, "'%s': %.*s does not fit its type, %s", parameter->name,
                    (int)length, text, scalar_name(parameter->scalar));
    return OKLC_OK;
}

static oklc_status read_scalar(const Argument *argument, oklc_arg *arg)
{
    Scalar number;
    const char *end;
    TRY(read_number(argument->parameter, argument->text, &end, &number));
    if (*end)
        return fail(OKLC_BAD_ARGUMENT, "'%s' takes one number", argument->parameter->name);
    *arg = number.kind == SCALAR_F64   ? oklc_real(number.value.f)
           : number.kind == SCALAR_U64 ? oklc_unsigned(number.value.u)
                                       : oklc_signed(number.value.i);
    return OKLC_OK;
}

static Argument *argument_named(const Arguments *arguments, const char *word)
{
    size_t length = strcspn(word, "=");
    for (Argument *argument = arguments->items; argument < arguments->items + arguments->count;
         ++argument)
        if (strncmp(argument->parameter->name, word, length) == 0 &&
            !argument->parameter->name[length])
            return argument;
    return NULL;
}

oklc_status arguments_match(Arena *arena, const ModuleKernel *kernel, StringList words,
                            Arguments *arguments)
{
    int count = kernel->parameters.count;
    *arguments =
        (Arguments){(size_t)count, ARENA_ARRAY(arena, Argument, count),
                    ARENA_ARRAY(arena, oklc_arg, count), ARENA_ARRAY(arena, oklc_arg, count)};
    EACH_REF (parameter, kernel->parameters)
        arguments->items[parameter_at].parameter = parameter;
    EACH (word, words) {
        Argument *argument = argument_named(arguments, word);
        if (!argument || !strchr(word, '=')) {
            Suggestion suggestion = {
                .written = arena_printf(arena, "%.*s", (int)strcspn(word, "="), word)};
            EACH (parameter, kernel->parameters)
                suggestion_offer(&suggestion, parameter.name);
            return fail(OKLC_BAD_ARGUMENT, "%s has no parameter '%s'%s", kernel->name,
                        suggestion.written, suggestion_text(arena, &suggestion, ""));
        }
        argument->text = strchr(word, '=') + 1;
        if (argument->parameter->kind == PARAMETER_SCALAR)
            TRY(read_scalar(argument, &arguments->args[argument - arguments->items]));
    }
    return OKLC_OK;
}

/* SplitMix64, so that each element's value depends on nothing but the seed and its index. */
static uint64_t random_bits(uint64_t seed, uint64_t index)
{
    uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
    return bits ^ bits >> 31;
}

/* A real takes no more random bits than its type holds, so it never rounds up to 1. */
static void fill_randomly(const NpyArray *array, uint64_t seed, uint64_t limit)
{
    ScalarKind kind = array->kind;
    size_t size = scalar_size(kind);
    for (size_t i = 0; i < array->count; ++i) {
        uint64_t bits = random_bits(seed, i),
                 whole = (uint64_t)((unsigned __int128)bits * limit >> 64);
        char *element = (char *)array->data + i * size;
        if (kind == SCALAR_F32)
            *(float *)element = (float)(int32_t)(bits >> 40) * 0x1p-24F;
        else if (kind == SCALAR_F64)
            *(double *)element = (double)(int64_t)(bits >> 11) * 0x1p-53;
        else if (scalar_is_float(kind))
            scalar_store((Scalar){kind, {.f = (double)(bits >> 56) * 0x1p-8}}, element);
        else if (size == sizeof(uint32_t))
            *(uint32_t *)element = (uint32_t)whole;
        else if (size == 1)
            *element = (char)whole;
        else
            scalar_store((Scalar){kind, {.u = whole}}, element);
    }
}

static oklc_status allocate(oklc_device *host, Argument *argument, size_t count)
{
    argument->array = (NpyArray){
        .kind = argument->parameter->scalar, .rank = 1, .shape = {count}, .count = count};
    if (__builtin_mul_overflow(count, (size_t)max64(1, argument->parameter->size),
                               &argument->bytes))
        argument->bytes = SIZE_MAX;
    return oklc_alloc(host, argument->bytes, &argument->array.data);
}

static bool read_count(const char **text, uint64_t *count)
{
    char *end;
    if ((*text)[0] != ':' || (*text)[1] < '0' || (*text)[1] > '9')
        return false;
    *count = strtoull(*text + 1, &end, 10);
    *text = end;
    return true;
}

static oklc_status generate(oklc_device *host, Argument *argument)
{
    const Parameter *parameter = argument->parameter;
    const char *rest = strchr(argument->text, ':');
    bool is_random = starts_with(argument->text, "random:");
    uint64_t count, limit = parameter->scalar == SCALAR_BOOL ? 2 : DEFAULT_RANDOM_LIMIT;
    if (!read_count(&rest, &count) || (is_random && *rest && !read_count(&rest, &limit)) || *rest ||
        !limit)
        return fail(OKLC_BAD_ARGUMENT, "'%s': '%s' is none of zeros:N, iota:N and random:N[:LIMIT]",
                    parameter->name, argument->text);
    if (is_random && !scalar_is_float(parameter->scalar) &&
        !scalar_fits((Scalar){SCALAR_U64, {.u = limit - 1}}, parameter->scalar))
        return fail(OKLC_BAD_ARGUMENT, "'%s': the limit does not fit its type, %s", parameter->name,
                    scalar_name(parameter->scalar));
    TRY(allocate(host, argument, count));
    if (is_random)
        fill_randomly(&argument->array, hash_string((Hash){0}, parameter->name).low, limit);
    else if (starts_with(argument->text, "zeros:"))
        memset(argument->array.data, 0, argument->bytes);
    else
        for (size_t i = 0; i < count; ++i)
            scalar_store(scalar_convert((Scalar){SCALAR_U64, {.u = i}}, parameter->scalar),
                         (char *)argument->array.data + i * (size_t)parameter->size);
    return OKLC_OK;
}

static oklc_status read_list(oklc_device *host, Argument *argument)
{
    const Parameter *parameter = argument->parameter;
    const char *text = argument->text;
    size_t count = 1;
    if (!strchr(text, ','))
        return fail(
            OKLC_BAD_ARGUMENT,
            "'%s' is an array: give a list (1,2,3 or 7,), zeros:N, iota:N, random:N, F.npy or null",
            parameter->name);
    for (const char *at = text; *at; ++at)
        count += at[0] == ',' && at[1];
    TRY(allocate(host, argument, count));
    for (size_t i = 0; i < count; ++i, ++text) {
        Scalar number;
        TRY(read_number(parameter, text, &text, &number));
        scalar_store(scalar_convert(number, parameter->scalar),
                     (char *)argument->array.data + i * (size_t)parameter->size);
    }
    return OKLC_OK;
}

/* Whether every value of the one type is a value of the other. */
static bool widens(ScalarKind from, ScalarKind to)
{
    if (from == to || from == SCALAR_BOOL)
        return true;
    return scalar_size(to) > scalar_size(from) && to != SCALAR_BF16 &&
           (scalar_is_float(to) ||
            (!scalar_is_float(from) && (scalar_is_unsigned(from) || !scalar_is_unsigned(to))));
}

static oklc_status convert_file(oklc_device *host, Argument *argument, Arena *arena)
{
    const Parameter *parameter = argument->parameter;
    Text contents = {.arena = arena};
    NpyArray read;
    if (!file_read(argument->text, PTRDIFF_MAX, &contents))
        return fail(OKLC_BAD_ARGUMENT, "cannot read '%s': %m", argument->text);
    const char *problem = npy_decode(arena, contents.bytes, contents.length, &read);
    if (problem)
        return fail(OKLC_BAD_ARGUMENT, "cannot read '%s': %s", argument->text, problem);
    if (!widens(read.kind, parameter->scalar))
        return fail(OKLC_BAD_ARGUMENT, "'%s' holds %s, which does not fit '%s', an array of %s",
                    argument->text, npy_type_name(read.kind), parameter->name,
                    npy_type_name(parameter->scalar) ? npy_type_name(parameter->scalar)
                                                     : scalar_name(parameter->scalar));
    TRY(allocate(host, argument, read.count));
    argument->array.rank = read.rank;
    memcpy(argument->array.shape, read.shape, sizeof read.shape);
    if (read.kind == argument->array.kind)
        memcpy(argument->array.data, read.data, argument->bytes);
    else
        for (size_t i = 0; i < read.count; ++i)
            scalar_store(scalar_convert(
                             scalar_load(read.kind, (char *)read.data + i * scalar_size(read.kind)),
                             parameter->scalar),
                         (char *)argument->array.data + i * (size_t)parameter->size);
    return OKLC_OK;
}

static oklc_status make_array(Arena *arena, oklc_device *host, Argument *argument)
{
    const char *text = argument->text, *ending = strrchr(text, '.');
    if (starts_with(text, "zeros:"))
        return generate(host, argument);
    if (argument->parameter->scalar == SCALAR_NONE)
        return fail(OKLC_BAD_ARGUMENT,
                    "'%s' is not made of numbers of one type, so it takes only zeros:N",
                    argument->parameter->name);
    if (ending && strcmp(ending, ".npy") == 0)
        return convert_file(host, argument, arena);
    return starts_with(text, "iota:") || starts_with(text, "random:") ? generate(host, argument)
                                                                      : read_list(host, argument);
}

/* A host device works on the array where it was made. */
static oklc_status place_array(Arena *arena, oklc_device *device, Argument *argument)
{
    if (device->backend->target != TARGET_CUDA) {
        TRY(make_array(arena, device, argument));
        argument->memory = argument->array.data;
        return OKLC_OK;
    }
    oklc_device *host;
    TRY(oklc_device_open("cpu", &host));
    oklc_status status = make_array(arena, host, argument);
    status = status ? status : oklc_alloc(device, argument->bytes, &argument->memory);
    status = status ? status
                    : oklc_copy(device, argument->memory, argument->array.data, argument->bytes);
    argument->array.data = NULL;
    oklc_device_close(host);
    return status;
}

oklc_status arguments_make(Arena *arena, oklc_kernel *kernel, StringList words,
                           Arguments *arguments)
{
    Text missing = {.arena = arena};
    TRY(arguments_match(arena, kernel->plan, words, arguments));
    for (size_t i = 0; i < arguments->count; ++i)
        if (!arguments->items[i].text)
            text_printf(&missing, " %s=...", arguments->items[i].parameter->name);
    if (missing.length)
        return fail(OKLC_BAD_ARGUMENT, "%s also needs%s", kernel->plan->name, missing.bytes);
    for (size_t i = 0; i < arguments->count; ++i) {
        Argument *argument = &arguments->items[i];
        arguments->sized[i] = arguments->args[i];
        if (argument->parameter->kind == PARAMETER_SCALAR)
            continue;
        if (argument->text && strcmp(argument->text, "null") != 0)
            TRY(place_array(arena, kernel->device, argument));
        if (argument->parameter->kind == PARAMETER_STRUCT && argument->memory) {
            char *value = arena_alloc(arena, argument->bytes);
            TRY(oklc_copy(kernel->device, value, argument->memory, argument->bytes));
            argument->memory = value;
        }
        arguments->sized[i] = oklc_bytes(argument->memory, argument->bytes);
        arguments->args[i] = argument->parameter->kind == PARAMETER_STRUCT
                                 ? arguments->sized[i]
                                 : oklc_pointer(argument->memory);
    }
    return OKLC_OK;
}

oklc_status arguments_find_array(const Arguments *arguments, const char *name, Argument **found)
{
    *found = argument_named(arguments, name);
    if (!*found || (*found)->parameter->kind != PARAMETER_POINTER ||
        (*found)->parameter->scalar == SCALAR_NONE)
        return fail(OKLC_BAD_ARGUMENT, "the kernel has no array of numbers named '%.*s'",
                    (int)strcspn(name, "="), name);
    return OKLC_OK;
}

enum { LONGEST_NUMBER = 40 };

static void format_scalar(Scalar scalar, char text[static LONGEST_NUMBER])
{
    if (!scalar_is_float(scalar.kind)) {
        snprintf(text, LONGEST_NUMBER, scalar.kind == SCALAR_U64 ? "%llu" : "%lld",
                 (long long)scalar.value.i);
        return;
    }
    bool is_whole = fabs(scalar.value.f) < 1e15 && scalar.value.f == trunc(scalar.value.f);
    for (int digits = is_whole || scalar.kind == SCALAR_F64 ? 15
                      : scalar.kind == SCALAR_F32           ? 6
                                                            : 3;
         digits <= 17; ++digits) {
        snprintf(text, LONGEST_NUMBER, "%.*g", digits, scalar.value.f);
        if (scalar_convert((Scalar){SCALAR_F64, {.f = strtod(text, NULL)}}, scalar.kind).value.f ==
            scalar.value.f)
            break;
    }
}

oklc_status argument_print(oklc_device *device, const Argument *argument, Text *out)
{
    char *data = arena_alloc(out->arena, argument->bytes), text[1 + LONGEST_NUMBER] = " ";
    TRY(oklc_copy(device, data, argument->memory, argument->bytes));
    text_printf(out, "%s =", argument->parameter->name);
    for (size_t at = 0; at < argument->bytes; at += (size_t)argument->parameter->size) {
        format_scalar(scalar_load(argument->array.kind, data + at), text + 1);
        text_add(out, text);
    }
    return OKLC_OK;
}
