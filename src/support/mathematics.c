#include "support/mathematics.h"

#include "support/text.h"

#include <math.h>

#define ONE(name)                                                                                  \
    {                                                                                              \
#name " " #name "f", name, NULL                                                            \
    }
#define TWO(name)                                                                                  \
    {                                                                                              \
#name " " #name "f", NULL, name                                                            \
    }

static const struct {
    const char *names;
    double (*of_one)(double);
    double (*of_two)(double, double);
} functions[] = {
    {"abs labs llabs fabs fabsf", fabs, NULL},
    ONE(sqrt),
    ONE(cbrt),
    ONE(ceil),
    ONE(floor),
    ONE(round),
    ONE(trunc),
    ONE(rint),
    ONE(exp),
    ONE(exp2),
    ONE(expm1),
    ONE(log),
    ONE(log2),
    ONE(log10),
    ONE(log1p),
    ONE(sin),
    ONE(cos),
    ONE(tan),
    ONE(asin),
    ONE(acos),
    ONE(atan),
    ONE(sinh),
    ONE(cosh),
    ONE(tanh),
    ONE(erf),
    ONE(tgamma),
    TWO(pow),
    TWO(fmin),
    TWO(fmax),
    TWO(fmod),
    TWO(atan2),
    TWO(hypot),
    TWO(copysign),
};

int host_function_count(void)
{
    return COUNT_OF(functions);
}

int host_function_find(const char *name, int arguments)
{
    for (int i = 0; i < COUNT_OF(functions); ++i)
        if (is_one_of(name, functions[i].names) && arguments == (functions[i].of_one ? 1 : 2))
            return i;
    return -1;
}

Scalar host_function_apply(int function, Scalar a, Scalar b)
{
    if (function == 0 && !scalar_is_float(a.kind))
        return (Scalar){a.kind, {.u = a.value.i < 0 ? -a.value.u : a.value.u}};
    double x = scalar_convert(a, SCALAR_F64).value.f, y = scalar_convert(b, SCALAR_F64).value.f;
    return (Scalar){SCALAR_F64,
                    {.f = functions[function].of_one ? functions[function].of_one(x)
                                                     : functions[function].of_two(x, y)}};
}
