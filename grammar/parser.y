/* parser.y: C99 with OKL's attributes and a little C++. src/parse/reader.c decides what each name
 * is and gathers attributes; the other files of src/parse do the work of these actions. */
%require "3.6"
%define api.pure full
%define api.prefix {okl_}
%define api.token.prefix {T_}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *parser}
%expect 0

%code requires {
#include "parse/parser.h"
}

%code provides {
int okl_lex(OKL_STYPE *value, Span *span, Parser *parser);
}

%code {
#include "support/limits.h"

#define UNIT (parser->unit)
/* A phrase is where its first token is, and so are the nodes built for it. */
#define YYLLOC_DEFAULT(current, parts, count) (UNIT->span = (current) = YYRHSLOC(parts, (count) ? 1 : 0))
/* Stacks grow in the arena, so that an abandoned compilation leaks nothing. Bison's lookahead check
 * allocates where the parser is out of reach. */
static _Thread_local Arena *stack_arena;
#define YYMALLOC(size) arena_alloc(stack_arena, size)
#define YYFREE(stack) ((void)(stack))
#define YYMAXDEPTH (16 * MAX_STMT_DEPTH)

#define DECLARATOR(which, ...) declarator_new(parser, (Declarator){.kind = (which), __VA_ARGS__})

static void okl_error(const Span *span, Parser *parser, const char *message)
{
    (void)message; /* Only a full stack leads here. */
    diag_fatal(UNIT, *span, "the code nests deeper than the limit of %d", MAX_STMT_DEPTH);
}
}

%initial-action { stack_arena = parser->unit->arena; }

%token DIRECT "a list in braces" /* stands before the brace of `int x{3}` */
%token START_FILE START_EXPRESSION START_STATEMENTS
%token <Name *> NAME "a name"
%token <const Type *> TYPE_NAME "a type name" CAST_TYPE "a cast"
%token <const Expr *> VALUE "a value"
%token <const Stmt *> STATEMENT "a statement"
%token <Token> STRING "a string"
%token <Word> TYPE_WORD "a type" MODIFIER "a qualifier"
%token <Attribute> ATTRIBUTE "an attribute" BARRIER "@barrier" ATOMIC "@atomic"
%token <AttributeList> LOOP_ATTRIBUTES "a loop attribute" FOR "for" WHILE "while" DO "do"
%token <bool> RECORD "struct"
%token <Operator> COMPOUND "an assignment" STEP "++" SHIFT "<<" EQUALITY "==" ORDER "<=" DIVIDE "/" SIGN "+" INVERT "!"
%token IF "if" ELSE "else" SWITCH "switch" CASE "case" DEFAULT "default" BREAK "break" CONTINUE "continue"
%token RETURN "return" GOTO "goto" ENUM "enum" SIZEOF "sizeof" NAMESPACE "namespace" ASM "asm" NAMED_CAST "static_cast"
%token ARROW "->" AND "&&" OR "||" ELLIPSIS "..."

%type <Text> strings
%type <const Expr *> primary postfix unary cast binary conditional assignment expression optional_expression bits
%type <ExprList> arguments optional_arguments
%type <const Stmt *> statement declaration for_init
%type <StmtList> items
%type <Specifiers *> specifiers modifiers qualifiers
%type <const Type *> tagged record_head enum_head type_name
%type <const Declarator *> declarator direct_declarator abstract direct_abstract any_declarator
%type <Declaration *> declarators declared members_of_type
%type <SymbolList> parameters parameter_list
%type <AttributeList> attributes loop_attributes
%type <Initialiser *> initialiser braces initialisers
%type <Designator> designation designators designator
%type <Name *> optional_name

%precedence BARE_NAME
%precedence '('
%precedence THEN
%precedence "else"
%left "||"
%left "&&"
%left '|'
%left '^'
%left '&'
%left "=="
%left '<' '>' "<="
%left "<<"
%left "+"
%left '*' "/"

%%

start
    : START_FILE externals
    | START_EXPRESSION expression { parser->expr_result = $expression; }
    | START_STATEMENTS items { parser->stmt_result = stmt_sequence(UNIT, $items); }
    ;

