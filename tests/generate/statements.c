/* statements.c: what one iteration does, and the kernel around the nests. */
#include "generate/writer.h"

#include <string.h>

int roll(Dice *dice, int sides)
{
    dice->state = dice->state * 6364136223846793005U + 1442695040888963407U;
    return (int)((dice->state >> 33) % (unsigned)sides);
}

bool one_in(Writer *writer, int sides)
{
    return roll(writer->dice, sides) == 0;
}

void write_line(Writer *writer, const char *format, ...)
{
    va_list arguments;
    writer->indent -= format[0] == '}';
    text_printf(&writer->out, "%*s", 2 * writer->indent, "");
    va_start(arguments, format);
    text_vprintf(&writer->out, format, arguments);
    va_end(arguments);
    writer->indent += writer->out.bytes[writer->out.length - 1] == '{';
    text_add(&writer->out, "\n");
}

const char *new_name(Writer *writer, const char *stem)
{
    return FORMAT(writer, "%s%d", stem, writer->names++);
}

Scope scope_within(Scope scope)
{
    scope.values.capacity = scope.values.count;
    scope.positions.capacity = scope.positions.count;
    scope.targets.capacity = scope.targets.count;
    return scope;
}

#define ANY_OF(writer, list) ((list).items[roll((writer)->dice, (list).count)])

static const char *load(Writer *writer, const Scope *scope)
{
    const char *position = ANY_OF(writer, scope->positions), *index = position;
    int input = roll(writer->dice, INPUTS), amount = 1 + roll(writer->dice, 8);
    switch (roll(writer->dice, 12)) {
    case 0:
        index = FORMAT(writer, "%s + %d", position, amount);
        break;
    case 1:
        index = FORMAT(writer, "%s + %s", position, PICK_TEXT(writer, "shift", "pitch"));
        break;
    case 2:
        index = FORMAT(writer, "(%s) %c %d", position, "/%&^"[roll(writer->dice, 4)], amount);
        break;
    case 3:
        index = FORMAT(writer, one_in(writer, 2) ? "2 * (%s)" : "70000 - (%s)", position);
        break;
    case 4:
        index = FORMAT(writer, "(int)in%d[%s]", roll(writer->dice, INPUTS), position);
        break;
    default:
        break;
    }
    return FORMAT(writer, "in%d[%s]", input, index);
}

static const char *value(Writer *writer, const Scope *scope, int depth)
{
    int choice = roll(writer->dice, depth ? 12 : 6);
    if (choice < 2 && scope->values.count)
        return ANY_OF(writer, scope->values);
    if (choice == 2 && scope->targets.count)
        return FORMAT(writer, "(unsigned)(long)%s", ANY_OF(writer, scope->targets).place);
    if (choice < 5 && scope->tile) {
        const char *position = ANY_OF(writer, scope->positions);
        return FORMAT(writer, "(unsigned)%s[(%s + %d) %% %d]", scope->tile, position,
                      roll(writer->dice, 40), scope->tile_length);
    }
    if (choice < 6)
        return FORMAT(writer, "(unsigned)%s", load(writer, scope));
    const char *left = value(writer, scope, depth - 1), *right = value(writer, scope, depth - 1);
    if (choice == 6)
        return FORMAT(writer, "(%s ? %s : %s)", condition(writer, scope), left, right);
    return choice == 7 ? FORMAT(writer, "mix(%s, %s)", left, right)
                       : FORMAT(writer, "(%s %c %s)", left, "++*^-"[roll(writer->dice, 5)], right);
}

const char *small_value(Writer *writer, const Scope *scope)
{
    return one_in(writer, 3) ? load(writer, scope)
                             : FORMAT(writer, "(%s & %d)", value(writer, scope, 2), LARGEST_VALUE);
}

const char *condition(Writer *writer, const Scope *scope)
{
    const char *position = ANY_OF(writer, scope->positions);
    int choice = roll(writer->dice, 7);
    if (choice < 3) {
        const char *comparison = PICK_TEXT(writer, "<", "<=", ">", ">=", "!=");
        return FORMAT(writer, "%s %s %s", position, comparison,
                      PICK_TEXT(writer, "nx", "nx - 1", "0", "3", "16", "pitch", "shift"));
    }
    if (choice == 3)
        return FORMAT(writer, "(%s) %% %d == 0", position, 2 + roll(writer->dice, 3));
    if (choice == 4) {
        const char *first = condition(writer, scope), *second = condition(writer, scope);
        return FORMAT(writer, "(%s %s %s)", first, PICK_TEXT(writer, "&&", "&&", "||"), second);
    }
    return choice == 5 ? "shift > 1" : FORMAT(writer, "%s %% 3 != 0", value(writer, scope, 0));
}

const char *reduction_operator(Writer *writer, ScalarKind type)
{
    return scalar_is_float(type) ? PICK_TEXT(writer, "+", "+", "min", "max")
                                 : PICK_TEXT(writer, "+", "+", "min", "max", "|", "&", "^");
}

void write_reduction_update(Writer *writer, const Scope *scope, const char *op, const char *target,
                            ScalarKind type)
{
    const char *amount = small_value(writer, scope);
    if (op[0] == 'm')
        write_line(writer, "%s = %s(%s, (%s)%s);", target, op, target, scalar_name(type), amount);
    else
        write_line(writer, "%s %s= (%s)%s;", target, op, scalar_name(type), amount);
}

