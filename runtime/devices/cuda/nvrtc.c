/* nvrtc.c: NVIDIA's run-time compiler, loaded when first needed. It never starts the driver. */
#include "devices/backend.h"
#include "devices/cuda/driver.h"
#include "support/thread.h"

#include <dlfcn.h>
#include <limits.h>
#include <nvrtc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// clang-format off
#define NVRTC_FUNCTIONS(X) \
    X(nvrtcVersion) X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) \
    X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

enum { OLDEST_MAJOR = 12, NEWEST_MAJOR = 13 };

#define NVRTC_MEMBER(name) __typeof__(name) *name;
static struct {
    NVRTC_FUNCTIONS(NVRTC_MEMBER)
    int version;       /* such as 1209 */
    char identity[80]; /* empty if none was found */
} nvrtc;

static bool try_library(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    bool is_whole = library != NULL;
#define FIND(name) is_whole = is_whole && (nvrtc.name = (__typeof__(name) *)dlsym(library, #name));
    NVRTC_FUNCTIONS(FIND)
    int major, minor;
    Dl_info place;
    struct stat file;
    if (!is_whole || nvrtc.nvrtcVersion(&major, &minor) != NVRTC_SUCCESS ||
        !dladdr((void *)nvrtc.nvrtcVersion, &place) || stat(place.dli_fname, &file) != 0)
        return false;
    /* NVRTC asks for its built-ins by name alone, which fails off the loader's path unless they are
     * loaded. */
    char builtins[PATH_MAX];
    const char *slash = strrchr(place.dli_fname, '/');
    snprintf(builtins, sizeof builtins, "%.*slibnvrtc-builtins.so.%d.%d",
             slash ? (int)(slash + 1 - place.dli_fname) : 0, place.dli_fname, major, minor);
    dlopen(builtins, RTLD_LAZY | RTLD_LOCAL);
    /* The size tells the patch releases of one version apart. */
    nvrtc.version = 100 * major + minor;
    snprintf(nvrtc.identity, sizeof nvrtc.identity, "NVRTC %d.%d (%lld bytes)", major, minor,
             (long long)file.st_size);
    return true;
}

static void load(void)
{
    const char *named = getenv("OKLC_NVRTC"), *home = getenv("CUDA_HOME");
    if (named && *named) {
        try_library(named);
        return;
    }
    const char *const folders[][2] = {{"", ""},
                                      {home, "/lib64/"},
                                      {home, "/lib/"},
                                      {OKLC_CUDA_LIB, "/"},
                                      {"/usr/local/cuda", "/lib64/"}};
    /* A driver cannot run the code of a later major version. */
    int newest = driver_version() ? driver_version() / 1000 : NEWEST_MAJOR;
    for (int major = newest; major >= OLDEST_MAJOR; --major) {
        for (int i = 0; i < COUNT_OF(folders); ++i) {
            char path[PATH_MAX];
            if (folders[i][0] &&
                snprintf(path, sizeof path, "%s%slibnvrtc.so.%d", folders[i][0], folders[i][1],
                         major) < PATH_MAX &&
                try_library(path))
                return;
        }
    }
}

static oklc_status identify(const char **identity)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    *identity = nvrtc.identity;
    return **identity
               ? OKLC_OK
               : fail(OKLC_UNAVAILABLE, "cannot find an NVRTC that suits the driver; set CUDA_HOME "
                                        "to a CUDA toolkit, or OKLC_NVRTC to its libnvrtc.so");
}

/* A GPU that is newer than NVRTC gets PTX for the newest that it knows. */
static oklc_status choose_architecture(Arena *arena, const char *wanted, const char **chosen)
{
    char *suffix;
    long number = strtol(wanted + strlen("sm_"), &suffix, 10);
    int count = 0;
    nvrtc.nvrtcGetNumSupportedArchs(&count);
    int *known = ARENA_ARRAY(arena, int, count + 1);
    nvrtc.nvrtcGetSupportedArchs(known);
    Text names = {.arena = arena};
    *chosen = NULL;
    for (int i = 0; i < count; ++i) {
        text_printf(&names, " sm_%d", known[i]);
        if (known[i] == number && (!*suffix || is_one_of(suffix, "a f")))
            *chosen = wanted;
    }
    if (count && number > known[count - 1] && !*suffix)
        *chosen = arena_printf(arena, "compute_%d", known[count - 1]);
    return *chosen ? OKLC_OK
                   : fail(OKLC_BAD_ARGUMENT, "this NVRTC does not know '%s'; it knows%s", wanted,
                          text_string(&names));
}

