/* must.h: for test programs, in which a failure is the end. */
#ifndef OKLC_TESTS_SUPPORT_MUST_H
#define OKLC_TESTS_SUPPORT_MUST_H
#include "oklc.h"

__attribute__((noreturn, format(printf, 1, 2))) void give_up(const char *format, ...);
/* Prints the library's last error and exits unless `status` is OKLC_OK. */
void must(oklc_status status);

#endif