externals
    : %empty
    | externals external
    ;

external
    : declaration
    | declared '{' { function_open(parser, $declared); } items '}' { function_close(parser, $items); }
    | "namespace" optional_name '{' { namespace_open(parser, $optional_name); } externals '}' { namespace_close(parser); }
    | ';'
    ;

optional_name
    : %empty { $$ = NULL; }
    | NAME
    ;

/* Expressions */

primary
    : NAME %prec BARE_NAME { $$ = name_value(parser, $NAME); }
    | NAME '(' optional_arguments ')' { $$ = call_name(parser, $NAME, $optional_arguments); }
    | VALUE
    | strings { $$ = expr_string(UNIT, $strings.bytes); }
    | '(' expression ')' { $$ = $expression; }
    | CAST_TYPE '(' expression ')' { $$ = cast(parser, $CAST_TYPE, $expression); }
    | CAST_TYPE braces { $$ = compound_literal(parser, $CAST_TYPE, $braces); }
    | "static_cast" '<' type_name '>' '(' expression ')' { $$ = cast(parser, $type_name, $expression); }
    ;

strings
    : STRING { $$ = (Text){.arena = UNIT->arena}; text_add(&$$, $STRING.name->text); }
    | strings[before] STRING { $$ = $before; TEXT_ADD(&$$, " ", $STRING.name->text); }
    ;

postfix
    : primary
    | postfix[base] '[' expression ']' { $$ = subscript(parser, $base, $expression); }
    | postfix[callee] '(' optional_arguments ')' { $$ = call_value(parser, $callee, $optional_arguments); }
    | postfix[object] '.' NAME { $$ = member(parser, $object, $NAME); }
    | postfix[pointer] "->" NAME { $$ = member(parser, dereference(parser, $pointer), $NAME); }
    | postfix[place] STEP { $$ = increment(parser, $STEP, $place, true); }
    | '(' type_name ')' braces { $$ = compound_literal(parser, $type_name, $braces); }
    ;

optional_arguments
    : %empty { $$ = (ExprList){0}; }
    | arguments
    ;

arguments
    : assignment { $$ = (ExprList){0}; PUSH(UNIT->arena, $$, $assignment); }
    | arguments[before] ',' assignment { $$ = $before; PUSH(UNIT->arena, $$, $assignment); }
    ;

unary
    : postfix
    | STEP unary[place] { $$ = increment(parser, $STEP, $place, false); }
    | '&' cast { $$ = address(parser, $cast); }
    | '*' cast { $$ = dereference(parser, $cast); }
    | SIGN cast { $$ = operation(parser, $SIGN == OP_ADD ? OP_PLUS : OP_NEGATE, $cast, NULL); }
    | INVERT cast { $$ = operation(parser, $INVERT, $cast, NULL); }
    | "sizeof" unary[operand] { $$ = size_of(parser, $operand->type); }
    | "sizeof" '(' type_name ')' { $$ = size_of(parser, $type_name); }
    ;

cast
    : unary
    | '(' type_name ')' cast[operand] { $$ = cast(parser, $type_name, $operand); }
    ;

binary
    : cast
    | binary[a] '*' binary[b] { $$ = operation(parser, OP_MUL, $a, $b); }
    | binary[a] DIVIDE binary[b] { $$ = operation(parser, $DIVIDE, $a, $b); }
    | binary[a] SIGN binary[b] { $$ = operation(parser, $SIGN, $a, $b); }
    | binary[a] SHIFT binary[b] { $$ = operation(parser, $SHIFT, $a, $b); }
    | binary[a] '<' binary[b] { $$ = operation(parser, OP_LT, $a, $b); }
    | binary[a] '>' binary[b] { $$ = operation(parser, OP_GT, $a, $b); }
    | binary[a] ORDER binary[b] { $$ = operation(parser, $ORDER, $a, $b); }
    | binary[a] EQUALITY binary[b] { $$ = operation(parser, $EQUALITY, $a, $b); }
    | binary[a] '&' binary[b] { $$ = operation(parser, OP_BIT_AND, $a, $b); }
    | binary[a] '^' binary[b] { $$ = operation(parser, OP_BIT_XOR, $a, $b); }
    | binary[a] '|' binary[b] { $$ = operation(parser, OP_BIT_OR, $a, $b); }
    | binary[a] "&&" binary[b] { $$ = operation(parser, OP_AND, $a, $b); }
    | binary[a] "||" binary[b] { $$ = operation(parser, OP_OR, $a, $b); }
    ;

