/* loop.c: loops and their attributes. A parallel loop becomes a start, a stride and a number of
 * trips, and @tile becomes two such loops. */
#include "parse/header.h"
#include "support/limits.h"
#include "tree/jumps.h"

#include <string.h>

typedef struct {
    Parallel parallel;
    const Attribute *tile;
    const Expr *unroll;
    AttributeList collectives;
    const Attribute *first_parallel;
} Marks;

static void mark_level(Parser *parser, const Attribute *attribute, Parallel *parallel)
{
    int64_t dim = -1;
    if (parallel->level != LEVEL_SERIAL)
        diag_error(parser->unit, attribute->span,
                   "a loop is either @outer or @inner, once; use @tile to make it both");
    parallel->level = attribute->kind == ATTRIBUTE_OUTER ? LEVEL_OUTER : LEVEL_INNER;
    if (has_arguments(parser, attribute, 0, 1) && attribute->arguments.count)
        parallel->is_numbered = constant_int(
            parser, parse_argument(parser, attribute->arguments.items[0], attribute->span),
            "the number of a dimension", 0, DIMENSIONS - 1, &dim);
    parallel->dim = parallel->is_numbered ? (int)dim : -1;
}

static void mark_max_inner_dims(Parser *parser, const Attribute *attribute, Parallel *parallel)
{
    if (!has_arguments(parser, attribute, 1, DIMENSIONS))
        return;
    EACH (argument, attribute->arguments) {
        int64_t extent;
        constant_int(parser, parse_argument(parser, argument, attribute->span),
                     "each argument of @max_inner_dims", 1, MAX_INNER_EXTENT, &extent);
        parallel->max_inner_dims[argument_at] = (int)extent;
    }
}

static void mark_unroll(Parser *parser, const Attribute *attribute, Marks *marks)
{
    const Expr *count = attribute->arguments.count
                            ? parse_argument(parser, attribute->arguments.items[0], attribute->span)
                            : NULL;
    int64_t value = 0;
    if (count && !(count->holds & HAS_EXTERNAL) &&
        (!expr_is_int(count, &value) || value <= 0 || value > INT32_MAX))
        diag_warning(parser->unit, count->span,
                     "#pragma unroll is ignored, as its count is not a positive constant");
    else
        marks->unroll = count && !value ? count : expr_int(parser->unit, value);
}

static void mark(Parser *parser, const Attribute *attribute, Marks *marks)
{
    if (attribute->kind != ATTRIBUTE_UNROLL && !marks->first_parallel)
        marks->first_parallel = attribute;
    switch (attribute->kind) {
    case ATTRIBUTE_OUTER:
    case ATTRIBUTE_INNER:
        mark_level(parser, attribute, &marks->parallel);
        break;
    case ATTRIBUTE_TILE:
        marks->tile = has_arguments(parser, attribute, 1, 4) ? attribute : NULL;
        break;
    case ATTRIBUTE_NO_BARRIER:
        marks->parallel.has_no_barrier = true;
        break;
    case ATTRIBUTE_MAX_INNER_DIMS:
        mark_max_inner_dims(parser, attribute, &marks->parallel);
        break;
    case ATTRIBUTE_SIMD_LENGTH:
        has_arguments(parser, attribute, 1, 1);
        break;
    case ATTRIBUTE_REDUCE:
    case ATTRIBUTE_SCAN:
        PUSH(parser->unit->arena, marks->collectives, *attribute);
        break;
    case ATTRIBUTE_UNROLL:
        mark_unroll(parser, attribute, marks);
        break;
    case ATTRIBUTE_UNKNOWN:
        break;
    default:
        diag_error(parser->unit, attribute->span, "@%s does not belong on a loop", attribute->name);
    }
}

static Operator collective_operator(Token token)
{
    static const Operator allowed[] = {OP_ADD,    OP_MUL,     OP_MIN, OP_MAX, OP_BIT_AND,
                                       OP_BIT_OR, OP_BIT_XOR, OP_AND, OP_OR};
    for (int i = 0; i < COUNT_OF(allowed); ++i)
        if (token_is(token, operator_spelling(allowed[i])))
            return allowed[i];
    return OP_NONE;
}

static const Stmt *with_collectives(Parser *parser, const Stmt *loop, AttributeList collectives)
{
    Unit *unit = parser->unit;
    EACH (attribute, collectives) {
        TokenList first = attribute.arguments.count ? attribute.arguments.items[0] : (TokenList){0};
        Operator op = first.count > 2 && token_is(first.items[1], ":")
                          ? collective_operator(first.items[0])
                          : OP_NONE;
        if (op == OP_NONE) {
            diag_error(unit, attribute.span,
                       "write @%s(OP: target), where OP is one of + * min max & | ^ && ||",
                       attribute.name);
            continue;
        }
        EACH (tokens, attribute.arguments) {
            const Expr *target = parse_argument(
                parser, tokens_at ? tokens : (TokenList){first.items + 2, first.count - 2, 0},
                attribute.span);
            loop = STMT(unit, attribute.kind == ATTRIBUTE_SCAN ? STMT_SCAN : STMT_REDUCE,
                        .span = attribute.span, .op = op, .target = target, .body = loop);
        }
    }
    return loop;
}

