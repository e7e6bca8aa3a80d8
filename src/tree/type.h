/* type.h: C's types. They are immutable, and laid out as on every 64-bit CUDA host. */
#ifndef OKLC_TREE_TYPE_H
#define OKLC_TREE_TYPE_H
#include "support/scalar.h"
#include "support/unit.h"

typedef struct Type Type;
typedef struct Symbol Symbol;
typedef struct Expr Expr;
typedef LIST(Symbol *) SymbolList;

typedef enum {
    TYPE_UNKNOWN, /* of something undeclared: the CUDA compiler will know */
    TYPE_VOID,
    TYPE_SCALAR,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_RECORD,
    TYPE_FUNCTION,
} TypeKind;

enum { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_RESTRICT = 4 };

typedef struct {
    const Name *name; /* NULL for an anonymous struct or union */
    const Type *type;
    int64_t offset;
    int bits; /* of a bit-field, else 0 */
} Member;

typedef struct {
    Symbol *tag;
    LIST(Member) members;
    Map by_name;
    int64_t size, alignment, used_bits;
    int requested_alignment, depth;
    bool is_union, is_complete, holds_pointers;
    bool is_built_in; /* CUDA declares it */
} Record;

struct Type {
    TypeKind kind;
    ScalarKind scalar;    /* SCALAR_NONE for all but scalars */
    const char *spelling; /* of a scalar or void */
    unsigned qualifiers;
    int depth;
    bool is_reference;          /* a pointer that the source reads through without a star */
    const Type *target;         /* what it points to, holds or returns */
    int64_t length;             /* of an array; -1 when not known */
    const Expr *unknown_length; /* in terms of undeclared names */
    Record *record;
    Symbol *alias; /* the typedef that named it */
    const struct Dims *dims;
};

extern const Type type_unknown, type_void, type_char, type_long, type_unsigned_long;
const Type *type_scalar(ScalarKind kind);
#define TYPE_BOOL type_scalar(SCALAR_BOOL)
#define TYPE_INT type_scalar(SCALAR_I32)
#define TYPE_WIDE type_scalar(SCALAR_I64)

const Type *type_pointer(Unit *unit, const Type *target);
const Type *type_array(Unit *unit, const Type *element, int64_t length);
const Type *type_function(Unit *unit, const Type *result);
const Type *type_record(Unit *unit, Record *record);
const Type *type_qualified(Unit *unit, const Type *type, unsigned qualifiers);
const Type *type_without(Unit *unit, const Type *type, unsigned qualifiers);
/* The type that an expression's value has: no qualifiers, and arrays become pointers. */
const Type *type_of_value(Unit *unit, const Type *type);

bool type_is_integer(const Type *type);
/* A pointer or an array. */
bool type_is_address(const Type *type);
bool type_holds_pointers(const Type *type);
/* Apart from names and qualifiers. */
bool type_matches(const Type *a, const Type *b);
/* What is left of an array of arrays when all its subscripts are given. */
const Type *type_element(const Type *type);
/* -1 when not known. */
int64_t type_size(const Type *type);
int64_t type_alignment(const Type *type);

void record_add(Unit *unit, Record *record, Member member);
/* Looks inside anonymous members too. The offset is from the start of `record`. */
const Member *record_find(const Record *record, const Name *name);

#endif