conditional
    : binary
    | binary '?' expression ':' conditional[otherwise] { $$ = tidied(parser, expr_conditional(UNIT, $binary, $expression, $otherwise)); }
    ;

assignment
    : conditional
    | unary '=' assignment[value] { $$ = assignment(parser, OP_NONE, $unary, $value); }
    | unary COMPOUND assignment[value] { $$ = assignment(parser, $COMPOUND, $unary, $value); }
    ;

expression
    : assignment
    | expression[before] ',' assignment { $$ = expr_binary(UNIT, OP_COMMA, $before, $assignment); }
    ;

optional_expression
    : %empty { $$ = NULL; }
    | expression
    ;

/* Declarations */

declaration
    : specifiers ';' { $$ = stmt_sequence(UNIT, (StmtList){0}); }
    | declarators ';' { $$ = stmt_sequence(UNIT, $declarators->statements); }
    ;

declarators
    : declared { $$ = initialise(parser, $declared, NULL); }
    | declared '=' initialiser { $$ = initialise(parser, $declared, $initialiser); }
    | declared DIRECT braces { $$ = initialise(parser, $declared, $braces); }
    ;

declared
    : specifiers declarator attributes { $$ = declare(parser, declaration_open(parser, $specifiers), $declarator, $attributes); }
    | declarators ',' declarator attributes { $$ = declare(parser, $declarators, $declarator, $attributes); }
    ;

attributes
    : %empty { $$ = (AttributeList){0}; }
    | attributes[before] ATTRIBUTE { $$ = attributes_with(parser, $before, $ATTRIBUTE); }
    ;

modifiers
    : MODIFIER { $$ = specifiers_word(specifiers_new(parser), $MODIFIER); }
    | ATTRIBUTE { $$ = specifiers_attribute(parser, specifiers_new(parser), $ATTRIBUTE); }
    | modifiers[before] MODIFIER { $$ = specifiers_word($before, $MODIFIER); }
    | modifiers[before] ATTRIBUTE { $$ = specifiers_attribute(parser, $before, $ATTRIBUTE); }
    ;

qualifiers
    : %empty { $$ = specifiers_new(parser); }
    | modifiers
    ;

specifiers
    : TYPE_WORD { $$ = specifiers_word(specifiers_new(parser), $TYPE_WORD); }
    | tagged { $$ = specifiers_named(specifiers_new(parser), $tagged); }
    | modifiers TYPE_WORD { $$ = specifiers_word($modifiers, $TYPE_WORD); }
    | modifiers tagged { $$ = specifiers_named($modifiers, $tagged); }
    | specifiers[before] TYPE_WORD { $$ = specifiers_word($before, $TYPE_WORD); }
    | specifiers[before] MODIFIER { $$ = specifiers_word($before, $MODIFIER); }
    | specifiers[before] ATTRIBUTE { $$ = specifiers_attribute(parser, $before, $ATTRIBUTE); }
    ;

tagged
    : TYPE_NAME
    | RECORD attributes NAME { $$ = record_named(parser, $RECORD, $NAME); }
    | record_head members '}' { $$ = record_close(parser, $record_head); }
    | "enum" NAME { $$ = TYPE_INT; }
    | enum_head enumerators '}'
    | enum_head enumerators ',' '}'
    ;

record_head
    : RECORD attributes optional_name '{' { $$ = record_open(parser, $RECORD, $optional_name, $attributes); }
    ;

members
    : %empty
    | members ';'
    | members members_of_type ';'
    | members specifiers ';' { declare_member(parser, declaration_open(parser, $specifiers), NULL, (AttributeList){0}, NULL); }
    ;

