/*
 * Turns an equality between the two sides of a join into a key: an expression for each side, whose
 * words (engine/kernels/key_words.h) are equal whenever PostgreSQL's operator says true.
 */
#ifndef FDW_JOIN_KEYS_H
#define FDW_JOIN_KEYS_H

#include "pg/host/compat.h"

#include "nodes/pathnodes.h"

typedef struct JoinKey {
    Expr *operands[2];  /* for the equality's left and right operand */
    bool needs_recheck; /* the words may also be equal when the operator says false */
} JoinKey;

/* Returns true if the clause is such an equality, and has one operand from each relation. */
bool can_be_join_key(const RestrictInfo *clause, const RelOptInfo *a, const RelOptInfo *b);

/* Returns true if join_key_of() can take the call of a SQL operator. */
bool equality_has_words(const OpExpr *call);

JoinKey join_key_of(const OpExpr *equality);

#endif
