/* plan.h: a kernel's host code as steps that the runtime can follow with no host compiler. */
#ifndef OKLC_PLAN_PLAN_H
#define OKLC_PLAN_PLAN_H
#include "plan/module.h"
#include "print/print.h"

ModuleKernel plan_kernel(Unit *unit, const Lowered *lowered);

#endif
