#include "build.h"

#include "cache.h"
#include "devices/backend.h"
#include "support/numbers.h"
#include "support/source.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena arena;
    const oklc_source *source;
    oklc_status (*job)(OpenSource *, void *context);
    void *context;
    Unit *unit;
    oklc_status status;
    const char *message;
} SourceTask;

static StringList list_of(Arena *arena, const char *const *strings)
{
    StringList list = {0};
    for (; strings && *strings; ++strings)
        PUSH(arena, list, *strings);
    return list;
}

static Hash hash_tokens(Arena *arena, TokenList tokens)
{
    Text spellings = {.arena = arena};
    EACH (token, tokens)
        text_add_bytes(&spellings, token.name->text, (size_t)token.name->length + 1);
    return hash_of(spellings.bytes, spellings.length);
}

static void run_source_task(void *context)
{
    SourceTask *task = context;
    const oklc_source *source = task->source;
    Arena *arena = &task->arena;
    Unit *unit = task->unit = unit_new(arena);
    unit->warnings_are_errors = source->warnings_are_errors;
    /* Every device sees the same macros, so that each runs the same program. */
    Input input = {.path = source->path ? source->path : "<string>",
                   .text = source->text,
                   .defines = list_of(arena, source->defines),
                   .include_paths = list_of(arena, source->include_paths),
                   .includes = list_of(arena, source->includes),
                   .mode = "CUDA"};
    OpenSource open = {.unit = unit,
                       .tokens = preprocess(unit, &input).tokens,
                       .options = {.kernel = source->kernel,
                                   .layouts = source->layout,
                                   .is_tuned = !source->is_direct,
                                   .omits_barriers = source->omits_barriers}};
    if (unit->errors)
        arena_abandon(arena);
    open.contents =
        hash_more(hash_tokens(arena, open.tokens), &open.options.omits_barriers, sizeof(bool));
    task->status = task->job(&open, task->context);
    task->message = arena_printf(arena, "%s", oklc_last_error());
}

oklc_status with_source(const oklc_source *source, oklc_status (*job)(OpenSource *, void *context),
                        void *context)
{
    REQUIRE(source);
    if (!source->path && !source->text)
        return fail(OKLC_BAD_ARGUMENT, "the source has neither a path nor a text");
    SourceTask task = {.source = source, .job = job, .context = context};
    switch (run_on_deep_stack(&task.arena, run_source_task, &task)) {
    case ARENA_FINISHED:
        if (task.status != OKLC_OK)
            set_last_error("%s", task.message);
        break;
    case ARENA_ABANDONED:
        task.status = fail(OKLC_BAD_SOURCE, "%.*s", (int)task.unit->diagnostics.length - 1,
                           task.unit->diagnostics.bytes);
        break;
    case ARENA_EXHAUSTED:
        task.status = out_of_memory();
    }
    arena_free(&task.arena);
    return task.status;
}

Hash tuning_key(const OpenSource *open, const char *kernel, const char *device_description)
{
    return hash_string(hash_string(open->contents, kernel ? kernel : ""), device_description);
}

typedef struct {
    const oklc_source *source;
    BuildOptions options;
    Target target;
    const Toolchain *toolchain;
    void *bytes;
    size_t size;
} Build;

/* Line numbers and warnings are part of a module, so the files' paths and whole texts count. */
static Hash module_key(const Build *build, const OpenSource *open, const char *toolchain)
{
    const CompileOptions *options = &open->options;
    Hash key = hash_string(open->contents,
                           arena_printf(open->unit->arena, "%s %s %s %d%d%d %s", build_id,
                                        toolchain, build->options.architecture, options->is_tuned,
                                        options->is_watched, open->unit->warnings_are_errors,
                                        options->layouts ? options->layouts : "auto"));
    EACH (source, open->unit->sources)
        key = hash_more(hash_string(key, source->path), source->written, source->written_length);
    return key;
}

static oklc_status require_one_kernel(Arena *arena, const Build *build, const Module *module)
{
    if (!build->options.needs_one_kernel || module_find(module, build->source->kernel))
        return OKLC_OK;
    return fail(OKLC_BAD_ARGUMENT, "the source has several kernels, so name one of %s",
                module_kernel_names(arena, module));
}

/* A kernel may also be in the module that was built from its whole file. */
static bool find_in_cache(const Build *build, Hash key, Text *encoded)
{
    const char *kernel = build->source->kernel;
    Module module;
    return (cache_read(CACHE_MODULE, hash_string(key, kernel ? kernel : ""), encoded) ||
            (kernel && build->options.needs_one_kernel &&
             cache_read(CACHE_MODULE, hash_string(key, ""), encoded))) &&
           !module_decode(encoded->arena, encoded->bytes, encoded->length, &module) &&
           (!build->options.needs_one_kernel || module_find(&module, kernel));
}

