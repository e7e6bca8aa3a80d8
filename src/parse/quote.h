/* quote.h: builds a tree from the C that it stands for. The holes $1 to $9 take expressions,
 * symbols, integers, statements and types, so precedence and name capture cannot go wrong.
 * Other names in the text are built-ins. A NULL statement is nothing. */
#ifndef OKLC_PARSE_QUOTE_H
#define OKLC_PARSE_QUOTE_H
#include "tree/stmt.h"

typedef struct {
    const Expr *expr;
    const Stmt *stmt;
    const Type *type;
} Hole;

static inline Hole hole_expr(Unit *unit, const Expr *expr)
{
    (void)unit;
    return (Hole){.expr = expr};
}
static inline Hole hole_type(Unit *unit, const Type *type)
{
    (void)unit;
    return (Hole){.type = type};
}
static inline Hole hole_symbol(Unit *unit, Symbol *symbol)
{
    return (Hole){.expr = expr_name(unit, symbol)};
}
static inline Hole hole_int(Unit *unit, int64_t value)
{
    return (Hole){.expr = expr_int(unit, value)};
}
static inline Hole hole_stmt(Unit *unit, const Stmt *stmt)
{
    return (Hole){.stmt = stmt ? stmt : stmt_sequence(unit, (StmtList){0})};
}

#define HOLE_(unit, value)                                                                         \
    _Generic(value, const Expr *: hole_expr, Symbol *: hole_symbol, const Stmt *: hole_stmt, const Type *: hole_type, default: hole_int)(unit, value)
#define HOLES_1_(unit, a) HOLE_(unit, a)
#define HOLES_2_(unit, a, ...) HOLE_(unit, a), HOLES_1_(unit, __VA_ARGS__)
#define HOLES_3_(unit, a, ...) HOLE_(unit, a), HOLES_2_(unit, __VA_ARGS__)
#define HOLES_4_(unit, a, ...) HOLE_(unit, a), HOLES_3_(unit, __VA_ARGS__)
#define HOLES_5_(unit, a, ...) HOLE_(unit, a), HOLES_4_(unit, __VA_ARGS__)
#define HOLES_6_(unit, a, ...) HOLE_(unit, a), HOLES_5_(unit, __VA_ARGS__)
#define HOLES_7_(unit, a, ...) HOLE_(unit, a), HOLES_6_(unit, __VA_ARGS__)
#define EIGHTH_(a, b, c, d, e, f, g, h, ...) h
#define HOLES_(unit, ...)                                                                          \
    (const Hole[])                                                                                 \
    {                                                                                              \
        EIGHTH_(__VA_ARGS__, HOLES_7_, HOLES_6_, HOLES_5_, HOLES_4_, HOLES_3_, HOLES_2_,           \
                HOLES_1_, )                                                                        \
        (unit, __VA_ARGS__)                                                                        \
    }

/* `code` must outlive the unit. Several statements give a sequence. */
const Expr *quote_expr(Unit *unit, const char *code, const Hole *holes);
const Stmt *quote_stmt(Unit *unit, const char *code, const Hole *holes);
#define QUOTE_EXPR(unit, code, ...) quote_expr(unit, code, HOLES_(unit, __VA_ARGS__))
#define QUOTE_STMT(unit, code, ...) quote_stmt(unit, code, HOLES_(unit, __VA_ARGS__))

#endif
