/* phased.c: nests with several inner loops in a row, which pass values through @shared and
 * @exclusive variables, the outputs and collectives. An outer iteration owns a slice of each
 * output. Within one inner loop, an array is either read anywhere or touched only at the
 * iteration's place. */
#include "generate/writer.h"

enum { TILES = 2, MOST_ELEMENTS = 24000 };

typedef struct {
    Writer *writer;
    int dimensions, extents[3], size;
    bool has_exclusive, is_sized_at_launch;
    const char *grid_operator;
} Nest;

static const char *const counters[] = {"x", "y", "z"};

static const char *extent_of(const Nest *nest, int dim, bool is_full)
{
    Writer *writer = nest->writer;
    int extent = nest->extents[dim];
    if (is_full || !one_in(writer, 5))
        return nest->is_sized_at_launch && !dim ? "ny" : FORMAT(writer, "%d", extent);
    return one_in(writer, 2)
               ? FORMAT(writer, "%d", 1 + roll(writer->dice, extent))
               : FORMAT(writer, one_in(writer, 2) ? "(e + shift) %% %d" : "min((int)in0[e], %d)",
                        extent);
}

/* `attribute` goes on the loop of dimension `marked`. */
static Scope open_inner_loops(const Nest *nest, Scope scope, bool is_full, int marked,
                              const char *attribute)
{
    Writer *writer = nest->writer;
    scope = scope_within(scope);
    for (int dim = nest->dimensions; dim--;) {
        write_line(writer, "for (int %1$s = 0; %1$s < %2$s; ++%1$s; @inner%3$s) {", counters[dim],
                   extent_of(nest, dim, is_full), dim == marked ? attribute : "");
        PUSH(writer->arena, scope.positions, counters[dim]);
    }
    if (!is_full && !*attribute && one_in(writer, 4))
        write_line(writer, one_in(writer, 4) ? "if (x == 0) {" : "if (x < %d) {",
                   1 + roll(writer->dice, nest->extents[0]));
    else
        write_line(writer, "{");
    write_line(writer, "const int at = x%s%s;",
               nest->dimensions > 1 ? FORMAT(writer, " + %d * y", nest->extents[0]) : "",
               nest->dimensions > 2
                   ? FORMAT(writer, " + %d * z", nest->extents[0] * nest->extents[1])
                   : "");
    for (int i = 0; i < 2; ++i)
        PUSH(writer->arena, scope.positions, FORMAT(writer, "e * %d + at", nest->size));
    PUSH(writer->arena, scope.positions, "at");
    return scope;
}

static void close_inner_loops(const Nest *nest)
{
    for (int dim = 0; dim <= nest->dimensions; ++dim)
        write_line(nest->writer, "}");
}

static void share_out_arrays(const Nest *nest, Scope *scope)
{
    Writer *writer = nest->writer;
    const char *place = one_in(writer, 4) ? FORMAT(writer, "%d - at", nest->size - 1) : "at";
    int read = roll(writer->dice, TILES + 1), written = roll(writer->dice, TILES);
    scope->tile = read == TILES ? FORMAT(writer, "(out1 + e * %d)", nest->size)
                                : FORMAT(writer, "tile%d", read);
    if (written != read)
        PUSH(writer->arena, scope->targets,
             (Destination){FORMAT(writer, "tile%d[%s]", written, place), SCALAR_I32});
    for (int i = 0; i < (read == TILES ? 1 : OUTPUTS); ++i)
        PUSH(writer->arena, scope->targets,
             (Destination){FORMAT(writer, "out%d[e * %d + %s]", i, nest->size, place),
                           writer->kernel.types[INPUTS + i]});
    if (nest->has_exclusive)
        PUSH(writer->arena, scope->targets,
             (Destination){PICK_TEXT(writer, "kept", "pair[0]", "pair[1]"), SCALAR_I32});
}

static void write_collective(const Nest *nest, Scope *outside)
{
    Writer *writer = nest->writer;
    ScalarKind type = PICK(writer, ScalarKind, SCALAR_I32, SCALAR_I64, SCALAR_F32, SCALAR_F64);
    bool is_scan = one_in(writer, 3) && nest->size <= 1024 &&
                   (nest->dimensions == 1 || !nest->is_sized_at_launch);
    const char *name = new_name(writer, "sum"), *op = reduction_operator(writer, type);
    write_line(writer, "%s %s = %d;", scalar_name(type), name, roll(writer->dice, 30));
    Scope scope =
        open_inner_loops(nest, *outside, is_scan && nest->dimensions > 1, nest->dimensions - 1,
                         FORMAT(writer, " @%s(%s: %s)", is_scan ? "scan" : "reduce", op, name));
    bool reads_first = one_in(writer, 2);
    const char *use =
        is_scan ? FORMAT(writer, "out0[e * %d + at] = (long)%s %% 61;", nest->size, name) : ";";
    write_line(writer, "%s", reads_first ? use : ";");
    if (one_in(writer, 3))
        write_line(writer, "if (%s)", condition(writer, &scope));
    write_reduction_update(writer, &scope, op, name, type);
    write_line(writer, "%s", reads_first ? ";" : use);
    close_inner_loops(nest);
    PUSH(writer->arena, outside->values, FORMAT(writer, "(unsigned)%s", name));
}

