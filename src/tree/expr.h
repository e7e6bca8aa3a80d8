/* expr.h: typed expressions. They are immutable, so trees share them freely.
 * Each constructor works out the type and any constant value, and takes `unit->span`. */
#ifndef OKLC_TREE_EXPR_H
#define OKLC_TREE_EXPR_H
#include "tree/symbol.h"

typedef enum {
    EXPR_NUMBER,
    EXPR_STRING,
    EXPR_NAME,
    EXPR_UNARY,
    EXPR_BINARY,
    EXPR_ASSIGN,
    EXPR_STEP, /* ++ and -- */
    EXPR_CONDITIONAL,
    EXPR_CAST,
    EXPR_CALL,
    EXPR_INDEX,
    EXPR_MEMBER, /* p->m is (*p).m */
    EXPR_ADDRESS,
    EXPR_DEREFERENCE,
    EXPR_LIST, /* in braces */
} ExprKind;

/* What an expression holds, at any depth. */
enum {
    HAS_LOAD = 1, /* a subscript, a star, or a variable in memory */
    HAS_WRITE = 2,
    HAS_CALL = 4,     /* of anything but a pure built-in */
    HAS_DIVISION = 8, /* of integers, by what may be zero */
    HAS_EXTERNAL = 16,
    HAS_VARIABLE_WRITE = 32, /* rather than one through a pointer */
    HAS_LENDING = 64,        /* an address, or an array, which stands for one */
    HAS_CALLEE = 128,        /* any call, or the name of a built-in */
    HAS_RISK = HAS_LOAD | HAS_WRITE | HAS_CALL | HAS_DIVISION, /* so it may not run speculatively */
};

typedef LIST(const Expr *) ExprList;

struct Expr {
    ExprKind kind;
    Operator op;
    Span span;
    const Type *type;
    unsigned holds;
    int depth, count;
    bool is_constant;
    bool is_postfix;
    bool is_literal; /* a list that stands as a value */
    Scalar value;
    union {
        Symbol *symbol;       /* named or called */
        const char *spelling; /* of a string, or of a number as the user wrote it */
        const Name *member;
    };
    const Expr *const *operands; /* `count` of them; up to three also have the names below */
    union {
        const Expr *slots[3];
        const Expr *operand;
        struct {
            const Expr *left, *right;
        };
        struct {
            const Expr *base, *index;
        };
        struct {
            const Expr *test, *then, *otherwise;
        };
    };
};

const Expr *expr_number(Unit *unit, Scalar value, const char *spelling);
const Expr *expr_int(Unit *unit, int64_t value);
const Expr *expr_bool(Unit *unit, bool value);
const Expr *expr_null(Unit *unit);
const Expr *expr_string(Unit *unit, const char *spelling);
const Expr *expr_name(Unit *unit, Symbol *symbol);
const Expr *expr_unary(Unit *unit, Operator op, const Expr *operand);
const Expr *expr_binary(Unit *unit, Operator op, const Expr *left, const Expr *right);
/* OP_NONE is plain assignment. */
const Expr *expr_assign(Unit *unit, Operator op, const Expr *left, const Expr *right);
const Expr *expr_step(Unit *unit, Operator op, const Expr *operand, bool is_postfix);
const Expr *expr_conditional(Unit *unit, const Expr *test, const Expr *then, const Expr *otherwise);
const Expr *expr_cast(Unit *unit, const Type *type, const Expr *operand);
const Expr *expr_call(Unit *unit, Symbol *callee, ExprList arguments);
const Expr *expr_index(Unit *unit, const Expr *base, const Expr *index);
const Expr *expr_member(Unit *unit, const Expr *operand, const Name *member);
const Expr *expr_address(Unit *unit, const Expr *operand);
const Expr *expr_dereference(Unit *unit, const Expr *operand);
const Expr *expr_list(Unit *unit, const Type *type, ExprList items, bool is_literal);
/* The same operation on other operands. */
const Expr *expr_rebuild(Unit *unit, const Expr *model, const Expr *const *operands);

/* Drops what generated arithmetic leaves behind, such as + 0, from the top of `expr`. */
const Expr *expr_tidy(Unit *unit, const Expr *expr);
/* With a cast only if the kind of scalar differs. */
const Expr *expr_converted(Unit *unit, const Type *type, const Expr *operand);
/* `left op right`, tidied, for OP_MIN and OP_MAX too. A NULL operand gives the other. */
const Expr *expr_combine(Unit *unit, Operator op, const Expr *left, const Expr *right);

ExprList expr_operands(const Expr *expr);
bool expr_is_int(const Expr *expr, int64_t *value);
bool expr_is(const Expr *expr, int64_t value);
bool expr_is_name(const Expr *expr, const Symbol *symbol);
/* Whether it calls one of the space-separated built-ins. */
bool expr_calls(const Expr *expr, const char *builtins);
bool expr_equal(const Expr *a, const Expr *b);
bool expr_is_place(const Expr *expr);
/* What an assignment or a step changes, else NULL. */
const Expr *expr_target(const Expr *expr);
/* The variable that a place is part of; NULL if a pointer leads to it. */
Symbol *expr_variable(const Expr *place);
/* Adds the operands of a chain of && to `conjuncts`. */
void expr_conjuncts(Unit *unit, const Expr *test, ExprList *conjuncts);

#endif
