/*
 * Recognises the calls that ask something of a field and do not need all of it: whether it is NULL,
 * has a key or contains a constant, and how long it is. Each is taken apart into simple tests,
 * which say both what must be read (field_uses.h) and what kernels compute (field_calls.h).
 */
#ifndef FDW_FIELD_TESTS_H
#define FDW_FIELD_TESTS_H

#include "pg/syntax/field_path.h"

typedef enum FieldTestKind {
    TEST_ALL,      /* all of `parts` hold */
    TEST_ANY,      /* one of them does */
    TEST_PRESENCE, /* the path leads to something, if only to a JSON null */
    TEST_EQUALITY, /* it leads to `value`; or if it has a step to all elements, one of them is that
                    */
    TEST_OF_SHAPE, /* only PostgreSQL can tell, from what kind of value the path leads to */
    TEST_OF_WHOLE  /* only PostgreSQL can tell, from all that the path leads to */
} FieldTestKind;

typedef struct FieldTest {
    FieldTestKind kind;
    FieldPath path;
    List *parts;
    Const *value; /* text, a numeric or a boolean in JSON; in an array, of the elements' type */
} FieldTest;

/*
 * Takes apart @>, <@, ?, ?|, ?& or && between a field and a constant. `subject` is set to that
 * field, whose being NULL makes the result NULL. Returns NULL for any other expression.
 */
FieldTest *field_test_of(const Expr *expr, FieldPath *subject);

/* Recognises cardinality(), array_length() in the first dimension, and jsonb_array_length(). */
bool is_length_of_field(const Expr *expr, FieldPath *list);

/* Returns the argument if the expression is a call of unnest() on one array, and otherwise NULL. */
Expr *unnested_array(const Expr *expr);

/*
 * Returns whether an expression of one column reads only part of it, is NULL if the column is, and
 * cannot fail. It may then be computed in the scan, wherever the query has it.
 */
bool is_field_expression(const Expr *expr, const Var **column);

/*
 * Returns whether the node is a placeholder for such an expression, which its table's scan
 * computes.
 */
bool is_field_placeholder(const Node *node);

Expr *without_field_placeholders(Expr *expr);

#endif