/* Each row of a block reduces along x alone. */
static void write_row_reduction(const Nest *nest, Scope scope)
{
    Writer *writer = nest->writer;
    const char *op = reduction_operator(writer, SCALAR_I32);
    scope = scope_within(scope);
    write_line(writer, "for (int y = 0; y < %s; ++y; @inner) {", extent_of(nest, 1, false));
    write_line(writer, "int row = y;");
    write_line(writer, "for (int x = 0; x < %s; ++x; @inner @reduce(%s: row)) {",
               extent_of(nest, 0, false), op);
    PUSH(writer->arena, scope.positions, "x + 5 * y");
    write_reduction_update(writer, &scope, op, "row", SCALAR_I32);
    write_line(writer, "}");
    write_line(writer, "out0[e * %d + y] += row %% 61;", nest->size);
    write_line(writer, "}");
}

static void write_tree(const Nest *nest)
{
    Writer *writer = nest->writer;
    write_line(writer, "for (int live = %d; live > 0; live %s) {", nest->size / 2,
               PICK_TEXT(writer, "/= 2", ">>= 1", "/= 4"));
    write_line(writer, "for (int x = 0; x < %s; ++x; @inner)", extent_of(nest, 0, true));
    write_line(writer, "if (x < live) tile1[x] = ((int)tile1[x] + (int)tile1[x + live]) %% 64;");
    write_line(writer, "}");
}

/* Two loops along x within one along y, then a turn through a square array. */
static void write_turn(const Nest *nest, Scope scope)
{
    Writer *writer = nest->writer;
    const char *square = new_name(writer, "square"), *across = extent_of(nest, 0, true);
    scope = scope_within(scope);
    PUSH(writer->arena, scope.positions, "x + 7 * y");
    write_line(writer, "@shared %s %s[32][32];", PICK_TEXT(writer, "int", "float", "double"),
               square);
    write_line(writer, "for (int y = 0; y < %d; ++y; @inner) {", nest->extents[1]);
    write_line(writer, "for (int x = 0; x < %s; ++x; @inner) %s[y][x] = %s;", across, square,
               small_value(writer, &scope));
    write_line(writer,
               "for (int x = 0; x < %1$s; ++x; @inner) out0[e * %2$d + y * %1$s + x] += "
               "%3$s[y][%1$s - 1 - x & 31];",
               across, nest->size, square);
    write_line(writer, "}");
    Scope inside = open_inner_loops(nest, scope, false, 0, "");
    write_line(writer, "if (x < %d && y < %d) out0[e * %d + at] += %s[x][y] + %s;",
               nest->extents[1], nest->extents[0], nest->size, square,
               small_value(writer, &inside));
    close_inner_loops(nest);
}

static void write_tile_load(const Nest *nest, Scope *outside)
{
    Writer *writer = nest->writer;
    const char *name = new_name(writer, "loaded");
    int rows = 1 + roll(writer->dice, 6), columns = PICK(writer, int, 5, 16, 20);
    write_line(writer, "@shared %s %s[%d][%d];", scalar_name(writer->kernel.types[1]), name, rows,
               columns);
    write_line(writer,
               "okl_load_tile(%s, in1 + 16 * e + shift, pitch * sizeof *in1, 7 - e %% 4, %s, 9);",
               name, PICK_TEXT(writer, "20", "pitch", "e"));
    open_inner_loops(nest, *outside, false, 0, "");
    write_line(writer, "out0[e * %d + at] += %s[at %% %d][(at + e) %% %d];", nest->size, name, rows,
               columns);
    close_inner_loops(nest);
}

static void write_phases(const Nest *nest, Scope scope, int depth);

static void write_control(const Nest *nest, Scope scope, int depth)
{
    Writer *writer = nest->writer;
    const char *counter = new_name(writer, "step");
    scope = scope_within(scope);
    if (one_in(writer, 2)) {
        write_line(writer, "if (%s) {", condition(writer, &scope));
    } else {
        write_line(writer, "for (int %1$s = 0; %1$s < %2$s; ++%1$s) {", counter,
                   PICK_TEXT(writer, "2", "3", "shift % 3", "e % 3"));
        PUSH(writer->arena, scope.positions, counter);
        if (one_in(writer, 6))
            write_line(writer, "if (%s) %s;", condition(writer, &scope),
                       one_in(writer, 2) ? "break" : "continue");
    }
    write_phases(nest, scope, depth + 1);
    write_line(writer, "}");
}

