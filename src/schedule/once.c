/* once.c: code between the loops runs in every thread, which is right only while it touches
 * nothing but that thread's locals. The rest goes to one thread, and what it sets is shared. */
#include "analyse/update.h"
#include "schedule/schedule.h"
#include "support/limits.h"

typedef struct {
    Rewriter rewriter;
    Facts *facts;
    Axes scope, inner_axes;
    Map *shared;
} Marking;

static bool has_effect(const Marking *marking, const Stmt *stmt)
{
    if (stmt->contains & (CONTAINS(STMT_UPDATE) | CONTAINS(STMT_ATOMIC) | CONTAINS(STMT_ASM)))
        return true;
    if (!(stmt->holds & (HAS_WRITE | HAS_CALL)))
        return false;
    EACH_WRITE (access, marking->facts, stmt)
        if (access.region.spaces != SPACE_PRIVATE ||
            (access.region.base && (access.region.base->storage == STORAGE_PARTIAL ||
                                    map_get(marking->shared, access.region.base))))
            return true;
    unsigned effects = effects_of_calls(marking->rewriter.unit, stmt);
    bool is_bare_call =
        stmt->kind == STMT_EXPR && stmt->expr->kind == EXPR_CALL && (effects & EFFECT_UNKNOWN);
    return ((effects & EFFECT_OUTSIDE) || is_bare_call) && !(effects & EFFECT_THREADS);
}

static bool expr_has_effect(const Marking *marking, const Expr *expr)
{
    return expr && (expr->holds & (HAS_WRITE | HAS_CALL)) &&
           has_effect(marking,
                      stmt_declare(marking->rewriter.unit,
                                   symbol_local(marking->rewriter.unit, TYPE_INT, "probe"), expr));
}

static const Stmt *once(Marking *marking, const Stmt *stmt)
{
    Unit *unit = marking->rewriter.unit;
    Facts *own = facts_of(unit, stmt);
    EACH_WRITE (access, marking->facts, stmt) {
        Symbol *local = access.region.base;
        if (local && !access.region.is_pointee && local->storage == STORAGE_LOCAL &&
            !fact_of(own, local)->is_declared && !map_get(marking->shared, local))
            share_local(unit, marking->shared, local);
    }
    return STMT(unit, STMT_ONCE, .body = stmt);
}

/* Declares a variable that takes the value of `*expr`, which becomes that variable. */
static const Stmt *hoisted(Unit *unit, const Expr **expr)
{
    Symbol *value = symbol_local(
        unit, (*expr)->type->kind == TYPE_SCALAR ? type_of_value(unit, (*expr)->type) : TYPE_BOOL,
        "decision");
    const Stmt *declaration = stmt_declare(unit, value, *expr);
    *expr = expr_name(unit, value);
    return declaration;
}

static const Stmt *with_plain_header(Marking *marking, const Stmt *stmt)
{
    Unit *unit = marking->rewriter.unit;
    Stmt copy = *stmt;
    bool has_any =
        stmt->init && (has_effect(marking, stmt->init) ||
                       (stmt->init->symbol && stmt->init->symbol->storage == STORAGE_SHARED));
    EACH_OWN_EXPR (expr, stmt)
        has_any |= expr_has_effect(marking, expr);
    if (!has_any)
        return NULL;
    if (stmt->kind == STMT_IF || stmt->kind == STMT_SWITCH) {
        const Stmt *decision = hoisted(unit, &copy.expr);
        return QUOTE_STMT(unit, "{ $1 $2 }", decision, stmt_make(unit, copy));
    }
    if (stmt->kind != STMT_LOOP || (stmt->body->contains & ESCAPES_BY_CONTINUE))
        diag_fatal(unit, stmt->span,
                   "this loop's header changes memory, and must not do so in every thread; move "
                   "that into a statement");
    const Stmt *test = copy.expr ? hoisted(unit, &copy.expr) : NULL,
               *step = stmt->step ? stmt_expr(unit, stmt->step) : NULL;
    test = test ? QUOTE_STMT(unit, "$1 if (!$2) break;", test, copy.expr) : NULL;
    return QUOTE_STMT(unit,
                      stmt->form == LOOP_DO ? "{ $1 for (;;) { { $3 } $2 $4 } }"
                                            : "{ $1 for (;;) { $2 { $3 } $4 } }",
                      stmt->init, test, stmt->body, step);
}

static const Stmt *mark(Rewriter *rewriter, const Stmt *stmt)
{
    Marking inside = *(Marking *)rewriter;
    Unit *unit = rewriter->unit;
    if (stmt->kind == STMT_ONCE || stmt->kind == STMT_COMBINE ||
        (stmt->kind == STMT_EXPR && (stmt->contains & CONTAINS_GROUP_CALL)))
        return stmt;
    if (stmt->kind == STMT_DECLARATION) {
        Symbol *symbol = stmt->symbol;
        if (!stmt->expr || (symbol->storage != STORAGE_SHARED &&
                            (inside.scope == inside.inner_axes || !has_effect(&inside, stmt))))
            return stmt;
        if (symbol->storage == STORAGE_EXCLUSIVE)
            diag_error(unit, stmt->span,
                       "the initial value of an @exclusive variable cannot change memory");
        return stmt_pair(
            unit, stmt_declare(unit, symbol, NULL),
            once(&inside, initialisation_of(unit, expr_name(unit, symbol), stmt->expr)));
    }
    if (!(stmt->contains &
          (CONTAINS_TEAMWORK | CONTAINS_ESCAPE | CONTAINS(STMT_CASE) | CONTAINS(STMT_ONCE))) &&
        !(stmt->kind == STMT_BLOCK && stmt->is_open))
        return has_effect(&inside, stmt) ? once(&inside, stmt) : stmt;
    const Stmt *plain = with_plain_header(&inside, stmt);
    if (plain)
        return rewrite_stmt(rewriter, plain);
    if (!stmt_is_level(stmt, LEVEL_INNER))
        return NULL;
    inside.scope |= parallel_axis(stmt);
    if (inside.scope == inside.inner_axes)
        return stmt;
    if (stmt->body->contains & CONTAINS_TEAMWORK)
        return rewrite_parts(&inside.rewriter, stmt);
    return stmt->body->kind == STMT_ONCE
               ? stmt
               : stmt_with_body(unit, stmt, STMT(unit, STMT_ONCE, .body = stmt->body));
}

/* Sharing a local turns the other statements that write it into effects too. */
Facts *mark_once(Facts *facts)
{
    Unit *unit = facts->unit;
    Axes inner_axes = facts->code->contains & CONTAINS_INNER ? facts->code->loop_axes & AXES_INNER
                                                             : AXIS_INNER(0);
    for (int round = 0;; ++round) {
        if (round > MAX_SHARING_ROUNDS)
            diag_fatal(unit, facts->code->span,
                       "the locals between these loops change each other in a chain longer than "
                       "the limit of %d",
                       MAX_SHARING_ROUNDS);
        Map shared = {0};
        Marking marking = {{unit, NULL, mark, 0}, facts, 0, inner_axes, &shared};
        const Stmt *marked = rewrite_stmt(&marking.rewriter, facts->code);
        facts = facts_after(facts, substitute_stmt(unit, marked, &shared));
        if (!shared.count)
            return facts;
    }
}