/* NVRTC writes path(line): where other compilers, and editors, have path:line:. */
static const char *with_usual_locations(Arena *arena, const char *log)
{
    Text out = {.arena = arena};
    for (const char *close; (close = strstr(log, "): ")); log = close + 1) {
        const char *digits = close;
        while (digits > log && digits[-1] >= '0' && digits[-1] <= '9')
            --digits;
        if (digits > log && digits < close && digits[-1] == '(')
            text_printf(&out, "%.*s:%.*s", (int)(digits - 1 - log), log, (int)(close - digits),
                        digits);
        else
            text_add_bytes(&out, log, (size_t)(close + 1 - log));
    }
    text_add(&out, log);
    while (out.length && out.bytes[out.length - 1] == '\n')
        out.bytes[--out.length] = '\0';
    return text_string(&out);
}

/* With line information NVRTC copies each path into PTX unescaped, where a quote would end it. */
static bool has_plain_paths(const char *source)
{
    for (const char *mark = source; (mark = strstr(mark, "#line ")); ++mark)
        for (const char *at = mark; *at && *at != '\n'; ++at)
            if (*at == '\\' || *at & 0x80)
                return false;
    return true;
}

typedef struct {
    const char *source;
    StringList options;
    nvrtcProgram program;
    nvrtcResult result;
    pthread_t thread;
    bool has_thread;
} Part;

typedef struct {
    Arena *arena;
    Module *module;
    LIST(Part) parts;
    bool is_ptx;
    oklc_status status;
} Compilation;

/* From 12.9, NVRTC has a cache that starts the driver, which would spoil a later fork. */
static StringList options_for(Arena *arena, const char *architecture, const char *source)
{
    const struct {
        const char *text;
        int since;
    } known[] = {{arena_printf(arena, "-arch=%s", architecture), 0},
                 {"-std=c++17", 0},
                 {"-w", 0},
                 {"--modify-stack-limit=false", 0},
                 {"--minimal", 1204},
                 {"--no-cache", 1209}};
    StringList options = {0};
    for (int i = 0; i < COUNT_OF(known); ++i)
        if (nvrtc.version >= known[i].since)
            PUSH(arena, options, known[i].text);
    if (has_plain_paths(source))
        PUSH(arena, options, "-lineinfo");
    return options;
}

static void *compile_part(void *context)
{
    Part *part = context;
    part->result = nvrtc.nvrtcCreateProgram(&part->program, part->source, "oklc.cu", 0, NULL, NULL);
    if (part->result == NVRTC_SUCCESS)
        part->result =
            nvrtc.nvrtcCompileProgram(part->program, part->options.count, part->options.items);
    return NULL;
}

static void collect_images(void *context)
{
    Compilation *job = context;
    for (int i = 0; i < job->parts.count && job->status == OKLC_OK; ++i) {
        nvrtcProgram program = job->parts.items[i].program;
        nvrtcResult result = job->parts.items[i].result;
        size_t size = 0;
        (result        ? nvrtc.nvrtcGetProgramLogSize
         : job->is_ptx ? nvrtc.nvrtcGetPTXSize
                       : nvrtc.nvrtcGetCUBINSize)(program, &size);
        char *bytes = arena_alloc(job->arena, size + 1);
        (result        ? nvrtc.nvrtcGetProgramLog
         : job->is_ptx ? nvrtc.nvrtcGetPTX
                       : nvrtc.nvrtcGetCUBIN)(program, bytes);
        PUSH(job->arena, job->module->images, (Image){bytes, (int)size});
        if (result == NVRTC_ERROR_COMPILATION)
            job->status = fail(OKLC_BAD_SOURCE, "%s", with_usual_locations(job->arena, bytes));
        else if (result)
            job->status =
                fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? OKLC_OUT_OF_MEMORY : OKLC_FAILED,
                     "%s: %s", nvrtc.nvrtcGetErrorString(result), bytes);
    }
}

static oklc_status build(Unit *unit, StringList sources, Module *module)
{
    Compilation job = {.arena = unit->arena, .module = module};
    const char *identity, *architecture;
    TRY(identify(&identity));
    TRY(choose_architecture(unit->arena, module->architecture, &architecture));
    job.is_ptx = starts_with(architecture, "compute_");
    EACH (source, sources)
        PUSH(unit->arena, job.parts,
             (Part){.source = source, .options = options_for(unit->arena, architecture, source)});
    EACH_REF (part, job.parts)
        part->has_thread = part_at && start_deep_thread(&part->thread, compile_part, part);
    EACH_REF (part, job.parts) {
        if (part->has_thread)
            pthread_join(part->thread, NULL);
        else
            compile_part(part);
    }
    if (arena_run(unit->arena, collect_images, &job) != ARENA_FINISHED)
        job.status = out_of_memory();
    EACH_REF (part, job.parts)
        nvrtc.nvrtcDestroyProgram(&part->program);
    return job.status;
}

const Toolchain nvrtc_toolchain = {identify, build};
