#include "tree/jumps.h"

#include "tree/walk.h"

static bool escapes(const Stmt *stmt, StmtKind kind)
{
    return stmt && (stmt->contains & (kind == STMT_BREAK      ? ESCAPES_BY_BREAK
                                      : kind == STMT_CONTINUE ? ESCAPES_BY_CONTINUE
                                                              : CONTAINS(kind)));
}

const Stmt *find_escape(const Stmt *stmt, StmtKind kind)
{
    if (!escapes(stmt, kind))
        return NULL;
    EACH (item, stmt->items)
        if (escapes(item, kind))
            return find_escape(item, kind);
    return stmt->kind == kind
               ? stmt
               : find_escape(escapes(stmt->body, kind) ? stmt->body : stmt->otherwise, kind);
}

static bool ends_in_continue(const Stmt *stmt)
{
    return stmt->kind == STMT_CONTINUE ||
           (stmt->items.count && ends_in_continue(LAST(stmt->items)));
}

/* `if (c) { a; continue; } b` is `if (c) a else b`, which later passes can see through. */
static const Stmt *nest_the_rest(Unit *unit, const Stmt *stmt, int room)
{
    if (!escapes(stmt, STMT_CONTINUE) || !room)
        return stmt;
    StmtList items = stmt_items(unit, stmt), kept = {0};
    EACH (item, items) {
        bool is_last = item_at == items.count - 1;
        if (item->kind == STMT_CONTINUE)
            break;
        if (item->kind == STMT_BLOCK && is_last)
            item = nest_the_rest(unit, item, room - 1);
        if (item->kind != STMT_IF || !escapes(item, STMT_CONTINUE) ||
            !(is_last || (!item->otherwise && ends_in_continue(item->body)))) {
            stmt_append(unit, &kept, item);
            continue;
        }
        const Stmt *then = nest_the_rest(unit, item->body, room - 1);
        const Stmt *rest =
            nest_the_rest(unit,
                          is_last ? item->otherwise
                                  : stmt_block(unit, stmt_slice(items, item_at + 1, items.count)),
                          room - 1);
        bool is_empty = then->kind == STMT_BLOCK && !then->items.count && rest;
        stmt_append(unit, &kept,
                    STMT(unit, STMT_IF, .span = item->span,
                         .expr = is_empty ? expr_unary(unit, OP_NOT, item->expr) : item->expr,
                         .body = is_empty ? rest : then, .otherwise = is_empty ? NULL : rest));
        break;
    }
    return stmt_block(unit, kept);
}

const Stmt *without_continue(Unit *unit, const Stmt *body)
{
    enum { DEEPEST_NESTING = 32 };
    if (!(body->contains & CONTAINS(STMT_LABEL)))
        body = nest_the_rest(unit, body, DEEPEST_NESTING);
    return escapes(body, STMT_CONTINUE) ? STMT(unit, STMT_LOOP, .form = LOOP_DO,
                                               .expr = expr_bool(unit, false), .body = body)
                                        : body;
}

typedef struct {
    Rewriter rewriter;
    const Expr *result;
    bool is_trapped;
} Returns;

static const Stmt *return_as_continue(Rewriter *rewriter, const Stmt *stmt)
{
    Returns *returns = (Returns *)rewriter;
    Unit *unit = rewriter->unit;
    returns->is_trapped |= stmt->kind == STMT_LOOP || stmt->kind == STMT_PARALLEL;
    if (stmt->kind != STMT_RETURN)
        return NULL;
    const Stmt *store = !stmt->expr       ? NULL
                        : returns->result ? stmt_assign(unit, returns->result, stmt->expr)
                                          : stmt_expr(unit, stmt->expr);
    return stmt_pair(unit, store, STMT(unit, STMT_CONTINUE, .span = stmt->span));
}

const Stmt *without_return(Unit *unit, const Stmt *body, const Expr *result)
{
    Returns returns = {{unit, NULL, return_as_continue, CONTAINS(STMT_RETURN)}, result, false};
    body = rewrite_stmt(&returns.rewriter, body);
    return returns.is_trapped ? NULL : without_continue(unit, body);
}
