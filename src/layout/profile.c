#include "layout/profile.h"

#include "analyse/memory.h"
#include "layout/gather.h"
#include "layout/padding.h"
#include "support/numbers.h"
#include "tree/walk.h"

enum {
    GUESSED_TRIPS = 16,
    COSTLY_OPERATION = 12,
    OPERATIONS_IN_A_STATEMENT = 5,
    MOST_STREAMS = 512,
    DEFINITIONS_FOLLOWED = 2
};

typedef struct {
    Profile *profile;
    AxisStudy studies[DIMENSIONS];
    int64_t repeats_around; /* of the inner loop that is being surveyed */
    bool is_uncertain;      /* under a test that is more than the guard of a range */
} Survey;

AxisStudy profile_study(const Profile *profile, int dim, AssumptionList assumptions)
{
    return (AxisStudy){.facts = profile->facts,
                       .axis = AXIS_INNER(dim),
                       .source_dim = dim,
                       .assumptions = assumptions};
}

static void add_to(int64_t *total, int64_t amount, int64_t repeats)
{
    *total = saturating_add(*total, saturating_multiply(amount, repeats));
}

static bool is_indirect(Facts *facts, const Expr *expr, int depth)
{
    for (int i = 0; i < expr->count; ++i)
        if (expr->operands[i]->holds & HAS_LOAD || is_indirect(facts, expr->operands[i], depth))
            return true;
    const Expr *definition =
        expr->kind == EXPR_NAME && depth ? fact_of(facts, expr->symbol)->definition : NULL;
    return definition &&
           ((definition->holds & HAS_LOAD) || is_indirect(facts, definition, depth - 1));
}

static void survey_access(Survey *survey, Access access, Axes scope, int64_t repeats)
{
    Profile *profile = survey->profile;
    if (!access.place || (access.region.spaces & SPACE_PRIVATE) ||
        profile->streams.count == MOST_STREAMS)
        return;
    Stream stream = {access.place,
                     access.region.base,
                     access.writes,
                     variation_of(profile->facts, access.place, scope),
                     0,
                     repeats,
                     false};
    bool is_reread = !access.writes && repeats >= 4 * survey->repeats_around;
    Axes reuse =
        is_reread && (stream.varies & AXES_INNER) ? scope & AXES_INNER & ~stream.varies : 0;
    if (access.region.spaces == SPACE_SHARED) {
        profile->shared_reuse |= reuse;
        add_to(&profile->shared_loads, is_reread, repeats);
        return;
    }
    profile->table_reuse |= stream.varies & AXES_OUTER ? 0 : reuse;
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        if ((stream.varies & AXIS_INNER(dim)) &&
            axis_of_address(&survey->studies[dim], access.place).contiguity > 1)
            stream.contiguous |= AXIS_INNER(dim);
    if (!(stream.varies & AXES_OUTER))
        add_to(&profile->table_loads, !!(stream.varies & AXES_INNER), repeats);
    else if (stream.varies & AXES_INNER)
        add_to(&profile->streamed_bytes,
               max64(1, type_size(access.place->type)) * (access.reads + access.writes), repeats);
    stream.is_indirect = is_indirect(profile->facts, access.place, DEFINITIONS_FOLLOWED);
    bool is_new = true;
    EACH (earlier, profile->streams)
        is_new &= earlier.array != stream.array || !expr_equal(earlier.place, stream.place);
    if (is_new && access.reads && stream.contiguous && (stream.varies & AXES_OUTER) &&
        !survey->is_uncertain)
        add_to(&profile->loaded_bytes, max64(1, type_size(access.place->type)),
               repeats / survey->repeats_around);
    PUSH(profile->facts->unit->arena, profile->streams, stream);
}

static int64_t cost_of(const Expr *expr)
{
    if (expr->kind == EXPR_CALL)
        return expr->symbol->function
                   ? saturating_multiply(expr->symbol->function->size, OPERATIONS_IN_A_STATEMENT)
               : expr_calls(expr, "min max fmin fmax fminf fmaxf abs fabs fabsf")
                   ? 1
                   : COSTLY_OPERATION;
    return expr->is_constant || !expr->count                 ? 0
           : expr->op == OP_DIV && !expr->right->is_constant ? COSTLY_OPERATION
                                                             : 1;
}

