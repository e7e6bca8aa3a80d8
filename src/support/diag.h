/* diag.h: located messages, collected in the unit. Checking goes on after an error. */
#ifndef OKLC_SUPPORT_DIAG_H
#define OKLC_SUPPORT_DIAG_H
#include "support/unit.h"

PRINTF_LIKE(3) void diag_error(Unit *unit, Span span, const char *format, ...);
PRINTF_LIKE(3) void diag_warning(Unit *unit, Span span, const char *format, ...);
/* Adds to the error or warning before it. */
PRINTF_LIKE(3) void diag_note(Unit *unit, Span span, const char *format, ...);
/* "path:line:column", a newline, then the line of source with its caret. */
const char *diag_location(Unit *unit, Span span);
/* An error that abandons the compilation. */
PRINTF_LIKE(3) _Noreturn void diag_fatal(Unit *unit, Span span, const char *format, ...);
/* Abandons the compilation if there has been an error: the next phase needs sound input. */
void diag_stop_on_errors(Unit *unit);

#endif
