/* axis.c: what the axis analysis claims of random expressions, against their real values. */
#include "suites/suites.h"

#include "build.h"
#include "tree/walk.h"

#include <stdlib.h>

enum { POSITIONS = 64, ROUNDS = 40, EXPRESSIONS = 100 };

static const char *random_expression(unsigned *seed, int depth)
{
    static const char *const leaves[] = {"i", "i", "i", "any", "aligned", "0",  "1", "2",
                                         "3", "4", "8", "16",  "-4",      "64", "8u"};
    static const char *const forms[] = {
        "(%s + %s)",  "(%s + %s)",      "(%s - %s)",           "(%s * %s)",
        "(%s < %s)",  "(%s >= %s)",     "(%s <= %s)",          "(%s == %s)",
        "(%s & %s)",  "(%s | %s)",      "(%s ^ %s)",           "(%s / 4)",
        "(%s / 3)",   "(%s %% 8)",      "(%s %% 12)",          "(%s >> 2)",
        "(%s << 1)",  "(-(%s))",        "((unsigned char)%s)", "((short)%s)",
        "((long)%s)", "((unsigned)%s)", "(%s ? %s : %s)",      "min((int)%s, (int)%s)"};
    if (!depth || rand_r(seed) % 5 == 0)
        return leaves[rand_r(seed) % COUNT_OF(leaves)];
    const char *operands[3];
    for (int i = 0; i < COUNT_OF(operands); ++i)
        operands[i] = random_expression(seed, depth - 1);
    return FORMAT(forms[rand_r(seed) % COUNT_OF(forms)], operands[0], operands[1], operands[2]);
}

static Scalar value_of(const Expr *expr, int position, int any)
{
    Scalar operands[3] = {0}, result = {0};
    if (expr->is_constant)
        return expr->value;
    if (expr->kind == EXPR_NAME)
        return (Scalar){SCALAR_I32,
                        {.i = expr->symbol->name->text[0] == 'i'   ? position
                              : expr->symbol->name->text[1] == 'n' ? any
                                                                   : 16 * any}};
    for (int i = 0; i < expr->count; ++i)
        operands[i] = value_of(expr->operands[i], position, any);
    if (expr->kind == EXPR_CAST || expr->kind == EXPR_CONDITIONAL)
        result = operands[expr->kind == EXPR_CAST ? 0 : scalar_is_true(operands[0]) ? 1 : 2];
    else
        scalar_apply(expr->kind == EXPR_CALL ? OP_MIN : expr->op, operands[0], operands[1],
                     &result);
    return scalar_convert(result, expr->type->scalar);
}

static bool claims_hold(const Expr *expr, AxisInfo info, Range range, int any)
{
    int64_t previous = 0;
    for (int position = 0; position < POSITIONS; ++position) {
        int64_t value = value_of(expr, position, any).value.i;
        if ((position % info.contiguity ? value != previous + 1 : value % info.divisibility != 0) ||
            (position % info.constancy && value != previous) || value < range.low ||
            value > range.high)
            return false;
        previous = value;
    }
    return true;
}

typedef struct {
    const char *wrong;
    int useful;
} Verdict;

static oklc_status judge(OpenSource *open, void *context)
{
    Verdict *verdict = context;
    Unit *unit = open->unit;
    const Nest *nest = compile(unit, open->tokens, &open->options).decisions.items[0].nest;
    AxisStudy study = {
        .facts = facts_of(unit, nest->body), .axis = AXIS_INNER(0), .source_dim = -1};
    PUSH(unit->arena, study.assumptions, (Assumption){nest->parameters.items[1], 16});
    EACH_STMT (stmt, unit, nest->body) {
        if (stmt->kind != STMT_EXPR)
            continue;
        const Expr *expr = stmt->expr->right;
        AxisInfo info = axis_of(&study, expr);
        verdict->useful += !expr->is_constant && info.contiguity * info.divisibility > 1;
        for (int any = -7; any <= 9; any += 4)
            if (!claims_hold(expr, info, range_of(study.facts, expr), any + (any > 4)))
                verdict->wrong =
                    FORMAT("%s: %d %d %d", print_expression(unit, expr), (int)info.contiguity,
                           (int)info.divisibility, (int)info.constancy);
    }
    return OKLC_OK;
}

START_TEST(claims_only_what_is_true)
{
    unsigned seed = (unsigned)_i;
    Text text = {.arena = &arena};
    Verdict verdict = {0};
    text_printf(&text,
                "@kernel void k(int any, int aligned, long *out) { for (int b = 0; b < 1; ++b; "
                "@outer) for (int i = 0; i < %d; ++i; @inner) {\n",
                POSITIONS);
    for (int i = 0; i < EXPRESSIONS; ++i)
        text_printf(&text, "out[i] = %s;\n", random_expression(&seed, 3));
    text_add(&text, "}}");
    ASSERT_OK(with_source(&(oklc_source){.text = text.bytes, .is_direct = true}, judge, &verdict));
    ck_assert_msg(!verdict.wrong, "%s", verdict.wrong);
    ck_assert_int_gt(verdict.useful, EXPRESSIONS / 20);
}
END_TEST

void add_axis_tests(TCase *tests)
{
    tcase_add_loop_test(tests, claims_only_what_is_true, 0, ROUNDS);
}
