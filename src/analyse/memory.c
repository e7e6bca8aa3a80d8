#include "analyse/memory.h"

#include "tree/walk.h"

static const Region anywhere = {NULL, SPACE_ANY, false};

static Region joined(Region a, Region b)
{
    if (!a.spaces || !b.spaces)
        return a.spaces ? a : b;
    return a.base == b.base && a.is_pointee == b.is_pointee
               ? a
               : (Region){NULL, a.spaces | b.spaces, false};
}

Region region_of_place(Facts *facts, const Expr *place)
{
    while (place->kind == EXPR_MEMBER)
        place = place->operand;
    if (place->kind == EXPR_INDEX || place->kind == EXPR_DEREFERENCE)
        return region_of_pointer(facts, place->base);
    if (place->kind != EXPR_NAME || place->symbol->kind != SYMBOL_VARIABLE)
        return (Region){0};
    Storage storage = place->symbol->storage;
    return (Region){place->symbol,
                    storage == STORAGE_SHARED   ? SPACE_SHARED
                    : storage == STORAGE_GLOBAL ? SPACE_GLOBAL
                                                : SPACE_PRIVATE,
                    false};
}

static Region region_of_variable(Facts *facts, Symbol *pointer)
{
    const Fact *fact = fact_of(facts, pointer);
    if (fact->escapes || !symbol_is_private(pointer))
        return anywhere;
    return fact->is_declared ? fact->target
                             : joined((Region){pointer, SPACE_GLOBAL, true}, fact->target);
}

Region region_of_pointer(Facts *facts, const Expr *pointer)
{
    if (pointer->type->kind == TYPE_ARRAY)
        return region_of_place(facts, pointer);
    if (pointer->type->kind == TYPE_UNKNOWN)
        return (Region){NULL, SPACE_GLOBAL, false};
    switch (pointer->kind) {
    case EXPR_NUMBER:
    case EXPR_STRING:
    case EXPR_LIST:
        return (Region){0};
    case EXPR_NAME:
        return region_of_variable(facts, pointer->symbol);
    case EXPR_ADDRESS:
        return region_of_place(facts, pointer->operand);
    case EXPR_CAST:
        return type_is_address(pointer->operand->type) ? region_of_pointer(facts, pointer->operand)
                                                       : anywhere;
    case EXPR_STEP:
        return region_of_pointer(facts, pointer->operand);
    case EXPR_ASSIGN:
        return region_of_pointer(facts, pointer->op == OP_NONE ? pointer->right : pointer->left);
    case EXPR_BINARY:
        return region_of_pointer(facts,
                                 pointer->op != OP_COMMA && type_is_address(pointer->left->type)
                                     ? pointer->left
                                     : pointer->right);
    case EXPR_CONDITIONAL:
        return joined(region_of_pointer(facts, pointer->then),
                      region_of_pointer(facts, pointer->otherwise));
    case EXPR_INDEX:
    case EXPR_MEMBER:
    case EXPR_DEREFERENCE: {
        /* A pointer that the caller stored leads to global memory. */
        Region holder = region_of_place(facts, pointer);
        bool is_from_caller = holder.spaces == SPACE_GLOBAL ||
                              (holder.base && holder.base->storage == STORAGE_PARAMETER &&
                               is_stable(facts, holder.base));
        return is_from_caller ? (Region){NULL, SPACE_GLOBAL, false} : anywhere;
    }
    case EXPR_UNARY:
    case EXPR_CALL:
        break;
    }
    return anywhere;
}

void trace_pointers(Facts *facts, PointerBindingList bindings)
{
    enum { MOST_ROUNDS = 8 };
    bool changed = true;
    for (int round = 0; changed; ++round) {
        changed = false;
        EACH (binding, bindings) {
            Region *target = &fact_of(facts, binding.pointer)->target;
            Region grown = round == MOST_ROUNDS
                               ? anywhere
                               : joined(*target, region_of_pointer(facts, binding.value));
            changed |= grown.base != target->base || grown.spaces != target->spaces;
            *target = grown;
        }
    }
}

bool regions_may_overlap(Region a, Region b)
{
    if (!(a.spaces & b.spaces))
        return false;
    if (!a.base || !b.base || (a.base == b.base && a.is_pointee == b.is_pointee))
        return true;
    return a.is_pointee && b.is_pointee &&
           !((a.base->type->qualifiers | b.base->type->qualifiers) & QUALIFIER_RESTRICT);
}

static const Polynomial unknown_offset = {.is_unknown = true};

static Polynomial offset_of_pointer(Facts *facts, const Expr *pointer, Resolver *resolver);

static Polynomial displaced(Facts *facts, const Expr *pointer, int64_t sign, const Expr *index,
                            Resolver *resolver)
{
    int64_t size = type_is_address(pointer->type) ? type_size(pointer->type->target) : -1;
    if (size < 0)
        return unknown_offset;
    return polynomial_add(facts->unit, offset_of_pointer(facts, pointer, resolver), sign * size,
                          polynomial_of(facts->unit, index, resolver));
}

static Polynomial offset_of_pointer(Facts *facts, const Expr *pointer, Resolver *resolver)
{
    if (pointer->type->kind == TYPE_ARRAY)
        return offset_of_place(facts, pointer, resolver);
    if (pointer->kind == EXPR_ADDRESS)
        return offset_of_place(facts, pointer->operand, resolver);
    if (pointer->kind == EXPR_CAST && type_is_address(pointer->operand->type))
        return offset_of_pointer(facts, pointer->operand, resolver);
    if (pointer->kind == EXPR_BINARY && (pointer->op == OP_ADD || pointer->op == OP_SUB))
        return displaced(facts, pointer->left, pointer->op == OP_ADD ? 1 : -1, pointer->right,
                         resolver);
    if (pointer->kind != EXPR_NAME || !is_stable(facts, pointer->symbol))
        return unknown_offset;
    const Fact *fact = fact_of(facts, pointer->symbol);
    return !fact->is_declared       ? (Polynomial){0}
           : fact->definition_holds ? offset_of_pointer(facts, fact->definition, resolver)
                                    : unknown_offset;
}