/* Deals the entries out to `count` sources, starting with the one that large launches take. */
static StringList print_parts(Unit *unit, LoweredList kernels, Module *module, int count,
                              bool *has_state)
{
    StringList sources = {0};
    for (int part = 0; part < count; ++part) {
        LoweredList share = {0};
        int dealt = 0;
        EACH (kernel, kernels) {
            Lowered own = {.symbol = kernel.symbol};
            for (int i = kernel.entries.count; i--;) {
                if (dealt++ % count != part)
                    continue;
                PUSH(unit->arena, own.entries, kernel.entries.items[i]);
                module->kernels.items[kernel_at].entries.items[i].image = part;
            }
            PUSH(unit->arena, share, own);
        }
        PUSH(
            unit->arena, sources,
            print_source(unit, share, (PrintOptions){.has_state = has_state, .marks_lines = true}));
    }
    return sources;
}

/* NVRTC takes most of a build's time and uses one processor, so the entries are compiled apart,
 * unless a variable ties them together. */
static StringList print_sources(const Build *build, Unit *unit, LoweredList kernels, Module *module)
{
    enum { MOST_PARTS = 8 };
    int entries = 0, threads = build->options.threads ? build->options.threads : processor_count();
    bool has_state = false;
    EACH (kernel, kernels)
        entries += kernel.entries.count;
    int count = build->target == TARGET_CUDA
                    ? (int)max64(1, min64(entries, min64(threads, MOST_PARTS)))
                    : 1;
    StringList sources = print_parts(unit, kernels, module, count, &has_state);
    return count > 1 && has_state ? print_parts(unit, kernels, module, 1, NULL) : sources;
}

static oklc_status compile_module(const Build *build, OpenSource *open, Text *encoded)
{
    Unit *unit = open->unit;
    Compiled compiled = compile(unit, open->tokens, &open->options);
    Module module = {.target = build->target, .architecture = build->options.architecture};
    EACH_REF (kernel, compiled.kernels)
        PUSH(unit->arena, module.kernels, plan_kernel(unit, kernel));
    TRY(require_one_kernel(unit->arena, build, &module));
    StringList sources = print_sources(build, unit, compiled.kernels, &module);
    if (unit->errors)
        arena_abandon(unit->arena);
    module.warnings = text_string(&unit->diagnostics);
    TRY(build->toolchain->build(unit, sources, &module));
    *encoded = module_encode(unit->arena, &module);
    return OKLC_OK;
}

static oklc_status find_or_compile(OpenSource *open, void *context)
{
    Build *build = context;
    const oklc_source *source = build->source;
    const char *toolchain, *device = build->options.device_description;
    Text tuning = {.arena = open->unit->arena}, encoded = tuning;
    TRY(build->toolchain->identify(&toolchain));
    open->options.target = build->target;
    open->options.is_watched = build->options.is_watched;
    if (device && !source->layout && !source->is_direct && !source->bypasses_cache &&
        cache_read(CACHE_TUNING, tuning_key(open, source->kernel, device), &tuning)) {
        open->options.layouts = tuning.bytes;
        open->options.layouts_are_advice = true;
    }
    Hash key = module_key(build, open, toolchain);
    if (source->bypasses_cache || !find_in_cache(build, key, &encoded)) {
        TRY(compile_module(build, open, &encoded));
        if (!source->bypasses_cache)
            cache_write(encoded.arena, CACHE_MODULE,
                        hash_string(key, source->kernel ? source->kernel : ""), encoded.bytes,
                        encoded.length);
    }
    build->size = encoded.length;
    if (!(build->bytes = malloc(encoded.length)))
        return out_of_memory();
    memcpy(build->bytes, encoded.bytes, encoded.length);
    return OKLC_OK;
}

oklc_status build_module(const oklc_source *source, BuildOptions options, void **bytes,
                         size_t *size)
{
    Build build = {.source = source, .options = options, .toolchain = &host_toolchain};
    if (starts_with(options.architecture, "sm_")) {
        build.target = TARGET_CUDA;
        build.toolchain = &nvrtc_toolchain;
    } else if (starts_with(options.architecture, "cpu:")) {
        build.target = TARGET_CPU;
    } else if (starts_with(options.architecture, "sim:")) {
        build.target = TARGET_SIM;
    } else {
        return fail(OKLC_BAD_ARGUMENT, "'%s' is not an architecture such as sm_90",
                    options.architecture);
    }
    oklc_status status = with_source(source, find_or_compile, &build);
    if (status != OKLC_OK) {
        free(build.bytes);
        return status;
    }
    *bytes = build.bytes;
    *size = build.size;
    return OKLC_OK;
}
