#include "tree/type.h"

#include "support/diag.h"
#include "support/limits.h"
#include "support/numbers.h"
#include "tree/symbol.h"

#define SCALAR(which, text)                                                                        \
    {                                                                                              \
        .kind = TYPE_SCALAR, .scalar = (which), .spelling = (text)                                 \
    }

const Type type_unknown = {.kind = TYPE_UNKNOWN, .scalar = SCALAR_NONE, .spelling = "auto"};
const Type type_void = {.kind = TYPE_VOID, .scalar = SCALAR_NONE, .spelling = "void"};
const Type type_char = SCALAR(SCALAR_I8, "char");
const Type type_long = SCALAR(SCALAR_I64, "long");
const Type type_unsigned_long = SCALAR(SCALAR_U64, "unsigned long");

const Type *type_scalar(ScalarKind kind)
{
#define SCALAR_TYPE(name, spelling, size, is_unsigned) SCALAR(name, spelling),
    static const Type types[] = {SCALAR_KINDS(SCALAR_TYPE)};
    return kind == SCALAR_NONE ? &type_unknown : &types[kind];
}

static Type *derive(Unit *unit, TypeKind kind, const Type *target)
{
    Type type = {.kind = kind, .scalar = SCALAR_NONE, .target = target, .depth = target->depth + 1};
    if (type.depth > MAX_TYPE_DEPTH)
        diag_fatal(unit, unit->span, "this type nests deeper than the limit of %d", MAX_TYPE_DEPTH);
    return ARENA_CLONE(unit->arena, &type);
}

const Type *type_pointer(Unit *unit, const Type *target)
{
    return derive(unit, TYPE_POINTER, target);
}
const Type *type_function(Unit *unit, const Type *result)
{
    return derive(unit, TYPE_FUNCTION, result);
}

static void check_size(Unit *unit, int64_t size)
{
    if (size > MAX_OBJECT_BYTES)
        diag_fatal(unit, unit->span, "this type exceeds the limit of %d MB",
                   MAX_OBJECT_BYTES >> 20);
}

const Type *type_array(Unit *unit, const Type *element, int64_t length)
{
    Type *array = derive(unit, TYPE_ARRAY, element);
    array->length = length;
    check_size(unit, saturating_multiply(max64(length, 0), max64(type_size(element), 1)));
    return array;
}

const Type *type_record(Unit *unit, Record *record)
{
    Type type = {.kind = TYPE_RECORD, .scalar = SCALAR_NONE, .record = record};
    return ARENA_CLONE(unit->arena, &type);
}

/* An array's qualifiers are those of its elements. */
static const Type *requalify(Unit *unit, const Type *type, unsigned added, unsigned removed)
{
    unsigned old = type_element(type)->qualifiers, wanted = (old | added) & ~removed;
    if (wanted == old)
        return type;
    Type *copy = ARENA_CLONE(unit->arena, type);
    if (type->kind == TYPE_ARRAY)
        copy->target = requalify(unit, type->target, added, removed);
    else
        copy->qualifiers = wanted;
    if (type->kind == TYPE_ARRAY || (type->alias && (type->alias->type->qualifiers & removed)))
        copy->alias = NULL;
    return copy;
}

const Type *type_qualified(Unit *unit, const Type *type, unsigned qualifiers)
{
    return requalify(unit, type, qualifiers, 0);
}
const Type *type_without(Unit *unit, const Type *type, unsigned qualifiers)
{
    return requalify(unit, type, 0, qualifiers);
}

const Type *type_of_value(Unit *unit, const Type *type)
{
    if (type->kind != TYPE_ARRAY)
        return type_without(unit, type, ~0U);
    Type *pointer = derive(unit, TYPE_POINTER, type->target);
    pointer->dims = type->dims;
    return pointer;
}

bool type_is_integer(const Type *type)
{
    return type->scalar <= SCALAR_U64;
}
bool type_is_address(const Type *type)
{
    return type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY;
}

bool type_holds_pointers(const Type *type)
{
    type = type_element(type);
    return type->kind == TYPE_POINTER || (type->record && type->record->holds_pointers);
}

bool type_matches(const Type *a, const Type *b)
{
    return a->kind == b->kind && a->scalar == b->scalar && a->record == b->record &&
           a->length == b->length && (!a->target || type_matches(a->target, b->target));
}

const Type *type_element(const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->target;
    return type;
}

int64_t type_size(const Type *type)
{
    switch (type->kind) {
    case TYPE_SCALAR:
        return (int64_t)scalar_size(type->scalar);
    case TYPE_POINTER:
        return 8;
    case TYPE_ARRAY: {
        int64_t element = type_size(type->target);
        return type->length < 0 || element < 0 ? -1 : type->length * element;
    }
    case TYPE_RECORD:
        return type->record->is_complete && type->record->size >= 0
                   ? round_up(max64(type->record->size, 1), type_alignment(type))
                   : -1;
    case TYPE_UNKNOWN:
    case TYPE_VOID:
    case TYPE_FUNCTION:
        break;
    }
    return -1;
}

int64_t type_alignment(const Type *type)
{
    type = type_element(type);
    return max64(1, type->record ? max64(type->record->alignment, type->record->requested_alignment)
                                 : type_size(type));
}

static void index_names(Unit *unit, Record *record, Member member)
{
    if (member.name) {
        if (map_get(&record->by_name, member.name))
            diag_error(unit, unit->span, "there is already a member named '%s'", member.name->text);
        map_put(unit->arena, &record->by_name, member.name, ARENA_CLONE(unit->arena, &member));
    } else if (member.type->record) {
        EACH (inner, member.type->record->members) {
            inner.offset += member.offset;
            index_names(unit, record, inner);
        }
    }
}

void record_add(Unit *unit, Record *record, Member member)
{
    int64_t size = type_size(member.type), unit_bits = 8 * type_alignment(member.type);
    int64_t start = record->is_union ? 0 : record->used_bits;
    /* A bit-field moves on only if it would straddle a unit of its own type. */
    if (!member.bits || start / unit_bits != (start + member.bits - 1) / unit_bits)
        start = round_up(start, unit_bits);
    member.offset = start / 8;
    record->used_bits = max64(record->used_bits, start + (member.bits ? member.bits : 8 * size));
    record->size = size < 0 || record->size < 0 ? -1 : divide_up(record->used_bits, 8);
    record->alignment = max64(record->alignment, unit_bits / 8);
    const Record *inner = type_element(member.type)->record;
    record->depth = (int)max64(record->depth, inner ? inner->depth + 1 : 0);
    if (record->depth > MAX_TYPE_DEPTH)
        diag_fatal(unit, unit->span, "structs nest deeper than the limit of %d", MAX_TYPE_DEPTH);
    record->holds_pointers |= type_holds_pointers(member.type);
    check_size(unit, record->size);
    PUSH(unit->arena, record->members, member);
    index_names(unit, record, member);
}

const Member *record_find(const Record *record, const Name *name)
{
    return map_get(&record->by_name, name);
}