Polynomial offset_of_place(Facts *facts, const Expr *place, Resolver *resolver)
{
    if (place->kind == EXPR_INDEX)
        return displaced(facts, place->base, 1, place->index, resolver);
    if (place->kind == EXPR_DEREFERENCE)
        return offset_of_pointer(facts, place->operand, resolver);
    if (place->kind != EXPR_MEMBER)
        return place->kind == EXPR_NAME ? (Polynomial){0} : unknown_offset;
    const Member *member = place->operand->type->record
                               ? record_find(place->operand->type->record, place->member)
                               : NULL;
    if (!member || member->bits)
        return unknown_offset;
    return polynomial_add(facts->unit, offset_of_place(facts, place->operand, resolver), 1,
                          (Polynomial){.constant = member->offset});
}

static void add_access(Facts *facts, AccessList *accesses, Access access)
{
    bool is_constant = access.region.base && !access.region.is_pointee &&
                       access.region.spaces == SPACE_GLOBAL &&
                       (type_element(access.region.base->type)->qualifiers & QUALIFIER_CONST);
    if (access.region.spaces && !is_constant &&
        (access.writes || (access.reads && !accesses->wants_only_writes)))
        PUSH(facts->unit->scratch, *accesses, access);
}

/* What working out the address of a place reads. */
static void accesses_of_address(Facts *facts, const Expr *place, AccessList *accesses)
{
    while (place->kind == EXPR_MEMBER)
        place = place->operand;
    for (int i = 0; i < place->count; ++i)
        accesses_of_expr(facts, place->operands[i], accesses);
}

static void accesses_of_place(Facts *facts, const Expr *place, Access kind, AccessList *accesses)
{
    accesses_of_address(facts, place, accesses);
    kind.place = place;
    kind.span = place->span;
    kind.region = region_of_place(facts, place);
    add_access(facts, accesses, kind);
}

static void accesses_of_call(Facts *facts, const Expr *call, AccessList *accesses)
{
    unsigned effects = effects_of(call->symbol);
    EACH (argument, expr_operands(call)) {
        if (!type_is_address(argument->type))
            continue;
        const Function *function = call->symbol->function;
        const Type *type = function && argument_at < function->parameters.count
                               ? function->parameters.items[argument_at]->type
                               : argument->type;
        bool is_source =
            (type->target && (type_element(type->target)->qualifiers & QUALIFIER_CONST) &&
             !function) ||
            (function &&
             !(function->written_parameters >> (argument_at < 63 ? argument_at : 63) & 1)) ||
            (argument_at == 1 && expr_calls(call, "memcpy okl_load_tile")) ||
            (argument_at == 0 && expr_calls(call, "okl_store_tile"));
        add_access(facts, accesses,
                   (Access){.region = region_of_pointer(facts, argument),
                            .span = argument->span,
                            .reads = effects & EFFECT_READS,
                            .writes = (effects & EFFECT_WRITES) && !is_source});
    }
    add_access(facts, accesses,
               (Access){.region = anywhere,
                        .span = call->span,
                        .reads = effects & EFFECT_READS_ANYWHERE,
                        .writes = effects & EFFECT_WRITES_ANYWHERE});
}

void accesses_of_expr(Facts *facts, const Expr *expr, AccessList *accesses)
{
    if (expr->is_constant ||
        (accesses->wants_only_writes && !(expr->holds & (HAS_WRITE | HAS_CALL))))
        return;
    if (expr_target(expr)) {
        if (expr->kind == EXPR_ASSIGN)
            accesses_of_expr(facts, expr->right, accesses);
        accesses_of_place(facts, expr->left, (Access){.reads = expr->op != OP_NONE, .writes = true},
                          accesses);
    } else if (expr->kind == EXPR_ADDRESS) {
        accesses_of_address(facts, expr->operand, accesses);
    } else if (expr_is_place(expr)) {
        accesses_of_place(facts, expr, (Access){.reads = expr->type->kind != TYPE_ARRAY}, accesses);
    } else {
        EACH (operand, expr_operands(expr))
            accesses_of_expr(facts, operand, accesses);
        if (expr->kind == EXPR_CALL)
            accesses_of_call(facts, expr, accesses);
    }
}

void accesses_of_own(Facts *facts, const Stmt *stmt, AccessList *accesses)
{
    if (stmt->kind == STMT_REDUCE || stmt->kind == STMT_SCAN || stmt->kind == STMT_COMBINE)
        return;
    if (stmt->kind == STMT_UPDATE) {
        accesses_of_expr(facts, stmt->value, accesses);
        accesses_of_place(facts, stmt->target,
                          (Access){.reads = true, .writes = true, .update = stmt->op}, accesses);
        return;
    }
    EACH_OWN_EXPR (expr, stmt)
        accesses_of_expr(facts, expr, accesses);
}

void replace_accesses(Facts *facts, const Stmt *stmt, AccessList *accesses)
{
    accesses->count = 0;
    accesses_of_own(facts, stmt, accesses);
}

AccessList accesses_of_stmt(Facts *facts, const Stmt *stmt)
{
    AccessList accesses = {0};
    EACH_STMT (part, facts->unit, stmt)
        accesses_of_own(facts, part, &accesses);
    return accesses;
}
