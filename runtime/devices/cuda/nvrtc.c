/* nvrtc.c: NVIDIA's run-time compiler, loaded when first needed. It never starts the driver. */
#include "devices/backend.h"
#include "devices/cuda/driver.h"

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

typedef struct {
    Arena *arena;
    nvrtcProgram program;
    const char *architecture;
    Module *module;
    oklc_status status;
} Compilation;

static void compile_program(void *context)
{
    Compilation *job = context;
    /* From 12.9, NVRTC has a cache that starts the driver, which would spoil a later fork. */
    const struct {
        const char *text;
        int since;
    } known[] = {{arena_printf(job->arena, "-arch=%s", job->architecture), 0},
                 {"-std=c++17", 0},
                 {"-lineinfo", 0},
                 {"-w", 0},
                 {"--minimal", 1204},
                 {"--modify-stack-limit=false", 1200},
                 {"--no-cache", 1209}};
    StringList options = {0};
    for (int i = 0; i < COUNT_OF(known); ++i)
        if (nvrtc.version >= known[i].since)
            PUSH(job->arena, options, known[i].text);
    nvrtcResult result = nvrtc.nvrtcCompileProgram(job->program, options.count, options.items);
    bool is_ptx = starts_with(job->architecture, "compute_");
    size_t size = 0;
    (result   ? nvrtc.nvrtcGetProgramLogSize
     : is_ptx ? nvrtc.nvrtcGetPTXSize
              : nvrtc.nvrtcGetCUBINSize)(job->program, &size);
    char *bytes = arena_alloc(job->arena, size + 1);
    (result   ? nvrtc.nvrtcGetProgramLog
     : is_ptx ? nvrtc.nvrtcGetPTX
              : nvrtc.nvrtcGetCUBIN)(job->program, bytes);
    job->module->image = bytes;
    job->module->image_size = (int)size;
    if (result == NVRTC_ERROR_COMPILATION)
        job->status = fail(OKLC_BAD_SOURCE, "%s", with_usual_locations(job->arena, bytes));
    else if (result)
        job->status = fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? OKLC_OUT_OF_MEMORY : OKLC_FAILED,
                           "%s: %s", nvrtc.nvrtcGetErrorString(result), bytes);
}

static oklc_status build(Unit *unit, const char *source, Module *module)
{
    Compilation job = {.arena = unit->arena, .module = module};
    const char *identity;
    TRY(identify(&identity));
    TRY(choose_architecture(unit->arena, module->architecture, &job.architecture));
    if (nvrtc.nvrtcCreateProgram(&job.program, source, "oklc.cu", 0, NULL, NULL) != NVRTC_SUCCESS)
        return out_of_memory();
    if (arena_run(unit->arena, compile_program, &job) != ARENA_FINISHED)
        job.status = out_of_memory();
    nvrtc.nvrtcDestroyProgram(&job.program);
    return job.status;
}

const Toolchain nvrtc_toolchain = {identify, build};
