/* statements.c: statements, a line each, with braces around every body. */
#include "analyse/update.h"
#include "parse/quote.h"
#include "print/printer.h"
#include "support/numbers.h"
#include "support/source.h"

enum { DEEPEST_INDENT = 40 };

void start_line(Printer *printer, Span span)
{
    Place place = printer->options.marks_lines ? place_of(printer->unit, span) : (Place){0};
    if (place.path) {
        text_printf(&printer->out, "#line %d%s", place.line > 0 ? place.line : 1,
                    place.path == printer->path ? "" : " ");
        if (place.path != printer->path)
            text_add_quoted(&printer->out, place.path);
        text_add(&printer->out, "\n");
        printer->path = place.path;
    }
    for (int64_t i = min64(printer->indent, DEEPEST_INDENT); i > 0; --i)
        text_add(&printer->out, "  ");
}

void continue_line(Printer *printer, const char *ending)
{
    TEXT_ADD(&printer->out, ending, "\n");
    start_line(printer, (Span){0});
    text_add(&printer->out, "    ");
}

static void print_stmt(Printer *printer, const Stmt *stmt);

/* C lets a jump pass a declaration with a value; C++ does not, so the value becomes an assignment.
 */
static void print_past_jumps(Printer *printer, const Stmt *stmt)
{
    Unit *unit = printer->unit;
    Symbol *symbol = stmt->symbol;
    Symbol *plain = symbol_copy(unit, symbol);
    plain->type = type_without(unit, plain->type, QUALIFIER_CONST);
    print_stmt(printer, stmt_declare(unit, plain, NULL));
    map_put(unit->arena, &printer->file->names, symbol, map_get(&printer->file->names, plain));
    print_stmt(printer, initialisation_of(unit, expr_name(unit, plain), stmt->expr));
}

/* Names never hide each other, so a block needs its braces only to end the life of a variable. */
static void add_unbraced(Unit *unit, StmtList *items, const Stmt *body, bool is_last)
{
    StmtList own = stmt_items(unit, body);
    EACH (item, own) {
        bool ends_scope = is_last && item_at == own.count - 1, declares = false;
        EACH (part, item->items)
            declares |= part->kind == STMT_DECLARATION || part->kind == STMT_LABEL ||
                        part->kind == STMT_CASE;
        if (item->kind == STMT_BLOCK &&
            (!declares || (ends_scope && !(item->contains & CONTAINS_JUMP))))
            add_unbraced(unit, items, item, ends_scope);
        else
            PUSH(unit->scratch, *items, item);
    }
}

void print_items(Printer *printer, const Stmt *body)
{
    int names = printer->scope.count, last_label = -1;
    StmtList items = {0};
    add_unbraced(printer->unit, &items, body, true);
    EACH (item, items)
        last_label = item->kind == STMT_LABEL || item->kind == STMT_CASE ? item_at : last_label;
    ++printer->indent;
    EACH (item, items) {
        if (item_at < last_label && item->kind == STMT_DECLARATION && item->expr &&
            type_size(item->symbol->type) >= 0)
            print_past_jumps(printer, item);
        else
            print_stmt(printer, item);
    }
    if (last_label >= 0 && last_label == items.count - 1) {
        start_line(printer, (Span){0});
        text_add(&printer->out, ";\n");
    }
    --printer->indent;
    close_names(printer, names);
}

void print_body(Printer *printer, const Stmt *body)
{
    text_add(&printer->out, "{\n");
    print_items(printer, body);
    start_line(printer, (Span){0});
    text_add(&printer->out, "}");
}

static void print_declaration(Printer *printer, const Stmt *stmt)
{
    const Symbol *symbol = stmt->symbol;
    if (symbol->alignment)
        text_printf(&printer->out, "alignas(%d) ", symbol->alignment);
    if (symbol->storage == STORAGE_SHARED && !printer->options.is_for_host)
        text_add(&printer->out, "__shared__ ");
    const Type *type = type_without(printer->unit, symbol->type,
                                    QUALIFIER_RESTRICT | (stmt->expr ? 0 : QUALIFIER_CONST));
    print_typed(printer, type, declare_name(printer, symbol));
    if (!stmt->expr)
        return;
    text_add(&printer->out, " = ");
    print_expr(printer, stmt->expr, PRECEDENCE_ASSIGN);
}

static void print_between(Printer *printer, const char *before, const Expr *expr, const char *after)
{
    text_add(&printer->out, before);
    if (expr)
        print_expr(printer, expr, 0);
    text_add(&printer->out, after);
}

static void print_loop(Printer *printer, const Stmt *loop)
{
    int names = printer->scope.count;
    if (loop->form == LOOP_DO) {
        text_add(&printer->out, "do ");
        print_body(printer, loop->body);
        print_between(printer, " while (", loop->expr, ");");
        return;
    }
    if (loop->form == LOOP_WHILE) {
        print_between(printer, "while (", loop->expr, ") ");
    } else {
        text_add(&printer->out, "for (");
        if (loop->init && loop->init->kind == STMT_DECLARATION)
            print_declaration(printer, loop->init);
        else if (loop->init)
            print_expr(printer, loop->init->expr, 0);
        print_between(printer, loop->expr ? "; " : ";", loop->expr, loop->step ? "; " : ";");
        print_between(printer, "", loop->step, ") ");
    }
    print_body(printer, loop->body);
    close_names(printer, names);
}

