/* tiled.c: nests whose loops just tile one to three ranges. */
#include "generate/writer.h"

typedef struct {
    const char *counter, *size, *type;
    int tile;
    const char *guard; /* what the body must still test, or NULL */
} Range;

static void write_tile_attribute(Writer *writer, const Range *range, const char *reduction)
{
    const char *header =
        PICK_TEXT(writer, "%1$s = 0; %1$s < %2$s; ++%1$s", "%1$s = 0; %1$s < %2$s; ++%1$s",
                  "%1$s = 1; %1$s <= %2$s - 2; %1$s++", "%1$s = %2$s - 1; %1$s >= 0; --%1$s",
                  "%1$s = shift; %1$s < %2$s; %1$s += 2", "%1$s = shift; %1$s < %2$s; %1$s += 1");
    write_line(writer, "for (%s %s; @tile(%d, @outer, @inner)%s) {", range->type,
               FORMAT(writer, header, range->counter, range->size), range->tile, reduction);
}

static void write_loops_by_hand(Writer *writer, Range *ranges, int dimensions,
                                const char *reduction)
{
    int style = roll(writer->dice, 3), turn = roll(writer->dice, dimensions);
    bool is_numbered = one_in(writer, 4);
    for (int dim = dimensions; dim--;) {
        const Range *range = &ranges[dim];
        const char *header = style ? "%1$s_tile < %2$s; %1$s_tile += %3$d"
                                   : "%1$s_tile < (%2$s + %3$d - 1) / %3$d; ++%1$s_tile";
        write_line(writer, "for (%s %s_tile = 0; %s; @outer%s%s) {", range->type, range->counter,
                   FORMAT(writer, header, range->counter, range->size, range->tile),
                   is_numbered ? FORMAT(writer, "(%d)", (dim + turn) % dimensions) : "",
                   dim == dimensions - 1 ? reduction : "");
    }
    for (int dim = dimensions; dim--;) {
        Range *range = &ranges[dim];
        const char *header = style == 2 ? "%1$s = %1$s_tile; %1$s < %1$s_tile + %2$d; ++%1$s"
                                        : "%1$s_at = 0; %1$s_at < %2$d; ++%1$s_at";
        write_line(writer, "for (%s %s; @inner%s) {", range->type,
                   FORMAT(writer, header, range->counter, range->tile),
                   is_numbered ? FORMAT(writer, "(%d)", (dim + turn) % dimensions) : "");
        range->guard = FORMAT(writer, "%s < %s", range->counter, range->size);
    }
    for (int dim = 0; dim < dimensions && style != 2; ++dim)
        write_line(writer, "const %2$s %1$s = %1$s_tile * %3$d + %1$s_at;", ranges[dim].counter,
                   ranges[dim].type, style ? 1 : ranges[dim].tile);
}

void write_tiled_nest(Writer *writer)
{
    static const int most[][3] = {{9000, 1, 1}, {150, 70, 1}, {40, 20, 12}};
    int dimensions = PICK(writer, int, 1, 1, 2, 2, 3), *sizes = writer->kernel.sizes,
        open = writer->indent;
    Range ranges[] = {{.counter = "x", .size = "nx"},
                      {.counter = "y", .size = "ny"},
                      {.counter = "z", .size = "nz"}};
    for (int dim = 0; dim < 3; ++dim) {
        sizes[dim] = 1 + roll(writer->dice, most[dimensions - 1][dim]);
        sizes[dim] =
            dim < dimensions && one_in(writer, 2) ? (sizes[dim] + 15) / 16 * 16 : sizes[dim];
        ranges[dim].type = one_in(writer, 6) ? "long" : "int";
        ranges[dim].tile = dimensions == 1 ? PICK(writer, int, 7, 16, 100, 256, 2048)
                                           : PICK(writer, int, 2, 3, 4, 8, 16);
    }
    writer->kernel.pitch = sizes[0] + PICK(writer, int, 0, 0, 1, 16);
    ScalarKind total_type = writer->kernel.types[ARRAYS - 1];
    const char *op = writer->total_operators[1] ? NULL : reduction_operator(writer, total_type);
    const char *reduction = op ? FORMAT(writer, " @reduce(%s: total1[0])", op) : "";
    if (one_in(writer, 2))
        write_loops_by_hand(writer, ranges, dimensions, reduction);
    else
        for (int dim = dimensions; dim--;)
            write_tile_attribute(writer, &ranges[dim], dim == dimensions - 1 ? reduction : "");
    Text guard = {.arena = writer->arena};
    for (int dim = 0; dim < dimensions && ranges[dim].guard; ++dim)
        text_printf(&guard, "%s%s", dim ? " && " : "", ranges[dim].guard);
    if (guard.length)
        write_line(writer, one_in(writer, 4) ? "if (!(%s)) continue;" : "if (%s) {", guard.bytes);

    const char *along = dimensions == 1   ? "x"
                        : dimensions == 2 ? "y * pitch + x"
                                          : "(z * ny + y) * pitch + x";
    const char *across = dimensions == 1   ? "x + shift"
                         : dimensions == 2 ? "x * ny + y"
                                           : "(x * nz + z) * ny + y";
    Scope scope = {.may_continue = true};
    for (int i = 0; i < 3; ++i)
        PUSH(writer->arena, scope.positions, along);
    PUSH(writer->arena, scope.positions, across);
    for (int dim = 0; dim < dimensions; ++dim) {
        PUSH(writer->arena, scope.positions, ranges[dim].counter);
        PUSH(writer->arena, scope.values, FORMAT(writer, "(unsigned)%s", ranges[dim].counter));
    }
    for (int i = 0; i < OUTPUTS; ++i)
        PUSH(writer->arena, scope.targets,
             (Destination){FORMAT(writer, "out%d[%s]", i, one_in(writer, 4) ? across : along),
                           writer->kernel.types[INPUTS + i]});
    if (op)
        write_reduction_update(writer, &scope, op, "total1[0]", total_type);
    write_statements(writer, scope);
    while (writer->indent > open)
        write_line(writer, "}");
}
