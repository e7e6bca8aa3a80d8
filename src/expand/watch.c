/* watch.c: has each access, iteration, hint and written barrier report to the checker. */
#include "expand/state.h"
#include "helpers/context.h"

typedef struct {
    Rewriter rewriter;
    Facts *facts;
    Axes scope;
    bool is_atomic;
} Watcher;

/* The name, the location and the line of source, a line each. */
static const Expr *site_of(Unit *unit, const Symbol *symbol, Span span)
{
    Text quoted = {.arena = unit->arena};
    text_add_quoted(&quoted,
                    arena_printf(unit->arena, "%s\n%s", symbol ? symbol->name->text : "memory",
                                 diag_location(unit, span)));
    return expr_string(unit, quoted.bytes);
}

static const Expr *with_checked_subscripts(Watcher *watcher, const Expr *place)
{
    Unit *unit = watcher->rewriter.unit;
    if (place->kind == EXPR_MEMBER)
        return expr_member(unit,
                           expr_is_place(place->operand)
                               ? with_checked_subscripts(watcher, place->operand)
                               : rewrite_expr(&watcher->rewriter, place->operand),
                           place->member);
    if (place->kind != EXPR_INDEX || place->base->type->kind != TYPE_ARRAY ||
        place->base->type->length < 0)
        return rewrite_operands(&watcher->rewriter, place);
    const Expr *index =
        QUOTE_EXPR(unit, "okl_watch_subscript(($1)$2, $3, $4)", TYPE_WIDE,
                   rewrite_expr(&watcher->rewriter, place->index), place->base->type->length,
                   site_of(unit, region_of_place(watcher->facts, place).base, place->span));
    return expr_index(unit, with_checked_subscripts(watcher, place->base), index);
}

static const Expr *watched(Watcher *watcher, const Expr *place, unsigned mode)
{
    Unit *unit = watcher->rewriter.unit;
    Region region = region_of_place(watcher->facts, place);
    const Expr *checked = with_checked_subscripts(watcher, place);
    const Symbol *base = region.base;
    const Member *member = place->kind == EXPR_MEMBER && place->operand->type->record
                               ? record_find(place->operand->type->record, place->member)
                               : NULL;
    bool is_plain = base && !region.is_pointee && base->storage != STORAGE_SHARED &&
                    base->storage != STORAGE_EXCLUSIVE;
    if (!region.spaces || is_plain || (member && member->bits) ||
        (base && base->was_local && !(mode & OKL_WATCH_WRITE)))
        return checked;
    mode |= (watcher->is_atomic ? OKL_WATCH_ATOMIC : 0) | (watcher->scope & AXES_INNER)
                                                              << OKL_WATCH_SCOPE_SHIFT;
    if (base && base->was_local)
        mode &= ~(unsigned)OKL_WATCH_READ;
    return QUOTE_EXPR(unit, "*okl_watch(&$1, $2, $3, $4)", checked,
                      region.is_pointee ? expr_name(unit, region.base) : expr_null(unit), mode,
                      site_of(unit, base, place->span));
}

static const Expr *watch_expr(Rewriter *rewriter, const Expr *expr)
{
    Watcher *watcher = (Watcher *)rewriter;
    Unit *unit = rewriter->unit;
    if (expr->is_constant)
        return expr;
    if (expr_target(expr)) {
        const Expr *operands[] = {
            watched(watcher, expr->left,
                    OKL_WATCH_WRITE | (expr->op != OP_NONE ? OKL_WATCH_READ : 0)),
            rewrite_expr(rewriter, expr->right)};
        return expr_rebuild(unit, expr, operands);
    }
    if (expr->kind == EXPR_ADDRESS)
        return expr;
    if (expr->kind == EXPR_CALL && (effects_of(expr->symbol) & EFFECT_WRITES)) {
        /* What a built-in does through a pointer is not seen, so its array counts as written. */
        const Expr *call = rewrite_operands(rewriter, expr);
        EACH (argument, expr_operands(expr))
            if (type_is_address(argument->type) && !(argument->holds & (HAS_WRITE | HAS_CALL)) &&
                argument->kind != EXPR_STRING)
                call = QUOTE_EXPR(unit, "okl_watch_lent($1), $2", argument, call);
        return call;
    }
    if (!expr_is_place(expr))
        return NULL;
    return expr->type->kind == TYPE_ARRAY ? with_checked_subscripts(watcher, expr)
                                          : watched(watcher, expr, OKL_WATCH_READ);
}

