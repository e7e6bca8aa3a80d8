/* mathematics.h: the functions of math.h that host code may call. Bundles store their numbers. */
#ifndef OKLC_SUPPORT_MATHEMATICS_H
#define OKLC_SUPPORT_MATHEMATICS_H
#include "support/scalar.h"

/* Also finds the versions for float and for integers. -1 if there is none with that many arguments.
 */
int host_function_find(const char *name, int arguments);
int host_function_count(void);
/* A function of one argument ignores `b`. */
Scalar host_function_apply(int function, Scalar a, Scalar b);

#endif
