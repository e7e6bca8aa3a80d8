/* run.c: the commands that launch a kernel: run, check and tune. */
#include "cli/commands.h"
#include "cli/values.h"
#include "kernel.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_bundle(const char *path)
{
    struct stat status;
    char start[8] = {0};
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    bool has_start = file && fread(start, sizeof start, 1, file) == 1;
    if (file)
        fclose(file);
    return has_start && starts_with(start, "OKLC") && !start[sizeof start - 1];
}

typedef struct {
    const Options *options;
    oklc_device *device;
    oklc_source source;
    oklc_kernel *kernel;
    Arguments arguments;
} Session;

static oklc_status prepare(Session *session)
{
    const Options *options = session->options;
    if (options->command == COMMAND_run && is_bundle(options->file))
        TRY(oklc_bundle_load_file(session->device, options->file, options->kernel,
                                  &session->kernel));
    else
        TRY(kernel_build(session->device, &session->source,
                         (BuildOptions){.is_watched = options->command == COMMAND_check},
                         &session->kernel));
    if (!options->no_warnings)
        fputs(oklc_kernel_warnings(session->kernel), stderr);
    return arguments_make(options->arena, session->kernel, options->values, &session->arguments);
}

static oklc_status in_session(const Options *options, const char *device,
                              oklc_status (*job)(Session *))
{
    Session session = {.options = options, .source = options_source(options)};
    TRY(oklc_device_open(device, &session.device));
    if (!device)
        fprintf(stderr, "oklc: using %s (%s)\n", oklc_device_kind(session.device),
                oklc_device_description(session.device));
    /* These two start from the direct lowering, whatever has been remembered. */
    session.source.is_direct |= options->command != COMMAND_run;
    oklc_status status = prepare(&session);
    status = status ? status : job(&session);
    oklc_device_close(session.device);
    return status;
}

static oklc_status save_array(const Session *session, const Argument *argument, const char *path)
{
    Arena *arena = session->options->arena;
    Text header = npy_header(arena, &argument->array);
    char *file = arena_alloc(arena, header.length + argument->bytes);
    memcpy(file, header.bytes, header.length);
    TRY(oklc_copy(session->device, file + header.length, argument->memory, argument->bytes));
    return write_output(session->options, path, file, header.length + argument->bytes);
}

static void report_crash(UNUSED int signal_number)
{
    static const char message[] =
        "oklc: error: the kernel crashed; 'oklc check' with the same values finds bad accesses\n";
    UNUSED ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

/* On a host device the kernel runs in this process. */
static oklc_status launch_once(const Session *session)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE};
    for (int i = 0; i < COUNT_OF(faults) && session->device->backend->target != TARGET_CUDA; ++i)
        signal(faults[i], report_crash);
    TRY(oklc_launch_args(session->kernel, NULL, session->arguments.args, session->arguments.count));
    return oklc_device_wait(session->device);
}

static oklc_status run(Session *session)
{
    const Options *options = session->options;
    const Arguments *arguments = &session->arguments;
    Argument *printed[options->prints.count + 1], *saved[options->saves.count + 1];
    EACH (name, options->prints)
        TRY(arguments_find_array(arguments, name, &printed[name_at]));
    EACH (save, options->saves) {
        TRY(arguments_find_array(arguments, save, &saved[save_at]));
        if (!saved[save_at]->memory || !npy_type_name(saved[save_at]->array.kind))
            return fail(OKLC_BAD_ARGUMENT,
                        "'%s' cannot be saved: it is null, or NumPy lacks its type",
                        saved[save_at]->parameter->name);
    }
    TRY(launch_once(session));
    for (int i = 0; i < options->prints.count; ++i) {
        Text line = {.arena = options->arena};
        TRY(argument_print(session->device, printed[i], &line));
        puts(line.bytes);
    }
    EACH (save, options->saves)
        TRY(save_array(session, saved[save_at], strchr(save, '=') + 1));
    if (options->times) {
        double microseconds;
        TRY(oklc_time(session->kernel, arguments->args, arguments->count, &microseconds));
        printf("time: %.*f us\n", microseconds < 10 ? 2 : 1, microseconds);
    }
    return OKLC_OK;
}

oklc_status command_run(const Options *options)
{
    return in_session(options, options->device, run);
}

static oklc_status check(Session *session)
{
    return check_kernel(session->kernel, session->arguments.sized, session->arguments.count);
}

oklc_status command_check(const Options *options)
{
    return in_session(options, "sim", check);
}

/* A terminal gets one line that is rewritten; a log gets a line for each layout. */
static void show_progress(UNUSED void *context, const oklc_tune_progress *progress)
{
    bool is_terminal = isatty(STDERR_FILENO);
    fprintf(stderr, "%s[%zu/%zu] %s: ", is_terminal ? "\r\033[K" : "", progress->done,
            progress->total, progress->layout);
    if (progress->microseconds > 0)
        fprintf(stderr, "%.1f us", progress->microseconds);
    else
        fprintf(stderr, "%.*s", is_terminal ? 0 : (int)strcspn(progress->problem, "\n"),
                progress->problem);
    fputs(!is_terminal ? "\n" : progress->done == progress->total ? "\r\033[K" : "", stderr);
}

static oklc_status tune(Session *session)
{
    oklc_tuning best;
    TRY(oklc_tune(session->device, &session->source, session->arguments.sized,
                  session->arguments.count, show_progress, NULL, &best));
    printf("direct:  %.1f us\ndefault: %.1f us\nbest:    %.1f us, with --layout '%s'\n",
           best.direct_microseconds, best.default_microseconds, best.microseconds, best.layout);
    if (!session->options->no_cache)
        printf("Later builds for this device (%s) will use it.\n",
               oklc_device_description(session->device));
    return OKLC_OK;
}

oklc_status command_tune(const Options *options)
{
    return in_session(options, options->device ? options->device : "cuda", tune);
}