static void write_phases(const Nest *nest, Scope scope, int depth)
{
    Writer *writer = nest->writer;
    scope = scope_within(scope);
    for (int count = 1 + roll(writer->dice, depth ? 2 : 3); count--;) {
        int choice = roll(writer->dice, 15);
        if (choice < 2 && depth < 2) {
            write_control(nest, scope, depth);
        } else if (choice == 2 || choice == 3) {
            write_collective(nest, &scope);
        } else if (choice == 4 && nest->dimensions == 2) {
            write_row_reduction(nest, scope);
        } else if ((choice == 7 || choice == 8) && nest->dimensions == 1) {
            write_tree(nest);
        } else if ((choice == 7 || choice == 8) && nest->dimensions == 2) {
            write_turn(nest, scope);
        } else if (choice == 9) {
            write_tile_load(nest, &scope);
        } else if (choice == 5) {
            const char *place =
                one_in(writer, 2) ? "tile1[0]" : FORMAT(writer, "out1[e * %d]", nest->size);
            write_line(writer, "%s += %s;", place, small_value(writer, &scope));
        } else if (choice == 6) {
            const char *name = new_name(writer, "uniform");
            write_line(writer, "const unsigned %s = %s;", name, small_value(writer, &scope));
            PUSH(writer->arena, scope.values, name);
        } else {
            Scope inside = open_inner_loops(nest, scope, false, 0, "");
            share_out_arrays(nest, &inside);
            inside.may_continue = true;
            if (nest->grid_operator && one_in(writer, 2))
                write_reduction_update(writer, &inside, nest->grid_operator, "total1[0]",
                                       writer->kernel.types[ARRAYS - 1]);
            write_statements(writer, inside);
            close_inner_loops(nest);
        }
    }
}

void write_phased_nest(Writer *writer)
{
    Nest nest = {.writer = writer, .dimensions = PICK(writer, int, 1, 1, 2, 2, 3), .size = 1};
    for (int dim = 0; dim < nest.dimensions; ++dim) {
        nest.extents[dim] = nest.dimensions == 1
                                ? PICK(writer, int, 4, 8, 15, 32, 35, 64, 100, 256, 1024, 1500)
                            : nest.dimensions == 2 ? PICK(writer, int, 2, 4, 5, 8, 16, 32)
                                                   : PICK(writer, int, 2, 3, 4, 8);
        nest.size *= nest.extents[dim];
    }
    nest.has_exclusive = one_in(writer, 2);
    nest.is_sized_at_launch = !nest.has_exclusive && one_in(writer, 4);
    writer->kernel.sizes[0] =
        1 + roll(writer->dice, MOST_ELEMENTS / nest.size < 70 ? MOST_ELEMENTS / nest.size : 70);
    writer->kernel.sizes[1] = nest.extents[0];
    writer->kernel.pitch = PICK(writer, int, 5, 16, 64);
    nest.grid_operator = writer->total_operators[1]
                             ? NULL
                             : reduction_operator(writer, writer->kernel.types[ARRAYS - 1]);
    const char *reduction =
        nest.grid_operator ? FORMAT(writer, " @reduce(%s: total1[0])", nest.grid_operator) : "";
    if (one_in(writer, 4)) {
        write_line(writer,
                   "for (int slab = 0; slab < (nx + 4) / 5; ++slab; @outer%s) for (int part = 0; "
                   "part < 5; ++part; @outer) {",
                   reduction);
        write_line(writer, "const int e = 5 * slab + part;");
    } else {
        write_line(writer, "for (int e = 0; e < nx; ++e; @outer%s) {", reduction);
    }
    for (int i = 0; i < TILES; ++i)
        write_line(writer, "@shared %s tile%d[%d];",
                   PICK_TEXT(writer, "int", "float", "double", "short"), i, nest.size);
    if (nest.has_exclusive)
        write_line(writer, "@exclusive int kept, pair[2];");
    Scope scope = {.tile_length = nest.size};
    PUSH(writer->arena, scope.positions, "e");
    PUSH(writer->arena, scope.values, "(unsigned)e");
    Scope first = open_inner_loops(&nest, scope, true, 0, "");
    for (int i = 0; i < TILES; ++i)
        write_line(writer, "tile%d[at] = %s;", i, small_value(writer, &first));
    if (nest.has_exclusive)
        write_line(writer, "kept = pair[0] = at %% 7, pair[1] = %s;", small_value(writer, &first));
    if (nest.grid_operator)
        write_reduction_update(writer, &first, nest.grid_operator, "total1[0]",
                               writer->kernel.types[ARRAYS - 1]);
    close_inner_loops(&nest);
    scope.tile = "tile0";
    write_phases(&nest, scope, 0);
    Scope last = open_inner_loops(&nest, scope, true, 0, "");
    write_line(writer, "out1[e * %d + at] += ((unsigned)tile1[%d - at] + %s) %% 64;", nest.size,
               nest.size - 1, nest.has_exclusive ? "kept + pair[0] + pair[1]" : "0");
    write_line(writer, "out0[e * %d + at] += %s;", nest.size, small_value(writer, &last));
    close_inner_loops(&nest);
    write_line(writer, "}");
}