members_of_type
    : specifiers declarator attributes bits { declare_member(parser, $$ = declaration_open(parser, $specifiers), $declarator, $attributes, $bits); }
    | members_of_type[before] ',' declarator attributes bits { declare_member(parser, $$ = $before, $declarator, $attributes, $bits); }
    ;

bits
    : %empty { $$ = NULL; }
    | ':' conditional { $$ = $conditional; }
    ;

enum_head
    : "enum" optional_name '{' { $$ = enum_open(parser, $optional_name); }
    ;

enumerators
    : enumerator
    | enumerators ',' enumerator
    ;

enumerator
    : NAME { declare_enumerator(parser, $NAME, NULL); }
    | NAME '=' conditional { declare_enumerator(parser, $NAME, $conditional); }
    ;

declarator
    : direct_declarator
    | '*' qualifiers declarator[inner] { $$ = DECLARATOR(DECLARATOR_POINTER, .qualifiers = $qualifiers, .inner = $inner); }
    | '&' qualifiers declarator[inner] { $$ = DECLARATOR(DECLARATOR_REFERENCE, .qualifiers = $qualifiers, .inner = $inner); }
    ;

direct_declarator
    : NAME { $$ = DECLARATOR(DECLARATOR_NAME, .name = $NAME); }
    | '(' declarator ')' { $$ = $declarator; }
    | direct_declarator[inner] '[' qualifiers optional_expression ']'
        { $$ = DECLARATOR(DECLARATOR_ARRAY, .qualifiers = $qualifiers, .length = $optional_expression, .inner = $inner); }
    | direct_declarator[inner] '(' open_scope parameters ')'
        { scope_close(parser); $$ = DECLARATOR(DECLARATOR_FUNCTION, .parameters = $parameters, .inner = $inner); }
    ;

abstract
    : direct_abstract
    | '*' qualifiers { $$ = DECLARATOR(DECLARATOR_POINTER, .qualifiers = $qualifiers); }
    | '&' qualifiers { $$ = DECLARATOR(DECLARATOR_REFERENCE, .qualifiers = $qualifiers); }
    | '*' qualifiers abstract[inner] { $$ = DECLARATOR(DECLARATOR_POINTER, .qualifiers = $qualifiers, .inner = $inner); }
    ;

direct_abstract
    : '(' abstract ')' { $$ = $abstract; }
    | '[' optional_expression ']' { $$ = DECLARATOR(DECLARATOR_ARRAY, .length = $optional_expression); }
    | direct_abstract[inner] '[' optional_expression ']' { $$ = DECLARATOR(DECLARATOR_ARRAY, .length = $optional_expression, .inner = $inner); }
    ;

any_declarator
    : %empty { $$ = NULL; }
    | abstract
    ;

type_name
    : specifiers any_declarator { $$ = type_name(parser, $specifiers, $any_declarator); }
    ;

parameters
    : %empty { $$ = (SymbolList){0}; }
    | parameter_list
    | parameter_list ',' "..." { diag_error(UNIT, @3, "functions with a variable number of arguments are not supported"); }
    ;

parameter_list
    : specifiers declarator attributes { $$ = declare_parameter(parser, (SymbolList){0}, $specifiers, $declarator, $attributes); }
    | specifiers any_declarator { $$ = declare_parameter(parser, (SymbolList){0}, $specifiers, $any_declarator, (AttributeList){0}); }
    | parameter_list[before] ',' specifiers declarator attributes { $$ = declare_parameter(parser, $before, $specifiers, $declarator, $attributes); }
    | parameter_list[before] ',' specifiers any_declarator { $$ = declare_parameter(parser, $before, $specifiers, $any_declarator, (AttributeList){0}); }
    | parameter_list[before] '=' conditional { $$ = $before; diag_error(UNIT, @2, "default arguments are not supported"); }
    ;

initialiser
    : assignment { $$ = initialiser_new(parser, $assignment); }
    | braces
    ;

braces
    : '{' '}' { $$ = initialiser_new(parser, NULL); }
    | '{' initialisers '}' { $$ = $initialisers; }
    | '{' initialisers ',' '}' { $$ = $initialisers; }
    ;

