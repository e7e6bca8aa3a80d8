/* condition.c: the arithmetic of #if, in 64 bits. */
#include "preprocess/state.h"

typedef struct {
    Preprocessor *pp;
    TokenList rest;
    Span directive;
    int depth;
    bool has_failed;
} Condition;

static Scalar evaluate(Condition *condition, int weakest, bool is_live);

static Token peek(const Condition *condition)
{
    return condition->rest.count && !condition->has_failed ? condition->rest.items[0]
                                                           : condition->pp->end;
}

static Token take(Condition *condition)
{
    Token token = peek(condition);
    condition->rest = tokens_after(condition->rest, 1);
    return token;
}

static Scalar fail(Condition *condition, Token at, const char *problem)
{
    if (!condition->has_failed)
        diag_error(condition->pp->unit, at.kind == TOKEN_END ? condition->directive : at.span, "%s",
                   problem);
    condition->has_failed = true;
    return scalar_int(0);
}

static void expect(Condition *condition, const char *spelling)
{
    Token token = take(condition);
    if (!token_is(token, spelling))
        fail(condition, token,
             arena_printf(condition->pp->unit->arena, "expected '%s' in this condition", spelling));
}

static Scalar widened(Scalar value)
{
    return scalar_convert(value, scalar_is_unsigned(value.kind) ? SCALAR_U64 : SCALAR_I64);
}

static Operator operator_between(Token token, Operator first, Operator last)
{
    for (Operator op = first; op <= last; ++op)
        if (token_is(token, operator_spelling(op)))
            return op;
    return OP_NONE;
}

static Scalar has_include(Condition *condition, Token keyword)
{
    expect(condition, "(");
    TokenList operand = condition->rest;
    for (operand.count = 0; peek(condition).kind != TOKEN_END && !token_is(peek(condition), ")");
         ++operand.count)
        take(condition);
    expect(condition, ")");
    const char *name = header_name(condition->pp, operand);
    return name ? scalar_int(include_exists(condition->pp, name))
                : fail(condition, keyword, "__has_include needs \"FILE\" or <FILE>");
}

static Scalar operand(Condition *condition, bool is_live)
{
    Unit *unit = condition->pp->unit;
    Token token = take(condition);
    Operator op = operator_between(token, OP_PLUS, OP_COMPLEMENT);
    Scalar value;
    if (op != OP_NONE) {
        value = evaluate(condition, PRECEDENCE_UNARY, is_live);
        scalar_apply(op, value, value, &value);
    } else if (token_is(token, "(")) {
        value = evaluate(condition, 0, is_live);
        expect(condition, ")");
    } else if (token.kind == TOKEN_NUMBER || token.kind == TOKEN_CHARACTER) {
        value = token_value(unit, token);
        if (scalar_is_float(value.kind))
            return fail(condition, token, "the preprocessor computes with integers only");
        if (value.kind == SCALAR_U32 && !strpbrk(token.name->text, "uU"))
            value.kind = SCALAR_I64;
    } else if (token_is(token, "__has_include")) {
        value = has_include(condition, token);
    } else if (token.kind != TOKEN_NAME) {
        value = fail(condition, token, "expected a value in this condition");
    } else if (token_is(peek(condition), "(")) {
        value = fail(condition, token,
                     arena_printf(unit->arena,
                                  "'%s' is not a macro, so the preprocessor cannot evaluate it",
                                  token.name->text));
    } else {
        value = scalar_int(token_is(token, "true"));
    }
    return value;
}

static Scalar choice(Condition *condition, bool holds, bool is_live)
{
    Scalar then = evaluate(condition, 0, is_live && holds);
    expect(condition, ":");
    Scalar otherwise = evaluate(condition, PRECEDENCE_CONDITIONAL, is_live && !holds);
    return scalar_convert(holds ? then : otherwise, scalar_common(then.kind, otherwise.kind));
}

/* Operands that are not live are parsed, but may divide by zero. */
static Scalar evaluate(Condition *condition, int weakest, bool is_live)
{
    if (++condition->depth > MAX_EXPR_DEPTH)
        fail(condition, peek(condition), "this condition nests deeper than the limit");
    Scalar left = widened(operand(condition, is_live));
    for (;; left = widened(left)) {
        Token token = peek(condition);
        Operator op = operator_between(token, OP_OR, OP_MOD);
        if (token_is(token, "?") && weakest <= PRECEDENCE_CONDITIONAL) {
            take(condition);
            left = choice(condition, scalar_is_true(left), is_live);
        } else if (token_is(token, "=") && weakest <= PRECEDENCE_ASSIGN) {
            diag_warning(condition->pp->unit, take(condition).span,
                         "'=' gives its right side here, as in OCCA; write '==' to compare");
            left = evaluate(condition, PRECEDENCE_ASSIGN, is_live);
        } else if (op != OP_NONE && operator_precedence(op) >= weakest) {
            take(condition);
            bool is_decided =
                (op == OP_AND || op == OP_OR) && scalar_is_true(left) == (op == OP_OR);
            Scalar right = evaluate(condition, operator_precedence(op) + 1, is_live && !is_decided);
            if (!scalar_apply(op, left, right, &left) && is_live)
                fail(condition, token,
                     op == OP_SHL || op == OP_SHR ? "this shift is out of range"
                                                  : "division by zero in this condition");
        } else {
            --condition->depth;
            return left;
        }
    }
}

bool condition_holds(Preprocessor *pp, Token directive, TokenList line)
{
    pp->in_condition = true;
    Condition condition = {.pp = pp, .rest = expand_tokens(pp, line), .directive = directive.span};
    pp->in_condition = false;
    Scalar value = evaluate(&condition, 0, true);
    if (condition.rest.count)
        fail(&condition, peek(&condition), "expected an operator in this condition");
    return !condition.has_failed && scalar_is_true(value);
}