/* Reads the arguments of @tile after the size. False if it says check=false. */
static bool mark_tile_halves(Parser *parser, const Attribute *tile, Marks halves[2])
{
    bool checks = true;
    EACH (tokens, tile->arguments) {
        bool is_check = tokens.count == 3 && token_is(tokens.items[0], "check") &&
                        token_is(tokens.items[1], "=");
        if (is_check)
            checks = !is_one_of(tokens.items[2].name->text, "false 0");
        for (int next = 0; tokens_at && !is_check && next < tokens.count;) {
            if (tokens_at > 2 || !starts_attribute(tokens.items[next])) {
                diag_error(parser->unit, tokens.items[next].span,
                           "after its size, @tile takes two lists of attributes and check=false");
                break;
            }
            Attribute attribute = read_attribute(parser, tokens, &next);
            mark(parser, ARENA_CLONE(parser->unit->arena, &attribute), &halves[tokens_at - 1]);
        }
    }
    if (halves[0].tile || halves[1].tile)
        diag_error(parser->unit, tile->span, "@tile cannot stand inside @tile");
    return checks;
}

static const Stmt *parallel_loop(Unit *unit, const Header *header, Parallel parallel,
                                 const Stmt *body)
{
    return STMT(unit, STMT_PARALLEL, .symbol = header->counter, .start = header->start,
                .stride = header->stride, .trips = header_trips(unit, header),
                .limit = header_limit(header), .parallel = parallel, .body = body);
}

static const Stmt *tiled_loop(Parser *parser, Header header, const Marks *marks, Marks halves[2],
                              const Stmt *body)
{
    Unit *unit = parser->unit;
    const Expr *size = parse_argument(parser, marks->tile->arguments.items[0], marks->tile->span);
    int64_t constant_size = 0;
    if (size->is_constant)
        constant_int(parser, size, "the size of a tile", 1, INT32_MAX, &constant_size);
    else if (!type_is_integer(size->type) && size->type->kind != TYPE_UNKNOWN)
        diag_error(unit, size->span, "the size of a tile must be an integer");
    size = constant_size ? expr_int(unit, constant_size) : size;
    /* The last tile runs past the bound, which a narrow or unsigned counter may not survive. */
    Symbol *counter = header.counter;
    if (counter->type->scalar < SCALAR_I32 ||
        (scalar_is_unsigned(counter->type->scalar) && header_counts_down(&header))) {
        header.counter = symbol_local(unit, type_qualified(unit, TYPE_WIDE, QUALIFIER_CONST),
                                      "%s_wide", counter->name->text);
        header.start = expr_converted(unit, counter->type, header.start);
        header.bound = type_is_integer(header.bound->type)
                           ? expr_converted(unit, TYPE_WIDE, header.bound)
                           : header.bound;
        body = stmt_pair(unit, stmt_declare(unit, counter, expr_name(unit, header.counter)), body);
    }
    if (marks->parallel.is_tile)
        body = stmt_if(
            unit,
            expr_binary(unit, header.comparison, expr_name(unit, header.counter), header.bound),
            body, NULL);

    Header between = header;
    between.counter = symbol_local(unit, header.counter->type, "%s_tile", counter->name->text);
    between.stride = expr_combine(unit, OP_MUL, header.stride, size);
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        halves[0].parallel.max_inner_dims[dim] |= marks->parallel.max_inner_dims[dim];
    halves[0].parallel.is_tile = halves[1].parallel.is_tile = true;
    halves[1].parallel.has_no_barrier |= marks->parallel.has_no_barrier;
    const Stmt *within = STMT(unit, STMT_PARALLEL, .symbol = header.counter,
                              .start = expr_name(unit, between.counter), .stride = header.stride,
                              .trips = size, .parallel = halves[1].parallel, .body = body);
    within = with_collectives(parser, within, halves[1].collectives);
    return with_collectives(parser, parallel_loop(unit, &between, halves[0].parallel, within),
                            halves[0].collectives);
}

static const Stmt *serial_loop(Unit *unit, Stmt loop)
{
    const Stmt *init = loop.init;
    if (!init || !init->is_open)
        return stmt_make(unit, loop);
    loop.init = NULL;
    return stmt_block(unit, stmt_items(unit, stmt_pair(unit, init, stmt_make(unit, loop))));
}

const Stmt *loop_statement(Parser *parser, Stmt loop, AttributeList before, AttributeList after)
{
    Unit *unit = parser->unit;
    Marks marks = {.parallel.dim = -1}, halves[2] = {marks, marks};
    EACH_REF (attribute, before)
        mark(parser, attribute, &marks);
    EACH_REF (attribute, after)
        mark(parser, attribute, &marks);
    loop.kind = STMT_LOOP;
    loop.unroll = marks.unroll;
    if (marks.tile && marks.parallel.level != LEVEL_SERIAL)
        diag_error(unit, marks.tile->span,
                   "put @outer and @inner inside @tile, as in @tile(64, @outer, @inner)");
    if (marks.tile)
        marks.parallel.is_tile = mark_tile_halves(parser, marks.tile, halves);
    if (marks.parallel.level == LEVEL_SERIAL && halves[0].parallel.level == LEVEL_SERIAL &&
        halves[1].parallel.level == LEVEL_SERIAL) {
        if (marks.first_parallel && !marks.tile)
            diag_error(unit, marks.first_parallel->span, "@%s belongs on an @outer or @inner loop",
                       marks.first_parallel->name);
        return serial_loop(unit, loop);
    }
    Header header;
    if (!header_read(unit, &loop, &header))
        return serial_loop(unit, loop);
    const Stmt *exit = find_escape(loop.body, STMT_BREAK);
    if (exit)
        diag_error(unit, exit->span,
                   "'break' cannot leave a parallel loop, whose iterations do not wait for each "
                   "other; use 'continue' or an 'if'");
    const Stmt *body = without_continue(unit, loop.body);
    return with_collectives(parser,
                            marks.tile ? tiled_loop(parser, header, &marks, halves, body)
                                       : parallel_loop(unit, &header, marks.parallel, body),
                            marks.collectives);
}