static void print_pragma(Printer *printer, const Stmt *loop)
{
    bool unrolls = loop->unroll && !printer->options.is_for_host && !printer->is_launcher;
    if (!unrolls && !loop->pragma)
        return;
    start_line(printer, (Span){0});
    if (loop->pragma)
        text_printf(&printer->out, "#pragma %s\n", loop->pragma);
    else if (expr_is(loop->unroll, 0))
        text_add(&printer->out, "#pragma unroll\n");
    else
        print_between(printer, "#pragma unroll ", loop->unroll, "\n");
}

/* A launcher's tests are long, so each part of one gets a line. */
static void print_launch_test(Printer *printer, const Expr *test)
{
    ExprList parts = {0};
    expr_conjuncts(printer->unit, test, &parts);
    text_add(&printer->out, "if (");
    EACH (part, parts) {
        if (part_at)
            continue_line(printer, " &&");
        print_expr(printer, part, parts.count > 1 ? operator_precedence(OP_AND) : 0);
    }
    text_add(&printer->out, ") ");
}

static void print_if(Printer *printer, const Stmt *stmt)
{
    if (printer->is_launcher)
        print_launch_test(printer, stmt->expr);
    else
        print_between(printer, "if (", stmt->expr, ") ");
    print_body(printer, stmt->body);
    if (!stmt->otherwise)
        return;
    const Stmt *otherwise = stmt_unwrapped(stmt->otherwise);
    text_add(&printer->out, " else ");
    if (otherwise->kind == STMT_IF && !printer->options.marks_lines)
        print_if(printer, otherwise);
    else
        print_body(printer, stmt->otherwise);
}

static void print_update(Printer *printer, const Stmt *stmt)
{
    use_helper(printer, "atomic");
    text_printf(&printer->out, "okl_atomic<%s>(", operator_tag(stmt->op));
    print_expr(printer, expr_address(printer->unit, stmt->target), PRECEDENCE_ASSIGN);
    text_add(&printer->out, ", ");
    print_expr(printer, stmt->value, PRECEDENCE_ASSIGN);
    text_add(&printer->out, ");");
}

/* Without the test before its first trip, a light kernel loads sooner and runs up to 12% faster. */
static const Stmt *tested_after_each_trip(Unit *unit, const Stmt *loop)
{
    return STMT(unit, STMT_LOOP, .span = loop->span, .form = LOOP_DO, .unroll = loop->unroll,
                .body = loop->body,
                .expr = expr_binary(unit, OP_LT, loop->step, loop->expr->right));
}

static void print_stmt(Printer *printer, const Stmt *stmt)
{
    Unit *unit = printer->unit;
    Text *out = &printer->out;
    if (stmt->kind == STMT_LOOP && stmt->is_entered) {
        print_stmt(printer, stmt->init);
        stmt = tested_after_each_trip(unit, stmt);
    }

    if (stmt->kind == STMT_LOOP)
        print_pragma(printer, stmt);
    start_line(printer, stmt->span);
    switch (stmt->kind) {
    case STMT_EXPR:
        print_between(printer, "", stmt->expr, ";");
        break;
    case STMT_DECLARATION:
        print_declaration(printer, stmt);
        text_add(out, ";");
        break;
    case STMT_BLOCK:
        print_body(printer, stmt);
        break;
    case STMT_IF:
        print_if(printer, stmt);
        break;
    case STMT_LOOP:
        print_loop(printer, stmt);
        break;
    case STMT_SWITCH:
        print_between(printer, "switch (", stmt->expr, ") ");
        print_body(printer, stmt->body);
        break;
    case STMT_CASE:
        if (!stmt->expr)
            text_add(out, "default:");
        else
            print_between(printer, "case ",
                          stmt->expr->is_constant && stmt->expr->kind == EXPR_NAME &&
                                  stmt->expr->symbol->storage != STORAGE_GLOBAL
                              ? expr_number(unit, stmt->expr->value, NULL)
                              : stmt->expr,
                          ":");
        break;
    case STMT_LABEL:
        text_printf(out, "%s:", use_name(printer, stmt->symbol));
        break;
    case STMT_GOTO:
        text_printf(out, "goto %s;", use_name(printer, stmt->symbol));
        break;
    case STMT_BREAK:
        text_add(out, "break;");
        break;
    case STMT_CONTINUE:
        text_add(out, "continue;");
        break;
    case STMT_RETURN:
        print_between(printer,
                      printer->is_launcher ? "return 0"
                      : stmt->expr         ? "return "
                                           : "return",
                      printer->is_launcher ? NULL : stmt->expr, ";");
        break;
    case STMT_ASM:
        print_between(printer, "asm volatile(", stmt->expr, ");");
        break;
    case STMT_BARRIER:
        text_add(out, stmt->barrier.is_warp ? "__syncwarp();" : "__syncthreads();");
        break;
    case STMT_UPDATE:
        print_update(printer, stmt);
        break;
    case STMT_ATOMIC:
        print_body(printer, QUOTE_STMT(unit, "okl_lock(); { $1 } okl_unlock();", stmt->body));
        break;
    case STMT_LAUNCH:
        print_launch(printer, stmt->launch);
        break;
    case STMT_REQUIRE:
        print_between(printer, "if (!(", stmt->expr, ")) return 1; // ");
        text_add(out, stmt->message);
        break;
    case STMT_PARALLEL:
    case STMT_REDUCE:
    case STMT_SCAN:
    case STMT_COMBINE:
    case STMT_ONCE:
    case STMT_COPIES:
        diag_fatal(unit, stmt->span, "this statement has no meaning outside a @kernel's nest");
    }
    text_add(out, "\n");
}