initialisers
    : designation initialiser { $$ = initialiser_add(parser, initialiser_new(parser, NULL), $designation, $initialiser); }
    | initialisers[before] ',' designation initialiser { $$ = initialiser_add(parser, $before, $designation, $initialiser); }
    ;

designation
    : %empty { $$ = (Designator){0}; }
    | designators '='
    ;

designators
    : designator
    | designators[before] designator { $$ = $before; $$.is_nested = true; }
    ;

designator
    : '.' NAME { $$ = (Designator){.member = $NAME}; }
    | '[' conditional ']' { $$ = (Designator){.index = $conditional}; }
    ;

/* Statements */

open_scope
    : %empty { scope_open(parser); }
    ;

items
    : %empty { $$ = (StmtList){0}; }
    | items[before] statement { $$ = $before; stmt_append(UNIT, &$$, $statement); }
    | items[before] declaration { $$ = $before; stmt_append(UNIT, &$$, $declaration); }
    ;

statement
    : STATEMENT
    | '{' open_scope items '}' { scope_close(parser); $$ = stmt_block(UNIT, $items); }
    | '{' open_scope items error '}' { scope_close(parser); $$ = stmt_block(UNIT, $items); }
    | optional_expression ';' { $$ = expression_statement(parser, $optional_expression); }
    | "if" '(' expression ')' statement[then] %prec THEN { $$ = if_statement(parser, $expression, $then, NULL); }
    | "if" '(' expression ')' statement[then] "else" statement[otherwise] { $$ = if_statement(parser, $expression, $then, $otherwise); }
    | "switch" '(' expression ')' statement[body] { $$ = STMT(UNIT, STMT_SWITCH, .expr = $expression, .body = $body); }
    | "case" conditional ':' { $$ = case_statement(parser, $conditional); }
    | "default" ':' { $$ = case_statement(parser, NULL); }
    | NAME ':' { $$ = label_statement(parser, $NAME); }
    | "goto" NAME ';' { $$ = STMT(UNIT, STMT_GOTO, .symbol = label_named(parser, $NAME)); }
    | "break" ';' { $$ = STMT(UNIT, STMT_BREAK, .span = @$); }
    | "continue" ';' { $$ = STMT(UNIT, STMT_CONTINUE, .span = @$); }
    | "return" optional_expression ';' { $$ = return_statement(parser, $optional_expression); }
    | "asm" qualifiers '(' strings ')' ';' { $$ = STMT(UNIT, STMT_ASM, .expr = expr_string(UNIT, $strings.bytes)); }
    | BARRIER ';' { $$ = barrier_statement(parser, $BARRIER); }
    | ATOMIC statement[body] { $$ = STMT(UNIT, STMT_ATOMIC, .body = $body); }
    | WHILE '(' expression ')' statement[body]
        { $$ = loop_statement(parser, (Stmt){.form = LOOP_WHILE, .expr = $expression, .body = $body}, $WHILE, (AttributeList){0}); }
    | DO statement[body] WHILE '(' expression ')' ';'
        { $$ = loop_statement(parser, (Stmt){.form = LOOP_DO, .expr = $expression, .body = $body}, $DO, (AttributeList){0}); }
    | FOR '(' open_scope for_init optional_expression[test] ';' optional_expression[step] loop_attributes ')' statement[body]
        { $$ = loop_statement(parser, (Stmt){.init = $for_init, .expr = $test, .step = $step, .body = $body}, $FOR, $loop_attributes); scope_close(parser); }
    | error ';' { $$ = expression_statement(parser, NULL); }
    ;

for_init
    : declaration
    | optional_expression ';' { $$ = $optional_expression ? stmt_expr(UNIT, $optional_expression) : NULL; }
    ;

loop_attributes
    : %empty { $$ = (AttributeList){0}; }
    | ';' { $$ = (AttributeList){0}; }
    | ';' LOOP_ATTRIBUTES { $$ = $LOOP_ATTRIBUTES; }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser)
{
    yysymbol_kind_t kinds[YYNTOKENS];
    const char *names[YYNTOKENS];
    int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    for (int i = 0; i < count; ++i)
        names[i] = yysymbol_name(kinds[i]);
    report_syntax_error(parser, *yypcontext_location(context), names, count);
    return 0;
}