static void write_store(Writer *writer, const Scope *scope)
{
    if (!scope->targets.count)
        return;
    Destination target = ANY_OF(writer, scope->targets);
    const char *op = PICK_TEXT(writer, "=", "=", "+=");
    write_line(writer, "%s %s %s;", target.place, op, small_value(writer, scope));
}

static void write_atomic(Writer *writer, const Scope *scope)
{
    int total = roll(writer->dice, TOTALS);
    if (!writer->total_operators[total])
        return;
    const char *index = one_in(writer, 2) ? PICK_TEXT(writer, "0", "1", "shift")
                                          : FORMAT(writer, "%s %% 50", value(writer, scope, 0));
    if (writer->total_operators[total][0] == 'm')
        index = "2";
    write_line(writer, "@atomic");
    write_reduction_update(writer, scope, writer->total_operators[total],
                           FORMAT(writer, "total%d[%s]", total, index),
                           writer->kernel.types[INPUTS + OUTPUTS + total]);
}

static void write_serial_loop(Writer *writer, Scope inside)
{
    const char *counter = new_name(writer, "k");
    write_line(writer, "for (int %1$s = 0; %1$s < %2$s; ++%1$s) {", counter,
               one_in(writer, 3) ? FORMAT(writer, "(int)(%s %% 3)", value(writer, &inside, 0))
                                 : PICK_TEXT(writer, "2", "3", "shift % 3"));
    PUSH(writer->arena, inside.positions,
         FORMAT(writer, "%s + %s", ANY_OF(writer, inside.positions), counter));
    inside.may_continue = true;
    if (one_in(writer, 6))
        write_line(writer, "if (%s) break;", condition(writer, &inside));
    write_statements(writer, inside);
    write_line(writer, "}");
}

static void write_statement(Writer *writer, Scope *scope)
{
    Scope inside = scope_within(*scope);
    int choice = roll(writer->dice, inside.depth++ < 2 ? 14 : 9);
    if (choice < 2) {
        const char *name = new_name(writer, "v");
        write_line(writer, "%sunsigned %s = %s;", choice ? "const " : "", name,
                   value(writer, scope, 2));
        PUSH(writer->arena, scope->values, name);
        if (!choice)
            PUSH(writer->arena, scope->targets, (Destination){name, SCALAR_U32});
    } else if (choice == 2) {
        write_atomic(writer, scope);
    } else if (choice == 3 && scope->may_continue && one_in(writer, 3)) {
        write_line(writer, "if (%s) continue;", condition(writer, scope));
    } else if (choice < 9) {
        write_store(writer, scope);
    } else if (choice < 12) {
        write_line(writer, "if (%s) {", condition(writer, scope));
        write_statements(writer, inside);
        if (one_in(writer, 3)) {
            write_line(writer, "} else {");
            write_statements(writer, inside);
        }
        write_line(writer, "}");
    } else {
        write_serial_loop(writer, inside);
    }
}

void write_statements(Writer *writer, Scope scope)
{
    scope = scope_within(scope);
    for (int count = roll(writer->dice, 3); count--;)
        write_statement(writer, &scope);
    write_store(writer, &scope);
}

GeneratedKernel generate_kernel(Arena *arena, Dice *dice)
{
    Writer writer = {.arena = arena, .dice = dice, .out.arena = arena};
    ScalarKind *types = writer.kernel.types;
    Text parameters = {.arena = arena};
    bool is_restricted = one_in(&writer, 3);
    for (int i = 0; i < ARRAYS; ++i) {
        int total = i - INPUTS - OUTPUTS;
        types[i] = total >= 0
                       ? PICK(&writer, ScalarKind, SCALAR_I32, SCALAR_U32, SCALAR_I64, SCALAR_F64)
                       : PICK(&writer, ScalarKind, SCALAR_U8, SCALAR_I16, SCALAR_I32, SCALAR_I64,
                              SCALAR_F32, SCALAR_F32, SCALAR_F64);
        if (total >= 0)
            writer.total_operators[total] =
                total && one_in(&writer, 3) ? NULL : reduction_operator(&writer, types[i]);
        text_printf(&parameters, ",\n    %s%s%s *%s%d", is_restricted ? "@restrict " : "",
                    i < INPUTS ? "const " : "", scalar_name(types[i]),
                    i < INPUTS  ? "in"
                    : total < 0 ? "out"
                                : "total",
                    i < INPUTS  ? i
                    : total < 0 ? i - INPUTS
                                : total);
    }
    writer.kernel.shift = PICK(&writer, int, 0, 1, 2, 4, 16, 16, 32);
    write_line(&writer, "unsigned mix(unsigned a, unsigned b) { return 3 * a + (b >> 1); }");
    write_line(&writer,
               "@kernel void generated(const int nx, const int ny, const int nz, const int pitch, "
               "const int shift%s) {",
               parameters.bytes);
    (one_in(&writer, 2) ? write_tiled_nest : write_phased_nest)(&writer);
    write_line(&writer, "}");
    writer.kernel.text = writer.out.bytes;
    return writer.kernel;
}