static void survey_stmt(Survey *survey, const Stmt *stmt, Axes scope, int64_t repeats)
{
    if (!stmt)
        return;
    Profile *profile = survey->profile;
    Facts *facts = profile->facts;
    AccessList accesses = {0};
    accesses_of_own(facts, stmt, &accesses);
    EACH (access, accesses)
        survey_access(survey, access, scope, repeats);
    EACH_OWN_EXPR (root, stmt)
        EACH_SUBEXPR (expr, facts->unit, root)
            add_to(&profile->work, cost_of(expr), repeats);
    const Symbol *variable = stmt->kind == STMT_DECLARATION ? stmt->symbol : NULL;
    if (variable && variable->storage != STORAGE_SHARED &&
        (variable->storage == STORAGE_EXCLUSIVE || type_size(variable->type) > 8))
        profile->private_bytes += max64(0, type_size(variable->type));
    if (stmt->kind == STMT_LOOP || stmt->kind == STMT_SWITCH) {
        const Counting *counting = stmt->kind == STMT_LOOP ? counting_of(facts, stmt) : NULL;
        Axes varies = stmt->kind == STMT_LOOP ? header_variation(facts, stmt, scope) : scope;
        bool is_uneven = stmt->contains & CONTAINS_JUMP;
        if (stmt->contains & CONTAINS_INNER)
            profile->has_uneven_outer |= is_uneven || varies;
        else
            profile->has_uneven_loop |= stmt->kind == STMT_LOOP && (is_uneven || varies);
        if (stmt->kind == STMT_LOOP)
            repeats = saturating_multiply(
                repeats, counting && counting->trips >= 0 ? counting->trips : GUESSED_TRIPS);
    }
    if (stmt_is_level(stmt, LEVEL_INNER)) {
        profile->is_numbered |= stmt->parallel.is_numbered;
        if (!(scope & AXES_INNER)) {
            profile->phases += (int)min64(repeats, 1024);
            survey->repeats_around = max64(1, repeats);
        }
        if (!stmt->trips->is_constant && (variation_of(facts, stmt->trips, scope) & AXES_OUTER))
            profile->has_uneven_outer |= (stmt->contains & CONTAINS_INNER) != 0;
    }
    profile->reduces_grid |= stmt->kind == STMT_REDUCE && (stmt->contains & CONTAINS_OUTER);
    if (stmt->kind == STMT_PARALLEL)
        scope |= parallel_axis(stmt);
    bool was_uncertain = survey->is_uncertain;
    survey->is_uncertain |=
        stmt->kind == STMT_IF && (stmt->otherwise || (stmt->expr->holds & HAS_LOAD) ||
                                  !variation_of(facts, stmt->expr, scope));
    for (int i = 0; i < COUNT_OF(stmt->parts); ++i)
        survey_stmt(survey, stmt->parts[i], scope, repeats);
    survey->is_uncertain = was_uncertain;
    EACH (item, stmt->items)
        survey_stmt(survey, item, scope, repeats);
}

Profile profile_of(Unit *unit, const Nest *nest)
{
    Profile profile = {.fusion = fusion_of(unit, nest->body), .statements = nest->body->size};
    /* A fused range is what a layout would see: it is long, and starts where its first tile does.
     */
    const Stmt *body = profile.fusion.obstacle
                           ? nest->body
                           : fused_nest(unit, &profile.fusion, (int64_t[]){64, 64, 64});
    profile.facts = facts_of(unit, body);
    profile.shape = shape_of(facts_after(profile.facts, nest->body), nest->body);
    const int threads[] = {(int)min64(profile.shape.inner[0].most, WARP),
                           (int)min64(profile.shape.inner[1].most, WARP)};
    profile.has_bank_conflicts = padded_arrays(profile.facts, body, threads).count;
    profile.reduces_atomics = with_updates_reduced(unit, nest->body) != nest->body;
    GatheringList gatherings = find_gatherings(profile.facts, body);
    EACH (gathering, gatherings)
        profile.gathers_atomics |= gathering.has_fixed_targets || !profile.reduces_atomics;
    EACH (parameter, nest->parameters)
        if (parameter->type->kind == TYPE_POINTER ||
            (type_is_integer(parameter->type) && parameter->type->scalar != SCALAR_BOOL))
            PUSH(unit->arena, profile.alignments, (Assumption){parameter, WIDEST_ACCESS});
    Survey survey = {.profile = &profile, .repeats_around = 1};
    for (int dim = 0; dim < DIMENSIONS; ++dim)
        survey.studies[dim] = profile_study(&profile, dim, profile.alignments);
    survey_stmt(&survey, body, 0, 1);
    return profile;
}

static int64_t total_width(const Profile *profile, const Layout *layout, AssumptionList assumptions)
{
    int64_t total = 0;
    for (int dim = 0; dim < DIMENSIONS; ++dim) {
        int source_dim = layout_source_dim(layout, dim);
        AxisStudy study = profile_study(profile, source_dim, assumptions);
        EACH (stream, profile->streams)
            if (layout->run[dim] > 1 && (stream.contiguous & AXIS_INNER(source_dim)))
                total += access_width(&study, stream.place, layout->run[dim]) - 1;
    }
    return total;
}

bool needed_alignments(const Profile *profile, const Layout *layout, AssumptionList *needed)
{
    Arena *arena = profile->facts->unit->arena;
    AssumptionList tried = {0};
    EACH (assumption, profile->alignments)
        PUSH(arena, tried, assumption);
    int64_t best = total_width(profile, layout, tried);
    *needed = (AssumptionList){0};
    for (int i = 0; i < tried.count && best; ++i) {
        Assumption *assumption = &tried.items[i];
        for (assumption->multiple = 1;
             assumption->multiple < WIDEST_ACCESS && total_width(profile, layout, tried) < best;)
            assumption->multiple *= 2;
        if (assumption->multiple > 1)
            PUSH(arena, *needed, *assumption);
    }
    return best;
}
