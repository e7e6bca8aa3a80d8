/* findings.c: the checker's messages, in the form of the compiler's. */
#include "check/checker.h"
#include "support/limits.h"

#include <string.h>

static void add_iteration(Text *out, const Iteration *iteration)
{
    if (iteration->parent->site) {
        add_iteration(out, iteration->parent);
        text_add(out, ", ");
    }
    text_printf(out, "%.*s = %lld", NAME_IN(iteration->site), iteration->value);
}

static void add_message(Text *out, const char *label, const char *site, const Iteration *iteration,
                        const char *format, va_list arguments)
{
    const char *location = strchr(site, '\n') + 1;
    text_printf(out, "%.*s: %s: ", NAME_IN(location), label);
    text_vprintf(out, format, arguments);
    if (iteration && iteration->site) {
        text_add(out, " in the iteration ");
        add_iteration(out, iteration);
    }
    text_add(out, strchr(location, '\n'));
}

bool report(Checker *checker, const char *site, const Iteration *iteration, const char *format, ...)
{
    if (!set_add(&checker->arena, &checker->reported, site) ||
        ++checker->finding_count > MAX_ERRORS)
        return false;
    va_list arguments;
    va_start(arguments, format);
    add_message(&checker->findings, "error", site, iteration, format, arguments);
    va_end(arguments);
    return true;
}

void report_note(Checker *checker, const char *site, const Iteration *iteration, const char *format,
                 ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_message(&checker->findings, "note", site, iteration, format, arguments);
    va_end(arguments);
}
