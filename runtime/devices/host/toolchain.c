/* toolchain.c: compiles for the cpu and sim devices with the host's C++ compiler. It is started
 * with no shell, and its files are in memory, so nothing is left behind if the process is killed.
 */
#include "devices/backend.h"
#include "print/print.h"
#include "support/file.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __x86_64__
#include <cpuid.h>

/* __builtin_cpu_supports would ask in every process that starts, which is slow in a virtual
 * machine. */
static const char *processor_level(void)
{
    enum { AVX_STATE = 0x06, AVX512_STATE = 0xE6 };
    const unsigned basic = bit_FMA | bit_OSXSAVE | bit_MOVBE | bit_F16C,
                   third = bit_AVX2 | bit_BMI | bit_BMI2,
                   fourth = bit_AVX512F | bit_AVX512CD | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL;
    unsigned unused, first, extended, saved;
    if (!__get_cpuid(1, &unused, &unused, &first, &unused) || (first & basic) != basic ||
        !__get_cpuid_count(7, 0, &unused, &extended, &unused, &unused))
        return "cpu:x86-64";
    __asm__("xgetbv" : "=a"(saved), "=d"(unused) : "c"(0));
    if ((extended & third) != third || (saved & AVX_STATE) != AVX_STATE)
        return "cpu:x86-64";
    return (extended & fourth) == fourth && (saved & AVX512_STATE) == AVX512_STATE
               ? "cpu:x86-64-v4"
               : "cpu:x86-64-v3";
}
#endif

const char *host_architecture(Target target)
{
#ifdef __x86_64__
    return target == TARGET_SIM ? "sim:x86-64" : processor_level();
#else
    return target == TARGET_SIM ? "sim:native" : "cpu:native";
#endif
}

static oklc_status identify(const char **identity)
{
    const char *named = getenv("OKLC_CXX");
    *identity = named && *named ? named : "c++";
    return OKLC_OK;
}

static const char *whole_source(Unit *unit, const char *source, const Module *module)
{
    Text text = {.arena = unit->arena};
    text_printf(&text, "%s%s\n", helper_source(unit, "sim"), source);
    EACH (kernel, module->kernels)
        EACH (entry, kernel.entries)
            text_printf(&text, "OKL_EXPORT(%s)\n", entry.symbol);
    return text.bytes;
}

enum { SOURCE, IMAGE, LOG, FILE_COUNT }; /* the compiler's descriptors 0, 1 and 2 */

static StringList command_for(Arena *arena, const Module *module)
{
    static const char common[] = "-x c++ - -o /proc/self/fd/1 -std=c++17 -shared -fPIC -pipe -w "
                                 "-fpermissive -fvisibility=hidden "
                                 "-fno-exceptions -fno-rtti -fno-threadsafe-statics -fsigned-char "
                                 "-fno-strict-aliasing -fno-math-errno "
                                 "-fdiagnostics-color=never -Wl,--as-needed,-z,defs";
    /* In the vector epilogue of an AVX-512 loop, GCC 12 takes local arrays to be more aligned than
     * they are. */
    static const char *const own[] = {
        [TARGET_CPU] = "-O3 -fopenmp -fno-trapping-math --param=vect-epilogues-nomask=0",
        [TARGET_SIM] = "-O1 -fwrapv -fsanitize=alignment"};
    StringList command = {0};
    const char *compiler;
    identify(&compiler);
    PUSH(arena, command, compiler);
    PUSH(arena, command, arena_printf(arena, "-march=%s", strchr(module->architecture, ':') + 1));
    split_words(arena, common, &command);
    split_words(arena, own[module->target], &command);
    PUSH(arena, command, NULL);
    return command;
}

static oklc_status run_compiler(StringList command, const int *files, bool *succeeded)
{
    posix_spawn_file_actions_t actions;
    pid_t child;
    int error = posix_spawn_file_actions_init(&actions), ending = 0;
    if (error)
        return out_of_memory();
    for (int i = 0; i < FILE_COUNT && !error; ++i)
        error = posix_spawn_file_actions_adddup2(&actions, files[i], i);
    if (!error)
        error =
            posix_spawnp(&child, command.items[0], &actions, NULL, (char **)command.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return fail(OKLC_UNAVAILABLE,
                    "cannot start '%s': %s; the cpu and sim devices need a C++ compiler, which "
                    "OKLC_CXX may name",
                    command.items[0], strerror(error));
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    *succeeded = ending == 0;
    return OKLC_OK;
}

static oklc_status compile_in(Arena *arena, const int *files, StringList command, Module *module)
{
    bool succeeded;
    Text image = {.arena = arena}, log = {.arena = arena};
    TRY(run_compiler(command, files, &succeeded));
    if (!file_read_descriptor(files[IMAGE], INT32_MAX, &image) ||
        !file_read_descriptor(files[LOG], INT32_MAX, &log))
        return fail(OKLC_FAILED, "cannot read what '%s' wrote: %m", command.items[0]);
    if (!succeeded || !image.length)
        return log.length ? fail(OKLC_BAD_SOURCE, "%.*s", (int)log.length - 1, log.bytes)
                          : fail(OKLC_FAILED, "'%s' failed with no message", command.items[0]);
    PUSH(arena, module->images, (Image){image.bytes, (int)image.length});
    return OKLC_OK;
}

static oklc_status build(Unit *unit, StringList sources, Module *module)
{
    const char *text = whole_source(unit, sources.items[0], module);
    StringList command = command_for(unit->arena, module);
    int files[FILE_COUNT] = {file_in_memory(text, strlen(text)), file_in_memory("", 0),
                             file_in_memory("", 0)};
    oklc_status status = files[SOURCE] < 0 || files[IMAGE] < 0 || files[LOG] < 0
                             ? fail(OKLC_FAILED, "cannot make a file in memory: %m")
                             : compile_in(unit->arena, files, command, module);
    for (int i = 0; i < FILE_COUNT; ++i)
        if (files[i] >= 0)
            close(files[i]);
    return status;
}

const Toolchain host_toolchain = {identify, build};