static const Stmt *watch_declaration(Watcher *watcher, const Stmt *stmt)
{
    Unit *unit = watcher->rewriter.unit;
    Symbol *symbol = stmt->symbol;
    const Stmt *result = rewrite_parts(&watcher->rewriter, stmt);
    if (symbol->storage == STORAGE_SHARED ||
        (symbol->storage == STORAGE_EXCLUSIVE && !stmt->expr)) {
        int64_t element = max64(1, type_alignment(symbol->type));
        return QUOTE_STMT(unit, "$1 okl_watch_array(&$2, $3, $4, $5, $6);", result, symbol,
                          type_size(symbol->type), element, symbol->storage == STORAGE_SHARED,
                          site_of(unit, symbol, symbol->span));
    }
    for (int dim = 0; dim < DIMENSIONS && symbol->hints && stmt->expr; ++dim) {
        const Hints *hints = symbol->hints;
        int64_t step = symbol->type->target ? max64(1, type_size(symbol->type->target)) : 1;
        if (hints->multiple_of[dim] || hints->contiguous[dim] || hints->constancy[dim])
            result =
                QUOTE_STMT(unit, "$1 okl_watch_hint($2, $3, $4, $5, $6, $7);", result,
                           QUOTE_EXPR(unit, "($1)$2", TYPE_WIDE, symbol), dim | step << 2,
                           max64(1, hints->multiple_of[dim]), max64(1, hints->contiguous[dim]),
                           max64(1, hints->constancy[dim]), site_of(unit, symbol, symbol->span));
    }
    return result;
}

/* One thread moves the tile an element at a time, so that each access can be watched. */
static const Stmt *tile_as_loops(Unit *unit, const Expr *call)
{
    const Expr *const *given = call->operands, *tile = given[0], *zero = expr_int(unit, 0),
                      *one = expr_int(unit, 1);
    Symbol *row = symbol_local(unit, TYPE_INT, "row"),
           *column = symbol_local(unit, TYPE_INT, "column");
    const Expr *near = QUOTE_EXPR(unit, "$1[$2][$3]", tile, row, column),
               *is_inside = QUOTE_EXPR(unit, "$1 < $2 && $3 < $4", row, given[3], column, given[4]);
    const Expr *far =
        QUOTE_EXPR(unit, "(($1)(($2)$3 + ($4)$5 * $6))[$7]", type_pointer(unit, near->type),
                   type_pointer(unit, &type_char), given[1], TYPE_WIDE, row, given[2], column);
    const Stmt *move =
        expr_calls(call, "okl_load_tile")
            ? QUOTE_STMT(unit, "if ($1) $2 = $3; else $2 = $4;", is_inside, near, far, given[5])
            : QUOTE_STMT(unit, "if ($1) $2 = $3;", is_inside, far, near);
    return STMT(unit, STMT_ONCE,
                .body = stmt_count(unit, row, zero, expr_int(unit, tile->type->length), one, NULL,
                                   stmt_count(unit, column, zero,
                                              expr_int(unit, tile->type->target->length), one, NULL,
                                              move)));
}

static const Stmt *watch_stmt(Rewriter *rewriter, const Stmt *stmt)
{
    Watcher inside = *(Watcher *)rewriter;
    Unit *unit = rewriter->unit;
    Stmt copy = *stmt;
    switch (stmt->kind) {
    case STMT_DECLARATION:
        return watch_declaration(&inside, stmt);
    case STMT_COMBINE:
        return stmt;
    case STMT_EXPR:
        unit->span = stmt->span;
        return stmt->contains & CONTAINS_GROUP_CALL
                   ? rewrite_stmt(rewriter, tile_as_loops(unit, stmt->expr))
                   : NULL;
    case STMT_ATOMIC:
        inside.is_atomic = true;
        return rewrite_parts(&inside.rewriter, stmt);
    case STMT_UPDATE:
        copy.value = rewrite_expr(rewriter, stmt->value);
        copy.target = watched(&inside, stmt->target,
                              OKL_WATCH_WRITE | OKL_WATCH_ATOMIC |
                                  (stmt->op != OP_NONE ? OKL_WATCH_READ : 0));
        return stmt_make(unit, copy);
    case STMT_BARRIER:
        return stmt->barrier.cause || stmt->barrier.is_warp
                   ? stmt
                   : QUOTE_STMT(unit, "okl_watch_barrier($1); $2", site_of(unit, NULL, stmt->span),
                                stmt);
    case STMT_PARALLEL: {
        bool starts_nest = stmt->parallel.level == LEVEL_INNER && !(inside.scope & AXES_INNER);
        inside.scope |= parallel_axis(stmt);
        copy.body = QUOTE_STMT(unit, "{ okl_watch_iteration($1, ($2)$3, $4); $5 }",
                               __builtin_ctz(parallel_axis(stmt)), TYPE_WIDE, stmt->symbol,
                               site_of(unit, stmt->symbol, stmt->span),
                               rewrite_stmt(&inside.rewriter, stmt->body));
        return starts_nest ? QUOTE_STMT(unit, "okl_watch_iteration(-1, 0, nullptr); $1",
                                        stmt_make(unit, copy))
                           : stmt_make(unit, copy);
    }
    default:
        return NULL;
    }
}

static const Stmt *watch_within(Unit *unit, const Stmt *code, Axes scope)
{
    Watcher watcher = {.rewriter = {unit, watch_expr, watch_stmt, 0},
                       .facts = facts_of(unit, code),
                       .scope = scope};
    return rewrite_stmt(&watcher.rewriter, code);
}

const Stmt *watch_nest(Unit *unit, const Stmt *nest)
{
    return watch_within(unit, nest, 0);
}

void watch_function(Unit *unit, Function *function)
{
    if (!function->is_kernel && (function->effects & EFFECT_DEVICE) &&
        !(function->effects & EFFECT_NESTED))
        function->body = watch_within(unit, function->body, AXES_INNER);
}
